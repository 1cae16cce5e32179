// A sound chat page that speaks the AI SDK's protocol. Each test changes a line of it.

const [log, status, failure, form, box] = ["#log", "#status", "#failure", "form", "textarea"].map((it) => document.querySelector(it));
const TOOL_WORDS = {
  "input-available": "Running…",
  "approval-requested": "Needs approval",
  "approval-responded": "Answered",
  "output-available": "Done",
  "output-error": "Failed",
  "output-denied": "Denied",
};
const messages = [];

form.onsubmit = (event) => {
  event.preventDefault();
  messages.push({ id: `user-${messages.length}`, role: "user", parts: [{ type: "text", text: box.value }] });
  box.value = "";
  ask();
};
box.onkeydown = (event) => {
  if (!event.isComposing && event.key === "Enter") form.onsubmit(event);
};

function post(body) {
  return fetch("/api/chat", { method: "POST", body });
}

async function ask() {
  const body = JSON.stringify({ id: "chat", trigger: "submit-message", messages });
  if (messages.at(-1).role === "user") messages.push({ id: `answer-${messages.length}`, role: "assistant", parts: [] });
  const { parts } = messages.at(-1);
  failure.textContent = "";
  status.textContent = "Thinking…";
  box.disabled = true;
  draw();
  try {
    const response = await post(body);
    if (!response.ok) throw new Error(`status ${response.status}`);
    let isFinished = false;
    for await (const chunk of chunksOf(response)) {
      apply(chunk, parts);
      isFinished ||= chunk.type === "finish";
      draw();
    }
    if (!isFinished) throw new Error("the answer stops short");
  } catch (error) {
    failure.textContent = `Sorry: ${error.message}`;
    for (const part of parts.filter((it) => it.state === "input-available")) part.state = "output-error";
  }
  status.textContent = "";
  box.disabled = false;
  box.focus();
  draw();
}

async function* chunksOf(response) {
  let rest = "";
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const frames = (rest + text).split("\n\n");
    rest = frames.pop();
    yield* frames.filter((frame) => frame.startsWith("data: {")).map((frame) => JSON.parse(frame.slice(6)));
  }
}

function apply(chunk, parts) {
  const { type, toolCallId, toolName, input } = chunk;
  const update = (change) => Object.assign(parts.find((part) => part.toolCallId === toolCallId), change);
  if (type === "error") throw new Error(chunk.errorText);
  if (type === "text-start") parts.push({ type: "text", text: "" });
  if (type === "text-delta") parts.findLast((part) => part.type === "text").text += chunk.delta;
  if (type === "tool-input-available") parts.push({ type: "dynamic-tool", toolCallId, toolName, input, state: "input-available" });
  if (type === "tool-approval-request") update({ state: "approval-requested", approval: { id: chunk.approvalId } });
  if (type === "tool-output-available") update({ state: "output-available", output: chunk.output });
  if (type === "tool-output-error") update({ state: "output-error", errorText: chunk.errorText });
  if (type === "tool-output-denied") update({ state: "output-denied" });
}

function draw() {
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 100;
  log.replaceChildren(...messages.flatMap((message) => message.parts).map(drawPart));
  if (isAtEnd) log.scrollTop = log.scrollHeight;
}

function drawPart(part) {
  if (part.type === "text") return element("p", { textContent: part.text });
  const result = part.output ?? part.errorText ?? "";
  const card = element("p", { textContent: `${part.toolName} ${TOOL_WORDS[part.state]} ${result}` });
  if (part.state === "approval-requested") card.append(button("Approve", part, true), button("Reject", part, false));
  return card;
}

function button(textContent, part, approved) {
  const onclick = () => {
    Object.assign(part, { state: "approval-responded", approval: { ...part.approval, approved } });
    if (messages.at(-1).parts.some((it) => it.approval?.id && !("approved" in it.approval))) draw();
    else ask();
  };
  return element("button", { textContent, onclick });
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}
