// Draws the report from its data. Users' text only ever becomes text nodes, or the source of a sandboxed frame.

/**
 * @typedef {{severity: string, title: string, message: string, event: string | null, cause?: string | null, screenshot?: string | null, excerpts: string}} Diagnostic
 * @typedef {{key: string, owner: string, summary: string, size: string, smallestStream: string | null, runs: number[]}} Cause
 * @typedef {{id: string, name: string, status: string, event: string, changes: (string | null)[][], html: number[], graph: number[]}} Step
 * @typedef {{isOfTarget: boolean, isWindowed: boolean, steps: Step[], pieces: string[]}} Trace
 * @typedef {{id: string, path: string, passed: boolean, failed: boolean, events: number, verdicts: string[], diagnostics: Diagnostic[], trace: Trace | null}} Run
 */

const byId = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
/** @type {{tally: string, passed: boolean, stages: string[], categories: Record<string, string>[], causes: Cause[], problems: Diagnostic[], runs: Run[], previewStyle: string}} */
const data = JSON.parse(byId("data").textContent ?? "");
/** @type {Record<string, string>} */
const MARKS = { passed: "✓", error: "✕", warning: "!", expected: "○", skipped: "–", none: "" };
const TONES = ["completed", "failed", "blocked", "pending", "running", "canceled"];
/** How many events are listed on each side of the current one. */
const REACH = 40;

let [run, position] = [data.runs[0], 0];

/** @param {string} tag @param {Record<string, unknown>} properties @param {...(Node | string)} children */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const toneOf = (/** @type {string} */ status) => (TONES.includes(status) ? status : "");
const steps = () => run?.trace?.steps ?? [];

/** @param {Diagnostic} diagnostic @param {number} index */
function drawDiagnostic({ severity, title, message, event, screenshot, excerpts }, index) {
  const step = steps().findIndex(({ id }) => id === event);
  const jump = () => {
    showStep(step);
    byId("slider").focus();
  };
  return make(
    "details",
    { className: severity, open: index === 0 && severity === "error" },
    make("summary", {}, make("b", {}, title), message),
    screenshot ? make("img", { src: `data:image/jpeg;base64,${screenshot}`, alt: "The page at that moment" }) : "",
    make("pre", { tabIndex: 0 }, excerpts),
    step < 0 ? "" : make("button", { onclick: jump }, "Go to the event"),
  );
}

/** @param {number} index */
function showRun(index) {
  run = data.runs[index];
  byId("runs").querySelectorAll("button").forEach((button, at) => (button.ariaCurrent = at === index ? "true" : null));
  byId("run").hidden = false;
  byId("name").replaceChildren(run.id, " ", make("small", {}, run.path));
  byId("diagnostics").replaceChildren(...run.diagnostics.map(drawDiagnostic));
  byId("stepper").hidden = steps().length === 0;
  byId("slider").max = String(steps().length - 1);
  byId("renderer").textContent = `Rendered by ${run.trace?.isOfTarget ? "the target" : "the reference"}`;
  const cut = steps().length === 20_000 && run.events > 20_000 ? " Only the first 20,000 events are here." : "";
  byId("caveat").textContent = run.trace?.isWindowed ? `This stream is long, so each list shows only its newest items.${cut}` : "";
  const blamed = steps().findIndex(({ id }) => id === run.diagnostics[0]?.event);
  showStep(blamed < 0 ? steps().length - 1 : blamed);
}

/** @param {number} wanted */
function showStep(wanted) {
  position = Math.max(0, Math.min(wanted, steps().length - 1));
  const [step, pieces] = [steps()[position], run?.trace?.pieces ?? []];
  if (!step) return;
  byId("slider").value = String(position);
  byId("position").textContent = `Event ${position + 1} of ${steps().length}`;
  byId("event").textContent = indented(step.event);
  drawEvents();
  byId("changes").replaceChildren(...step.changes.flatMap(drawChange));
  byId("graph").replaceChildren(drawGraph(step.graph.map((piece) => JSON.parse(pieces[piece]))));
  const html = step.html.map((piece) => pieces[piece]).join("");
  byId("preview").setAttribute("srcdoc", `<!doctype html><style>${data.previewStyle}</style>${html}`);
}

/** A long event is cut off, and then no longer JSON. @param {string} text */
function indented(text) {
  try {
    return JSON.stringify(JSON.parse(text), null, 1);
  } catch {
    return text;
  }
}

