// The controls that narrow the report down, and what they let through.

import { runs, suite } from "./data.js";
import { byId, make } from "./dom.js";
import { adjust, route } from "./route.js";

/** @import { Diagnostic, Run } from "./data.js" */

const CHOICES = /** @type {const} */ (["cause", "rule", "owner"]);

export function setUpFilters() {
  const diagnostics = runs.flatMap((run) => run.diagnostics);
  addOptions("cause", suite.causes.map(({ key, summary }, index) => [key, `${index + 1}. ${summary.replaceAll("`", "").slice(0, 70)}`]));
  addOptions("rule", namesOf(diagnostics.flatMap(({ category, rule }) => [category, rule])));
  addOptions("owner", namesOf(diagnostics.map(({ owner }) => owner)));
  for (const key of [...CHOICES, "search"]) {
    byId(key).oninput = () => adjust({ [key]: byId(key).value });
  }
  byId("failures").onchange = () => adjust({ failures: byId("failures").checked ? "only" : "" });
  byId("clear").onclick = () => adjust({ failures: "", cause: "", rule: "", owner: "", search: "" });
}

/** @param {(string | null | undefined)[]} names */
function namesOf(names) {
  return [...new Set(names)].flatMap((name) => (name ? [[name, name]] : [])).sort();
}

/**
 * @param {string} id
 * @param {string[][]} options Each has a value and a label.
 */
function addOptions(id, options) {
  byId(id).append(...options.map(([value, label]) => make("option", { value }, label)));
  byId(id).disabled = options.length === 0;
}

export function drawFilters() {
  for (const key of CHOICES) byId(key).value = route[key];
  if (byId("search").value !== route.search) byId("search").value = route.search;
  byId("failures").checked = route.failures !== "";
  byId("clear").hidden = filterKey() === "";
}

/** It changes when any filter does, and is empty if none is set. */
export function filterKey() {
  const values = [route.failures, route.cause, route.rule, route.owner, route.search];
  return values.some(Boolean) ? JSON.stringify(values) : "";
}

/** @param {Diagnostic} diagnostic */
export function isWantedFinding({ severity, cause, category, rule, owner }) {
  return (
    (!route.failures || severity === "error") &&
    (!route.cause || route.cause === cause) &&
    (!route.rule || route.rule === rule || route.rule === category) &&
    (!route.owner || route.owner === owner)
  );
}

/** @param {Run} run */
export function passesChoices(run) {
  const isNarrowed = route.failures || CHOICES.some((key) => route[key]);
  return !isNarrowed || run.diagnostics.some(isWantedFinding);
}

/** @param {Run} run */
export function isWantedRun(run) {
  const titleOf = (/** @type {Diagnostic} */ { cause }) => suite.causes.find(({ key }) => key === cause)?.summary ?? "";
  const findings = run.diagnostics.map((it) => `${it.rule} ${it.message} ${route.search && titleOf(it)}`);
  const text = [run.id, run.path, ...run.files, ...findings].join("\n").replaceAll("`", "").toLowerCase();
  return passesChoices(run) && route.search.replaceAll("`", "").toLowerCase().split(" ").every((word) => text.includes(word));
}
