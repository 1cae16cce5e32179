// What a person can see of the page: its text, its buttons, and the indicators by which it says how things stand.

import { canBeSeen, describeControl, isButton, shapeOf } from "./controls.js";
import { finishAnimations, onChanges } from "./settle.js";
import { childrenOf, elementsAround, elementsIn, holds, isSidePanel } from "./tree.js";

const INDICATOR_ROLES = ["alert", "alertdialog", "progressbar"];
/** One that floats is a toast. */
const NOTICES = "[role=status], [role=alert], [aria-live]:not([role=log])";

/**
 * @typedef {object} Snapshot
 * @property {string} text With a line for each block.
 * @property {string} mainText The same, without side panels and toasts, which may repeat some of this chat or another.
 * @property {string} floatingText The part that floats over the page, as a toast does.
 * @property {[string, string, string][]} indicators Each has a kind, a text and a slot.
 * @property {{number: number, name: string, icon: string, isDisabled: boolean}[]} buttons
 * @property {string[]} fields What its text boxes hold.
 * @property {string[]} code Handlers, scripts and styles, which no text from a stream may become.
 * @property {boolean} hasTextBox
 */

/** The code that the page has had at any moment since the first prompt. @type {Set<string>} */
const codeSoFar = new Set();

/** @param {MutationRecord[]} records */
function noteCode(records) {
  for (const { type, target, addedNodes } of records) {
    const added = [...addedNodes].flatMap((node) => (node instanceof Element ? [...elementsIn(node)] : []));
    if (type === "attributes" && target instanceof Element) added.push(target);
    for (const code of added.flatMap(codeIn)) codeSoFar.add(code);
  }
}

export const trackCode = () => onChanges(noteCode);

/** @param {Element | undefined} promptBox @returns {Snapshot} */
export function snapshot(promptBox) {
  finishAnimations();
  /** @type {Snapshot} */
  const seen = { text: "", mainText: "", floatingText: "", indicators: [], buttons: [], fields: [], code: [...codeSoFar], hasTextBox: Boolean(promptBox) };
  if (!document.body) return seen;
  read(document.body, { seen, promptBox, isAside: false, isFloating: false, isNotice: false, isInControl: false, depth: 0, slot: "" });
  for (const element of elementsIn(document.body)) {
    seen.code.push(...codeIn(element));
    const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
    if (isField && !["password", "hidden"].includes(element.type)) seen.fields.push(`${element.name || element.id}: ${element.value}`);
  }
  if (promptBox?.matches("[contenteditable]")) seen.fields.push(`${promptBox.id}: ${promptBox.textContent}`);
  return seen;
}

/** @typedef {{seen: Snapshot, promptBox: Element | undefined, isAside: boolean, isFloating: boolean, isNotice: boolean, isInControl: boolean, depth: number, slot: string}} Place */

