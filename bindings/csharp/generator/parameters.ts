// What each parameter of a C function becomes in its method.
import type { Api, Member } from "../../api/headers.js";
import * as names from "./names.js";
import { api, bare, camel, isHandle, isRecord, managedType, nativeType } from "./names.js";
import { DEFAULTS, LENGTHS, OPTIONAL, OUTPUTS, SINGLES } from "./rules.js";

export type CFunction = Api["functions"][number];

export interface Parameter {
  /** What C is given. */
  argument: string;
  /** How the method declares it, if it does. */
  declared?: string;
  /** What is optional goes last: first the arrays to fill, then other references, then numbers. */
  rank?: number;
  /** A statement before the call. */
  before?: string;
  output?: { name: string; type: string; value: string; isHandle?: boolean };
}

/** The elements that engines have types of their own for, and the floats in each. */
const FLOATS: Record<string, number | undefined> = { float: 1, sunder_vec3: 3, sunder_matrix: 16 };

const isOptional = (owner: CFunction, { name }: Member): boolean => OPTIONAL.has(`${bare(owner.name)}.${name}`);

/** A parameter of a class or array type, with the value to pass on, which is checked unless it is optional. */
function reference(owner: CFunction, member: Member, type: string, pass: (value: string) => string): Parameter {
  const name = camel(member.name);
  if (isOptional(owner, member)) return { declared: `${type} ${name} = null`, rank: 2, argument: pass(name) };
  return { declared: `${type} ${name}`, argument: pass(`Call.Required(${name}, nameof(${name}))`) };
}

function checkedArray(owner: CFunction, member: Member, length: string): Parameter {
  const { type } = member;
  const [name, floats, optional] = [camel(member.name), FLOATS[type.name], isOptional(owner, member)];
  const [declared, absent, nothing] = floats
    ? [`Floats ${name}`, `${name}.IsMissing`, "default(Floats)"]
    : [`${managedType(type.name)}[] ${name}`, `${name} == null`, "null"];
  const checked = floats
    ? `${name}.AtLeast(${floats > 1 ? `${floats}L * ` : ""}${length}, nameof(${name}))`
    : `Arrays.AtLeast(${name}, ${length}, nameof(${name}))`;
  const argument = `(${nativeType({ name: type.name, pointers: 1 })})call.Pin(${checked})`;
  if (!optional) return { declared, argument };
  return {
    declared: `${declared} = ${nothing}`,
    rank: type.isConst ? 2 : 1,
    argument: `${absent} ? null : ${argument}`,
  };
}

function output({ name: cName, type }: Member): Parameter {
  const [name, managed] = [camel(cName), managedType(type.name)];
  const local = `${name}Out`;
  const native = nativeType({ name: type.name, pointers: type.pointers - 1 });
  const isRecordValue = isRecord(type.name) && type.pointers === 1;
  const value = isRecord(type.name)
    ? `Record.Read<${managed}>(${isRecordValue ? "&" : ""}${local})`
    : names.toManaged(type.name, local);
  const start = names.hasDefault(type.name) && type.pointers === 1 ? `${native}.Default` : `default(${native})`;
  return {
    before: `var ${local} = ${start};`,
    argument: `&${local}`,
    output: { name, type: managed, value, isHandle: isHandle(type.name) },
  };
}

/** The bytes that a save writes, whose number another function tells. */
function blob(owner: CFunction, name: string): Parameter {
  const stem = owner.name.replace(/_(save|take_log)(?=_|$)/, "");
  const sizer = api.functions.find((one) => new RegExp(`^${stem}_${name}_size$`).test(one.name));
  if (!sizer) throw new Error(`no function tells the size of ${owner.name}'s ${name}`);
  const values = ["call.Read(this)", ...sizer.parameters.slice(1).map((one) => camel(one.name))];
  return {
    before: `var ${name} = new byte[(long)NativeMethods.${sizer.name}(${values.join(", ")})];`,
    argument: `call.Pin(${name})`,
    output: { name, type: "byte[]", value: name },
  };
}

/** Whether a parameter is an array whose length is the next one. */
function isCounted(owner: CFunction, index: number): boolean {
  const [member, next] = [owner.parameters[index], owner.parameters[index + 1]];
  if (!member || !next || member.type.pointers !== 1 || isHandle(member.type.name)) return false;
  return /(^|_)count$|^size$|^capacity$/.test(next.name) && !LENGTHS[bare(owner.name)]?.[member.name];
}

function countedArray(owner: CFunction, member: Member): Parameter {
  const { name, type } = member;
  if (type.name === "void" && !type.isConst) return blob(owner, name);
  const element = type.name === "void" ? "byte" : managedType(type.name);
  const pass = isRecord(type.name) ? "WriteAll" : "Pin";
  return reference(owner, member, `${element}[]`, (value) => `(${nativeType(type)})call.${pass}(${value})`);
}

function single(owner: CFunction, member: Member): Parameter {
  const { name, type } = member;
  const managed = managedType(type.name);
  if (!isRecord(type.name)) return { declared: `${managed} ${camel(name)}`, argument: `&${camel(name)}` };
  return reference(owner, member, managed, (value) => `(${nativeType(type)})call.Write(${value})`);
}

function byValue(owner: CFunction, { name, type }: Member): Parameter {
  if (owner.header === "axes.h" && type.name === "uint32_t")
    return { declared: `Axes ${name}`, argument: `(int)${name}` };
  const [declared, argument] = [`${managedType(type.name)} ${camel(name)}`, names.toNative(type.name, camel(name))];
  return DEFAULTS[name] ? { declared: `${declared} = ${DEFAULTS[name]}`, rank: 3, argument } : { declared, argument };
}

export function parameter(owner: CFunction, index: number, self?: Member): Parameter {
  const member = owner.parameters[index];
  const { name, type } = member;
  const length = type.lengths.length > 0 ? String(type.lengths[0]) : LENGTHS[bare(owner.name)]?.[name];
  const lease = (value: string): string => `call.${type.isConst ? "Read" : "Change"}(${value})`;
  if (type.name === "sunder_context") return { argument: "call.Context" };
  if (member === self) return { argument: lease("this") };
  if (isCounted(owner, index - 1)) {
    return { argument: names.toNative(type.name, `Arrays.Length(${camel(owner.parameters[index - 1].name)})`) };
  }
  if (length) return checkedArray(owner, member, length);
  if (type.pointers === 0) return byValue(owner, member);
  if (type.pointers === 2) return output(member);
  if (isHandle(type.name)) return reference(owner, member, managedType(type.name), lease);
  if (names.isText(type)) return reference(owner, member, "string", (value) => `call.Text(${value})`);
  if (isCounted(owner, index)) return countedArray(owner, member);
  if (type.isConst && SINGLES.has(name)) return single(owner, member);
  if (!type.isConst && OUTPUTS.has(name)) return output(member);
  throw new Error(`rules.ts does not say how long ${name} of ${owner.name} is`);
}
