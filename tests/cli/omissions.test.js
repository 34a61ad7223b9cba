// Lower levels of detail, collision proxies and hidden nodes.
import assert from "node:assert/strict";
import test from "node:test";
import { OBJ } from "./samples.js";
import { chain } from "./skinned_models.js";
import { close, cubes, fracture, report, run, temporary, write } from "./support.js";

const HIDDEN = { KHR_node_visibility: { visible: false } };

/** Cubes of 1, 8, 27, 64 and 125 cubic metres, of which only the first counts. */
function rock() {
  const gltf = cubes(
    { name: "Rock_LOD0" },
    { name: "Rock_LOD1", scale: [2, 2, 2] },
    { name: "UCX_Rock_LOD0_00", scale: [3, 3, 3] },
    { name: "Spare", scale: [4, 4, 4], extensions: HIDDEN },
    { scale: [5, 5, 5] },
  );
  gltf.nodes.push({ name: "Rock", children: [3, 1, 0, 2], extensions: { MSFT_lod: { ids: [4] } } });
  gltf.scenes = [{ nodes: [5] }];
  return gltf;
}

test("only the first level of a prop is broken, and the reports say what is left out", async () => {
  const path = write("rock.gltf", rock());
  const info = report("info", path);
  assert.deepEqual([info.triangles, info.meshes, info.bounds.max], [12, 1, [1, 1, 1]]);
  assert.deepEqual(info.left_out, [
    { node: 1, name: "Rock_LOD1", reason: "lod" },
    { node: 2, name: "UCX_Rock_LOD0_00", reason: "collision" },
    { node: 3, name: "Spare", reason: "hidden" },
    { node: 4, name: "", reason: "lod" },
  ]);
  assert.match(
    run("info", path).stdout,
    /levels of detail: Rock_LOD1, node 4\n.*proxies: UCX_Rock_LOD0_00\n.*hidden: Spare\n/,
  );
  for (const options of [[], ["--nodes", "Rock"]]) {
    const baked = await fracture(path, "--chunks", 4, ...options);
    close(baked.volume, 1, 1e-5);
    assert.match(
      baked.report.warnings.join(),
      /left out as lower.*Rock_LOD1.*left out as collision.*left out as hidden/,
    );
    assert.deepEqual(report("info", baked.path).left_out, []);
  }
});

test("a level that MSFT_lod names is left out even if it is in the scene", () => {
  const gltf = rock();
  gltf.scenes[0].nodes.push(4);
  close(report("info", write("rock.gltf", gltf)).volume, 1, 1e-6);
});

test("an omitted node is used when it is named, and convert keeps it", async () => {
  report("convert", write("rock.gltf", rock()), "-o", temporary("rock.glb"));
  const baked = await fracture(temporary("rock.glb"), "--chunks", 4, "--nodes", "Rock_LOD1");
  close(baked.volume, 8, 1e-5);
  assert.deepEqual(baked.report.warnings, []);
});

test("the rule holds for an imported format", () => {
  const moved = OBJ.replace(/^v (\d)/gm, (_, x) => `v ${+x + 5}`).replace(/^f.*/gm, (line) =>
    line.replace(/\d/g, (index) => +index + 8),
  );
  const info = report("info", write("crate.obj", `o Crate\n${OBJ}o UCX_Crate_00\n${moved}`));
  assert.deepEqual([info.bounds.max, info.left_out.map(({ name }) => name)], [[1, 1, 1], ["UCX_Crate_00"]]);
});

test("a character has only its first level, unless another mesh is named", () => {
  const gltf = chain(
    ["hips", "head_collider"],
    [
      { name: "Body_LOD0", on: 0 },
      { name: "Body_LOD1", on: 0 },
    ],
  );
  gltf.scenes[0].nodes.push(gltf.nodes.push({ name: "Hat", mesh: 0, translation: [0, 7, 0], extensions: HIDDEN }) - 1);
  gltf.nodes[0].translation = [0, 2, 0];
  const path = write("knight.gltf", gltf);
  for (const verb of ["merge", "rig"]) {
    const { warnings } = report(verb, path, "-o", temporary("out.glb"));
    assert.equal(warnings.filter((text) => /left out as/.test(text)).length, 2, verb);
    const { bounds, triangles } = report("info", temporary("out.glb"));
    assert.deepEqual([bounds.max, triangles], [[1, 3, 1], 12], verb);
  }
  report("merge", `${path}:Body_LOD1,Hat`, "-o", temporary("out.glb"));
  const { bounds, triangles } = report("info", temporary("out.glb"));
  assert.deepEqual([bounds.max, triangles], [[1, 8, 1], 24]);
});
