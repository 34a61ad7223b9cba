// A class for each struct of options: it starts with C's defaults, and has strings and arrays for pointers.
import type { Api, Member } from "../../api/headers.js";
import * as names from "./names.js";
import { api, bare, block, isHandle, isRecord, managedType, nativeType, pascal, spaced, summary } from "./names.js";
import { COUNTS, LENGTHS, OPTIONAL, SINGLES, WRITTEN_RECORDS } from "./rules.js";

type Struct = Api["structs"][number];

interface Property {
  type: string;
  /** The value of the C field. */
  write: string;
  /** The value of the property; left out where the library never fills the field in. */
  read?: string;
}

function countOf(struct: Struct, { name, type }: Member): Member | undefined {
  const count = COUNTS[name] ?? name.replace(/s$/, "_count");
  return type.pointers > 0 ? struct.fields.find((one) => one.name === count && one.name !== name) : undefined;
}

function arrayProperty(struct: Struct, member: Member, length: string): Property {
  const { name, type } = member;
  const [property, element] = [pascal(name), managedType(type.name)];
  const isOptional = OPTIONAL.has(`${bare(struct.name)}.${name}`);
  const needed = isOptional ? `${property} == null ? 0 : ${length}` : length;
  const checked = countOf(struct, member) ? property : `Arrays.AtLeast(${property}, ${needed}, nameof(${property}))`;
  if (isHandle(type.name)) return { type: `${element}[]`, write: `call.ReadAll(${checked})` };
  const [write, read] = isRecord(type.name) ? ["WriteAll", "ReadAll"] : ["Pin", "Arrays.Copy"];
  return {
    type: `${element}[]`,
    write: `(${nativeType(type)})call.${write}(${checked})`,
    read: `raw->${property} == null ? null : ${read}<${element}>(raw->${property}, ${length})`,
  };
}

function pointerProperty(struct: Struct, member: Member): Property {
  const { name, type } = member;
  const [managed, raw, element] = [pascal(name), `raw->${pascal(name)}`, managedType(type.name)];
  const count = countOf(struct, member);
  const length = count ? `raw->${pascal(count.name)}` : LENGTHS[bare(struct.name)]?.[name];
  if (names.isText(type)) return { type: "string", write: `call.Text(${managed})`, read: `Utf8.Read(${raw})` };
  if (type.name === "void") return { type: "IntPtr", write: `(void*)${managed}` };
  if (length) return arrayProperty(struct, member, length);
  if (isHandle(type.name)) return { type: element, write: `call.${type.isConst ? "Read" : "Change"}(${managed})` };
  if (!SINGLES.has(name)) throw new Error(`rules.ts does not say how long ${struct.name}.${name} is`);
  return isRecord(type.name)
    ? { type: element, write: `(${nativeType(type)})call.Write(${managed})`, read: `Read<${element}>(${raw})` }
    : {
        type: `${element}?`,
        write: `(${nativeType(type)})call.Pin(${managed}.HasValue ? new[] { ${managed}.Value } : null)`,
      };
}

function property(struct: Struct, member: Member): Property {
  const { name, type } = member;
  const managed = pascal(name);
  if (type.pointers > 0) return pointerProperty(struct, member);
  if (isRecord(type.name)) {
    const element = managedType(type.name);
    const write = `*(${nativeType(type)}*)call.Write(Call.Required(${managed}, nameof(${managed})))`;
    return { type: element, write, read: `Read<${element}>(&raw->${managed})` };
  }
  const isWrapped = ["bool", "size_t"].includes(type.name);
  return {
    type: isWrapped ? managedType(type.name) : names.fieldType(member),
    write: managed,
    read: `raw->${managed}`,
  };
}

/** All but the counts and strides, which follow from the rest, and callbacks, which are added by hand. */
function visibleFields(struct: Struct): Member[] {
  const counts = struct.fields.map((one) => countOf(struct, one));
  return struct.fields.filter(
    (one) => !counts.includes(one) && !one.type.signature && !/_(stride|user)$/.test(one.name),
  );
}

function record(struct: Struct): string[] {
  const [name, raw] = [names.publicName(struct.name), names.structName(struct.name)];
  const fields = visibleFields(struct).map((one) => ({
    ...property(struct, one),
    member: one,
    name: pascal(one.name),
  }));
  const isDerived = ({ member }: { member: Member }): number => Number(!!LENGTHS[bare(struct.name)]?.[member.name]);
  const reads = [...fields].sort((a, b) => isDerived(a) - isDerived(b)).filter((one) => one.read);
  const writes = fields.flatMap(({ member, name, write }) => {
    const count = countOf(struct, member);
    return [`raw->${name} = ${write};`, ...(count ? [`raw->${pascal(count.name)} = Arrays.Length(${name});`] : [])];
  });
  const defaults = names.hasDefault(struct.name) ? `${raw}.Default` : `default(${raw})`;
  const members = [
    fields.flatMap((one) => [...summary(one.member.doc), `public ${one.type} ${one.name};`]),
    block(`public ${name}()`, [`var defaults = ${defaults};`, "ReadFrom(&defaults);", "SetDefaults();"]),
    [`internal override int NativeSize => sizeof(${raw});`],
    block("internal override void ReadFrom(void* source)", [
      `var raw = (${raw}*)source;`,
      ...reads.map((one) => `${one.name} = ${one.read};`),
    ]),
    block("internal override void WriteTo(Call call, void* target)", [
      `var raw = (${raw}*)target;`,
      `*raw = ${defaults};`,
      ...writes,
      "AddCallbacks(call, raw);",
    ]),
    ["partial void SetDefaults();", `partial void AddCallbacks(Call call, ${raw}* raw);`],
  ];
  return [...summary(struct.doc), ...block(`public sealed unsafe partial class ${name} : Record`, spaced(members))];
}

export const records = (): string[] =>
  spaced(api.structs.filter(({ name }) => isRecord(name) && !WRITTEN_RECORDS.has(bare(name))).map(record));
