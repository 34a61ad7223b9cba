// A model that stands under its loaded weight until it is blasted or cut.
import { materialPreset } from "sunder";
import { Destructible, type IslandMesh } from "sunder/three";
import * as THREE from "three";
import type { Stroke } from "./gestures.js";
import { gate, ground, type Model, placed } from "./models.js";
import { counted, Scene } from "./scene.js";

const BLAST_RADIUS = 0.7;
const BLAST_SPEED = 5;
/** What is freed faster than this was blasted out. */
const ESCAPE_SPEED = 2.5;
const PARTING_SPEED = 2.4;
/** In microseconds of work. */
const STRESS_BUDGET = 3000;

export class BreakScene extends Scene {
  readonly hint = "Click to blast, drag to slice.";
  readonly view: Scene["view"] = [
    [4.2, 3, 8.6],
    [0, 1.6, 0],
  ];
  private readonly model: Destructible;
  private readonly summary: string;
  /** What to add to the velocity of each island that the next update frees. */
  private push?: (island: IslandMesh) => THREE.Vector3;

  constructor(loaded?: Model) {
    super();
    const source = loaded ? placed(loaded, 4) : gate();
    const start = performance.now();
    this.model = new Destructible(source, {
      chunkCount: 220,
      anchors: ["bottom"],
      materials: [{ ...materialPreset("brick"), interiorColor: [0.62, 0.47, 0.33, 1] }],
      graph: { safetyFactor: 2 },
    });
    this.summary = `${loaded?.name ?? "Gate"}: fractured in ${Math.round(performance.now() - start)} ms`;
    for (const island of this.model.islands.values()) this.physics.addPiece(island, island.anchored);
    this.add(ground(0x7d8a62), this.model);
  }

  click(ray: THREE.Raycaster): void {
    const point = ray.intersectObject(this.model)[0]?.point;
    if (!point) return;
    const { direction } = ray.ray;
    const end = point.clone().addScaledVector(direction, BLAST_RADIUS);
    this.model.damage({ kind: "capsule", point, end, radius: BLAST_RADIUS });
    this.push = ({ position }) => {
      const away = position.clone().sub(point);
      const share = Math.max(0, 1 - away.length() / (4 * BLAST_RADIUS));
      return away
        .normalize()
        .add(direction)
        .multiplyScalar(BLAST_SPEED * share);
    };
  }

  drag(stroke: Stroke): void {
    this.model.slice(stroke);
    this.push = ({ position }) => position.clone().sub(stroke.point).setY(0).setLength(PARTING_SPEED);
  }

  step(): void {
    const { added, changed, removed } = this.model.update(STRESS_BUDGET);
    for (const island of added) this.physics.inherit(island, island.source);
    for (const island of changed) this.physics.inherit(island, island);
    for (const island of added) if (this.push) island.velocity.add(this.push(island));
    for (const island of [...added, ...changed]) this.physics.addPiece(island, island.anchored);
    for (const island of added)
      if (island.velocity.length() > ESCAPE_SPEED && this.push) this.physics.letEscape(island);
    for (const island of removed) this.physics.remove(island);
    if (added.length) for (const body of this.physics.bodies.values()) body.wakeUp();
    this.push = undefined;
    this.physics.step();
  }

  status(): string {
    const loose = [...this.model.islands.values()].filter((island) => !island.anchored).length;
    return `${this.summary} · ${counted(this.model.structure.info.brokenCount, "broken bond")} · ${counted(loose, "loose piece")}`;
  }

  override dispose(): void {
    this.model.dispose();
    super.dispose();
  }
}
