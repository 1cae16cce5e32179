// Seeded random conversations, and damage to their order, ids and owners.

let seed = 2026;
let idsSoFar = 0;

function below(limit) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return (seed >>> 8) % limit;
}

const pick = (items) => items[below(items.length)];
const upTo = (most, make) => Array.from({ length: below(most + 1) }, make);
const words = () => upTo(4, () => pick(["夜车", " the", "train ", "\n", "谢", "🚆", " ", "", "1"]));
const newId = () => `id-${++idsSoFar}`;

function span(stem, middle, ids, deltas, start) {
  return [
    { type: `${stem}_START`, ...ids, ...start },
    ...deltas.map((delta) => ({ type: `${stem}_${middle}`, ...ids, delta })),
    { type: `${stem}_END`, ...ids },
  ];
}

// Each strand gives some events, and adds what they say to `history` as whole messages.

function text(history, agent = {}, role = pick(["assistant", "assistant", "user"])) {
  const [id, deltas] = [newId(), words()];
  history.push({ id, role, content: deltas.join(""), ...agent });
  return span("TEXT_MESSAGE", "CONTENT", { messageId: id, ...agent }, deltas, { role });
}

function reasoning(history, agent = {}) {
  const [id, deltas] = [newId(), words()];
  history.push({ id, role: "reasoning", content: deltas.join(""), ...agent });
  const ids = { messageId: id, ...agent };
  const message = span("REASONING_MESSAGE", "CONTENT", ids, deltas, { role: "reasoning" });
  const encrypted = { type: "REASONING_ENCRYPTED_VALUE", subtype: "message", entityId: id, encryptedValue: "x", ...agent };
  return [{ type: "REASONING_START", ...ids }, ...message, encrypted, { type: "REASONING_END", ...ids }];
}

function thinking() {
  return [{ type: "THINKING_START" }, ...span("THINKING_TEXT_MESSAGE", "CONTENT", {}, words()), { type: "THINKING_END" }];
}

function wholeCall(id) {
  return { id, type: "function", function: { name: `tool-${id}`, arguments: '{"a":1}' } };
}

function result(history, toolCallId) {
  const id = newId();
  history.push({ id, role: "tool", toolCallId, content: "ok" });
  return { type: "TOOL_CALL_RESULT", messageId: id, toolCallId, content: "ok" };
}

/** A call under a message. It may leave its agent to be inherited from that. */
function call(history, agent = {}) {
  const said = text(history, agent, "assistant");
  const [parent, id] = [history.at(-1), newId()];
  parent.toolCalls = [wholeCall(id)];
  const start = { toolCallName: `tool-${id}`, parentMessageId: parent.id, subagentRunId: pick([agent.subagentRunId, undefined]) };
  const streamed = span("TOOL_CALL", "ARGS", { toolCallId: id, ...agent }, ['{"a"', ":1}"], start);
  return [...said, ...streamed, ...upTo(1, () => result(history, id))];
}

function step(_, agent = {}) {
  const ids = { stepName: newId(), ...agent };
  return [{ type: "STEP_STARTED", ...ids }, { type: "CUSTOM", name: "n", value: 1 }, { type: "STEP_FINISHED", ...ids }];
}

function activity(history, agent = {}) {
  const ids = { messageId: newId(), activityType: pick(["plan", "search"]), ...agent };
  history.push({ id: ids.messageId, role: "activity", activityType: ids.activityType, content: { done: [] }, ...agent });
  const patch = [{ op: "add", path: "/done/-", value: 1 }];
  return [{ type: "ACTIVITY_SNAPSHOT", ...ids, content: { done: [] } }, { type: "ACTIVITY_DELTA", ...ids, patch }];
}

function state() {
  const operation = () =>
    pick([
      { op: "add", path: "/list/-", value: below(9) },
      { op: "add", path: "/list/0", value: { a: null } },
      { op: "add", path: "/a~1b", value: [] },
      { op: "replace", path: "/n", value: below(9) },
      { op: "copy", from: "/list", path: "/copy" },
      { op: "move", from: "/list/0", path: "/list/-" },
      { op: "test", path: "/fixed", value: true },
    ]);
  const patches = upTo(3, () => ({ type: "STATE_DELTA", delta: upTo(3, operation) }));
  return [{ type: "STATE_SNAPSHOT", snapshot: { list: [0], n: 0, fixed: true } }, ...patches];
}

function textChunks(history, agent = {}) {
  const [id, deltas] = [newId(), words()];
  history.push({ id, role: "assistant", content: `a${deltas.join("")}`, ...agent });
  const chunk = (fields) => ({ type: "TEXT_MESSAGE_CHUNK", ...agent, ...fields });
  return [chunk({ messageId: id, delta: "a" }), ...deltas.map((delta) => chunk({ messageId: pick([id, undefined]), delta }))];
}

