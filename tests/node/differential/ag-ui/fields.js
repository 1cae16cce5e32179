// Damages each field of each event, at any depth. The fields are read from the client's own schemas.

import { EventSchema } from "@ag-ui/core/schemas";

/** What is put in the place of every value. */
const STRANGERS = [null, true, 7, -1, 1.5, 2 ** 53, -(2 ** 53), "other", [], [7], {}];

/** Events that are legal only together. Any other stands by itself in a run. */
const SEQUENCES = [
  ["TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_END"],
  ["TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_END", "TOOL_CALL_RESULT"],
  ["REASONING_START", "REASONING_END"],
  ["REASONING_MESSAGE_START", "REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_END"],
  ["STEP_STARTED", "STEP_FINISHED"],
  ["ACTIVITY_SNAPSHOT", "ACTIVITY_DELTA"],
  ["SUBAGENT_STARTED", "SUBAGENT_FINISHED"],
  ["SUBAGENT_STARTED", "SUBAGENT_ERROR"],
];

/** A sample string is the name of its field, so these are what the samples refer to. */
const PRELUDE = [
  { type: "SUBAGENT_STARTED", subagentRunId: "parentSubagentRunId", name: "parent" },
  { type: "SUBAGENT_FINISHED", subagentRunId: "parentSubagentRunId" },
  { type: "STATE_SNAPSHOT", snapshot: { path: 1, from: 2 } },
];

const schemas = new Map(EventSchema.options.map((schema) => [sample(schema).type, schema]));

/** Yields a named stream for each way to damage each event. */
export function* damagedFields() {
  for (const [type, schema] of schemas) {
    for (const [name, event] of variants(schema, "", type)) {
      const events = streamWith(type).map((sound) => (sound.type === type && !PRELUDE.includes(sound) ? event : sound));
      yield { name, events };
    }
  }
}

function streamWith(type) {
  const event = (name) => sample(schemas.get(name));
  const sequence = SEQUENCES.find((names) => names.includes(type)) ?? [type];
  const middle = type.startsWith("RUN_") ? [] : sequence;
  const ending = type === "RUN_ERROR" ? type : "RUN_FINISHED";
  const start = type === "RUN_STARTED" ? event(type) : { type: "RUN_STARTED", threadId: "threadId", runId: "runId" };
  return [start, ...PRELUDE, ...middle.map(event), event(ending)];
}

/** The schema without what makes it optional, or gives it a default. */
function bare(schema) {
  const inner = schema.def.innerType ?? schema.def.in;
  return inner ? bare(inner) : schema;
}

/** A value that fits, with every optional field filled in. */
function sample(wrapped, key) {
  const schema = bare(wrapped);
  switch (schema.def.type) {
    case "object":
      return Object.fromEntries(Object.entries(schema.shape).map(([name, field]) => [name, sample(field, name)]));
    case "array":
      return [sample(schema.element, key)];
    case "union":
      return sample(schema.options[0], key);
    case "literal":
      return schema.def.values[0];
    case "enum":
      return schema.options[0];
    case "string":
      return schema.safeParse(key).success ? key : `/${key}`;
    case "number":
      return 0;
    case "boolean":
      return true;
    case "any":
    case "custom":
      return { path: 1, from: 2 };
    default:
      throw new Error(`no sample for a schema of the type ${schema.def.type}`);
  }
}

/** Yields each value to try in the place of a schema, with a name for it. */
function* variants(wrapped, key, path) {
  const schema = bare(wrapped);
  const sound = sample(schema, key);
  if (schema.def.type === "union") {
    for (const [number, option] of schema.options.entries()) yield* variants(option, key, `${path}(${number})`);
    return;
  }
  yield [`${path} as it should be`, sound];
  for (const value of [...STRANGERS, ...(schema.def.type === "enum" ? schema.options : [])]) {
    yield [`${path} = ${JSON.stringify(value)}`, value];
  }
  if (schema.def.type === "array") {
    for (const [name, item] of variants(schema.element, key, `${path}[0]`)) yield [name, [item]];
  }
  if (schema.def.type === "object") {
    yield [`${path} with an unknown field`, { ...sound, unheardOf: 1 }];
    for (const [field, inner] of Object.entries(schema.shape)) {
      yield [`${path}.${field} missing`, { ...sound, [field]: undefined }];
      for (const [name, value] of variants(inner, field, `${path}.${field}`)) yield [name, { ...sound, [field]: value }];
    }
  }
}
