// Writes FBX files, as text or binary, from one description.
import { deflateSync } from "node:zlib";
import { CUBE } from "./support.js";

export const TICKS = 46186158000;

// A record is [name, values, children]. A value is a string, a number, a bigint or a typed array.
const record = (name, values = [], children = []) => [name, values, children];
const integers = (name, list) => record(name, [new Int32Array(list)]);
export const doubles = (name, list) => record(name, [new Float64Array(list)]);

// Assimp wants these as 32-bit integers. Other numbers are doubles, and lists are vectors.
const INTEGER_PROPERTIES = /Axis|RotationOrder|InheritType/;

function properties(values) {
  const rows = Object.entries(values).map(([name, value]) => {
    if (typeof value === "string") return [name, "KString", "", "", value];
    if (typeof value === "bigint") return [name, "KTime", "", "", value];
    if (Array.isArray(value)) return [name, "Vector3D", "", "", ...value];
    return INTEGER_PROPERTIES.test(name) ? [name, "int", "", "", { int: value }] : [name, "double", "", "", value];
  });
  return record(
    "Properties70",
    [],
    rows.map((row) => record("P", row)),
  );
}

function toText([name, values, children]) {
  const words = values.map((value) => {
    if (ArrayBuffer.isView(value)) return `*${value.length} {\na: ${value.bits ?? value}\n}`;
    return typeof value === "string" ? `"${value.split("\0\x01").reverse().join("::")}"` : (value.int ?? value);
  });
  return `${name}: ${words.join(", ")}${children.length ? ` {\n${children.map(toText).join("")}}` : ""}\n`;
}

const bytesOf = (array) => Buffer.from(array.buffer);
const words32 = (...list) => bytesOf(new Uint32Array(list));

function valueToBinary(value) {
  const join = (code, ...parts) => Buffer.concat([Buffer.from(code), ...parts]);
  if (typeof value === "string") return join("S", words32(Buffer.byteLength(value)), Buffer.from(value));
  if (typeof value === "bigint") return join("L", bytesOf(new BigInt64Array([value])));
  if (typeof value === "number") return join("D", bytesOf(new Float64Array([value])));
  if (!ArrayBuffer.isView(value)) return join("I", words32(value.int));
  const packed = deflateSync(bytesOf(value));
  const code = { Int32Array: "i", Float32Array: "f", Float64Array: "d", BigInt64Array: "l" }[value.constructor.name];
  return join(code, words32(value.length, 1, packed.length), packed);
}

function toBinary(records, start) {
  let file = Buffer.alloc(0);
  for (const [name, values, children] of records) {
    const data = Buffer.concat(values.map(valueToBinary));
    const inner = start + file.length + 13 + name.length + data.length;
    const nested = children.length ? toBinary(children, inner) : Buffer.alloc(0);
    const head = [words32(inner + nested.length, values.length, data.length), Buffer.from([name.length])];
    file = Buffer.concat([file, ...head, Buffer.from(name), data, nested]);
  }
  return Buffer.concat([file, Buffer.alloc(13)]);
}

/** A scene in metres with Y up, at 30 frames a second. Each method returns the id of what it adds. */
export class Fbx {
  objects = [];
  connections = [];

  constructor(creator = "a test") {
    this.creator = creator;
  }

  add(type, name, subtype, values = {}, children = []) {
    const id = BigInt(this.objects.length + 1);
    this.objects.push(record(type, [id, `${name}\0\x01${type}`, subtype], [properties(values), ...children]));
    return id;
  }

  connect(source, target, property) {
    this.connections.push(record("C", property ? ["OP", source, target, property] : ["OO", source, target]));
    return source;
  }

  model(name, values = {}, parent = 0n, subtype = "Null") {
    return this.connect(this.add("Model", name, subtype, values), parent);
  }

