// Gives the page a file, as if the person had chosen it.

import { canBeSeen } from "./controls.js";
import { childrenOf, elementsIn } from "./tree.js";

/** One blue pixel. */
const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPj/HwADBwIAMCbHYQAAAABJRU5ErkJggg==";

/** The file that the page gets when it next asks the person to choose one. @type {File | null} */
let offered = null;

/** A page may make its file input only when its button is pressed, and never put it in the document. */
export function trackFileChoosers() {
  for (const method of /** @type {const} */ (["click", "showPicker"])) {
    const real = HTMLInputElement.prototype[method];
    HTMLInputElement.prototype[method] = function () {
      if (this.type === "file" && offered) setTimeout(() => fill(this));
      else real.call(this);
    };
  }
}

/** @param {string} name */
export function offerFile(name) {
  const isPicture = name.endsWith(".png");
  const content = isPicture ? Uint8Array.from(atob(PICTURE), (letter) => letter.charCodeAt(0)) : `This is ${name}.`;
  offered = new File([content], name, { type: isPicture ? "image/png" : "text/plain" });
}

/** Puts the file in an input, unless the page has asked for it. Gives whether the page has it. */
export function deliverFile() {
  const inputs = [...elementsIn(document.body)].filter((it) => it instanceof HTMLInputElement);
  for (const input of inputs) if (input.type === "file") fill(input);
  return offered === null;
}

/** How many elements may stand for an attachment: a preview, or its name. @param {string} name */
export function countPreviews(name) {
  const names = (/** @type {Element} */ it) => [...childrenOf(it).map((node) => node.nodeValue), it.getAttribute("title"), it.ariaLabel].some((text) => text?.includes(name));
  const isFilled = (/** @type {Element} */ it) => it instanceof HTMLInputElement && Boolean(it.files?.length);
  return [...elementsIn(document.body)].filter((it) => (it.localName === "img" || names(it) || isFilled(it)) && canBeSeen(it)).length;
}

/** @param {HTMLInputElement} input */
function fill(input) {
  if (!offered || input.disabled || !accepts(input, offered)) return;
  const transfer = new DataTransfer();
  transfer.items.add(offered);
  offered = null;
  input.files = transfer.files;
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
}

/** @param {HTMLInputElement} input @param {File} file */
function accepts({ accept }, { name, type }) {
  const fits = (/** @type {string} */ kind) => (kind.startsWith(".") ? name.endsWith(kind) : type.startsWith(kind.replace(/\*.*/, "")));
  return accept.split(",").some((kind) => fits(kind.trim()));
}
