// Mounts the user's component, clicks on it, and notes which callbacks it calls.

import { noteStrayError, throwStrayError } from "./errors.js";
import { takeNewFiles } from "./imports.js";
import { clickWithMouse, pressKey } from "./input.js";
import { copyOf } from "./json.js";
import { Page } from "./page.js";
import { withStatus } from "./statuses.js";
import { forgetPageTimers, renderWithoutDelay, withoutDelay } from "./timers.js";

/** @import { ElementAddress } from "./page.js" */
/** @import { State } from "./types.js" */

/** @typedef {{id: number, op: "render", first: boolean, status?: string, props?: object}} RenderRequest */
/** @typedef {{id: number, op: "click", elements: ElementAddress[], keyboard?: boolean}} ClickRequest */
/** @typedef {{callback: string, args: unknown[]}} CallbackCall */

// The parts of React and jsdom that we use.

/** @typedef {{window: BrowserWindow, react: React, reactDom: ReactDom, component: unknown, props: object}} Renderer */
/** @typedef {Window & typeof globalThis} BrowserWindow */
/** @typedef {{JSDOM: new (html: string, options: object) => {window: BrowserWindow}}} Jsdom */
/** @typedef {{createElement(component: unknown, props: object): unknown, Suspense: unknown}} React */
/** @typedef {{render(element: unknown): void, unmount(): void}} ReactRoot */

/**
 * @typedef {object} ReactDom
 * @property {(container: Element, options: {onUncaughtError(error: unknown): void}) => ReactRoot} createRoot
 * @property {(work: () => void) => void} flushSync
 */

const CALLBACKS = ["onResolveAction", "onSelectArtifactRef", "onSelectEvidenceRef", "onOpenSubagentThread"];
/** The props that the settings cannot give. */
export const OWN_PROPS = ["state", ...CALLBACKS];
/** The optional keys of `render` and `click` that are heeded. */
const TAKES = { status: true, keyboard: true };

/** The user's component on a page. One fixture keeps one root, as a live page does, so that stale keys and memos show. */
export class View {
  #renderer;
  /** @type {{page: Page, root: ReactRoot} | undefined} */
  #mount;
  /** @type {CallbackCall[]} */
  #calls = [];
  /**
   * The same functions at each render, as a memoised component expects.
   * @type {Record<string, (...args: unknown[]) => void>}
   */
  #callbacks = {};
  /** What the spec adds to the props of the settings. */
  #specProps = {};

  /** @param {Renderer} renderer */
  constructor(renderer) {
    this.#renderer = renderer;
    for (const callback of CALLBACKS) {
      this.#callbacks[callback] = (...args) => {
        this.#calls.push({ callback, args: args.map(copyAsJson) });
      };
    }
  }

  /** Unmounts what the last fixture left, and starts on an empty page. */
  async #reset() {
    const { window, reactDom } = this.#renderer;
    await withoutDelay(() => this.#mount?.root.unmount());
    this.#mount?.page.remove();
    forgetPageTimers();
    this.#calls = [];
    const page = new Page(window.document);
    this.#mount = { page, root: reactDom.createRoot(page.container, { onUncaughtError: noteStrayError }) };
  }

  /**
   * Shows a state. `calls` are the callbacks that fired although nothing was clicked.
   * @param {State | undefined} state
   * @param {RenderRequest} request
   */
  async render(state, { first, status, props = {} }) {
    if (first) {
      await this.#reset();
      this.#specProps = props;
    }
    if (status) return this.#renderMadeUp(withStatus(state, status));
    await this.#show(state);
    const { page } = this.#mounted();
    const loaded = { files: takeNewFiles() };
    return { html: page.html(), tree: page.tree(), calls: this.#calls.splice(0), takes: TAKES, loaded };
  }

  /**
   * No projection gave this state, so a view that throws on it is not at fault. It shows nothing.
   * @param {State | undefined} state
   */
  async #renderMadeUp(state) {
    try {
      await this.#show(state).finally(throwStrayError);
      return { html: "", tree: this.#mounted().page.tree() };
    } catch {
      return { html: "" };
    }
  }

  /** @param {State | undefined} state */
  async #show(state) {
    const { react, reactDom, component, props } = this.#renderer;
    const { root } = this.#mounted();
    const view = react.createElement(component, { ...props, ...this.#specProps, state, ...this.#callbacks });
    // A view with a lazy part may count on the app around it for this.
    const element = react.createElement(react.Suspense, { fallback: null, children: view });
    await renderWithoutDelay(() => reactDom.flushSync(() => root.render(element)));
  }

  /**
   * Clicks each element in turn, and gives the callbacks that each click fired.
   * @param {ClickRequest} request
   */
  async click({ elements: addresses, keyboard }) {
    const { page } = this.#mounted();
    // All are found first, since a click may change the DOM that the addresses refer to.
    const elements = page.find(addresses);
    const callsByElement = [];
    for (const element of elements) {
      if (element) await (keyboard ? this.#press(/** @type {HTMLElement} */ (element)) : this.#click(element));
      callsByElement.push(this.#calls.splice(0));
    }
    return { calls: callsByElement, html: page.html() };
  }

  /** @param {Element} element */
  async #click(element) {
    const { window } = this.#renderer;
    await withoutDelay(() => clickWithMouse(window, element));
  }

  /**
   * Tries Enter, and then Space if that called nothing.
   * @param {HTMLElement} element
   */
  async #press(element) {
    const { window } = this.#renderer;
    for (const key of /** @type {const} */ (["Enter", "Space"])) {
      if (this.#calls.length === 0) await withoutDelay(() => pressKey(window, element, key));
    }
  }

  #mounted() {
    if (!this.#mount) throw new Error("nothing has been rendered yet");
    return this.#mount;
  }
}

/**
 * A callback's argument as it is now. A DOM event has no JSON form.
 * @param {unknown} value
 * @returns {unknown}
 */
function copyAsJson(value) {
  try {
    return copyOf(value);
  } catch {
    return "[not JSON]";
  }
}
