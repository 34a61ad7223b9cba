// Holds the headers and the shared libraries to interface.txt. With SUNDER_PROMISE=1, additions are written to it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { TOOL } from "../cli/support.js";
import { api, lines, reorderedStructs, unannouncedRemovals } from "./interface.js";

const BASELINE = "tests/promises/interface.txt";
const promised = readFileSync(BASELINE, "utf8").split("\n").filter(Boolean);

const changelog = readFileSync("CHANGELOG.md", "utf8");

test("a promised name is removed only where the changelog says so, and fields keep their order", () => {
  assert.deepEqual(unannouncedRemovals(promised, lines, changelog), []);
  assert.deepEqual(reorderedStructs(promised, lines), []);
});

test("all that is public is promised", () => {
  const added = lines.filter((line) => !promised.includes(line));
  if (process.env.SUNDER_PROMISE) writeFileSync(BASELINE, [...promised, ...added].join("\n") + "\n");
  else assert.deepEqual(added, [], "run this with SUNDER_PROMISE=1");
});

test("the check finds a removal, a changed type and a field that is put before others", () => {
  const before = ["struct a", "field a x int", "field a y int", "function f(float) void"];
  const withoutY = before.filter((line) => line !== "field a y int");
  assert.deepEqual(unannouncedRemovals(before, withoutY, "`a` grew.\n`b` lost `y`."), ["field a y int"]);
  assert.deepEqual(unannouncedRemovals(before, withoutY, "`a` lost `y`."), []);
  assert.deepEqual(unannouncedRemovals(before.slice(3), ["function f(double) void"], "f"), before.slice(3));
  assert.deepEqual(reorderedStructs(before, [...before, "field a z int"]), []);
  assert.deepEqual(reorderedStructs(before, ["struct a", "field a z int", ...before.slice(1)]), ["a"]);
});

test("every public function and type has a contract", () => {
  const declarations = [...api.functions, ...api.structs, ...api.enums, ...api.handles];
  assert.deepEqual(
    declarations.filter(({ doc }) => !doc).map(({ name }) => name),
    [],
  );
});

for (const name of ["sunder", "io", "jolt", "bullet"]) {
  const path = join(dirname(TOOL), `../lib/libsunder${name === "sunder" ? "" : `_${name}`}.so`);
  const libraryOf = (header) => /^(io|jolt|bullet)\.h$/.exec(header)?.[1] ?? "sunder";
  test(`the library ${name} exports what its headers declare, and no more`, { skip: !existsSync(path) }, () => {
    const symbols = execFileSync("nm", ["-D", "--defined-only", "-j", path], { encoding: "utf8" });
    const declared = api.functions.filter(({ header }) => libraryOf(header) === name).map((one) => one.name);
    assert.deepEqual(symbols.trim().split("\n").sort(), declared.sort());
  });
}
