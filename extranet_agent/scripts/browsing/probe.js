// The agent's eyes and hands in each frame.
function probe({ hash, work, pause }, { limit }) {
  const MAX_DEPTH = 200;
  const quoted = JSON.stringify;
  const numbers = new WeakMap();
  let known = new Map();
  let nextNumber = 0;
  let born = "";

  let arrival = null;
  try {
    const { referrer } = document;
    arrival = { url: location.href, referrer, name, local: { ...localStorage }, session: { ...sessionStorage } };
  } catch {
    // A sandboxed document has no storage.
  }

  // As an ordinary request, a download is recorded and paced like any other.
  addEventListener("click", ({ target }) => {
    const link = target.closest?.("a[download]");
    if (/^http/.test(link?.href)) link.removeAttribute("download");
  }, true);

  // A blob's address is new with each load.
  const address = (element) => (element.getAttribute("href") ?? "").replace(/^blob:.*/, "");
  const signature = (element) => hash(element.localName + address(element) + element.textContent.slice(0, 200));

  function attributesOf(element) {
    const found = {};
    for (const { name, value } of element.attributes) found[name.toLowerCase()] = value.toWellFormed();
    if (element instanceof HTMLInputElement) {
      if (element.type === "password") delete found.value;
      else if (element.value !== element.defaultValue) found.value = element.value.toWellFormed();
    }
    return found;
  }

  function fire(element, ...types) {
    for (const type of types) {
      const Kind = /^pointer/.test(type) ? PointerEvent : /^mouse|click$/.test(type) ? MouseEvent : Event;
      element.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, composed: true, view: window }));
    }
  }

  return {
    // What the page is still busy with, after a short watch.
    async pulse() {
      const { changes } = work;
      await pause(25);
      const root = document.documentElement;
      return {
        loading: document.readyState !== "complete",
        asking: work.requests > 0,
        leaving: work.leaving,
        stirring: work.timers.size > 0 || work.changes !== changes,
        look: `${document.getElementsByTagName("*").length}:${hash(root?.textContent ?? "")}`,
      };
    },

    // Lists the document. Elements are numbered only at the end of an action, so that a replay numbers them alike.
    survey(trail, listing) {
      const entries = [];
      let size = 0;
      if (trail) [born, known, work.leaving] = [born || trail, new Map(), false];
      const add = (...parts) => {
        // Some old libraries spoil JSON.stringify for arrays.
        const entry = listing ? `[${parts.map((part) => quoted(part)).join()}]` : "";
        size += entry.length;
        return entries.push(entry) - 1;
      };
      const visit = (element, parent, depth) => {
        if (trail && !numbers.has(element)) numbers.set(element, nextNumber++);
        const [number, sign] = [numbers.get(element) ?? -1, signature(element)];
        if (trail) known.set(number, { element, sign });
        const index = add(parent, element.localName.toLowerCase(), attributesOf(element), number, sign);
        for (const child of [...(element.shadowRoot?.childNodes ?? []), ...element.childNodes]) {
          if (size > limit) return;
          if (child instanceof Text) add(index, child.data.toWellFormed());
          else if (child.nodeType === 1 && depth < MAX_DEPTH) visit(child, index, depth + 1);
          else if (child.nodeType === 1) add(index, child.textContent.toWellFormed());
        }
      };
      visit(document.documentElement ?? document.createElement("html"), -1, 0);
      const listed = listing ? `[${entries.join()}]` : "[]";
      return { url: location.href, base: document.baseURI, born, entries: size > limit ? null : listed };
    },

    // What this document inherited, unless there is more to that than can be carried over.
    async arrival() {
      const databases = await indexedDB.databases().catch(() => [null]);
      const stores = (await window.caches?.keys().catch(() => [null])) ?? [];
      return databases.length || stores.length || opener ? null : arrival;
    },

    inherit({ name, local, session }) {
      window.name = name;
      for (const key in local) localStorage.setItem(key, local[key]);
      for (const key in session) sessionStorage.setItem(key, session[key]);
    },

    // If a replica came out a little different, only an element that cannot be mistaken will do.
    find(number, sign) {
      const alike = known.get(number)?.sign === sign ? [known.get(number)] : [...known.values()].filter((each) => each.sign === sign);
      if (alike.length !== 1) return null;
      const [{ element }] = alike;
      if (element.isConnected) return element;
      const redrawn = [...document.getElementsByTagName(element.localName)].filter((each) => signature(each) === sign);
      return redrawn.length === 1 ? redrawn[0] : null;
    },

    // Where a real mouse would hit the element, if anywhere.
    aim(element) {
      element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      const box = element.getClientRects()[0];
      if (!box || window !== top) return null;
      const point = [box.left + box.width / 2, box.top + box.height / 2];
      return element.contains(document.elementFromPoint(...point)) ? point : null;
    },

    fire,

    select(element, wanted) {
      if (element instanceof HTMLOptionElement) [element, wanted] = [element.closest("select"), wanted || element.value];
      const options = [...(element?.options ?? [])];
      const option = options.find((each) => each.value === wanted) ?? options.find((each) => each.text === wanted);
      if (!option) return false;
      option.selected = true;
      fire(element, "input", "change");
      return true;
    },

    scroll(element) {
      if (element && element.scrollHeight <= element.clientHeight) element.scrollIntoView({ behavior: "instant" });
      else (element ?? window).scrollTo({ top: 1e9, behavior: "instant" });
      // Scroll listeners and intersection observers hear of it only with the next frames.
      const frame = () => new Promise(requestAnimationFrame);
      return Promise.race([frame().then(frame), pause(1000)]);
    },
  };
}
