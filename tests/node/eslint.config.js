import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "**/node_modules", "**/.venv"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["src/report/**", "tests/node/report.js"], languageOptions: { globals: globals.browser } },
];
