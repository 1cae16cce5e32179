// Makes this process look like a browser to React and to the user's components.

import { noteStrayError } from "./errors.js";
import { addMissingFeatures } from "./features.js";
import { installFrames } from "./timers.js";

/** @import { BrowserWindow, Jsdom } from "./view.js" */

/** Node has its own of these, which do not work with jsdom's elements and events. */
const REPLACED_GLOBALS = [
  "navigator",
  "Event",
  "CustomEvent",
  "MessageEvent",
  "EventTarget",
  "FormData",
  "localStorage",
  "sessionStorage",
];
/** A window inherits these, and they need it as their `this`. */
const EVENT_METHODS = ["addEventListener", "removeEventListener", "dispatchEvent"];

/**
 * Opens an empty page, and makes the members of its window globals.
 * @param {Jsdom} jsdom
 * @returns {BrowserWindow}
 */
export function openWindow({ JSDOM }) {
  const { window } = new JSDOM("<!doctype html><body>", { url: "http://localhost/", pretendToBeVisual: true });
  acceptNodeSignals(window);
  addMissingFeatures(window);
  installFrames(window);
  for (const name of EVENT_METHODS) Reflect.set(window, name, Reflect.get(window, name).bind(window));

  const lacking = Object.getOwnPropertyNames(window).filter((name) => !(name in globalThis) && !name.startsWith("_"));
  for (const name of [...lacking, ...REPLACED_GLOBALS]) {
    Object.defineProperty(globalThis, name, {
      configurable: true,
      get: () => Reflect.get(window, name),
      set(value) {
        Reflect.set(window, name, value);
      },
    });
  }
  // What an event handler throws comes here, and not to whoever dispatched the event.
  window.addEventListener("error", (event) => {
    event.preventDefault();
    noteStrayError(event.error);
  });
  return window;
}

/**
 * `AbortController` stays Node's, since Node's own functions take no other. jsdom is taught to take it too.
 * @param {BrowserWindow} window
 */
function acceptNodeSignals({ EventTarget: { prototype } }) {
  const add = prototype.addEventListener;
  prototype.addEventListener = function (type, listener, options) {
    if (typeof options !== "object" || !(options?.signal instanceof AbortSignal)) {
      return add.call(this, type, listener, options);
    }
    const { signal, ...others } = options;
    if (signal.aborted) return;
    add.call(this, type, listener, others);
    signal.addEventListener("abort", () => this.removeEventListener(type, listener, others));
  };
}
