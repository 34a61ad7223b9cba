// Turns an exported C function into one that takes and returns JavaScript values, and throws.
import { type Codec, double, float, readItems, readWord, store, uint64, writeWord } from "./codecs.js";
import { type Argument, type ErrorCode, refuse, runtime, SunderError } from "./runtime.js";

interface Call {
  /** The JavaScript arguments that no parameter has taken yet. */
  values: unknown[];
  passed: Argument[];
  copyBacks: (() => void)[];
  output?: () => unknown;
}

type Parameter = (call: Call) => void;
type Result = (returned: Argument, call: Call) => unknown;

export const context: Parameter = (call) => call.passed.push(runtime().context);

/** A number or a pointer. */
export function direct(name: string, codec: Codec): Parameter {
  const load = [uint64, float, double].includes(codec) ? codec.read : readWord;
  return (call) => call.passed.push(load(store(codec, call.values.shift(), name)) as Argument);
}

/** A struct by value, which WebAssembly passes by its address. */
export function indirect(name: string, codec: Codec): Parameter {
  return (call) => call.passed.push(store(codec, call.values.shift(), name));
}

/** A pointer and a count, from a list whose count follows its pointer. */
export function counted(name: string, codec: Codec): Parameter {
  return (call) => {
    const address = runtime().allocate(8);
    codec.write(address, call.values.shift(), name);
    call.passed.push(readWord(address), readWord(address + 4));
  };
}

/** What the function writes here becomes its result. */
export function output(codec: Codec): Parameter {
  return (call) => {
    const address = runtime().allocate(codec.size);
    codec.initialise?.(address);
    call.passed.push(address);
    call.output = () => codec.read(address);
  };
}

/** A typed array for the function to fill, or null. The safe layer sees to its length. */
export const buffer: Parameter = (call) => {
  const array = call.values.shift() as ArrayBufferView | null;
  if (!array) return call.passed.push(0);
  const address = runtime().allocate(array.byteLength);
  call.passed.push(address);
  call.copyBacks.push(() =>
    new Uint8Array(array.buffer, array.byteOffset).set(runtime().bytes.subarray(address, address + array.byteLength)),
  );
};

export const nothing: Result = (_, call) => call.output?.();

/** The output if the function found one, and otherwise null. */
export const found: Result = (returned, call) => (returned ? call.output?.() : null);

export function checked(codes: ErrorCode[]): Result {
  return (returned, call) => {
    if (returned === 0) return call.output?.();
    const core = runtime();
    const message = Number(core.exports.sunder_error_message(core.context)) >>> 0;
    throw new SunderError(codes[Number(returned) - 1], core.text(message));
  };
}

export function value(codec: Codec): Result {
  return (returned) => {
    if (typeof returned === "bigint") return BigInt.asUintN(64, returned);
    if (codec === float || codec === double) return returned;
    const address = runtime().allocate(4);
    writeWord(address, returned);
    return codec.read(address);
  };
}

/** An array whose count is the output. */
export function items(codec: Codec): Result {
  return (returned, call) => readItems(codec, Number(returned) >>> 0, Number(call.output?.()));
}

export function bind<Signature>(name: string, parameters: Parameter[], result: Result): Signature {
  return ((...values: unknown[]) =>
    runtime().scope(() => {
      const call: Call = { values, passed: [], copyBacks: [] };
      for (const parameter of parameters) parameter(call);
      const answer = result(runtime().exports[name](...call.passed), call);
      for (const copyBack of call.copyBacks) copyBack();
      return answer;
    })) as Signature;
}

/** What a getter returned, which is null for an index out of range. */
export function inRange<T>(item: T | null, what: string, index: number | bigint): T {
  return item ?? refuse(`there is no ${what} ${index}`);
}

export function saveBytes(size: number, save: (bytes: Uint8Array, capacity: number) => void): Uint8Array {
  const bytes = new Uint8Array(size);
  save(bytes, size);
  return bytes;
}

export type Bytes = Uint8Array | ArrayBuffer;

/** The pointer and size arguments of a function that loads. */
export function sized(bytes: Bytes): [Uint8Array, number] {
  if (bytes instanceof ArrayBuffer) return sized(new Uint8Array(bytes));
  if (!ArrayBuffer.isView(bytes)) refuse("saved data must be a Uint8Array or an ArrayBuffer");
  return [new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength), bytes.byteLength];
}
