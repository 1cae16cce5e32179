// Mounts the user's component, clicks on it, and notes which callbacks it calls.

import { takeComplaints } from "./complaints.js";
import { noteStrayError, throwStrayError } from "./errors.js";
import { takeNewFiles } from "./imports.js";
import { clickWithMouse, pressKey } from "./input.js";
import { copyOf } from "./json.js";
import { Page } from "./page.js";
import { withStatus } from "./statuses.js";
import { forgetPageTimers, renderWithoutDelay, withoutDelay } from "./timers.js";

/** @import { ElementAddress } from "./page.js" */
/** @import { State } from "./types.js" */

/** @typedef {{id: number, op: "render", first: boolean, status?: string, labels?: string[], props?: object}} RenderRequest */
/** @typedef {{id: number, op: "click", elements: ElementAddress[], keyboard?: boolean, renew?: boolean}} ClickRequest */
/** @typedef {{callback: string, args: unknown[], stale?: boolean}} CallbackCall */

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
const TAKES = { status: true, labels: true, keyboard: true, renew: true };

/** The user's component on a page. One fixture keeps one root, as a live page does, so that stale keys and memos show. */
export class View {
  #renderer;
  /** @type {{page: Page, root: ReactRoot} | undefined} */
  #mount;
  /** @type {CallbackCall[]} */
  #calls = [];
  /**
   * The same functions at each render, as a memoised component expects, until a click asks for new ones.
   * @type {Record<string, (...args: unknown[]) => void>}
   */
  #callbacks = {};
  /** What the spec adds to the props of the settings. */
  #specProps = {};
  /** The one that is shown. @type {State | undefined} */
  #state;

  /** @param {Renderer} renderer */
  constructor(renderer) {
    this.#renderer = renderer;
    this.#renewCallbacks();
  }

  #renewCallbacks() {
    for (const callback of CALLBACKS) {
      /** @param {...unknown} args */
      const own = (...args) => {
        this.#calls.push({ callback, args: args.map(copyAsJson), stale: own !== this.#callbacks[callback] || undefined });
      };
      this.#callbacks[callback] = own;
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
  async render(state, { first, status, labels, props = {} }) {
    if (first) {
      await this.#reset();
      this.#specProps = props;
    }
    if (status) return this.#renderMadeUp(withStatus(state, status));
    if (labels) {
      const reply = await this.#renderMadeUp(state, { labels: markers(labels) });
      if (!reply.tree) await this.#reset();
      await this.#show(state);
      this.#calls = [];
      return reply;
    }
    await this.#show(state);
    const { page } = this.#mounted();
    const loaded = { files: takeNewFiles() };
    return { html: page.html(), tree: page.tree(), calls: this.#calls.splice(0), complaints: takeComplaints(), takes: TAKES, loaded };
  }

  /**
   * No projection gave this state, and no host these props, so a view that throws on them is not at fault. It shows nothing.
   * @param {State | undefined} state
   * @param {object} [props]
   */
  async #renderMadeUp(state, props) {
    try {
      await this.#show(state, props).finally(throwStrayError);
      return { html: "", tree: this.#mounted().page.tree() };
    } catch {
      return { html: "" };
    } finally {
      takeComplaints();
    }
  }

  /** @param {State | undefined} state @param {object} [madeUpProps] */
  async #show(state, madeUpProps) {
    const { react, reactDom, component, props } = this.#renderer;
    const { root } = this.#mounted();
    this.#state = state;
    const view = react.createElement(component, { ...props, ...this.#specProps, ...madeUpProps, state, ...this.#callbacks });
    // A view with a lazy part may count on the app around it for this.
    const element = react.createElement(react.Suspense, { fallback: null, children: view });
    await renderWithoutDelay(() => reactDom.flushSync(() => root.render(element)));
  }

  /**
   * Clicks each element in turn, and gives the callbacks that each click fired.
   * @param {ClickRequest} request
   */
  async click({ elements: addresses, keyboard, renew }) {
    if (renew) {
      this.#renewCallbacks();
      await this.#show(this.#state);
      this.#calls = [];
    }
    // All are found first, since a click may change the DOM that the addresses refer to.
    let elements = this.#mounted().page.find(addresses);
    const before = this.#mounted().page.html();
    /** @type {string | undefined} */
    let withFewerButtons;
    const callsByElement = [];
    for (const index of addresses.keys()) {
      const element = elements[index];
      const wasUsable = isUsable(element);
      if (element) await (keyboard ? this.#press(/** @type {HTMLElement} */ (element)) : this.#click(element));
      callsByElement.push(this.#calls.splice(0));
      // The next button is tried on a new page, where it still works.
      if (wasUsable && !isUsable(element) && this.#mounted().page.html() !== before) {
        withFewerButtons ??= this.#mounted().page.html();
        await this.#reset();
        await this.#show(this.#state);
        this.#calls = [];
        elements = this.#mounted().page.find(addresses);
      }
    }
    const html = withFewerButtons ?? this.#mounted().page.html();
    return { calls: callsByElement, html, disables: withFewerButtons !== undefined, complaints: takeComplaints() };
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

/** @param {Element | undefined} element */
function isUsable(element) {
  return Boolean(element?.isConnected && !element.matches(":disabled, [aria-disabled=true]"));
}

/**
 * A `labels` prop in which each label reads `«NAME»`. The name says what form Lime's view takes it in.
 * @param {string[]} names
 */
function markers(names) {
  /** @param {string} name */
  const label = (name) => {
    const marker = `«${name}»`;
    if (name === "summaryLabels") return { sources: marker, actions: marker, artifacts: marker, evidence: marker };
    return name.endsWith("AriaLabel") ? marker : () => marker;
  };
  return Object.fromEntries(names.map((name) => [name, label(name)]));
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
