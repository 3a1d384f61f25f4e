// Keeps the page current while it is looked at, and sends its forms without leaving it.
import { morph } from "./morph.js";

const interval = 1000;
const page = document.getElementById("page");
const offline = document.getElementById("offline");
const toast = document.getElementById("toast");

// A log stands still while it is scrolled back or has text selected.
function isHeld(node) {
  const selection = getSelection();
  return node.matches(".log") && (node.scrollTop < -4 || (!selection.isCollapsed && node.contains(selection.anchorNode)));
}
const anyHeld = () => [...page.querySelectorAll(".log")].some(isHeld);
let missedUpdate = false;

async function refresh() {
  const headers = missedUpdate && !anyHeld() ? {} : { "If-None-Match": page.dataset.version };
  const response = await fetch(location.href, { headers, cache: "no-store" });
  if (response.status === 304) return "";
  if (response.status === 401) return "You are logged out. Open the link that dogged up printed.";
  if (!response.ok) return `This page could not be brought up to date (${response.statusText}).`;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  missedUpdate = anyHeld();
  document.title = fresh.title;
  morph(page, fresh.getElementById("page"), isHeld);
  return "";
}

// Looks take turns, so that an older rendering never replaces a newer one.
let looking = Promise.resolve();
function look() {
  looking = looking.then(async () => {
    if (document.hidden || !page.dataset.version) return;
    const trouble = await refresh().catch(() => "Dogged does not answer, so this page is out of date. Is dogged up running?");
    if (offline.textContent !== trouble) offline.textContent = trouble;
    offline.hidden = !trouble;
  });
  return looking;
}

function keepLooking() {
  setTimeout(() => look().then(keepLooking), interval);
}

let toastTimer;
function say(message, ok) {
  toast.textContent = message.trim();
  toast.className = ok ? "" : "bad";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), ok ? 5000 : 12000);
}

async function send(form, submitter) {
  form.setAttribute("aria-busy", "true");
  try {
    const body = new URLSearchParams(new FormData(form, submitter));
    const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "text/plain" } });
    say(await response.text(), response.ok);
  } catch {
    say("Dogged did not answer. Look at the task before you try again.", false);
  }
  await look();
  form.removeAttribute("aria-busy");
}

document.addEventListener("submit", (event) => {
  if (!event.target.hasAttribute("data-in-place")) return;
  event.preventDefault();
  if (!event.target.hasAttribute("aria-busy")) send(event.target, event.submitter);
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // The second half of a double click could land on the approval that has moved up meanwhile.
  if (button && event.detail > 1) event.preventDefault();
  if (button?.dataset.copy) {
    navigator.clipboard.writeText(button.dataset.copy).then(() => say("Copied.", true), (error) => say(error.message, false));
  }
});

document.addEventListener("visibilitychange", look);
keepLooking();
