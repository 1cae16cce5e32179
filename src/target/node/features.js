// What browsers have and jsdom lacks. With no layout there is nothing to scroll, measure or observe, so these do little.

/** @import { BrowserWindow } from "./view.js" */

const nothing = () => {};

/** Stands for an observer of sizes or of what is in view. It never reports. */
class IdleObserver {
  observe() {}
  unobserve() {}
  disconnect() {}
  takeRecords() {
    return [];
  }
}

/**
 * Adds only what this version of jsdom does not have.
 * @param {BrowserWindow} window
 */
export function addMissingFeatures(window) {
  addMissing(window, {
    ResizeObserver: IdleObserver,
    IntersectionObserver: IdleObserver,
    PointerEvent: window.MouseEvent,
    /** @param {string} media */
    matchMedia: (media) =>
      Object.assign(new window.EventTarget(), { media, matches: false, addListener: nothing, removeListener: nothing }),
    /** @param {(deadline: IdleDeadline) => void} callback */
    requestIdleCallback: (callback) => window.setTimeout(callback, 1, { didTimeout: false, timeRemaining: () => 50 }),
    /** @param {number} handle */
    cancelIdleCallback: (handle) => window.clearTimeout(handle),
  });
  // jsdom's own print that they are not implemented.
  Object.assign(window, { scroll: nothing, scrollBy: nothing, scrollTo: nothing });
  addMissing(window.navigator, { clipboard: { readText: async () => "", writeText: async () => {} } });
  addMissing(window.Element.prototype, {
    scroll: nothing,
    scrollBy: nothing,
    scrollTo: nothing,
    scrollIntoView: nothing,
    setPointerCapture: nothing,
    releasePointerCapture: nothing,
    hasPointerCapture: () => false,
    getAnimations: () => [],
  });
  addMissing(window.HTMLDialogElement.prototype, { show: openDialog, showModal: openDialog, close: closeDialog });
}

/** @this {HTMLDialogElement} */
function openDialog() {
  this.setAttribute("open", "");
}

/** @this {HTMLDialogElement} */
function closeDialog() {
  this.removeAttribute("open");
}

/**
 * @param {object} target
 * @param {object} members
 */
function addMissing(target, members) {
  for (const [name, member] of Object.entries(members)) {
    if (!(name in target)) Reflect.set(target, name, member);
  }
}
