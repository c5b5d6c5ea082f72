// Keeps what is typed into any POST form until the server has taken it, so that a change of theme, another button, a
// refusal or a reload loses nothing. It stays in this tab, and goes with the tab or at sign-out. Passwords and files are
// left out.
"use strict";
(() => {
  const SHELF = "gapferry-drafts";
  const { typist, restored, discard } = document.currentScript.dataset;
  const page = location.pathname + location.search;
  // A page that asks about a form has not taken it, and nor has one that shows a refusal.
  const asking = document.querySelector("[data-unsent]");
  const refused = document.querySelector('.notice.bad[role="alert"]');

  // A draft is { value, seen, state }. Its state is "sent" on its way, and "asked" while a page asks about it.
  let shelf = { typist, drafts: {} };
  try {
    const kept = JSON.parse(sessionStorage.getItem(SHELF));
    if (kept && (!typist || kept.typist === typist)) shelf = kept;
  } catch (error) {
    return;
  }
  const drafts = shelf.drafts;

  function store() {
    try {
      sessionStorage.setItem(SHELF, JSON.stringify(shelf));
    } catch (error) {
      // The storage is full. The page itself still holds the text.
    }
  }

  const isTicked = (field) => field.type === "checkbox" || field.type === "radio";
  const addressOf = (form) => `${form.getAttribute("method")} ${form.getAttribute("action")}`;
  const valueOf = (field) => (isTicked(field) ? field.checked : field.value);
  // Where several forms post to one address, their hidden fields say what each is about.
  const subjectOf = (form) =>
    [...document.forms].some((other) => other !== form && other.id !== "act" && addressOf(other) === addressOf(form))
      ? [...form.querySelectorAll('input[type="hidden"]:not([name^="seen"]):not([name^="csrf"]), button[value]')].map((one) => one.value)
      : [];
  const subjects = new Map([...document.forms].map((form) => [form, subjectOf(form)]));
  const keyOf = (field) =>
    JSON.stringify([page, addressOf(field.form), subjects.get(field.form), field.name, isTicked(field) && field.value]);
  const notesOf = (field) =>
    [...field.form.querySelectorAll('input[type="hidden"]')].filter((note) =>
      ["seen", `seen-${field.name}`, `was-${field.name}`].includes(note.name),
    );
  const fields = [...document.querySelectorAll("input[name], textarea[name], select[name]:not([multiple])")].filter(
    (field) =>
      typist &&
      field.form &&
      field.form.getAttribute("method") === "post" &&
      field.form.id !== "question" &&
      !["hidden", "password", "file", "submit"].includes(field.type),
  );
  const served = new Map(fields.map((field) => [field, valueOf(field)]));

  function note(field) {
    if (valueOf(field) === served.get(field) && !refused) delete drafts[keyOf(field)];
    else drafts[keyOf(field)] = { value: valueOf(field), seen: notesOf(field).map((one) => [one.name, one.value]) };
  }

  function restore(field) {
    const draft = drafts[keyOf(field)];
    if (!draft) return false;
    if (draft.value === served.get(field)) {
      if (!refused && !asking) delete drafts[keyOf(field)];
      return false;
    }
    field[isTicked(field) ? "checked" : "value"] = draft.value;
    // The draft answers to what was saved when it was typed, so the server can still tell that it is stale.
    const seen = new Map(draft.seen);
    for (const one of notesOf(field)) if (seen.has(one.name)) one.value = seen.get(one.name);
    const folded = field.closest("details");
    if (folded) folded.open = true;
    return true;
  }

  for (const [key, draft] of Object.entries(drafts)) {
    if (draft.state && asking) draft.state = "asked";
    else if (draft.state === "sent" && !refused) delete drafts[key];
    else delete draft.state;
  }
  if (fields.filter(restore).length) {
    const notice = Object.assign(document.createElement("p"), { className: "notice warn" });
    const button = Object.assign(document.createElement("button"), { className: "button small", textContent: discard });
    notice.setAttribute("role", "status");
    notice.append(restored, " ", button);
    button.addEventListener("click", () => {
      for (const field of fields) delete drafts[keyOf(field)];
      store();
      location.replace(page);
    });
    document.querySelector("main").prepend(notice);
  }
  store();

  function noteChange(event) {
    if (!served.has(event.target)) return;
    // Choosing one radio button changes the others.
    fields.filter((field) => field.form === event.target.form && field.name === event.target.name).forEach(note);
    store();
  }
  document.addEventListener("input", noteChange);
  document.addEventListener("change", noteChange);

  document.addEventListener("submit", (event) => {
    const sent = fields.filter((field) => field.form === event.target).map((field) => drafts[keyOf(field)]);
    if (event.target === asking) sent.push(...Object.values(drafts).filter((draft) => draft.state === "asked"));
    for (const draft of sent) if (draft) draft.state = "sent";
    store();
  });

  document.addEventListener("click", (event) => {
    if (event.target.closest('[formaction="/sign-out/"]')) for (const key of Object.keys(drafts)) delete drafts[key];
    store();
  });
})();
