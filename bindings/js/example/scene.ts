// What the three scenes have in common.
import * as THREE from "three";
import type { Gestures, Stroke } from "./gestures.js";
import { Physics } from "./physics.js";

export abstract class Scene extends THREE.Group implements Gestures {
  abstract readonly hint: string;
  /** Where the camera stands, and what it looks at. */
  abstract readonly view: [THREE.Vector3Tuple, THREE.Vector3Tuple];
  protected readonly physics: Physics;

  constructor(floorHeight = 0) {
    super();
    this.physics = new Physics(floorHeight);
  }

  abstract step(): void;
  abstract status(): string;
  abstract click(ray: THREE.Raycaster): void;
  abstract drag(stroke: Stroke): void;

  dispose(): void {
    this.physics.world.free();
    this.removeFromParent().traverse((node) => node instanceof THREE.Mesh && node.geometry.dispose());
  }
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
