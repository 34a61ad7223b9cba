// The page: its buttons, dropped files and the frame loop.
import RAPIER from "@dimforge/rapier3d-compat";
import { init } from "sunder";
import { BreakScene } from "./break.js";
import { CutScene } from "./cut.js";
import { listen } from "./gestures.js";
import { isRigged, type Model, readModel } from "./models.js";
import { STEP_SECONDS } from "./physics.js";
import type { Scene } from "./scene.js";
import { SnowScene } from "./snow.js";
import { Stage } from "./stage.js";

const SCENES = { break: BreakScene, cut: CutScene, snow: SnowScene };
type SceneName = keyof typeof SCENES;

/** A slower frame than this slows time down. */
const LONGEST_FRAME_SECONDS = 0.2;

const element = <T extends HTMLElement>(selector: string): T => document.querySelector(selector) as T;
const tabs = document.querySelectorAll<HTMLElement>("[data-scene]");
const picker = element<HTMLInputElement>("#file");

const report = (error: unknown, subject = ""): void => {
  element("#message").textContent = subject + (error instanceof Error ? error.message : String(error));
};
addEventListener("error", ({ error }) => report(error));

await Promise.all([init(), RAPIER.init()]);
const stage = new Stage(element("canvas"));
const ownModels: Partial<Record<SceneName, Model>> = {};
let shown: SceneName = "break";
let scene: Scene | undefined;

/** If the new scene cannot be made, the old one stays. */
function show(name: SceneName, model = ownModels[name]): void {
  const next = new SCENES[name](model);
  scene?.dispose();
  [scene, shown, ownModels[name]] = [next, name, model];
  stage.scene.add(next);
  stage.look(...next.view);
  next.step();
  element("#hint").textContent = next.hint;
  element("#message").textContent = "";
  for (const tab of tabs) tab.ariaPressed = String(tab.dataset.scene === name);
}

/** A figure goes to the scene for cutting, unless the snow is showing. All else is broken. */
async function open(file?: File): Promise<void> {
  if (!file) return;
  try {
    const model = await readModel(file);
    show(!isRigged(model) ? "break" : shown === "snow" ? "snow" : "cut", model);
  } catch (error) {
    report(error, `${file.name}: `);
  }
}

let lastTime: number | undefined;
let owedSeconds = 0;

function frame(time: number): void {
  requestAnimationFrame(frame);
  owedSeconds += Math.min((time - (lastTime ?? time)) / 1000, LONGEST_FRAME_SECONDS);
  lastTime = time;
  for (; owedSeconds >= STEP_SECONDS; owedSeconds -= STEP_SECONDS) scene?.step();
  element("#status").textContent = scene?.status() ?? "";
  stage.render();
}

for (const tab of tabs) tab.onclick = () => show(tab.dataset.scene as SceneName);
element("#reset").onclick = () => show(shown);
element("#open").onclick = () => picker.click();
picker.onchange = () => open(picker.files?.[0]).then(() => (picker.value = ""));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  void open(event.dataTransfer?.files[0]);
});
listen(element("canvas"), element("#stroke"), stage.camera, {
  click: (ray) => scene?.click(ray),
  drag: (stroke) => scene?.drag(stroke),
});
show(shown);
requestAnimationFrame(frame);
