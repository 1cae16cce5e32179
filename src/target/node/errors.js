// Catching what goes wrong, and wording it for a reply.

import { takeNewFiles } from "./imports.js";

/** A stack frame in `start.js`, in one of our modules, or in Node itself. */
const NOT_THE_USERS_FRAME = /^\s+at .*(\[eval\d*\]|auic:\/|node:internal)/;

/**
 * Errors that surfaced outside a request's own call stack.
 * @type {unknown[]}
 */
const strayErrors = [];

/** A failure with advice and no use for a stack. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {string} [help]
   */
  constructor(message, help) {
    super(message);
    this.stack = message;
    this.help = help;
  }
}

/** Keeps the process alive through errors that nobody catches, so that they can be reported. */
export function catchStrayErrors() {
  process.on("uncaughtException", noteStrayError);
  process.on("unhandledRejection", noteStrayError);
}

/** @param {unknown} error */
export function noteStrayError(error) {
  strayErrors.push(error);
}

/** Throws the first stray error, if there is one. The others most likely follow from it, and are dropped. */
export function throwStrayError() {
  if (strayErrors.length > 0) throw strayErrors.splice(0)[0];
}

/**
 * The members of a reply that reports an error. The files let `--watch` see a fix.
 * @param {unknown} error
 */
export function describeError(error) {
  const lines = stackOf(error).split("\n");
  const shown = lines.filter((line) => !NOT_THE_USERS_FRAME.test(line));
  const isRefusal = error instanceof Refusal;
  return { error: shown.join("\n"), help: memberOf(error, "help"), isRefusal, loaded: { files: takeNewFiles() } };
}

/**
 * The message and stack of an error, or the text of anything else that was thrown.
 * @param {unknown} error
 */
export function stackOf(error) {
  return String(memberOf(error, "stack") ?? error);
}

/**
 * The user's code may throw or pass any value, `null` included.
 * @param {unknown} value
 * @param {string} name
 * @returns {unknown}
 */
export function memberOf(value, name) {
  return Reflect.get(Object(value), name);
}
