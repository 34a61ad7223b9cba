// Loads the WebAssembly module, in Node, a page or a worker.
import * as c from "./raw/generated.js";
import { runtime, start, SunderError } from "./raw/runtime.js";

/** The address, bytes or compiled module of a WebAssembly file. */
export type WasmSource = URL | string | ArrayBuffer | Uint8Array | WebAssembly.Module;

export interface InitOptions {
  /** `sunder.wasm`. By default, the file beside this script. */
  wasm?: WasmSource;
  /**
   * `sunder-characters.wasm`, which parts, merges and characters need. By default, the file beside this script. With
   * `false` it is not downloaded, until a later call asks for it.
   */
  characters?: WasmSource | false;
  /** Gets each of the core's warnings once the call has returned. `console.warn` by default. */
  warn?: (message: string) => void;
}

/** What libc's formatting code links to. The core opens no file, so these are never called. */
const UNUSED_SYSTEM_CALLS = ["fd_close", "fd_seek", "fd_write"];
const BAD_DESCRIPTOR = 8;

async function download(address: URL | string): Promise<ArrayBuffer | Uint8Array> {
  if (String(address).startsWith("file:")) {
    // Through a variable, so that bundlers for browsers leave it alone.
    const name = "node:fs/promises";
    const files: { readFile(path: URL): Promise<Uint8Array> } = await import(
      /* @vite-ignore */ /* webpackIgnore: true */ name
    );
    return files.readFile(new URL(address));
  }
  const response = await fetch(address);
  if (!response.ok) throw new SunderError("fileError", `${address}: the server answered ${response.status}`);
  return response.arrayBuffer();
}

async function compile(location: WasmSource): Promise<WebAssembly.Module> {
  const source = typeof location === "string" || location instanceof URL ? await download(location) : location;
  return source instanceof WebAssembly.Module ? source : WebAssembly.compile(source as BufferSource);
}

/** The two modules import from each other under a name that is their build's. */
const buildOf = (module: WebAssembly.Module): string =>
  WebAssembly.Module.imports(module).find((item) => item.module.startsWith("build-"))?.module ?? "";

/** Stands in the table for each function of the characters' module until that is loaded. */
function refuseCharacters(): never {
  throw new SunderError(
    "notReady",
    "sunder-characters.wasm is not loaded; await init({ characters }) with its address",
  );
}

/** Returns the module's build. */
async function loadCore({ wasm, warn = console.warn }: InitOptions): Promise<string> {
  const module = await compile(wasm ?? new URL("./sunder.wasm", import.meta.url));
  const imports = {
    // Deferred, because an exception that passed through the core would leave it half-way.
    sunder: { warn: (address: number) => void Promise.resolve(runtime().text(address >>> 0)).then(warn) },
    wasi_snapshot_preview1: Object.fromEntries(UNUSED_SYSTEM_CALLS.map((name) => [name, () => BAD_DESCRIPTOR])),
    [buildOf(module)]: new Proxy({}, { get: () => refuseCharacters }),
  };
  start(await WebAssembly.instantiate(module, imports), c.HEADER_VERSION);
  return buildOf(module);
}

async function loadCharacters(location: WasmSource, core: Promise<string>): Promise<void> {
  const [module, build] = await Promise.all([compile(location), core]);
  if (buildOf(module) !== build)
    throw new SunderError("invalidData", "sunder-characters.wasm and sunder.wasm are from different builds");
  await WebAssembly.instantiate(module, { [build]: runtime().exports });
}

const loading: { core?: Promise<string>; characters?: Promise<void> } = {};

function forgetOnFailure<T>(name: keyof typeof loading, promise: Promise<T>): Promise<T> {
  return promise.catch((error: unknown) => {
    loading[name] = undefined;
    throw error;
  });
}

/** Await this before anything else. Each module is loaded once: later calls wait for it, unless it failed. */
export async function init(options: InitOptions = {}): Promise<void> {
  const core = (loading.core ??= forgetOnFailure("core", loadCore(options)));
  if (options.characters === false) return void (await core);
  const location = options.characters ?? new URL("./sunder-characters.wasm", import.meta.url);
  const characters = (loading.characters ??= forgetOnFailure("characters", loadCharacters(location, core)));
  const [coreResult, charactersResult] = await Promise.allSettled([core, characters]);
  if (coreResult.status === "rejected") throw coreResult.reason;
  // A program that brings only `wasm` may have no files beside the script, and no use for characters.
  if (charactersResult.status === "rejected" && (options.characters || !options.wasm)) throw charactersResult.reason;
}

/** The core's version, such as "0.2.0". */
export const version = (): string => c.version();

/** The size of the WebAssembly memory, which grows and never shrinks. */
export const memoryBytes = (): number => runtime().bytes.length;
