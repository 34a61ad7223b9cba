// Writes the models of docs/gallery.md into a folder. Usage: models.js FOLDER
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { NodeIO } from "@gltf-transform/core";
import { createFigure } from "./figure.js";
import { PROPS } from "./props.js";

const folder = process.argv[2];
mkdirSync(folder, { recursive: true });
for (const [name, create] of Object.entries({ ...PROPS, figure: createFigure }))
  await new NodeIO().write(join(folder, `${name}.glb`), create());
