// Runs before the page's own scripts, and offers the actions that auic calls.

import { accessOf } from "./access.js";
import { aimAt, buttonBeside, centreOf, controlsNear, controlsOfEarlierTurns, elementNumbered, elementWithText, fieldWithText, findPromptBox, focusOn, guessPromptBox, hasFocusInAField, namePromptBox, numberOf, stateOf, textsAround } from "./controls.js";
import { countPreviews, deliverFile, offerFile, trackFileChoosers } from "./files.js";
import { layoutOf } from "./layout.js";
import { answerWith, askAboutEveryRequest, close, cut, letGo, respond, tryRequest, wrapFetch, wrapXhr, write } from "./requests.js";
import { awaitsLateFrame, loopPeriod, pause, runLateTimers, settle, trackLateTimers, trackTimers, watchChanges } from "./settle.js";
import { snapshot, trackCode } from "./snapshot.js";
import { toolsInScripts } from "./tools.js";
import { flatTree, listedElement, trackShadowRoots } from "./tree.js";

/** @param {(message: object) => void} tell @param {string} runtimeInfo */
export function install(tell, runtimeInfo) {
  trackShadowRoots(watchChanges);
  watchChanges(document);
  trackTimers();
  trackFileChoosers();
  wrapFetch(tell, runtimeInfo);
  wrapXhr(tell);

  const beforeTyping = () => {
    askAboutEveryRequest();
    trackLateTimers();
    trackCode();
  };
  const numberIfAny = (/** @type {Element | undefined} */ element) => (element ? numberOf(element) : null);
  const actions = {
    ...{ letGo, respond, write, close, cut, answerWith, tryRequest, beforeTyping },
    ...{ pause, settle, awaitsLateFrame, loopPeriod, runLateTimers, flatTree, stateOf, focusOn, aimAt, buttonBeside, textsAround },
    ...{ centreOf, controlsNear, controlsOfEarlierTurns, hasFocusInAField, namePromptBox, offerFile, deliverFile, countPreviews, toolsInScripts },
    accessOf: (/** @type {number | null} */ promptBox) => accessOf(elementNumbered(promptBox)),
    elementWithText: (/** @type {string} */ text) => numberIfAny(elementWithText(text)),
    fieldWithText: (/** @type {string} */ text) => numberIfAny(fieldWithText(text)),
    snapshot: () => snapshot(findPromptBox()),
    layoutOf: (/** @type {string} */ firstWord, /** @type {string} */ lastWord) => layoutOf(firstWord, lastWord, findPromptBox()),
    guessPromptBox: () => numberIfAny(guessPromptBox()),
    numberOfListed: (/** @type {number} */ index) => numberIfAny(listedElement(index)),
  };
  /** A lone surrogate, as in half an emoji, is not JSON that auic can read. @param {string} _ @param {unknown} value */
  const wellFormed = (_, value) => (typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value);
  /** @param {keyof typeof actions} name @param {unknown[]} inputs */
  const act = async (name, inputs) => JSON.stringify((await Reflect.apply(actions[name], null, inputs)) ?? null, wellFormed);
  Object.defineProperty(window, "auicDo", { value: act });
}
