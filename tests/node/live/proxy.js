// A proxy in front of the port that is its argument. The first step of a path says how it behaves.
// With a second argument, a folder with key.pem and cert.pem, it serves HTTPS. Prints its own port.
import { readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { buffer } from "node:stream/consumers";
import { constants, createGzip } from "node:zlib";

const behaviours = {
  pass(answer, response) {
    answer.pipe(response.writeHead(answer.statusCode, answer.headers));
  },
  async "hold-all"(answer, response) {
    const body = await buffer(answer);
    response.writeHead(answer.statusCode, answer.headers).end(body);
  },
  async "hold-body"(answer, response) {
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    response.end(await buffer(answer));
  },
  gzip(answer, response) {
    response.writeHead(answer.statusCode, { ...answer.headers, "content-encoding": "gzip" });
    answer.pipe(createGzip({ flush: constants.Z_SYNC_FLUSH })).pipe(response);
  },
  async cut(answer, response) {
    const body = await buffer(answer);
    response.writeHead(answer.statusCode, answer.headers);
    response.write(body.subarray(0, body.length / 2), () => response.destroy());
  },
};

const [port, keys] = process.argv.slice(2);
const read = (name) => readFileSync(`${keys}/${name}.pem`);
const server = keys ? createSecureServer({ key: read("key"), cert: read("cert") }) : createServer();
server.on("request", (request, response) => {
  const [, behaviour, ...rest] = request.url.split("/");
  const target = { host: "127.0.0.1", port, path: `/${rest.join("/")}` };
  const upstream = forward({ ...target, method: request.method, headers: request.headers });
  upstream.on("response", (answer) => behaviours[behaviour](answer, response));
  request.pipe(upstream);
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
