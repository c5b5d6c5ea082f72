// Conveniences only: every page works without this file. Offices still have Chromium 69, so it uses nothing later.
"use strict";

let switchings = 0;

// Stars, read marks and briefing picks change in place. If that fails, the plain form shows why.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("button.switch");
  if (!button || button.dataset.plain) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(button.form));
  body.set(button.name, button.value);
  const reply = await fetch(button.formAction, { method: "POST", body, headers: { "X-In-Place": "1" } }).catch(() => null);
  if (!reply || reply.status !== 204) {
    button.dataset.plain = "1";
    return button.click();
  }
  switchings += 1;
  show(button, body.get(button.name) === "1");
});

function show(button, on) {
  const card = button.closest(".card");
  button.setAttribute("aria-pressed", on);
  button.value = on ? "0" : "1";
  if (card && button.dataset.key === "m") card.classList.toggle("is-read", on);
}

function showTags(card, names) {
  for (const old of card.querySelectorAll(".tag")) old.remove();
  const foot = card.querySelector(".card-foot");
  for (const name of names) {
    const link = { className: "label tag", href: `/browse/?tag=${encodeURIComponent(name)}`, textContent: `#${name}` };
    foot.insertBefore(Object.assign(document.createElement("a"), link), foot.querySelector(".matched"));
  }
}

// Back shows a page as the browser kept it, and so does another tab. The list stays as it was, and its marks catch up.
async function refreshMarks() {
  const stories = [...document.querySelectorAll("[data-story]")].filter((story) => story.querySelector(".switch"));
  if (!stories.length || document.hidden) return;
  const before = switchings;
  const items = stories.map((story) => story.dataset.story).join("+");
  const marks = await fetch(`/marks/?items=${items}`).then((reply) => reply.json()).catch(() => ({}));
  // A switch that was pressed meanwhile knows better.
  if (switchings !== before) return refreshMarks();
  for (const story of stories.filter((one) => marks[one.dataset.story])) {
    const own = marks[story.dataset.story];
    for (const button of story.querySelectorAll(".switch[data-key]")) show(button, own[button.dataset.key]);
    if (story.matches(".card")) showTags(story, own.tags);
  }
}
window.addEventListener("pageshow", (event) => {
  const [navigation] = performance.getEntriesByType("navigation");
  if (event.persisted || (navigation && navigation.type === "back_forward")) refreshMarks();
});
document.addEventListener("visibilitychange", refreshMarks);

function step(by) {
  const cards = [...document.querySelectorAll(".card")];
  const here = cards.indexOf(document.activeElement.closest(".card"));
  const card = cards[Math.min(Math.max(here + by, 0), cards.length - 1)];
  if (!card) return;
  card.querySelector("h2 a").focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  const typing = event.isComposing || event.target.closest("input, textarea, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || "keysOff" in document.body.dataset) return;
  if (event.key === "j" || event.key === "k") return step(event.key === "j" ? 1 : -1);
  const story = document.activeElement.closest("[data-story]") || document.querySelector(".article");
  const target = [...document.querySelectorAll("[data-key]")].find(
    (element) => element.dataset.key === event.key && (!element.matches(".switch") || (story && story.contains(element))),
  );
  if (!target) return;
  event.preventDefault();
  if (!target.matches("input")) return target.click();
  target.focus();
  target.setSelectionRange(target.value.length, target.value.length);
});

// While an import runs, its bar moves; when it ends, the page shows the result.
const bar = document.querySelector("progress[data-follow]");
async function follow() {
  const reply = await fetch(bar.dataset.follow).catch(() => null);
  if (reply && (reply.status === 204 || reply.redirected)) return location.assign(location.pathname);
  const [done, total] = reply && reply.ok ? (await reply.text()).split("/").map(Number) : [];
  if (total) Object.assign(bar, { max: total, value: done });
  setTimeout(follow, 500);
}
if (bar) follow();
