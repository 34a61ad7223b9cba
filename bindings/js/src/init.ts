// Loads the WebAssembly module, in Node, a page or a worker.
import * as c from "./raw/generated.js";
import { runtime, start, SunderError } from "./raw/runtime.js";

export interface InitOptions {
  /** The address, bytes or compiled module of `sunder.wasm`. By default, the file beside this script. */
  wasm?: URL | string | ArrayBuffer | Uint8Array | WebAssembly.Module;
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

async function load({ wasm, warn = console.warn }: InitOptions): Promise<void> {
  const location = wasm ?? new URL("./sunder.wasm", import.meta.url);
  const source = typeof location === "string" || location instanceof URL ? await download(location) : location;
  const module = source instanceof WebAssembly.Module ? source : await WebAssembly.compile(source as BufferSource);
  const imports = {
    // Deferred, because an exception that passed through the core would leave it half-way.
    sunder: { warn: (address: number) => void Promise.resolve(runtime().text(address >>> 0)).then(warn) },
    wasi_snapshot_preview1: Object.fromEntries(UNUSED_SYSTEM_CALLS.map((name) => [name, () => BAD_DESCRIPTOR])),
  };
  start(await WebAssembly.instantiate(module, imports), c.HEADER_VERSION);
}

let loading: Promise<void> | undefined;

/** Await this before anything else. Later calls wait for the first, unless that failed. */
export function init(options: InitOptions = {}): Promise<void> {
  return (loading ??= load(options).catch((error: unknown) => {
    loading = undefined;
    throw error;
  }));
}

/** The core's version, such as "0.2.0". */
export const version = (): string => c.version();

/** The size of the WebAssembly memory, which grows and never shrinks. */
export const memoryBytes = (): number => runtime().bytes.length;
