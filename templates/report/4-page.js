// Keys, the theme, narrow screens, printing and the start.

const maxPrintedInFull = 300;
const root = document.documentElement;

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  form.elements.q.focus();
});

document.getElementById("theme").addEventListener("click", () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  try {
    localStorage.setItem("driftaudit-theme", root.dataset.theme);
  } catch {
    // A sandboxed preview has no storage. The choice then lasts until the page is closed.
  }
});

// On a narrow screen each row of a table is a card, and each cell needs its column's name.
for (const table of document.querySelectorAll(".sheet table:not(.figures)")) {
  const names = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  for (const cell of table.querySelectorAll(":scope > tbody > tr > *")) cell.dataset.label = names[cell.cellIndex];
  table.classList.add("labelled");
}

// Not every browser lets a style sheet open a fold, so this opens them for as long as it prints.
let openedForPaper = [];
addEventListener("beforeprint", () => {
  groups.filter((group) => !group.hidden).forEach(unfold);
  const inFull = [...document.querySelectorAll("#open .finding:not([hidden])")].slice(0, maxPrintedInFull);
  inFull.forEach(prepare);
  const folds = [...document.querySelectorAll("details.sheet, .list, .group:not([hidden]), #rules td details"), ...inFull];
  openedForPaper.push(...folds.filter((fold) => !fold.open));
  for (const fold of openedForPaper) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of openedForPaper) fold.open = false;
  openedForPaper = [];
});

loadFilters(location.search);
root.classList.replace("loading", "ready");
reveal(location.hash);
