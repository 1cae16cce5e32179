// What the page offers to someone who uses a screen reader or the keyboard alone.

import { buttonBeside, canBeSeen, isButton, nameOf, numberOf } from "./controls.js";
import { onChanges } from "./settle.js";
import { elementsIn, focusedElement } from "./tree.js";

const LIVE_REGIONS = "[aria-live=polite], [aria-live=assertive], :is([role=log], [role=status], [role=alert], output):not([aria-live=off])";

/** What a screen reader has been given to say since `accessOf` was last called. @type {Set<string>} */
const announced = new Set();
let isListening = false;

/** @param {Element | undefined} promptBox */
export function accessOf(promptBox) {
  if (!isListening) listen();
  const unnamed = [...elementsIn(document.body)].filter((it) => isButton(it) && canBeSeen(it) && !/\p{L}|\d/u.test(nameOf(it)) && !it.closest("[aria-hidden=true]"));
  const beside = promptBox ? buttonBeside(numberOf(promptBox)) : null;
  const access = {
    announced: [...announced],
    hasFocus: focusedElement() !== null,
    isPromptBoxUnnamed: promptBox !== undefined && !hasName(promptBox),
    isButtonBesideUnnamed: unnamed.some((it) => numberOf(it) === beside),
    unnamedButtons: unnamed.length,
  };
  announced.clear();
  return access;
}

function listen() {
  isListening = true;
  onChanges((records) => {
    for (const { type, target, addedNodes } of records) {
      // A live region may be added, or shown, with its text already in it.
      const regions = [...addedNodes, ...(type === "attributes" ? [target] : [])].filter((it) => it instanceof Element);
      for (const region of regions.flatMap((it) => [...elementsIn(it)])) {
        if (region.matches(LIVE_REGIONS) && (type !== "attributes" || region === target)) announce(region);
      }
      if (elementOf(target)?.closest(LIVE_REGIONS)) (type === "characterData" ? [target] : [...addedNodes]).forEach(announce);
    }
  });
  for (const prototype of /** @type {any[]} */ ([Document.prototype, Element.prototype])) {
    prototype.ariaNotify &&= (/** @type {unknown} */ text) => void announced.add(String(text));
  }
}

const elementOf = (/** @type {Node} */ node) => (node instanceof Element ? node : node.parentElement);

/** @param {Node} node */
function announce(node) {
  const [element, text] = [elementOf(node), node.textContent?.trim().slice(0, 200)];
  if (text && element && !element.closest("[aria-hidden=true], [hidden]")) announced.add(text);
}

/** An editor may keep its placeholder on a paragraph inside it. @param {Element} box */
function hasName(box) {
  const attributes = ["aria-label", "aria-labelledby", "aria-placeholder", "placeholder", "data-placeholder", "title"];
  const hasLabel = "labels" in box && /** @type {NodeList} */ (box.labels).length > 0;
  return hasLabel || attributes.some((name) => box.getAttribute(name)?.trim()) || box.querySelector("[data-placeholder]") !== null;
}
