// The pair page: where focus goes, the way back, and the pause that stops a pair being decided unseen.

const PAUSE_MS = 600;
const workspace = document.getElementById("workspace");
const trail = []; // the pairs seen before this one, which may have left the list since
let showing = shownPair();
let goingBack = false;
let pause;
let typing; // a field that the cursor entered while the next pair was on its way

function shownPair() {
  return workspace.querySelector("[data-pair]")?.dataset.url;
}

function focusHeading() {
  workspace.querySelector("h1").focus({ preventScroll: true });
}

function holdButtons() {
  const buttons = workspace.querySelectorAll("[data-guarded]");
  buttons.forEach((button) => button.setAttribute("aria-disabled", "true"));
  clearTimeout(pause);
  pause = setTimeout(() => buttons.forEach((button) => button.removeAttribute("aria-disabled")), PAUSE_MS);
}

// Keys press buttons, so this covers keys and mouse alike. A press during the pause starts it again.
workspace.addEventListener("click", (event) => {
  const button = event.target.closest("[data-guarded]");
  if (!button?.hasAttribute("aria-disabled") && !(button && workspace.querySelector(".htmx-request"))) return;
  event.preventDefault();
  event.stopPropagation();
  holdButtons();
}, true);

workspace.addEventListener("keydown", (event) => {
  if (event.isComposing || !event.target.matches("input, textarea")) return;
  const dialog = event.target.closest("dialog");
  const ends = event.key === "Enter" && event.target.matches("#step input");
  if (ends) event.preventDefault(); // it would press the form's first button, which confirms
  if (dialog && ends) dialog.querySelector(".primary").click();
  else if (!dialog && (ends || event.key === "Escape")) focusHeading();
});

workspace.addEventListener("htmx:configRequest", (event) => {
  goingBack = event.detail.elt.matches("[data-back]");
  if (goingBack && trail.length) event.detail.path = trail.at(-1);
});

// An open question would cover the message that says what went wrong.
workspace.addEventListener("htmx:afterRequest", (event) => {
  if (event.detail.successful) return;
  workspace.querySelector("dialog[open]")?.close();
  window.scrollTo(0, 0);
});

workspace.addEventListener("htmx:beforeSwap", () => {
  typing = document.activeElement.closest("#note, #comment");
});

workspace.addEventListener("htmx:afterSwap", (event) => {
  if (event.target !== workspace) return;
  const arrived = shownPair();
  if (arrived && arrived === trail.at(-1)) trail.pop();
  else if (showing && arrived !== showing && !goingBack) trail.push(showing);
  showing = arrived;
  holdButtons();
  window.scrollTo(0, 0);
  focusHeading();
  // Left on the heading, the rest of their words would be taken for keys.
  if (typing) document.getElementById(typing.id)?.focus();
});

focusHeading();
