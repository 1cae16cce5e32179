// What an event did to the state: the target's beside the reference's, and the fields that failed.

import { suite } from "./data.js";
import { byId, make } from "./dom.js";

/** @import { FailedField } from "./data.js" */
/** @import { Trace } from "./trace.js" */
/** @import { Item, Track } from "./track.js" */

const MAX_ROWS = 400;
/** How much of a long text stands before the place where it has changed. */
const LEAD = 60;

/**
 * @param {Trace} trace
 * @param {number} step
 * @param {FailedField[]} failed
 */
export function drawChanges(trace, step, failed) {
  const hasTarget = trace.targetViews.has(step);
  const tracks = hasTarget ? [trace.target, trace.reference] : [trace.reference];
  const titles = hasTarget ? ["Field", "Target", "Reference"] : ["Field", "Reference"];
  // The item that was at a touched place before may be gone now, so its id counts too.
  /** @type {Map<string, string>} */
  const listsById = new Map();
  for (const track of tracks) {
    for (const item of track.touchedAt(step)) {
      for (const id of [track.idOf(item, step - 1), track.idOf(item, step)]) if (id) listsById.set(id, item.list);
    }
  }
  const position = (/** @type {string} */ list) => suite.lists.findIndex(({ path }) => path === list);
  const sorted = [...listsById].sort((a, b) => position(a[1]) - position(b[1])).slice(0, MAX_ROWS);
  const rows = [...failed.map((field) => drawFailed(field, step, hasTarget)), ...sorted.flatMap(([id]) => drawItems(id, step, tracks))];
  if (rows.length === 0) rows.push(make("tr", {}, make("td", { colSpan: titles.length, className: "hint" }, "Nothing changed.")));
  const head = make("tr", {}, ...titles.map((title) => make("th", { scope: "col" }, title)));
  byId("changes").replaceChildren(make("table", {}, make("thead", {}, head), make("tbody", {}, ...rows.slice(0, MAX_ROWS))));
  byId("changes").scrollTop = 0;
}

/**
 * @param {FailedField} field
 * @param {number} step
 * @param {boolean} hasTarget
 */
function drawFailed(field, step, hasTarget) {
  const values = hasTarget ? [field.target ?? "not known", field.reference] : [field.reference];
  const name = make("th", { scope: "row" }, ...withBreaks(field.path), " ", make("small", {}, field.step === step ? "" : "at the end"));
  return make("tr", { className: "failing" }, name, ...values.map((value) => make("td", {}, value)));
}

/**
 * Pairs the target's items with the reference's by id, so that a missing one shifts no other.
 * @param {string} id
 * @param {number} step
 * @param {Track[]} tracks
 */
function drawItems(id, step, tracks) {
  const places = tracks.map((track) => ({ track, before: track.withId(id, step - 1), after: track.withId(id, step) }));
  const repeats = Math.max(...places.flatMap(({ before, after }) => [before.length, after.length]));
  const rows = [];
  for (let repeat = 0; repeat < Math.min(repeats, MAX_ROWS); repeat++) {
    const sides = places.map(({ track, before, after }) => ({
      before: before[repeat] ? track.fieldsOf(before[repeat], step - 1) : new Map(),
      after: after[repeat] ? track.fieldsOf(after[repeat], step) : new Map(),
    }));
    const [item] = places.flatMap(({ before, after }) => after[repeat] ?? before[repeat] ?? []);
    rows.push(...drawItem(item, sides));
  }
  return rows;
}

/**
 * A heading, and a row for each field that has changed on either side. Where both agree, they share a cell.
 * @param {Item} item
 * @param {{before: Map<string, string>, after: Map<string, string>}[]} sides
 */
function drawItem(item, sides) {
  const rows = [];
  for (const path of new Set(sides.flatMap(({ before, after }) => [...after.keys(), ...before.keys()]))) {
    const values = sides.map(({ before, after }) => [before.get(path), after.get(path)]);
    // Such a line only counts the item's events.
    if (path.startsWith("#") || values.every(([before, after]) => before === after)) continue;
    const className = values.some(([, after]) => after !== values[0][1]) ? "differs" : "";
    const name = make("th", { scope: "row" }, ...withBreaks(path.replace(/^\./, "")));
    const isShared = values.every((pair) => String(pair) === String(values[0]));
    const cells = values.slice(0, isShared ? 1 : 2).map(([before, after]) => make("td", { colSpan: isShared ? sides.length : 1 }, ...drawValue(before, after)));
    rows.push(make("tr", { className }, name, ...cells));
  }
  if (rows.length === 0) return [];
  const isNew = sides.every(({ before }) => before.size === 0) && item.index !== null;
  const heading = make("th", { scope: "rowgroup", colSpan: sides.length + 1 }, item.name, " ", make("small", {}, isNew ? "new" : ""));
  return [make("tr", { className: "item" }, heading), ...rows];
}

/**
 * @param {string | undefined} before
 * @param {string | undefined} after
 */
function drawValue(before, after) {
  if (before === after) return [after ?? make("small", {}, "nothing")];
  if (before === undefined) return [make("ins", {}, after ?? "")];
  if (after === undefined) return [make("del", {}, before)];
  const stem = before.slice(0, -1);
  if (before.startsWith('"') && after.startsWith(stem)) {
    const lead = stem.length > LEAD ? `…${stem.slice(-LEAD)}` : stem;
    return [lead, make("ins", {}, after.slice(stem.length, -1)), '"'];
  }
  return [make("del", {}, before), " → ", make("ins", {}, after)];
}

/** A long path wraps after a dot, and not in the middle of a name. @param {string} path */
function withBreaks(path) {
  return path.split(/(?<=\.)/).flatMap((step) => [step, make("wbr", {})]);
}
