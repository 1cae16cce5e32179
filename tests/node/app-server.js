// A scripted App Server. Its arguments are the dialect, `v1` or `v2`, and any faults.
// With `asks`, a v2 turn first sends each request in `requests.json`.

import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const has = (word) => process.argv.includes(word);
const send = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);
const ids = { threadId: "thread-1", turnId: "turn-1" };
const session = { sessionId: "session-1", threadId: "thread-1" };
const text = has("leaks") ? ["id", " or test", " sk-made", "id", "Up4471", "walrus99120"] : ["It is ", "done."];
let [sequence, answered, ready] = [0, undefined, false];
const answer = () => new Promise((resolve) => (answered = resolve));
const notify = (method, params) => has("silent") || send({ method, params });
const event = (type, payload = {}) => notify("agentSession/event", { event: { eventId: `evt-${++sequence}`, sequence, type, payload, ...session, ...ids } });
const item = (stage, fields) => notify(`item/${stage}`, { ...ids, item: fields });

function breakDown() {
  if (has("exits")) console.error("fatal: no model, key sk-madeUp4471walrus99120");
  if (has("exits")) process.exit(3);
  if (has("junk")) console.log("Listening on stdio...");
  return has("hangs") || has("junk") ? new Promise(() => setInterval(() => {}, 1000)) : undefined;
}

const turns = {
  async "agentSession/turn/start"(id) {
    event("turn.started", { session: { notes: "x".repeat(120_000) } });
    event("tool.started", { tool_id: "call-1", tool_name: "Bash" });
    event("action.required", { requestId: "ask-1", actionType: "tool_confirmation", toolCallId: "call-1" });
    const { confirmed } = has("silent") ? {} : await answer();
    event("action.resolved", { requestId: "ask-1", confirmed });
    event(confirmed ? "tool.result" : "tool.failed", { tool_id: "call-1" });
    if (has("midway")) await breakDown();
    for (const piece of text) event("message.delta", { text: piece });
    if (has("leaks")) event("message.delta_batch", { text: " ghp_otter5531otter5531", chunks: [" ghp_", "otter55", "31otter", "5531"] });
    event("turn.completed");
    send({ id, result: { turn: { turnId: "turn-1", status: "completed" } } });
  },
  async "turn/start"(id) {
    for (const request of has("asks") ? JSON.parse(readFileSync("requests.json")) : []) {
      send(request);
      await answer();
    }
    const command = { id: "call-1", type: "commandExecution", command: "ls" };
    item("started", { ...command, status: "inProgress" });
    // The same id as the client's open request, which is answered only afterwards.
    if (!has("silent")) send({ id, method: "item/commandExecution/requestApproval", params: { ...ids, itemId: "call-1" } });
    const { decision } = has("silent") ? {} : await answer();
    send({ id, result: { turn: { id: "turn-1", status: "inProgress" } } });
    item("completed", { ...command, status: decision === "accept" ? "completed" : "declined" });
    if (has("midway")) await breakDown();
    item("completed", { id: "reply-1", type: "agentMessage", text: text.join("") });
    notify("turn/completed", { threadId: "thread-1", turn: { id: "turn-1", status: "completed" } });
  },
};
const results = has("v1")
  ? { "agentSession/start": { session }, "agentSession/action/respond": {}, "agentSession/read": { session, turns: [{ turnId: "turn-1", status: "completed" }] } }
  : { "thread/start": { thread: { id: "thread-1", sessionId: "session-1" } }, "thread/read": { thread: { id: "thread-1", turns: [{ id: "turn-1", status: "completed" }] } } };
results["provider/create"] = { provider: { id: "provider-7" } };
if (!has("no-evidence")) results["evidence/export"] = { session, exportedAt: "2026-05-04T08:30:00Z" };
if (has("no-read")) delete results[has("v1") ? "agentSession/read" : "thread/read"];
delete turns[has("v1") ? "turn/start" : "agentSession/turn/start"];

appendFileSync("pids", `${process.pid}\n`);
createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result, jsonrpc } = JSON.parse(line);
  const refuse = (code, message) => send({ id, error: { code, message } });
  if (jsonrpc) return refuse(-32600, "no jsonrpc member is expected");
  if (!has("midway")) await breakDown();
  if (!method) return answered(result);
  if (method === "initialized") return (ready = true);
  if (method === "initialize") return send({ id, result: { serverInfo: { name: "scripted", version: "1" }, capabilities: { evidence: true } } });
  if (!ready) return refuse(-32002, "not initialized");
  if (!results[method] && !turns[method]) return refuse(-32601, `method not found: ${method}`);
  if (Object.keys(params).length === 0) return refuse(-32602, "invalid params");
  if (has("refuses") && turns[method]) return refuse(-32000, "后端不可用");
  if (turns[method]) return turns[method](id);
  send({ id, result: results[method] });
  if (method === "agentSession/action/respond") answered(params);
});
