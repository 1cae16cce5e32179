// Prints AG-UI streams, sound and damaged, one a line, with what the real client makes of each.
// The client is handed each response; nothing is sent.

import { HttpAgent } from "@ag-ui/client";
import { damagedFields } from "./ag-ui/fields.js";
import { damage, randomConversation } from "./ag-ui/streams.js";

const SOUND_STREAMS = 600;
const DAMAGED_STREAMS = 2400;

let warnings = [];
console.warn = (warning) => warnings.push(String(warning));
console.error = () => {};
// The client also rejects a promise of its own when a stream fails.
process.on("unhandledRejection", () => {});

/** Lets the client read the events, starting from the messages and state of a request if there is one. */
async function judge(sort, name, { events, request }) {
  const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
  const agent = new HttpAgent({
    url: "http://127.0.0.1/unused",
    fetch: async () => new Response(body, { headers: { "content-type": "text/event-stream" } }),
    initialMessages: request?.messages,
    initialState: request?.state,
  });
  warnings = [];
  const client = await agent.runAgent().then(
    () => ({ accepted: outcomeOf(agent) }),
    (error) => ({ refused: String(error).slice(0, 300) }),
  );
  console.log(JSON.stringify({ sort, name, body, request, client }));
}

function outcomeOf({ messages, state }) {
  const results = new Map();
  for (const message of messages.filter(({ role }) => role === "tool")) {
    results.set(message.toolCallId, message.error === undefined ? "completed" : "failed");
  }
  const texts = messages
    .filter(({ role }) => role !== "tool" && role !== "activity")
    .map((message) => ({ role: message.role, text: textOf(message) }))
    .filter(({ text }) => text !== "");
  const calls = messages
    .flatMap((message) => message.toolCalls ?? [])
    .map((call) => ({
      id: call.id,
      name: call.function.name,
      status: results.get(call.id) ?? "running",
      input: call.function.arguments.trim(),
    }));
  return {
    shown: { texts, calls, state },
    hasDropped: warnings.some((warning) => warning.startsWith("[ag-ui][enforce]")),
    hasFailedPatch: warnings.some((warning) => warning.startsWith("Failed to apply")),
  };
}

function textOf({ content = "" }) {
  if (typeof content === "string") return content;
  return content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

for (const { name, events } of damagedFields()) {
  await judge("field", name, { events });
}
for (let number = 0; number < SOUND_STREAMS; number += 1) {
  await judge("sound", `sound stream ${number}`, randomConversation());
}
for (let number = 0; number < DAMAGED_STREAMS; number += 1) {
  const { events, request } = randomConversation();
  await judge("order", `damaged stream ${number}`, { events: damage(events), request });
}
