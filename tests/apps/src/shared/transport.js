import { credentials } from "./api.js";
import { has } from "./variants.js";

const lastMessageOnly = ({ id, messages }) => ({ body: { id, message: messages.at(-1) } });

/** The options of an AI SDK transport. */
export const transportOptions = {
  api: "/api/chat",
  headers: credentials,
  prepareSendMessagesRequest: has("last-message") ? lastMessageOnly : undefined,
};
