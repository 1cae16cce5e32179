// The events that a browser sends for a click or a key. jsdom has no default actions for keys.

/** @import { BrowserWindow } from "./view.js" */

const CLICK_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];
const BUTTONS = "button, summary, input[type=button], input[type=submit], input[type=reset], input[type=image]";

/** Each key, with the elements that a browser clicks for it. */
const KEYS = {
  Enter: { key: "Enter", keyCode: 13, clicks: `${BUTTONS}, a[href]` },
  Space: { key: " ", keyCode: 32, clicks: `${BUTTONS}, input[type=checkbox], input[type=radio]` },
};

/**
 * @param {BrowserWindow} window
 * @param {Element} element
 */
export function clickWithMouse(window, element) {
  for (const type of CLICK_EVENTS) {
    if (element.closest(":disabled")) break;
    element.dispatchEvent(new window.MouseEvent(type, { bubbles: true, cancelable: true, detail: 1 }));
  }
}

/**
 * Moves the focus to the element, presses and releases the key, and moves the focus away.
 * @param {BrowserWindow} window
 * @param {HTMLElement} element
 * @param {keyof KEYS} code
 */
export function pressKey(window, element, code) {
  const { key, keyCode, clicks } = KEYS[code];
  /** @param {string} type */
  const send = (type) => {
    const charCode = type === "keypress" ? keyCode : 0;
    const init = { bubbles: true, cancelable: true, key, code, keyCode, charCode, which: keyCode };
    return element.dispatchEvent(new window.KeyboardEvent(type, init));
  };
  const click = () => {
    if (element.matches(clicks)) element.dispatchEvent(new window.MouseEvent("click", { bubbles: true, cancelable: true }));
  };

  element.focus();
  const isAllowed = send("keydown") && send("keypress");
  // Enter clicks on its way down, and Space on its way up.
  if (isAllowed && code === "Enter") click();
  if (send("keyup") && isAllowed && code === "Space") click();
  element.blur();
}
