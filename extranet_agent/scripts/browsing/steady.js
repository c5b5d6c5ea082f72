// Runs before a page's own scripts. It takes away what would make two loads of one page differ,
// and counts the work that the page has under way.
function steady({ seed, clock }) {
  const hash = (text, sum = 0x811c9dc5) => {
    for (let at = 0; at < text.length; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193);
    return sum >>> 0;
  };

  // Chance: a small fast counter generator, started from the run's seed and the page's path.
  let [a, b, c, count] = [0, 8, 16, 24].map((at) => hash(seed.slice(at, at + 8) + location.pathname));
  const draw = () => {
    const result = (a + b + count++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result >>> 0;
  };
  Math.random = () => draw() / 2 ** 32;
  Crypto.prototype.getRandomValues = (array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let at = 0; at < bytes.length; at++) bytes[at] = draw();
    return array;
  };
  Crypto.prototype.randomUUID = () =>
    "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => (draw() % 16).toString(16));

  // Time: it moves only as timers fire. A clock that stood still would hang animations and debounced input.
  let elapsed = 0;
  let readings = 0;
  const read = () => (++readings % 10000 ? elapsed : (elapsed += 10)); // Lets a busy wait end.
  const RealDate = Date;
  window.Date = new Proxy(RealDate, {
    construct: (target, given, made) => Reflect.construct(target, given.length ? given : [clock + read()], made),
    apply: () => new RealDate(clock + read()).toString(),
  });
  RealDate.now = () => clock + read();
  Performance.prototype.now = read;

  const work = { timers: new Set(), requests: 0, changes: 0, leaving: false };
  const { setTimeout: later, setInterval: every, clearTimeout: cancel, requestAnimationFrame: paint } = window;
  const call = (task, given) => (typeof task === "function" ? task.apply(window, given) : (0, eval)(String(task)));
  let generation = 0;
  window.setTimeout = (task, delay, ...given) => {
    const [due, own] = [elapsed + (+delay || 0), generation + 1];
    const timer = later(() => {
      work.timers.delete(timer);
      elapsed = Math.max(elapsed, due);
      generation = own;
      try {
        call(task, given);
      } finally {
        generation = 0;
      }
    }, delay);
    // A long timer, or one that keeps setting itself, is not worth waiting for.
    if (!(delay > 1000) && own <= 3) work.timers.add(timer);
    return timer;
  };
  window.setInterval = (task, delay, ...given) => {
    let due = elapsed;
    return every(() => {
      elapsed = Math.max(elapsed, (due += Math.max(+delay || 0, 4)));
      call(task, given);
    }, delay);
  };
  window.clearTimeout = window.clearInterval = (timer) => {
    work.timers.delete(timer);
    cancel(timer);
  };
  window.requestAnimationFrame = (task) => {
    const due = elapsed + 16;
    return paint(() => task((elapsed = Math.max(elapsed, due))));
  };

  const ended = () => void work.requests--;
  const { fetch: realFetch } = window;
  window.fetch = (...given) => {
    work.requests++;
    return realFetch(...given).finally(ended);
  };
  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (...given) {
    work.requests++;
    this.addEventListener("loadend", ended, { once: true });
    return send.apply(this, given);
  };
  // What a socket carries cannot be recorded, and would be sent again by each replica. Most sites fall back to HTTP.
  delete window.WebSocket;
  delete window.WebTransport;
  window.navigation?.addEventListener("navigate", (event) => (work.leaving = !event.destination.sameDocument));
  window.navigation?.addEventListener("navigateerror", () => (work.leaving = false));
  new MutationObserver(() => work.changes++).observe(document, { childList: true, characterData: true, subtree: true });

  return { hash, work, pause: (milliseconds) => new Promise((done) => later(done, milliseconds)) };
}
