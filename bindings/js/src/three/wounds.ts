// Draws a character's listed wounds in three.js's built-in materials, with WebGL.
import * as THREE from "three";
import { WOUND_SHADER } from "../raw/generated-wound-shader.js";

const WOUND_FLOATS = 40;
const MAP_FLOATS = 12;
const MAX_WOUNDS = 16;

const VARYINGS = "varying vec3 sunderPosition, sunderView, sunderNormal;\nvarying mat3 sunderToView;\n";

const VERTEX = `
sunderPosition = (sunderToModel * vec4(transformed, 1.0)).xyz;
mat3 sunderFromView = mat3(sunderToModel) * inverse(mat3(modelViewMatrix));
sunderToView = inverse(sunderFromView);
sunderView = sunderFromView * (isOrthographic ? vec3(0.0, 0.0, -1.0) : mvPosition.xyz);
sunderNormal = mat3(sunderToModel) * objectNormal;`;

const COLOR = `
vec3 sunderRay = normalize(sunderView);
SunderWound wound = sunder_find_wound(sunderPosition, sunderRay, faceforward(normalize(sunderNormal), sunderRay, sunderNormal));
if (wound.is_torn) discard;
vec3 sunderFibres = sunderHasFibres ? textureLod(sunderFibreMap, wound.uv, 1.0).rgb : vec3(1.0);
diffuseColor.rgb = wound.depth < 0.0
  ? sunder_stain_surface(wound, sunderInterior, diffuseColor.rgb)
  : sunder_wall_color(wound, sunderInterior, sunderCore, sunderFibres, diffuseColor.rgb);
diffuseColor.a = wound.blood > 0.0 ? opacity : diffuseColor.a;
float sunderWet = wound.depth < 0.0 ? wound.blood : dot(wound.tissue, vec4(1.0));`;

/** What follows each of three.js's chunks, if a material's fragment shader has it. */
const AFTER_CHUNKS = {
  color_fragment: COLOR,
  roughnessmap_fragment: "roughnessFactor = mix(roughnessFactor, 0.38, sunderWet);",
  metalnessmap_fragment: "metalnessFactor *= 1.0 - sunderWet;",
  normal_fragment_maps: "if (wound.depth >= 0.0) normal = normalize(sunderToView * wound.normal);",
};

const after = (source: string, chunk: string, code: string): string =>
  source.replace(`#include <${chunk}>`, `$&\n${code}`);

/** The wounds of one skinned mesh, and the copies of its materials that draw them. */
export class WoundMaterials {
  private readonly copies = new Map<THREE.Material, THREE.Material>();
  private readonly shapes = new Float32Array(MAX_WOUNDS * WOUND_FLOATS);
  private readonly count = { value: 0 };
  private readonly toModel = new THREE.Matrix4();
  private readonly uniforms: Record<string, THREE.IUniform>;

  constructor(muscle: THREE.Material, core: THREE.Material, isMachine: boolean) {
    const { color = new THREE.Color(0.5, 0.08, 0.08), map = null } = muscle as THREE.MeshStandardMaterial;
    this.uniforms = {
      sunder_wounds: { value: this.shapes },
      sunder_wound_count: this.count,
      sunder_is_machine: { value: isMachine },
      sunderToModel: { value: this.toModel },
      sunderInterior: { value: color },
      sunderCore: { value: (core as THREE.MeshStandardMaterial).color },
      sunderFibreMap: { value: map },
      sunderHasFibres: { value: map !== null },
    };
  }

  /** `shapes` are from `Character.wounds()`, and `toModel` leads from the mesh's space to the model's. */
  update(shapes: Float32Array, toModel: THREE.Matrix4): void {
    this.shapes.set(shapes);
    // The vertices have no rest positions here, so the map from the pose serves for both.
    for (let at = 0; at < shapes.length; at += WOUND_FLOATS)
      this.shapes.copyWithin(at, at + MAP_FLOATS, at + 2 * MAP_FLOATS);
    this.count.value = shapes.length / WOUND_FLOATS;
    this.toModel.copy(toModel);
  }

  /** The copy of a material, whose `covering` is a sunder_covering_kind. */
  copyOf(material: THREE.Material, covering: number): THREE.Material {
    const copy = this.copies.get(material) ?? material.clone();
    this.copies.set(material, copy);
    copy.customProgramCacheKey = (): string => `sunder wounds ${material.customProgramCacheKey()}`;
    copy.onBeforeCompile = (shader, renderer): void => {
      material.onBeforeCompile(shader, renderer);
      if (!shader.fragmentShader.includes("#include <color_fragment>")) return;
      Object.assign(shader.uniforms, this.uniforms, { sunder_covering: { value: covering } });
      shader.vertexShader = `uniform mat4 sunderToModel;\n${VARYINGS}${after(shader.vertexShader, "project_vertex", VERTEX)}`;
      shader.fragmentShader = `${WOUND_SHADER}\n${VARYINGS}
uniform vec3 sunderInterior, sunderCore;
uniform sampler2D sunderFibreMap;
uniform bool sunderHasFibres;
${Object.entries(AFTER_CHUNKS).reduce((source, [chunk, code]) => after(source, chunk, code), shader.fragmentShader)}`;
    };
    return copy;
  }

  dispose(): void {
    for (const copy of this.copies.values()) copy.dispose();
  }
}
