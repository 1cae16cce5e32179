// What a click puts off belongs to that click, not to whichever request is running when its timer fires.

/* exported withoutDelay */

/** A timer that sets itself again would never end. */
const MAX_TIMERS = 100;

/**
 * Runs `action`, and then at once the timers and the animation frame that it asks for.
 * @param {Record<string, any>} window @param {() => Promise<void>} action
 */
async function withoutDelay(window, action) {
  const { setTimeout, clearTimeout } = globalThis;
  const { requestAnimationFrame } = window;
  /** @type {Map<unknown, () => void>} */
  const pending = new Map();
  let wantsFrame = false;
  Object.assign(globalThis, {
    setTimeout(/** @type {Function} */ callback, /** @type {number} */ delay, /** @type {unknown[]} */ ...args) {
      const run = () => pending.delete(timer) && callback(...args);
      const timer = setTimeout(run, delay);
      pending.set(timer, run);
      return timer;
    },
    clearTimeout(/** @type {any} */ timer) {
      pending.delete(timer);
      clearTimeout(timer);
    },
  });
  window.requestAnimationFrame = (/** @type {Function} */ callback) => {
    wantsFrame = true;
    return requestAnimationFrame(callback);
  };
  try {
    await action();
    if (wantsFrame) await new Promise(requestAnimationFrame);
    for (let count = 0; count < MAX_TIMERS && pending.size > 0; count += 1) {
      pending.values().next().value?.();
      await new Promise(setImmediate);
    }
  } finally {
    Object.assign(globalThis, { setTimeout, clearTimeout });
    window.requestAnimationFrame = requestAnimationFrame;
  }
}
