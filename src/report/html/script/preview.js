// The rendered UI. It lives in a frame that may run no script, and that never navigates, so it leaves no history.

import { suite } from "./data.js";
import { byId, centre, make } from "./dom.js";

/** @import { Trace } from "./trace.js" */
/** @import { Track } from "./track.js" */

const MAIN_LISTS = ["messages", "timeline"];
const SCROLLING = ".agent-ui-main, .agent-message-parts, .agent-process-timeline, .agent-ui-sidecar";
/** How many of the reference's items are shown on each side of the one that was touched. */
const PREVIEW_REACH = 10;

/** The second shows the reference beside the target. */
const frames = ["preview", "reference-preview"].map(loaded);

/**
 * @param {string} id
 * @returns {Promise<Document>}
 */
function loaded(id) {
  const frame = /** @type {HTMLIFrameElement} */ (document.getElementById(id));
  return new Promise((resolve) => {
    const done = () => frame.contentDocument?.URL === "about:srcdoc" && resolve(frame.contentDocument);
    frame.addEventListener("load", done);
    if (frame.contentDocument?.readyState === "complete") done();
  });
}

export async function setUpPreview() {
  for (const page of await Promise.all(frames)) {
    page.head.append(make("style", {}, suite.previewStyle));
    // A link of the target's would take the frame elsewhere.
    page.addEventListener("click", (event) => event.preventDefault());
  }
}

/**
 * @param {Trace} trace
 * @param {number} step
 * @param {boolean} isAboutTheView The chosen finding is, so the reference's view is worth the room.
 */
export async function drawPreviews(trace, step, isAboutTheView) {
  const [{ body }, beside] = await Promise.all(frames);
  const view = trace.targetViews.get(step) ?? [];
  const showsBoth = isAboutTheView && view.length > 0;
  byId("panes").classList.toggle("two-views", showsBoth);
  byId("renderer").textContent = `The UI, as ${view.length > 0 ? "the target" : "the reference"} renders it`;
  if (view.length > 0) {
    body.innerHTML = view.map((piece) => trace.pieces[piece]).join("");
    markTouched(body, trace.target, step);
  } else {
    body.replaceChildren(assemble(body.ownerDocument, trace.reference, step));
  }
  arrange(body);
  beside.body.replaceChildren(showsBoth ? assemble(beside, trace.reference, step) : "");
  arrange(beside.body);
}

/** @param {HTMLElement} body */
function arrange(body) {
  // The target's own styles are not here, and without them its words would run together.
  for (const element of body.querySelectorAll(":not(p) > *")) {
    if (element.nextSibling) element.after(" ");
  }
  for (const box of /** @type {NodeListOf<HTMLElement>} */ (body.querySelectorAll(SCROLLING))) {
    const touched = box.querySelector("[data-touched]");
    if (box.scrollHeight > box.clientHeight) box.tabIndex = 0;
    if (touched) centre(box, touched);
    else if (!box.matches(".agent-ui-sidecar:not(:has(.left-out))")) box.scrollTop = box.scrollHeight;
  }
}

/**
 * @param {HTMLElement} body
 * @param {Track} track
 * @param {number} step
 */
function markTouched(body, track, step) {
  for (const { list, index } of track.touchedAt(step)) {
    const selector = suite.lists.find(({ path }) => path === list)?.selector;
    if (selector && index !== null && list !== "graph") body.querySelectorAll(selector)[index]?.setAttribute("data-touched", "");
  }
}

/**
 * The reference's view, from the elements of its items.
 * @param {Document} page
 * @param {Track} track
 * @param {number} step
 */
function assemble(page, track, step) {
  const box = (/** @type {string} */ className) => Object.assign(page.createElement("div"), { className });
  const [root, main, sidecar] = ["agent-ui-projection", "agent-ui-main", "agent-ui-sidecar"].map(box);
  root.append(main, sidecar);
  for (const name of ["runtime", "hydration"]) {
    const status = track.fieldsOf({ name, list: name, index: null }, step).get(".status");
    root.setAttribute(`data-${name}-status`, JSON.parse(status ?? '""'));
  }
  const touched = new Set(track.touchedAt(step).map(({ name }) => name));
  for (const { path, selector } of suite.lists) {
    if (!selector || path === "graph") continue;
    const list = box(selector.split(" ")[0].slice(1));
    let next = 0;
    for (const item of track.around(path, step, PREVIEW_REACH)) {
      const index = item.index ?? 0;
      if (index > next) list.append(Object.assign(box("left-out"), { textContent: `… ${index - next} more` }));
      next = index + 1;
      list.insertAdjacentHTML("beforeend", track.textOf(item, step, "html"));
      list.lastElementChild?.toggleAttribute("data-touched", touched.has(item.name));
    }
    if (list.firstChild) (MAIN_LISTS.includes(path) ? main : sidecar).append(list);
  }
  return root;
}
