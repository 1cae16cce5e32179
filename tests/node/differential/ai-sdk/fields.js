// Every way to damage one field of a chunk, by the clients' own schemas.

import assert from "node:assert";
import * as z from "zod/v4";

/** One value of each JSON type, and numbers at the edges. */
const STRANGERS = [null, "other", 7, -1, 0.5, 2 ** 53, true, [], {}];
const ATTACKS = ['{"__proto__": 1}', '{"a": [{"constructor": {"prototype": 1}}]}', '{"constructor": 1}'];

/** The chunk schema as JSON Schema. The client hides the original, but Zod shows it to an error hook. */
async function schemaOf(client) {
  let union;
  z.config({
    customError(issue) {
      if (issue.code === "invalid_union") union = issue.inst;
    },
  });
  const { error } = await client.uiMessageChunkSchema().validate(null);
  // Zod calls the hook when the issues are first read.
  assert(error.issues.length > 0 && union, "the schema has not been found");
  z.config({ customError: undefined });
  return z.toJSONSchema(union, { io: "input", unrepresentable: "any" });
}

const choicesOf = (schema) => schema.anyOf ?? schema.oneOf;

/** A valid value with all its optional fields. */
function sample(schema) {
  if (choicesOf(schema)) return sample(choicesOf(schema)[0]);
  if (schema.const !== undefined) return schema.const;
  if (schema.enum) return schema.enum[0];
  if (schema.properties) {
    return Object.fromEntries(Object.entries(schema.properties).map(([key, field]) => [key, sample(field)]));
  }
  switch (schema.type) {
    case "object":
      return { a: sample(schema.additionalProperties) };
    case "array":
      return [sample(schema.items)];
    case "boolean":
      return false;
    case "integer":
      return 0;
    default:
      return "a";
  }
}

/** Values that differ from a sample in one place, at any depth. Some of them are valid. */
function* variants(schema) {
  yield* schema.enum ?? [];
  yield* STRANGERS;
  for (const choice of choicesOf(schema) ?? [schema]) {
    if (choice.type === "array") {
      for (const item of variants(choice.items)) yield [item];
    } else if (choice.type === "object") {
      yield* objectVariants(sample(choice), choice.properties ?? { a: choice.additionalProperties });
    }
  }
}

function* objectVariants(whole, fields) {
  yield whole;
  for (const [key, field] of Object.entries(fields)) {
    yield { ...whole, [key]: undefined };
    for (const value of variants(field)) yield { ...whole, [key]: value };
  }
}

/** The damaged chunks for all of these clients, each once. */
export async function damagedChunks(clients) {
  const texts = new Set();
  const schemas = [];
  for (const client of clients) schemas.push(...choicesOf(await schemaOf(client)));
  const allFields = Object.assign({}, ...schemas.map((schema) => schema.properties));
  for (const schema of schemas) {
    const { type, ...fields } = schema.properties;
    // Only the type of a data chunk is no constant.
    const least = { type: type.const ?? "data-a" };
    for (const key of schema.required) least[key] ??= sample(fields[key]);
    const chunks = [...objectVariants(least, fields), { ...sample(schema), ...least }];
    // What other chunks check, this one should let pass.
    const foreign = Object.keys(allFields).filter((key) => !(key in schema.properties));
    chunks.push({ ...least, ...Object.fromEntries(foreign.map((key) => [key, 7])) });
    chunks.push({ ...least, type: undefined }, { ...least, type: `x${least.type}` });
    chunks.push(...ATTACKS.map((attack) => ({ ...least, ...JSON.parse(attack) })));
    for (const chunk of chunks) texts.add(JSON.stringify(chunk, sortedKeys));
  }
  return [...texts].map((text) => JSON.parse(text));
}

function sortedKeys(_key, value) {
  const isObject = value?.constructor === Object;
  return isObject ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b))) : value;
}
