// Every way in which a page, a frame or a worker can send a request. The address of each names the way and the scope.

export async function sendEverywhere(scope, body) {
  const at = (way) => `/${scope}/${way}/ask`;
  const asQuery = (way) => `${at(way)}?q=${encodeURIComponent(body)}`;
  const post = (way, content, options) => fetch(at(way), { method: "POST", body: content, ...options });
  const ways = [
    () => post("fetch", body),
    () => post("keepalive", body, { keepalive: true }),
    () => post("blob", new Blob([body])),
    () => post("stream", new Blob([body]).stream(), { duplex: "half" }),
    () => fetch(new Request(at("request"), { method: "POST", body })),
    () => fetch(asQuery("get")),
    () => bySocket(at("socket"), body),
    () => bySocket(at("binary-socket"), new TextEncoder().encode(body)),
    () => ended(new EventSource(asQuery("events"))).then((source) => source.close()),
    () => ended(new WebSocket(asQuery("address"))),
  ];
  if (globalThis.Image) ways.push(() => ended(Object.assign(new Image(), { src: asQuery("image") })));
  if (globalThis.XMLHttpRequest) ways.push(() => byXhr(at("xhr"), body));
  if (navigator.sendBeacon) ways.push(() => navigator.sendBeacon(at("beacon"), body));
  await Promise.allSettled(ways.map(async (way) => way()));
}

const ended = (source, event = "error") => new Promise((resolve) => source.addEventListener(event, () => resolve(source)));

function byXhr(url, body) {
  const request = new XMLHttpRequest();
  request.open("POST", url);
  request.send(body);
  return ended(request, "loadend");
}

/** A heartbeat that follows the body must still arrive. */
async function bySocket(url, body) {
  const socket = await ended(new WebSocket(url), "open");
  socket.send(body);
  socket.send(`ping ${url}`);
  socket.close();
}
