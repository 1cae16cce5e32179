// Runs before the page's own scripts. auic joins the modules into one script, so their top-level names must differ.

import { answerWith, close, cut, letGo, respond, standInForTheAgent, write } from "./agent.js";
import { aimAt, buttonBeside, focusOn, guessPromptBox, numberOf, stateOf } from "./controls.js";
import { look } from "./look.js";
import { loopPeriod, pause, settle, trackTimers, watchChanges } from "./settle.js";
import { flatTree, listedElement, trackShadowRoots } from "./tree.js";

/** @param {(message: object) => void} tell @param {string} runtimeInfo */
export function install(tell, runtimeInfo) {
  trackShadowRoots(watchChanges);
  watchChanges(document);
  trackTimers();
  standInForTheAgent(tell, runtimeInfo);

  const numberIfAny = (/** @type {Element | undefined} */ element) => (element ? numberOf(element) : null);
  const actions = {
    ...{ letGo, respond, write, close, cut, answerWith },
    ...{ pause, settle, loopPeriod, flatTree, stateOf, focusOn, aimAt, buttonBeside },
    look: () => look(guessPromptBox()),
    guessPromptBox: () => numberIfAny(guessPromptBox()),
    numberOfListed: (/** @type {number} */ index) => numberIfAny(listedElement(index)),
  };
  /** A lone surrogate, as in half an emoji, is not JSON that auic can read. @param {string} _ @param {unknown} value */
  const mend = (_, value) => (typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value);
  /** @param {keyof typeof actions} name @param {unknown[]} inputs */
  const act = async (name, inputs) => JSON.stringify((await Reflect.apply(actions[name], null, inputs)) ?? null, mend);
  Object.defineProperty(window, "auicDo", { value: act });
}
