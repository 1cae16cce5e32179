// The page as one tree, with every shadow root in the place of its host's children.

/** The header of a message or of a card is part of the conversation. */
const SIDE_PANELS = "nav, aside, header:not(:is(article, li, [role=log]) *), [role=navigation], [role=complementary], [role=banner]";

/** @type {WeakMap<Element, ShadowRoot>} */
const shadowRoots = new WeakMap();
/** The elements of the newest `flatTree`, in its order. @type {Element[]} */
let listed = [];

/** A closed root can be seen only when it is made. @param {(root: ShadowRoot) => void} onRoot */
export function trackShadowRoots(onRoot) {
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (/** @type {ShadowRootInit} */ options) {
    const root = attachShadow.call(this, options);
    shadowRoots.set(this, root);
    onRoot(root);
    return root;
  };
}

/** @param {Element} element @returns {Node[]} */
export function childrenOf(element) {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length > 0) return element.assignedNodes();
  return [...(shadowRoots.get(element) ?? element.shadowRoot ?? element).childNodes];
}

/** It and all the elements inside it. @param {Element} element @returns {Generator<Element>} */
export function* elementsIn(element) {
  yield element;
  for (const child of childrenOf(element)) {
    if (child instanceof Element) yield* elementsIn(child);
  }
}

/** @param {Element} outer @param {Node} inner */
export function holds(outer, inner) {
  /** @type {Node | null} */
  let node = inner;
  while (node && node !== outer) node = node instanceof ShadowRoot ? node.host : node.parentNode;
  return node === outer;
}

/** From the nearest outwards. @param {Node} node @returns {Element[]} */
export function elementsAround(node) {
  const parent = node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement;
  return parent ? [parent, ...elementsAround(parent)] : [];
}

/** A panel with the prompt box is the chat itself. @param {Element} element @param {Element | undefined} promptBox */
export function isSidePanel(element, promptBox) {
  return element.matches(SIDE_PANELS) && !(promptBox && holds(element, promptBox));
}

/** The element that has the focus, in whichever shadow root. */
export function focusedElement() {
  let element = document.activeElement;
  for (let inner = element; inner; inner = (shadowRoots.get(inner) ?? inner.shadowRoot)?.activeElement ?? null) element = inner;
  return element === document.body ? null : element;
}

/** Text is a string, `[tag, name, value, …]` opens an element, and `null` closes it. */
export function flatTree() {
  /** @type {(string | string[] | null)[]} */
  const nodes = [];
  listed = [];
  const focused = focusedElement();
  const isPlainName = (/** @type {string} */ name) => !/[\s"'<>/=]/.test(name);
  /** @param {Node} node */
  const add = (node) => {
    if (node instanceof Text) nodes.push(node.data);
    if (!(node instanceof Element) || !isPlainName(node.localName)) return;
    listed.push(node);
    const attributes = [...node.attributes].filter(({ name }) => isPlainName(name));
    const focus = node === focused ? ["data-auic-focus", ""] : [];
    nodes.push([node.localName, ...attributes.flatMap(({ name, value }) => [name, value]), ...focus]);
    if (!["script", "style", "noscript"].includes(node.localName)) childrenOf(node).forEach(add);
    nodes.push(null);
  };
  add(document.documentElement);
  return { nodes };
}

/** @param {number} index */
export const listedElement = (index) => listed[index];
