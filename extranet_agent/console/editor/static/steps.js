// Changes to the script, which is a tree of { tag, attributes, children }.
export const step = (tag, attributes = {}, ...children) => ({ tag, attributes, children });
export const everyStep = (block) => [block, ...block.children.flatMap(everyStep)];
export const pages = (script) => script.children.filter(({ tag }) => tag === "PAGE");
export const start = (script) => script.children.find(({ tag }) => tag === "INIT");
export const parentOf = (script, child) => everyStep(script).find(({ children }) => children.includes(child));
export const pluginName = ({ attributes }) => (attributes.code || "").replace(/^BODEDlet\./i, "");

const saves = (each) => /^Save(Into|As)/i.test(pluginName(each));
const emits = (each) => /^Emit/i.test(pluginName(each));

export function unusedName(script, stem, from = 1) {
  const taken = everyStep(script).map(({ attributes }) => attributes.name);
  while (taken.includes(stem + from)) from++;
  return stem + from;
}

// A new step goes before the saving that ends a page, and the next-page step stays last, where it costs no replay.
export function insert(page, added) {
  const turnsPage = (each) => each.attributes.page === page.attributes.name;
  const staysBehind = (each) => !turnsPage(added) && (turnsPage(each) || (added.tag !== "BODEDLET" && (saves(each) || emits(each))));
  let place = page.children.length;
  while (place && staysBehind(page.children[place - 1])) place--;
  page.children.splice(place, 0, added);
  return added;
}

export function addVariable(script, page, where, wanted = "Title") {
  const taken = page.children.some(({ tag, attributes }) => tag === "VAR" && attributes.name === wanted);
  if (!page.children.some((each) => saves(each) || emits(each))) {
    insert(page, step("BODEDLET", { code: "SaveIntoDB" }, step("PARAM", { name: "TableName", value: page.attributes.name })));
  }
  return insert(page, step("VAR", { name: taken ? unusedName(script, "Column", 2) : wanted, ...where }));
}

export function addPage(script) {
  const name = unusedName(script, "Page");
  script.children.push(step("PAGE", { name }));
  return name;
}

export function setAttribute(script, changed, name, value) {
  const old = changed.attributes[name];
  if (value || name === "value") changed.attributes[name] = value;
  else delete changed.attributes[name];
  if (changed.tag === "PAGE" && name === "name") {
    for (const { attributes } of everyStep(script)) if (attributes.page === old) attributes.page = value;
  }
}

export function move(script, moved, by) {
  const { children } = parentOf(script, moved);
  const place = children.indexOf(moved);
  if (children[place + by]) children.splice(place + by, 0, ...children.splice(place, 1));
}

// A page that only this step opened goes with it.
export function remove(script, removed) {
  const { children } = parentOf(script, removed);
  children.splice(children.indexOf(removed), 1);
  for (const { attributes } of everyStep(removed)) {
    const page = pages(script).find((each) => each.attributes.name === attributes.page);
    const callers = script.children.filter((each) => each !== page).flatMap(everyStep);
    if (page && !callers.some((each) => each.attributes.page === attributes.page)) remove(script, page);
  }
}

export function isOpenedForEach(script, page) {
  const loops = everyStep(script).filter(({ tag }) => tag === "FOREACH");
  return loops.flatMap(everyStep).some(({ attributes }) => attributes.page === page.attributes.name);
}

// A page that is opened for each item, and reads nothing itself, is the article.
export function sendToPortal(script) {
  const hadEmits = everyStep(script).some(emits);
  for (const page of pages(script)) {
    const isBare = page.children.every(({ tag, attributes }) => tag === "WAIT" || (tag === "EVENT" && !attributes.page));
    if (isBare && isOpenedForEach(script, page)) page.children.push(step("BODEDLET", { code: "EmitArticle" }));
  }
  if (hadEmits) return;
  for (const saving of everyStep(script).filter(saves)) {
    const { children } = parentOf(script, saving);
    if (!children.some(emits)) children.splice(children.indexOf(saving) + 1, 0, step("BODEDLET", { code: "EmitLeads" }));
  }
}
