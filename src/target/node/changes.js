// What has changed in the state since the last reply. A long stream's state is large, and little of it is new.

import { copyOf, isLeftOut, isRecord, isSame } from "./json.js";

/**
 * @typedef {{value: unknown} | {length: number, items: [number, unknown][]} | {keys: string[], members: {[key: string]: Change}}} Change
 * @typedef {{copy: unknown, change: Change}} Update A value as auic now has it, and how it got there.
 */

/** The state and its fields are followed member by member. What lies deeper is small, or a list. */
const DEPTH = 2;

/** It keeps a copy of its own, since a projection may change an object that it has given out. */
export class Changes {
  /** @type {unknown} */
  #sent;

  /**
   * `null` if nothing has changed.
   * @param {unknown} state
   */
  to(state) {
    const update = updateOf(this.#sent, state, DEPTH);
    if (update) this.#sent = update.copy;
    return update?.change ?? null;
  }
}

/**
 * @param {unknown} sent
 * @param {unknown} now
 * @param {number} depth
 * @returns {Update | undefined}
 */
function updateOf(sent, now, depth) {
  if (Array.isArray(now)) return updateOfList(Array.isArray(sent) ? sent : undefined, now);
  if (isRecord(now) && depth > 0) return updateOfRecord(isRecord(sent) ? sent : undefined, now, depth);
  if (sent !== undefined && isSame(sent, now)) return undefined;
  const copy = copyOf(now);
  return { copy, change: { value: copy } };
}

/**
 * @param {unknown[] | undefined} sent
 * @param {unknown[]} now
 */
function updateOfList(sent, now) {
  const copy = sent?.slice(0, now.length) ?? [];
  /** @type {[number, unknown][]} */
  const items = [];
  for (let index = 0; index < now.length; index++) {
    if (index < copy.length && isSame(copy[index], now[index])) continue;
    copy[index] = copyOf(now[index]);
    items.push([index, copy[index]]);
  }
  return items.length === 0 && sent?.length === now.length ? undefined : { copy, change: { length: now.length, items } };
}

/**
 * @param {Record<string, unknown> | undefined} sent
 * @param {Record<string, unknown>} now
 * @param {number} depth
 */
function updateOfRecord(sent, now, depth) {
  /** @type {Record<string, unknown>} */
  const copy = Object.create(null);
  /** @type {Record<string, Change>} */
  const members = Object.create(null);
  for (const [key, member] of Object.entries(now)) {
    if (isLeftOut(member)) continue;
    const before = sent && Object.hasOwn(sent, key) ? sent[key] : undefined;
    const update = updateOf(before, member, depth - 1);
    copy[key] = update ? update.copy : before;
    if (update) members[key] = update.change;
  }
  const keys = Object.keys(copy);
  const isUnchanged = sent && Object.keys(members).length === 0 && Object.keys(sent).length === keys.length;
  return isUnchanged ? undefined : { copy, change: { keys, members } };
}
