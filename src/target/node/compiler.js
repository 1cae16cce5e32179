// Turns TypeScript and JSX into JavaScript, with a compiler that the project already has.

import { createRequire } from "node:module";
import { extname } from "node:path";
import { pathToFileURL } from "node:url";

import { HERE, locate } from "./resolve.js";

/**
 * Gives a module with an inline source map. `options` are the `compilerOptions` for the file.
 * @typedef {(source: string, file: string, options: Record<string, unknown>) => Promise<string>} Compile
 */

/** @typedef {{transform(source: string, options: object): Promise<{code: string}>}} Esbuild */
/** @typedef {(source: string, file: string, options: object) => Promise<{code: string, map: object}>} Oxc */

/** @type {Record<string, string | undefined>} */
const LANGUAGES = { ".ts": "ts", ".mts": "ts", ".tsx": "tsx", ".jsx": "jsx" };

/** What code that is written for Vite expects to find. */
const DEFINED = {
  "import.meta.env": JSON.stringify({ MODE: "test", DEV: true, PROD: false, SSR: false, BASE_URL: "/" }),
};

/** @param {string} file */
export function needsCompiling(file) {
  return extname(file) in LANGUAGES;
}

/**
 * The compiler that a file or the target's folder can see. tsx, and Vite before 8, each bring an esbuild.
 * @param {string} file
 * @returns {Compile | undefined}
 */
export function findCompiler(file) {
  const parents = [file, HERE];
  const tsx = locate("tsx", parents);
  const esbuild = locate("esbuild", tsx ? [...parents, tsx] : parents);
  if (esbuild) return withEsbuild(esbuild);
  const vite = locate("vite", parents);
  return vite ? withVite(vite) : undefined;
}

/**
 * @param {string} entry
 * @returns {Compile}
 */
function withEsbuild(entry) {
  return async (source, file, options) => {
    /** @type {Esbuild} */
    const esbuild = createRequire(HERE)(entry);
    const { experimentalDecorators, useDefineForClassFields, verbatimModuleSyntax, target } = options;
    const { code } = await esbuild.transform(source, {
      loader: LANGUAGES[extname(file)],
      format: "esm",
      target: `node${process.versions.node}`,
      jsx: "automatic",
      jsxImportSource: options.jsxImportSource,
      define: DEFINED,
      sourcefile: file,
      sourcemap: "inline",
      sourcesContent: false,
      tsconfigRaw: { compilerOptions: { experimentalDecorators, useDefineForClassFields, verbatimModuleSyntax, target } },
    });
    return code;
  };
}

/**
 * @param {string} entry
 * @returns {Compile}
 */
function withVite(entry) {
  return async (source, file, options) => {
    /** @type {{transformWithOxc?: Oxc}} */
    const { transformWithOxc } = await import(pathToFileURL(entry).href);
    if (!transformWithOxc) return withEsbuild(createRequire(entry).resolve("esbuild"))(source, file, options);
    const { code, map } = await transformWithOxc(source, file, {
      target: `node${process.versions.node}`,
      jsx: { runtime: "automatic", importSource: options.jsxImportSource },
      decorator: { legacy: options.experimentalDecorators },
      typescript: { onlyRemoveTypeImports: options.verbatimModuleSyntax },
      define: DEFINED,
      tsconfig: false,
    });
    return `${code}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(JSON.stringify(map)).toString("base64")}`;
  };
}
