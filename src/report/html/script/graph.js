// The execution graph, around the node that the event touched.

import { byId, centre, make, toneOf } from "./dom.js";

/** @import { Track } from "./track.js" */

/** How many nodes are shown on each side. */
const GRAPH_REACH = 12;

/**
 * A node stands under its parent if that came earlier, and else under the turn before it.
 * @param {Track} track
 * @param {number} step
 */
export function drawGraph(track, step) {
  const touched = new Set(track.touchedAt(step).map(({ name }) => name));
  const root = make("ul", {});
  /** @type {Map<string, HTMLElement>} */
  const childrenById = new Map();
  let turn = root;
  for (const item of track.around("graph", step, GRAPH_REACH)) {
    const fields = track.fieldsOf(item, step);
    const read = (/** @type {string} */ name) => String(JSON.parse(fields.get(`.${name}`) ?? '""'));
    const [id, type, status] = [read("nodeId"), read("nodeType"), read("status")];
    const className = `${toneOf(status)} ${touched.has(item.name) ? "touched" : ""}`;
    const label = make("span", { className, title: read("title") }, id, " ", make("small", {}, `${type}, ${status}`));
    const children = make("ul", {});
    const siblings = childrenById.get(read("parentId")) ?? (type === "turn" ? root : turn);
    siblings.append(make("li", {}, label, children));
    childrenById.set(id, children);
    if (type === "turn") turn = children;
  }
  byId("graph").replaceChildren(root);
  const marked = root.querySelector(".touched");
  if (marked) centre(byId("graph"), marked);
}
