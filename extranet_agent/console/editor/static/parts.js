// Small things that every region uses.
export const wording = { words: {}, language: "en" };
export const byId = (id) => document.getElementById(id);
export const translated = (message) => message[wording.language];

export function say(key, values = {}) {
  const message = Object.hasOwn(wording.words, key) && wording.words[key];
  return message ? translated(message).replace(/\{(\w+)\}/g, (_, name) => values[name]) : key;
}

// Text from the site only ever goes in as a child, where it stays text.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export async function ask(operation, question = {}) {
  const reply = await fetch(operation, { method: "POST", body: JSON.stringify(question) }).catch(() => null);
  const answer = reply?.ok ? await reply.json() : { error: wording.words.gone };
  if (answer.error) throw answer.error;
  return answer;
}