function callChunks(history) {
  const id = newId();
  history.push({ id, role: "assistant", toolCalls: [wholeCall(id)] });
  return [
    { type: "TOOL_CALL_CHUNK", toolCallId: id, toolCallName: `tool-${id}`, delta: '{"a"' },
    { type: "TOOL_CALL_CHUNK", delta: ":1}" },
    ...upTo(1, () => result(history, id)),
  ];
}

function subagent(history, parent = {}) {
  const agent = { subagentRunId: newId() };
  const work = pick([text, call, reasoning, step, activity, textChunks, textChunks, subagent])(history, agent);
  const ending = pick([{ type: "SUBAGENT_FINISHED" }, { type: "SUBAGENT_ERROR", message: "no" }]);
  const start = { type: "SUBAGENT_STARTED", name: "helper", parentSubagentRunId: parent.subagentRunId, ...agent };
  return [start, ...work, { ...ending, ...agent }];
}

/** Lists the history, with some of it left out or changed, and some more. */
function snapshot(history) {
  const messages = [];
  for (const message of history.filter(() => below(6) > 0)) {
    const hasItsCall = (it) => it.toolCalls?.some(({ id }) => id === message.toolCallId);
    if (message.role === "tool" && !messages.some(hasItsCall)) continue;
    if (message.role === "tool" && below(4) === 0) {
      messages.push({ ...message, error: "declined" });
    } else if (message.role === "user" && message.content !== "" && below(4) === 0) {
      messages.push({ ...message, content: pick(["", "edited", [{ type: "text", text: "in parts" }]]) });
    } else {
      messages.push(message);
    }
  }
  messages.push(...upTo(1, () => ({ id: newId(), role: "assistant", content: "new", toolCalls: upTo(1, () => wholeCall(newId())) })));
  history.splice(0, history.length, ...messages);
  const metadata = pick([undefined, undefined, { "@ag-ui/client": { authoritativeActivityTypes: pick([null, ["plan"]]) } }]);
  return { type: "MESSAGES_SNAPSHOT", messages, metadata };
}

/** Merges the strands at random, keeping the order within each. */
function interleave(strands) {
  const merged = [];
  for (let open = strands; open.length > 0; open = open.filter((strand) => strand.length > 0)) {
    merged.push(pick(open).shift());
  }
  return merged;
}

function run(history, prelude) {
  const ids = { threadId: "t", runId: newId() };
  const strands = upTo(4, () => pick([text, call, reasoning, step, activity, state, subagent, subagent])(history));
  // Any other event of the main agent would end these.
  const unbroken = upTo(2, () => pick([textChunks, callChunks, thinking])(history));
  const body = [...prelude, ...interleave(strands), ...unbroken.flat(), ...upTo(1, () => snapshot(history))];
  const ending = pick([{}, {}, {}, { outcome: { type: "cancelled" } }]);
  return [{ type: "RUN_STARTED", ...ids }, ...body, { type: "RUN_FINISHED", ...ids, ...ending }];
}

/** One to three runs. Half of the conversations have the request, with a history and a state. */
export function randomConversation() {
  const history = [];
  let request;
  let prelude = [];
  if (below(2) === 0) {
    upTo(3, () => pick([text, call])(history));
    request = { threadId: "t", runId: "r", messages: structuredClone(history), state: { stops: [] } };
    prelude = [{ type: "STATE_DELTA", delta: [{ op: "add", path: "/stops/-", value: "pier" }] }];
  }
  const events = [...run(history, prelude), ...upTo(2, () => run(history, [])).flat()];
  return { events, request };
}

/** Loses, repeats, moves or changes one event. */
export function damage(events) {
  const at = below(events.length);
  const event = events[at];
  const elsewhere = below(events.length);
  const used = (...keys) => pick(["other", ...events.flatMap((it) => keys.map((key) => it[key])).filter(Boolean)]);
  const key = pick(Object.keys(event));
  const snakeCase = key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const changed = (fields) => events.with(at, { ...event, ...fields });
  const oldId = used("messageId");
  const ways = [
    () => events.toSpliced(at, 1),
    () => events.toSpliced(elsewhere, 0, event),
    () => events.toSpliced(at, 1).toSpliced(elsewhere, 0, event),
    () => changed({ subagentRunId: used("subagentRunId") }),
    () => changed({ subagentRunId: undefined }),
    () => changed({ [key]: pick([undefined, null, 7, used(key)]) }),
    () => changed({ [key]: undefined, [snakeCase]: event[key] }),
    () => JSON.parse(JSON.stringify(events).replaceAll(`"${oldId}"`, `"${used("messageId")}"`)),
  ];
  return pick(ways)();
}
