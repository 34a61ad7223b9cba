// KHR_materials_variants through every verb, as glTF Transform reads it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { chain } from "./skinned_models.js";
import { cubes, io, jsonOf, refused, report, temporary, validate, write } from "./support.js";

const NAME = "KHR_materials_variants";

/** Gives mesh `i` the material "red" and, for each variant in `looks[i]`, the material of that name. */
function withVariants(gltf, variants, looks) {
  const materials = ["red", "blue", "green"];
  gltf.materials = materials.map((name) => ({ name }));
  gltf.extensionsUsed = [NAME];
  gltf.extensions = { [NAME]: { variants: variants.map((name) => ({ name })) } };
  gltf.meshes.forEach(({ primitives: [primitive] }, i) => {
    const mappings = Object.entries(looks[i]).map(([variant, material]) => ({
      material: materials.indexOf(material),
      variants: [variants.indexOf(variant)],
    }));
    Object.assign(primitive, { material: 0, extensions: mappings.length ? { [NAME]: { mappings } } : undefined });
  });
  return gltf;
}

/** The distinct looks of a file's outer primitives, such as "red winter:blue", in order. */
async function looksOf(path) {
  await validate(path);
  assert.doesNotMatch(readFileSync(path, "latin1"), /VariantMappings/);
  const looks = (await io.read(path))
    .getRoot()
    .listMeshes()
    .flatMap((mesh) => mesh.listPrimitives())
    .filter((primitive) => primitive.getMaterial() && !/^(interior|core)$/.test(primitive.getMaterial().getName()))
    .map((primitive) => {
      const mapped = (primitive.getExtension(NAME)?.listMappings() ?? []).flatMap((mapping) =>
        mapping.listVariants().map((variant) => `${variant.getName()}:${mapping.getMaterial().getName()}`),
      );
      return [primitive.getMaterial().getName(), ...mapped.sort()].join(" ");
    });
  return [...new Set(looks)].sort();
}

const prop = () =>
  withVariants(
    cubes({}, { translation: [2, 0, 0] }, { translation: [4, 0, 0] }),
    ["summer", "winter"],
    [{ summer: "red", winter: "blue" }, { winter: "green" }, {}],
  );
const PROP_LOOKS = ["red", "red summer:red winter:blue", "red winter:green"];

test("primitives of one material keep their own variants through convert, fracture and a second fracture", async () => {
  let input = write("prop.gltf", prop());
  for (const [i, verb] of ["convert", "fracture", "fracture"].entries()) {
    report(verb, input, ...(i ? ["--chunks", 6] : []), "-o", (input = temporary(`prop${i}.glb`)));
    assert.deepEqual(await looksOf(input), PROP_LOOKS, verb);
  }
});

test("a primitive without a material keeps its variants", async () => {
  const gltf = withVariants(cubes({}), ["winter"], [{ winter: "blue" }]);
  delete gltf.meshes[0].primitives[0].material;
  report("fracture", write("bare.gltf", gltf), "--chunks", 2, "-o", temporary("bare.glb"));
  assert.deepEqual(await looksOf(temporary("bare.glb")), ["default winter:blue"]);
});

const part = (file, on, variants, looks) =>
  write(file, withVariants(chain(["hips", "head"], [{ name: file, on }]), variants, [looks]));

test("merged parts share variants by name, and keep them through rig, damage and a recording", async () => {
  const parts = [
    part("body.gltf", 0, ["winter"], { winter: "blue" }),
    part("hat.gltf", 1, ["gala", "winter"], { gala: "blue", winter: "green" }),
  ];
  const looks = ["red gala:blue winter:green", "red winter:blue"];
  report("merge", ...parts, "-o", temporary("merged.glb"));
  report("rig", temporary("merged.glb"), "-o", temporary("rigged.glb"));
  report("damage", temporary("rigged.glb"), "--slice", "0.5,0.5,0.5,1,0,0", "-o", temporary("cut.glb"));
  for (const name of ["merged.glb", "rigged.glb", "cut.glb"])
    assert.deepEqual(await looksOf(temporary(name)), looks, name);

  write("prop.gltf", prop());
  const scene = {
    seconds: 0.1,
    models: { prop: { file: "prop.gltf", chunks: 6 } },
    placements: [{ model: "prop", position: [0, 0, 5] }],
    characters: { knight: { file: "rigged.glb" } },
  };
  report("simulate", write("scene.json", scene), "-o", temporary("recording.glb"));
  assert.deepEqual(await looksOf(temporary("recording.glb")), [...PROP_LOOKS, ...looks].sort());
  const { variants } = jsonOf(temporary("recording.glb")).extensions[NAME];
  assert.deepEqual(variants.map(({ name }) => name).sort(), ["gala", "summer", "winter"]);
});

test("a mapping to what does not exist is refused", () => {
  refused(1, /variant that does not exist/, "info", write("bad.gltf", withVariants(cubes({}), ["a"], [{ b: "red" }])));
  refused(
    1,
    /material that does not exist/,
    "info",
    write("bad.gltf", withVariants(cubes({}), ["a"], [{ a: "pink" }])),
  );
});
