// Has the page, two frames and each kind of worker send a body.

import { sendEverywhere } from "./ways_out.js";

const module = { type: "module" };

async function frame(origin) {
  const element = Object.assign(document.createElement("iframe"), { src: `${origin}/frame.html`, hidden: true });
  await new Promise((resolve) => {
    element.onload = resolve;
    document.body.append(element);
  });
  return { postMessage: (data, transfer) => element.contentWindow.postMessage(data, "*", transfer) };
}

const scopes = {
  frame: () => frame(location.origin),
  "foreign-frame": () => frame(`http://localhost:${location.port}`),
  worker: () => new Worker("/scopes.js", module),
  "shared-worker": () => new SharedWorker("/scopes.js", module).port,
  "service-worker": async () => {
    await navigator.serviceWorker.register("/scopes.js", module);
    return (await navigator.serviceWorker.ready).active;
  },
};

export async function sendFromEveryScope(bodies) {
  for (const [kind, body] of Object.entries(bodies)) {
    const inScope = async ([name, start]) => {
      const { port1, port2 } = new MessageChannel();
      (await start()).postMessage({ scope: `${kind}/${name}`, body }, [port2]);
      await new Promise((resolve) => (port1.onmessage = resolve));
    };
    // Not awaited, since auic holds what the page itself fetches from an agent.
    sendEverywhere(`${kind}/page`, body);
    await Promise.all(Object.entries(scopes).map(inScope));
  }
}
