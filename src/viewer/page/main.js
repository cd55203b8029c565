// Reads the page's data and joins the player, the panel and the 3D view.
import { addNote, byId, setHeading } from "viewer/dom.js";
import { Panel } from "viewer/panel.js";
import { Player } from "viewer/player.js";
import { Run, readJsonBlock } from "viewer/run.js";
import { showSweep } from "viewer/sweep.js";
import { View } from "viewer/view.js";

/** @param {Run} run @param {string} label */
function noteLosses({ outline }, label) {
  const { stride, frames, frames_read: read, coarse, end } = outline;
  if (stride > 1) {
    addNote(
      `${label} is thinned to fit: this page holds 1 frame in ${stride} (${frames.length} of ${read}), so plots may miss short peaks.`,
    );
  }
  if (coarse)
    addNote(`${label} is large, so its values are rounded. Use physsim export for exact ones.`);
  if (!end) addNote(`${label} has no end line: it stops at frame ${frames[frames.length - 1]}.`);
}

/**
 * @param {Run[]} runs
 * @param {Comparison | null} comparison
 * @param {(name: string) => void} onSelect
 */
function openView(runs, comparison, onSelect) {
  const canvas = document.createElement("canvas");
  let reason = "the browser gave no reason";
  canvas.addEventListener("webglcontextcreationerror", (event) => {
    reason = /** @type {WebGLContextEvent} */ (event).statusMessage || reason;
  });
  const context = canvas.getContext("webgl", { antialias: true });
  if (context) return new View(canvas, context, runs, comparison?.labels ?? [], onSelect);
  byId("no-webgl").textContent =
    `The 3D view needs WebGL, which is switched off or missing in this browser (${reason}). The plots still work.`;
  byId("no-webgl").hidden = false;
  byId("camera").hidden = true;
  return null;
}

/** @param {Record<string, (event: KeyboardEvent) => void>} actions */
function bindKeys(actions) {
  document.onkeydown = (event) => {
    const action = actions[event.key.toLowerCase()];
    if (
      !action ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      event.target instanceof HTMLSelectElement
    )
      return;
    event.preventDefault();
    action(event);
  };
}

/** @param {Run[]} runs @param {Comparison | null} comparison */
function showRuns(runs, comparison) {
  const { header, end } = runs[0].outline;
  const subtitle = comparison
    ? comparison.labels.join(" compared with ")
    : (header.description ?? "");
  const status = comparison
    ? comparison.first
      ? "different"
      : "equal"
    : (end?.status ?? "unfinished");
  setHeading(
    header.name || "Unnamed scene",
    subtitle,
    status,
    status === "ok" || status === "equal",
  );
  runs.forEach((run, i) => noteLosses(run, comparison?.labels[i] ?? "The run"));
  const wishes = new URLSearchParams(location.hash.slice(1));
  document.body.classList.toggle("bare", wishes.has("bare"));
  byId("player").hidden = false;

  const select = (/** @type {string} */ name) => {
    panel.select(name);
    view?.select(name);
  };
  const view = openView(runs, comparison, select);
  const panel = new Panel(runs, (time) => player.seek(time), select);
  const player = new Player(runs[0], (row) => {
    panel.setTime(runs[0].times[row]);
    view?.showRow(row);
  });
  const jump = () => {
    if (!comparison?.first) return;
    player.seek(comparison.first.time);
    select(comparison.first.name);
  };
  if (comparison) panel.showComparison(comparison);
  byId("jump").onclick = jump;
  bindKeys({ ...player.keys(), ...view?.keys(), d: jump, escape: () => select("") });

  select(wishes.get("select") ?? "");
  const start = wishes.get("time") ?? "";
  player.seek(
    (parseFloat(start) || 0) * (start.endsWith("%") ? runs[0].times[player.lastRow] / 100 : 1),
  );
  view?.applyWishes(wishes);
  if (!wishes.has("time") && !comparison && !matchMedia("(prefers-reduced-motion)").matches)
    player.play();
}

try {
  const sweep = await readJsonBlock("sweep-table");
  if (sweep) showSweep(sweep);
  else {
    const runs = [await Run.load("run"), await Run.load("other")].filter((run) => run !== null);
    showRuns(runs, await readJsonBlock("comparison-outline"));
  }
  document.body.dataset.state = "ready";
} catch (error) {
  addNote(`This page could not show its data: ${error}`);
  document.body.dataset.state = "failed";
  throw error;
}
