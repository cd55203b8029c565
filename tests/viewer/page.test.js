import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { folder, launch, open, physsim, settle } from "./browser.js";
import { HOSTILE, writeSample, writeTrajectory } from "./sample.js";

const RED = [1, 0, 0];
const GREEN = [0, 1, 0];
let browser;

before(async () => {
  writeSample("a.jsonl");
  writeSample("b.jsonl", 0.25);
  physsim("view", "a.jsonl", "-o", "a.html");
  browser = await launch();
});
after(() => browser?.close());

const text = (page, selector) => page.$eval(selector, (node) => node.textContent);
const press = (page, selector) => page.$eval(selector, (node) => node.click());
const scrub = (page, row) =>
  page.$eval(
    "#scrub",
    (input, value) => {
      input.value = value;
      input.dispatchEvent(new Event("input"));
    },
    row,
  );

async function close(page) {
  assert.deepEqual(page.problems, []);
  await page.close();
}

/**
 * Redraws by pressing a button, and gives a sum of the picture, and the size and middle of its
 * part in a pure colour.
 */
function look(page, color = RED, button = "#reframe") {
  return page.evaluate(
    (wanted, pressed) =>
      new Promise((done) => {
        document.querySelector(pressed).click();
        requestAnimationFrame(() => {
          const canvas = document.querySelector("#stage canvas");
          const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
          pen.drawImage(canvas, 0, 0);
          const { data } = pen.getImageData(0, 0, canvas.width, canvas.height);
          const { left, top } = canvas.getBoundingClientRect();
          let [sum, count, x, y] = [0, 0, 0, 0];
          for (let i = 0; i < data.length / 4; i++) {
            sum += data[4 * i] + 2 * data[4 * i + 1] + 3 * data[4 * i + 2];
            if (!wanted.every((on, k) => (on ? data[4 * i + k] > 130 : data[4 * i + k] < 70)))
              continue;
            [count, x, y] = [count + 1, x + (i % canvas.width), y + Math.floor(i / canvas.width)];
          }
          done({ sum, count, x: left + x / count, y: top + y / count });
        });
      }),
    color,
    button,
  );
}

test("a run loads, scrubs, plays, and shows its overlays and plots", async () => {
  const page = await open(browser, "a.html");
  assert.equal(await text(page, "#title"), HOSTILE);
  assert.equal(await page.$("img"), null);
  const [start, whole] = [await look(page), await look(page, GREEN)];
  await scrub(page, 20);
  assert.equal(await text(page, "#clock"), "2.000 s · frame 20");
  const [end, torn] = [await look(page), await look(page, GREEN)];
  assert.ok(start.count > 500 && end.x > start.x + 5, "the ball rolls to the right");
  assert.ok(torn.count > 200 && torn.count < 0.8 * whole.count, "the cloth has a hole");

  await page.mouse.click(end.x, end.y);
  assert.equal(await text(page, "#facts"), "ball · dynamic · 2 kg");
  assert.match(await text(page, "#item-plots"), /position \(m\)x 0.2y 0.5z 0/);
  await page.select("#items", "pivot");
  assert.match(await text(page, "#item-plots"), /force \(N\)x 0y 40z 0/);
  await page.keyboard.press("Escape");

  const legends = {
    contacts: /1 direct.*19.62 N/,
    islands: /2 direct islands/,
    sleep: /asleep/,
    owners: /owned by ann/,
    "client:ann": /as ann sees/,
  };
  for (const [key, legend] of Object.entries(legends)) {
    await press(page, `[data-overlay="${key}"]`);
    assert.notEqual((await look(page)).sum, end.sum, key);
    assert.match(await text(page, "#legend"), legend);
    await press(page, `[data-overlay="${key}"]`);
  }
  assert.equal((await look(page)).sum, end.sum);

  await press(page, "#events tr");
  await page.keyboard.press("ArrowLeft");
  assert.match(await text(page, "#clock"), /frame 9$/);
  await page.keyboard.press("Space");
  await page.waitForFunction(() => document.querySelector("#scrub").value !== "9");
  await close(page);
});

test("a comparison jumps to the first difference and plots the gap", async () => {
  physsim("view", "a.jsonl", "--compare", "b.jsonl", "-o", "compare.html");
  const page = await open(browser, "compare.html");
  assert.equal(await text(page, "#status"), "different");
  await press(page, "#jump");
  assert.match(await text(page, "#clock"), /frame 12$/);
  assert.match(await text(page, "#facts"), /^ball/);
  assert.match(await text(page, "#comparison"), /gap 0.25/);
  const { sum } = await look(page);
  await press(page, '[data-overlay="other"]');
  assert.notEqual((await look(page)).sum, sum);
  await close(page);
});

test("without WebGL a long run says why, says that it is thinned, and plots", async () => {
  const frames = Array.from({ length: 50002 }, (_, frame) => ({
    frame,
    time: frame / 10,
    energy: { total: -frame / 4 },
  }));
  writeTrajectory("long.jsonl", { scene: {} }, frames);
  physsim("view", "long.jsonl", "-o", "long.html");
  const prepare = () => {
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind) {
      return kind === "2d" ? getContext.call(this, kind) : null;
    };
  };
  const page = await open(browser, "long.html", { prepare, wishes: "time=0.4" });
  assert.match(await text(page, "#no-webgl"), /needs WebGL/);
  assert.match(await text(page, "#notes"), /1 frame in 2 \(25002 of 50002\)/);
  assert.match(await text(page, "#energy"), /total -1$/);
  await page.keyboard.press("End");
  assert.match(await text(page, "#clock"), /frame 50001$/);
  await close(page);
});

test("the camera tracks a run that roams, and Frame still shows its speck", async () => {
  writeFileSync(
    join(folder, "far.yaml"),
    `world: {gravity: [0, 0, 0], duration: 1}
bodies: [{color: red, velocity: [400, 0, 0], shape: {type: sphere, radius: 0.5}}]`,
  );
  physsim("view", "far.yaml", "-o", "far.html");
  const page = await open(browser, "far.html");
  const tracks = () => page.$eval("#track", (node) => node.ariaPressed);
  assert.equal(await tracks(), "true");
  // A shot spans about 25 of the 400 m, so the ball is some 15 pixels wide and not 1.
  for (const row of [0, 30, 59]) {
    await scrub(page, row);
    assert.ok((await look(page, RED, "#forward")).count > 50);
  }
  const { count } = await look(page);
  assert.ok(count > 2 && count < 50, `${count} pixels`);
  assert.equal(await tracks(), "false");
  await close(page);
});

test("a sweep plots each metric against each varied setting", async () => {
  writeFileSync(
    join(folder, "throw.yaml"),
    JSON.stringify({
      params: { speed: 1, height: 0 },
      world: { duration: 1, gravity: [0, 0, 0] },
      bodies: [{ name: "ball", mass: 1, position: [0, "height", 0], velocity: ["speed", 0, 0] }],
      metrics: { reach: "ball.position.x" },
    }),
  );
  physsim("sweep", "throw.yaml", "--vary", "speed=1,2,7", "--vary", "height=0,1", "-o", "cases");
  physsim("view", "cases", "-o", "sweep.html");
  const page = await open(browser, "sweep.html");
  await settle(page);
  const titles = await page.$$eval("figcaption", (nodes) => nodes.map((node) => node.textContent));
  assert.deepEqual(titles, ["reach against speed", "reach against height"]);
  const last = await page.$$eval("#sweep tr:last-child td", (nodes) =>
    nodes.map((node) => node.textContent),
  );
  assert.deepEqual(last, ["5", "7", "1", "ok", "7"]);
  await close(page);
});
