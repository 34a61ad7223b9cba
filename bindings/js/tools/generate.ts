// Writes the raw layer from the headers, for the functions that src/ calls as `c.name`, and with it the
// linker's list of exports and a C file that checks each offset. Run it in bindings/js.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { readHeaders } from "../../api/headers.js";
import { layoutAssertions } from "../../api/layout.js";
import { declareFunction } from "./functions.js";
import { camel } from "./names.js";
import { POINTER_SIZE, Shapes } from "./shapes.js";

const RUNTIME_EXPORTS = ["malloc", "calloc", "free", "sunder_web_context", "sunder_error_message"];
const NOTICE = "// Generated from the headers by tools/generate.ts.\n";

/** Leaves an unchanged file's time alone, so that make does not build it again. */
function update(path: string, lines: string[]): void {
  const text = `${lines.join("\n")}\n`;
  if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text);
}

const api = readHeaders("../../include/sunder", ["sunder.h", "../../bindings/js/native/glue.h"]);
const sources = readdirSync("src").filter((name) => name.endsWith(".ts"));
const called = sources.flatMap((name) => readFileSync(`src/${name}`, "utf8").match(/(?<=\bc\.)[a-z]\w+/g) ?? []);
const functions = api.functions.filter(({ name }) => called.includes(camel(name)));
const shapes = new Shapes(api);
const declarations = functions.map((one) => declareFunction(shapes, one));
const limb = shapes.of({ name: "sunder_limb", isConst: true, pointers: 0, lengths: [] });
const failures = api.enums.find(({ name }) => name === "sunder_result")?.values.slice(1) ?? [];
const typeNames = shapes.types.map((type) => /^export \w+ (\w+)/m.exec(type)?.[1]);
const sharedImports = [
  'import type { Mesh, MeshInput } from "../mesh.js";',
  'import type { Address, Handle } from "./handle.js";',
];

update("src/raw/generated-types.ts", [NOTICE, ...sharedImports, ...shapes.types]);
update("src/raw/generated.ts", [
  NOTICE,
  ...sharedImports,
  `import type { ${typeNames.join(", ")} } from "./generated-types.js";`,
  'import * as calls from "./calls.js";',
  'import * as codecs from "./codecs.js";',
  'import { refine, view } from "./refinements.js";',
  `const checked = calls.checked(${JSON.stringify(failures.map(({ name }) => camel(name)))});`,
  `export const HEADER_VERSION = "${api.version}";`,
  ...shapes.codecs,
  ...declarations,
  `export const readLimb = (limb: Address) => ${limb.codec}.read(limb.value) as ${limb.output};`,
]);

const woundShader = readFileSync("../godot/addon/shaders/wound_surface.gdshaderinc", "utf8").replace(
  /\s*\/\/.*|\t/g,
  "",
);
update("src/raw/generated-wound-shader.ts", [NOTICE, `export const WOUND_SHADER = ${JSON.stringify(woundShader)};`]);

mkdirSync("build", { recursive: true });
const exported = [...RUNTIME_EXPORTS, ...shapes.initialisers, ...functions.map(({ name }) => name)];
update(
  "build/exports.txt",
  exported.map((name) => `--export=${name}`),
);
update("build/layout.c", [NOTICE, "#include <sunder/sunder.h>", layoutAssertions(api, POINTER_SIZE)]);
