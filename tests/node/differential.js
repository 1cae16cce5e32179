// Writes seeded random streams, valid and damaged, into the working folder, and prints what each
// protocol's real client makes of them. The clients are handed each response; nothing is sent.

import { writeFileSync } from "node:fs";
import { HttpAgent } from "@ag-ui/client";
import { DefaultChatTransport, readUIMessageStream } from "ai";

let seed = 2026;
const below = (limit) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % limit;
const pick = (items) => items[below(items.length)];
const some = (most, make) => Array.from({ length: below(most + 1) }, (_, index) => make(index));
const words = () => some(4, () => pick(["夜车", " the", "train ", "\n", "谢", "🚆", " ", "", "1"]));

/** Merges the strands at random, keeping the order within each. */
function interleave(strands) {
  const merged = [];
  for (let open; (open = strands.filter((strand) => strand.length > 0)).length > 0; ) merged.push(pick(open).shift());
  return merged;
}

function agUi() {
  let count = 0;
  const span = (stem, ids, middle, deltas, start) => [
    { type: `${stem}_START`, ...ids, ...start },
    ...deltas.map((delta) => ({ type: `${stem}_${middle}`, ...ids, delta })),
    { type: `${stem}_END`, ...ids },
  ];
  const text = (id, more) => span("TEXT_MESSAGE", { messageId: id, ...more }, "CONTENT", words(), { role: pick(["assistant", "assistant", "user"]) });
  const result = (id) => some(1, () => ({ type: "TOOL_CALL_RESULT", messageId: `result-${id}`, toolCallId: id, content: "ok" }));
  const strands = [
    text,
    (id) => [...span("TOOL_CALL", { toolCallId: id }, "ARGS", ['{"a"', ":1}"], { toolCallName: `tool-${id}` }), ...result(id)],
    (id) => span("REASONING", { messageId: id }, "", []).toSpliced(1, 0, ...span("REASONING_MESSAGE", { messageId: id }, "CONTENT", words(), { role: "reasoning" })),
    (id) => [{ type: "STEP_STARTED", stepName: id }, { type: "CUSTOM", name: id, value: 1 }, { type: "STEP_FINISHED", stepName: id }],
    (id) => [{ type: "SUBAGENT_STARTED", subagentRunId: id, name: id }, ...text(`said-${id}`, { subagentRunId: id }), { type: "SUBAGENT_FINISHED", subagentRunId: id }],
    (id) => [{ type: "STATE_SNAPSHOT", snapshot: { id } }, { type: "STATE_DELTA", delta: [{ op: "add", path: "/n", value: 1 }] }],
  ];
  const chunks = [
    (id) => [{ type: "TEXT_MESSAGE_CHUNK", messageId: id, delta: "a" }, ...words().map((delta) => ({ type: "TEXT_MESSAGE_CHUNK", delta }))],
    (id) => [{ type: "TOOL_CALL_CHUNK", toolCallId: id, toolCallName: "chunked", delta: "{" }, { type: "TOOL_CALL_CHUNK", delta: "}" }, ...result(id)],
  ];
  return [0, ...some(1, () => 1)].flatMap((run) => {
    const ids = { threadId: "t", runId: `run-${run}` };
    const body = [...interleave(some(4, () => pick(strands)(`id-${++count}`))), ...some(2, () => pick(chunks)(`id-${++count}`)).flat()];
    return [{ type: "RUN_STARTED", ...ids }, ...body, { type: "RUN_FINISHED", ...ids }];
  });
}

