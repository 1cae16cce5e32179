// Where the newest turn stands on the screen.

import { childrenOf, elementsAround, elementsIn, holds, isSidePanel } from "./tree.js";

/** A shorter text is too likely to be a label that sticks out on purpose. */
const SHORTEST_WIDE_TEXT = 60;
/** How far a text may stick out, in pixels. Spaces at the end of a line do. */
const TOLERANCE = 20;

/**
 * Each place is in pixels below the top of the view. `null` if the page does not show both words.
 * @param {string} firstWord Of the prompt. @param {string} lastWord Of the answer. @param {Element | undefined} promptBox
 */
export function layoutOf(firstWord, lastWord, promptBox) {
  const texts = [...elementsIn(document.body)].flatMap(childrenOf).filter((node) => node instanceof Text);
  const [prompt, end] = [firstWord, lastWord].map((word) => texts.findLast((text) => text.data.includes(word) && isInTheChat(text, promptBox)));
  if (!prompt || !end) return null;
  const { top, bottom } = viewAround(end);
  const isWide = (/** @type {Text} */ text) => text.length >= SHORTEST_WIDE_TEXT && isInTheChat(text, promptBox) && runsOut(text, prompt, end);
  const isAfterThePrompt = (/** @type {Text} */ text) => !(prompt.compareDocumentPosition(text) & Node.DOCUMENT_POSITION_PRECEDING);
  return {
    viewHeight: bottom - top,
    prompt: boxOf(prompt).top - top,
    end: boxOf(end).bottom - top,
    middle: { x: (boxOf(end).left + boxOf(end).right) / 2, y: (top + bottom) / 2 },
    tooWide: texts.filter(isAfterThePrompt).find(isWide)?.data ?? null,
  };
}

/** @param {Text} text */
function boxOf(text) {
  const range = new Range();
  range.selectNode(text);
  return range.getBoundingClientRect();
}

/** Neither in a side panel, nor hidden, nor for screen readers alone. @param {Text} text @param {Element | undefined} promptBox */
function isInTheChat(text, promptBox) {
  const isLeftOut = (/** @type {Element} */ it) => isSidePanel(it, promptBox) || (it.clientWidth === 1 && it.clientHeight <= 1);
  return boxOf(text).width > 0 && !elementsAround(text).some(isLeftOut);
}

/** The part of the window in which a text can be seen. @param {Text} text */
function viewAround(text) {
  const clips = (/** @type {Element} */ it) => !it.matches("html, body") && getComputedStyle(it).overflowY !== "visible";
  const boxes = elementsAround(text).filter(clips).map((it) => it.getBoundingClientRect());
  // A box that is as high as its text clips nothing, wherever it is.
  const views = boxes.filter((it) => it.top < innerHeight && it.bottom > 0);
  return { top: Math.max(0, ...views.map((it) => it.top)), bottom: Math.min(innerHeight, ...views.map((it) => it.bottom)) };
}

/**
 * A block of code may scroll sideways by itself, but not the whole conversation.
 * @param {Text} text @param {Text} prompt @param {Text} end
 */
function runsOut(text, prompt, end) {
  const scrollsAlone = (/** @type {Element} */ it) => {
    const { overflowX, textOverflow } = getComputedStyle(it);
    return textOverflow === "ellipsis" || (["auto", "scroll"].includes(overflowX) && !(holds(it, prompt) && holds(it, end)));
  };
  const blocks = elementsAround(text).filter((it) => !["inline", "contents"].includes(getComputedStyle(it).display));
  const scroller = blocks.findLastIndex(scrollsAlone);
  const { right } = scroller < 0 ? boxOf(text) : blocks[scroller].getBoundingClientRect();
  return blocks.slice(scroller + 1).some((it) => right > it.getBoundingClientRect().right + TOLERANCE);
}
