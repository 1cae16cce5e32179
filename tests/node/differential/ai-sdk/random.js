// Seeded random streams, and random damage to them.

let seed = 2026;

function below(limit) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return (seed >>> 8) % limit;
}

const pick = (items) => items[below(items.length)];
const some = (most, make) => Array.from({ length: below(most + 1) }, (_, index) => make(index));
const word = () => pick(["夜车", " the", "train ", "\n", "谢", "🚆", " ", "", "1"]);

/** Merges the strands at random, keeping the order within each. */
function interleave(strands) {
  const merged = [];
  for (;;) {
    const open = strands.filter((strand) => strand.length > 0);
    if (open.length === 0) return merged;
    merged.push(pick(open).shift());
  }
}

function text(id) {
  const kind = pick(["text", "text", "reasoning"]);
  const deltas = some(3, () => ({ type: `${kind}-delta`, id, delta: word() }));
  return [{ type: `${kind}-start`, id }, ...deltas, { type: `${kind}-end`, id }];
}

let approvals = 0;

function call(toolCallId, major) {
  const ids = { toolCallId, dynamic: pick([undefined, undefined, true]) };
  const named = { ...ids, toolName: `tool${below(3)}` };
  const input = { type: "tool-input-available", ...named, input: {} };
  const output = { type: "tool-output-available", ...ids, output: 1 };
  const error = { type: "tool-output-error", ...ids, errorText: "no" };
  const endings = [
    [input],
    [input, output],
    [input, { ...output, preliminary: true }, output],
    [input, error],
    [{ ...input, type: "tool-input-error", errorText: "no" }, error],
  ];
  const approvalId = `approval-${++approvals}`;
  const request = { type: "tool-approval-request", toolCallId, approvalId };
  const answer = (approved) => ({ type: "tool-approval-response", approvalId, approved });
  const denial = { type: "tool-output-denied", toolCallId };
  if (major >= 6) endings.push([input, request], [input, request, denial]);
  if (major >= 7) endings.push([input, request, answer(true), output], [input, request, answer(false), denial]);
  const streamed = [
    { type: "tool-input-start", ...named },
    { type: "tool-input-delta", toolCallId, inputTextDelta: "{}" },
  ];
  return [...pick([[], streamed]), ...pick(endings)];
}

function single(id, major) {
  const data = { type: pick(["data-note", "data-seat"]), data: below(100) };
  const chunks = [
    data,
    { ...data, id },
    { ...data, id: "same" },
    { ...data, transient: true },
    { type: "source-url", sourceId: id, url: "u" },
    { type: "file", url: "u", mediaType: "image/png" },
  ];
  if (major >= 7) {
    chunks.push(
      { type: "custom", kind: "a.b" },
      { type: "reasoning-file", url: "u", mediaType: "image/png" },
      { type: "steering-message", id, parts: [{ type: "text", text: word() }] },
    );
  }
  return [pick(chunks)];
}

/** A stream as a server for this major might send it. Every step uses the same ids. */
export function validStream(major) {
  const parts = () => interleave(some(4, (index) => pick([text, call, single])(`id-${index}`, major)));
  function step() {
    const takenBack = major >= 7 ? some(1, () => [...parts(), { type: "reset-step" }]).flat() : [];
    return [{ type: "start-step" }, ...takenBack, ...parts(), { type: "finish-step" }];
  }
  return [{ type: "start", messageId: "m" }, ...step(), ...some(1, step).flat(), { type: "finish", finishReason: "stop" }];
}

/** Loses, repeats, moves or changes one chunk. */
export function damage(chunks) {
  const at = below(chunks.length);
  const chunk = chunks[at];
  const key = pick(Object.keys(chunk));
  const inSnakeCase = key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const changed = [
    { ...chunk, [key]: pick([undefined, null, 7]) },
    { ...chunk, [key]: pick(["other", "id-0", "id-1"]) },
    { ...chunk, [key]: undefined, [inSnakeCase]: chunk[key] },
    { ...chunk, dynamic: !chunk.dynamic },
  ];
  const anywhere = below(chunks.length);
  return pick([
    chunks.toSpliced(at, 1),
    chunks.toSpliced(anywhere, 0, chunk),
    chunks.toSpliced(at, 1).toSpliced(anywhere, 0, chunk),
    chunks.toSpliced(anywhere, 0, { type: pick(["start-step", "finish-step", "reset-step"]) }),
    chunks.with(at, pick(changed)),
    chunks.with(at, pick(changed)),
  ]);
}
