// Tests of how the Node adapter keeps events and finds changes. `tests/cli/node.rs` runs them beside a copy of its modules.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Changes } from "./changes.js";
import { KeptEvents } from "./events.js";

/** A value as it arrives. */
const sent = (value) => JSON.parse(JSON.stringify(value));

/** The change from one state to the next. */
function between(before, after) {
  const changes = new Changes();
  changes.to(before);
  return sent(changes.to(after));
}

/** Applies a change as the protocol says. */
function apply(value, change) {
  if (!change) return value;
  if (change.keys) return Object.fromEntries(change.keys.map((key) => [key, apply(value?.[key], change.members[key])]));
  if (!change.items) return change.value;
  const list = Array.isArray(value) ? value.slice(0, change.length) : [];
  for (const [index, item] of change.items) list[index] = item;
  return list;
}

test("an equal state is no change", () => {
  const state = () => ({ list: [{ a: [1, null], gone: undefined }], call() {}, runtime: { status: "idle" } });
  assert.equal(between(state(), state()), null);
});

test("only the new and changed items of a list are sent", () => {
  const change = between({ list: [{ a: 1 }, { a: 2 }], other: 1 }, { list: [{ a: 1 }, { a: 3 }, 4], other: 1 });
  assert.deepEqual(change.members, { list: { length: 3, items: [[1, { a: 3 }], [2, 4]] } });
});

test("an object that is changed in place is a change", () => {
  const changes = new Changes();
  const state = { list: [{ refs: ["a"] }] };
  changes.to(state);
  state.list[0].refs.push("b");
  assert.deepEqual(sent(changes.to(state)).members.list.items, [[0, { refs: ["a", "b"] }]]);
});

test("any value can become any other, at any depth", () => {
  const values = [
    ...[undefined, null, NaN, 0, "0", false, new Date(0), new Date(1), () => {}],
    ...[[], [null], [undefined], [1, 2], {}, { a: 1 }, { b: 1 }, { a: null }, { a: undefined }, { a: 1, b: 1 }],
    ...[{ length: 0 }, { constructor: {} }, JSON.parse('{"__proto__": {}}')],
  ];
  const places = [(a) => ({ a }), (b) => ({ a: { b } }), (c) => ({ a: { b: { c } } }), (b) => ({ a: [{ b }] }), (a) => ({ a: [a] })];
  for (const place of places) {
    for (const before of values) {
      for (const after of values) {
        const change = between(place(before), place(after));
        assert.deepEqual(apply(sent(place(before)), change), sent(place(after)));
      }
    }
  }
});

test("the kept events come before the added ones", () => {
  const events = new KeptEvents();
  events.after(0, ["a", "b", "c"]);
  assert.deepEqual(events.after(2, ["d"]), ["a", "b", "d"]);
  assert.deepEqual(events.after(0, ["e"]), ["e"]);
});

test("what a projection does to its events is undone", () => {
  const events = new KeptEvents();
  const lent = events.after(0, [{ payload: { text: "a" } }, { id: "b" }]);
  lent[0].payload.text += "b";
  lent[1].seen = true;
  lent.reverse();
  assert.deepEqual(events.after(2, []), [{ payload: { text: "a" } }, { id: "b" }]);
});
