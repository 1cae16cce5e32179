// What a render or a click puts off belongs to it, not to whichever request is running when its timer fires.

/** @import { BrowserWindow } from "./view.js" */

/**
 * @typedef {object} Timer
 * @property {number} due When it fires, on the scale of `skew`.
 * @property {() => void} run
 */

/** How far the clock is wound on for one action, in milliseconds. Later timers are timeouts, and never fire. */
const HORIZON = 5000;
/** Ends a chain of timers that never moves the clock. */
const MAX_TIMERS = 1000;
const FRAME_DELAY = 16;

/** How far the clock has been wound on in all. */
let skew = 0;

/** Makes `Date.now` follow the wound clock. A debounced handler looks at it to see whether its time has come. */
export function installClock() {
  const realNow = Date.now;
  Date.now = () => realNow() + skew;
}

/**
 * Runs `action`, and then the timers and animation frames that it asks for, in order and without waiting.
 * @param {BrowserWindow} window
 * @param {() => void} action
 */
export async function withoutDelay(window, action) {
  /** @type {Map<unknown, Timer>} */
  const pending = new Map();
  const end = skew + HORIZON;
  const restore = interceptTimers(window, pending);
  try {
    action();
    for (let count = 0; count < MAX_TIMERS; count += 1) {
      // React renders in one turn of the event loop, and runs effects in the next.
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
      const timer = takeEarliest(pending, end);
      if (!timer) break;
      skew = timer.due;
      timer.run();
    }
  } finally {
    restore();
  }
}

/**
 * Sends new timers and animation frames to `pending`, and gives the function that ends this.
 * @param {BrowserWindow} window
 * @param {Map<unknown, Timer>} pending
 */
function interceptTimers(window, pending) {
  const real = { setTimeout, clearTimeout };
  const { requestAnimationFrame, cancelAnimationFrame } = window;

  /** @type {(callback: (...args: unknown[]) => void, delay: unknown, ...args: unknown[]) => NodeJS.Timeout} */
  const set = (callback, delay, ...args) => {
    // The handle is a real one, so that `unref` and its like work.
    const handle = real.setTimeout(() => {});
    pending.set(handle, { due: skew + (Number(delay) || 0), run: () => callback(...args) });
    return handle;
  };
  /** @param {NodeJS.Timeout} handle */
  const clear = (handle) => {
    if (!pending.delete(handle)) real.clearTimeout(handle);
  };
  /** @param {(time: unknown) => void} callback */
  const requestFrame = (callback) => set(callback, FRAME_DELAY, performance.now() + skew);

  Object.assign(globalThis, { setTimeout: set, clearTimeout: clear });
  Object.assign(window, { requestAnimationFrame: requestFrame, cancelAnimationFrame: clear });
  return () => {
    Object.assign(globalThis, real);
    Object.assign(window, { requestAnimationFrame, cancelAnimationFrame });
  };
}

/**
 * Removes the timer that fires first, unless that is after `end`. Of two that are due at once, it is the older.
 * @param {Map<unknown, Timer>} pending
 * @param {number} end
 */
function takeEarliest(pending, end) {
  let earliest;
  for (const [handle, timer] of pending) {
    if (timer.due <= end && (!earliest || timer.due < earliest.timer.due)) earliest = { handle, timer };
  }
  if (earliest) pending.delete(earliest.handle);
  return earliest?.timer;
}
