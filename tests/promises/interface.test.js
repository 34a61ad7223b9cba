// Holds the headers and the shared libraries to interface.txt. With SUNDER_PROMISE=1, additions are written to it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { layoutAssertions } from "../../build/bindings/api/layout.js";
import { TOOL } from "../cli/support.js";
import { api, breaks, lines } from "./interface.js";

const BASELINE = "tests/promises/interface.txt";
const promised = readFileSync(BASELINE, "utf8").split("\n").filter(Boolean);

test("all that was promised is kept, and all that is public is promised", () => {
  assert.deepEqual(breaks(promised, lines), []);
  if (process.env.SUNDER_PROMISE) writeFileSync(BASELINE, lines.join("\n") + "\n");
  else
    assert.deepEqual(
      lines.filter((line) => !promised.includes(line)),
      [],
      "run this with SUNDER_PROMISE=1",
    );
});

test("a struct may grow only at its end, and only if old programs allow for that", () => {
  const desc = ["struct a_desc 16", "field a_desc 0 size uint32_t", "field a_desc 8 count uint32_t"];
  assert.deepEqual(breaks(desc, ["struct a_desc 24", ...desc.slice(1), "field a_desc 16 more double"]), []);
  assert.deepEqual(breaks(desc, [...desc, "field a_desc 12 more float"]), ["field a_desc 12 more float"]);
  assert.deepEqual(breaks(["struct plain 4"], ["struct plain 8"]), ["struct plain 4"]);
  assert.deepEqual(breaks(["function f(float) void"], ["function f(double) void"]), ["function f(float) void"]);
});

test("the compiler lays the structs out as they are listed", () => {
  const input = "#include <sunder/io.h>\n#include <sunder/sunder.h>\n" + layoutAssertions(api, 8);
  assert.equal(execFileSync("cc", ["-Iinclude", "-fsyntax-only", "-xc", "-"], { input }).length, 0);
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
