// What a person can type in and press. auic knows an element by a number that stays its own.

import { finishAnimations } from "./settle.js";
import { childrenOf, elementsAround, elementsIn, focusedElement, holds, isSidePanel } from "./tree.js";

const PROMPT_WORDS = /message|ask|say|prompt|chat|消息|提问|问题|对话|聊/i;
const SEARCH_WORDS = /(?<!re)search|filter|搜索|查找|筛选/i;

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** @type {WeakRef<Element>[]} */
const numbered = [];

/** @param {Element} element */
export function numberOf(element) {
  if (!numbers.has(element)) numbers.set(element, numbered.push(new WeakRef(element)) - 1);
  return /** @type {number} */ (numbers.get(element));
}

/** @param {number | null} number */
export const elementNumbered = (number) => numbered[number ?? -1]?.deref();

/** An element, and then those around it. @param {number | null} number */
function lineageOf(number) {
  const element = elementNumbered(number);
  return element ? [element, ...elementsAround(element)] : [];
}

/** @param {Element} element */
export function canBeSeen(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

/** @param {Element} element */
function isDisabled(element) {
  return element.matches(":disabled, [aria-disabled=true]") || element.closest("[inert]") !== null;
}

/** @param {Element} element */
export function isButton(element) {
  return element.matches("button, [role=button], input[type=button], input[type=submit]");
}

/** @param {Element} element */
export function nameOf(element) {
  const text = element instanceof HTMLInputElement ? element.value : wordsIn(element);
  const labels = (element.ariaLabelledByElements ?? []).map((it) => it.textContent).join(" ");
  const picture = element.querySelector("[aria-label], [alt], svg > title");
  const ofPicture = picture && (picture.ariaLabel ?? picture.getAttribute("alt") ?? picture.textContent);
  const names = [labels, element.getAttribute("aria-label"), /** @type {HTMLButtonElement} */ (element).labels?.[0]?.textContent, text, ofPicture, element.getAttribute("title")];
  return (names.find((name) => name?.trim()) ?? "").trim().replace(/\s+/g, " ");
}

/** What is drawn in two boxes, such as a tool's name and its status, is two words. @param {Node} node @returns {string} */
function wordsIn(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  const { display } = getComputedStyle(node);
  if (display === "none") return "";
  const text = childrenOf(node).map(wordsIn).join("");
  return ["inline", "contents"].includes(display) ? text : ` ${text} `;
}

/** A box in a form with a password is for signing in, and is left out. @param {Element} element */
function isTextBox(element) {
  if (element instanceof HTMLInputElement) {
    return ["text", "search"].includes(element.type) && !element.form?.querySelector("input[type=password]");
  }
  return element.matches("textarea, [role=textbox], [contenteditable]:not([contenteditable=false])");
}

/** @param {Element} box */
function score(box) {
  const words = ["placeholder", "data-placeholder", "aria-label", "name", "id", "type"].map((name) => box.getAttribute(name)).join(" ");
  const isForPrompts = PROMPT_WORDS.test(words);
  return (box.localName === "input" ? 0 : 2) + (isForPrompts ? 2 : 0) - (SEARCH_WORDS.test(words) ? 5 : 0);
}

/** The number of the box that the user's settings name. @type {number | null} */
let namedPromptBox = null;

/** @param {number} number */
export function namePromptBox(number) {
  namedPromptBox = number;
}

export function findPromptBox() {
  const named = elementNumbered(namedPromptBox);
  return named?.isConnected ? named : guessPromptBox();
}

/** The likeliest box for a prompt. The lowest on the screen wins a tie. */
export function guessPromptBox() {
  const boxes = [...elementsIn(document.documentElement)].filter((element) => isTextBox(element) && canBeSeen(element));
  const bottom = (/** @type {Element} */ box) => box.getBoundingClientRect().bottom;
  boxes.sort((a, b) => score(b) - score(a) || bottom(b) - bottom(a));
  return boxes.find((box) => score(box) >= -1);
}

/** @param {number} number */
export function stateOf(number) {
  const element = elementNumbered(number);
  if (!element?.isConnected || !canBeSeen(element)) return { usability: "hidden", text: "" };
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const isLocked = isField ? element.readOnly : element.getAttribute("contenteditable") === "false";
  return { usability: isDisabled(element) || isLocked ? "disabled" : "ready", text: isField ? element.value : element.textContent };
}

/** Selects all that the box holds, so that typing replaces it. Gives whether it has the focus. @param {number} number */
export function focusOn(number) {
  const box = elementNumbered(number);
  if (!(box instanceof HTMLElement)) return false;
  box.focus();
  if (box instanceof HTMLInputElement || box instanceof HTMLTextAreaElement) box.select();
  else if (box.textContent) getSelection()?.selectAllChildren(box);
  return box.matches(":focus-within");
}

/** Scrolls to an element, and gives its middle. @param {number} number */
export function centreOf(number) {
  const element = elementNumbered(number);
  if (!element) return null;
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

/** The places on a control that are tried, as shares of its width and height. */
const PLACES = [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.2], [0.5, 0.8]];

/** What is uppermost at a point, in the tree of this element. @param {Element} element @param {{x: number, y: number}} point */
function uppermostAt(element, { x, y }) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return element.isConnected ? root.elementFromPoint(x, y) : null;
}

/** A point at which the mouse reaches an element. @param {Element} element */
function pointInReach(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const points = PLACES.map(([across, down]) => ({ x: left + width * across, y: top + height * down }));
  return points.find((point) => element.contains(uppermostAt(element, point)));
}

