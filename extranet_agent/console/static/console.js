// Conveniences only: every page works without this file.
"use strict";

const each = (selector, task) => document.querySelectorAll(selector).forEach(task);

// While long work runs, its bar moves; when it ends, the page shows the result.
each("progress[data-follow]", async function follow(bar) {
  const reply = await fetch(bar.dataset.follow).catch(() => null);
  if (reply && (reply.status === 204 || reply.redirected)) return location.assign(location.pathname);
  if (reply && reply.ok) {
    const [done, total, step] = (await reply.text()).split("/").map(Number);
    if (total) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
    each("[data-steps] li", (item, place) => item.classList.toggle("done", place <= step));
  }
  setTimeout(() => follow(bar), 500);
});

each("form[data-slow]", (form) => form.addEventListener("submit", () => (form.querySelector("[data-waiting]").hidden = false)));

each("#preview", (preview) => preview.scrollIntoView({ block: "center" }));

each("[data-tick-all]", (all) => {
  all.hidden = false;
  all.addEventListener("change", () => each("input[type=checkbox][name=id]", (box) => (box.checked = all.checked)));
});

// The time of day matters only to some schedules, and each mail service needs only some boxes.
function showWhatApplies() {
  each("[data-schedule]", (choice) => (choice.nextElementSibling.hidden = !choice.value.startsWith("at ")));
  const service = document.querySelector("[name=service]:checked");
  each("[data-for]", (part) => (part.hidden = !part.dataset.for.split(" ").includes(service.value)));
}
document.addEventListener("change", showWhatApplies);
showWhatApplies();

function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (target && target.matches("details")) target.open = true;
}
addEventListener("hashchange", unfoldTarget);
unfoldTarget();
