// The heading, and the page that the report opens on: the causes.

import { runs, suite } from "./data.js";
import { byId, count, make, withCode } from "./dom.js";
import { isWantedFinding, isWantedRun } from "./filters.js";
import { drawDiagnostic } from "./findings.js";
import { adjust, linkTo, route } from "./route.js";

/** @import { Cause } from "./data.js" */

/** Of the fixtures of one cause. The list of fixtures has the rest. */
const MAX_LINKS = 12;

export function drawHeading() {
  Object.assign(byId("tally"), { textContent: suite.tally, className: suite.passed ? "passed" : "error" });
  byId("command").textContent = suite.command;
  byId("target").textContent = suite.target;
  byId("time").textContent = suite.time.replace("T", " ").replace(/:..Z$/, " UTC");
  byId("version").textContent = suite.version;
  byId("remarks").append(...suite.remarks.map((remark) => make("li", {}, ...withCode(remark))));
  for (const problem of suite.problems) {
    byId("problems").append(Object.assign(drawDiagnostic(problem), { open: problem.severity === "error" }));
  }
  for (const category of suite.categories) byId("categories").append(drawChip(category));
}

/** @param {(typeof suite.categories)[number]} category */
function drawChip({ name, owner, count }) {
  const onclick = () => adjust(isChosen(name, owner) ? { failures: "", rule: "", owner: "" } : { failures: "only", rule: name, owner });
  return make("button", { onclick }, make("b", {}, String(count)), ` ${name} `, make("small", {}, owner));
}

/**
 * @param {string} category
 * @param {string} owner
 */
function isChosen(category, owner) {
  return route.rule === category && route.owner === owner;
}

export function drawOverview() {
  for (const [index, { name, owner }] of suite.categories.entries()) {
    byId("categories").children[index].ariaPressed = String(isChosen(name, owner));
  }
  const causes = suite.causes.flatMap(drawCause);
  byId("causes").replaceChildren(...causes);
  const all = count(suite.causes.length, "cause");
  if (suite.causes.length === 0) byId("verdict").textContent = suite.passed ? "Nothing failed" : "The check could not run in full";
  else byId("verdict").textContent = causes.length < suite.causes.length ? `${causes.length} of ${all}` : all;
  byId("advice").hidden = runs.length === 0;
}

/**
 * Nothing, if the filters hide all its failures.
 * @param {Cause} cause
 * @param {number} position
 */
function drawCause(cause, position) {
  const links = [];
  for (const index of cause.runs) {
    const finding = runs[index].diagnostics.findIndex((it) => it.cause === cause.key && it.severity === "error" && isWantedFinding(it));
    if (finding < 0 || !isWantedRun(runs[index])) continue;
    const href = linkTo({ fixture: String(index + 1), finding: String(finding + 1), event: "" });
    links.push(make("a", { href, title: runs[index].path }, runs[index].id));
  }
  if (links.length === 0) return [];
  const more = make("a", { href: linkTo({ cause: cause.key }) }, `and ${links.length - MAX_LINKS} more`);
  const stream = `The smallest stream that shows it: ${cause.smallestStream}`;
  return make(
    "li",
    { value: position + 1 },
    make("h3", {}, ...withCode(cause.summary)),
    make("p", { className: "hint" }, "Owner: ", make("b", {}, cause.owner), ` · ${cause.size}`),
    cause.smallestStream ? make("p", { className: "hint" }, ...withCode(stream)) : "",
    make("p", { className: "links" }, ...links.slice(0, MAX_LINKS), links.length > MAX_LINKS ? more : ""),
  );
}
