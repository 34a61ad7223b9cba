// sunder rig and sunder damage, on the robot with authored art and on real characters.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import Ajv from "ajv";
import { characters, skipIfQuick } from "./corpus.js";
import { areaOf, close, jsonOf, refused, report, sum, temporary, validate, write } from "./support.js";
import { open, openLength, posedTriangles, sizeOf, countUnmatched } from "./three.js";

const ROBOT = "examples/robot/robot.glb";
const CONFIG = JSON.parse(readFileSync("examples/robot/robot.json", "utf8"));
const fitsSchema = new Ajv().compile(JSON.parse(readFileSync("docs/character.schema.json", "utf8")));
const out = temporary("out.glb");

async function damaged(...words) {
  report("damage", ...words, "-o", out);
  await validate(out);
  const gltf = await open(out);
  return (keep) => posedTriangles(gltf, undefined, 0, keep);
}

for (const combine of ["merge", "leader_pose"])
  for (const baked of [temporary("robot.glb"), temporary("robot.sunder")])
    test(`the robot shows its artist's levels and limbs, by ${combine} from ${baked.split(".").pop()}`, async () => {
      const { bones } = report("rig", ROBOT, "--config", write("robot.json", { ...CONFIG, combine }), "-o", baked);
      assert.deepEqual(bones.at(-1), { bone: "forearm.r", sever: true, levels: 3, limbs: 2 });
      if (baked.endsWith(".glb")) await validate(baked);
      const shown = await damaged(
        baked,
        ..."--clip walk --time 0.25 --level head=2 --degrade forearm.l --sever forearm.l --sever thigh.r".split(" "),
      );
      const source = await open(ROBOT);
      const meshes = (pattern) => posedTriangles(source, source.animations[0], 0.25, (name) => pattern.test(name));
      for (const [node, pattern] of [
        ["body", /^(leader|head_2|(hips|chest|upperarm..|forearm.r|thigh.l|shin.l)_0)$/],
        ["limb_thigh.r", /^(thigh|shin).r_0/],
      ]) {
        assert.equal(shown((name) => name === node).length, meshes(pattern).length);
        assert.equal(
          countUnmatched(
            meshes(pattern),
            shown((name) => name === node),
            1e-4,
          ),
          0,
        );
      }
      const forearm = shown((name) => name === "limb_forearm.l");
      assert.equal(forearm.length, meshes(/^forearm.l_blade_1/).length);
      assert.equal(countUnmatched(meshes(/^forearm.l_1/), forearm, 1e-4), 0);
    });

test("the schema and the tool refuse the same mistakes, and leave the output alone", () => {
  assert.ok(fitsSchema(CONFIG));
  write("kept.glb", "old");
  for (const [change, pattern] of [
    [{ combin: "merge" }, /did you mean "combine"/],
    [{ bones: [{ bone: "head", mode: "randon" }] }, /"random"/],
    [{ bones: [{ sever: true }] }, /needs a "bone"/],
    [{ notifies: [{ clip: "walk", set_level: "head" }] }, /"level"/],
    [{ avoidance: { seconds: -1 } }, /at least 0/],
    [{ version: 2 }, /update Sunder/],
  ]) {
    assert.ok(!fitsSchema({ ...CONFIG, ...change }));
    refused(
      1,
      pattern,
      "rig",
      ROBOT,
      "--config",
      write("bad.json", { ...CONFIG, ...change }),
      "-o",
      temporary("kept.glb"),
    );
  }
  const damageCommand = (change, ...words) => [
    "damage",
    ROBOT,
    "--config",
    write("robot.json", { ...CONFIG, ...change }),
    ...words,
    "-o",
    temporary("kept.glb"),
  ];
  refused(1, /did you mean "forearm.l"/, ...damageCommand({}, "--sever", "forearm_l"));
  refused(1, /"chest" does not sever/, ...damageCommand({}, "--sever", "chest"));
  refused(1, /0 to 2/, ...damageCommand({}, "--level", "head=3"));
  refused(1, /switched off/, ...damageCommand({ dismemberment: false }, "--sever", "head"));
  refused(1, /"head_0"/, ...damageCommand({ bones: [{ bone: "head", levels: [":head0"] }] }));
  refused(2, /BONE=N/, ...damageCommand({}, "--level", "head"));
  assert.equal(readFileSync(temporary("kept.glb"), "utf8"), "old");
});

test("the automatic config fits the schema, and bakes the same character again", async () => {
  const plain = `${ROBOT}:${CONFIG.bones.map(({ bone }) => `${bone}_0`)}`;
  const first = report("rig", plain, "--write-config", temporary("auto.json"), "-o", temporary("a.sunder"));
  assert.ok(fitsSchema(JSON.parse(readFileSync(temporary("auto.json"), "utf8"))));
  assert.equal(first.bones.filter((bone) => bone.sever).length, 10);
  const second = report("rig", plain, "--config", temporary("auto.json"), "-o", temporary("b.sunder"));
  assert.deepEqual({ ...second, output: "" }, { ...first, output: "" });
});

test("a scene's actions and a clip's notifies take limbs off, which fall", async () => {
  const scene = write("scene.json", {
    characters: { bot: { file: `${process.cwd()}/${ROBOT}`, config: write("robot.json", CONFIG), clip: "walk" } },
    actions: [
      { time: 0.1, set_level: "bot", bone: "chest", level: 2 },
      { time: 0.2, hit: "bot", from: [0, 1.7, 3], to: [0, 1.7, -3], amount: 100 },
      { time: 1, ragdoll: "bot" },
      { time: 1.2, sever: "bot", bone: "thigh.l", velocity: [1, 0, 0] },
    ],
    seconds: 5,
  });
  report("simulate", scene, "-o", out);
  await validate(out);
  assert.equal(jsonOf(out).nodes.filter(({ name }) => /^limb/.test(name)).length, 3);
  const gltf = await open(out);
  const heights = posedTriangles(gltf, gltf.animations[0], 5, (name) => /^limb/.test(name))
    .flat()
    .map((point) => point[1]);
  assert.ok(Math.min(...heights) > -0.05 && Math.max(...heights) < 0.6);
});

for (const [i, { path, file, clip, left_forearm, right_thigh, head, right_foot }] of characters.entries())
  test(`${path} loses forearm, thigh and head with its skin kept and no cut open`, skipIfQuick(i >= 4), async () => {
    const pose = clip ? ["--clip", clip, "--time", 0.37] : [];
    const bones = [left_forearm, right_thigh, head];
    const whole = (await damaged(file, ...pose))();
    const shown = await damaged(file, ...pose, ...bones.flatMap((bone) => ["--sever", bone]));
    const pieces = ["body", ...bones.map((bone) => `limb_${bone}`)].map((node) => shown((name) => name === node));
    const skinOf = (triangles) =>
      sum(
        triangles.filter(({ isCap }) => !isCap),
        areaOf,
      );
    const size = sizeOf(whole);
    assert.ok(pieces.every((piece) => skinOf(piece) > 0.003 * skinOf(whole)));
    close(sum(pieces, skinOf), skinOf(whole), 1e-5, "the skin");
    assert.ok(sum(pieces, (piece) => openLength(piece, 1e-4 * size)) <= openLength(whole, 1e-4 * size) + 0.02 * size);
    const [foot] = report("damage", file, "--sever", right_thigh, "--sever", right_foot, "-o", out).actions.slice(1);
    assert.equal(foot.changed, false);
  });
