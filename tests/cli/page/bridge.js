// A chat that speaks to an App Server through Lime's HTTP bridge, and keeps nothing but the id of its thread.
const BRIDGE = "http://127.0.0.1:3030";
const [log, status, failure] = ["#log", "#status", "#failure"].map((it) => document.querySelector(it));
const [form, box] = [document.querySelector("form"), document.querySelector("textarea")];
const element = (tag, textContent, more) => Object.assign(document.createElement(tag), { textContent }, more);
const stop = element("button", "Stop", { type: "button", hidden: true, onclick: () => call("turn/interrupt", { threadId, turnId }) });
form.append(stop);

let threadId = localStorage.getItem("thread");
let turnId = null;
let lastId = 0;

async function invoke(cmd, request) {
  const response = await fetch(`${BRIDGE}/invoke`, { method: "POST", body: JSON.stringify({ cmd, args: { request } }) });
  return (await response.json()).result.lines.map((line) => JSON.parse(line));
}

const send = (message) => invoke("app_server_handle_json_lines", { lines: [`${JSON.stringify(message)}\n`] });

async function call(method, params) {
  const [{ result, error }] = await send({ id: ++lastId, method, params });
  if (error) throw new Error(error.message);
  return result;
}

function show(item) {
  const line = document.getElementById(item.id) ?? log.appendChild(element("p", "", { id: item.id }));
  if (item.type === "userMessage") line.textContent = item.content[0].text;
  if (item.type === "agentMessage") line.textContent = item.text;
  if (item.type === "dynamicToolCall") line.textContent = `${item.tool} ${JSON.stringify(item.arguments)} ${item.status} ${item.contentItems?.[0].text ?? ""}`;
}

function setTurn(id) {
  turnId = id;
  stop.hidden = !id;
  status.textContent = id ? "Working…" : "";
}

function ask({ id, params }) {
  const card = log.appendChild(element("p", params.command));
  const answer = (decision) => () => (card.remove(), send({ id, result: { decision } }));
  card.append(element("button", "Allow", { onclick: answer("accept") }), element("button", "Decline", { onclick: answer("decline") }));
}

function apply(message) {
  const { method, params } = message;
  if (method === "item/started" || method === "item/completed") show(params.item);
  if (method === "item/agentMessage/delta") document.getElementById(params.itemId).textContent += params.delta;
  if (method.endsWith("/requestApproval")) ask(message);
  if (method === "turn/completed") {
    params.turn.items.forEach(show);
    failure.textContent = params.turn.error ? `Failed: ${params.turn.error.message}` : "";
    setTurn(null);
  }
}

async function submit() {
  const input = [{ type: "text", text: box.value }];
  box.value = failure.textContent = "";
  if (turnId) return call("turn/steer", { threadId, expectedTurnId: turnId, input });
  threadId ??= (await call("thread/start", { model: "auic", modelProvider: "auic" })).thread.id;
  localStorage.setItem("thread", threadId);
  setTurn((await call("turn/start", { threadId, input })).turn.id);
}

async function poll() {
  const isAtTheEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  const messages = await invoke("app_server_drain_events", { limit: 50 });
  messages.forEach(apply);
  if (isAtTheEnd && messages.length > 0) log.scrollTop = log.scrollHeight;
  setTimeout(poll, 10);
}

box.disabled = true;
if ((await (await fetch(`${BRIDGE}/health`)).json()).status !== "ok") throw new Error("There is no bridge.");
await new Promise((resolve) => (new EventSource(`${BRIDGE}/events?event=desktop`).onopen = resolve));
if (!(await call("modelProvider/list", {})).providers.some((it) => it.enabled)) throw new Error("There is no model.");
if (threadId) {
  for (const turn of (await call("thread/read", { threadId, includeTurns: true })).thread.turns) {
    turn.items.forEach(show);
    setTurn(turn.status === "inProgress" ? turn.id : null);
  }
}
box.disabled = false;
form.onsubmit = (event) => (event.preventDefault(), submit());
box.onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  submit();
};
poll();
