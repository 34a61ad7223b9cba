// Flattens a glTF's scene, at rest, into what a picture needs.
import { createHash } from "node:crypto";
import type { Accessor, Document, Material, Node, Primitive, Skin, Texture } from "@gltf-transform/core";
import type { InstancedMesh, Transform, Transmission } from "@gltf-transform/extensions";
import { Box3, Matrix3, Matrix4, Quaternion, Vector2, Vector3 } from "three";

/** Textures are reduced to this many texels each way. */
export const TEXTURE_SIDE = 256;

/** The triangles of one primitive, in the scene's space. */
export interface Surface {
  /** The name of its node. */
  node: string;
  positions: Vector3[];
  uvs: Vector2[];
  /** Linear RGBA for each vertex, with the material's factor. */
  colors: number[][];
  indices: number[];
  /** sRGB with alpha. */
  texels: Uint8Array | undefined;
  alphaMode: string;
  alphaCutoff: number;
  doubleSided: boolean;
  /** It has the material of Sunder's cut faces. */
  isInterior: boolean;
}

/** The models of a kit share their textures. */
const decoded = new Map<string, Uint8Array | undefined>();

async function decode(texture: Texture | null | undefined): Promise<Uint8Array | undefined> {
  const file = texture?.getImage();
  if (!file) return undefined;
  const key = createHash("md5").update(file).digest("hex");
  if (!decoded.has(key)) {
    const { default: sharp } = await import("sharp");
    const reduced = sharp(file).resize(TEXTURE_SIDE, TEXTURE_SIDE, { fit: "fill" }).toColourspace("srgb").ensureAlpha();
    // What cannot be decoded, such as KTX2, is drawn white.
    const texels = await reduced
      .raw()
      .toBuffer()
      .catch(() => undefined);
    decoded.set(key, texels);
  }
  return decoded.get(key);
}

const elementsOf = (accessor: Accessor | null | undefined): number[][] =>
  accessor ? Array.from({ length: accessor.getCount() }, (_, i) => accessor.getElement(i, [] as number[])) : [];

function listIndices(primitive: Primitive, vertexCount: number, mirrored: boolean): number[] {
  const list = primitive.getIndices()?.getArray() ?? Array.from({ length: vertexCount }, (_, i) => i);
  const [TRIANGLES, STRIP] = [4, 5];
  const mode = primitive.getMode();
  const indices: number[] = [];
  for (let i = 0; mode >= TRIANGLES && i + 2 < list.length; i += mode === TRIANGLES ? 3 : 1) {
    const flip = Number(mirrored !== (mode === STRIP && i % 2 === 1));
    indices.push(list[mode > STRIP ? 0 : i], list[i + 1 + flip], list[i + 2 - flip]);
  }
  return indices;
}

function listUvs(primitive: Primitive, material: Material | null): Vector2[] {
  const info = material?.getBaseColorTextureInfo();
  const transform = info?.getExtension<Transform>("KHR_texture_transform");
  const matrix = new Matrix3();
  if (transform)
    matrix
      .scale(...transform.getScale())
      .rotate(transform.getRotation())
      .translate(...transform.getOffset());
  const set = transform?.getTexCoord() ?? info?.getTexCoord() ?? 0;
  return elementsOf(primitive.getAttribute(`TEXCOORD_${set}`)).map(([u, v]) => new Vector2(u, v).applyMatrix3(matrix));
}

/** For each vertex, the joints that it has weight on, with those weights. */
export function listInfluences(primitive: Primitive): [number, number][][] {
  const vertices: [number, number][][] = [];
  for (let set = 0; primitive.getAttribute(`JOINTS_${set}`); set++) {
    const weights = elementsOf(primitive.getAttribute(`WEIGHTS_${set}`));
    for (const [i, joints] of elementsOf(primitive.getAttribute(`JOINTS_${set}`)).entries())
      for (const [k, joint] of joints.entries())
        if (weights[i][k] > 0) (vertices[i] ??= []).push([joint, weights[i][k]]);
  }
  return vertices;
}

