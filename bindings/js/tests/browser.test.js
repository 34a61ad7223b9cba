import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, before, describe, it } from "node:test";
import { fracture } from "sunder";
import { box } from "./helpers.js";
import { openExample } from "./page.js";

const root = process.env.SUNDER_ROOT;
const { lumpyRing, writeGlb } = await import(`${root}/build/bench/models.js`);

describe("the example in Chromium", () => {
  let example;
  before(async () => (example = await openExample({ width: 720, height: 480 }, "node_modules/sunder")));
  afterEach(() => assert.deepEqual(example.problems.splice(0), []));
  after(() => example?.close());

  const count = async (noun) => Number(new RegExp(`(\\d+) ${noun}`).exec(await example.status())[1]);

  /** Saves a screenshot, and returns the share of its pixels for which `rule` holds of red, green and blue. */
  async function shareOf(name, rule) {
    const png = await example.screenshot(`${root}/bindings/js/build/screenshots/${name}.png`);
    const base64 = await example.page.evaluate(async (bytes) => {
      const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${bytes}`)).blob());
      const paint = new OffscreenCanvas(180, 120).getContext("2d");
      paint.drawImage(image, 0, 0, 180, 120);
      return btoa(String.fromCharCode(...paint.getImageData(0, 15, 180, 85).data));
    }, png.toString("base64"));
    const pixels = Buffer.from(base64, "base64");
    return (
      pixels.filter((red, i) => i % 4 === 0 && rule(red, pixels[i + 1], pixels[i + 2])).length / (pixels.length / 4)
    );
  }

  it("stands until a click blasts it, and falls when it is cut", async () => {
    const isBrick = (red, green) => red > 1.4 * green;
    await example.pass(1);
    assert.equal(await count("broken bond"), 0);
    const standing = await shareOf("gate", isBrick);
    assert.ok(standing > 0.05);
    await example.click(0.5, 0.33);
    await example.pass(0.4);
    assert.ok((await count("loose piece")) > 3);
    await example.screenshot(`${root}/bindings/js/build/screenshots/gate-blasted.png`);
    await example.drag([0.1, 0.5], [0.9, 0.62]);
    await example.pass(2);
    assert.ok((await shareOf("gate-broken", isBrick)) < 0.85 * standing);
  });

  it("cuts and shoots the figure", async () => {
    await example.page.click("[data-scene=cut]", { force: true });
    await example.click(0.5, 0.38);
    await example.pass(0.2);
    assert.match(await example.status(), /0 pieces off · chest has 50 health/);
    assert.ok((await shareOf("figure-shot", (red, green, blue) => red > 2 * green && red > 2 * blue)) > 0.0002);
    await example.drag([0.3, 0.3], [0.7, 0.45]);
    // The cut's plane passes through the eye, so the stump shows only from higher up.
    await example.drag([0.1, 0.3], [0.1, 0.45], "right");
    await example.pass(1);
    assert.ok((await count("piece")) >= 1);
    assert.ok((await shareOf("figure", (red, green, blue) => red > 2 * green && red > 2 * blue)) > 0.0005);
  });

  it("tracks the snow", async () => {
    await example.page.click("[data-scene=snow]", { force: true });
    await example.click(0.4, 0.75);
    await example.pass(3);
    assert.equal(await count("ball"), 1);
    assert.ok((await count("litres")) > 50);
    assert.ok((await shareOf("snow", (red, green, blue) => Math.min(red, green, blue) > 190)) > 0.6);
  });

  it("breaks a dropped GLB, explains a bad one, and shows their names as text", async () => {
    await writeGlb("ring.glb", lumpyRing(600));
    await example.drop("<img src=x>.glb", readFileSync("ring.glb"));
    await example.drag([0.1, 0.55], [0.9, 0.55]);
    await example.pass(0.4);
    assert.ok((await count("loose piece")) >= 1);
    await example.drop("<img src=y>.glb", Buffer.from("words"));
    assert.match(await example.page.textContent("#message"), /^<img src=y>.glb: not a GLB/);
    assert.match(await example.status(), /^<img src=x>.glb: fractured/);
    assert.equal(await example.page.locator("img").count(), 0);
  });

  it("gives Node's blob in a module worker", async () => {
    const { positions, indices } = box(1, 2, 3);
    const code = `import { fracture, init } from "${example.origin}/modules/sunder/dist/index.js";
      await init();
      postMessage([...fracture({ positions: [${positions}], indices: [${indices}] }, { chunkCount: 5 }).save()]);`;
    const blob = await example.page.evaluate((code) => {
      const worker = new Worker(URL.createObjectURL(new Blob([code], { type: "text/javascript" })), { type: "module" });
      return new Promise((done, failed) =>
        Object.assign(worker, { onmessage: ({ data }) => done(data), onerror: failed }),
      );
    }, code);
    assert.deepEqual(Uint8Array.from(blob), fracture({ positions, indices }, { chunkCount: 5 }).save());
  });

  it("serves nothing outside its folders", async () => {
    assert.equal((await fetch(`${example.origin}/..%2f..%2f..%2feslint.config.js`)).status, 404);
  });
});
