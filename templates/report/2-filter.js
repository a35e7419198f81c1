// Search, filters and pages. The filters live in the URL's query, so that a view can be shared.

const pageSize = 50;
const form = document.getElementById("filters");
const controls = [...form.elements].filter((control) => control.name);
const groups = [...document.querySelectorAll(".group")];
const lists = [...document.querySelectorAll(".list")];
const texts = new WeakMap();
const format = (n) => n.toLocaleString("en");

const hasWord = (words = "", word) => words.split(" ").includes(word);

function passes(finding, name, value) {
  const data = finding.dataset;
  if (name === "age") return /^\d+$/.test(value) ? Number(data.days) >= Number(value) : hasWord(data.change, value);
  if (name === "waiver") return hasWord(data.waiver, value);
  if (name === "person") return (data.person ?? "").split("\n").includes(value);
  if (name === "severity") return value.split(",").includes(data.severity);
  if (name !== "q") return data[name] === value;
  if (!texts.has(finding)) texts.set(finding, `${data.check} ${searchableText(finding)} ${groupTitle(finding)}`);
  return value.toLowerCase().split(/\s+/).every((word) => texts.get(finding).includes(word));
}

const groupTitle = (finding) => finding.closest(".group")?.querySelector("b").textContent.toLowerCase() ?? "";
const rowsOf = (container) => [...container.children].filter((row) => row.matches("details"));
const groupsIn = (element) => groups.filter((group) => element.contains(group));
const findingsIn = (element) => [...element.querySelectorAll(".finding"), ...(element.matches?.(".group") ? [element] : groupsIn(element)).flatMap(foldedIn)];
const matchesIn = (element) => findingsIn(element).filter((finding) => !finding.hidden).length;

// paginate shows the first rows that pass the filters, and a button for more.
function paginate(container, limit = pageSize) {
  const rows = rowsOf(container).filter((row) => !row.hidden);
  rows.forEach((row, i) => row.classList.toggle("beyond", i >= limit));
  container.querySelector(":scope > .more")?.remove();
  if (rows.length <= limit) return;
  container.append(button("more", `Show more (${format(rows.length - limit)} left)`, () => {
    paginate(container, limit * 3);
    rows[limit].firstElementChild.focus();
  }));
}

// showMatches puts "3 of" before a count while some are filtered out.
function showMatches(counter, matching, total) {
  counter.querySelector(".matching")?.remove();
  if (matching === total) return;
  counter.prepend(Object.assign(document.createElement("span"), { className: "matching", textContent: format(matching) }));
}

function updateGroup(group, filtering) {
  const all = findingsIn(group);
  const passing = all.filter((finding) => !finding.hidden);
  const matching = passing.length;
  group.hidden = matching === 0;
  describeGroup(group, passing, all.length);
  if (filtering && matching > 0 && matching <= 3) group.open = true;
  paginate(group.lastElementChild);
}

function updateList(list, filtering) {
  const matching = matchesIn(list);
  showMatches(list.querySelector(".count"), matching, findingsIn(list).length);
  if (filtering && matching > 0) list.open = true;
  list.querySelector(".empty").hidden = matching > 0;
  paginate(list.lastElementChild);
}

function filterWaivers(state) {
  const rows = [...document.querySelectorAll("#waiver-list tbody tr")];
  for (const row of rows) row.hidden = state !== "" && !hasWord(row.dataset.state, state);
  showMatches(document.querySelector("#waiver-list .count"), rows.filter((row) => !row.hidden).length, rows.length);
}

function applyFilters() {
  const { waivers } = form.elements;
  if (waivers) filterWaivers(waivers.value);
  const active = controls.filter((control) => control !== waivers && control.value.trim());
  const wanted = active.map((control) => [control.name, control.value.trim()]);
  for (const control of controls) control.classList.toggle("set", control.value.trim() !== "");
  form.classList.toggle("set", active.length > 0);
  const findings = findingsIn(document);
  for (const finding of findings) finding.hidden = !wanted.every(([name, value]) => passes(finding, name, value));
  for (const group of groups) updateGroup(group, active.length > 0);
  for (const list of lists) updateList(list, active.length > 0);
  if (active.length > 0) announce(`${format(matchesIn(document))} of ${format(findings.length)} findings match`);
}

// loadFilters keeps a value that this report lacks, so that a saved link shows nothing rather than everything.
function loadFilters(query) {
  const parameters = new URLSearchParams(query);
  for (const control of controls) {
    const value = parameters.get(control.name) ?? "";
    if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value, value));
    control.value = value;
  }
  applyFilters();
}

