// The classes of the safe layer, with a method for each C function that is not wrapped by hand.
import type { Member, Type } from "../../api/headers.js";
import * as names from "./names.js";
import { api, bare, block, isHandle, isRecord, managedType, pascal, publicName, spaced, summary } from "./names.js";
import { type CFunction, type Parameter, parameter } from "./parameters.js";
import { NON_RETAINING, METHOD_NAMES, RAW_FUNCTIONS, WRITTEN_FUNCTIONS } from "./rules.js";

interface Placement {
  owner: string;
  name: string;
  /** The parameter that is `this`. */
  self?: Member;
}

interface Body {
  type: string;
  lines: string[];
  outParameters: string[];
}

const isObject = (type: Type): boolean => isHandle(type.name) && type.name !== "sunder_context";
const createdBy = (one: CFunction) => one.parameters.find(({ type }) => isObject(type) && type.pointers === 2);

function placementOf(one: CFunction): Placement {
  const self = one.parameters.find(
    ({ type }) => isObject(type) && type.pointers === 1 && one.name.startsWith(`${type.name}_`),
  );
  const [owner, name] = METHOD_NAMES[bare(one.name)]?.split(".") ?? [];
  if (owner) return { owner, name, self };
  if (one.header === "axes.h") return { owner: "Coordinates", name: pascal(one.name) };
  const type = (self ?? createdBy(one))?.type.name;
  if (!type) throw new Error(`rules.ts does not say which class ${one.name} belongs to`);
  return { owner: publicName(type), name: pascal(one.name.replace(`${type}_`, "")), self };
}

function leadsToObject(type: Type): boolean {
  const fields = isRecord(type.name) ? (names.findStruct(type.name)?.fields ?? []) : [];
  return isObject(type) || fields.some((one) => leadsToObject(one.type));
}

/** Whether what the function makes, or else what it changes, needs the other objects that it is given. */
function keepsInputs(one: CFunction, { self }: Placement): boolean {
  const created = createdBy(one);
  if (NON_RETAINING.has(bare(one.name)) || !(created || self?.type.isConst === false)) return false;
  return one.parameters.some((input) => input !== (created ?? self) && leadsToObject(input.type));
}

/** For a function that returns a value: what it writes besides goes into `out` parameters. */
function valueBody({ returns, parameters }: CFunction, invocation: string, mapped: Parameter[]): Body {
  const outputs = mapped.flatMap(({ output }) => output ?? []);
  const type = names.isText(returns) ? "string" : managedType(returns.name);
  let value = names.toManaged(returns.name, invocation);
  if (names.isText(returns)) {
    value = `Utf8.Read(${invocation})`;
  } else if (returns.pointers > 0) {
    const found = parameters.some(({ name }) => name === "index") ? `Call.Found(${invocation}, index)` : invocation;
    value = isRecord(returns.name) ? `Record.Read<${type}>(${found})` : `*(${type}*)${found}`;
  }
  const assignments = outputs.map((one) => `${one.name} = ${one.value};`);
  return {
    type,
    lines: outputs.length > 0 ? [`var result = ${value};`, ...assignments, "return result;"] : [`return ${value};`],
    outParameters: outputs.map((one) => `out ${one.type} ${one.name}`),
  };
}

/** For a function that returns nothing or a result code: its output becomes the method's value. */
function actionBody(one: CFunction, placement: Placement, invocation: string, mapped: Parameter[]): Body {
  const [output, ...others] = mapped.flatMap(({ output }) => output ?? []);
  if (others.length > 0) throw new Error(`${one.name} has several outputs, so it must be wrapped by hand`);
  const isChecked = one.returns.name === "sunder_result";
  const lines = [isChecked ? `var status = ${invocation};` : `${invocation};`];
  if (output?.isHandle) {
    const made = placement.name === "Create" ? "this" : `new ${output.type}()`;
    lines.push(`${made === "this" ? "" : "return "}call.Adopt(status, ${made}, ${output.value});`);
  } else if (keepsInputs(one, placement)) {
    lines.push(`call.KeepIn(status, this, ${output?.value ?? 0});`);
  } else if (isChecked) {
    lines[0] = `call.Check(${invocation});`;
  }
  if (output && !output.isHandle) lines.push(`return ${output.value};`);
  return { type: output?.type ?? "void", lines, outParameters: [] };
}

function method(one: CFunction, placement: Placement): string[] {
  if (placement.name === "Destroy")
    return [`internal override void Destroy(IntPtr self) => NativeMethods.${one.name}(self);`];
  const mapped = one.parameters.map((_, i) => parameter(one, i, placement.self));
  const invocation = `NativeMethods.${one.name}(${mapped.map(({ argument }) => argument).join(", ")})`;
  const isAction = ["void", "sunder_result"].includes(one.returns.name);
  const { type, lines, outParameters } = isAction
    ? actionBody(one, placement, invocation, mapped)
    : valueBody(one, invocation, mapped);
  const steps = [...mapped.flatMap(({ before }) => before ?? []), ...lines];
  const begin = `using (var call = Call.Begin(${keepsInputs(one, placement) ? "keepsObjects: true" : ""}))`;
  const body = invocation.includes("call.") ? block(begin, steps) : steps;
  if (placement.name === "GetInfo" && !isRecord(one.returns.name))
    return block(`public ${type} Info`, block("get", body));
  const declared = [...mapped].sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0)).flatMap(({ declared }) => declared ?? []);
  const name = type === "bool" && outParameters.length > 0 ? placement.name.replace(/^Get/, "TryGet") : placement.name;
  const head = name === "Create" ? placement.owner : `${placement.self ? "" : "static "}${type} ${name}`;
  return [...summary(one.doc), ...block(`public ${head}(${[...declared, ...outParameters].join(", ")})`, body)];
}

function declareClass(owner: string, members: string[][]): string[] {
  const handle = [...api.handles, ...api.structs].find(({ name }) => isHandle(name) && publicName(name) === owner);
  if (handle) {
    const hasConstructor = members.flat().includes(`public ${owner}()`);
    const all = [hasConstructor ? [] : [`internal ${owner}() { }`], ...members];
    return [
      ...summary(handle.doc),
      ...block(`public sealed unsafe partial class ${owner} : SunderObject`, spaced(all)),
    ];
  }
  const struct = api.structs.find(({ name }) => publicName(name) === owner);
  const kind = !struct ? "static unsafe partial class" : `unsafe partial ${isRecord(struct.name) ? "class" : "struct"}`;
  return block(`public ${kind} ${owner}`, spaced(members));
}

function isGenerated({ name }: CFunction): boolean {
  return !/_(default|size)$/.test(name) && !WRITTEN_FUNCTIONS.has(bare(name)) && !RAW_FUNCTIONS.has(bare(name));
}

export function classes(): string[] {
  const members = new Map<string, string[][]>();
  for (const one of api.functions.filter(isGenerated)) {
    const placement = placementOf(one);
    members.set(placement.owner, [...(members.get(placement.owner) ?? []), method(one, placement)]);
  }
  return spaced([...members].map(([owner, methods]) => declareClass(owner, methods)));
}
