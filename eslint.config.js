import js from "@eslint/js";

// tsc knows the browser's names, and finds those that are not declared.
export default [js.configs.recommended, { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } }];
