// The routes /5, /6 and /7 answer with `streamText` of that major of `ai`, as its docs say to.
// The model is a mock: it asks to pay a fare, and then tells how that went. Prints its port.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const majors = { 5: await import("ai5"), 6: await import("ai"), 7: await import("ai7") };
const WORDS = "The ferry leaves pier four at nine, and the crossing takes about forty minutes in calm weather.".split(/(?= )/);

function finish(major, reason) {
  if (major === "5") {
    return { type: "finish", finishReason: reason, usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 } };
  }
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  return { type: "finish", finishReason: { unified: reason, raw: reason }, usage };
}

async function* answer(major, prompt) {
  const outcome = prompt.findLast((message) => message.role === "tool")?.content.find((part) => part.type === "tool-result");
  yield { type: "stream-start", warnings: [] };
  if (!outcome) {
    yield { type: "tool-call", toolCallId: "fare", toolName: "pay_fare", input: '{"euros":4}' };
    yield finish(major, "tool-calls");
    return;
  }
  yield { type: "text-start", id: "0" };
  for (const delta of [outcome.output.type === "execution-denied" ? "Not paid. " : "Paid. ", ...WORDS, " ", ...WORDS]) {
    await sleep(60);
    yield { type: "text-delta", id: "0", delta };
  }
  yield { type: "text-end", id: "0" };
  yield finish(major, "stop");
}

function mockModel(major) {
  return {
    specificationVersion: { 5: "v2", 6: "v3", 7: "v4" }[major],
    provider: "mock",
    modelId: "ferry",
    supportedUrls: {},
    doStream: async ({ prompt }) => ({ stream: ReadableStream.from(answer(major, prompt)) }),
  };
}

async function respond(request, response) {
  const major = request.url.slice(1);
  const ai = majors[major];
  const { messages } = await json(request);
  const payFare = ai.tool({
    inputSchema: ai.jsonSchema({ type: "object" }),
    needsApproval: true,
    execute: async () => "paid",
  });
  const result = ai.streamText({
    model: mockModel(major),
    messages: await ai.convertToModelMessages(await ai.validateUIMessages({ messages })),
    tools: { pay_fare: payFare },
    stopWhen: ai.stepCountIs(3),
  });
  result.pipeUIMessageStreamToResponse(response, { originalMessages: messages });
}

const server = createServer((request, response) => {
  respond(request, response).catch((error) => response.writeHead(500).end(error.message));
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
