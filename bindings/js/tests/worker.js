import { parentPort, workerData } from "node:worker_threads";
import { fracture, init } from "sunder";

const { mesh, options, wasm } = workerData;
const errors = [];
for (const attempt of [async () => fracture(mesh), () => init({ wasm: new Uint8Array(8) })])
  await attempt().catch((error) => errors.push(error.name));
await init({ wasm });
const blob = fracture(mesh, options).save();
parentPort.postMessage({ errors, blob }, [blob.buffer]);
