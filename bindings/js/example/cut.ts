// A walking figure that loses what is shot off or cut off.
import { Figure } from "sunder/three";
import * as THREE from "three";
import type { Stroke } from "./gestures.js";
import { ground, type Model, placed, walk } from "./models.js";
import { STEP_SECONDS } from "./physics.js";
import { counted, Scene } from "./scene.js";
import { walker } from "./walker.js";

const SHOT_DAMAGE = 50;
const SHOT_SPEED = 2.5;

export class CutScene extends Scene {
  readonly hint = "Drag to cut, click to shoot.";
  readonly view: Scene["view"] = [
    [1.7, 1.8, 4],
    [0, 0.75, 0],
  ];
  private readonly figure: Figure;
  private readonly mixer: THREE.AnimationMixer;
  private readonly title: string;
  private lastHit = "";

  constructor(loaded: Model = walker()) {
    super();
    const model = placed(loaded, 1.8);
    this.title = loaded.name;
    this.figure = new Figure(model);
    this.mixer = walk(model, loaded);
    this.add(ground(0x8d8a84), model, this.figure);
  }

  click({ ray }: THREE.Raycaster): void {
    const kick = { linear: ray.direction.clone().multiplyScalar(SHOT_SPEED) };
    const reach = ray.direction.clone().multiplyScalar(100);
    const bone = this.figure.character.hit({ point: ray.origin, reach, amount: SHOT_DAMAGE, kick });
    if (bone) this.lastHit = ` · ${bone} has ${Math.round(this.figure.character.health(bone))} health`;
  }

  drag(stroke: Stroke): void {
    this.figure.character.slice({ ...stroke, partingSpeed: 1.2 });
  }

  step(): void {
    this.mixer.update(STEP_SECONDS);
    for (const limb of this.figure.update(STEP_SECONDS)) {
      this.add(limb);
      this.physics.addPiece(limb);
    }
    this.physics.step();
  }

  status(): string {
    return `${this.title}: ${counted(this.physics.bodies.size, "piece")} off${this.lastHit}`;
  }

  override dispose(): void {
    this.figure.dispose();
    super.dispose();
  }
}
