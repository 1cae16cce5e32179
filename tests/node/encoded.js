// Hands each conversation in a file to its protocol's real client, response by response, and prints
// the texts and calls that the client ends with. It fails if a client refuses one. Nothing is sent.

import { readFileSync } from "node:fs";
import { HttpAgent } from "@ag-ui/client";
import { DefaultChatTransport, readUIMessageStream } from "ai";

const respond = (body) => new Response(body, { headers: { "content-type": "text/event-stream" } });
const records = (body) => body.split("\n\n").filter((frame) => frame.startsWith("data: {")).map((frame) => JSON.parse(frame.slice(6)));

async function readAgUi(responses) {
  const waiting = [...responses];
  const agent = new HttpAgent({ url: "http://127.0.0.1/unused", fetch: async () => respond(waiting.shift()) });
  while (waiting.length > 0) {
    // The client starts no run until each interrupt that it still holds has an answer.
    const resume = agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, status: "resolved" }));
    await agent.runAgent({ resume });
  }
  const withRole = (role) => agent.messages.filter((message) => message.role === role);
  const contents = (role) => withRole(role).map((message) => message.content).filter(Boolean);
  const calls = [];
  for (const call of withRole("assistant").flatMap((message) => message.toolCalls ?? [])) {
    const result = withRole("tool").find((message) => message.toolCallId === call.id);
    let status = "running";
    if (result) status = result.error === undefined ? "completed" : "failed";
    calls.push({ name: call.function.name, input: JSON.parse(call.function.arguments || "{}"), status });
  }
  return { texts: contents("assistant"), reasonings: contents("reasoning"), calls };
}

async function readAiSdk(responses) {
  // Every response goes on with the one message, so that a later one can finish an earlier call.
  let message = { id: "m", role: "assistant", parts: [] };
  for (const body of responses) {
    const stream = await new DefaultChatTransport({ fetch: async () => respond(body) }).sendMessages({ chatId: "c", messages: [] });
    const errors = [];
    for await (const newer of readUIMessageStream({ message, stream, onError: (error) => errors.push(error.message) })) message = newer;
    const sent = records(body).filter((chunk) => chunk.type === "error").map((chunk) => chunk.errorText);
    if (JSON.stringify(errors) !== JSON.stringify(sent)) throw new Error(errors.join("\n"));
  }
  const texts = (type) => message.parts.filter((part) => part.type === type).map((part) => part.text).filter(Boolean);
  const statuses = { "output-available": "completed", "output-error": "failed", "output-denied": "failed" };
  const calls = message.parts
    .filter((part) => part.type.startsWith("tool-"))
    .map((part) => ({ name: part.type.slice(5), input: part.input, status: statuses[part.state] ?? "running" }));
  return { texts: texts("text"), reasonings: texts("reasoning"), calls };
}

const gists = [];
for (const { protocol, responses } of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  try {
    gists.push(await (protocol === "ag-ui" ? readAgUi : readAiSdk)(responses));
  } catch (cause) {
    throw new Error(`the ${protocol} client refuses:\n${responses.join("")}`, { cause });
  }
}
console.log(JSON.stringify(gists));