function applySkin(positions: Vector3[], primitive: Primitive, skin: Skin): void {
  const inverseBinds = elementsOf(skin.getInverseBindMatrices());
  const palette = skin.listJoints().map((joint, i) => {
    const matrix = new Matrix4().fromArray(joint.getWorldMatrix());
    return inverseBinds[i] ? matrix.multiply(new Matrix4().fromArray(inverseBinds[i])) : matrix;
  });
  const [point, moved] = [new Vector3(), new Vector3()];
  listInfluences(primitive).forEach((influences, i) => {
    point.copy(positions[i]);
    positions[i].set(0, 0, 0);
    for (const [joint, weight] of influences)
      positions[i].addScaledVector(moved.copy(point).applyMatrix4(palette[joint]), weight);
  });
}

async function makeSurface(node: Node, primitive: Primitive, weights: number[], matrix: Matrix4): Promise<Surface> {
  const positions = elementsOf(primitive.getAttribute("POSITION")).map((point) => new Vector3(...point));
  for (const [i, target] of primitive.listTargets().entries())
    for (const [vertex, offset] of elementsOf(weights[i] ? target.getAttribute("POSITION") : null).entries())
      positions[vertex].addScaledVector(new Vector3(...offset), weights[i]);
  const skin = node.getSkin();
  if (skin) applySkin(positions, primitive, skin);

  const material = primitive.getMaterial();
  const factor = [...(material?.getBaseColorFactor() ?? [1, 1, 1, 1])];
  const transmission = material?.getExtension<Transmission>("KHR_materials_transmission")?.getTransmissionFactor() ?? 0;
  factor[3] *= 1 - 0.8 * transmission;
  const colors = elementsOf(primitive.getAttribute("COLOR_0"));
  return {
    node: node.getName(),
    positions: positions.map((point) => point.applyMatrix4(matrix)),
    uvs: listUvs(primitive, material),
    colors: positions.map((_, i) => (colors[i] ? factor.map((value, k) => value * (colors[i][k] ?? 1)) : factor)),
    indices: listIndices(primitive, positions.length, matrix.determinant() < 0),
    texels: await decode(material?.getBaseColorTexture()),
    alphaMode: transmission > 0 ? "BLEND" : (material?.getAlphaMode() ?? "OPAQUE"),
    alphaCutoff: material?.getAlphaCutoff() ?? 0,
    doubleSided: material?.getDoubleSided() ?? false,
    isInterior: material?.getName() === "interior",
  };
}

function listPlacements(node: Node): Matrix4[] {
  if (node.getSkin()) return [new Matrix4()];
  const world = new Matrix4().fromArray(node.getWorldMatrix());
  const instances = node.getExtension<InstancedMesh>("EXT_mesh_gpu_instancing");
  if (!instances) return [world];
  const [translations, rotations, scales] = ["TRANSLATION", "ROTATION", "SCALE"].map((name) =>
    elementsOf(instances.getAttribute(name)),
  );
  return Array.from({ length: Math.max(translations.length, rotations.length, scales.length) }, (_, i) =>
    new Matrix4()
      .compose(
        new Vector3(...(translations[i] ?? [])),
        new Quaternion(...(rotations[i] ?? [])),
        new Vector3(...(scales[i] ?? [1, 1, 1])),
      )
      .premultiply(world),
  );
}

export async function listSurfaces(document: Document): Promise<Surface[]> {
  const nodes: Node[] = [];
  const root = document.getRoot();
  (root.getDefaultScene() ?? root.listScenes()[0])?.traverse((node) => nodes.push(node));
  const surfaces: Surface[] = [];
  for (const node of nodes) {
    const weights = node.getWeights().length ? node.getWeights() : (node.getMesh()?.getWeights() ?? []);
    for (const primitive of node.getMesh()?.listPrimitives() ?? [])
      for (const matrix of listPlacements(node)) surfaces.push(await makeSurface(node, primitive, weights, matrix));
  }
  return surfaces;
}

export const boundsOf = (surfaces: Surface[]): Box3 =>
  new Box3().setFromPoints(surfaces.flatMap(({ positions, indices }) => indices.map((i) => positions[i])));
