// Small things that every region uses.
export const wording = { words: {}, language: document.documentElement.lang.slice(0, 2) };
export const byId = (id) => document.getElementById(id);
export const translated = (message) => message[wording.language];

export function say(key, values = {}) {
  const message = Object.keys(wording.words).includes(key) && wording.words[key];
  return message ? translated(message).replace(/\{(\w+)\}/g, (_, name) => values[name]) : key;
}

// Text from the site only ever goes in as a child, where it stays text.
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("aria-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.textContent = "";
  element.append(...children.filter(Boolean));
  return element;
}

export const last = (items) => items[items.length - 1];

// Each tab has a browser of its own on the agent.
const headers = { "X-CSRFToken": document.querySelector("meta[name=csrf]").content, "X-Tab": crypto.getRandomValues(new Uint32Array(2)).join() };

export async function ask(operation, question = {}) {
  const reply = await fetch(operation, { method: "POST", headers, body: JSON.stringify(question) }).catch(() => null);
  const answer = reply && reply.ok && !reply.redirected ? await reply.json() : { error: wording.words.gone };
  if (answer.error) throw answer.error;
  return answer;
}
