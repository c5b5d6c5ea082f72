// The script and properties regions, and the rows of a run.
import { byId, fill, make, say, translated } from "./parts.js";
import * as steps from "./steps.js";

const MAX_ROWS_SHOWN = 2000;

function describe(step, page) {
  const { name, type, page: onward, xpath, onvar, value, secret } = step.attributes;
  const detail = xpath === "." ? onvar : xpath || onvar;
  if (step.tag === "BODEDLET") return [say(steps.pluginName(step))];
  if (step.tag === "PARAM") return [name, value];
  if (step.tag !== "EVENT") return [say(step.tag), name, detail];
  if (onward === page.attributes.name) return [say("nextStep"), "", detail];
  return [say((type || "ONCLICK").toUpperCase()), onward ? `→ ${onward}` : secret ? `••• ${secret}` : value, detail];
}

export function drawScript(editor) {
  const item = (step, page) => {
    const [kind, name, detail] = describe(step, page);
    const className = editor.mistakesOf(step).length ? "step wrong" : "step";
    const button = make("button", { className, "aria-current": step === editor.chosen, title: detail || "" },
      make("span", {}, kind), " ", make("b", {}, name), " ", make("small", {}, detail));
    button.onclick = () => editor.choose(step, page);
    const inner = step.children.length && make("ul", {}, ...step.children.map((child) => item(child, page)));
    return make("li", { className: step === editor.page ? "shown" : "" }, button, inner);
  };
  fill(byId("steps"), ...steps.pages(editor.script).map((page) => item(page, page)));
}

function field(editor, step, name) {
  const pageNames = steps.pages(editor.script).map(({ attributes }) => attributes.name);
  const choices = { ...editor.choices, page: pageNames, optional: ["true"] }[name];
  const value = step.attributes[name] || "";
  const control = choices && name !== "code"
    ? make("select", {}, ...[...new Set(["", ...choices, value])].map((each) => make("option", {}, each)))
    : make("input", { spellcheck: false });
  Object.assign(control, { value, name }).setAttribute("aria-label", say(`@${name}`));
  control.onchange = () => editor.change(() => steps.setAttribute(editor.script, step, name, control.value));
  return make("label", {}, say(`@${name}`), control);
}

export function drawProperties(editor) {
  const { chosen: step, script } = editor;
  const panel = byId("properties");
  if (!step) return fill(panel, make("p", {}, say("noStep")));
  const focused = panel.contains(document.activeElement) && document.activeElement.name;
  const names = [...new Set([...Object.keys(step.attributes), ...(editor.attributes[step.tag] || [])])];
  const [used, unused] = [true, false].map((wanted) =>
    names.filter((name) => name in step.attributes === wanted).map((name) => field(editor, step, name)));
  const tool = (word, edit) => make("button", { onclick: () => editor.change(edit) }, say(word));
  const onward = steps.pages(script).find(({ attributes }) => steps.everyStep(step).some((each) => step.tag !== "PAGE" && each.attributes.page === attributes.name));
  const tools = step.tag === "PAGE" ? [] : [
    tool("up", () => steps.move(script, step, -1)),
    tool("down", () => steps.move(script, step, 1)),
    tool("remove", () => steps.remove(script, step)),
    names.includes("xpath") && tool("useXpath", () => void Object.assign(step.attributes, editor.where())),
    step.tag === "BODEDLET" && tool("addParam", () => step.children[step.children.push(steps.step("PARAM", { name: "Columns", value: "" })) - 1]),
    onward && onward !== editor.page && make("button", { onclick: () => editor.choose(onward, onward) }, say("goTo")),
  ];
  fill(panel,
    ...editor.mistakesOf(step).map(({ cause }) => make("p", { className: "mistake" }, translated(cause))),
    ...used,
    make("div", { className: "line" }, ...tools),
    ...(unused.length ? [make("details", {}, make("summary", {}, say("more")), ...unused)] : []),
  );
  const again = focused && panel.querySelector(`[name=${CSS.escape(focused)}]`);
  if (again) again.focus();
}

export function showResults({ rows, pages, leads, remarks }) {
  const shown = rows.slice(0, MAX_ROWS_SHOWN);
  const tables = [...new Set(shown.map(({ table }) => table))].map((name) => {
    const own = shown.filter(({ table }) => table === name);
    const columns = [...new Set(own.flatMap(({ values }) => Object.keys(values)))];
    const line = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
    return make("table", {}, make("caption", {}, name), make("thead", {}, line("th", columns)),
      make("tbody", {}, ...own.map(({ values }) => line("td", columns.map((column) => values[column])))));
  });
  byId("tally").textContent = say("result", { pages, leads, rows: rows.length });
  fill(byId("rows"), ...remarks.map((remark) => make("p", { className: "mistake" }, translated(remark))), ...tables);
  byId("results").showModal();
}
