// The events of the last step, so that auic need send only the new ones.

import { copyOf, isSame } from "./json.js";

/** A projection may change the events that it is given. The next replay must not see that. */
export class KeptEvents {
  /** @type {{original: unknown, lent: unknown}[]} */
  #events = [];

  /**
   * The first `count` events of the last call, and then the added ones.
   * @param {number} count
   * @param {unknown[]} added
   */
  after(count, added) {
    this.#events.length = count;
    for (const event of this.#events) {
      if (!isSame(event.original, event.lent)) event.lent = copyOf(event.original);
    }
    for (const original of added) this.#events.push({ original, lent: copyOf(original) });
    return this.#events.map((event) => event.lent);
  }
}
