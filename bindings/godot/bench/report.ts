// Runs each scene of measure.gd in both ways, with a renderer and without one, and prints their ratios.
//   report.js GODOT PROJECT
import { execFileSync } from "node:child_process";

type Result = Record<
  "load_ms" | "frame_ms" | "draw_calls" | "glue_usec" | "draw_usec" | "world_usec" | "awake",
  number
>;

const [godot, project] = process.argv.slice(2);
const SCENES: Record<string, string> = {
  walls: "50 whole walls of one kind",
  kinds: "50 different whole walls",
  collapse: "10 walls lose their feet",
  blast: "10 walls, every chunk thrown",
};

/** "drawn" is the whole job. With "no GPU work", Mesa takes every call and draws nothing. */
type Mode = "drawn" | "no GPU work" | "headless";

function measure(way: string, scene: string, mode: Mode): Result {
  const env = { ...process.env, GALLIUM_NOOP: String(mode === "no GPU work") };
  const display = mode !== "headless" ? ["--resolution", "320x200", "--audio-driver", "Dummy"] : ["--headless"];
  const options = [...display, "--fixed-fps", "60", "--path", project, "-s", "bench/measure.gd", "--", way, scene];
  const output = execFileSync(godot, options, { env, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
  return JSON.parse(output.slice(output.indexOf("{"), output.indexOf("}") + 1)) as Result;
}

function compare(label: string, sunder: number, usual: number): void {
  const figures = `${sunder.toFixed(2).padStart(9)} ${usual.toFixed(2).padStart(9)} ${(usual / sunder).toFixed(1).padStart(7)}x`;
  console.log(`  ${label.padEnd(34)} ${figures}`);
}

console.log(`${"Walls of 200 chunks".padEnd(36)}    Sunder     Usual    Ratio`);
for (const [scene, title] of Object.entries(SCENES)) {
  const both = (mode: Mode): Result[] => ["sunder", "usual"].map((way) => measure(way, scene, mode));
  const [drawn, usualDrawn] = both("drawn");
  const [issued, usualIssued] = both("no GPU work");
  const [headless, usualHeadless] = both("headless");
  const stands = !headless.awake;
  console.log(title);
  if (stands) compare("Load, until drawn, ms", drawn.load_ms, usualDrawn.load_ms);
  if (stands) compare("Load without a renderer, ms", headless.load_ms, usualHeadless.load_ms);
  compare("Frame, ms", drawn.frame_ms, usualDrawn.frame_ms);
  compare("Frame without the GPU's work, ms", issued.frame_ms, usualIssued.frame_ms);
  compare("Frame without a renderer, ms", headless.frame_ms, usualHeadless.frame_ms);
  compare("Draw calls", drawn.draw_calls, usualDrawn.draw_calls);
  if (stands) continue;
  const share = (usec: number): string => `${((usec / headless.frame_ms) * 0.1).toFixed(1)}%`;
  console.log(
    `  Of a frame without a renderer: glue ${share(headless.glue_usec)}, drawing ${share(headless.draw_usec)},` +
      ` Sunder's world ${share(headless.world_usec)}; ${headless.awake.toFixed(0)} pieces awake`,
  );
}
