// Calls one of the user's functions, and says what came of it.

import { memberOf } from "./errors.js";

/** What the language throws at a slip in the code. No function refuses its input with one on purpose. */
const SLIPS = [TypeError, ReferenceError, RangeError];

/**
 * @param {unknown} owner
 * @param {string} name
 * @param {unknown[]} args
 * @returns {Promise<{result?: unknown, error?: string, broken?: string}>}
 */
export async function outcomeOf(owner, name, args) {
  const member = memberOf(owner, name);
  if (typeof member !== "function") return { broken: `There is no function \`${name}\`.` };
  try {
    return { result: await member.apply(owner, args) };
  } catch (error) {
    return SLIPS.some((slip) => error instanceof slip) ? { broken: String(error) } : { error: String(error) };
  }
}
