// The WebAssembly instance of this page or worker, and its memory.

export type Argument = number | bigint;
type Exports = Record<string, (...values: Argument[]) => Argument>;

export type ErrorCode = "invalidArgument" | "outOfMemory" | "invalidData" | "fileError" | "disposed" | "notReady";

/** Every failure. When the core refused a call, `message` is its own, and the call has changed nothing. */
export class SunderError extends Error {
  override readonly name = "SunderError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function refuse(message: string): never {
  throw new SunderError("invalidArgument", message);
}

const SCRATCH_BYTES = 1 << 16;
const ALIGNMENT = 16;
const DECODER = new TextDecoder();

export class Runtime {
  readonly exports: Exports;
  readonly context: number;
  private readonly memory: WebAssembly.Memory;
  private readonly scratch: number;
  private scratchUsed = 0;
  private readonly blocks: number[] = [];
  private currentView: DataView;
  private currentBytes: Uint8Array;

  constructor(instance: WebAssembly.Instance) {
    this.exports = instance.exports as Exports;
    this.memory = instance.exports.memory as WebAssembly.Memory;
    this.exports._initialize();
    this.context = Number(this.exports.sunder_web_context());
    this.scratch = Number(this.exports.malloc(SCRATCH_BYTES));
    this.currentView = new DataView(this.memory.buffer);
    this.currentBytes = new Uint8Array(this.memory.buffer);
  }

  /** Growth empties all views of the memory, so fetch this anew after each allocation or call. */
  get bytes(): Uint8Array {
    this.followGrowth();
    return this.currentBytes;
  }

  get buffer(): ArrayBuffer {
    return this.memory.buffer;
  }

  get view(): DataView {
    this.followGrowth();
    return this.currentView;
  }

  private followGrowth(): void {
    if (this.currentBytes.length > 0) return;
    this.currentBytes = new Uint8Array(this.buffer);
    this.currentView = new DataView(this.buffer);
  }

  text(address: number): string {
    return DECODER.decode(this.bytes.subarray(address, this.bytes.indexOf(0, address)));
  }

  /** Zeroed memory that lasts until the innermost `scope` ends. */
  allocate(size: number): number {
    const rounded = Math.ceil(size / ALIGNMENT) * ALIGNMENT;
    if (this.scratchUsed + rounded <= SCRATCH_BYTES) {
      const address = this.scratch + this.scratchUsed;
      this.scratchUsed += rounded;
      this.bytes.fill(0, address, address + rounded);
      return address;
    }
    const block = size < 2 ** 32 ? Number(this.exports.calloc(1, size)) >>> 0 : 0;
    if (!block) throw new SunderError("outOfMemory", `there is no room for ${size} bytes`);
    this.blocks.push(block);
    return block;
  }

  scope<T>(work: () => T): T {
    const used = this.scratchUsed;
    const blockCount = this.blocks.length;
    try {
      return work();
    } finally {
      this.scratchUsed = used;
      while (this.blocks.length > blockCount) this.exports.free(this.blocks.pop() ?? 0);
    }
  }
}

let current: Runtime | undefined;

export function runtime(): Runtime {
  if (!current) throw new SunderError("notReady", "Sunder is not loaded; await init() first");
  return current;
}

/** Structs differ between releases, so the module must have the script's major and minor `version`. */
export function start(instance: WebAssembly.Instance, version: string): void {
  const loaded = new Runtime(instance);
  const found = loaded.text(Number(loaded.exports.sunder_version()));
  if (!found.startsWith(`${version}.`))
    throw new SunderError("invalidData", `this script is for Sunder ${version}, but sunder.wasm is ${found}`);
  current = loaded;
}
