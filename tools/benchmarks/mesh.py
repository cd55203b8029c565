"""Measures how long a large mesh takes to load, and whether its size slows the bodies on it.

Usage: mesh.py [PHYSSIM]. The same 1,000 bodies move on terrain of about 10,000 and 1,000,000
triangles of one size. Times are processor time, the best of three runs.
"""
import math
import os
import struct
import tempfile
from pathlib import Path

from timing import best_of_three, program

FRAMES = 600
SCENE = """
params: {terrain: small.obj}
output: {every: 0, bodies: [box0_0]}
bodies:
  - {name: ground, type: static, shape: {type: mesh, file: $(terrain)}}
  - {repeat: {i: 25, k: 10}, name: box$(i)_$(k), position: [2 * i - 24, 1, 6 * k - 29],
     shape: {type: box, size: [0.8, 0.5, 0.6]}}
  - {repeat: {i: 25, k: 10}, position: [2 * i - 24, 1, 6 * k - 27.5],
     shape: {type: sphere, radius: 0.3}}
  - {repeat: {i: 25, k: 10}, position: [2 * i - 24, 1, 6 * k - 26],
     shape: {type: capsule, radius: 0.2, length: 0.5}}
  - {repeat: {i: 25, k: 10}, position: [2 * i - 24, 1, 6 * k - 24.5],
     shape: {type: cylinder, radius: 0.3, length: 0.5}}
"""


def write_terrain(name: str, cells: int) -> None:
    """Saves the same hills of one-metre cells as OBJ and as binary STL."""
    side = range(-cells // 2, cells // 2 + 1)
    points = [(x, 0.2 * math.sin(x / 2) * math.cos(z / 3), z) for z in side for x in side]
    row = len(side)
    triangles = [corners for z in range(cells) for first in range(row * z, row * z + cells)
                 for corners in ((first, first + row, first + 1),
                                 (first + 1, first + row, first + row + 1))]
    with open(f"{name}.obj", "w", encoding="ascii") as text:
        text.writelines(f"v {x} {y:.6f} {z}\n" for x, y, z in points)
        text.writelines(f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in triangles)
    with open(f"{name}.stl", "wb") as binary:
        binary.write(struct.pack("<80xI", len(triangles)))
        binary.writelines(struct.pack("<12x9f2x", *points[a], *points[b], *points[c])
                          for a, b, c in triangles)


def processor_seconds(physsim: str, terrain: str, frames: int) -> float:
    return best_of_three(physsim, "run", "scene.yaml", "--quiet", "--threads", "1",
                         "--frames", str(frames), "--set", f"terrain={terrain}",
                         "-o", "out.jsonl").processor_seconds


def main() -> None:
    physsim = program()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("scene.yaml").write_text(SCENE)
        per_frame = []
        for name, cells in (("small", 72), ("large", 708)):
            write_terrain(name, cells)
            from_obj = processor_seconds(physsim, f"{name}.obj", 1)
            from_stl = processor_seconds(physsim, f"{name}.stl", 1)
            whole = processor_seconds(physsim, f"{name}.obj", FRAMES + 1)
            per_frame.append((whole - from_obj) / FRAMES)
            print(f"{2 * cells**2:9,} triangles: loads in {from_obj:.2f} s from OBJ, "
                  f"{from_stl:.2f} s from STL; {1000 * per_frame[-1]:.2f} ms a frame")
        print(f"a frame on the large mesh costs {per_frame[1] / per_frame[0]:.2f} times as much")


if __name__ == "__main__":
    main()
