// Lets the real chat of each AI SDK major talk to that major's `streamText`, with a mock model.
// Writes each conversation into the working folder, and prints what the chat shows at its end.

import { writeFileSync } from "node:fs";
import * as ai6 from "ai";
import { MockLanguageModelV3 } from "ai/test";
import * as ai5 from "ai5";
import { MockLanguageModelV2 } from "ai5/test";
import * as ai7 from "ai7";
import { MockLanguageModelV4 } from "ai7/test";

const MAJORS = [
  { major: 5, ai: ai5, Model: MockLanguageModelV2 },
  { major: 6, ai: ai6, Model: MockLanguageModelV3 },
  { major: 7, ai: ai7, Model: MockLanguageModelV4 },
];

// What the model streams. Providers use the same text id in every step.
const say = (delta, kind = "text") => [
  { type: `${kind}-start`, id: "0" },
  { type: `${kind}-delta`, id: "0", delta, providerMetadata: { mock: { tokens: 1 } } },
  { type: `${kind}-end`, id: "0" },
];
const call = (id, toolName, { input = "{}", ...more } = {}) => [
  { type: "tool-input-start", id, toolName, ...more },
  { type: "tool-input-delta", id, delta: input },
  { type: "tool-input-end", id },
  { type: "tool-call", toolCallId: id, toolName, input, ...more },
];
const providerResult = { type: "tool-result", toolCallId: "c", toolName: "search", result: "found", providerExecuted: true };
const halfSaid = say("It leaves").slice(0, 2);

const approve = (approved) => (chat) => {
  const { approval } = chat.lastMessage.parts.find((part) => part.state === "approval-requested");
  return chat.addToolApprovalResponse({ id: approval.id, approved, reason: "As I said" });
};
const locate = (chat) => chat.addToolOutput({ tool: "locate", toolCallId: "c", output: "pier" });
const goOn = (chat) => chat.sendMessage();
const askAgain = (chat) => chat.sendMessage({ text: "And back?" });

/** `steps` are the model's answers, and `user` is what the user does after the first response. */
const SCENARIOS = {
  text: { steps: [[...say("Let me see.", "reasoning"), ...say("At nine.")]] },
  "two-turns": { steps: [say("At nine."), say("At five.")], user: [askAgain] },
  steps: { steps: [[...say("One."), ...call("c", "fare")], [...say("Two."), ...call("c", "fare")], say("Three.")] },
  parallel: { steps: [[...call("c", "fare"), ...call("d", "mcp")], say("Both.")] },
  preliminary: { steps: [call("c", "progress"), say("Done.")] },
  "tool-throws": { steps: [call("c", "broken"), say("Sorry.")] },
  "bad-input": { steps: [call("c", "fare", { input: "{" }), say("Sorry.")] },
  "unknown-tool": { steps: [call("c", "nothing"), say("Sorry.")] },
  provider: { steps: [[...call("c", "search", { providerExecuted: true }), providerResult, ...say("Found.")]] },
  browser: { steps: [call("c", "locate"), say("Near.")], user: [locate, goOn] },
  "browser-then-question": { steps: [call("c", "locate"), say("Near.")], user: [locate, askAgain] },
  error: { steps: [[...halfSaid, { type: "error", error: "overloaded" }]], status: "failed" },
  abort: { steps: [[...halfSaid, ...call("c", "stop")], say("Never.")], status: "canceled" },
  approved: { since: 6, steps: [call("c", "pay"), say("Paid.")], user: [approve(true), goOn] },
  denied: { since: 6, steps: [call("c", "pay"), say("Not paid.")], user: [approve(false), goOn] },
  "auto-approved": { since: 7, steps: [call("c", "fare"), say("Paid.")], toolApproval: { fare: "approved" } },
  "auto-denied": { since: 7, steps: [call("c", "fare"), say("Not paid.")], toolApproval: { fare: "denied" } },
  interrupted: { since: 7, steps: [halfSaid], reason: "interrupted", status: "canceled" },
};

