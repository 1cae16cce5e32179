// The validators. As the real ones do, they ask more of a read model than auic, and take `inputTokens` for a secret.

import { verifyRuntimeEventSequence } from "./order.js";
import { flag, isObject, issue, listOf, number, object, optional, optionalText, rule, text, texts } from "./shapes.js";

const SECRET = /secret|token|password|authorization|api[_-]?key/i;
const RETIRED = /^(turn\.)?(done|final_done|cancelled)$/;
const PAYLOAD_LIMIT = 32000;
const PREVIEW_LIMIT = 512;

/** For each class, the places of which one must be filled. */
const NEEDS = [
  [/^tool\./, "toolCallId"],
  [/^action\./, "actionId"],
  [/^(artifact\.|file\.changed)/, "artifactId artifactRefs"],
  [/^(evidence|review)\./, "evidenceId evidenceRefs"],
  [/^file\.(read|changed)/, "payload.path"],
  [/^patch\./, "payload.patchId toolCallId"],
  [/^patch\.failed/, "payload.failureCategory"],
  [/^command\./, "payload.commandId toolCallId"],
  [/^command\.output/, "refIds artifactRefs evidenceRefs payload.outputRef payload.contentRef payload.diffRef"],
  [/^command\.exited/, "payload.exitCode payload.status"],
  [/^test\./, "payload.testRunId toolCallId"],
  [/^test\.completed/, "payload.result payload.status"],
  [/^sandbox\.blocked/, "payload.reasonCode"],
];

const envelope = object({
  "id schemaVersion runtimeId kind status title createdAt": text,
  sequence: rule(Number.isInteger),
  eventClass: rule((name) => !RETIRED.test(name)),
});

function event(value, path) {
  const issues = envelope(value, path);
  if (!isObject(value)) return issues;
  for (const [classes, places] of NEEDS) {
    const isMet = places.split(" ").some((place) => isFilled(place.split(".").reduce((at, key) => at?.[key], value)));
    if (classes.test(value.eventClass) && !isMet) issues.push(issue("missing_scope_id", `${path}.${places.split(" ")[0]}`));
  }
  return [...issues, ...payload(value.payload, `${path}.payload`)];
}

function payload(value, path) {
  const issues = secrets(value, path);
  if (JSON.stringify(value)?.length > PAYLOAD_LIMIT) issues.push(issue("large_payload_inline", path));
  return issues;
}

function isFilled(value) {
  if (Array.isArray(value)) return value.some(isFilled);
  return typeof value === "string" ? value.trim() !== "" : Number.isInteger(value);
}

function secrets(value, path) {
  if (Array.isArray(value)) return listOf(secrets)(value, path);
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, member]) =>
    SECRET.test(key) ? [issue("secret_leak_risk", `${path}.${key}`)] : secrets(member, `${path}.${key}`),
  );
}

// The real validator wants `text` here, and so refuses the states of its own projection. A test puts that back.
const actionText = optionalText;
const entry = object({
  "id surface title status displayStatusKey": text,
  "actionKind targetModule": actionText,
  "detail actionId": optionalText,
  resolved: flag,
  source: event,
});
const readModel = object({
  "events visibleEvents pendingActions": listOf(entry),
  "artifactRefs evidenceRefs taskRefs": texts,
  inputSourceRecovery: flag,
  sourceCount: number,
});

const part = object({
  "type partId sourceEventId": text,
  "messageId role text state toolCallId artifactId evidenceId diagnosticId createdAt": optionalText,
  refs: texts,
});
const step = object({
  "entryId kind status title sourceEventId createdAt": text,
  "phase owner detail completedAt": optionalText,
  refs: texts,
  sequence: optional(number),
});
const node = object({
  "nodeId nodeType status title": text,
  "parentId createdAt completedAt": optionalText,
  "refs sourceEventIds": texts,
});
const refFields = object({
  "id sourceEventId": text,
  "title status owner path contentRef mimeType preview": optionalText,
  metadata: optional(object({})),
});
function ref(value, path) {
  const issues = [...refFields(value, path), ...payload(value?.metadata, `${path}.metadata`)];
  if (value?.preview?.length > PREVIEW_LIMIT) issues.push(issue("large_payload_inline", `${path}.preview`));
  return issues;
}
const isolation = object({
  "runtimeProfileId modelProfileId isolationProfileId workspaceRef permissionProfile sandboxProfile forkPolicy": optionalText,
  depth: optional(number),
  canDelegate: optional(flag),
});
const thread = object({
  "threadId subagentId status title": text,
  "parentThreadId parentTaskId taskId taskPath role nickname summary promptPreview": optionalText,
  "lastActivityAt createdAt completedAt": optionalText,
  "artifactRefs evidenceRefs sourceEventIds": texts,
  isolation: optional(isolation),
});
const delegation = object({
  "callId sourceEventId action status title": text,
  "parentThreadId promptPreview createdAt completedAt": optionalText,
  targetThreadIds: texts,
});
const subagents = object({
  hasSubagents: flag,
  threads: listOf(thread),
  delegationCalls: listOf(delegation),
  activities: listOf(object({ "activityId threadId sourceEventId kind status title": text, createdAt: optionalText })),
  "activeThreadIds completedThreadIds failedThreadIds": texts,
});
const state = object({
  "runtime ephemeralUi": object({}),
  messages: listOf(part),
  timeline: listOf(step),
  graph: listOf(node),
  "tools actions": listOf(entry),
  "artifacts evidence": listOf(ref),
  diagnostics: listOf(object({ "id sourceEventId title status": text, detail: optionalText })),
  subagents,
  readModel,
  hydration: object({ status: text, eventCount: number }),
});

const count = optional(number);
const expected = object({
  status: text,
  coding: optional(
    object({ "fileCount changeCount patchCount commandCount testCount blockedCount failedPatchCount failedTestCount": count }),
  ),
  subagents: optional(
    object({
      "threadCount delegationCallCount activityCount activeThreadCount completedThreadCount failedThreadCount": count,
      hasSubagents: optional(flag),
    }),
  ),
});
const fixtureFields = object({
  "id schemaVersion title": text,
  events: listOf(event),
  expected,
  "initialReadModel finalReadModel": optional(readModel),
});

function fixture(value, path) {
  const issues = fixtureFields(value, path);
  if (!Array.isArray(value?.events)) return issues;
  const { events } = value;
  const waived = value.expected?.diagnostics ?? [];
  for (let at = 1; at < events.length && !waived.includes("sequence_gap"); at += 1) {
    if (events[at]?.sequence !== events[at - 1]?.sequence + 1) issues.push(issue("sequence_gap", `${path}.events[${at}].sequence`));
  }
  for (const { code, eventId } of verifyRuntimeEventSequence(events.filter(isObject))) {
    const at = events.findLastIndex(({ id }) => id === eventId);
    if (!waived.includes(code)) issues.push(issue("sequence_violation", `${path}.events[${at}]`));
  }
  return issues;
}

/** A function that collects the issues, and its twin that throws. */
function twins(check) {
  const collect = (value) => check(value, "$");
  const validate = (value) => {
    const [first] = collect(value);
    if (first) throw new Error(first.message);
    return value;
  };
  return [collect, validate];
}

export const [collectRuntimeEventValidationIssues, validateRuntimeEvent] = twins(event);
export const [collectThreadReadModelValidationIssues, validateThreadReadModel] = twins(readModel);
export const [collectProjectionStateValidationIssues, validateProjectionState] = twins(state);
export const [collectAgentUiFixtureValidationIssues, validateAgentUiFixture] = twins(fixture);
