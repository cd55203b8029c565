// Finds the part of space that is worth looking at.
/** @import { Model } from "viewer/model.js" */

const SAMPLED_ROWS = 40;
/** Static bodies this many times larger than the action are scenery, and are cut off. */
const SCENERY_RATIO = 2.5;

/**
 * The boxes of all that moves.
 * @param {Model} model
 * @param {number} row
 */
function movingBoxes({ run, bodies, joints, deformables }, row) {
  const point = new THREE.Vector3();
  const around = (/** @type {THREE.Vector3} */ center) =>
    new THREE.Box3(center.clone(), center.clone());
  const boxes = [];
  bodies.moveTo(row);
  for (const { moves, present, bounds, pose, position } of bodies.byName.values()) {
    if (moves && present)
      boxes.push(bounds.isEmpty() ? around(position) : bounds.clone().applyMatrix4(pose));
  }
  for (const name of bodies.nodeColumns.keys())
    if (bodies.locate(name, point)) boxes.push(around(point));
  for (const name of run.history.joints.keys())
    boxes.push(...(joints.locate(name, row)?.route ?? []).map(around));
  for (const deformable of deformables) {
    deformable.columns.forEach(
      (_, particle) => deformable.locate(particle, row, point) && boxes.push(around(point)),
    );
  }
  return boxes;
}

/** @param {THREE.Box3[]} boxes */
function union(boxes) {
  return boxes.reduce((all, box) => all.union(box), new THREE.Box3());
}

/** @param {THREE.Box3} box */
export function diagonal(box) {
  return box.isEmpty() ? 0 : box.min.distanceTo(box.max);
}

/** Leaves out the few strays that fly far from the rest. @param {THREE.Box3[]} boxes */
function withoutStrays(boxes) {
  const core = new THREE.Box3();
  const skipped = Math.floor(0.07 * boxes.length);
  for (const axis of /** @type {const} */ (["x", "y", "z"])) {
    core.min[axis] = Float64Array.from(boxes, ({ min }) => min[axis]).sort()[skipped];
    core.max[axis] = Float64Array.from(boxes, ({ max }) => max[axis]).sort()[
      boxes.length - 1 - skipped
    ];
  }
  return union(boxes).intersect(core.expandByScalar(0.2 * diagonal(core)));
}

/** The bounds of the whole run's action, and of its start. @param {Model} model */
export function findBounds(model) {
  const last = model.run.times.length - 1;
  // A diverged run is framed by its start, since its later frames may lie anywhere.
  const reach = model.run.outline.end?.status === "diverged" ? 0 : 1;
  const rows = new Set(
    Array.from({ length: SAMPLED_ROWS + 1 }, (_, i) =>
      Math.round((reach * last * i) / SAMPLED_ROWS),
    ),
  );
  const samples = [...rows]
    .map((row) => movingBoxes(model, row))
    .filter((boxes) => boxes.length > 0);
  const fixed = [...model.bodies.byName.values()]
    .filter(({ description, bounds }) => description.type === "static" && !bounds.isEmpty())
    .map(({ bounds, pose }) => bounds.clone().applyMatrix4(pose));
  const start = union(samples[0] ?? fixed);
  const whole = samples.length > 0 ? withoutStrays(samples.flat()).union(start) : start.clone();
  // What falls for ever would shrink all else to a speck.
  const stage = union([start, ...fixed]);
  const anchored =
    fixed.length > 0 || model.run.history.joints.size > 0 || model.deformables.length > 0;
  if (anchored && whole.min.y < stage.min.y - 2 * diagonal(stage)) {
    whole.copy(
      union([start, ...samples.flat().filter(({ min }) => min.y > stage.min.y - diagonal(stage))]),
    );
  }
  const action = diagonal(whole);
  for (const box of fixed)
    if (diagonal(box.clone().union(whole)) < SCENERY_RATIO * action) whole.union(box);
  for (const box of [whole, start]) {
    if (box.isEmpty()) box.expandByPoint(new THREE.Vector3());
    if (diagonal(box) === 0) box.expandByScalar(0.5);
  }
  return { whole, start };
}
