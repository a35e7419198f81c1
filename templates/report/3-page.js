// Links, keys, the theme, printing and the start.

const maxPrintedInFull = 300;
const root = document.documentElement;

function elementAt(hash) {
  try {
    const id = decodeURIComponent(hash.slice(1));
    if (id && !document.getElementById(id)) unfoldTo(id);
    return document.getElementById(id);
  } catch {
    return null;
  }
}

// reveal brings a link's target into view, whatever has folded, paged or filtered it away.
function reveal(hash) {
  const target = elementAt(hash);
  if (!target) return;
  if (target.closest("[hidden]")) setFilters("");
  if (target.matches(".finding")) prepare(target);
  if (target.closest(".group")) unfold(target.closest(".group"));
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
    fold.classList.remove("beyond");
  }
  target.scrollIntoView();
  target.querySelector(":scope > summary")?.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (link.matches("[data-filter]")) {
    event.preventDefault();
    setFilters(link.search, link.hash);
    reveal(link.hash);
    document.querySelector("#open > summary").focus({ preventScroll: true });
  } else if (link.getAttribute("href") === location.hash) {
    reveal(location.hash);
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  form.elements.q.focus();
});

document.getElementById("theme").addEventListener("click", () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
});

addEventListener("beforeprint", () => {
  groups.filter((group) => !group.hidden).forEach(unfold);
  [...document.querySelectorAll(".finding:not([hidden])")].slice(0, maxPrintedInFull).forEach(prepare);
});
addEventListener("hashchange", () => reveal(location.hash));

// Going back may bring other filters with it.
addEventListener("popstate", () => {
  const parameters = new URLSearchParams(location.search);
  if (controls.some(({ name, value }) => (parameters.get(name) ?? "") !== value)) loadFilters(location.search);
});

loadFilters(location.search);
root.classList.replace("loading", "ready");
reveal(location.hash);
