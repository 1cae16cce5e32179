// Serves the useChat app with a server that asks a model, wherever `OPENAI_BASE_URL` or `ANTHROPIC_BASE_URL` says.
import { createServer } from "node:http";
import { extname } from "node:path";
import { parseArgs } from "node:util";
import { builtAlone, builtServer } from "./build.js";

const { values: options } = parseArgs({
  options: { port: { type: "string" }, provider: { type: "string", default: "responses" }, bug: { type: "string", default: "sound" } },
});
const [files, { chat }] = await Promise.all([builtAlone("use-chat-7", options.bug), builtServer(options.bug)]);
const page = `<!doctype html><html lang="en" data-variants="controls saved"><meta charset="utf-8"><title>Harbour desk</title>
<link rel="stylesheet" href="/${options.bug}.css"><div id="root"></div><script type="module" src="/${options.bug}.js"></script>`;

createServer(async (incoming, outgoing) => {
  if (incoming.url !== "/api/chat") {
    const type = { ".css": "text/css", ".js": "text/javascript" }[extname(incoming.url)] ?? "text/html";
    return outgoing.writeHead(200, { "content-type": type, "cache-control": "max-age=60" }).end(files.get(incoming.url.slice(1)) ?? page);
  }
  const left = new AbortController();
  outgoing.on("close", () => left.abort());
  try {
    const body = Buffer.concat(await incoming.toArray());
    const response = await chat(new Request("http://localhost/api/chat", { method: "POST", body, signal: left.signal }), options.provider);
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    for await (const chunk of response.body) outgoing.write(chunk);
    outgoing.end();
  } catch {
    outgoing.destroy();
  }
}).listen(Number(options.port), "127.0.0.1");
