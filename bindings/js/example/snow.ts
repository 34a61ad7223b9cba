// A figure walks in a ring through snow, and balls plough it.
import { Deformer, Snow } from "sunder";
import { SnowTerrain, Tracker } from "sunder/three";
import * as THREE from "three";
import { type Model, placed, solid, surroundings, walk } from "./models.js";
import { STEP_SECONDS } from "./physics.js";
import { counted, Scene } from "./scene.js";
import { walker } from "./walker.js";

const SIZE = 7;
const DEPTH = 0.14;
/** Feet and balls come to rest on this much packed snow. */
const PACKED = 0.02;
const RING_RADIUS = 1.9;
const WALKING_SPEED = 1.25;
const BALL_RADIUS = 0.24;
const MOST_BALLS = 12;
/** In metres a second. */
const SNOWFALL = 0.001;

export class SnowScene extends Scene {
  readonly hint = "Click to roll a ball.";
  readonly view: Scene["view"] = [
    [2.6, 4.4, 6.2],
    [0, 0.2, 0.2],
  ];
  private readonly snow = new Snow();
  private readonly terrain = new SnowTerrain(this.snow, { sizeX: SIZE, sizeZ: SIZE, depth: DEPTH, texel: 0.03 });
  private readonly figure: THREE.Object3D;
  private readonly mixer: THREE.AnimationMixer;
  private readonly tracker: Tracker;
  private readonly balls = new Map<THREE.Mesh, Deformer>();
  private readonly title: string;
  private angle = -0.9;
  private displaced = 0;

  constructor(loaded: Model = walker()) {
    super(PACKED);
    this.title = loaded.name;
    this.figure = placed(loaded, 1.8);
    this.mixer = walk(this.figure, loaded);
    this.tracker = new Tracker(this.snow, this.figure, { softness: 0.03 });
    this.add(this.terrain, surroundings(SIZE, DEPTH, this.terrain.surface.info.substance.color), this.figure);
  }

  click({ ray }: THREE.Raycaster): void {
    const point = ray.intersectPlane(new THREE.Plane(new THREE.Vector3(0, 1, 0), -DEPTH), new THREE.Vector3());
    if (!point) return;
    if (this.balls.size === MOST_BALLS) this.removeBall([...this.balls.keys()][0]);
    const ball = solid(
      new THREE.SphereGeometry(BALL_RADIUS),
      new THREE.MeshStandardMaterial({ color: 0xd9482b, roughness: 0.4 }),
    );
    ball.position.copy(point).setY(0.5);
    this.physics.addBall(ball, BALL_RADIUS, ray.direction.clone().setY(0).setLength(3.5));
    this.balls.set(ball, new Deformer(this.snow, { shape: { kind: "sphere", radius: BALL_RADIUS } }));
    this.add(ball);
  }

  drag(): void {
    // Snow is not cut.
  }

  step(): void {
    this.angle += (WALKING_SPEED * STEP_SECONDS) / RING_RADIUS;
    this.figure.position.set(RING_RADIUS * Math.sin(this.angle), PACKED, RING_RADIUS * Math.cos(this.angle));
    this.figure.rotation.y = this.angle + Math.PI / 2;
    this.mixer.update(STEP_SECONDS);
    this.physics.step();
    const contacts = [...this.balls].map(([{ position }, deformer]) => deformer.press({ position }));
    for (const contact of [...contacts, this.tracker.update()]) this.displaced += contact?.volume ?? 0;
    this.snow.fall(SNOWFALL * STEP_SECONDS);
    this.terrain.update();
  }

  status(): string {
    return `${this.title}: ${Math.round(1000 * this.displaced)} litres of snow pushed aside · ${counted(this.balls.size, "ball")}`;
  }

  override dispose(): void {
    for (const ball of this.balls.keys()) this.removeBall(ball);
    this.tracker.dispose();
    this.terrain.dispose();
    this.snow.dispose();
    super.dispose();
  }

  private removeBall(ball: THREE.Mesh): void {
    this.balls.get(ball)?.dispose();
    this.balls.delete(ball);
    this.physics.remove(ball);
    ball.removeFromParent().geometry.dispose();
  }
}
