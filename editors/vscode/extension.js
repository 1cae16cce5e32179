const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = () => {
  const command = workspace.getConfiguration("auic").get("path", "auic");
  client = new LanguageClient("auic", { command, args: ["lsp"] }, {
    documentSelector: [{ language: "aui" }],
    synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.{aui,json,jsonl,ndjson,sse,har,toml}") },
  });
  return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
