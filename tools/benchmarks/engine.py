"""Measures threads, scaling, memory, output, start-up, two scenes and the network.

Usage: engine.py [PHYSSIM]. The figure for threads needs two idle processors.
"""
import json
import os
import tempfile
from pathlib import Path

from timing import HERE, best_of_three, measure, program

SCENES = HERE.parents[1] / "scenes"
ONE_BODY = "bodies: [{shape: {type: sphere, radius: 1}}]\n"


def command(scene: Path, *settings: str, threads: int = 1) -> list[str]:
    return [program(), "run", str(scene), "--quiet", "--threads", str(threads),
            "--summary", "summary.json", *(word for s in settings for word in ("--set", s))]


def seconds_per_frame() -> float:
    """Of the last run's stepping alone."""
    summary = json.loads(Path("summary.json").read_text())
    return float(summary["step_seconds"] / summary["frames"])


def best_frame(*arguments: str) -> float:
    times = []
    for _ in range(3):
        measure(*arguments)
        times.append(seconds_per_frame())
    return min(times)


def measure_pile() -> None:
    pile, frames = HERE / "pile.yaml", "world.frames=200"
    one, two = (best_frame(*command(pile, frames, "output.every=0", threads=n)) for n in (1, 2))
    print(f"pile: {1e3 * one:.2f} ms a frame on one thread, {1e3 * two:.2f} on two: "
          f"{one / two:.2f} times")
    ends, every = (best_of_three(*command(pile, frames, f"output.every={n}"), "-o", "out.jsonl")
                   for n in (0, 1))
    print(f"pile: writing every frame adds {every.wall_seconds / ends.wall_seconds - 1:.0%}")


def measure_scaling() -> None:
    costs = []
    for side in (32, 100):
        bodies = 10 * side * side
        cost = measure(*command(HERE / "wide_pile.yaml", f"side={side}", "world.frames=200",
                                "output.every=0"), "-o", "out.jsonl")
        costs.append(seconds_per_frame() / bodies)
        print(f"wide pile of {bodies:,}: {1e6 * costs[-1]:.2f} us a frame and "
              f"{1e3 * cost.peak_megabytes / bodies:.2f} kB for each body")
    print(f"wide pile: a body among the most costs {costs[1] / costs[0]:.2f} times as much")


def measure_start() -> None:
    Path("one.yaml").write_text(ONE_BODY)
    times = sorted(measure(program(), "run", "one.yaml", "--quiet").wall_seconds for _ in range(51))
    print(f"one body, 300 frames, start to end: {1e3 * times[25]:.1f} ms (median)")


def measure_scenes() -> None:
    jam = best_frame(*command(SCENES / "chain_and_gears.yaml", "output.every=0"))
    print(f"chain and gears: {1 / 60 / jam:.1f} times real time")
    coarse, fine = (rate * best_frame(*command(HERE / "car_in_crowd.yaml", f"rate={rate}"))
                    for rate in (60, 2000))
    print(f"car in a crowd: substepped wheels cost {coarse / fine:.3f} of the world at 2000 Hz")


def measure_network() -> None:
    def run(seconds: int) -> tuple[float, float]:
        cost = best_of_three(*command(HERE / "room.yaml", f"world.duration={seconds}"), "-o", "out")
        last_frame = json.loads(Path("out").read_text().splitlines()[-2])
        return cost.processor_seconds, last_frame["bytes_sent"]

    marks = {seconds: run(seconds) for seconds in (2, 6, 16)}
    marks[0] = (0, 0)
    for label, start, end in (("awake", 0, 2), ("asleep", 6, 16)):
        seconds, sent = ((late - early) / (end - start)
                         for early, late in zip(marks[start], marks[end]))
        print(f"16 clients and 500 bodies, {label}: {seconds:.3f} s of processor time and "
              f"{sent:,.0f} bytes for each simulated second")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure_start()
        measure_scenes()
        measure_network()
        measure_pile()
        measure_scaling()


if __name__ == "__main__":
    main()
