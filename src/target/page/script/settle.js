// Knows when the page has done all that it was going to do. Quiet alone is no sign: a throttle is quiet, and a clock never is.

const SHORT_TIMER = 300;
/** A longer chain of timers is a loop. */
const LONGEST_CHAIN = 5;
const IDLE_FRAMES = 3;
const LATE_FRAME = 200;
/** A longer timer is more likely to give up on something than to be part of a turn. */
const LATE_TIMER = 3000;

const real = {
  setTimeout: window.setTimeout.bind(window),
  setInterval: window.setInterval.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  cancelAnimationFrame: window.cancelAnimationFrame.bind(window),
  now: performance.now.bind(performance),
};
/** @type {Set<number>} */
const timers = new Set();
/** The frames that the page has asked for, each with the time at which it did. @type {Map<number, number>} */
const frames = new Map();
let lastFrameEnd = 0;
/** The short timers that `settle` does not wait for, with their delays. @type {Map<number, number>} */
const loops = new Map();
/** The longer timers that have been set since the first prompt. @type {Map<number, {due: number, run: () => void}>} */
const lateTimers = new Map();
let tracksLateTimers = false;
/** @type {Set<(records: MutationRecord[]) => void>} */
const listeners = new Set();
let chain = 0;
let changes = 0;
let textChanges = 0;

const observer = new MutationObserver((records) => {
  changes += 1;
  for (const listener of listeners) listener(records);
  if (records.some(({ type }) => type !== "attributes")) textChanges += 1;
});

/** @param {Node} root */
export function watchChanges(root) {
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
}

/** @param {(records: MutationRecord[]) => void} listener */
export function onChanges(listener) {
  listeners.add(listener);
}

export function trackLateTimers() {
  tracksLateTimers = true;
}

/** Runs the late timers now, in the order in which they are due. */
export async function runLateTimers() {
  for (const [id, { run }] of [...lateTimers].sort(([, a], [, b]) => a.due - b.due)) {
    // An earlier one may have cleared it.
    if (!lateTimers.has(id)) continue;
    real.clearTimeout(id);
    real.setTimeout(run);
    await pause(0);
  }
}

export function trackTimers() {
  /** @param {TimerHandler} handler @param {number} [delay] @param {...unknown} rest */
  const setTimeout = (handler, delay, ...rest) => {
    if (typeof handler !== "function") return real.setTimeout(handler, delay, ...rest);
    const link = chain + 1;
    const run = () => {
      timers.delete(id);
      lateTimers.delete(id);
      loops.delete(id);
      chain = link;
      // Not at once: a loop that awaits its timer sets the next one in a microtask.
      nextTask("user-blocking").then(() => (chain = 0));
      handler.apply(window, rest);
    };
    const id = real.setTimeout(run, delay);
    if (Number(delay) > SHORT_TIMER) {
      if (tracksLateTimers && Number(delay) <= LATE_TIMER) lateTimers.set(id, { due: real.now() + Number(delay), run });
      return id;
    }
    if (link <= LONGEST_CHAIN) timers.add(id);
    else loops.set(id, Number(delay) || 0);
    return id;
  };
  /** @param {TimerHandler} handler @param {number} [delay] @param {...unknown} rest */
  const setInterval = (handler, delay, ...rest) => {
    const id = real.setInterval(handler, delay, ...rest);
    if (!(Number(delay) > SHORT_TIMER)) loops.set(id, Number(delay) || 0);
    return id;
  };
  /** @param {number} id */
  const clearTimeout = (id) => {
    timers.delete(id);
    lateTimers.delete(id);
    loops.delete(id);
    real.clearTimeout(id);
  };
  /** @param {FrameRequestCallback} handler */
  const requestAnimationFrame = (handler) => {
    const id = real.requestAnimationFrame((time) => {
      frames.delete(id);
      handler(time);
      lastFrameEnd = real.now();
    });
    frames.set(id, real.now());
    return id;
  };
  /** @param {number} id */
  const cancelAnimationFrame = (id) => {
    frames.delete(id);
    real.cancelAnimationFrame(id);
  };
  Object.assign(window, { setTimeout, setInterval, clearTimeout, clearInterval: clearTimeout, requestAnimationFrame, cancelAnimationFrame });
}

/** In so many milliseconds each loop has had a turn. `null` if there is none. */
export const loopPeriod = () => (loops.size > 0 ? Math.ceil(Math.max(0, ...loops.values())) : null);

/** On a busy machine, the browser may keep a page waiting for seconds. The work of the frame before is no such wait. */
export const awaitsLateFrame = () => [...frames.values()].some((asked) => real.now() - Math.max(asked, lastFrameEnd) > LATE_FRAME);

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => real.setTimeout(resolve, milliseconds));

/** @param {"user-blocking" | "user-visible" | "background"} priority @returns {Promise<unknown>} */
export function nextTask(priority) {
  return /** @type {any} */ (window).scheduler.postTask(() => {}, { priority });
}

/** A page that is never idle would starve a task in the background. */
const idleMoment = () => Promise.race([nextTask("background").then(() => true), pause(100).then(() => false)]);
const nextFrame = () => Promise.race([new Promise(real.requestAnimationFrame), pause(100)]);

/**
 * Waits for at most so many milliseconds.
 * @param {number} limit
 * @returns {Promise<"quiet" | "restless" | "saturated">} `saturated` if the page had no moment without a change.
 */
export async function settle(limit) {
  const deadline = real.now() + limit;
  let hasPaused = false;
  let idleFrames = 0;
  do {
    const [changesBefore, textBefore] = [changes, textChanges];
    const isStill = (await idleMoment()) && (await idleMoment()) && changes === changesBefore;
    hasPaused ||= isStill;
    if (frames.size > 0 && idleFrames < IDLE_FRAMES) {
      await nextFrame();
      idleFrames = textChanges === textBefore ? idleFrames + 1 : 0;
    } else if (timers.size > 0) {
      await pause(4);
    } else if (isStill) {
      return "quiet";
    }
  } while (real.now() < deadline);
  return hasPaused ? "restless" : "saturated";
}

/** A fade would hide what is about to be there, and a colour on its way is no colour of the page's. */
export function finishAnimations() {
  for (const animation of document.getAnimations()) {
    // A longer one may be what takes a toast away, once a person has read it.
    const isShort = Number(animation.effect?.getComputedTiming().endTime) <= 2000;
    if (isShort && animation.playState === "running" && animation.playbackRate !== 0) animation.finish();
  }
}
