// The requests that a chat app makes beside those to its agent.
import { has } from "./variants.js";

/** Each address has a chat of its own, so `?server-history=a` and `?server-history=b` do not meet. */
const chat = location.pathname + location.search;
const historyUrl = `/api/history?${new URLSearchParams({ chat })}`;

export async function call(method, url, body) {
  const headers = { "content-type": "application/json", ...credentials() };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.json();
}

export function credentials() {
  const token = localStorage.getItem("token");
  return token ? { authorization: `Bearer ${token}` } : {};
}

export async function loadHistory() {
  if (has("unanswered")) return [{ id: "old", role: "user", parts: [{ type: "text", text: "Zhello Zthere" }] }];
  if (has("server-history")) return (await call("GET", historyUrl)).messages;
  if (has("saved")) return JSON.parse(localStorage.getItem(chat) ?? "[]");
  return [];
}

export async function saveHistory(messages) {
  if (has("server-history")) await call("PUT", historyUrl, { messages });
  else if (has("saved")) localStorage.setItem(chat, JSON.stringify(messages));
}

let opened;

/** Does what comes before a chat's first request: asks for a title, and waits for a thread. */
export function openThread(prompt) {
  opened ??= open(prompt);
  return opened;
}

async function open(prompt) {
  if (has("title")) {
    call("POST", "/api/title", { prompt }).then(({ title }) => dispatchEvent(new CustomEvent("title", { detail: title })));
  }
  if (has("thread")) await call("POST", "/api/threads", {});
}