  /** A unit cube for `model`, with a UV set of each of `uvSets` and the material slot of each face. */
  cube(model, { slots = [0], uvSets = ["map1"], values = {}, children = [] } = {}) {
    const layer = (kind, index, mapping, reference, ...data) =>
      record(
        `LayerElement${kind}`,
        [{ int: index }],
        [record("MappingInformationType", [mapping]), record("ReferenceInformationType", [reference]), ...data],
      );
    const uvs = doubles("UV", Array(6).fill([0, 0, 1, 0, 1, 1, 0, 1]).flat());
    const layers = [
      layer("Material", 0, slots.length > 1 ? "ByPolygon" : "AllSame", "IndexToDirect", integers("Materials", slots)),
      ...uvSets.map((name, i) => layer("UV", i, "ByPolygonVertex", "Direct", record("Name", [name]), uvs)),
    ];
    const listed = layers.map(([name, [index]]) =>
      record("LayerElement", [], [record("Type", [name]), record("TypedIndex", [index])]),
    );
    const corners = CUBE.quads.flatMap(([a, b, c, d]) => [a, b, c, ~d]);
    const shape = [doubles("Vertices", CUBE.positions), integers("PolygonVertexIndex", corners)];
    const all = [...shape, ...layers, record("Layer", [{ int: 0 }], listed), ...children];
    return this.connect(this.add("Geometry", "", "Mesh", values, all), model);
  }

  /** `clusters` has a bone, the matrix from the mesh to it, and a weight for each control point. */
  skin(geometry, clusters) {
    const skin = this.connect(this.add("Deformer", "", "Skin"), geometry);
    for (const [bone, transform, weights] of clusters) {
      const data = [integers("Indexes", weights.keys()), doubles("Weights", weights)];
      const matrices = [doubles("Transform", transform), doubles("TransformLink", transform)];
      this.connect(bone, this.connect(this.add("Deformer", "", "Cluster", {}, [...data, ...matrices]), skin));
    }
  }

  /** The records of a shape that moves the cube's top by `offset`. */
  static topShape = (offset) => [integers("Indexes", [2, 3, 6, 7]), doubles("Vertices", Array(4).fill(offset).flat())];

  /** A blend shape channel, with one shape for each of `offsets`. */
  channel(geometry, name, percent, offsets, fullWeights) {
    const deformer = this.connect(this.add("Deformer", "", "BlendShape"), geometry);
    const weights = [doubles("FullWeights", fullWeights)];
    const channel = this.add("Deformer", name, "BlendShapeChannel", { DeformPercent: percent }, weights);
    for (const offset of offsets) this.connect(this.add("Geometry", name, "Shape", {}, Fbx.topShape(offset)), channel);
    return this.connect(channel, deformer);
  }

  stack(name, start, stop) {
    return this.add("AnimationStack", name, "", { LocalStart: BigInt(start * TICKS), LocalStop: BigInt(stop * TICKS) });
  }

  layer(stack, values = {}) {
    return this.connect(this.add("AnimationLayer", "", "", values), stack);
  }

  /** `keys` has the times and values of each component. All keys share `flags` and the four floats of `data`. */
  animate(layer, target, property, keys, { flags = 4, data = [0, 0, 0, 0], children = [] } = {}) {
    const node = this.connect(this.connect(this.add("AnimationCurveNode", "", ""), layer), target, property);
    const floats = new Float32Array(data);
    for (const [component, pairs] of Object.entries(keys)) {
      const curve = this.add("AnimationCurve", "", "", {}, [
        record("KeyTime", [new BigInt64Array(pairs.map(([time]) => BigInt(Math.round(time * TICKS))))]),
        record("KeyValueFloat", [new Float32Array(pairs.map(([, value]) => value))]),
        integers("KeyAttrFlags", [flags]),
        record("KeyAttrDataFloat", [Object.assign(floats, { bits: new Int32Array(floats.buffer) })]),
        integers("KeyAttrRefCount", [pairs.length]),
        ...children,
      ]);
      this.connect(curve, node, `d|${component}`);
    }
  }

  material(model, name, values = {}) {
    return this.connect(this.add("Material", name, "", values), model);
  }

  texture(target, property, path, values = {}) {
    return this.connect(this.add("Texture", "", "", values, [record("RelativeFilename", [path])]), target, property);
  }

  records(version) {
    return [
      record("FBXHeaderExtension", [], [record("FBXVersion", [{ int: version }]), record("Creator", [this.creator])]),
      record("GlobalSettings", [], [properties({ UnitScaleFactor: 100 })]),
      record("Objects", [], this.objects),
      record("Connections", [], this.connections),
    ];
  }

  text(version = 7400) {
    return this.records(version).map(toText).join("");
  }

  binary(version = 7400) {
    const header = Buffer.concat([Buffer.from("Kaydara FBX Binary  \0\x1a\0"), words32(version)]);
    return Buffer.concat([header, toBinary(this.records(version), header.length), Buffer.alloc(176)]);
  }
}
