// Loading the two modules. The tests run in order, in a process that has loaded nothing yet.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { fracture, init, Part } from "sunder";

const { resolve } = createRequire(import.meta.url);
const tetrahedron = { positions: [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], indices: [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3] };
const createPart = () => Part.create([{ name: "root" }], []);
const characters = readFileSync(resolve("sunder/sunder-characters.wasm"));
let rock;

test("without the characters' module props break, and a part says what is missing", async () => {
  await init({ characters: false });
  rock = fracture(tetrahedron, { chunkCount: 5 });
  assert.ok(rock.meshes(0).length > 0);
  assert.throws(createPart, { code: "notReady", message: /sunder-characters.wasm is not loaded/ });
});

test("the characters' module of another build is refused", async () => {
  const other = Buffer.from(characters.toString("latin1").replaceAll(/build-\w{8}/g, "build-00000000"), "latin1");
  await assert.rejects(init({ characters: other }), { code: "invalidData", message: /different builds/ });
});

test("a later init adds characters, and what was made before is kept", async () => {
  const blob = rock.save();
  await init({ characters });
  assert.ok(createPart().save().length > 0);
  assert.deepEqual(rock.save(), blob);
});