/**
 * Where to click an element with the mouse. If it is all under something that a person would close, or the page has
 * just drawn it anew, it is clicked here and now.
 * @param {number} number
 * @returns {{inReach: object} | {covered: object} | "done"}
 */
export function aimAt(number) {
  const [element, centre] = [elementNumbered(number), centreOf(number)];
  if (!element || !centre) return "done";
  const inReach = pointInReach(element);
  if (inReach) return { inReach };
  const cover = uppermostAt(element, centre);
  if (getComputedStyle(element).pointerEvents === "none" || (cover && !canBeClosed(cover, element))) return { covered: centre };
  element.dispatchEvent(new MouseEvent("click", { bubbles: true, composed: true, cancelable: true }));
  return "done";
}

/**
 * Whether what lies over a control may be a toast or a dialog, or is the backdrop of one. The prompt box is none of these.
 * @param {Element} cover @param {Element} control
 */
function canBeClosed(cover, control) {
  const promptBox = findPromptBox();
  const isApart = (/** @type {Element} */ it) => !holds(it, control) && !(promptBox && holds(it, promptBox));
  const layer = [cover, ...elementsAround(cover)].findLast((it) => !holds(it, control));
  if (!layer || !isApart(layer)) return false;
  const hasContent = (/** @type {Element} */ it) => canBeSeen(it) && (isButton(it) || it.localName === "iframe" || wordsIn(it).trim() !== "");
  const mayBeDialog = (/** @type {Element} */ it) => it === layer.nextElementSibling || it.matches("dialog, [role$=dialog]");
  const dialogs = [...elementsIn(document.documentElement)].filter((it) => mayBeDialog(it) && isApart(it) && pointInReach(it));
  return [layer, ...dialogs].some((it) => [...elementsIn(it)].some(hasContent));
}

/** The button that would submit the form around a box, or else the last button near it. @param {number} number */
export function buttonBeside(number) {
  for (const around of lineageOf(number).slice(1, 5)) {
    const buttons = [...elementsIn(around)].filter((it) => isButton(it) && canBeSeen(it) && !isDisabled(it));
    const button = buttons.find((it) => it.matches("[type=submit]")) ?? buttons.at(-1);
    if (button) return numberOf(button);
  }
  return null;
}

/** The text of each element around a control, from the nearest outwards. @param {number} number */
export function textsAround(number) {
  return lineageOf(number).slice(0, 12).map((it) => wordsIn(it).slice(-4000));
}

const isControl = (/** @type {Element} */ it) => isButton(it) || it.matches("a[href], [role=link], [role=menuitem]");

/** The buttons and links that can be seen: the nearest to an element first, and else the last first. @param {number | null} number */
export function controlsNear(number) {
  finishAnimations();
  const all = [...elementsIn(document.documentElement)].filter((it) => isControl(it) && canBeSeen(it)).reverse();
  /** @type {Set<Element>} */
  const sorted = new Set();
  for (const around of lineageOf(number)) {
    for (const control of all) if (holds(around, control)) sorted.add(control);
  }
  return [...new Set([...sorted, ...all])].map(describeControl);
}

/** @param {Element} control */
export function describeControl(control) {
  const name = nameOf(control);
  const hint = ["id", "class", "data-testid"].map((it) => control.getAttribute(it)).join(" ");
  return { number: numberOf(control), name, icon: name ? "" : shapeOf(control), hint: name ? "" : hint, isDisabled: isDisabled(control) };
}

/** Icons have no names, but two with the same lines are the same. @param {Element} icon */
export function shapeOf(icon) {
  const lines = [...icon.querySelectorAll("*")].map((part) => part.localName + (part.getAttribute("d") ?? part.getAttribute("href") ?? ""));
  return lines.join().slice(0, 200);
}

const squeezed = (/** @type {string | null} */ text) => (text ?? "").replace(/\s+/g, "");

/** The innermost element of the last that show a text. One in a side panel is taken only if there is no other. @param {string} text */
export function elementWithText(text) {
  const shows = (/** @type {Element} */ it) => squeezed(it.textContent).includes(squeezed(text)) && !isTextBox(it) && canBeSeen(it);
  const all = squeezed(text) ? [...elementsIn(document.documentElement)].filter(shows) : [];
  const innermost = all.filter((it, index) => !all[index + 1] || !holds(it, all[index + 1]));
  const promptBox = findPromptBox();
  return innermost.findLast((it) => ![it, ...elementsAround(it)].some((around) => isSidePanel(around, promptBox))) ?? innermost.at(-1);
}

/** The buttons and links between the first prompt that is shown and the newest. @param {string[]} prompts */
export function controlsOfEarlierTurns(prompts) {
  const all = [...elementsIn(document.documentElement)];
  const places = prompts.map(elementWithText).map((it) => (it ? all.indexOf(it) : -1));
  const newest = Math.max(places.at(-1) ?? 0, 0);
  return all.slice(Math.min(newest, ...places.filter((it) => it >= 0)), newest).filter(isControl).map(numberOf);
}

/** @param {string} text */
export function fieldWithText(text) {
  const boxes = [...elementsIn(document.documentElement)].filter((it) => isTextBox(it) && canBeSeen(it));
  return boxes.find((it) => squeezed(stateOf(numberOf(it)).text).includes(squeezed(text)));
}

export function hasFocusInAField() {
  return focusedElement()?.matches(":read-write") ?? false;
}
