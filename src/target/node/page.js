// Reads the DOM as it really is: the view's container, and then what the view has put elsewhere through portals.

/** @typedef {{tag: string, index: number}} ElementAddress The nth element with that tag, from 0. */

/**
 * A DOM in document order. A string is text, `[tag, name, value, …]` opens an element, and `null` closes it.
 * @typedef {(string | string[] | null)[]} Nodes
 */

/** The DOM of one mounted view. */
export class Page {
  /** @param {Document} document */
  constructor(document) {
    this.container = document.createElement("div");
    document.body.prepend(this.container);
  }

  /** An empty element that a module keeps for its portals stays. */
  remove() {
    for (const element of [this.container, ...this.#portals()]) element.remove();
  }

  html() {
    return [this.container.innerHTML, ...this.#portals().map((portal) => portal.outerHTML)].join("");
  }

  /** HTML cannot stand for every DOM: a parser would move a `div` out of a `p`. */
  tree() {
    /** @type {{nodes: Nodes, portals: Nodes}} */
    const tree = { nodes: [], portals: [] };
    addChildren(this.container, tree.nodes);
    for (const portal of this.#portals()) addElement(portal, tree.portals);
    return tree;
  }

  /**
   * @param {ElementAddress[]} addresses
   * @returns {(Element | undefined)[]}
   */
  find(addresses) {
    /** @type {Map<string, Element[]>} */
    const byTag = new Map(addresses.map(({ tag }) => [tag, []]));
    const inPortals = this.#portals().flatMap(withDescendants);
    for (const element of [...this.container.querySelectorAll("*"), ...inPortals]) {
      byTag.get(element.localName)?.push(element);
    }
    return addresses.map(({ tag, index }) => byTag.get(tag)?.[index]);
  }

  /** The other children of the body in which React has rendered something. */
  #portals() {
    const others = [...this.container.ownerDocument.body.children].filter((child) => child !== this.container);
    return others.filter((child) => withDescendants(child).some(isFromReact));
  }
}

/**
 * @param {Element} element
 * @param {Nodes} nodes
 */
function addElement(element, nodes) {
  const opening = [element.localName];
  for (const name of element.getAttributeNames()) opening.push(name, element.getAttribute(name) ?? "");
  nodes.push(opening);
  addChildren(element, nodes);
  nodes.push(null);
}

/**
 * React makes a node for each piece of a text. They are joined, as they are for a reader.
 * @param {Element} parent
 * @param {Nodes} nodes
 */
function addChildren(parent, nodes) {
  for (let child = parent.firstChild; child; child = child.nextSibling) {
    if (child.nodeType === child.ELEMENT_NODE) {
      addElement(/** @type {Element} */ (child), nodes);
    } else if (child.nodeType === child.TEXT_NODE) {
      const before = typeof nodes.at(-1) === "string" ? nodes.pop() : "";
      nodes.push(`${before}${child.nodeValue}`);
    }
  }
}

/** @param {Element} element */
function withDescendants(element) {
  return [element, ...element.querySelectorAll("*")];
}

/** @param {Element} element */
function isFromReact(element) {
  return Object.keys(element).some((key) => key.startsWith("__reactFiber$"));
}
