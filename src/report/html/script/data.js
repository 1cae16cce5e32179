// What auic wrote into the page.

/**
 * @typedef {object} FailedField The field that a finding is about, as it was at the step where it failed.
 * @property {string} path
 * @property {number} step
 * @property {string} reference
 * @property {string | null} target
 */
/**
 * @typedef {object} Diagnostic
 * @property {string} severity
 * @property {string} [category]
 * @property {string} rule
 * @property {string | null} [owner]
 * @property {string | null} [cause]
 * @property {string} message
 * @property {number} count How many findings it stands for.
 * @property {{step: number | null, field: FailedField | null} | null} [place]
 * @property {string | null} [screenshot]
 * @property {string} excerpts
 * @property {string} [notes]
 */
/** @typedef {{kind: string, text: string, detail: string, screenshot: string | null}} LogLine One thing that happened on a page. */
/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string} path
 * @property {string[]} files
 * @property {boolean} failed
 * @property {boolean} isSkipped
 * @property {LogLine[]} log
 * @property {string[]} verdicts One for each stage.
 * @property {Diagnostic[]} diagnostics
 * @property {string | null} steps Packed.
 * @property {string | null} ofTarget Packed.
 */
/** @typedef {{key: string, owner: string, summary: string, requirement: string | null, size: string, smallestStream: string | null, runs: number[]}} Cause */
/**
 * @typedef {object} Suite
 * @property {string} tally
 * @property {boolean} passed
 * @property {string} command
 * @property {string} target
 * @property {string} time
 * @property {string} version
 * @property {string[]} remarks
 * @property {boolean} isOnAPage
 * @property {string[]} stages
 * @property {{path: string, selector: string | null}[]} lists The parts of the state that are shown.
 * @property {{name: string, owner: string, count: number}[]} categories
 * @property {Cause[]} causes
 * @property {Diagnostic[]} problems
 * @property {string} previewStyle
 */

/** @param {string} text */
export function parseLines(text) {
  return text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

const written = parseLines(document.getElementById("data")?.textContent ?? "");
/** @type {Suite} */
export const suite = written[0];
/** @type {Run[]} */
export const runs = written.slice(1);
/** What the reader knows a run as. */
export const runNoun = suite.isOnAPage ? "scenario" : "fixture";
