// What a render or a click puts off belongs to it, not to whichever request is running when its timer fires.

import { setImmediate as nextTurn } from "node:timers/promises";

import { awaitImports } from "./imports.js";

/** @import { BrowserWindow } from "./view.js" */

/**
 * @typedef {object} Timer
 * @property {number} due When it fires, on the scale of `skew`.
 * @property {number} [period] The time until it fires again, if it is an interval.
 * @property {() => void} run
 */

/** @typedef {Map<unknown, Timer>} Timers Those that have yet to fire, by their handles. */
/** @typedef {(callback: (...args: unknown[]) => void, delay?: unknown, ...args: unknown[]) => NodeJS.Timeout} SetTimer */

/** How far the clock is wound on for one action, in milliseconds. Longer timers are timeouts, and never fire. */
const HORIZON = 5000;
/** Ends a chain of timers that never moves the clock. */
const MAX_TIMERS = 1000;
/** Ends the wait for a view that renders for ever. */
const MAX_TURNS = 1000;
const FRAME_DELAY = 16;

const real = { setTimeout, setInterval, clearTimeout };

/** How far the clock has been wound on in all. */
let skew = 0;
/**
 * The timers of renders. An interval or an animation goes on at the next render, and stands still during a click.
 * @type {Timers}
 */
const pageTimers = new Map();
/**
 * Where new timers go while an action runs. At other times they are real.
 * @type {Timers | undefined}
 */
let currentTimers;

/** Puts the timers and the time of day on the wound clock. It comes first, since React keeps the `setTimeout` that it finds. */
export function installClock() {
  const [realDate, realTime] = [Date.now, performance.now.bind(performance)];
  Date.now = () => realDate() + skew;
  performance.now = () => realTime() + skew;
  globalThis.Date = new Proxy(Date, {
    construct: (target, args, heir) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], heir),
  });
  // With the members of the real one, so that `promisify` works.
  Object.defineProperties(setTimer, Object.getOwnPropertyDescriptors(real.setTimeout));
  Object.assign(globalThis, { setTimeout: setTimer, setInterval: setRepeating, clearTimeout: clear, clearInterval: clear });
}

/**
 * Puts animation frames on the same clock.
 * @param {BrowserWindow} window
 */
export function installFrames(window) {
  /** @param {(time: number) => void} callback */
  const requestAnimationFrame = (callback) => setTimer(() => callback(window.performance.now()), FRAME_DELAY);
  Object.assign(window, { requestAnimationFrame, cancelAnimationFrame: clear });
}

/**
 * Runs `action`, and then the page's timers, in order and without waiting.
 * @param {() => void} action
 */
export function renderWithoutDelay(action) {
  return runWith(pageTimers, action);
}

/**
 * Runs `action`, and then only the timers that it asks for. Those that are left over never fire.
 * @param {() => void} action
 */
export function withoutDelay(action) {
  return runWith(new Map(), action);
}

/** Drops what an unmounted page has failed to clear. */
export function forgetPageTimers() {
  pageTimers.clear();
}

/**
 * @param {Timers} timers
 * @param {() => void} action
 */
async function runWith(timers, action) {
  let end = skew + HORIZON;
  currentTimers = timers;
  try {
    action();
    for (let count = 0; count < MAX_TIMERS; count += 1) {
      if (!(await comesToRest())) break;
      const timer = takeEarliest(timers, end);
      if (timer) {
        if (timer.due >= skew + 1) count = 0;
        skew = Math.max(skew, timer.due);
        timer.run();
      } else if (await awaitImports()) {
        // What was loaded late gets its own time.
        end = skew + HORIZON;
      } else {
        break;
      }
    }
  } finally {
    currentTimers = undefined;
  }
}

/** React spreads a transition, a retry and effects over turns of the event loop. This waits for the last. */
async function comesToRest() {
  for (let turn = 0; turn < MAX_TURNS; turn += 1) {
    await nextTurn();
    if (turn > 0 && !process.getActiveResourcesInfo().includes("Immediate")) return true;
  }
  return false;
}

/** @type {SetTimer} */
const setTimer = (callback, delay, ...args) => {
  const wait = Number(delay) || 0;
  if (!currentTimers) return real.setTimeout(callback, wait, ...args);
  return add(currentTimers, { due: skew + wait, run: () => callback(...args) });
};

/** @type {SetTimer} */
const setRepeating = (callback, delay, ...args) => {
  const period = Math.max(Number(delay) || 0, 1);
  if (!currentTimers) return real.setInterval(callback, period, ...args);
  return add(currentTimers, { due: skew + period, period, run: () => callback(...args) });
};

/**
 * The handle is a real one, so that `unref` and its like work.
 * @param {Timers} timers
 * @param {Timer} timer
 */
function add(timers, timer) {
  const handle = real.setTimeout(() => {});
  if (timer.due - skew <= HORIZON) timers.set(handle, timer);
  return handle;
}

/** @param {NodeJS.Timeout} handle */
function clear(handle) {
  currentTimers?.delete(handle);
  pageTimers.delete(handle);
  real.clearTimeout(handle);
}

/**
 * Takes the timer that fires first, unless that is after `end`. Of two that are due at once, it is the older.
 * @param {Timers} timers
 * @param {number} end
 */
function takeEarliest(timers, end) {
  let earliest;
  for (const [handle, timer] of timers) {
    if (timer.due <= end && (!earliest || timer.due < earliest.timer.due)) earliest = { handle, timer };
  }
  if (!earliest) return undefined;
  const { handle, timer } = earliest;
  timers.delete(handle);
  if (timer.period) timers.set(handle, { ...timer, due: Math.max(skew, timer.due) + timer.period });
  return timer;
}
