// What has changed in the state since the last reply. A long stream's state is large, and little of it is new.

/**
 * @typedef {{value: unknown} | {length: number, items: [number, unknown][]} | {keys: string[], members: Record<string, Change>}} Change
 * @typedef {string | string[] | {members: Map<string, Sent>}} Sent A value as it was last sent: as JSON, whole or part by part.
 */

/** The state and its fields are followed member by member. What lies deeper is small, or a list. */
const DEPTH = 2;

/** It keeps text and not objects, since a projection may change an object that it has given out. */
export class Changes {
  /** @type {Sent | undefined} */
  #sent;

  /**
   * `null` if nothing has changed.
   * @param {unknown} state
   */
  to(state) {
    const before = this.#sent;
    this.#sent = asSent(state, DEPTH) ?? "null";
    return changeFrom(before, this.#sent) ?? null;
  }
}

/**
 * @param {unknown} value
 * @param {number} depth
 * @returns {Sent | undefined} Nothing for what JSON leaves out.
 */
function asSent(value, depth) {
  if (typeof value !== "object" || value === null || "toJSON" in value) return JSON.stringify(value);
  if (Array.isArray(value)) return Array.from(value, (item) => JSON.stringify(item) ?? "null");
  if (depth === 0) return JSON.stringify(value);
  /** @type {Map<string, Sent>} */
  const members = new Map();
  for (const [key, member] of Object.entries(value)) {
    const sent = asSent(member, depth - 1);
    if (sent !== undefined) members.set(key, sent);
  }
  return { members };
}

/**
 * @param {Sent | undefined} before
 * @param {Sent} now
 * @returns {Change | undefined}
 */
function changeFrom(before, now) {
  if (typeof now === "string") return now === before ? undefined : { value: JSON.parse(now) };
  if (Array.isArray(now)) return changeOfList(Array.isArray(before) ? before : undefined, now);
  return changeOfObject(typeof before === "object" && "members" in before ? before.members : undefined, now.members);
}

/**
 * @param {string[] | undefined} before
 * @param {string[]} now
 */
function changeOfList(before, now) {
  /** @type {[number, unknown][]} */
  const items = [];
  for (const [index, item] of now.entries()) {
    if (item !== before?.[index]) items.push([index, JSON.parse(item)]);
  }
  return items.length === 0 && before?.length === now.length ? undefined : { length: now.length, items };
}

/**
 * @param {Map<string, Sent> | undefined} before
 * @param {Map<string, Sent>} now
 */
function changeOfObject(before, now) {
  /** @type {[string, Change][]} */
  const members = [];
  for (const [key, member] of now) {
    const change = changeFrom(before?.get(key), member);
    if (change) members.push([key, change]);
  }
  if (members.length === 0 && before?.size === now.size) return undefined;
  return { keys: [...now.keys()], members: Object.fromEntries(members) };
}
