
/* global draw:writable, ask, element, failure, form, log, messages */

// Stop, Retry, Edit, New chat and a saved history, for the page of `chat.js`.

let controller;
const plainFetch = fetch;
window.fetch = (address, options) => {
  controller = new AbortController();
  return plainFetch(address, { ...options, signal: controller.signal });
};

function control(textContent, onclick) {
  return element("button", { type: "button", textContent, onclick });
}

function resend(index, text) {
  messages.splice(index + 1);
  messages[index].parts[0].text = text;
  ask();
}

function edit(index) {
  const field = element("input", { value: messages[index].parts[0].text });
  field.onkeydown = (event) => event.key === "Enter" && resend(index, field.value);
  log.append(field);
}

const plainDraw = draw;
draw = () => {
  plainDraw();
  localStorage.messages = JSON.stringify(messages);
  if (failure.textContent.includes("abort")) failure.textContent = "";
  const prompt = messages.findLastIndex((it) => it.role === "user");
  if (status.textContent) log.append(control("Stop", () => controller.abort()));
  else if (prompt >= 0) log.append(control("Retry", () => resend(prompt, messages[prompt].parts[0].text)), control("Edit", () => edit(prompt)));
};

form.after(element("input", { type: "file", ariaLabel: "Picture" }));

form.after(control("New chat", () => {
  controller?.abort();
  messages.splice(0);
  draw();
}));
messages.push(...JSON.parse(localStorage.messages ?? "[]"));
draw();
