// The address says what is on the screen: the filters are its query, and the open finding is its fragment.

const missing = document.getElementById("missing");

function addressOf(hash) {
  const url = Object.assign(new URL(location.href), { hash });
  for (const { name, value } of controls) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url;
}

// saveAddress with a step of its own lets Back undo the change.
function saveAddress(hash, { step = false } = {}) {
  const url = addressOf(hash);
  try {
    history[step && url.href !== location.href ? "pushState" : "replaceState"](null, "", url);
  } catch {
    // A sandboxed preview may not change its address. The filters still work.
  }
  markCurrent(elementAt(hash));
}

// markCurrent stands in for :target, which does not follow the history API.
function markCurrent(target) {
  document.querySelector(".current")?.classList.remove("current");
  target?.classList.add("current");
  missing.hidden = true;
}

function idIn(hash) {
  try {
    return decodeURIComponent(hash.slice(1));
  } catch {
    return hash.slice(1);
  }
}

function elementAt(hash) {
  const id = idIn(hash);
  if (id && !document.getElementById(id)) unfoldTo(id);
  return id ? document.getElementById(id) : null;
}

function sayMissing(id) {
  const [, prefix, name] = id.match(/^([fgw]-)(.+)/) ?? [];
  if (!prefix) return;
  const what = { "f-": `finding ${name}`, "g-": `group ${id}`, "w-": `waiver ${id}` }[prefix];
  const why = JSON.parse(missing.dataset.past)[id] ?? "It may have ended before the last run, or belong to another team or installation.";
  Object.assign(missing, { hidden: false, textContent: `This report has no ${what}. ${why}` });
  missing.scrollIntoView();
}

// reveal brings a link's target into view, whatever has folded, paged or filtered it away.
function reveal(hash) {
  const target = elementAt(hash);
  markCurrent(target);
  if (!target) return sayMissing(idIn(hash));
  if (target.closest("[hidden]")) {
    loadFilters("");
    saveAddress(hash);
  }
  if (target.matches(".finding")) prepare(target);
  if (target.closest(".group")) unfold(target.closest(".group"));
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
    fold.classList.remove("beyond");
  }
  target.scrollIntoView();
  target.querySelector(":scope > summary")?.focus({ preventScroll: true });
}

// opened holds the findings that the reader has opened, the latest last.
const opened = [];

// followFold runs on a click, before the fold has turned.
function followFold(fold) {
  if (!fold.open && fold.matches(".finding")) {
    opened.push(fold);
    saveAddress(`#${encodeURIComponent(fold.id)}`);
  } else if (fold.open && fold.contains(elementAt(location.hash))) {
    const shown = opened.findLast((finding) => !fold.contains(finding) && !finding.closest("details:not([open]), [hidden]"));
    saveAddress(shown ? `#${encodeURIComponent(shown.id)}` : "#findings");
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const fold = event.target.closest("#findings summary")?.parentElement;
  if (fold && !link) followFold(fold);
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (link.matches("[data-filter]")) {
    event.preventDefault();
    loadFilters(link.search);
    saveAddress(link.hash, { step: true });
    reveal(link.hash);
  } else if (link.getAttribute("href") === location.hash) {
    reveal(location.hash);
  }
});

// All that is typed at one go is one step back.
let typing = false;
for (const control of controls) {
  control.addEventListener("input", () => {
    applyFilters();
    saveAddress(`#${control.closest("section").id}`, { step: !(typing && control.name === "q") });
    typing = control.name === "q";
  });
}
form.elements.q.addEventListener("blur", () => { typing = false; });
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  loadFilters("");
  saveAddress(location.hash, { step: true });
});

addEventListener("hashchange", () => reveal(location.hash));
addEventListener("popstate", () => {
  typing = false;
  const parameters = new URLSearchParams(location.search);
  if (controls.some(({ name, value }) => (parameters.get(name) ?? "") !== value)) loadFilters(location.search);
});

