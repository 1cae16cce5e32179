// The real Codex app-server, with a scripted model on the port that its config names.
// Run it only inside a network namespace that has nothing but loopback.

import { spawn } from "node:child_process";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { fileURLToPath } from "node:url";

if (Object.keys(networkInterfaces()).some((name) => name !== "lo")) throw new Error("not in a loopback-only namespace");

const command = { cmd: "echo Z19 > train.txt", sandbox_permissions: "require_escalated", justification: "Write train.txt?" };
const call = { type: "function_call", id: "fc-1", call_id: "call-1", name: "exec_command", arguments: JSON.stringify(command) };
const message = (text) => ({ type: "message", id: "msg-1", role: "assistant", content: text ? [{ type: "output_text", text }] : [] });
const responses = [
  [["output_item.added", { item: call }], ["output_item.done", { item: call }]],
  [
    ["output_item.added", { item: message("") }],
    ...["The train ", "is noted."].map((delta) => ["output_text.delta", { item_id: "msg-1", delta }]),
    ["output_item.done", { item: message("The train is noted.") }],
  ],
];

createServer((request, response) => {
  request.resume();
  if (request.url !== "/v1/responses") return response.writeHead(404).end();
  const ending = { response: { id: `response-${responses.length}` } };
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const [type, fields] of [["created", ending], ...(responses.shift() ?? []), ["completed", ending]]) {
    response.write(`event: response.${type}\ndata: ${JSON.stringify({ type: `response.${type}`, ...fields })}\n\n`);
  }
  response.end();
}).listen(18080, "127.0.0.1", () => {
  const codex = fileURLToPath(new URL("node_modules/.bin/codex", import.meta.url));
  spawn(codex, ["app-server"], { stdio: "inherit" }).on("exit", (status) => process.exit(status ?? 1));
});
