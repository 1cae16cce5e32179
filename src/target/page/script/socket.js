// Runs in every frame and worker. The browser cannot hold back a message on a WebSocket or a data channel, so auic is asked about each.

/** @param {(message: object) => void} tell */
export function guardSockets(tell) {
  /** auic answers in the order in which it is asked. @type {((mayGo: boolean) => void)[]} */
  const asked = [];
  Object.defineProperty(globalThis, "auicLetSend", { value: (/** @type {boolean} */ mayGo) => asked.shift()?.(mayGo) });
  /** @param {string} url @param {string} body @returns {Promise<boolean>} */
  const ask = (url, body) =>
    new Promise((answer) => {
      asked.push(answer);
      tell({ type: "socketMessage", url, body });
    });

  guardMessages(WebSocket.prototype, (socket, body) => ask(socket.url, body));
  if (globalThis.RTCDataChannel) guardMessages(RTCDataChannel.prototype, (channel, body) => ask(`${origin}/${encodeURIComponent(channel.label)}`, body));
  // Its streams cannot be held back, so the page sees a browser that lacks it.
  Reflect.deleteProperty(globalThis, "WebTransport");

  // The browser refuses to connect to port 1, so the page sees a server that cannot be reached.
  globalThis.WebSocket = new Proxy(WebSocket, {
    construct(real, [url, ...rest], target) {
      const address = URL.parse(url, location.href);
      if (!address || !holdsAPrompt(address)) return Reflect.construct(real, [url, ...rest], target);
      tell({ type: "socketRefused", url: address.href });
      return Reflect.construct(real, ["wss://localhost:1"], target);
    },
  });
}

/** @param {any} prototype @param {(socket: any, body: string) => Promise<boolean>} mayGo */
function guardMessages(prototype, mayGo) {
  const { send, close } = prototype;
  /** The last step that waits on each socket. @type {WeakMap<object, Promise<void>>} */
  const queues = new WeakMap();
  /** @param {object} socket @param {() => void | Promise<void>} step */
  const enqueue = (socket, step) => {
    const last = (queues.get(socket) ?? Promise.resolve()).then(step).finally(() => queues.get(socket) === last && queues.delete(socket));
    queues.set(socket, last);
  };

  prototype.send = function (/** @type {any} */ data) {
    if (![WebSocket.OPEN, "open"].includes(this.readyState)) return send.call(this, data);
    // A copy, since the page may use its buffer again.
    const copy = new Blob([data]);
    enqueue(this, async () => {
      const body = typeof data === "string" ? data : await copy.text();
      if (await mayGo(this, body)) send.call(this, typeof data === "string" ? data : copy);
    });
  };
  prototype.close = function (/** @type {unknown[]} */ ...reasons) {
    if (queues.has(this)) enqueue(this, () => close.apply(this, reasons));
    else close.apply(this, reasons);
  };
}

/** auic tells each scope the first words of each prompt. @param {URL} address */
function holdsAPrompt(address) {
  /** @type {string[][]} */
  const prompts = /** @type {any} */ (globalThis).auicPrompts ?? [];
  const decoded = [...new URLSearchParams(address.pathname + address.search)].join(" ");
  const words = decoded.toLowerCase().split(/[^\p{L}\p{N}]+/u);
  return prompts.some((prompt) => prompt.every((word) => words.includes(word)));
}
