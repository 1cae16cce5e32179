// The same state with another status on every item, to see which of a view's words depend on it.

/** @import { State } from "./types.js" */

/** Their `status` is not that of an item. */
const LEFT_ALONE = ["runtime", "hydration", "payload"];

/**
 * A copy. The state itself is not changed.
 * @param {State | undefined} state
 * @param {string} status
 */
export function withStatus(state, status) {
  /**
   * What is shared in the state stays shared in the copy, and a cycle ends.
   * @type {Map<unknown, unknown>}
   */
  const copies = new Map();

  /** @type {(value: unknown) => unknown} */
  const copyOf = (value) => {
    if (!isPlain(value)) return value;
    if (copies.has(value)) return copies.get(value);
    /** @type {Record<string, unknown>} */
    const copy = Array.isArray(value) ? Object([]) : {};
    copies.set(value, copy);
    for (const [key, member] of Object.entries(value)) copy[key] = LEFT_ALONE.includes(key) ? member : copyOf(member);
    if (typeof copy.status === "string") copy.status = status;
    if (typeof copy.displayStatusKey === "string") copy.displayStatusKey = `agent.status.${status}`;
    return copy;
  };
  return /** @type {State | undefined} */ (copyOf(state));
}

/**
 * Whether it is a list or a record, and no instance of a class such as `Map`.
 * @param {unknown} value
 * @returns {value is object}
 */
function isPlain(value) {
  if (typeof value !== "object" || value === null) return false;
  return Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));
}
