// Builds recordings from the schema that Codex generated in `schema/`, and holds replies to it.
//
//   cases          writes a recording and a spec for each case to `cases/`, and every request to `requests.json`
//   replies FILE   asserts that the transcript has a fitting reply to each of those requests
//   encoded FILE   asserts that each message in the file fits

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import Ajv from "ajv";

const load = (name) => JSON.parse(readFileSync(`schema/${name}.json`));
const [notifications, requests] = [load("ServerNotification"), load("ServerRequest")];
const ajv = new Ajv({ unknownFormats: "ignore", logger: false });
const validators = new Map();
const methodOf = (message) => message.properties.method.enum[0];
const replySchemaOf = (request) => load(request.properties.params.$ref.replace(/.*\/(.*)Params/, "$1Response"));

function assertFits(schema, value) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(schema));
  const fits = validators.get(schema);
  assert.ok(fits(value), `${JSON.stringify(value)}: ${ajv.errorsText(fits.errors)}`);
}

/** `minimal` has the required fields, `nulls` has null wherever it may stand, and `full` has every field. */
const FORMS = ["minimal", "nulls", "full"];
const IDS = { threadId: "thread-1", conversationId: "thread-1", senderThreadId: "thread-1", turnId: "turn-1", itemId: "item-1", callId: "item-1" };

/** Values that fit a schema. The first takes the first of every choice, and each other choice is in one of the rest. */
function instances(schema, root, form, name = "", above = []) {
  const below = (part, key = name) => instances(part, root, form, key, above);
  if (schema === true || Object.keys(schema).every((key) => key === "description")) return [`the ${name}`];
  if (schema.$ref) {
    const definition = root.definitions[schema.$ref.split("/").at(-1)];
    return instances(definition, root, above.includes(definition) ? "minimal" : form, name, [...above, definition]);
  }
  if ("const" in schema) return [schema.const];
  if (schema.enum) return schema.enum;
  const types = [schema.type ?? []].flat();
  const choices = schema.anyOf ?? schema.oneOf ?? schema.allOf ?? [];
  if (form === "nulls" && (types.includes("null") || choices.some((choice) => choice.type === "null"))) return [null];
  const chosen = choices.filter((choice) => choice.type !== "null").flatMap((choice) => below(choice));
  if (chosen.length > 0 && !schema.properties) return chosen;
  switch (types[0]) {
    case "string": return [IDS[name] ?? `the ${name}`];
    case "integer": case "number": return [schema.minimum || 0];
    case "boolean": return [true, false];
    case "array": return form === "full" || schema.minItems ? below(schema.items ?? true).map((item) => [item]) : [[]];
  }
  const fields = Object.entries(schema.properties ?? {}).filter(([key]) => form !== "minimal" || schema.required?.includes(key));
  if (form === "full" && schema.additionalProperties) fields.push(["key", schema.additionalProperties]);
  const values = fields.map(([key, field]) => [key, below(field, key)]);
  const first = { ...Object.fromEntries(values.map(([key, [value]]) => [key, value])), ...chosen[0] };
  const others = values.flatMap(([key, [, ...rest]]) => rest.map((value) => ({ ...first, [key]: value })));
  const shared = Object.fromEntries(values.map(([key]) => [key, first[key]]));
  return [first, ...others, ...chosen.slice(1).map((choice) => ({ ...shared, ...choice }))];
}

/** The instances in every form, each once. */
function everyForm(schema, root) {
  const texts = FORMS.flatMap((form) => instances(schema, root, form)).map((value) => JSON.stringify(value));
  return [...new Set(texts)].map((text) => JSON.parse(text));
}

/** A word that the schema has and the table lacks is one that auic has not been taught. */
function lookUp(table, word) {
  assert.ok(word in table, `the schema has \`${word}\`, which is new`);
  return table[word];
}

const ENDINGS = { completed: "completed", failed: "failed", declined: "canceled", interrupted: "canceled" };
const AGENT_STATES = {
  pendingInit: "running", running: "running", completed: "completed", errored: "failed", interrupted: "canceled", shutdown: "canceled", notFound: "failed",
  started: "running", interacted: "running",
};
const APPROVES = {
  accept: true, acceptForSession: true, acceptWithExecpolicyAmendment: true, decline: false, cancel: false,
  approved: true, approved_for_session: true, approved_execpolicy_amendment: true, approved_mcp_policy_amendment: true, denied: false, timed_out: false, abort: false,
  allow: true, deny: false,
};