function drawEvents() {
  const [list, first] = [byId("events"), Math.max(0, position - REACH)];
  const hadFocus = list.contains(document.activeElement);
  const blamed = new Set(run.diagnostics.filter(({ severity }) => severity === "error").map(({ event }) => event));
  const buttons = steps().slice(first, position + REACH).map(({ id, name, status }, offset) => {
    const [className, isCurrent] = [`${toneOf(status)} ${blamed.has(id) ? "blamed" : ""}`, first + offset === position];
    const properties = { className, ariaCurrent: isCurrent ? "step" : null, tabIndex: isCurrent ? 0 : -1 };
    return make("button", { ...properties, onclick: () => showStep(first + offset) }, name, " ", make("small", {}, id));
  });
  list.replaceChildren(...buttons.map((button) => make("li", {}, button)));
  const current = buttons[position - first];
  list.scrollTop += current.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 2;
  if (hadFocus) current.focus({ preventScroll: true });
}

/** @param {(string | null)[]} change */
function drawChange([path, before, after]) {
  const [removed, added] = [before ? make("del", {}, before) : "", after ? make("ins", {}, after) : ""];
  return [make("dt", {}, path ?? ""), make("dd", {}, removed, before && after ? " → " : "", added)];
}

/** A node stands under its parent if that came earlier, and else under the turn before it. @param {string[][]} nodes */
function drawGraph(nodes) {
  const [root, lists] = [make("ul", {}), new Map()];
  let turn = root;
  for (const [id, parent, type, status, title] of nodes) {
    const children = make("ul", {});
    const label = make("span", { className: toneOf(status), title }, id, " ", make("small", {}, `${type}, ${status}`));
    (lists.get(parent) ?? (type === "turn" ? root : turn)).append(make("li", {}, label, children));
    lists.set(id, children);
    if (type === "turn") turn = children;
  }
  return root;
}

/** Shows a fixture, at its first failure that has the cause. @param {number} index @param {string} key */
function showCause(index, key) {
  showRun(index);
  const wanted = run.diagnostics.findIndex(({ cause }) => cause === key);
  const boxes = [...byId("diagnostics").querySelectorAll("details")];
  boxes.forEach((box, at) => (box.open = at === wanted));
  const step = steps().findIndex(({ id }) => id === run.diagnostics[wanted].event);
  if (step >= 0) showStep(step);
  boxes[wanted].querySelector("summary")?.focus();
}

/** @param {Cause} cause */
function drawCause({ key, owner, summary, size, smallestStream, runs }) {
  const link = (/** @type {number} */ index) => make("button", { onclick: () => showCause(index, key) }, data.runs[index].id);
  return make(
    "li",
    {},
    make("p", {}, make("b", {}, owner), " ", summary),
    smallestStream ? make("p", { className: "hint" }, `The smallest stream that shows it: ${smallestStream}`) : "",
    make("p", {}, make("small", {}, `${size}: `), ...runs.map(link)),
  );
}

function drawCauses() {
  const box = byId("causes");
  box.hidden = data.causes.length === 0;
  box.querySelector("summary")?.append(data.causes.length === 1 ? "1 cause" : `${data.causes.length} causes`);
  box.querySelector("ol")?.append(...data.causes.map(drawCause));
}

/** @param {Run} row @param {number} index */
function drawRow({ id, path, failed, verdicts }, index) {
  const button = make("button", { className: failed ? "error" : "", title: path, onclick: () => showRun(index) }, id);
  const cell = (/** @type {string} */ verdict, /** @type {number} */ stage) =>
    make("td", { className: verdict, title: `${data.stages[stage]}: ${verdict}`, ariaLabel: verdict }, MARKS[verdict]);
  return make("tr", {}, make("th", { scope: "row" }, button), ...verdicts.map(cell));
}

Object.assign(byId("tally"), { textContent: data.tally, className: data.passed ? "passed" : "error" });
byId("categories").append(...data.categories.map(({ name, owner, count }) => make("li", {}, `${count} ${name} `, make("small", {}, `owner: ${owner}`))));
drawCauses();
byId("problems").append(...data.problems.map(drawDiagnostic));
byId("stages").append(...data.stages.map((stage) => make("th", { scope: "col" }, make("span", {}, stage))));
byId("runs").append(...data.runs.map(drawRow));
byId("previous").onclick = () => showStep(position - 1);
byId("next").onclick = () => showStep(position + 1);
byId("slider").oninput = () => showStep(Number(byId("slider").value));
document.addEventListener("keydown", (event) => {
  const wanted = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: Infinity }[event.key];
  const scrollsSideways = event.target instanceof HTMLPreElement;
  if (wanted === undefined || scrollsSideways || event.altKey || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  showStep(wanted);
});
if (run) showRun(Math.max(0, data.runs.findIndex(({ failed }) => failed)));