function aiSdk() {
  const part = (kind) => (id) => [{ type: `${kind}-start`, id }, ...words().map((delta) => ({ type: `${kind}-delta`, id, delta })), { type: `${kind}-end`, id }];
  const call = (toolCallId) => {
    const [named, output] = [{ toolCallId, toolName: `tool${below(3)}` }, { type: "tool-output-available", toolCallId, output: 1 }];
    const streamed = some(1, () => [{ type: "tool-input-start", ...named }, { type: "tool-input-delta", toolCallId, inputTextDelta: "{}" }]).flat();
    const endings = [[], [output], [{ ...output, preliminary: true }, output], [{ type: "tool-output-error", toolCallId, errorText: "no" }]];
    return [...streamed, { type: "tool-input-available", ...named, input: {} }, ...pick([...endings, [{ type: "tool-approval-request", toolCallId, approvalId: "a" }]])];
  };
  const strands = [part("text"), part("text"), part("reasoning"), call, call, (id) => [{ type: "data-note", id, data: 1 }], (id) => [{ type: "source-url", sourceId: id, url: "u" }]];
  const step = () => [{ type: "start-step" }, ...interleave(some(4, (index) => pick(strands)(`id-${index}`))), { type: "finish-step" }];
  return [{ type: "start", messageId: "m" }, ...step(), ...some(2, step).flat(), { type: "finish", finishReason: "stop" }];
}

function damage(events) {
  const at = below(events.length);
  const key = pick(Object.keys(events[at]));
  const { [key]: value, ...rest } = events[at];
  const renamed = key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const changed = [rest, { ...rest, [key]: null }, { ...rest, [key]: 7 }, { ...rest, [key]: pick(["other", "id-1"]) }, { ...rest, [renamed]: value }, { ...events[at], subagentRunId: "id-1" }];
  return pick([
    () => events.toSpliced(at, 1),
    () => events.toSpliced(below(events.length), 0, events[at]),
    () => events.toSpliced(at, 1).toSpliced(below(events.length), 0, events[at]),
    () => events.with(at, pick(changed)),
    () => events.with(at, pick(changed)),
  ])();
}

const respond = (body) => async () => new Response(body, { headers: { "content-type": "text/event-stream" } });

async function readAgUi(body) {
  globalThis.fetch = respond(body);
  const agent = new HttpAgent({ url: "http://127.0.0.1/unused", fetch: respond(body) });
  await agent.runAgent();
  const answered = new Set(agent.messages.map((message) => message.toolCallId));
  const said = agent.messages.filter((message) => message.role === "assistant");
  const calls = said.flatMap((message) => message.toolCalls ?? []);
  return { texts: said.map((message) => message.content), calls: calls.map((call) => [call.function.name, answered.has(call.id) ? "completed" : "running"]) };
}

async function readAiSdk(body) {
  const stream = await new DefaultChatTransport({ fetch: respond(body) }).sendMessages({ chatId: "c", messages: [] });
  let parts = [];
  for await (const message of readUIMessageStream({ stream, terminateOnError: true })) parts = message.parts;
  const status = { "output-available": "completed", "output-error": "failed" };
  const calls = parts.filter((part) => part.type.startsWith("tool-")).map((part) => [part.type.slice(5), status[part.state] ?? "running"]);
  return { texts: parts.filter((part) => part.type === "text").map((part) => part.text), calls };
}

console.warn = console.error = () => {};
process.on("unhandledRejection", () => {});
const verdicts = {};
for (const [name, make, read, ending] of [["ag-ui", agUi, readAgUi, ""], ["ai-sdk", aiSdk, readAiSdk, "data: [DONE]\n\n"]]) {
  for (let number = 0; number < 900; number += 1) {
    const isValid = number < 300;
    const file = `${name}-${isValid ? "valid" : "damaged"}-${number}.sse`;
    const body = (isValid ? make() : damage(make())).map((event) => `data: ${JSON.stringify(event)}\n\n`).join("") + ending;
    writeFileSync(file, body);
    verdicts[file] = await read(body).then(
      ({ texts, calls }) => ({ texts: texts.filter(Boolean), calls }),
      (error) => ({ fatal: String(error).slice(0, 200) }),
    );
  }
}
console.log(JSON.stringify(verdicts));
