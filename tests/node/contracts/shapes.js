// Checks of a value's type. Each takes a value and its path, and gives a list of issues.

export const issue = (code, path) => ({ code, path, message: `${path} is not as it should be` });
export const isObject = (value) => Object(value) === value && !Array.isArray(value);
export const rule = (holds) => (value, path) => (holds(value) ? [] : [issue("schema_mismatch", path)]);

export const text = rule((value) => typeof value === "string" && value !== "");
export const number = rule(Number.isFinite);
export const flag = rule((value) => typeof value === "boolean");
const anyText = rule((value) => typeof value === "string");

export const optional = (check) => (value, path) => (value === undefined ? [] : check(value, path));
export const optionalText = optional(anyText);

export const listOf = (check) => (list, path) =>
  Array.isArray(list) ? list.flatMap((item, at) => check(item, `${path}[${at}]`)) : [issue("schema_mismatch", path)];
export const texts = listOf(anyText);

/** Each key is the names, with spaces between, of the fields that its check is for. */
export const object = (fields) => (value, path) => {
  if (!isObject(value)) return [issue("schema_mismatch", path)];
  return Object.entries(fields).flatMap(([names, check]) =>
    names.split(" ").flatMap((name) => check(value[name], `${path}.${name}`)),
  );
};
