// Runs before the page's own scripts. auic joins the modules into one script, so their top-level names must differ.

import { answerWith, close, cut, guard, letGo, respond, standInForTheAgent, write } from "./agent.js";
import { aimAt, buttonBeside, focusOn, guessPromptBox, numberOf, stateOf } from "./controls.js";
import { look } from "./look.js";
import { pause, settle, trackTimers, watchChanges } from "./settle.js";
import { flatTree, listedElement, trackShadowRoots } from "./tree.js";

/** @param {string} runtimeInfo */
export function install(runtimeInfo) {
  const page = /** @type {any} */ (window);
  const binding = page.auicTell;
  trackShadowRoots(watchChanges);
  watchChanges(document);
  trackTimers();
  standInForTheAgent((message) => binding(JSON.stringify(message)), runtimeInfo);

  const numberIfAny = (/** @type {Element | undefined} */ element) => (element ? numberOf(element) : null);
  const actions = {
    ...{ guard, letGo, respond, write, close, cut, answerWith },
    ...{ pause, settle, flatTree, stateOf, focusOn, aimAt, buttonBeside },
    look: () => look(guessPromptBox()),
    guessPromptBox: () => numberIfAny(guessPromptBox()),
    numberOfListed: (/** @type {number} */ index) => numberIfAny(listedElement(index)),
  };
  /** A lone surrogate, as in half an emoji, is not JSON that auic can read. @param {string} _ @param {unknown} value */
  const mend = (_, value) => (typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value);
  /** @param {keyof typeof actions} name @param {unknown[]} inputs */
  const act = async (name, inputs) => JSON.stringify((await Reflect.apply(actions[name], null, inputs)) ?? null, mend);
  Object.defineProperty(page, "auicDo", { value: act });
}
