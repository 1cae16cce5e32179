// The AI SDK's request does not say which tools the page runs itself, but the page's scripts do.

import { realFetch } from "./requests.js";

const QUOTED_NAME = /["'`]([A-Za-z][\w-]{2,63})["'`]/.source;
/** How many characters around `onToolCall` are searched. A card for a server's tool compares names too. */
const REACH = 1500;

/** The tools that the page's handlers of `onToolCall` name. */
export async function toolsInScripts() {
  const isScript = (/** @type {string} */ url) => /\.([cm]?[jt]sx?|vue|svelte)(\?|$)/.test(url);
  const addresses = [...performance.getEntriesByType("resource").map((it) => it.name).filter(isScript), ...[...document.scripts].map((it) => it.src)];
  const read = (/** @type {string} */ url) => realFetch(url, { cache: "force-cache" }).then((response) => response.text(), () => "");
  const own = [...new Set(addresses)].filter((url) => url.startsWith(`${origin}/`));
  const names = new Set();
  for (const source of [...(await Promise.all(own.map(read))), ...[...document.scripts].map((it) => it.text)]) {
    for (const { index } of source.matchAll(/onToolCall/g)) {
      const nearby = source.slice(Math.max(0, index - REACH), index + REACH);
      // A minifier gives a short name to a parameter that is taken apart.
      const alias = /^.{0,60}?toolName:([\w$]+)[,}]/.exec(source.slice(index, index + 80))?.[1];
      for (const name of comparedWith("toolName", nearby)) names.add(name);
      for (const name of alias ? comparedWith(alias, source.slice(index, index + REACH / 5)) : []) names.add(name);
    }
  }
  // These come of `typeof`.
  return [...names].filter((name) => !["string", "undefined"].includes(name));
}

/** The strings that some code, minified or not, compares a variable with. @param {string} variable @param {string} code */
function comparedWith(variable, code) {
  const word = `(?<![\\w$])${variable.replaceAll("$", "\\$")}(?![\\w$])`;
  const ways = [`${word}\\s*[!=]==?\\s*${QUOTED_NAME}`, `${QUOTED_NAME}\\s*[!=]==?\\s*[\\w$.]*${word}`, `${word}\\s*\\)\\s*{\\s*case\\s*${QUOTED_NAME}`];
  return [...code.matchAll(new RegExp(ways.join("|"), "g"))].map(([, ...groups]) => groups.find(Boolean));
}
