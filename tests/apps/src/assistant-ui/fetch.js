import { openThread } from "../shared/api.js";

/** Sends an agent request once the chat has a thread. */
export async function fetchInThread(url, options) {
  const body = JSON.parse(options.body);
  const { content, parts } = body.message ?? body.messages.findLast(({ role }) => role === "user");
  await openThread(typeof content === "string" ? content : (content ?? parts).find(({ text }) => text)?.text);
  return fetch(url, options);
}
