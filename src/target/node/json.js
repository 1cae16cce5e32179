// Values as JSON sees them.

/**
 * Whether a value would surely give the JSON that `sent` came from. It makes no garbage.
 * @param {unknown} sent
 * @param {unknown} now
 * @returns {boolean}
 */
export function isSame(sent, now) {
  if (typeof sent !== "object" || sent === null) return sent === now;
  if (Array.isArray(sent)) {
    return Array.isArray(now) && sent.length === now.length && sent.every((item, index) => isSame(item, now[index]));
  }
  if (!isRecord(now) || !isRecord(sent)) return false;
  let unmatched = 0;
  for (const key in now) {
    if (isLeftOut(now[key])) continue;
    if (!Object.hasOwn(sent, key) || !isSame(sent[key], now[key])) return false;
    unmatched--;
  }
  for (const key in sent) if (sent[key] !== undefined) unmatched++;
  return unmatched === 0;
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export function isRecord(value) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return false;
  return !("toJSON" in value && typeof value.toJSON === "function");
}

/** @param {unknown} member */
export function isLeftOut(member) {
  return member === undefined || typeof member === "function" || typeof member === "symbol";
}

/**
 * @param {unknown} value
 * @returns {unknown}
 */
export function copyOf(value) {
  return JSON.parse(JSON.stringify(value) ?? "null");
}
