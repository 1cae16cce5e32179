import js from "@eslint/js";
import globals from "globals";

/** ESLint's own rules do not see that `<Name>` uses a variable. */
const components = {
  create: (context) => ({
    JSXOpeningElement(node) {
      let root = node.name;
      while (root.object) root = root.object;
      const isTag = root === node.name && /^[a-z]/.test(root.name);
      if (!isTag && !context.sourceCode.markVariableAsUsed(root.name, node)) {
        context.report({ node: root, message: `'${root.name}' is not defined.` });
      }
    },
  }),
};

export default [
  { ignores: ["target", "**/node_modules", "**/.venv"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["src/report/**", "src/target/page/**", "tests/cli/page/**", "tests/node/report/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["tests/apps/src/**/*.{js,jsx}"],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
    plugins: { jsx: { rules: { components } } },
    rules: { "jsx/components": "error" },
  },
];
