// sunder view: an artist's session in the real window, which the command line must then repeat.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { refused, report, temporary, write } from "./support.js";
import { openWindow } from "./window.js";

const copy = (from, name) => write(name, readFileSync(from));
const saved = (name) => JSON.parse(readFileSync(temporary(name), "utf8"));

function assertSameBytes(exported, ...words) {
  const again = temporary(`again-${exported}`);
  report(...words, "-o", again);
  assert.ok(readFileSync(again).equals(readFileSync(temporary(exported))), `${exported} differs`);
}

test("a prop is tuned, broken and snowed on, and the command line bakes the same bytes", async (t) => {
  const wall = copy("tests/cli/wall.obj", "wall.obj");
  write("bad.glb", "not a model");
  const window = await openWindow(t, wall);
  await window.key("space");
  const before = window.state.chunks;
  const { chunks } = await window.click("Chunks", 0.35);
  assert.ok(chunks < before / 2);
  const label = window.pixels("Open...").filter((rgb) => Math.min(...rgb) > 150);
  assert.ok(label.length > 10, "the panels are drawn");
  const strong = window.pixels("view").filter((rgb) => Math.max(...rgb) - Math.min(...rgb) > 40);
  const hues = new Set(strong.map(([r, g, b]) => `${r > g} ${g > b} ${b > r}`));
  assert.equal(hues.size, 6, "the intact wall must show its chunks in their colours");

  await window.file("Open...", "bad.glb");
  assert.match(window.state.error, /bad\.glb/);
  assert.deepEqual([window.state.file, window.state.chunks], ["wall.obj", chunks]);

  await window.choose("Material", "brick");
  await window.click("view");
  const { broken_bonds: shot, splits: craters } = await window.key("period");
  assert.ok(shot > 0);
  await window.key("5");
  await window.drag("view", [0.05, 0.55], [0.95, 0.6]);
  assert.ok((await window.key("period")).splits > craters);
  await window.click("Undo");
  assert.deepEqual([window.state.broken_bonds, window.state.splits], [shot, craters]);
  await window.key("4");
  await window.click("view");
  assert.ok((await window.key("period")).broken_bonds > 3 * shot);

  await window.file("Save config", "w.json");
  await window.file("Export...", "w.glb");
  assert.equal(saved("w.json").material, "brick");
  assertSameBytes("w.glb", "fracture", wall, "--config", temporary("w.json"));

  await window.click("Snow");
  await window.choose("Preset", "sand");
  await window.file("Save config", "s.json");
  await window.file("Export...", "s.glb");
  assert.equal(saved("s.json").preset, "sand");
  assertSameBytes("s.glb", "snow", "--on", wall, "--config", temporary("s.json"));
  await window.quit();
});

test("a character gets a cut and a notify, which severs it, and the command line bakes the same bytes", async (t) => {
  const robot = copy("examples/robot/robot.glb", "robot.glb");
  copy("examples/robot/robot.json", "robot.json");
  const window = await openWindow(t, robot);
  await window.key("1");
  assert.equal((await window.click("view", 0.5, 0.35)).bone, "chest");
  await window.click("Cut here");
  await window.choose("##Clip", "walk");
  await window.click("timeline", 0.2, 0.2);
  assert.equal((await window.click("Add notify")).limbs, 0);
  await window.key("p");
  await window.until((state) => state.limbs > 0);
  await window.key("space");

  await window.file("Save as...", "r.json");
  await window.file("Export...", "r.sunder");
  const { bones, notifies } = saved("r.json");
  assert.equal(bones.find(({ bone }) => bone === "chest").sever, true);
  assert.equal(notifies.at(-1).sever, "chest");
  assert.ok(Math.abs(notifies.at(-1).time - 0.2) < 0.02);
  assertSameBytes("r.sunder", "rig", robot, "--config", temporary("r.json"));
  await window.quit();
});

test("a body gets a shape and a limit, and the command line bakes the same bytes", async (t) => {
  const robot = copy("examples/robot/robot.glb", "robot.glb");
  copy("examples/robot/robot.json", "robot.json");
  const window = await openWindow(t, robot);
  await window.key("1");
  await window.click("Bodies");
  assert.equal((await window.click("view", 0.5, 0.35)).bone, "chest");
  await window.choose("Shape", "capsule");
  await window.click("Shapes");
  await window.click("Twist to", 0.75);
  await window.file("Save as...", "b.json");
  await window.file("Export...", "b.sunder");
  const [{ bone, shapes, twist }] = saved("b.json").bodies;
  assert.deepEqual([bone, shapes], ["chest", [{ shape: "capsule" }]]);
  assert.ok(Math.abs(twist[1] - 90) < 15);
  assertSameBytes("b.sunder", "rig", robot, "--config", temporary("b.json"));
  await window.quit();
});

test("a material that is taken back leaves the config", async (t) => {
  const window = await openWindow(t, copy("tests/cli/wall.obj", "plain.obj"));
  await window.key("space");
  await window.choose("Material", "concrete");
  await window.choose("Material", "(none)");
  await window.file("Save config", "p.json");
  assert.equal(saved("p.json").material, undefined);
  await window.quit();
});

test("quitting asks about a model that was changed before another was opened", async (t) => {
  const window = await openWindow(t, copy("tests/cli/wall.obj", "first.obj"));
  copy("tests/cli/wall.obj", "second.obj");
  await window.key("space");
  await window.click("Chunks", 0.35);
  await window.file("Open...", "second.obj");
  await window.key("ctrl+q");
  await window.until((state) => state.widgets["Quit without them"]);
});

test("a config needs a model", () => refused(2, /name the model/, "view", "--config", "wall.json"));
