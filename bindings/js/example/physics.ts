// Rapier bodies for Sunder's pieces.
import RAPIER from "@dimforge/rapier3d-compat";
import type { Piece } from "sunder/three";
import * as THREE from "three";

export const STEP_SECONDS = 1 / 60;

const collidersOf = (body: RAPIER.RigidBody): RAPIER.Collider[] =>
  Array.from({ length: body.numColliders() }, (_, i) => body.collider(i));

/** Rapier's collision groups: those that a collider is in, and then those that it meets. */
const FLOOR = 0x0001_ffff;
const SOLID = 0x0002_ffff;
const ESCAPING = 0x0002_0001;
const ESCAPE_STEPS = 12;

export class Physics {
  readonly world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  readonly bodies = new Map<THREE.Object3D, RAPIER.RigidBody>();
  /** The steps for which each still passes through other pieces. */
  private readonly escaping = new Map<RAPIER.RigidBody, number>();

  constructor(floorHeight = 0) {
    this.world.timestep = STEP_SECONDS;
    this.world.createCollider(
      RAPIER.ColliderDesc.cuboid(100, 1, 100)
        .setTranslation(0, floorHeight - 1, 0)
        .setFriction(0.9)
        .setCollisionGroups(FLOOR),
    );
  }

  /** Replaces the piece's body, if it has one. */
  addPiece(piece: Piece, isFixed = false): void {
    const body = this.addBody(piece, isFixed ? RAPIER.RigidBodyDesc.fixed() : RAPIER.RigidBodyDesc.dynamic());
    for (const hull of piece.hulls) this.addHull(hull, body);
    const colliders = collidersOf(body);
    const volume = colliders.reduce((sum, collider) => sum + collider.volume(), 0);
    for (const collider of colliders) collider.setDensity(piece.mass / volume);
    body.setLinvel(piece.velocity, true);
    body.setAngvel(piece.angularVelocity, true);
  }

  /** Chunks interlock, so one that is blasted out must pass through its neighbours for a moment. */
  letEscape(piece: Piece): void {
    const body = this.bodies.get(piece);
    if (!body) return;
    for (const collider of collidersOf(body)) collider.setCollisionGroups(ESCAPING);
    this.escaping.set(body, ESCAPE_STEPS);
  }

  addBall(ball: THREE.Object3D, radius: number, velocity: THREE.Vector3Like): void {
    const body = this.addBody(ball, RAPIER.RigidBodyDesc.dynamic().setLinearDamping(0.3));
    this.world.createCollider(RAPIER.ColliderDesc.ball(radius).setFriction(1), body);
    body.setLinvel(velocity, true);
  }

  /** Gives a piece the velocities that `source` has where the piece is. */
  inherit(piece: Piece, source: THREE.Object3D | null): void {
    const body = source && this.bodies.get(source);
    if (!body) return;
    piece.angularVelocity.copy(body.angvel());
    piece.velocity.copy(body.velocityAtPoint(piece.position));
  }

  remove(object: THREE.Object3D): void {
    const body = this.bodies.get(object);
    if (!body) return;
    this.world.removeRigidBody(body);
    this.escaping.delete(body);
    this.bodies.delete(object);
  }

  step(): void {
    this.world.step();
    for (const [body, steps] of this.escaping) {
      this.escaping.set(body, steps - 1);
      if (steps > 0) continue;
      for (const collider of collidersOf(body)) collider.setCollisionGroups(SOLID);
      this.escaping.delete(body);
    }
    for (const [object, body] of this.bodies) {
      object.position.copy(body.translation());
      object.quaternion.copy(body.rotation());
    }
  }

  private addBody(object: THREE.Object3D, desc: RAPIER.RigidBodyDesc): RAPIER.RigidBody {
    this.remove(object);
    desc.setTranslation(...object.position.toArray()).setRotation(object.quaternion);
    const body = this.world.createRigidBody(desc.setAngularDamping(0.6));
    this.bodies.set(object, body);
    return body;
  }

  private addHull(points: Float32Array, body: RAPIER.RigidBody): void {
    const desc = RAPIER.ColliderDesc.convexHull(points);
    if (desc) this.world.createCollider(desc.setFriction(0.6).setCollisionGroups(SOLID), body);
  }
}
