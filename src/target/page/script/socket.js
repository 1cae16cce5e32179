// Runs in every frame and worker. The browser cannot hold back a WebSocket's message, so auic is asked about each.

/** @param {(message: object) => void} tell */
export function guardSockets(tell) {
  const { send, close } = WebSocket.prototype;
  /** auic answers in the order in which it is asked. @type {((mayGo: boolean) => void)[]} */
  const asked = [];
  Object.defineProperty(globalThis, "auicLetSend", { value: (/** @type {boolean} */ mayGo) => asked.shift()?.(mayGo) });

  /** The last step that waits on each socket. @type {WeakMap<WebSocket, Promise<void>>} */
  const queues = new WeakMap();
  /** @param {WebSocket} socket @param {() => void | Promise<void>} step */
  const enqueue = (socket, step) => {
    const last = (queues.get(socket) ?? Promise.resolve()).then(step).finally(() => queues.get(socket) === last && queues.delete(socket));
    queues.set(socket, last);
  };

  WebSocket.prototype.send = function (/** @type {any} */ data) {
    if (this.readyState !== WebSocket.OPEN) return send.call(this, data);
    // A copy, since the page may use its buffer again.
    const copy = new Blob([data]);
    enqueue(this, async () => {
      const body = typeof data === "string" ? data : await copy.text();
      const mayGo = await new Promise((answer) => {
        asked.push(answer);
        tell({ type: "socketMessage", url: this.url, body });
      });
      if (mayGo) send.call(this, typeof data === "string" ? data : copy);
    });
  };
  // The browser refuses to connect to port 1, so the page sees a server that cannot be reached.
  globalThis.WebSocket = new Proxy(WebSocket, {
    construct(real, [url, ...rest], target) {
      const address = URL.parse(url, location.href);
      if (!address || !holdsAPrompt(address)) return Reflect.construct(real, [url, ...rest], target);
      tell({ type: "socketRefused", url: address.href });
      return Reflect.construct(real, ["wss://localhost:1"], target);
    },
  });
  WebSocket.prototype.close = function (/** @type {[number?, string?]} */ ...reasons) {
    if (queues.has(this)) enqueue(this, () => close.apply(this, reasons));
    else close.apply(this, reasons);
  };
}

/** Only the page itself is told the first words of each prompt. @param {URL} address */
function holdsAPrompt(address) {
  /** @type {string[][]} */
  const prompts = /** @type {any} */ (globalThis).auicPrompts ?? [];
  const decoded = [...new URLSearchParams(address.pathname + address.search)].join(" ");
  const words = decoded.toLowerCase().split(/[^\p{L}\p{N}]+/u);
  return prompts.some((prompt) => prompt.every((word) => words.includes(word)));
}