function toolsOf(ai, aborter) {
  const inputSchema = ai.jsonSchema({ type: "object" });
  return {
    fare: { inputSchema, execute: async () => 415 },
    pay: { inputSchema, needsApproval: true, execute: async () => "paid" },
    mcp: ai.dynamicTool({ inputSchema, execute: async () => "ok" }),
    locate: { inputSchema },
    search: { inputSchema },
    broken: { inputSchema, execute: () => Promise.reject(new Error("closed")) },
    stop: {
      inputSchema,
      execute() {
        aborter.abort();
        return Promise.reject(aborter.signal.reason);
      },
    },
    progress: {
      inputSchema,
      async *execute() {
        yield "half";
        yield "all";
      },
    },
  };
}

function modelOf({ major, ai, Model }, scenario) {
  const steps = [...scenario.steps];
  return new Model({
    async doStream() {
      const parts = steps.shift();
      const reason = scenario.reason ?? (parts.at(-1).type === "tool-call" ? "tool-calls" : "stop");
      const finish =
        major === 5
          ? { type: "finish", finishReason: reason, usage: {} }
          : { type: "finish", finishReason: { unified: reason }, usage: { inputTokens: {}, outputTokens: {} } };
      return { stream: ai.simulateReadableStream({ chunks: [...parts, finish] }) };
    },
  });
}

/** The least that a UI framework gives a chat. */
function chatState() {
  return {
    status: "ready",
    messages: [],
    snapshot: (value) => structuredClone(value),
    pushMessage(message) {
      this.messages = [...this.messages, message];
    },
    replaceMessage(index, message) {
      this.messages = this.messages.with(index, message);
    },
  };
}

async function converse(version, scenario) {
  const { ai } = version;
  const aborter = new AbortController();
  const settings = {
    model: modelOf(version, scenario),
    tools: toolsOf(ai, aborter),
    toolApproval: scenario.toolApproval,
    stopWhen: ai.stepCountIs(5),
    abortSignal: aborter.signal,
    onError() {},
  };
  const exchanges = [];
  async function serve(_url, { body }) {
    const { messages } = JSON.parse(body);
    const result = ai.streamText({ ...settings, messages: await ai.convertToModelMessages(messages) });
    const options = { originalMessages: messages, generateMessageId: () => `message-${exchanges.length}` };
    const response = await result.toUIMessageStreamResponse(scenario.hasIds ? options : {}).text();
    exchanges.push({ request: body, response });
    return new Response(response);
  }
  const chat = new ai.AbstractChat({ state: chatState(), transport: new ai.DefaultChatTransport({ fetch: serve }) });
  await chat.sendMessage({ text: "When is the train?" });
  for (const act of scenario.user ?? []) await act(chat);
  const parts = chat.messages.filter((message) => message.role === "assistant").flatMap((message) => message.parts);
  return { exchanges, parts };
}

function har(exchanges) {
  const entries = exchanges.map(({ request, response }) => ({
    request: { method: "POST", url: "http://localhost/api/chat", headers: [], postData: { mimeType: "application/json", text: request } },
    response: { status: 200, headers: [{ name: "content-type", value: "text/event-stream" }], content: { mimeType: "text/event-stream", text: response } },
  }));
  return JSON.stringify({ log: { version: "1.2", entries } });
}

globalThis.AI_SDK_LOG_WARNINGS = false;
const conversations = [];
for (const version of MAJORS) {
  for (const [title, scenario] of Object.entries(SCENARIOS)) {
    if (version.major < scenario.since) continue;
    for (const hasIds of [false, true]) {
      const name = `${version.major}-${title}${hasIds ? "-with-ids" : ""}`;
      const { exchanges, parts } = await converse(version, { ...scenario, hasIds });
      writeFileSync(`${name}.sse`, exchanges.map((exchange) => exchange.response).join(""));
      writeFileSync(`${name}.har`, har(exchanges));
      conversations.push({
        name,
        major: version.major,
        status: scenario.status ?? "completed",
        texts: parts.filter((part) => part.text).map((part) => part.text),
        callStates: parts.filter((part) => part.toolCallId).map((part) => part.state),
      });
    }
  }
}
console.log(JSON.stringify(conversations));
