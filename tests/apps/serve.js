// Serves the apps on a loopback port, under any host name. The first line printed is the URL.
import { createServer } from "node:http";
import { extname } from "node:path";
import { parseArgs } from "node:util";
import { apps, bugs, variantsOf } from "./apps.js";
import { answerApi } from "./back-end.js";
import { built } from "./build.js";

const { values: options } = parseArgs({
  options: { port: { type: "string", default: "0" }, "until-stdin-closes": { type: "boolean" } },
});

const bugsOfPages = bugs.filter(({ app }) => Object.hasOwn(apps, app));

const server = createServer(async (incoming, outgoing) => {
  const response = await answer(incoming).catch((error) => new Response(error.message, { status: 500 }));
  outgoing.writeHead(response.status, Object.fromEntries(response.headers));
  outgoing.end(Buffer.from(await response.arrayBuffer()));
});
server.listen(Number(options.port), "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));

if (options["until-stdin-closes"]) process.stdin.on("close", () => process.exit()).resume();

async function answer(incoming) {
  const url = new URL(incoming.url, `http://${incoming.headers.host}`);
  const [first, ...rest] = url.pathname.split("/").slice(1);
  if (first === "") return html(index());
  if (first === "favicon.ico") return new Response(null, { status: 204 });
  if (first === "built") return asset(...rest);
  if (Object.hasOwn(apps, first)) return page(first, "sound", url.searchParams);
  const bug = first === "bug" && bugsOfPages.find(({ name }) => name === rest[0]);
  if (bug) return page(bug.app, bug.name, url.searchParams);

  const { method, headers } = incoming;
  const body = Buffer.concat(await incoming.toArray());
  return answerApi(new Request(url, { method, headers, body: body.length > 0 ? body : null }));
}

function index() {
  const paths = [...Object.keys(apps), ...bugsOfPages.map(({ name }) => `bug/${name}`)];
  return `<title>Chat apps</title><ul>${paths.map((path) => `<li><a href="/${path}/">${path}</a>`).join("")}</ul>`;
}

async function page(app, entry, query) {
  const variants = variantsOf(apps[app], query);
  const mode = variants.includes("dev") ? "development" : "production";
  const files = await built(app, mode);
  // A page ignores Enter until `info` is answered, so the runtime is loaded before the page is.
  if (variants.includes("real-runtime")) await import("./copilotkit-runtime.js");
  const base = `/built/${app}/${mode}/${entry}`;
  return html(`<html lang="${variants.includes("chinese") ? "zh-CN" : "en"}" data-variants="${variants.join(" ")}">
<title>Harbour desk</title>
${files.has(`${entry}.css`) ? `<link rel="stylesheet" href="${base}.css">` : ""}
<div id="root"></div>
<script type="module" src="${base}.js"></script>`);
}

async function asset(app, mode, name) {
  const contents = Object.hasOwn(apps, app) && (await built(app, mode)).get(name);
  if (!contents) return new Response("No such file", { status: 404 });
  const type = extname(name) === ".css" ? "text/css" : "text/javascript";
  return new Response(contents, { headers: { "content-type": type, "cache-control": "max-age=60" } });
}

function html(markup) {
  return new Response(`<!doctype html>${markup}`, { headers: { "content-type": "text/html; charset=utf-8" } });
}
