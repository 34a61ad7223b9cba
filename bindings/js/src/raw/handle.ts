// Ownership of the core's objects: each is destroyed once it is disposed and nothing else needs it.
import { refuse, SunderError } from "./runtime.js";

/** A pointer from the core, which is passed back unchecked. Users never see one. */
export class Address {
  constructor(readonly value: number) {}
}

class Resource {
  private holders = 1;
  private readonly needs: Resource[] = [];

  constructor(
    readonly kind: string,
    readonly address: Address,
    private readonly destroy: (address: Address) => void,
  ) {}

  hold(other: Resource): void {
    other.holders++;
    this.needs.push(other);
  }

  release(): void {
    if (--this.holders > 0) return;
    this.destroy(this.address);
    for (const other of this.needs) other.release();
  }
}

const resources = new WeakMap<object, Resource>();
const forgotten = new FinalizationRegistry<Resource>((resource) => resource.release());

/** An object in WebAssembly memory. Dispose of it when you are done; the garbage collector may take long. */
export abstract class Handle {
  /** @internal `destroy` must not refer to the handle, which could then never be collected. */
  protected constructor(kind: string, address: Address, destroy: (address: Address) => void, ...needs: Handle[]) {
    if (!(address instanceof Address)) refuse(`a ${kind} is not made with new; see its static methods`);
    const resource = new Resource(kind, address, destroy);
    resources.set(this, resource);
    forgotten.register(this, resource, this);
    for (const other of needs) this.hold(other);
  }

  get disposed(): boolean {
    return !resources.has(this);
  }

  /** Any later use throws. What was made from this object goes on working. A second call does nothing. */
  dispose(): void {
    const resource = resources.get(this);
    resources.delete(this);
    forgotten.unregister(this);
    resource?.release();
  }

  /** @internal Keeps the memory of `other` for as long as this object has its own. */
  protected hold(other: Handle): void {
    resourceOf(this).hold(resourceOf(other));
  }
}

function resourceOf(handle: Handle): Resource {
  const resource = resources.get(handle);
  if (!resource) throw new SunderError("disposed", `this ${handle.constructor.name} has been disposed`);
  return resource;
}

export function addressOf(value: unknown, kind: string, path: string): Address {
  if (value instanceof Address) return value;
  if (!(value instanceof Handle) || resourceOf(value).kind !== kind) refuse(`${path} must be a ${kind}`);
  return resourceOf(value).address;
}

/** Runs `work` on an object that is needed no longer than that. */
export function withTemporary<H extends Handle, T>(handle: H, work: (handle: H) => T): T {
  try {
    return work(handle);
  } finally {
    handle.dispose();
  }
}
