import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import validator from "gltf-validator";
import { folder, physsim } from "./browser.js";
import { writeSample, writeTrajectory } from "./sample.js";

async function validate(trajectory) {
  physsim("export", trajectory, "-o", "out.glb");
  const { issues, info } = await validator.validateBytes(
    new Uint8Array(readFileSync(join(folder, "out.glb"))),
  );
  // The validator remarks on a node without a mesh, which is right for a particle or a sensor.
  assert.deepEqual(
    issues.messages.filter(({ code }) => code !== "NODE_EMPTY"),
    [],
  );
  return info;
}

test("every shape, and bodies that come and go, pass the Khronos validator", async () => {
  writeSample("sample.jsonl");
  assert.equal((await validate("sample.jsonl")).animationCount, 1);
});

test("so does a run with no bodies", async () => {
  writeTrajectory("empty.jsonl", { scene: { bodies: {} } }, [{ frame: 0, time: 0, bodies: {} }]);
  assert.equal((await validate("empty.jsonl")).animationCount, 0);
});
