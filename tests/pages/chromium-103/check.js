// Fails if the overlay, or anything that it imports, needs more than Chromium 103, which CasparCG 2.4 has.

import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { ESLint } from "eslint";
import compat from "eslint-plugin-compat";
import stylelint from "stylelint";
import ts from "typescript";

const BROWSER = "chrome 103";
const GATEWAY = "services/winprob_services/gateway";
const CAME_IN_103 = /'timeout' does not exist .* AbortSignal/; // A few weeks too late for the types below.
const TOO_NEW = ["too-new.js", "too-new-syntax.js", "too-new.css"].map((name) =>
  resolve("tests/pages/chromium-103", name),
);

const page = readFileSync(`${GATEWAY}/static/overlay/overlay.html`, "utf8");
const linked = [...page.matchAll(/"(static\/[^"]+)"/g)].map(([, path]) => resolve(GATEWAY, path));
const ending = (suffix) => [...linked, ...TOO_NEW].filter((file) => file.endsWith(suffix));

// Only types can tell whose method is being called, so the scripts are compiled against those of mid-2022.
const project = ts.getParsedCommandLineOfConfigFile("tsconfig.json", {}, ts.sys);
const program = ts.createProgram(
  [
    ...ending(".js"),
    ...project.fileNames.filter((file) => file.endsWith(".d.ts")),
    "node_modules/dom-of-2022/index.d.ts",
  ],
  { ...project.options, lib: ["lib.es2022.d.ts"], skipLibCheck: true },
);
const scripts = program.getSourceFiles().filter((file) => !file.isDeclarationFile);
const byTypes = scripts.flatMap((file) =>
  program.getSemanticDiagnostics(file).map(({ start, messageText }) => ({
    file: file.fileName,
    line: file.getLineAndCharacterOfPosition(start).line + 1,
    text: ts.flattenDiagnosticMessageText(messageText, " "),
  })),
);

// Chromium 103 has all the syntax of ES2022, and none that is later but the hashbang.
const eslint = new ESLint({
  overrideConfigFile: true,
  overrideConfig: [
    compat.configs["flat/recommended"],
    { languageOptions: { ecmaVersion: 2022 }, settings: { targets: [BROWSER] } },
  ],
});
const byEslint = (await eslint.lintFiles(scripts.map((file) => file.fileName))).flatMap((result) =>
  result.messages.map(({ line, message }) => ({ file: result.filePath, line, text: message })),
);

// One plugin has the tables of Can I Use and the other MDN's. Each knows features that the other lacks.
const { results } = await stylelint.lint({
  files: ending(".css"),
  config: {
    plugins: ["stylelint-no-unsupported-browser-features", "stylelint-browser-compat"],
    rules: {
      "plugin/no-unsupported-browser-features": [true, { browsers: [BROWSER], ignorePartialSupport: true }],
      "plugin/browser-compat": [true, { browserslist: [BROWSER] }],
      "at-rule-disallowed-list": ["import"], // An imported sheet would go unchecked.
    },
  },
});
const byStylelint = results.flatMap(({ source, warnings }) =>
  warnings.map(({ line, text }) => ({ file: source, line, text })),
);

const found = [...byTypes, ...byEslint, ...byStylelint]
  .filter(({ text }) => !CAME_IN_103.test(text))
  .map((one) => ({ ...one, file: resolve(one.file) }));
const missed = TOO_NEW.flatMap((file) =>
  readFileSync(file, "utf8")
    .trimEnd()
    .split("\n")
    .map((_, index) => ({ file, line: index + 1, text: "this is too new, but no tool objects" }))
    .filter(({ line }) => line > 1 && !found.some((one) => one.file === file && one.line === line)),
);
const faults = [...found.filter(({ file }) => !TOO_NEW.includes(file)), ...missed];
for (const { file, line, text } of faults) console.error(`${relative(".", file)}:${line}: ${BROWSER}: ${text}`);
process.exitCode = faults.length ? 1 : 0;
