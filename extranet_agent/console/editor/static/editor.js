// Holds the script being edited, and ties the five regions together.
import * as copy from "./page.js";
import { drawProperties, drawScript, showResults } from "./panels.js";
import { ask, byId, fill, last, make, say, translated, wording } from "./parts.js";
import * as steps from "./steps.js";

const { step } = steps;
const OTHER_STEPS = {
  WAIT: (where) => step("WAIT", where.xpath ? where : { seconds: "2" }),
  SCROLL: (where) => step("EVENT", { ...where, type: "SCROLL", repeat: "5" }),
  DOWNLOAD: (where) => step("EVENT", { ...where, type: "DOWNLOAD" }),
  ...Object.assign(...["SaveDownload", "SaveAsCsv", "EmitLeads", "EmitArticle"].map((code) => ({ [code]: () => step("BODEDLET", { code }) }))),
  BODEDLET: () => step("BODEDLET", { code: "Log" }),
};

const history = [];
let [documents, frame, picked, matched, mistakes, saved] = [[], 0, [], null, [], ""];
let [queue, waiting] = [Promise.resolve(), 0];
const stored = { file: "", fileName: "", source: "", stamp: "" };
let namedSaving = "";

const editor = {
  script: null,
  page: null,
  chosen: null,
  mistakesOf: ({ line }) => mistakes.filter((mistake) => mistake.step === line),

  where() {
    const { name, url } = documents[frame] || {};
    const xpath = byId("xpath").value.trim();
    return { ...(xpath && { xpath }), ...(frame && { frame: name || new URL(url).pathname }) };
  },

  choose: (chosen, page) => work(async () => {
    const moved = page !== editor.page;
    Object.assign(editor, { chosen, page });
    draw();
    if (moved) await view();
    const { xpath } = chosen.attributes;
    await select(/^\(*\//.test(xpath || "") ? xpath : "");
  }),

  // `edit` may give the step to choose next.
  change: (edit) => work(async () => {
    history.push(JSON.stringify(editor.script));
    editor.chosen = (await edit()) || editor.chosen;
    await refresh();
  }),
};

// One thing at a time and in order, however quickly the operator clicks.
function work(task) {
  document.body.setAttribute("aria-busy", ++waiting > 0);
  queue = queue.then(() => notify(null)).then(task)
    .catch((error) => (error.en ? notify(error) : console.error(error)))
    .finally(() => document.body.setAttribute("aria-busy", --waiting > 0));
}

function notify(message, good = false) {
  Object.assign(byId("notice"), { hidden: !message, className: good ? "good" : "", textContent: message && translated(message) });
}

function draw() {
  drawScript(editor);
  drawProperties(editor);
  byId("page-name").textContent = editor.page.attributes.name;
  byId("file-name").textContent = [stored.fileName || say("untitled"), stored.source].filter(Boolean).join(" · ");
  byId("undo").disabled = !history.length;
  for (const id of ["run", "save", "saveAs", "saveSource", "draft", "add"]) byId(id).disabled = !steps.start(editor.script).attributes.url;
}

async function check() {
  const all = steps.everyStep(editor.script);
  all.forEach((each, place) => (each.line = place));
  if (!all.includes(editor.chosen)) editor.chosen = null;
  if (!all.includes(editor.page)) [editor.page] = steps.pages(editor.script);
  ({ mistakes } = await ask("check", { script: editor.script }));
  draw();
}

async function refresh() {
  await check();
  byId("address").value = steps.start(editor.script).attributes.url || "";
  await select("");
  if (byId("address").value) await view();
}

async function view() {
  const answer = await ask("view", { script: editor.script, page: editor.page.attributes.name });
  notify(answer.problem);
  if (JSON.stringify(answer.documents) === JSON.stringify(documents)) return;
  ({ documents } = answer);
  [byId("welcome").hidden, byId("copy").hidden, byId("frames").hidden] = [true, false, documents.length < 2];
  fill(byId("frames"), ...documents.map(({ name, url }, place) => make("option", {}, place ? name || url : say("page"))));
  await showFrame(frame < documents.length ? frame : 0);
}

async function showFrame(place) {
  byId("frames").selectedIndex = frame = place;
  byId("page-url").textContent = documents[frame].url;
  copy.showDocument(documents[frame]);
  await select("");
}

async function select(xpath, indexes = []) {
  [byId("xpath").value, picked, matched] = [xpath, indexes, null];
  try {
    if (xpath) matched = await ask("match", { frame, xpath });
  } finally {
    copy.highlight(matched ? matched.indexes : [], last(picked));
    drawMatches();
  }
}

function drawMatches() {
  const words = !matched ? say("hint") : say(matched.count === 1 ? "one" : "many", matched);
  fill(byId("matches"), words, ...(matched ? matched.samples : []).filter(Boolean).map((text) => make("span", {}, text)));
  for (const button of document.querySelectorAll("[data-needs]")) button.disabled = !(matched && matched.count);
}

// A click on something unlike the earlier ones starts afresh.
async function pick(...attempts) {
  for (const indexes of attempts) {
    const { xpath } = await ask("pick", { frame, indexes });
    if (xpath) return select(xpath, indexes);
  }
}

function follow(where) {
  const name = steps.addPage(editor.script);
  const event = step("EVENT", { ...where, page: name });
  return [event, last(steps.pages(editor.script))];
}

const MAKERS = {
  variable: (where) => steps.addVariable(editor.script, editor.page, where, matched.dates ? "Date" : matched.prose && steps.isOpenedForEach(editor.script, editor.page) ? "Body" : "Title"),
  click: (where) => steps.insert(editor.page, step("EVENT", where)),
  next: (where) => steps.insert(editor.page, step("EVENT", { ...where, page: editor.page.attributes.name })),
  fill(where) {
    const [, tag, { type }] = copy.entry(matched.indexes[0]);
    const [first] = matched.options;
    const filling = tag === "select" ? { type: "SELECT", value: first || "" } : { type: "FILL", [type === "password" ? "secret" : "value"]: "" };
    return steps.insert(editor.page, step("EVENT", { ...where, ...filling }));
  },
  follow(where) {
    const [event, page] = follow(where);
    steps.insert(editor.page, event);
    return (editor.page = page);
  },
  loop(where) {
    const [event, page] = follow({ xpath: "." });
    steps.insert(editor.page, step("FOREACH", { name: steps.unusedName(editor.script, "Item"), ...where }, event));
    return (editor.page = page);
  },
};

// The script is changed only once the agent has taken it.
async function save(how, name = "") {
  await check();
  const script = JSON.parse(JSON.stringify(editor.script));
  if (how === "saveSource") steps.sendToPortal(script);
  const { said, ...now } = await ask(how, { script, name, file: stored.file, stamp: stored.stamp });
  if (how === "saveSource") steps.sendToPortal(editor.script);
  Object.assign(stored, now);
  window.history.replaceState(null, "", `?${new URLSearchParams({ file: stored.file })}`);
  await check();
  saved = JSON.stringify(editor.script);
  notify(said, true);
}

function askName(how) {
  namedSaving = how;
  byId("name-label").textContent = say(how === "saveAs" ? "fileName" : "sourceName");
  byId("source-note").hidden = how === "saveAs";
  byId("name").value = "";
  byId("naming").showModal();
}

async function showFiles() {
  const { files } = await ask("files");
  const link = ([file, name, source]) => make("a", { href: `?${new URLSearchParams({ file })}` }, source ? `${source} (${name})` : name);
  fill(byId("file-list"), ...files.map((each) => make("li", {}, link(each))), !files.length && make("li", {}, say("noFiles")));
  byId("files").showModal();
}

function speak(language) {
  wording.language = language;
  document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
  document.title = `Gapferry ${say("title")}`;
  for (const element of document.querySelectorAll("[data-say]")) element.textContent = say(element.dataset.say);
  for (const element of document.querySelectorAll("[data-label]")) element.setAttribute("aria-label", say(element.dataset.label));
  fill(byId("add"), ...["add", ...Object.keys(OTHER_STEPS)].map((value) => make("option", { value }, say(value))));
  draw();
  drawMatches();
}

function listen() {
  const click = (id, task) => (byId(id).onclick = () => work(task));
  copy.listen((index) => work(() => pick([...picked, index], [index])));
  for (const button of document.querySelectorAll("[data-make]")) {
    button.onclick = () => editor.change(() => (matched ? MAKERS[button.dataset.make](editor.where()) : null));
  }
  click("clear", () => select(""));
  click("wider", () => pick((picked.length ? picked : matched.indexes).map((index) => Math.max(copy.entry(index)[0], 0))));
  click("language", () => speak(wording.language === "zh" ? "en" : "zh"));
  click("run", async () => showResults(await ask("run", { script: editor.script })));
  click("new", () => location.assign("?new"));
  click("openFile", showFiles);
  click("save", () => save("save"));
  click("saveAs", () => askName("saveAs"));
  click("saveSource", () => askName("saveSource"));
  click("confirm-name", () => save(namedSaving, byId("name").value));
  click("undo", () => {
    const { name } = editor.page.attributes;
    if (history.length) editor.script = JSON.parse(history.pop());
    editor.page = steps.pages(editor.script).find(({ attributes }) => attributes.name === name);
    return refresh();
  });
  byId("draft").onclick = () => editor.change(async () => {
    const variables = Object.entries((await ask("draft", { frame })).variables);
    if (!variables.length) throw wording.words.noList;
    return variables.map(([name, xpath]) => steps.addVariable(editor.script, editor.page, { ...editor.where(), xpath }, name))[0];
  });
  byId("add").onchange = ({ target }) => {
    const maker = OTHER_STEPS[target.value];
    target.selectedIndex = 0;
    editor.change(() => steps.insert(editor.page, maker(editor.where())));
  };
  byId("frames").onchange = ({ target }) => work(() => showFrame(target.selectedIndex));
  byId("xpath").onchange = ({ target }) => work(() => select(target.value));
  byId("opening").onsubmit = (event) => {
    event.preventDefault();
    const typed = byId("address").value.trim();
    editor.change(() => void (steps.start(editor.script).attributes.url = typed.includes("://") ? typed : `https://${typed}`));
  };
  onbeforeunload = () => (history.length && JSON.stringify(editor.script) !== saved ? true : undefined);
}

onload = () => work(async () => {
  const wanted = new URLSearchParams(location.search);
  const started = await ask("start", { file: wanted.get("file") || "", isNew: wanted.has("new") }).catch((error) => {
    byId("address").disabled = true;
    throw error;
  });
  const { words, language, script, attributes, choices, file, fileName, source } = started;
  Object.assign(stored, { file, fileName, source });
  wording.words = words;
  Object.assign(editor, { script, attributes, choices });
  editor.page = steps.pages(script).find((page) => page.attributes.name === steps.start(script).attributes.page) || steps.pages(script)[0];
  speak(wording.language === "zh" || "inConsole" in document.body.dataset ? wording.language : language);
  listen();
  await refresh();
});
