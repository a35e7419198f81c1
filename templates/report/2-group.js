// Under a filter, a group's line tells only of the findings that pass.

const wholeLines = new WeakMap();
const severities = ["critical", "high", "medium", "low", "info"];
const plural = (n, noun) => `${format(n)} ${noun}${n === 1 ? "" : "s"}`;
const small = (textContent) => Object.assign(document.createElement("small"), { textContent });

// newsOf words it as the line did for the whole group.
function newsOf(members) {
  const first = ({ change }) => ["back", "new", "worse", "reopened"].find((word) => hasWord(change, word));
  return Object.entries({ new: "new", back: "came back", worse: "worse", reopened: "reopened" })
    .map(([word, label]) => [members.filter((member) => first(member) === word).length, label])
    .filter(([n]) => n > 0)
    .map(([n, label]) => (n === members.length ? label : `${n} ${label}`))
    .join(", ");
}

function describeGroup(group, passing, total) {
  const line = group.firstElementChild;
  if (wholeLines.has(group)) line.replaceChildren(...wholeLines.get(group).cloneNode(true).childNodes);
  if (passing.length === total || passing.length === 0) return;
  if (!wholeLines.has(group)) wholeLines.set(group, line.cloneNode(true));
  const members = passing.map((finding) => finding.dataset);

  const severity = severities.find((name) => members.some((member) => member.severity === name));
  Object.assign(line.querySelector(".pill"), { className: `pill ${severity}`, textContent: severity });

  const news = line.querySelector("em.news");
  if (news) Object.assign(news, { textContent: newsOf(members), hidden: !newsOf(members) });

  const teams = [...new Set(members.map((member) => member.team))];
  const days = members.reduce((most, member) => Math.max(most, Number(member.days)), 0);
  const who = line.querySelector(".who");
  const age = who.querySelector("small") ? [small(days > 0 ? plural(days, "day") : "under a day")] : [];
  who.replaceChildren(teams.length > 1 ? plural(teams.length, "team") : teams[0], ...age);
  showMatches(line.querySelector(".reach"), passing.length, total);
}

