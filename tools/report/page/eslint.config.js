import js from "@eslint/js";

export default [js.configs.recommended, {
  languageOptions: { ecmaVersion: 2022, sourceType: "script" },
  rules: {
    // The files are joined into one script and share their names, which tsc checks.
    "no-undef": "off",
    "no-unused-vars": ["error", { vars: "local" }],
    "no-shadow": "error",
    "no-var": "error",
    "prefer-const": "error",
    eqeqeq: "error",
    // Users' text must never become markup or code.
    "no-eval": "error",
    "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
  },
}];
