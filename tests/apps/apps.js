// What can be served: the apps, their variants and their planted bugs.
import { readFileSync } from "node:fs";

/** The variants that every app has. */
const basic = ["dev"];

/** What `?all` stands for: the variants that go together and need no setting. */
const together = [
  "dev",
  "throttle",
  "smooth",
  "clock",
  "closed-shadow",
  "copies",
  "saved",
  "title",
  "chinese",
  "search",
  "editable",
  "last-message",
  "thread",
  "controls",
];
const awkward = [...together, "shadow", "server-history", "login"];
const ofTheAiSdk = ["throttle", "last-message"];
const ofCopilotKit = [...basic, "runtime", "real-runtime", "single-route", "popup", "banner", "controls"];

/**
 * @typedef {object} App
 * @property {string} entry The first source file, under src/.
 * @property {string[]} variants
 * @property {Record<string, string>} [alias] Packages that take the place of others.
 */

/** @type {Record<string, App>} */
export const apps = {
  "use-chat-6": {
    entry: "use-chat/main.jsx",
    variants: awkward,
    alias: { ai: "ai6", "@ai-sdk/react": "ai-sdk-react6" },
  },
  "use-chat-7": { entry: "use-chat/main.jsx", variants: [...awkward, "unanswered"] },
  "first-example": { entry: "first-example/main.jsx", variants: basic },
  "assistant-ui-ai-sdk": { entry: "assistant-ui/ai-sdk.jsx", variants: awkward },
  "assistant-ui-ag-ui": {
    entry: "assistant-ui/ag-ui.jsx",
    variants: awkward.filter((name) => !ofTheAiSdk.includes(name)),
  },
  "assistant-ui-data-stream": { entry: "assistant-ui/data-stream.jsx", variants: basic },
  tanstack: { entry: "tanstack/main.jsx", variants: basic },
  vue: { entry: "vue/main.js", variants: basic },
  copilotkit: { entry: "copilotkit/main.jsx", variants: ofCopilotKit },
  "copilotkit-cured": {
    entry: "copilotkit/main.jsx",
    variants: ofCopilotKit,
    alias: { "rehype-harden": "rehype-harden-cured" },
  },
};

/**
 * @typedef {object} Bug
 * @property {string} name
 * @property {string} app
 * @property {string} law The kind of fault.
 * @property {string} file The source file, under src/.
 * @property {string} from Text that the file holds once.
 * @property {string} to
 * @property {string} sees What a person sees.
 */

/** @type {Bug[]} */
export const bugs = JSON.parse(readFileSync(new URL("bugs.json", import.meta.url), "utf8"));

/**
 * The variants that a query asks for. One that the app lacks is an error, so that no test passes on a typo.
 * @param {App} app
 * @param {URLSearchParams} query
 */
export function variantsOf(app, query) {
  const all = together.filter((name) => app.variants.includes(name));
  const asked = [...query.keys()].flatMap((name) => (name === "all" ? all : [name]));
  const unknown = asked.find((name) => !app.variants.includes(name));
  if (unknown !== undefined) {
    throw new Error(`This app has no variant "${unknown}". It has: ${app.variants.join(", ")}.`);
  }
  return asked;
}
