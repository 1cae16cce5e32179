// What React logs about a view, such as two children with one key.

import { format } from "node:util";

/** With these, what a user sees can be wrong. The others are about style or an old API. */
const SERIOUS = /\bkey\b|\bHooks\b|Cannot update a component|Maximum update depth|uncontrolled/;
/** React logs this one each time, and any other only once in a process. */
const REPEATED = /^Encountered two children/;
/** What is thrown is reported by itself. */
const OF_AN_EXCEPTION = /^(The above error|An error occurred in)/;
const IN_REACT = /[\\/]react(-dom)?[\\/]cjs[\\/]/;

/** @type {Set<string>} */
const complaints = new Set();
let hasLoggedOnceOnlyComplaint = false;

export function listenToReact() {
  const log = console.error;
  console.error = (...args) => {
    const caller = new Error().stack?.split("\n")[2] ?? "";
    if (IN_REACT.test(caller) && typeof args[0] === "string") note(format(...args));
    log(...args);
  };
}

/** @param {string} text */
function note(text) {
  const message = text.replace(/^Warning: /, "").split(/\n\s+at /)[0].replace(/\s+/g, " ").trim();
  if (OF_AN_EXCEPTION.test(message) || /^\w*Error\b/.test(message)) return;
  complaints.add(message);
  hasLoggedOnceOnlyComplaint ||= SERIOUS.test(message) && !REPEATED.test(message);
}

/** Those since this was last called. */
export function takeComplaints() {
  const taken = [...complaints].map((message) => ({ message, serious: SERIOUS.test(message) }));
  complaints.clear();
  return taken;
}

/** Whether another fixture would miss a serious complaint in this process, so that its verdict would depend on the order. */
export const needsRestart = () => hasLoggedOnceOnlyComplaint;
