// Answers with `chat` of TanStack AI, which speaks AG-UI. The model is that package's own fake: it asks to pay
// a fare, and then tells how that went. At /text it calls no tool, and at /receipt an approval
// must also bring a note. Prints its port.
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { chat, chatParamsFromRequestBody, toolDefinition, toServerSentEventsResponse } from "@tanstack/ai";
import { fakeText } from "@tanstack/ai/testing";

const NOTE = { type: "object", properties: { note: { type: "string" } }, required: ["note"] };

function answer({ request }) {
  const outcome = request.messages.findLast((message) => message.role === "tool");
  if (!outcome) {
    return { thinking: "The fare is due.", text: "One moment.", toolCalls: [{ id: "fare", name: "pay_fare", input: { euros: 4 } }] };
  }
  return { text: `${outcome.content.includes("paid") ? "Paid." : "Not paid."} The ferry leaves pier four at nine.` };
}

async function respond(request, response) {
  const { messages, threadId, runId, parentRunId, resume } = await chatParamsFromRequestBody(await json(request));
  const payFare = toolDefinition({
    name: "pay_fare",
    description: "Pays the fare",
    inputSchema: { type: "object", properties: { euros: { type: "number" } } },
    needsApproval: true,
    approvalSchema: request.url === "/receipt" ? { approve: NOTE } : undefined,
  }).server(() => "paid");
  const adapter = fakeText({ tokensPerSecond: 50 });
  adapter.setResponses(request.url === "/text" ? [{ text: "The ferry leaves pier four at nine." }] : [answer, answer]);
  const stream = chat({ adapter, tools: [payFare], messages, threadId, runId, parentRunId, resume });
  const { status, headers, body } = toServerSentEventsResponse(stream);
  Readable.fromWeb(body).pipe(response.writeHead(status, Object.fromEntries(headers)));
}

const server = createServer((request, response) => {
  respond(request, response).catch((error) => response.writeHead(400).end(error.message));
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
