// A large report keeps most of a group's findings in one <noscript>. Until the group is opened they are only text,
// and stand-ins let the filters count them.

const rowStart = '<details class="finding" ';
const standIns = new WeakMap();
const foldOf = (group) => group.querySelector(":scope > .rows > noscript");

function standIn(markup, group) {
  const attributes = markup.slice(0, markup.indexOf(">")).matchAll(/data-(\w+)="([^"]*)"/g);
  const dataset = Object.fromEntries([...attributes].map(([, name, value]) => [name, value.replace(entity, unescaped)]));
  return { markup: rowStart + markup, dataset, hidden: false, closest: () => group };
}

// foldedIn gives the stand-ins of a group's folded findings.
function foldedIn(group) {
  const fold = foldOf(group);
  if (!fold) return [];
  if (!standIns.has(fold)) standIns.set(fold, fold.textContent.split(rowStart).slice(1).map((markup) => standIn(markup, group)));
  return standIns.get(fold);
}

// unfold makes rows of them, and still leaves their details as text.
function unfold(group) {
  const rows = foldedIn(group).map(({ markup, hidden }) => markup
    .replace(rowStart, hidden ? `${rowStart}hidden ` : rowStart)
    .replace("</summary>", "</summary><noscript>")
    .replace(/<\/details>$/, "</noscript></details>"));
  if (rows.length === 0) return;
  foldOf(group).outerHTML = rows.join("");
  paginate(group.lastElementChild);
}

function unfoldTo(id) {
  const group = groups.find((candidate) => foldOf(candidate)?.textContent.includes(`${rowStart}id="${id}"`));
  if (group) unfold(group);
}

document.addEventListener("toggle", ({ target }) => {
  if (target.open && target.matches(".group")) unfold(target);
}, true);
