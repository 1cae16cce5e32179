// Small helpers for drawing. Users' text only ever becomes text nodes here.

const TONES = ["completed", "failed", "blocked", "pending", "running", "canceled"];

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {Record<string, unknown>} properties
 * @param {...(Node | string)} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * A message, with what stands between backticks as code.
 * @param {string} text
 */
export function withCode(text) {
  const parts = text.split("`");
  if (parts.length % 2 === 0) return [text];
  return parts.map((part, index) => (index % 2 === 1 ? make("code", {}, part) : part));
}

/**
 * The class that colours a status.
 * @param {string} status
 */
export function toneOf(status) {
  return TONES.includes(status) ? status : "";
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * Scrolls a box, and not the page around it, so that an element is in its middle.
 * @param {Element} box
 * @param {Element} element
 */
export function centre(box, element) {
  const [outer, inner] = [box.getBoundingClientRect(), element.getBoundingClientRect()];
  box.scrollTop += inner.top - outer.top - Math.max(0, (box.clientHeight - inner.height) / 2);
}
