// Runs the TextMate grammar in the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (path) => readFileSync(new URL(path, import.meta.url));
await oniguruma.loadWASM(read("node_modules/vscode-oniguruma/release/onig.wasm"));
const onigLib = { createOnigScanner: (patterns) => new oniguruma.OnigScanner(patterns), createOnigString: (text) => new oniguruma.OnigString(text) };
const registry = new textmate.Registry({ onigLib: Promise.resolve(onigLib), loadGrammar: async () => JSON.parse(read("../../grammar/aui.tmLanguage.json")) });

const line = 'expect a.where(it matches /#/i).text == "#" # why';
const { tokens } = (await registry.loadGrammar("source.aui")).tokenizeLine(line);
const scoped = tokens.filter(({ scopes }) => scopes[1]).map(({ startIndex, endIndex, scopes }) => `${line.slice(startIndex, endIndex)}:${scopes[1].split(".")[0]}`);
assert.equal(scoped.join(" "), 'expect:keyword where:support it:variable matches:keyword /#/i:string text:variable ==:keyword ":string #:string ":string # why:comment');
