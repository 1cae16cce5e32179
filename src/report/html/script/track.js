// The state of the reference or of the target at any step, put together from the changes of each.

import { suite } from "./data.js";

/** @typedef {[number, number, string]} Edit What stays at the start and at the end of the last version, and what is between. */
/** @typedef {[number | string, number | null, Edit | null, Edit | null, string?]} Change A list or a path, an index, lines, HTML and a new id. */
/** @typedef {{step: number, lines: Edit | null, html: Edit | null, id: string}} Version */
/** @typedef {{name: string, list: string, index: number | null}} Item */

/**
 * The position of the last entry at or before a step, or -1.
 * @param {{step: number}[]} entries
 * @param {number} step
 */
function lastUpTo(entries, step) {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (entries[middle].step <= step) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/**
 * @param {string} list
 * @param {number | null} index
 * @returns {Item}
 */
function itemAt(list, index) {
  return { name: index === null ? list : `${list}[${index}]`, list, index };
}

export class Track {
  /** @type {Map<string, Version[]>} */
  #versions = new Map();
  /** @type {Map<string, {step: number, index: number}[]>} */
  #touchesByList = new Map();
  /** @type {Map<number, Item[]>} */
  #itemsByStep = new Map();
  /** @type {Map<string, Item[]>} Each place that an item with this id has had. */
  #placesById = new Map();

  /**
   * @param {number} step
   * @param {Change[]} changes
   */
  add(step, changes) {
    const items = [];
    for (const [where, index, lines, html, newId] of changes) {
      const item = itemAt(typeof where === "string" ? where : suite.lists[where].path, index);
      const id = newId ? item.list + newId : (this.#versions.get(item.name)?.at(-1)?.id ?? item.name);
      if (newId || !this.#placesById.has(id)) append(this.#placesById, id, item);
      append(this.#versions, item.name, { step, lines, html, id });
      if (index !== null) append(this.#touchesByList, item.list, { step, index });
      items.push(item);
    }
    this.#itemsByStep.set(step, items);
  }

  /** @param {number} step */
  touchedAt(step) {
    return this.#itemsByStep.get(step) ?? [];
  }

  /**
   * The id of what is at this place at a step, or was there last.
   * @param {Item} item
   * @param {number} step
   */
  idOf(item, step) {
    return this.#versionOf(item, step)?.id;
  }

  /**
   * The places of the items that have this id at a step, in order.
   * @param {string} id
   * @param {number} step
   */
  withId(id, step) {
    const places = new Map((this.#placesById.get(id) ?? []).map((item) => [item.name, item]));
    const current = [...places.values()].filter((item) => this.idOf(item, step) === id && this.#versionOf(item, step)?.lines);
    return current.sort((a, b) => (a.index ?? 0) - (b.index ?? 0));
  }

  /**
   * @param {Item} item
   * @param {number} step
   * @returns {Version | undefined}
   */
  #versionOf(item, step) {
    const versions = this.#versions.get(item.name) ?? [];
    return versions[lastUpTo(versions, step)];
  }

  /**
   * The JSON of each scalar in an item, by its path there.
   * @param {Item} item
   * @param {number} step
   */
  fieldsOf(item, step) {
    const lines = this.textOf(item, step, "lines").split("\n").filter(Boolean);
    return new Map(lines.map((line) => /** @type {[string, string]} */ (line.split("\t"))));
  }

  /**
   * Empty if the item is not there at that step.
   * @param {Item} item
   * @param {number} step
   * @param {"lines" | "html"} part
   */
  textOf(item, step, part) {
    const versions = this.#versions.get(item.name) ?? [];
    const edits = [];
    for (let at = lastUpTo(versions, step); at >= 0; at--) {
      const edit = versions[at][part];
      if (!edit) break;
      edits.unshift(edit);
      if (edit[0] === 0 && edit[1] === 0) break;
    }
    let text = "";
    for (const [start, end, middle] of edits) text = text.slice(0, start) + middle + text.slice(text.length - end);
    return text;
  }

  /**
   * The items of a list that stand near the ones touched last, in order.
   * @param {string} list
   * @param {number} step
   * @param {number} reach
   */
  around(list, step, reach) {
    const touches = this.#touchesByList.get(list) ?? [];
    const last = lastUpTo(touches, step);
    /** @type {Set<number>} */
    const indices = new Set();
    for (let at = last; at >= 0 && touches[at].step === touches[last].step && indices.size < 10 * reach; at--) {
      for (let offset = -reach; offset <= reach; offset++) indices.add(touches[at].index + offset);
    }
    const items = [...indices].sort((a, b) => a - b).map((index) => itemAt(list, index));
    return items.filter((item) => this.textOf(item, step, "lines") !== "");
  }
}

/**
 * @template T
 * @param {Map<string, T[]>} lists
 * @param {string} key
 * @param {T} value
 */
function append(lists, key, value) {
  const list = lists.get(key) ?? [];
  list.push(value);
  lists.set(key, list);
}
