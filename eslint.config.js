import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["build*/", ".cache/", "bindings/js/{build,dist}/", "bindings/js/src/raw/generated*"] },
  js.configs.recommended,
  typescript.configs.strict,
  {
    languageOptions: { globals: { Buffer: "readonly", console: "readonly", process: "readonly" } },
  },
  {
    // These run partly in Node and partly in a page, whose globals a run checks.
    files: ["bindings/js/tests/*.js"],
    rules: { "no-undef": "off" },
  },
);
