// Asks the URL with the official clients, in each API, with and without a stream. Prints what each ended with.
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

const options = { apiKey: "none", maxRetries: 0 };
const openai = new OpenAI({ ...options, baseURL: `${process.argv[2]}/v1` });
const anthropic = new Anthropic({ ...options, baseURL: process.argv[2] });
const messages = [{ role: "user", content: "Zhello" }];

const apis = [
  {
    request: { model: "any", messages },
    whole: (request) => openai.chat.completions.create(request),
    streamed: (request) => openai.chat.completions.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion(),
    read: ({ choices: [{ message, finish_reason: reason }] }) => [
      message.content ?? "",
      (message.tool_calls ?? []).map((it) => [it.function.name, JSON.parse(it.function.arguments)]),
      reason === "length",
    ],
  },
  {
    request: { model: "any", input: messages },
    whole: (request) => openai.responses.create(request),
    streamed: (request) => openai.responses.stream(request).finalResponse(),
    read: ({ output, status }) => [
      output.flatMap((it) => (it.type === "message" ? it.content.map(({ text }) => text) : [])).join(""),
      output.filter((it) => it.type === "function_call").map((it) => [it.name, JSON.parse(it.arguments)]),
      status === "incomplete",
    ],
  },
  {
    request: { model: "any", max_tokens: 100, messages },
    whole: (request) => anthropic.messages.create(request),
    streamed: (request) => anthropic.messages.stream(request).finalMessage(),
    read: ({ content, stop_reason: reason }) => [
      content.map((it) => it.text ?? "").join(""),
      content.filter((it) => it.type === "tool_use").map((it) => [it.name, it.input]),
      reason === "max_tokens",
    ],
  },
];

for (const { request, whole, streamed, read } of apis) {
  for (const ask of [whole, streamed]) {
    console.log(JSON.stringify(await ask(request).then(read, (error) => (error.message.includes("Zoverload") ? "Zoverload" : error.message))));
  }
}
for (const client of [openai, anthropic]) console.error((await client.models.list()).data[0].id);
