// Steps through the events of one fixture.

import { drawChanges } from "./changes.js";
import { byId, centre, count, make, toneOf } from "./dom.js";
import { chosenFinding } from "./findings.js";
import { drawGraph } from "./graph.js";
import { drawPreviews } from "./preview.js";
import { adjust, route } from "./route.js";
import { stepsWith } from "./trace.js";

/** @import { Run } from "./data.js" */
/** @import { Step, Trace } from "./trace.js" */

/** How many events are listed on each side of the current one. */
const LIST_REACH = 60;
/** @type {Record<string, string>} */
const RECEIPTS = {
  recovered: "This event never arrived. A later repair took it from the read model.",
  dropped: "A client drops this event, since it has already had one with this id.",
  unread: "This record became no event.",
};

/** @type {{run: Run, trace: Trace, step: number} | undefined} */
let shown;
/** The step that the reader was at before typing in "Find an event". */
let searchStart = 0;

export function setUpStepper() {
  byId("previous").onclick = () => move(-1);
  byId("next").onclick = () => move(1);
  byId("slider").oninput = () => goTo(Number(byId("slider").value));
  byId("find").onfocus = () => (searchStart = shown?.step ?? 0);
  byId("find").oninput = () => {
    const [steps, text] = [listedSteps(), byId("find").value.trim()];
    const next = steps.find(({ id }) => id === text) ?? steps.find(({ number }) => number >= searchStart) ?? steps.at(-1);
    if (next && text) goTo(next.number);
    else drawEvents();
  };
  document.addEventListener("keydown", onKey);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const isVertical = event.key === "ArrowUp" || event.key === "ArrowDown";
  const hasOwnKeys = target.matches("select, pre, #changes, #graph, #search") || (target.matches("#find") && !isVertical);
  if (!shown || hasOwnKeys || event.altKey || event.metaKey || event.ctrlKey) return;
  const distance = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
  if (distance === undefined) return;
  event.preventDefault();
  move(distance);
}

/** All steps, or those that the reader is looking for. */
function listedSteps() {
  const [steps, text] = [shown?.trace.steps ?? [], byId("find").value];
  return text ? stepsWith(steps, text) : steps;
}

/** @param {number} distance */
function move(distance) {
  const steps = listedSteps();
  const position = steps.findIndex(({ number }) => number === shown?.step) + distance;
  const next = steps[Math.max(0, Math.min(position, steps.length - 1))];
  if (next) goTo(next.number);
}

/** @param {number} step */
function goTo(step) {
  adjust({ event: String(step + 1) });
}

export function hideStepper() {
  shown = undefined;
  byId("find").value = "";
  byId("stepper").hidden = true;
}

/**
 * @param {Run} run
 * @param {Trace} trace
 */
export function drawStepper(run, trace) {
  const last = trace.steps.length - 1;
  if (last < 0) return;
  const named = Number.parseInt(route.event) - 1;
  const wanted = Number.isNaN(named) ? (run.diagnostics[chosenFinding(run)]?.place?.step ?? last) : named;
  const step = Math.max(0, Math.min(wanted, last));
  shown = { run, trace, step };
  byId("stepper").hidden = false;
  Object.assign(byId("slider"), { max: String(last), value: String(step) });
  byId("position").textContent = `Event ${step + 1} of ${last + 1}`;
  byId("event").textContent = indented(trace.steps[step].json);
  const hasTarget = trace.targetViews.has(step);
  const withoutTarget = run.ofTarget && !hasTarget ? "This is the reference. In a long stream the target is shown only at findings." : "";
  byId("caveat").textContent = RECEIPTS[trace.steps[step].receipt] ?? withoutTarget;
  drawEvents();
  drawChanges(trace, step, failedAt(run, step));
  drawGraph(hasTarget ? trace.target : trace.reference, step);
  drawPreviews(trace, step, run.diagnostics[chosenFinding(run)]?.category === "react_contract_missing");
}

/**
 * @param {Run} run
 * @param {number} step
 */
function failedAt(run, step) {
  const fields = new Map();
  for (const { place } of run.diagnostics) {
    if (place?.field && (place.step === step || place.field.step === step)) fields.set(place.field.path, place.field);
  }
  return [...fields.values()];
}

/**
 * A long event is cut off, and then no longer JSON. Parsing would round a long number.
 * @param {string} text
 */
function indented(text) {
  try {
    return /[0-9]{16}/.test(text) ? text : JSON.stringify(JSON.parse(text), null, 1);
  } catch {
    return text;
  }
}

function drawEvents() {
  if (!shown) return;
  const { run, step } = shown;
  const [list, steps] = [byId("events"), listedSteps()];
  const hadFocus = list.contains(document.activeElement);
  const blamed = new Set(run.diagnostics.filter(({ severity }) => severity === "error").map(({ place }) => place?.step));
  const first = Math.max(0, steps.findIndex(({ number }) => number === step) - LIST_REACH);
  const buttons = steps.slice(first, first + 2 * LIST_REACH).map((it) => drawEvent(it, step, blamed));
  const leftOut = (/** @type {number} */ number, /** @type {string} */ word, /** @type {Step} */ nearest) =>
    number > 0 ? [make("li", {}, make("button", { className: "more", tabIndex: -1, onclick: () => goTo(nearest.number) }, `… ${count(number, `${word} event`)}`))] : [];
  const end = first + buttons.length;
  const items = buttons.map((button) => make("li", {}, button));
  list.replaceChildren(...leftOut(first, "earlier", steps[first - 1]), ...items, ...leftOut(steps.length - end, "later", steps[end]));
  byId("hits").textContent = byId("find").value ? count(steps.length, "event") : "";
  const current = buttons.find((button) => button.tabIndex === 0);
  if (current) centre(list, current);
  if (hadFocus) current?.focus({ preventScroll: true });
}

/**
 * @param {Step} step
 * @param {number} current
 * @param {Set<unknown>} blamed
 */
function drawEvent({ number, id, name, status, receipt }, current, blamed) {
  const className = `${toneOf(status)} ${receipt} ${blamed.has(number) ? "blamed" : ""}`;
  const properties = { className, title: `${name} ${id}`, tabIndex: number === current ? 0 : -1, onclick: () => goTo(number) };
  const button = make("button", properties, make("span", {}, name), " ", make("small", {}, id));
  if (number === current) button.setAttribute("aria-current", "step");
  return button;
}
