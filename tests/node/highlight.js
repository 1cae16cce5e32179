// Runs the TextMate grammar in the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (path) => readFileSync(new URL(path, import.meta.url));
await oniguruma.loadWASM(read("node_modules/vscode-oniguruma/release/onig.wasm"));
const onigLib = { createOnigScanner: (patterns) => new oniguruma.OnigScanner(patterns), createOnigString: (text) => new oniguruma.OnigString(text) };
const registry = new textmate.Registry({ onigLib: Promise.resolve(onigLib), loadGrammar: async () => JSON.parse(read("../../grammar/aui.tmLanguage.json")) });

const grammar = await registry.loadGrammar("source.aui");

/** Each highlighted piece of the line, with the first word of its scope. */
function scopesOf(line) {
  const scoped = grammar.tokenizeLine(line).tokens.filter(({ scopes }) => scopes[1]);
  return scoped.map(({ startIndex, endIndex, scopes }) => `${line.slice(startIndex, endIndex)}:${scopes[1].split(".")[0]}`).join(" ");
}

assert.equal(
  scopesOf('expect a.where(it matches /#/i).text == "#" # why'),
  'expect:keyword where:support it:variable matches:keyword /#/i:string text:variable ==:keyword ":string #:string ":string # why:comment',
);
assert.equal(scopesOf("play status 500 at 'e'"), "play:keyword status:keyword 500:constant at:keyword 'e':string");
assert.equal(scopesOf("click 'b' sends nothing"), "click:keyword 'b':string sends nothing:keyword");
assert.equal(scopesOf("expect page.busy or a.any(play or status)"), "expect:keyword page:variable busy:variable or:keyword any:support or:keyword");
assert.equal(
  scopesOf("let n = number(dom('a')[0].attr('b')) + a.len-1"),
  "let:storage n:variable =:keyword number:support dom:support 'a':string 0:constant attr:support 'b':string +:keyword len:support -:keyword 1:constant",
);
assert.equal(scopesOf("eventually { expect a.all(b => -1) }"), "eventually:keyword expect:keyword all:support b:variable =>:keyword -1:constant");
assert.equal(scopesOf("after each (event.id) {"), "after:keyword each:keyword event:variable id:variable");
assert.equal(scopesOf("  user starts a chat"), "user:keyword starts a chat:keyword");
assert.equal(scopesOf("tool 'a' returns 4"), "tool:keyword 'a':string returns:keyword 4:constant");
