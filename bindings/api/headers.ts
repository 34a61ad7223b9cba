// Reads the public headers into plain data, for the bindings' generators and the interface check.
// It knows only the regular C that those headers are written in, and throws on anything else.
import { readFileSync } from "node:fs";
import { join } from "node:path";

export interface Type {
  /** Without `const`, `struct` and stars. That of a function pointer is "function". */
  name: string;
  /** Whether what is finally pointed at is const. */
  isConst: boolean;
  pointers: number;
  /** The lengths of an array, the outermost first. */
  lengths: number[];
  signature?: Signature;
}

export interface Member {
  name: string;
  type: Type;
  doc: string;
}

export interface Signature {
  returns: Type;
  parameters: Member[];
}

interface Declaration {
  name: string;
  doc: string;
  header: string;
}

export interface Api {
  /** The major and minor version, such as "0.2". Structs are the same in all releases that share it. */
  version: string;
  /** Each with the C expression that it stands for. */
  macros: (Declaration & { value: string })[];
  enums: (Declaration & { values: { name: string; value: number; doc: string }[] })[];
  handles: Declaration[];
  /** Other names for numbers, and for the type of a function. */
  aliases: (Declaration & { type: Type })[];
  structs: (Declaration & { fields: Member[] })[];
  /** The exported ones. Those that are `static inline` are left out. */
  functions: (Declaration & Signature)[];
}

interface Statement {
  code: string;
  doc: string;
}

/** Cuts at each `separator` that is outside all brackets. */
function split(text: string, separator: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const letter of text) {
    depth += "({[".includes(letter) ? 1 : ")}]".includes(letter) ? -1 : 0;
    if (letter === separator && depth === 0) parts.push("");
    else parts[parts.length - 1] += letter;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/** Groups lines into statements with their `///` comments. A statement in braces keeps its lines whole. */
function statements(text: string, isEnum = false): Statement[] {
  const found: Statement[] = [];
  let open: Statement = { code: "", doc: "" };
  let depth = 0;
  let trailing = false;
  for (const line of text.split("\n")) {
    const [, code, marker, comment] = /^\s*(.*?)\s*(?:(\/\/\/<|\/\/\/|\/\/)\s?(.*))?$/.exec(line) as string[];
    const wasInside = depth > 0;
    depth += code.split("{").length - code.split("}").length;
    const owner = !code && trailing && marker === "///<" ? found[found.length - 1] : open;
    if (marker?.startsWith("///") && !wasInside) owner.doc = `${owner.doc} ${comment}`.trim();
    if (!line.trim() && !open.code) open.doc = "";
    if (code || wasInside) open.code += wasInside ? `\n${line}` : ` ${code}`;
    if (code && depth === 0 && (isEnum || /^#|[;}]$/.test(code))) {
      found.push({ ...open, code: open.code.trim() });
      open = { code: "", doc: "" };
      trailing = marker === "///<";
    }
  }
  return found;
}

function match(pattern: RegExp, text: string): string[] {
  const found = pattern.exec(text);
  if (!found) throw new Error(`cannot read the declaration "${text}"`);
  return found;
}

function readSignature(api: Api, returns: string, parameters: string): Signature {
  return {
    returns: readMembers(api, `${returns} result`, "")[0].type,
    parameters: parameters === "void" ? [] : split(parameters, ",").flatMap((one) => readMembers(api, one, "")),
  };
}

function functionType(signature: Signature, pointers: number): Type {
  return { name: "function", isConst: false, pointers, lengths: [], signature };
}

/** Reads a declaration such as `const float *times, values[3]`. */
function readMembers(api: Api, code: string, doc: string): Member[] {
  const pointer = /^(.+?)\(\*(\w+)\)\((.*)\)$/s.exec(code);
  if (pointer) return [{ name: pointer[2], type: functionType(readSignature(api, pointer[1], pointer[3]), 1), doc }];
  const [, isConst, type, declarators] = match(/^(const )?(?:struct )?(\w+)\b(.+)$/s, code);
  return split(declarators, ",").map((declarator) => {
    const [, stars, name, brackets] = match(/^((?:\*|const |\s)*)(\w+)((?:\[\w+\])*)$/, declarator);
    const lengths = (brackets.match(/\w+/g) ?? []).map((length) =>
      Number(api.macros.find((macro) => macro.name === length)?.value ?? length),
    );
    return { name, type: { name: type, isConst: !!isConst, pointers: stars.split("*").length - 1, lengths }, doc };
  });
}

function readStatement(api: Api, { code, doc }: Statement, header: string): void {
  let found: string[] | null;
  if ((found = /^#define SUNDER_VERSION (\d+)$/.exec(code))) {
    const minors = Math.floor(Number(found[1]) / 100);
    api.version = `${Math.floor(minors / 100)}.${minors % 100}`;
  } else if ((found = /^#define (SUNDER_(?!API|VISIBLE)\w+) (.+)$/.exec(code))) {
    api.macros.push({ name: found[1], value: found[2], doc, header });
  } else if ((found = /^typedef enum (\w+) \{(.*)\} \w+;$/s.exec(code))) {
    const values = statements(found[2].replace(/=\n/g, "="), true).map((one) => {
      const [, name, value] = match(/^(\w+) =\s+(\d+),?$/, one.code);
      return { name, value: Number(value), doc: one.doc };
    });
    api.enums.push({ name: found[1], values, doc, header });
  } else if ((found = /^typedef struct (\w+) \{(.*)\} \w+;$/s.exec(code))) {
    const fields = statements(found[2]).flatMap((one) => readMembers(api, one.code.slice(0, -1), one.doc));
    api.structs.push({ name: found[1], fields, doc, header });
  } else if ((found = /^typedef struct (\w+) \w+;$/.exec(code))) {
    api.handles.push({ name: found[1], doc, header });
  } else if ((found = /^typedef (.+?)(\w+)\((.*)\);$/.exec(code))) {
    api.aliases.push({ name: found[2], type: functionType(readSignature(api, found[1], found[3]), 0), doc, header });
  } else if ((found = /^typedef (.+);$/.exec(code))) {
    api.aliases.push(...readMembers(api, found[1], doc).map((alias) => ({ ...alias, header })));
  } else if (!/^(#|static inline )/.test(code)) {
    found = match(/^SUNDER_API (.+?)(\w+)\((.*)\);$/, code);
    api.functions.push({ name: found[2], ...readSignature(api, found[1], found[3]), doc, header });
  }
}

/** Reads the named headers in `folder` and all that they include, each after those that it needs. */
export function readHeaders(folder: string, headers = ["sunder.h"]): Api {
  const api: Api = { version: "", macros: [], enums: [], handles: [], aliases: [], structs: [], functions: [] };
  const seen = new Set<string>();
  const visit = (header: string): void => {
    if (seen.has(header)) return;
    seen.add(header);
    const text = readFileSync(join(folder, header), "utf8").replaceAll("\\\n", "");
    for (const [, included] of text.matchAll(/^#include "(.+)"/gm)) visit(included);
    for (const statement of statements(text)) readStatement(api, statement, header);
  };
  headers.forEach(visit);
  return api;
}
