// Wraps the page's `fetch`. auic is asked about a request, and lets it go, keeps it waiting or writes its response.

import { nextTask, pause, settle } from "./settle.js";

/**
 * @typedef {object} Held A request that waits for auic.
 * @property {(response: Response | null) => void} answer With `null`, it goes to the network.
 * @property {(error: Error) => void} fail Does nothing once it is answered.
 * @property {() => unknown} onAbort Tells auic that the page wants no more of it.
 * @property {Request} request
 * @property {ReadableByteStreamController} [body] Absent before the response, and once it has ended.
 */
/** @typedef {(message: object) => void} Tell */

/** A streamed body may never end. */
const LONGEST_UPLOAD = 2000;
const LONGEST_PREFLIGHT = 3000;

export const realFetch = window.fetch.bind(window);
/** @type {Map<number, Held>} */
const held = new Map();
let lastRequest = 0;
let asksAboutEveryRequest = false;

/** From now on auic is asked about every request, and not only about those that may be for the agent. */
export function askAboutEveryRequest() {
  asksAboutEveryRequest = true;
}

/** @param {Tell} tell @param {string} runtimeInfo What CopilotKit's runtime says of itself. */
export function wrapFetch(tell, runtimeInfo) {
  window.fetch = async (input, options) => {
    // Like the real `fetch`, this takes a copy of the options at once.
    const request = new Request(input, options);
    // A minifier keeps the names of methods.
    if (new Error().stack?.includes("fetchRuntimeInfo")) return orElse(realFetch(request), runtimeInfo);
    // Text is not awaited, so that auic hears of the request even if the page hangs in its next line.
    const body = typeof options?.body === "string" ? options.body : await textOf(request);
    const mayBeForTheAgent = request.method === "POST" && body.trimStart().startsWith("{");
    if (!request.url.startsWith("http") || !(asksAboutEveryRequest || mayBeForTheAgent)) return realFetch(request);
    const answer = await hold(tell, request, { body, isFetch: true });
    if (answer) return answer;
    const response = await realFetch(request);
    if (asksAboutEveryRequest && !response.ok) tell({ type: "serverRefused", method: request.method, url: request.url, status: response.status });
    return response;
  };
}

/** auic cannot write the response to an `XMLHttpRequest`, but it can keep one waiting. @param {Tell} tell */
export function wrapXhr(tell) {
  const { open, send } = XMLHttpRequest.prototype;
  /** @type {WeakMap<XMLHttpRequest, Request | null>} */
  const opened = new WeakMap();
  XMLHttpRequest.prototype.open = function (/** @type {any[]} */ ...inputs) {
    Reflect.apply(open, this, inputs);
    const [method, url, isAsync = true] = inputs;
    opened.set(this, asksAboutEveryRequest && isAsync ? new Request(url, { method }) : null);
  };
  XMLHttpRequest.prototype.send = function (/** @type {XMLHttpRequestBodyInit | null} */ body = null) {
    const request = opened.get(this);
    if (!request?.url.startsWith("http")) return send.call(this, body);
    hold(tell, request, { body: typeof body === "string" ? body : "", isFetch: false }).then(() => send.call(this, body));
  };
}

/** @param {Request} request */
async function textOf(request) {
  const isForm = request.headers.get("content-type")?.startsWith("multipart/");
  if (request.method !== "POST" || isForm) return "";
  return Promise.race([request.clone().text(), pause(LONGEST_UPLOAD).then(() => "")]);
}

/** CopilotKit sends no run until its runtime has answered, and there may be none. @param {Promise<Response>} asked @param {string} json */
async function orElse(asked, json) {
  const response = await asked.catch(() => null);
  const isAnswered = response?.ok ? response.headers.get("content-type")?.includes("json") : [401, 403].includes(response?.status ?? 0);
  return response && isAnswered ? response : new Response(json, { headers: { "content-type": "application/json" } });
}

/** @param {Tell} tell @param {Request} request @param {{body: string, isFetch: boolean}} details @returns {Promise<Response | null>} */
function hold(tell, request, details) {
  const { signal, method, url } = request;
  signal.throwIfAborted();
  const id = ++lastRequest;
  return new Promise((answer, reject) => {
    const onAbort = () => held.delete(id) && tell({ type: "abort", id });
    held.set(id, { answer, fail: reject, request, onAbort });
    signal.addEventListener("abort", () => {
      reject(signal.reason);
      held.get(id)?.body?.error(signal.reason);
      onAbort();
    });
    tell({ type: "request", id, method, url, ...details });
  });
}

/** @param {number} id */
export function letGo(id) {
  held.get(id)?.answer(null);
  held.delete(id);
}

/**
 * Sends a request like a held one, but with an empty body, which auic stops before it leaves the browser.
 * @param {number} id
 * @returns {Promise<string | null>} The directive of the page's Content Security Policy that refuses it.
 */
export async function tryRequest(id) {
  const request = held.get(id)?.request;
  if (!request) return null;
  /** @type {string | null} */
  let directive = null;
  const note = (/** @type {SecurityPolicyViolationEvent} */ event) => {
    if (event.disposition === "enforce" && event.effectiveDirective === "connect-src") directive = event.effectiveDirective;
  };
  addEventListener("securitypolicyviolation", note);
  const { url, method, headers, mode, credentials } = request;
  // The violation is told in a later task than the rejection.
  const tried = realFetch(url, { method, headers, mode, credentials, body: "{}" }).then(() => true, () => pause(50).then(() => false));
  const hasPassed = await Promise.race([tried, pause(LONGEST_PREFLIGHT)]);
  removeEventListener("securitypolicyviolation", note);
  return hasPassed ? null : directive;
}

/** Sends the head of a response. @param {number} id @param {number} status @param {[string, string][]} headers */
export function respond(id, status, headers) {
  const waiting = held.get(id);
  if (!waiting) return;
  const stream = new ReadableStream({
    type: "bytes",
    start: (controller) => void (waiting.body = controller),
    cancel: () => void waiting.onAbort(),
  });
  waiting.answer(asIfFetched(new Response(stream, { status, headers }), waiting.request.url));
}

/** Gives a response what only one from the network has. @param {Response} response @param {string} url @returns {Response} */
function asIfFetched(response, url) {
  return Object.defineProperties(response, {
    url: { value: url },
    type: { value: new URL(url).origin === origin ? "basic" : "cors" },
    clone: { value: () => asIfFetched(Response.prototype.clone.call(response), url) },
  });
}

/** @param {number} id @param {string[]} pieces In Base64. @param {number} limit For the page to draw, in milliseconds. */
export async function write(id, pieces, limit) {
  for (const piece of pieces) {
    held.get(id)?.body?.enqueue(Uint8Array.from(atob(piece), (letter) => letter.charCodeAt(0)));
    await nextTask("user-visible");
  }
  await settle(limit);
}

/** @param {number} id */
export function close(id) {
  const body = held.get(id)?.body;
  held.delete(id);
  body?.close();
  body?.byobRequest?.respond(0);
}

/** Breaks the connection, with the error that Chromium gives for that. @param {number} id */
export function cut(id) {
  held.get(id)?.body?.error(new TypeError("network error"));
  held.get(id)?.fail(new TypeError("Failed to fetch"));
  held.delete(id);
}

/** A whole response at once. @param {number} id @param {number} status @param {[string, string][]} headers @param {string} text */
export function answerWith(id, status, headers, text) {
  const waiting = held.get(id);
  waiting?.answer(asIfFetched(new Response(text, { status, headers }), waiting.request.url));
  held.delete(id);
}
