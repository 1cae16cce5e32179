// Unpacks the events of a fixture.

import { parseLines } from "./data.js";
import { Track } from "./track.js";

/** @import { Run } from "./data.js" */

/** @typedef {{number: number, id: string, name: string, status: string, receipt: string, json: string}} Step */
/**
 * @typedef {object} Trace
 * @property {Step[]} steps
 * @property {Track} reference
 * @property {Track} target
 * @property {Map<number, number[]>} targetViews For each step at which the target is known, the pieces of its view.
 * @property {string[]} pieces
 */

/** @param {string | null} packed */
async function unpack(packed) {
  if (!packed) return [];
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return parseLines(await new Response(stream).text());
}

/**
 * @param {[string[], unknown]} line
 * @param {number} number
 * @returns {Step}
 */
function stepOf([[id, name, status, receipt, json]], number) {
  return { number, id, name: name || "unreadable", status, receipt, json };
}

/** @param {Run} run */
export async function loadSteps(run) {
  return (await unpack(run.steps)).map(stepOf);
}

/** @param {Run} run */
export async function loadTrace(run) {
  const lines = await unpack(run.steps);
  /** @type {Trace} */
  const trace = { steps: lines.map(stepOf), reference: new Track(), target: new Track(), targetViews: new Map(), pieces: [] };
  for (const [number, [, changes]] of lines.entries()) trace.reference.add(number, changes);
  for (const [number, isShown, changes, newPieces, view] of await unpack(run.ofTarget)) {
    trace.target.add(number, changes);
    for (const piece of newPieces) trace.pieces.push(piece);
    if (isShown) trace.targetViews.set(number, view);
  }
  return trace;
}

/**
 * An event with just this id comes first.
 * @param {Step[]} steps
 * @param {string} text
 */
export function stepsWith(steps, text) {
  const wanted = text.trim().toLowerCase();
  const found = steps.filter(({ id, name, json }) => `${id} ${name} ${json}`.toLowerCase().includes(wanted));
  return found.sort((a, b) => Number(b.id.toLowerCase() === wanted) - Number(a.id.toLowerCase() === wanted));
}