/** @param {Element} element @param {Place} around */
function read(element, around) {
  const style = getComputedStyle(element);
  if (isHidden(element, style) || element === around.promptBox) return;
  const isBesideTheChat = () => !(around.promptBox && holds(element, around.promptBox));
  const isFloating = around.isFloating || (style.position === "fixed" && isBesideTheChat());
  const isNotice = around.isNotice || (element.matches(NOTICES) && isBesideTheChat());
  const isControl = isButton(element) || element.localName === "a";
  const depth = around.depth + 1;
  const slot = `${depth} ${element.localName} ${element.getAttribute("class") ?? ""}`;
  const place = { ...around, depth, slot, isFloating, isNotice, isAside: around.isAside || isSidePanel(element, around.promptBox), isInControl: around.isInControl || isControl };
  const isBlock = element.localName === "br" || !/^(inline|contents|ruby|math)/.test(style.display);

  if (style.visibility === "visible") noteIndicators(element, style, place);
  if (isBlock) addText("\n", place);
  for (const child of shownChildren(element, style)) {
    if (child instanceof Element) read(child, place);
    else if (child instanceof Text && style.visibility === "visible") readText(child.data, style, place);
  }
  if (isBlock) addText("\n", place);
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function isHidden(element, style) {
  if (style.display === "contents") return false;
  if (style.display === "none" || style.opacity === "0" || element.matches("textarea, select, noscript, title, desc, style, script")) return true;
  // Its overflow is that of the window, whatever its own size is.
  if (element === document.body) return false;
  const isTakenOut = ["absolute", "fixed"].includes(style.position);
  const isClipped = style.overflow !== "visible" || style.clip !== "auto" || style.clipPath !== "none";
  if (!isTakenOut && !isClipped) return false;
  // The usual ways to leave a copy for screen readers alone.
  const { width, height, right } = element.getBoundingClientRect();
  return (isClipped && (width <= 1 || height <= 1)) || (isTakenOut && right + scrollX < -100);
}

/** In the order in which they are read. @param {Element} element @param {CSSStyleDeclaration} style */
function shownChildren(element, style) {
  const children = childrenOf(element);
  if (element instanceof HTMLDetailsElement && !element.open) {
    return children.filter((child) => child.nodeName === "SUMMARY");
  }
  const isUpsideDown = style.display.includes("flex") && style.flexDirection === "column-reverse";
  return isUpsideDown ? children.reverse() : children;
}

/** @param {string} text @param {CSSStyleDeclaration} style @param {Place} place */
function readText(text, style, place) {
  addText(style.whiteSpace.startsWith("pre") ? text : text.replace(/\s+/g, " "), place);
  if (!text.trim() || place.isAside) return;
  place.seen.indicators.push(["word", text, place.slot]);
  if (place.isInControl) return;
  place.seen.indicators.push(["colour", style.color, ""]);
  const trailingOff = /(\p{L}+)\s?(…|\.\.\.)\s*$/u.exec(text.slice(-80));
  if (trailingOff) place.seen.indicators.push(["ellipsis", trailingOff[1], ""]);
}

/** @param {string} text @param {Place} place */
function addText(text, { seen, isAside, isFloating, isNotice }) {
  seen.text += text;
  if (isFloating) seen.floatingText += text;
  if (!isAside && !(isFloating && isNotice)) seen.mainText += text;
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Place} place */
function noteIndicators(element, style, { seen, promptBox, isAside, isInControl, slot }) {
  if (isButton(element) && canBeSeen(element)) {
    const button = describeControl(element);
    seen.buttons.push(button);
    if (!isAside) seen.indicators.push(["button", button.name, slot]);
  }
  if (isAside) return;
  const role = element.localName === "progress" ? "progressbar" : (element.getAttribute("role") ?? "");
  // An alert that is empty only waits to be filled.
  if (INDICATOR_ROLES.includes(role) && canBeSeen(element) && (role === "progressbar" || element.textContent?.trim())) {
    seen.indicators.push(["role", role, ""]);
  }
  if (element.ariaBusy === "true") seen.indicators.push(["role", "busy", ""]);
  if (element.localName === "svg" && canBeSeen(element)) {
    seen.indicators.push([isOnTheSendButton(element, promptBox) ? "send" : "icon", shapeOf(element), ""]);
  }
  if (!isInControl && [style.backgroundColor, borderColour(style)].some(isRed)) seen.indicators.push(["colour", "red", ""]);
  if (hasEndlessAnimation(element, style) && !isClippedAway(element)) seen.indicators.push(["animation", "", ""]);
}

/** @param {Element} icon @param {Element | undefined} promptBox */
function isOnTheSendButton(icon, promptBox) {
  const button = icon.closest("button");
  return button?.type === "submit" && button.form !== null && button.form === promptBox?.closest("form");
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function hasEndlessAnimation(element, style) {
  const spins = (/** @type {CSSStyleDeclaration} */ it) => it.animationName !== "none" && it.animationIterationCount.includes("infinite");
  const isDrawn = (/** @type {CSSStyleDeclaration} */ it) => it.content !== "none" && spins(it);
  return spins(style) || (element.childElementCount === 0 && ["::before", "::after"].some((it) => isDrawn(getComputedStyle(element, it))));
}

/** As all in a closed side panel is. What is scrolled out of sight upwards or downwards is not. @param {Element} element */
function isClippedAway(element) {
  const { left, right } = element.getBoundingClientRect();
  const isBeside = (/** @type {DOMRect} */ box) => box.width < 2 || left > box.right || right < box.left;
  const clips = (/** @type {Element} */ it) => getComputedStyle(it).overflowX !== "visible" && isBeside(it.getBoundingClientRect());
  return elementsAround(element).some(clips) || right < 0 || left > innerWidth;
}

/** @param {CSSStyleDeclaration} style */
const borderColour = (style) => (style.borderLeftWidth === "0px" ? "" : style.borderLeftColor);

/** @type {Map<string, number[]>} */
const channels = new Map();

/** Red, green, blue and alpha. A computed colour may be in any notation, such as `oklch()`. @param {string} colour */
function channelsOf(colour) {
  const canvas = channels.has(colour) ? null : new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (canvas) {
    canvas.fillStyle = colour || "transparent";
    canvas.fillRect(0, 0, 1, 1);
    channels.set(colour, [...canvas.getImageData(0, 0, 1, 1).data]);
  }
  return channels.get(colour) ?? [];
}

/** @param {string} colour */
function isRed(colour) {
  const [red, green, blue, alpha] = channelsOf(colour);
  return alpha > 0 && red - Math.max(green, blue) >= 10 && Math.abs(green - blue) < (red - green) / 2;
}

/** @param {Element} element */
function codeIn(element) {
  const code = ["script", "style"].includes(element.localName) ? [element.textContent ?? ""] : [];
  const isSandboxed = element instanceof HTMLIFrameElement && element.hasAttribute("sandbox") && !element.sandbox.contains("allow-same-origin");
  for (const { name, value } of element.attributes) {
    const isLink = ["href", "src", "action"].includes(name) && /^\s*javascript:/i.test(value);
    if (isLink || (name === "srcdoc" && !isSandboxed) || (name.startsWith("on") && name in element)) code.push(value);
  }
  return code.map((text) => text.trim().slice(0, 200)).filter((text) => text.length > 3);
}
