"""Measures how long solids take to load, and what a heap of them costs as their meshes get finer.

Usage: solids.py [PHYSSIM]. Times are processor time on one thread.
The status is 1 if a goal is missed.
"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

from timing import HERE, measure, program

sys.path.append(str(HERE.parent))
import parts  # noqa: E402

SECONDS, FALLING_SECONDS = 5, 1.5
MOST_LOADING_SECONDS, MOST_MEGABYTES = 2, 200
HEAP = f"""
params: {{tolerance: 1.5e-4}}   # about the default
world: {{duration: {SECONDS}}}
output: {{every: 0}}
bodies:
  - {{name: floor, type: static, shape: {{type: plane}}}}
  - repeat: {{side: 4}}
    type: static
    orientation: {{axis: [0, 1, 0], angle: side * pi / 2}}
    shape: {{type: box, size: [0.1, 3, 1], position: [0.45, 1.5, 0]}}
  - repeat: {{i: 5, k: 5, layer: 8}}
    position: [0.15 * i - 0.3, 0.08 + 0.15 * layer, 0.15 * k - 0.3]
    orientation: {{axis: [sin(7 * i + layer), cos(3 * k + i), 1], angle: i + 2 * k + 3 * layer}}
    shape: {{type: solid, file: "part$((i + k + layer) % 3).obj", scale: 0.001,
            tolerance: tolerance}}
"""
HEAP_OF_HULLS = HEAP.replace("type: solid", "type: convex").replace("tolerance: tolerance", "")

# Each is about 0.1 m across, and has about 1,000 x fineness^2 triangles.
SHAPES: dict[str, Callable[[float], parts.Part]] = {
    "ring": lambda fineness: parts.ring(40, 10, round(32 * fineness), round(16 * fineness)),
    "hook": lambda fineness: parts.hook(25, 6, round(42 * fineness), round(12 * fineness)),
    "sprocket": lambda fineness: parts.sprocket(50, 16, 10, round(8 * fineness**2)),
    "bowl": lambda fineness: parts.bowl(50, 2, round(28 * fineness), round(9 * fineness) - 1),
    "worm": lambda fineness: parts.worm(9, 2, 8, round(3 * fineness), round(20 * fineness)),
    "bolt of two shells":
        lambda fineness: parts.bolt(8, 10, 8, round(5 * fineness), 4 * round(6 * fineness)),
}


def time_loading(physsim: str, name: str) -> bool:
    Path("one.yaml").write_text("bodies: [{shape: {type: solid, file: part0.obj, scale: 0.001}}]")
    part = SHAPES[name](4.5)
    Path("part0.obj").write_text(part.obj())
    cost = measure(physsim, "run", "one.yaml", "--quiet", "--frames", "1")
    print(f"{name}, {len(part.triangles()):,} triangles: loads in "
          f"{cost.processor_seconds:.2f} s (goal {MOST_LOADING_SECONDS}) and "
          f"{cost.peak_megabytes:.0f} MB (goal {MOST_MEGABYTES})", flush=True)
    return cost.processor_seconds < MOST_LOADING_SECONDS and cost.peak_megabytes < MOST_MEGABYTES


def time_heap(physsim: str, scene: str, fineness: float, *settings: str) -> tuple[float, float]:
    """While it falls, and while it settles."""
    for k, name in enumerate(("ring", "hook", "sprocket")):
        Path(f"part{k}.obj").write_text(SHAPES[name](fineness).obj())
    Path("heap.yaml").write_text(scene)

    def seconds(*more: str) -> float:
        return measure(physsim, "run", "heap.yaml", "--quiet", "--threads", "1", "-o", "out.jsonl",
                       *settings, *more, errors=subprocess.DEVNULL).processor_seconds

    loading = seconds("--frames", "0")
    falling = seconds("--duration", str(FALLING_SECONDS), "--checkpoint", "state") - loading
    return falling, seconds("--resume", "state") - loading


def report_heap(physsim: str, hull_seconds: float, fineness: float, *settings: str) -> bool:
    falling, resting = time_heap(physsim, HEAP, fineness, *settings)
    print(" ".join((f"200 parts of {1000 * fineness**2:,.0f} triangles", *settings)) +
          f": {FALLING_SECONDS} s of falling take {falling:.1f} s, and the next "
          f"{SECONDS - FALLING_SECONDS} s take {resting:.1f} s: "
          f"{(falling + resting) / hull_seconds:.1f} times the hulls", flush=True)
    return falling + resting < SECONDS


def main() -> int:
    physsim = program()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        met = [time_loading(physsim, name) for name in SHAPES]
        falling, resting = time_heap(physsim, HEAP_OF_HULLS, 1)
        print(f"the hulls of 200 parts: {falling:.1f} s and {resting:.1f} s", flush=True)
        met.append(report_heap(physsim, falling + resting, 1))
        report_heap(physsim, falling + resting, 4)
        report_heap(physsim, falling + resting, 1, "--set", "tolerance=1e-3")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
