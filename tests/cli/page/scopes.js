// Runs in a frame or worker: sends what it is given in every way, and then says so.

import { sendEverywhere } from "./ways_out.js";

async function obey({ data: { scope, body }, ports: [port] }) {
  await sendEverywhere(scope, body);
  port.postMessage("done");
}

globalThis.onmessage = obey;
globalThis.onconnect = ({ ports: [port] }) => (port.onmessage = obey);
