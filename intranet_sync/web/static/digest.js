// Saves the draft as it is typed, and keeps the preview in step. Without it, every button still saves.
"use strict";
(() => {
  const printing = document.getElementById("print");
  if (printing) printing.addEventListener("click", () => window.print());

  const form = document.getElementById("editor");
  if (!form) return;
  const PAUSE = 500;
  const status = document.getElementById("saving");
  const fields = [...form.querySelectorAll('[name^="headline-"], [name^="gist-"]')];
  const shown = (field) => form.elements["was-" + field.name];
  const unsaved = () => fields.filter((field) => field.value !== shown(field).value);
  let timer = 0;
  let saving = null;
  let leaving = false;

  function tell(text, failed) {
    status.textContent = text;
    status.className = failed ? "notice warn" : "";
  }

  async function send(changed) {
    const body = new URLSearchParams();
    for (const name of ["csrfmiddlewaretoken", "draft"]) body.set(name, form.elements[name].value);
    for (const field of changed) {
      body.set(field.name, field.value);
      body.set(shown(field).name, shown(field).value);
    }
    const answer = await fetch(form.dataset.save, { method: "POST", body, keepalive: true })
      .then((reply) => reply.json())
      .catch(() => ({ error: form.dataset.unsaved }));
    if (answer.overtaken && !form.elements.overwrite) {
      form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "overwrite", value: "1" }));
    }
    if (!answer.preview) return tell(answer.error, true);
    for (const field of changed) shown(field).value = body.get(field.name);
    document.getElementById("preview").innerHTML = answer.preview;
    tell(form.dataset.saved, false);
    if (unsaved().length) soon();
  }

  function save() {
    if (saving || leaving || !unsaved().length) return;
    saving = send(unsaved()).then(() => (saving = null));
  }

  function soon() {
    clearTimeout(timer);
    timer = setTimeout(save, PAUSE);
  }

  form.addEventListener("input", (event) => {
    leaving = false;
    tell("", false);
    if (!event.isComposing) soon();
  });
  form.addEventListener("compositionend", soon);
  // A button waits for the save that is under way, or the server would take that for somebody else's.
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (!button || button.form !== form) return;
    leaving = !saving && button.value !== "download";
    if (!saving) return;
    event.preventDefault();
    saving.then(() => button.click());
  });
  window.addEventListener("pagehide", save);
  window.addEventListener("load", soon);
})();
