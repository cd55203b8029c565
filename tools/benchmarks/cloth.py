"""Times a cloth draped on a sphere, on one thread, beside Jolt's soft body at equal stretch.

Stretch is the links' root-mean-square strain, averaged over every tenth frame. Jolt gets the fewest
iterations that stretch no more than physsim does at its defaults. Times are processor time per
frame, the best of a few runs, less physsim's loading time. The exit status is 1 if 100 x 100
particles are slower than real time.
"""
import argparse
import json
import math
import statistics
import subprocess
import sys
from pathlib import Path

from timing import HERE, measure

FRAMES = 180
SIZES = (50, 100, 200)
# Every count: Jolt's cloth diverges at some and holds at their neighbours.
JOLT_ITERATIONS = range(8, 129)


def command(physsim: str, size: int) -> list[str]:
    return [physsim, "run", str(HERE / "cloth.yaml"), "--threads=1", "--quiet", f"--set=n={size}"]


def time_physsim(physsim: str, size: int, repeats: int) -> float:
    whole, first = (min(measure(*command(physsim, size), f"--frames={frames}").processor_seconds
                        for _ in range(repeats)) for frames in (FRAMES, 1))
    return 1e3 * (whole - first) / (FRAMES - 1)


def stretch_of_physsim(physsim: str) -> float:
    text = subprocess.check_output([*command(physsim, 100), "--set=output.every=10"])
    first, *later = (row["deformables"]["sheet"]
                     for row in map(json.loads, text.splitlines()) if "frame" in row)

    def lengths(positions: list[list[float]]) -> list[float]:
        return [math.dist(positions[a], positions[b]) for a, b in first["links"]]

    rests = lengths(first["positions"])
    return statistics.fmean(
        math.sqrt(statistics.fmean((length / rest - 1) ** 2
                                   for length, rest in zip(lengths(sheet["positions"]), rests)))
        for sheet in later)


def compare_with_jolt(peers: Path, milliseconds: float, stretch: float, repeats: int) -> None:
    if not (peers / "jolt_cloth").exists():
        subprocess.run([HERE.parent / "peers/build", peers], check=True, stdout=sys.stderr)
    for iterations in JOLT_ITERATIONS:
        run = [str(peers / "jolt_cloth"), "100", str(FRAMES), str(iterations)]
        reports = [json.loads(subprocess.check_output(run))]
        if not reports[0]["strain"] <= stretch:
            continue
        reports += [json.loads(subprocess.check_output(run)) for _ in range(repeats - 1)]
        theirs = min(report["ms_per_frame"] for report in reports)
        print(f"Jolt, {iterations} iterations: {theirs:.2f} ms at {reports[0]['strain']:.2%} "
              f"stretch; physsim, at {stretch:.2%}, is {theirs / milliseconds:.2f} times as fast")
        return
    print(f"Jolt stretches more than {stretch:.2%} even at {JOLT_ITERATIONS[-1]} iterations")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--physsim", default="build/physsim")
    parser.add_argument("--peers", type=Path, default=Path("build/peers"), help="their folder")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    times = {}
    for size in SIZES:
        times[size] = time_physsim(options.physsim, size, options.repeats)
        print(f"{size} x {size}: {times[size]:.2f} ms a frame, "
              f"{1e3 * times[size] / size**2:.2f} us a particle", flush=True)
    stretch = stretch_of_physsim(options.physsim)
    compare_with_jolt(options.peers, times[100], stretch, options.repeats)
    return 0 if times[100] <= 1e3 / 60 else 1


if __name__ == "__main__":
    sys.exit(main())
