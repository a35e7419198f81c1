// Opening findings, and copying from them.

const announce = (text) => { document.getElementById("announcer").textContent = text; };

function button(className, label, onClick) {
  const element = Object.assign(document.createElement("button"), { type: "button", className, textContent: label });
  element.addEventListener("click", onClick);
  return element;
}

// A large report keeps most findings' details in <noscript>, as markup that was escaped when it was written.
const deferredDetails = (finding) => finding.querySelector(":scope > noscript");

function prepare(finding) {
  const deferred = deferredDetails(finding);
  if (deferred) deferred.outerHTML = deferred.textContent;
  for (const figure of finding.querySelectorAll("figure:not(:has(button))")) {
    figure.append(button("copy", "Copy", (event) => copy(figure.querySelector("pre"), event.target)));
  }
  finding.querySelector(".id:not(:has(button))")?.append(button("copy-link", "Copy link", (event) => copyLink(finding, event.target)));
}

// The link has no filters, so that it shows the finding to whoever gets it.
async function copyLink(finding, trigger) {
  const url = Object.assign(new URL(location.href), { hash: encodeURIComponent(finding.id) });
  for (const { name } of controls) url.searchParams.delete(name);
  const source = Object.assign(document.createElement("small"), { textContent: url.href });
  trigger.parentElement.querySelector("small")?.remove();
  trigger.after(source);
  if (await copy(source, trigger)) source.remove();
}

async function copy(source, trigger) {
  const label = trigger.dataset.label ??= trigger.textContent;
  let copied = true;
  try {
    await navigator.clipboard.writeText(source.textContent);
  } catch {
    // A page that is served over plain HTTP has no clipboard API.
    getSelection().selectAllChildren(source);
    copied = document.execCommand("copy");
  }
  trigger.textContent = copied ? "Copied" : "Selected";
  announce(copied ? "Copied" : "Selected: copy it with the keyboard");
  setTimeout(() => { trigger.textContent = label; }, 2000);
  return copied;
}

const entities = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#34;": '"', "&#39;": "'", "&#43;": "+" };
const entity = /&[#\w]+;/g;
const unescaped = (written) => entities[written] ?? written;

// searchableText keeps a marked word whole, and the texts of other elements apart.
function searchableText(finding) {
  const markup = finding.markup ??
    finding.firstElementChild.innerHTML + (deferredDetails(finding)?.textContent ?? finding.lastElementChild.innerHTML);
  return markup
    .replace(/<details class="draft">[^]*?<\/details>|<(dt|h4|button)\b[^]*?<\/\1>/g, " ")
    .replace(/<\/?mark>/g, "")
    .replace(/<[^>]*>/g, " ")
    .replace(entity, unescaped)
    .toLowerCase();
}

document.addEventListener("toggle", ({ target }) => {
  if (target.open && target.matches(".finding")) prepare(target);
}, true);

