// Follows the tutorial as a reader would: installs the build, pastes each file's blocks together, and runs the commands.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { temporary, TOOL, validate } from "../cli/support.js";

const build = join(dirname(TOOL), "..");
const skip = !existsSync(join(build, "CPackConfig.cmake")) && "this build has no install rules";
const page = readFileSync("docs/tutorial.md", "utf8");

test("the tutorial's programs build without warnings, and do what it says", { skip }, async () => {
  const folder = temporary("tutorial");
  execFileSync("cmake", ["--install", build, "--prefix", folder]);
  for (const [, name, code] of page.matchAll(/```c (\S+)\n(.*?)```/gs)) appendFileSync(join(folder, name), code);
  const commands = [...page.matchAll(/```bash tutorial\n(.*?)```/gs)].map((block) => block[1].replace(" && ", "\n"));
  const script = ['cc() { command cc -std=c99 -Wall -Wextra -Werror "$@"; }', ...commands].join("\n");
  const printed = execFileSync("bash", ["-ec", script], { cwd: folder, encoding: "utf8" });

  // The hole is at least as wide as the ball, and most of the wall's 5,700 kg stands.
  const looseMass = Number(/(\d+) kg came loose/.exec(printed)[1]);
  assert.ok(looseMass > Math.PI * 0.3 ** 2 * 0.25 * 1900 && looseMass < 2000, printed);
  assert.match(printed, /an arm of \d+\.\d kg came off/);
  assert.match(printed, /the snow in a print is 3 cm deep/);
  for (const name of ["wall", "arm", "footprints"]) {
    await validate(join(folder, `${name}.glb`));
    assert.ok(existsSync(join(folder, `${name}.png`)));
  }
});
