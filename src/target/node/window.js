// Makes this process look like a browser to React and to the user's components.

import { noteStrayError } from "./errors.js";

/** @import { BrowserWindow, Jsdom } from "./view.js" */

/** Node has its own of these, which jsdom's elements do not take. */
const REPLACED_GLOBALS = ["navigator", "Event", "CustomEvent"];

/**
 * Opens an empty page, and makes the members of its window globals.
 * @param {Jsdom} jsdom
 * @returns {BrowserWindow}
 */
export function openWindow({ JSDOM }) {
  const { window } = new JSDOM("<!doctype html><body>", { url: "http://localhost/", pretendToBeVisual: true });
  const lacking = Object.getOwnPropertyNames(window).filter((name) => !(name in globalThis) && !name.startsWith("_"));
  for (const name of [...lacking, ...REPLACED_GLOBALS]) {
    Object.defineProperty(globalThis, name, { configurable: true, get: () => Reflect.get(window, name), set() {} });
  }
  // What an event handler throws comes here, and not to whoever dispatched the event.
  window.addEventListener("error", (event) => {
    event.preventDefault();
    noteStrayError(event.error);
  });
  return window;
}
