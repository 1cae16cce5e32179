// Where the reader is. It is all in the address, so a link, a reload and Back lead to the same place.

import { byId } from "./dom.js";

const KEYS = /** @type {const} */ (["fixture", "finding", "event", "failures", "cause", "rule", "owner", "search"]);
/** Browsers refuse an address that changes very often, as it would while a key is held. */
const CHANGES_PER_SECOND = 8;

/** @typedef {Record<(typeof KEYS)[number], string>} Route Numbers count from 1, and what is not set is empty. */

/** @type {Route} */
export const route = read();
/** @type {() => void} */
let draw = () => {};
/** @type {number[]} */
let recentChanges = [];
/** @type {ReturnType<typeof setTimeout> | undefined} */
let pendingChange;
/** @type {{page: number, list: number} | null} Where the place that Back has led to was scrolled. */
let savedScroll = null;

function read() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return /** @type {Route} */ (Object.fromEntries(KEYS.map((key) => [key, fields.get(key) ?? ""])));
}

/**
 * The address of the present place, with some changes.
 * @param {Partial<Route>} changes
 */
export function linkTo(changes) {
  const fields = Object.entries({ ...route, ...changes }).filter(([, value]) => value !== "");
  return `#${new URLSearchParams(fields)}`;
}

/**
 * Moves within the present place, which leaves no entry in the history.
 * @param {Partial<Route>} changes
 */
export function adjust(changes) {
  Object.assign(route, changes);
  saveAddress();
  draw();
}

function saveAddress() {
  clearTimeout(pendingChange);
  recentChanges = recentChanges.filter((time) => time > performance.now() - 1000);
  if (recentChanges.length >= CHANGES_PER_SECOND) {
    pendingChange = setTimeout(saveAddress, 100);
    return;
  }
  recentChanges.push(performance.now());
  history.replaceState(history.state, "", linkTo({}));
}

/** @param {() => void} listener */
export function follow(listener) {
  draw = listener;
  addEventListener("hashchange", () => {
    clearTimeout(pendingChange);
    Object.assign(route, read());
    savedScroll = history.state;
    draw();
  });
  // The browser would scroll before the place is drawn.
  history.scrollRestoration = "manual";
  addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")) history.replaceState({ page: scrollY, list: byId("list").scrollTop }, "");
  });
  draw();
}

/** To be called once a place is drawn. */
export function restoreScroll() {
  if (savedScroll) {
    scrollTo(0, savedScroll.page);
    byId("list").scrollTop = savedScroll.list;
  }
  savedScroll = null;
}
