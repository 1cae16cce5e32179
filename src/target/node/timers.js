// What a render or a click puts off belongs to it, not to whichever request is running when its timer fires.

/* exported withoutDelay */

/** How far the clock is wound on, in milliseconds. Later timers are timeouts, and never fire. */
const HORIZON = 5000;
const MAX_TIMERS = 1000;

/** How far the clock has been wound on in all. A debounced handler looks at it. */
let skew = 0;
const realNow = Date.now;
Date.now = () => realNow() + skew;

/**
 * Runs `action`, and then the timers and animation frames that it asks for, in order and without waiting.
 * @param {Record<string, any>} window @param {() => void} action
 */
async function withoutDelay(window, action) {
  const real = { setTimeout, clearTimeout };
  const frames = { requestAnimationFrame: window.requestAnimationFrame, cancelAnimationFrame: window.cancelAnimationFrame };
  /** @type {Map<unknown, {due: number, run: () => void}>} */
  const pending = new Map();
  const end = skew + HORIZON;
  const set = (/** @type {Function} */ callback, /** @type {number} */ delay, /** @type {unknown[]} */ ...args) => {
    const handle = real.setTimeout(() => {});
    pending.set(handle, { due: skew + (Number(delay) || 0), run: () => callback(...args) });
    return handle;
  };
  const clear = (/** @type {any} */ handle) => pending.delete(handle) || real.clearTimeout(handle);
  Object.assign(globalThis, { setTimeout: set, clearTimeout: clear });
  window.requestAnimationFrame = (/** @type {Function} */ callback) => set(callback, 16, performance.now() + skew);
  window.cancelAnimationFrame = clear;
  try {
    action();
    for (let count = 0; count < MAX_TIMERS; count += 1) {
      // React renders in one turn, and runs effects in the next.
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
      const [next] = [...pending].filter(([, { due }]) => due <= end).sort(([, a], [, b]) => a.due - b.due);
      if (!next) break;
      pending.delete(next[0]);
      skew = next[1].due;
      next[1].run();
    }
  } finally {
    Object.assign(globalThis, real);
    Object.assign(window, frames);
  }
}
