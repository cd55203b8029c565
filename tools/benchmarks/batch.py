"""Measures the speed of `diff`, a sweep's cost for each case, and its gain from a second job.

Usage: batch.py [PHYSSIM]. The last figure needs two idle processors.
"""
import os
import tempfile
from pathlib import Path

from timing import best_of_three, measure, program

CLOUD = """
world: {frames: 150, gravity: [0, -1, 0]}
bodies:
  - {repeat: {i: 1000}, mass: 1, inertia: [1, 2, 2.5], position: [i, random(i), random(-i)],
     velocity: [random(i + 0.1), 1, random(i + 0.2)], angular_velocity: [1, random(i + 0.3), 2]}
"""

THROW = """
params: {speed: 1}
world: {frames: 1}
bodies: [{name: ball, mass: 1, inertia: [1, 1, 1], velocity: [speed, 1, 0]}]
metrics: {reach: ball.position.x}
"""


def measure_diff(physsim: str) -> None:
    Path("cloud.yaml").write_text(CLOUD)
    measure(physsim, "run", "cloud.yaml", "--quiet", "-o", "a")
    measure(physsim, "run", "cloud.yaml", "--quiet", "-o", "b", "--set", "world.gravity.y=-1.1")
    for other, label in (("a", "equal files"), ("b", "every body differing")):
        megabytes = (Path("a").stat().st_size + Path(other).stat().st_size) / 1e6
        seconds = best_of_three(physsim, "diff", "a", other).processor_seconds
        print(f"diff, {label}: {megabytes / seconds:.0f} MB/s over both files ({megabytes:.0f} MB)")


def measure_sweep(physsim: str) -> None:
    Path("throw.yaml").write_text(THROW)
    sweep = (physsim, "sweep", "throw.yaml", "--quiet", "-o", "study", "--overwrite")
    cases = 100_000
    cost = measure(*sweep, "--vary", f"speed=0:1:{cases}", "--jobs", "1")
    print(f"sweep, {cases} one-frame cases: {1000 * cost.processor_seconds / cases:.3f} ms each, "
          f"in at most {cost.peak_megabytes:.0f} MB")
    one, two = (best_of_three(*sweep, "--vary", "speed=0:1:100", "--set", "world.frames=5000",
                              "--jobs", jobs).wall_seconds for jobs in ("1", "2"))
    print(f"sweep, two jobs: {one / two:.2f} times one")


def main() -> None:
    physsim = program()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure_diff(physsim)
        measure_sweep(physsim)


if __name__ == "__main__":
    main()
