// The script that auic gives to `node --eval`. It makes the other modules importable, and runs `main.js`.
//
// Each module arrives in an environment variable. Files would be left behind after a kill,
// and a command line on Windows is too short for them all.

import { register } from "node:module";

const PREFIX = "AUIC_MODULE_";

/** @type {Record<string, string>} */
const sources = {};
for (const [variable, source = ""] of Object.entries(process.env)) {
  if (!variable.startsWith(PREFIX)) continue;
  sources[`auic:/${variable.slice(PREFIX.length).toLowerCase()}.js`] = source;
  delete process.env[variable];
}

// The comment names the hooks' stack frames like those of the other modules.
const hooks = `${sources["auic:/hooks.js"]}\n//# sourceURL=auic:/hooks.js`;
register(`data:text/javascript,${encodeURIComponent(hooks)}`, { data: { sources, startUrl: import.meta.url } });
await import("./main.js");
