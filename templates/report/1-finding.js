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
}

async function copy(source, trigger) {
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
  setTimeout(() => { trigger.textContent = "Copy"; }, 2000);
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

