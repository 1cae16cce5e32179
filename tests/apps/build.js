// Bundles an app in memory. Each of its bugs is one more entry point, so that all share the libraries' chunks.
import { readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import * as esbuild from "esbuild";
import { apps, bugs } from "./apps.js";

const root = fileURLToPath(new URL(".", import.meta.url));
const sources = join(root, "src");

/** @type {Map<string, Promise<Map<string, Uint8Array>>>} */
const builds = new Map();

/**
 * The files of an app, by name: `sound.js`, `NAME.js` for each bug, and what they import.
 * @param {string} app
 * @param {string} mode "production" or "development"
 */
export function built(app, mode) {
  const key = `${app}/${mode}`;
  const names = ["sound", ...bugs.filter((bug) => bug.app === app).map((bug) => bug.name)];
  if (!builds.has(key)) builds.set(key, build(app, mode, names));
  return builds.get(key);
}

/** The files of an app with one bug, or with "sound" none. @param {string} app @param {string} name */
export const builtAlone = (app, name) => build(app, "production", [name]);

/** The module of the server's route, with this bug in it if that is one of the server's. @param {string} name */
export async function builtServer(name) {
  const path = join(sources, "server/chat.js");
  const bug = bugs.find((it) => it.name === name && join(sources, it.file) === path);
  const source = await readFile(path, "utf8");
  // A module that is no file cannot import a package by its name.
  const resolved = (bug ? plant(bug, source) : source).replace(/from "(.+)";/g, (_, it) => `from "${import.meta.resolve(it)}";`);
  return import(`data:text/javascript,${encodeURIComponent(resolved)}`);
}

async function build(app, mode, names) {
  const { entry, alias } = apps[app];
  const outdir = join(root, "out");
  const { outputFiles } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: names.map((name) => ({ in: `entry:${name}`, out: name })),
    outdir,
    write: false,
    bundle: true,
    splitting: true,
    format: "esm",
    jsx: "automatic",
    jsxDev: mode === "development",
    minify: mode === "production",
    define: { "process.env.NODE_ENV": JSON.stringify(mode) },
    loader: { ".woff": "empty", ".woff2": "empty", ".ttf": "empty" },
    alias,
    logLevel: "error",
    plugins: [planter(entry)],
  });
  return new Map(outputFiles.map((file) => [relative(outdir, file.path), file.contents]));
}

/** Gives each entry point a copy of the sources of its own, with the bug of that name in it. */
function planter(entry) {
  const copy = (path, name) => ({ path, suffix: `?${name}`, pluginData: { name } });
  return {
    name: "planter",
    setup(build) {
      build.onResolve({ filter: /^entry:/ }, ({ path }) => copy(join(sources, entry), path.slice("entry:".length)));
      build.onResolve({ filter: /^\..*\.jsx?$/ }, ({ path, resolveDir, pluginData }) =>
        pluginData ? copy(join(resolveDir, path), pluginData.name) : undefined,
      );
      build.onLoad({ filter: /[\\/]src[\\/].*\.jsx?$/ }, async ({ path, pluginData }) => {
        if (!pluginData) return undefined;
        const source = await readFile(path, "utf8");
        const bug = bugs.find(({ name, file }) => name === pluginData.name && join(sources, file) === path);
        return { contents: bug ? plant(bug, source) : source, loader: "jsx", pluginData };
      });
    },
  };
}

function plant(bug, source) {
  const pieces = source.split(bug.from);
  if (pieces.length !== 2) {
    throw new Error(`The bug ${bug.name} has ${pieces.length - 1} places in ${bug.file}, and needs one.`);
  }
  return pieces.join(bug.to);
}