const ending = (item) => (item.success === false ? "failed" : lookUp(ENDINGS, item.status));
const shows = (field, value, text) => (value == null || value.length === 0 ? [] : [`toolCalls.calls[0].${field} contains ${JSON.stringify(text)}`]);
const call = (status, ...more) => [`toolCalls.calls.map(status) == ["${status}"]`, ...more.flat()];
const words = (type, text) => [`messages.where(type == "${type}").map(text) == ${JSON.stringify(text ? [text] : [])}`];
const subagent = (state) => (state ? [`subagents.threads[0].status == "${lookUp(AGENT_STATES, state)}"`] : []);
const handoff = (status) => `teamWorkbench.handoffEvents[-1].source.status == "${status}"`;
const noted = (item) => [`events.any(title == "${item.type}")`, "toolCalls.calls == []"];

/** What the state must hold once an item of each type has completed. */
const ITEMS = {
  userMessage: (item) => words("text", item.content[0]?.text),
  agentMessage: (item) => words("text", item.text),
  plan: (item) => words("plan", item.text),
  reasoning: (item) => words("reasoning", [...(item.summary ?? []), ...(item.content ?? [])].join("\n\n")),
  commandExecution: (item) => call(ending(item), `coding.commands[0].status == "${ending(item)}"`, shows("outputPreview", item.aggregatedOutput, "the aggregatedOutput")),
  fileChange: (item) => call(ending(item), `coding.patches[0].status == "${ending(item)}"`),
  mcpToolCall: (item) => call(ending(item), shows("outputPreview", item.result, "content"), shows("errorPreview", item.error, "the message")),
  dynamicToolCall: (item) => call(ending(item), shows("outputPreview", item.contentItems, "input")),
  functionCallOutput: (item) => call("completed", shows("toolName", item.name, "the name"), shows("outputPreview", item.output, item.output[0]?.type ?? "the output")),
  webSearch: (item) => call("completed", shows("inputPreview", item.query, "the query"), shows("outputPreview", item.results, "the results")),
  imageGeneration: (item) => call(item.failure ? "failed" : "completed", shows("outputPreview", item.savedPath, "the savedPath"), shows("errorPreview", item.failure, "the limitId")),
  sleep: () => call("completed"),
  collabAgentToolCall: (item) => [handoff(ending(item)), ...subagent(item.agentsStates.key?.status)],
  subAgentActivity: (item) => [handoff(ENDINGS[item.kind] ?? "completed"), ...subagent(item.kind)],
  imageView: () => ['artifacts.map(path) == ["the path"]'],
  hookPrompt: noted,
  enteredReviewMode: noted,
  exitedReviewMode: noted,
  contextCompaction: noted,
};

const turn = (method, status, items = []) => ({ method, params: { threadId: IDS.threadId, turn: { id: IDS.turnId, status, items } } });
const [START, END] = [turn("turn/started", "inProgress"), turn("turn/completed", "completed")];
const isOver = 'runtime.status == "completed"';

function life(item) {
  const params = { threadId: IDS.threadId, turnId: IDS.turnId, startedAtMs: 0, completedAtMs: 0 };
  const running = "status" in item ? { ...item, status: "inProgress" } : item;
  return [{ method: "item/started", params: { ...params, item: running } }, { method: "item/completed", params: { ...params, item } }];
}

const written = new Set();
function writeCase(name, messages, statements) {
  const recording = messages.map((message) => `${JSON.stringify(message)}\n`).join("");
  if (written.has(recording)) return;
  written.add(recording);
  for (const message of messages.filter((message) => message.method)) assertFits("id" in message ? requests : notifications, message);
  const path = `cases/${name.replaceAll("/", "-")}-${written.size}`;
  writeFileSync(`${path}.jsonl`, recording);
  writeFileSync(`${path}.aui`, statements.map((line) => (line.startsWith("reject") ? `${line}\n` : `expect ${line}\n`)).join(""));
}

function writeItems() {
  const finished = (item) => (item.status === "inProgress" ? { ...item, status: "completed" } : item);
  for (const schema of notifications.definitions.ThreadItem.oneOf) {
    // The first of each choice goes with all the others, and "inProgress" is no way to end.
    for (const item of everyForm(schema, notifications).map(finished)) {
      const expected = [isOver, ...lookUp(ITEMS, item.type)(item)];
      writeCase(item.type, [START, ...life(item), END], expected);
      writeCase(`${item.type}-listed`, [START, turn("turn/completed", "completed", [item])], expected);
      writeCase(`${item.type}-both`, [START, ...life(item), turn("turn/completed", "completed", [item])], expected);
    }
  }
}

