// The route of a chat app on the AI SDK, which asks a real provider's client.
import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { convertToModelMessages, generateText, jsonSchema, simulateStreamingMiddleware, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";

const models = {
  responses: openai("gpt-5"),
  completions: openai.chat("gpt-5"),
  anthropic: anthropic("claude-sonnet-4-5"),
  unstreamed: wrapLanguageModel({ model: openai.chat("gpt-5"), middleware: simulateStreamingMiddleware() }),
};
const tools = {
  tides: tool({
    inputSchema: jsonSchema({ type: "object", properties: { port: { type: "string" } }, required: ["port"] }),
    execute: ({ port }) => `High water at ${port} is at noon.`,
  }),
};

export async function chat(request, provider) {
  const { messages } = await request.json();
  const model = models[provider];
  if (messages.length === 1) {
    await generateText({ model, system: "Give this chat a title.", prompt: messages[0].parts.at(-1).text });
  }
  const history = await convertToModelMessages(messages, { ignoreIncompleteToolCalls: true });
  const result = streamText({
    model,
    system: "You work at a harbour desk.",
    messages: history,
    tools,
    stopWhen: stepCountIs(3),
    abortSignal: request.signal,
    onError: () => {},
  });
  return result.toUIMessageStreamResponse({ onError: () => "The model has failed." });
}
