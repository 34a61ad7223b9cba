// Puts three.js geometries and painted textures into a glTF document.
import { type Accessor, Document, type GLTF, type Material, type Node, type TypedArray } from "@gltf-transform/core";
import { PNG } from "pngjs";
import type { BufferGeometry } from "three";

/** In sRGB, from 0 to 1. */
export type Color = [number, number, number];

const TEXTURE_SIDE = 256;
const ATTRIBUTES: Record<string, [semantic: string, type: GLTF.AccessorType]> = {
  position: ["POSITION", "VEC3"],
  normal: ["NORMAL", "VEC3"],
  uv: ["TEXCOORD_0", "VEC2"],
  skinIndex: ["JOINTS_0", "VEC4"],
  skinWeight: ["WEIGHTS_0", "VEC4"],
};

export class Builder {
  readonly document = new Document();
  readonly scene = this.document.createScene();
  private readonly buffer = this.document.createBuffer();

  accessor(type: GLTF.AccessorType, values: TypedArray): Accessor {
    return this.document.createAccessor().setType(type).setArray(values).setBuffer(this.buffer);
  }

  /** `paint` is a colour, or gives one for each point of the UV square. */
  material(name: string, paint: Color | ((u: number, v: number) => Color), roughness = 0.9): Material {
    const material = this.document.createMaterial(name).setMetallicFactor(0).setRoughnessFactor(roughness);
    if (Array.isArray(paint)) return material.setBaseColorFactor([...(paint.map((c) => c ** 2.2) as Color), 1]);
    const picture = new PNG({ width: TEXTURE_SIDE, height: TEXTURE_SIDE });
    for (let i = 0; i < TEXTURE_SIDE ** 2; i++) {
      const color = paint((i % TEXTURE_SIDE) / TEXTURE_SIDE, Math.floor(i / TEXTURE_SIDE) / TEXTURE_SIDE);
      picture.data.set([...color.map((c) => 255 * Math.min(Math.max(c, 0), 1)), 255], 4 * i);
    }
    const image = this.document.createTexture(name).setMimeType("image/png").setImage(PNG.sync.write(picture));
    return material.setBaseColorTexture(image);
  }

  add(name: string, geometry: BufferGeometry, material: Material): Node {
    const primitive = this.document.createPrimitive().setMaterial(material);
    for (const [key, { array }] of Object.entries(geometry.attributes))
      primitive.setAttribute(ATTRIBUTES[key][0], this.accessor(ATTRIBUTES[key][1], array as TypedArray));
    if (geometry.index) primitive.setIndices(this.accessor("SCALAR", new Uint32Array(geometry.index.array)));
    const node = this.document.createNode(name).setMesh(this.document.createMesh(name).addPrimitive(primitive));
    this.scene.addChild(node);
    return node;
  }
}