function writeNotifications() {
  const texts = { "item/agentMessage/delta": "agentMessage", "item/plan/delta": "plan" };
  for (const schema of notifications.oneOf) {
    const method = methodOf(schema);
    if (method === "item/started" || method === "item/completed") continue;
    for (const message of everyForm(schema, notifications)) {
      // The items that a turn can list have cases of their own.
      const given = message.params.turn;
      if (!given) {
        const closing = texts[method] ? life({ type: texts[method], id: IDS.itemId, text: "the delta" }).slice(1) : [];
        writeCase(method, [START, message, ...closing, END], [isOver]);
      } else {
        message.params.turn = { ...given, id: IDS.turnId, items: [] };
        if (method === "turn/started") writeCase(method, [message, END], [isOver]);
        else if (given.status === "inProgress") writeCase(method, [START, message], ["reject invalid_server_message"]);
        else writeCase(method, [START, message], [`runtime.status == "${lookUp(ENDINGS, given.status)}"`]);
      }
    }
  }
}

/** Whether a reply lets the work go ahead. */
function approves({ decision }) {
  const [name, details] = typeof decision === "string" ? [decision] : Object.entries(decision)[0];
  return lookUp(APPROVES, details?.network_policy_amendment?.action ?? name);
}

function writeRequests() {
  const [started, completed] = life({ type: "commandExecution", id: IDS.itemId, command: "ls", commandActions: [], cwd: "/", status: "completed" });
  const forTheClientAlone = ["item/tool/call", "account/chatgptAuthTokens/refresh", "attestation/generate"];
  for (const schema of requests.oneOf) {
    const method = methodOf(schema);
    const asked = everyForm(schema, requests);
    const replySchema = replySchemaOf(schema);
    const results = everyForm(replySchema, replySchema);
    for (const result of results) assertFits(replySchema, result);
    const isShown = !forTheClientAlone.includes(method);
    const settled = [isOver, `actions.map(source.eventClass) == ${JSON.stringify(isShown ? ["action.required", "action.resolved"] : [])}`];
    for (const request of asked) {
      writeCase(method, [START, request, { id: request.id, result: results[0] }, END], settled);
      const whileOpen = `runtime.status == "${isShown ? "waiting" : "running"}"`;
      writeCase(`${method}-open`, [START, request], [request.params?.isBlocking === false ? "reject stream_cut_off" : whileOpen]);
    }
    for (const result of isShown ? results : []) {
      const exchange = [asked[0], { id: asked[0].id, result }];
      if (!result.decision) writeCase(`${method}-reply`, [START, ...exchange, END], settled);
      else writeCase(`${method}-decision`, [START, started, ...exchange, completed, END], approves(result) ? settled : ["reject tool_succeeded_without_approval"]);
    }
  }
}

function checkReplies(transcript) {
  const lines = readFileSync(transcript, "utf8").trim().split("\n").map((line) => JSON.parse(line));
  for (const schema of requests.oneOf) {
    const method = methodOf(schema);
    const reply = lines.find(({ from, message }) => from === "client" && message.id === method).message;
    const result = replySchemaOf(schema);
    const needsToken = result.required?.some((field) => /token/i.test(field));
    if (needsToken) assertFits(load("JSONRPCError"), reply);
    else assertFits(result, reply.result);
  }
}

if (process.argv[2] === "replies") {
  checkReplies(process.argv[3]);
} else if (process.argv[2] === "encoded") {
  const approval = load("CommandExecutionRequestApprovalResponse");
  for (const line of readFileSync(process.argv[3], "utf8").trim().split("\n")) {
    const message = JSON.parse(line);
    if (message.result) assertFits(approval, message.result);
    else assertFits("id" in message ? requests : notifications, message);
  }
} else {
  mkdirSync("cases");
  writeItems();
  writeNotifications();
  writeRequests();
  const asked = requests.oneOf.map((schema) => ({ ...instances(schema, requests, "minimal")[0], id: methodOf(schema) }));
  writeFileSync("requests.json", JSON.stringify(asked));
  console.log(written.size);
}
