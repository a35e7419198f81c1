// A long list parses faster while it is not drawn. It comes back even if the main script fails.
document.documentElement.classList.add("loading");
addEventListener("DOMContentLoaded", () => document.documentElement.classList.remove("loading"));
