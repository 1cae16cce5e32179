// The heading, and the page that the report opens on: the causes.

import { runs, suite } from "./data.js";
import { byId, count, make, withCode } from "./dom.js";
import { isWantedFinding, isWantedRun } from "./filters.js";
import { drawDiagnostic } from "./findings.js";
import { adjust, linkTo, route } from "./route.js";

/** @import { Cause } from "./data.js" */
/** @import { Route } from "./route.js" */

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
  byId("categories").hidden = suite.isOnAPage;
  byId("owners").textContent = suite.isOnAPage ? "" : totalsByOwner();
  if (suite.isOnAPage) byId("advice").textContent = "Choose a scenario to see what was typed, sent and shown.";
}

/** "Errors by owner: projection 12, runtime-ui 3". */
function totalsByOwner() {
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const { owner, count } of suite.categories) totals.set(owner, (totals.get(owner) ?? 0) + count);
  const parts = [...totals].sort((a, b) => b[1] - a[1]).map(([owner, total]) => `${owner} ${total}`);
  return parts.length > 0 ? `Errors by owner: ${parts.join(", ")}` : "";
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
  drawWarnings();
}

/** One entry for each rule. */
function drawWarnings() {
  /** @type {Map<string, {message: string, links: Map<number, HTMLElement>}>} */
  const byRule = new Map();
  for (const [index, run] of runs.entries()) {
    if (!run.diagnostics.some(({ severity }) => severity === "warning") || !isWantedRun(run)) continue;
    for (const [finding, it] of run.diagnostics.entries()) {
      if (it.severity !== "warning" || !isWantedFinding(it)) continue;
      const entry = byRule.get(it.rule) ?? { message: it.message, links: new Map() };
      if (!entry.links.has(index)) entry.links.set(index, linkToFinding(index, finding));
      byRule.set(it.rule, entry);
    }
  }
  const entries = [...byRule].map(([rule, { message, links }]) =>
    make("li", {}, make("h3", {}, ...withCode(message), " ", make("small", {}, rule)), drawLinks([...links.values()], { rule })),
  );
  byId("warnings").replaceChildren(...entries);
  byId("warnings-title").textContent = entries.length > 0 ? `${count(entries.length, "kind")} of warning` : "";
}

/**
 * @param {number} run
 * @param {number} finding
 */
function linkToFinding(run, finding) {
  const href = linkTo({ fixture: String(run + 1), finding: String(finding + 1), event: "" });
  return make("a", { href, title: runs[run].path }, runs[run].id);
}

/**
 * @param {HTMLElement[]} links
 * @param {Partial<Route>} filter It narrows the list to the runs of these links.
 */
function drawLinks(links, filter) {
  const more = make("a", { href: linkTo(filter) }, `and ${links.length - MAX_LINKS} more`);
  return make("p", { className: "links" }, ...links.slice(0, MAX_LINKS), links.length > MAX_LINKS ? more : "");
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
    links.push(linkToFinding(index, finding));
  }
  if (links.length === 0) return [];
  const stream = `The smallest stream that shows it: ${cause.smallestStream}`;
  return make(
    "li",
    { value: position + 1 },
    make("h3", {}, ...withCode(cause.summary)),
    cause.requirement ? make("p", {}, ...withCode(cause.requirement)) : "",
    make("p", { className: "hint" }, ...(suite.isOnAPage ? [] : ["Owner: ", make("b", {}, cause.owner), " · "]), cause.size),
    cause.smallestStream ? make("p", { className: "hint" }, ...withCode(stream)) : "",
    drawLinks(links, { cause: cause.key }),
  );
}
