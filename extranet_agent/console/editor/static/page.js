// The page and DOM tree regions. The page is a lifeless copy, built from the snapshot's list of nodes.
import { ask, byId, fill, make } from "./parts.js";

const LEFT_OUT = /^(script|noscript|template|meta|base|link|title|object|embed|applet|source|track)$/;
const BOXED = /^(iframe|frame|frameset|audio|video|html)$/;
const KEPT = /^(id|class|style|title|alt|type|value|placeholder|checked|selected|hidden|open|dir|lang|media|colspan|rowspan|width|height|border|align|valign|bgcolor|color|size|cellpadding|cellspacing)$/;
const MARKS = `
  * { cursor: crosshair !important }
  iframe, [data-frame] { display: block; min-height: 60px; border: 1px dashed #999 }
  [data-hover] { outline: 2px dashed #17589c !important; outline-offset: -1px }
  [data-match] { outline: 2px solid #d98a00 !important; outline-offset: -1px; background: #fff2c2 !important; color: #1c2733 !important }`;

let [entries, copies, children, unfolded, matches, chosen] = [[], [], [], new Set(), new Set(), -1];
let onPick;
const pictures = new Map();

export const entry = (index) => entries[index];

export function listen(pick) {
  onPick = pick;
  const copy = byId("copy").contentDocument;
  copy.addEventListener("mousedown", (event) => event.preventDefault());
  copy.addEventListener("click", (event) => {
    event.preventDefault();
    // Words in a link or button stand for the link or button.
    const index = copies.indexOf(event.target.closest("a, button, select") || event.target);
    if (index >= 0) pick(index);
  });
  copy.addEventListener("mouseover", ({ target }) => target.toggleAttribute("data-hover", true));
  copy.addEventListener("mouseout", ({ target }) => target.toggleAttribute("data-hover", false));
}

export function showDocument(shown) {
  const copy = byId("copy").contentDocument;
  [entries, copies, children, unfolded] = [shown.entries, [], shown.entries.map(() => []), new Set([0])];
  entries.forEach(([parent, tag, attributes], index) => {
    if (children[parent]) children[parent].push(index);
    if (tag === "body" && attributes) unfolded.add(index);
    if (index && !copies[parent]) return;
    if (!attributes) return copies[parent].append(tag);
    if (index in shown.styles) return copies[parent].append(make("style", { media: attributes.media || "" }, shown.styles[index]));
    if (index && LEFT_OUT.test(tag)) return;
    const plain = /^[a-z][a-z0-9-]*$/.test(tag) && !BOXED.test(tag);
    const element = (copies[index] = copy.createElement(!index ? "html" : plain ? tag : "div"));
    for (const [name, value] of Object.entries(attributes)) if (KEPT.test(name)) element.setAttribute(name, value);
    if (tag === "a" && "href" in attributes) element.href = "#";
    element.toggleAttribute("data-frame", /^i?frame$/.test(tag));
    if (copies[parent]) copies[parent].append(element);
  });
  copies[0].append(make("style", {}, MARKS));
  copy.documentElement.replaceWith(copies[0]);
  showPictures(shown);
}

// The agent fetches them, one at a time, and the copy is given only their bytes.
async function showPictures(shown) {
  for (const [index, url] of Object.entries(shown.pictures)) {
    const data = url.startsWith("data:") ? url : (pictures.has(url) ? pictures.get(url) : (await ask("picture", { url }).catch(() => ({}))).data);
    if (entries !== shown.entries) return;
    pictures.set(url, data);
    if (data && copies[index]) copies[index].setAttribute("src", data);
  }
}

export function highlight(indexes, picked = -1) {
  for (const index of matches) if (copies[index]) copies[index].removeAttribute("data-match");
  [matches, chosen] = [new Set(indexes), picked];
  for (const index of matches) if (copies[index]) copies[index].setAttribute("data-match", "");
  const shown = picked >= 0 ? picked : indexes[0];
  for (let index = entries[shown] && entries[shown][0]; index >= 0; index = entries[index][0]) unfolded.add(index);
  if (copies[shown]) copies[shown].scrollIntoView({ block: "nearest" });
  drawTree();
  const marked = byId("dom").querySelector(".chosen, .match");
  if (marked) marked.parentNode.firstChild.scrollIntoView({ block: "nearest" });
}

function drawTree() {
  fill(byId("dom"), ...(entries.length ? [branch(0)] : []));
}

function branch(index) {
  const [, tag, { id, class: classes }] = entries[index];
  const inner = children[index].filter((child) => entries[child][2]);
  const words = children[index].map((child) => (entries[child][2] ? "" : entries[child][1])).join(" ").trim();
  const open = unfolded.has(index);
  const twist = make("button", { className: "twist", disabled: !inner.length, "aria-expanded": open, "aria-label": tag },
    inner.length ? (open ? "▾" : "▸") : "");
  twist.onclick = () => {
    if (!unfolded.delete(index)) unfolded.add(index);
    drawTree();
  };
  const className = matches.has(index) ? "match" : index === chosen ? "chosen" : "";
  const label = make("button", { className, onclick: () => onPick(index) },
    make("b", {}, tag), make("i", {}, id ? `#${id}` : classes ? `.${classes.trim().split(/\s/)[0]}` : ""), ` ${words.slice(0, 24)}`);
  return make("li", {}, twist, label, open && make("ul", {}, ...inner.map(branch)));
}
