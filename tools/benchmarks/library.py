"""Measures what a learning loop pays besides the physics: a clone, and a call from Python.

Usage: library.py [PHYSSIM]. The library is the one beside that program. Times are the best of
several batches.
"""
import importlib
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from timing import HERE, program

GROUND = "bodies:\n  - {name: ground, type: static, shape: {type: plane}}\n"
SCENES = {
    "30 stacked boxes": GROUND + """
  - {repeat: {i: 10, k: 3}, position: [2 * i, 0.5 + k, 0], shape: {type: box, size: [1, 1, 1]}}
""",
    "30 hinged links on the ground": GROUND + """
  - {repeat: {i: 30}, name: link$(i), position: [i, 0.1, 0],
     shape: {type: box, size: [0.9, 0.2, 0.2]}}
joints:
  - {repeat: {i: 29}, type: hinge, bodies: [link$(i), link$(i + 1)], anchor: [i + 0.5, 0.1, 0],
     axis: [0, 0, 1], limits: [-1, 1]}
"""}


def microseconds(action: Callable[[], object], count: int = 200) -> float:
    def batch() -> float:
        start = time.perf_counter()
        for _ in range(count):
            action()
        return time.perf_counter() - start
    return min(batch() for _ in range(25)) / count * 1e6


def clone_and_step(world: Any) -> None:
    world.clone().step()


def main(folder: Path) -> int:
    shutil.copytree(HERE / "../../python/physsim", folder / "physsim")
    (folder / "physsim/libphyssim.so").symlink_to(Path(program()).with_name("libphyssim.so"))
    sys.path.insert(0, str(folder))
    physsim = importlib.import_module("physsim")
    path, clones = folder / "scene.yaml", []
    for name, text in SCENES.items():
        path.write_text(text)
        world = physsim.World(path)
        world.step(30)
        clones.append(microseconds(world.clone))
        stepped = microseconds(partial(clone_and_step, world))
        print(f"{name}: {clones[-1]:.1f} us to clone and destroy, {stepped:.1f} us with a step, "
              f"{microseconds(world.state):.1f} us for state()")
    path.write_text("{}")
    step = microseconds(physsim.World(path).step)
    print(f"a step of an empty world from Python: {step:.1f} us")
    return int(max(clones) >= 50 or step >= 5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
