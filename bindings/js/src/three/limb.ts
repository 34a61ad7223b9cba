// A jointed limb as a three.js skinned mesh, with what a physics engine needs to make it a ragdoll.
import * as THREE from "three";
import type { LimbRagdoll } from "../character.js";
import type { BodyPair, BoneConstraint, BoneShape } from "../raw/generated-types.js";
import type { MaterialTable } from "./geometry.js";
import { PartMesh } from "./rig.js";

/** One rigid body of a jointed limb. Move its bone, and the skin follows. */
export interface LimbBody {
  /** A child of the limb, at the body's joint. Its frame is the body's. */
  bone: THREE.Bone;
  /** In kilograms. */
  mass: number;
  /** The points of each convex collider, in the bone's space. */
  hulls: Float32Array[];
}

/** The shapes of limbs are all hulls. */
export function hullOf({ points, position, rotation }: BoneShape): Float32Array {
  const rotationPart = new THREE.Quaternion().copy(rotation);
  const matrix = new THREE.Matrix4().compose(
    new THREE.Vector3().copy(position),
    rotationPart,
    new THREE.Vector3(1, 1, 1),
  );
  return new THREE.BufferAttribute(points.slice(), 3).applyMatrix4(matrix).array as Float32Array;
}

/** A severed part that bends. Its bones lie side by side, so that each can take its body's pose as it is. */
export class JointedLimb extends PartMesh {
  readonly bodies: LimbBody[];
  /** Each joins two of the bodies, and has a frame in each, with limits in radians. */
  readonly constraints: BoneConstraint[];
  /** More pairs of bodies that must not collide. */
  readonly ignoredPairs: BodyPair[];

  /** @internal */
  constructor({ part, physics }: LimbRagdoll, materialTable: MaterialTable) {
    super(undefined, []);
    this.bodies = physics.bodies.map(({ mass, shapes }, i) => {
      const bone = new THREE.Bone();
      this.add(bone);
      bone.position.fromArray(part.restMatrices, 16 * i + 12);
      return { bone, mass, hulls: shapes.map(hullOf) };
    });
    this.constraints = physics.constraints;
    this.ignoredPairs = physics.ignoredPairs;
    this.setPart(
      part,
      this.bodies.map(({ bone }) => bone),
    );
    this.show(part, part.sections, materialTable);
  }
}
