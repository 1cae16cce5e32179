// Writes AI SDK streams, valid and damaged, into the working folder, and prints what the real client
// of each major makes of them. The clients are handed each response; nothing is sent.

import { writeFileSync } from "node:fs";
import * as ai6 from "ai";
import * as ai5 from "ai5";
import * as ai7 from "ai7";
import { damagedChunks } from "./ai-sdk/fields.js";
import { damage, validStream } from "./ai-sdk/random.js";

const CLIENTS = { 5: ai5, 6: ai6, 7: ai7 };
const STATUSES = { "output-available": "completed", "output-error": "failed", "output-denied": "canceled" };

/** What the message shows, in the terms of auic's state. */
function summary(parts) {
  const shown = { texts: [], calls: [], data: {} };
  for (const part of parts) {
    if (part.type === "text" || part.type === "reasoning") {
      shown.texts.push(part.text);
    } else if (part.type === "steering-message") {
      shown.texts.push(part.parts.map((it) => (it.type === "text" ? it.text : "")).join(""));
    } else if (part.type === "dynamic-tool" || part.type.startsWith("tool-")) {
      const status = part.preliminary && part.state === "output-available" ? undefined : STATUSES[part.state];
      shown.calls.push([part.toolName ?? part.type.slice("tool-".length), status ?? "running"]);
    } else if (part.type.startsWith("data-")) {
      (shown.data[part.type.slice("data-".length)] ??= []).push(part.data);
    }
  }
  return { ...shown, texts: shown.texts.filter(Boolean) };
}

async function read(client, body, chunks) {
  const transport = new client.DefaultChatTransport({ fetch: async () => new Response(body) });
  const stream = await transport.sendMessages({ chatId: "chat", messages: [] });
  const errors = [];
  let parts = [];
  for await (const message of client.readUIMessageStream({ stream, onError: (error) => errors.push(error) })) {
    parts = message.parts;
  }
  // An `error` chunk is reported in the same way as a stream that cannot be read.
  const wasSent = (error) => chunks.some((chunk) => chunk.type === "error" && chunk.errorText === error.message);
  const fatal = errors.find((error) => !wasSent(error));
  return fatal ? { fatal: fatal.name } : summary(parts);
}

/** A stream in which the chunk is in order, if it names anything as "a". */
function around(chunk) {
  const call = { type: "tool-input-start", toolCallId: "a", toolName: "a" };
  const needs = {
    "text-delta": [{ type: "text-start", id: "a" }],
    "text-end": [{ type: "text-start", id: "a" }],
    "reasoning-delta": [{ type: "reasoning-start", id: "a" }],
    "reasoning-end": [{ type: "reasoning-start", id: "a" }],
    "tool-approval-response": [call, { type: "tool-approval-request", toolCallId: "a", approvalId: "a" }],
  };
  return [...(needs[chunk.type] ?? [call]), chunk];
}

const streams = { field: [], valid: [], damaged: [] };
for (const chunk of await damagedChunks(Object.values(CLIENTS))) {
  streams.field.push(around(chunk));
}
for (let number = 0; number < 300; number += 1) {
  const major = 5 + (number % 3);
  streams.valid.push(validStream(major));
  streams.damaged.push(damage(validStream(major)), damage(validStream(major)));
}

const cases = [];
for (const [kind, ofKind] of Object.entries(streams)) {
  for (const [number, chunks] of ofKind.entries()) {
    const file = `${kind}-${number}.sse`;
    const frames = [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"];
    const body = frames.map((data) => `data: ${data}\n\n`).join("");
    writeFileSync(file, body);
    const readings = {};
    for (const [major, client] of Object.entries(CLIENTS)) {
      readings[major] = await read(client, body, chunks);
    }
    cases.push({ kind, file, chunks, readings });
  }
}
console.log(JSON.stringify(cases));
