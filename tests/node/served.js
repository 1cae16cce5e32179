// Talks to `auic serve` through the real clients, as a person would: a prompt, then each button that is offered.
// It fails if a client refuses a stream. It prints what each client ends with.
// Arguments: the URL, "approve" or "reject", and the names of the clients.

import { HttpAgent } from "@ag-ui/client";
import * as ai6 from "ai";
import * as ai5 from "ai5";
import * as ai7 from "ai7";

const [url, decision, ...clients] = process.argv.slice(2);
const approved = decision === "approve";
const prompts = ["First prompt", "Second prompt"];

async function talkAgUi() {
  const agent = new HttpAgent({ url });
  const errors = [];
  let requests = 0;
  // The client keeps an interrupt whose run failed, and starts no other run without its answer.
  const answered = new Set();
  const run = () => {
    requests += 1;
    const resume = agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, status: "resolved", payload: { approved } }));
    for (const { interruptId } of resume) answered.add(interruptId);
    return agent.runAgent({ resume }, { onRunErrorEvent: ({ event }) => void errors.push(event.message) });
  };
  for (const content of prompts) {
    agent.addMessage({ id: crypto.randomUUID(), role: "user", content });
    await run();
    while (agent.pendingInterrupts.some(({ id }) => !answered.has(id))) await run();
  }
  const said = agent.messages.filter(({ role, content }) => ["user", "assistant"].includes(role) && content);
  const calls = agent.messages.flatMap((message) => message.toolCalls ?? []).map((call) => {
    const result = agent.messages.find((message) => message.toolCallId === call.id);
    if (!result) return `${call.function.name} running`;
    return `${call.function.name} ${result.error === undefined ? "completed" : "failed"}`;
  });
  return { texts: said.map(({ content }) => content), calls, errors, requests };
}

/** What `useChat` keeps. As in React, a message changes only when the chat replaces it. */
function chatState() {
  return {
    status: "ready",
    messages: [],
    snapshot: (value) => structuredClone(value),
    pushMessage(message) {
      this.messages = [...this.messages, structuredClone(message)];
    },
    popMessage() {
      this.messages = this.messages.slice(0, -1);
    },
    replaceMessage(index, message) {
      this.messages = this.messages.with(index, structuredClone(message));
    },
  };
}

async function talkAiSdk(ai, prepareSendMessagesRequest) {
  const errors = [];
  let requests = 0;
  const counted = (...request) => {
    if (++requests > 50) throw new Error("the chat asks again and again");
    return fetch(...request);
  };
  const chat = new (class extends ai.AbstractChat {})({
    state: chatState(),
    transport: new ai.DefaultChatTransport({ api: url, fetch: counted, prepareSendMessagesRequest }),
    onError: (error) => errors.push(error.message),
    sendAutomaticallyWhen: (chat) =>
      ai.lastAssistantMessageIsCompleteWithToolCalls(chat) || ai.lastAssistantMessageIsCompleteWithApprovalResponses?.(chat),
  });
  const settle = async () => {
    do await new Promise((resolve) => setTimeout(resolve, 1));
    while (["submitted", "streaming"].includes(chat.status));
  };
  const asking = () => chat.lastMessage.parts.find((part) => part.state === "approval-requested");
  for (const text of prompts) {
    await chat.sendMessage({ text });
    while (asking()) {
      await chat.addToolApprovalResponse({ id: asking().approval.id, approved });
      await settle();
    }
  }
  const parts = chat.messages.flatMap((message) => message.parts);
  const statuses = { "output-available": "completed", "output-error": "failed", "output-denied": "failed" };
  const calls = parts.filter((part) => part.toolCallId).map((part) => `${part.toolName ?? part.type.slice(5)} ${statuses[part.state] ?? "running"}`);
  return { texts: parts.filter((part) => part.type === "text" && part.text).map((part) => part.text), calls, errors, requests };
}

const talks = {
  "ag-ui": talkAgUi,
  ai5: () => talkAiSdk(ai5),
  ai6: () => talkAiSdk(ai6),
  ai7: () => talkAiSdk(ai7),
  "ai7-last-message": () => talkAiSdk(ai7, ({ id, messages }) => ({ body: { id, message: messages.at(-1) } })),
};

const endings = {};
for (const client of clients) endings[client] = await talks[client]();
console.log(JSON.stringify(endings));
