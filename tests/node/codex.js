// The real Codex app-server, with a scripted model on the port that its config names.
// The prompt names the script. Any arguments are passed to Codex.
// Run it only inside a network namespace that has nothing but loopback.

import { spawn } from "node:child_process";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

if (Object.keys(networkInterfaces()).some((name) => name !== "lo")) throw new Error("not in a loopback-only namespace");

let items = 0;

/** The events of a response that calls a tool. */
function calls(name, input, namespace) {
  const item = { type: "function_call", id: `fc-${++items}`, call_id: `call-${items}`, name, namespace, arguments: JSON.stringify(input) };
  return [["output_item.added", { item }], ["output_item.done", { item }]];
}

/** The events of a response that says something. */
function says(...deltas) {
  const message = { type: "message", id: `msg-${++items}`, role: "assistant", content: [] };
  return [
    ["output_item.added", { item: message }],
    ...deltas.map((delta) => ["output_text.delta", { item_id: message.id, delta }]),
    ["output_item.done", { item: { ...message, content: [{ type: "output_text", text: deltas.join("") }] } }],
  ];
}

const escalated = (cmd, more) => calls("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "May I?", ...more });

/** For each prompt, the model's responses in order. Each is given the output of the call before it. */
const scripts = {
  Note: [() => escalated("echo Z19 > train.txt"), () => says("The train ", "is noted.")],
  Fail: [() => escalated("echo no such train; exit 3"), () => says("There is none.")],
  Serve: [() => escalated("sleep 20", { yield_time_ms: 250 }), () => says("It is running.")],
  Permit: [() => calls("request_permissions", { reason: "Fetch the timetable?", permissions: { network: { enabled: true } } }), () => says("I may not.")],
  Delegate: [
    () => calls("spawn_agent", { message: "Look" }, "multi_agent_v1"),
    (spawned) => calls("wait_agent", { targets: [JSON.parse(spawned).agent_id] }, "multi_agent_v1"),
    () => says("It leaves at nine."),
  ],
  Assign: [
    () => calls("spawn_agent", { task_name: "look", message: "Look", fork_turns: "none" }, "collaboration"),
    () => calls("wait_agent", {}, "collaboration"),
    () => says("It leaves at nine."),
  ],
  Look: [() => escalated("echo nine"), () => says("Nine, ", "says the board.")],
  Refuse: [() => [["failed", { response: { error: { code: "invalid_prompt", message: "The model is away." } } }]]],
};

createServer(async (request, response) => {
  if (request.url !== "/v1/responses") return response.writeHead(404).end();
  const { input } = await json(request);
  const told = input.filter((item) => item.role === "user" || item.type === "agent_message");
  const prompt = Object.keys(scripts).find((name) => JSON.stringify(told).includes(`"${name}"`));
  const respond = scripts[prompt]?.shift() ?? (() => []);
  const ending = { response: { id: `response-${++items}` } };
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const [type, fields] of [["created", ending], ...respond(input.findLast((item) => item.output)?.output), ["completed", ending]]) {
    response.write(`event: response.${type}\ndata: ${JSON.stringify({ type: `response.${type}`, ...fields })}\n\n`);
  }
  response.end();
}).listen(18080, "127.0.0.1", () => {
  const codex = fileURLToPath(new URL("node_modules/.bin/codex", import.meta.url));
  spawn(codex, ["app-server", ...process.argv.slice(2)], { stdio: "inherit" }).on("exit", (status) => process.exit(status ?? 1));
});
