// Stands in for the agent. auic is asked about each POST, and either lets it go or writes its response.

import { nextTask, pause } from "./settle.js";

/**
 * @typedef {object} Held A request that waits for auic.
 * @property {(response: Response | null) => void} answer With `null`, it goes to the network.
 * @property {ReadableStreamDefaultController<Uint8Array>} [body] Absent before the response, and once it has ended.
 */

/** A streamed body may never end. */
const LONGEST_UPLOAD = 2000;

/** @type {Map<number, Held>} */
const held = new Map();
let lastRequest = 0;

/** @param {(message: object) => void} tell @param {string} runtimeInfo What CopilotKit's runtime says of itself. */
export function standInForTheAgent(tell, runtimeInfo) {
  const realFetch = window.fetch.bind(window);
  window.fetch = async (input, options) => {
    // A stream can be read only once, but a request that holds it can be cloned.
    if (options?.body instanceof ReadableStream) [input, options] = [new Request(input, options), undefined];
    const request = input instanceof Request ? input : null;
    const url = new URL(request?.url ?? String(input), document.baseURI);
    const method = (options?.method ?? request?.method ?? "GET").toUpperCase();
    // Text is not awaited, so that auic hears of the request even if the page hangs in its next line.
    const given = method === "POST" ? options?.body : "";
    const body = (typeof given === "string" ? given : await bodyOf(request, given)).trimStart();
    if (asksForRuntimeInfo(url, method, body)) return orElse(realFetch(input, options), runtimeInfo);
    if (!body.startsWith("{")) return realFetch(input, options);
    const signal = options?.signal ?? request?.signal ?? null;
    const response = await hold(signal, (id) => tell({ type: "request", id, url: url.href, body }));
    return response ?? realFetch(input, options);
  };
}

/** @param {Request | null} request @param {RequestInit["body"]} body */
async function bodyOf(request, body) {
  if (body instanceof FormData) return "";
  if (body) return new Response(body).text();
  return request ? Promise.race([request.clone().text(), pause(LONGEST_UPLOAD).then(() => "")]) : "";
}

/** @param {URL} url @param {string} method @param {string} body */
function asksForRuntimeInfo(url, method, body) {
  return method === "GET" ? url.pathname.endsWith("/info") : /^\{\s*"method"\s*:\s*"info"/.test(body);
}

/** CopilotKit sends no run until its runtime has answered, and there may be none. @param {Promise<Response>} asked @param {string} json */
async function orElse(asked, json) {
  const response = await asked.catch(() => null);
  const isAnswered = response?.ok ? response.headers.get("content-type")?.includes("json") : [401, 403].includes(response?.status ?? 0);
  return response && isAnswered ? response : new Response(json, { headers: { "content-type": "application/json" } });
}

/** @param {AbortSignal | null} signal @param {(id: number) => void} announce @returns {Promise<Response | null>} */
function hold(signal, announce) {
  signal?.throwIfAborted();
  const id = ++lastRequest;
  return new Promise((answer, reject) => {
    held.set(id, { answer });
    signal?.addEventListener("abort", () => {
      reject(signal.reason);
      held.get(id)?.body?.error(signal.reason);
      held.delete(id);
    });
    announce(id);
  });
}

/** @param {number} id */
export function letGo(id) {
  held.get(id)?.answer(null);
  held.delete(id);
}

/** Sends the head of a response. @param {number} id @param {number} status @param {[string, string][]} headers */
export function respond(id, status, headers) {
  const request = held.get(id);
  if (!request) return;
  const stream = new ReadableStream({
    start: (controller) => void (request.body = controller),
    cancel: () => void held.delete(id),
  });
  request.answer(new Response(stream, { status, headers }));
}

/** @param {number} id @param {string} base64 @param {number} size How many bytes arrive at a time. */
export async function write(id, base64, size) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  for (let start = 0; start < bytes.length; start += size) {
    held.get(id)?.body?.enqueue(bytes.slice(start, start + size));
    await nextTask("user-blocking");
  }
}

/** @param {number} id */
export function close(id) {
  held.get(id)?.body?.close();
  held.delete(id);
}

/** Breaks the connection, with the error that Chromium gives for that. @param {number} id */
export function cut(id) {
  held.get(id)?.body?.error(new TypeError("network error"));
  held.delete(id);
}

/** A whole response at once. @param {number} id @param {number} status @param {[string, string][]} headers @param {string} text */
export function answerWith(id, status, headers, text) {
  held.get(id)?.answer(new Response(text, { status, headers }));
  held.delete(id);
}
