"""A running world."""
import ctypes
import json
import math
import os
import re
import threading
from collections.abc import Mapping, Sequence
from ctypes import c_double, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physsim._library import (BAD_INPUT, STOPPED, BadInput, Item, KeptWarning, Message, Metric,
                              Options, Values, encode, library, text_list)

Array = NDArray[np.float64]
WRONG_SIZE = re.compile(rb"expected (one number, not a vector|a vector of)")


class RunWarning(NamedTuple):
    code: str
    message: str
    time: float | None  # None for a note on the input
    names: tuple[str, ...]


@dataclass(frozen=True)
class State:
    """Copies of a world's values. An array has a row for each name in the list above it."""
    bodies: list[str]
    position: Array
    orientation: Array  # x, y, z, w
    velocity: Array
    angular_velocity: Array

    joints: list[str]
    force: Array
    torque: Array

    axes: list[str]  # JOINT, or JOINT.axes.AXIS where it has several
    axis_position: Array
    axis_speed: Array
    motor_force: Array

    actuators: list[str]
    control: Array
    actuator_force: Array


class Particles(NamedTuple):
    """Copies of the values of a rope or cloth, with a row for each particle."""
    position: Array
    velocity: Array
    mass: Array


def _decode(text: bytes) -> str:
    return text.decode(errors="replace")


def _table(address: int | None, rows: int, columns: int) -> Array:
    content = bytearray(ctypes.string_at(address or 0, rows * columns * ctypes.sizeof(c_double)))
    return np.frombuffer(content).reshape(rows, columns)


def _state(values: Values) -> State:
    bodies = _table(values.bodies, values.body_count, 13)
    joints = _table(values.joints, values.joint_count, 6)
    axes = _table(values.axes, values.axis_count, 3)
    actuators = _table(values.actuators, values.actuator_count, 2)
    pairs = values.axis_names[:2 * values.axis_count]
    return State(
        [_decode(name) for name in values.body_names[:values.body_count]],
        bodies[:, 0:3], bodies[:, 3:7], bodies[:, 7:10], bodies[:, 10:13],
        [_decode(name) for name in values.joint_names[:values.joint_count]],
        joints[:, 0:3], joints[:, 3:6],
        [_decode(joint + b".axes." + axis if axis else joint)
         for joint, axis in zip(pairs[::2], pairs[1::2])],
        axes[:, 0], axes[:, 1], axes[:, 2],
        [_decode(name) for name in values.actuator_names[:values.actuator_count]],
        actuators[:, 0], actuators[:, 1])


def _plain(value: Any) -> Any:
    """What JSON can hold. It has no infinity, but to a scene the word is an expression."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        if math.isnan(value):
            raise BadInput("a value is not a number")
        return str(value)
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return [_plain(item) for item in value]
    if hasattr(value, "__array__"):
        return _plain(np.asarray(value))
    raise TypeError(f"a scene cannot hold a {type(value).__name__}")


def _yaml(value: Any) -> str:
    """JSON is YAML."""
    return json.dumps(_plain(value), ensure_ascii=False)


class World:
    """One simulation of a scene. Threads that share it take turns."""

    def __init__(self, path: str | os.PathLike[str], settings: Mapping[str, Any] | None = None, *,
                 variables: Sequence[str] = (), threads: int = 1) -> None:
        """`settings` are as for --set. `variables` are the parameters that `set` may change."""
        self._start()
        overrides = (f"{key}={value if isinstance(value, str) else _yaml(value)}"
                     for key, value in (settings or {}).items())
        names = [variables] if isinstance(variables, str) else variables
        options = Options(text_list(overrides), text_list(names), threads)
        self._check(library.physsim_load_file(encode(path), options, self._handle, self._message))

    def _start(self) -> None:
        self._handle, self._message, self._lock = c_void_p(), Message(), threading.Lock()
        self._check = self._message.check
        self._sizes: dict[bytes, int] = {}
        self._destroy = library.physsim_destroy  # the module may be gone when Python exits

    def __del__(self) -> None:
        if hasattr(self, "_handle"):
            self._destroy(self._handle)

    def step(self, frames: int = 1) -> bool:
        """Advances. False if the scene's timeline has stopped it."""
        if frames < 0:
            raise BadInput("a world cannot step back; restore() an earlier clone")
        with self._lock:
            for _ in range(frames):
                status = library.physsim_step(self._handle, self._message)
                if status == STOPPED:
                    return False
                self._check(status)
        return True

    @property
    def time(self) -> float:
        with self._lock:
            return float(library.physsim_time(self._handle))

    def read(self, expression: str) -> Any:
        """The value of a live expression: a float, or an array for a vector."""
        values, text = (c_double * 4)(), encode(expression)
        with self._lock:
            size = self._sizes.get(text) or self._find_size(text)
            self._check(library.physsim_read(self._handle, text, values, size, self._message))
        return values[0] if size == 1 else np.array(values[:size])

    def _find_size(self, text: bytes) -> int:
        """The library accepts an expression for one size only. For a wrong expression this gives
        a size at which the complaint is about something else, if there is one."""
        for size in (1, 3, 4, 2):
            status = library.physsim_read(self._handle, text, (c_double * 4)(), size, self._message)
            if status != BAD_INPUT:
                self._sizes[text] = size
                return size
            if not WRONG_SIZE.search(self._message.text):
                return size
        return 1

    def set(self, path: str, value: Any) -> None:
        """As a timeline's `set`, now. Numbers and vectors may differ in every frame."""
        numbers = np.ravel(value)
        if numbers.dtype.kind not in "fiu" or not 1 <= numbers.size <= 4 or np.ndim(value) > 1:
            self.apply({"set": {path: value}})
            return
        values = (c_double * numbers.size)(*numbers.tolist())
        with self._lock:
            self._check(library.physsim_set(self._handle, encode(path), values, len(values),
                                            self._message))

    def set_controls(self, controls: ArrayLike) -> None:
        """One number for each of state().actuators."""
        numbers = np.ravel(controls).tolist()
        values = (c_double * len(numbers))(*numbers)
        with self._lock:
            self._check(library.physsim_set_controls(self._handle, values, len(values),
                                                     self._message))

    def apply(self, action: str | Mapping[str, Any]) -> None:
        """Does a timeline's action now, such as {"remove": "ball"}, or the same as YAML."""
        text = action if isinstance(action, str) else _yaml(action)
        with self._lock:
            self._check(library.physsim_apply(self._handle, encode(text), self._message))

    def state(self) -> State:
        values = Values()
        with self._lock:
            self._check(library.physsim_get_values(self._handle, values, self._message))
            return _state(values)

    def particles(self, name: str) -> Particles:
        """Those of a rope or cloth."""
        item, count = Item(), c_size_t()
        with self._lock:
            self._check(library.physsim_find(self._handle, encode(name), item, self._message))
            self._check(library.physsim_get_particles(self._handle, item, None, 0, count,
                                                      self._message))
            table = np.empty((count.value, 7))
            self._check(library.physsim_get_particles(self._handle, item, table.ctypes.data,
                                                      len(table), count, self._message))
        return Particles(table[:, 0:3], table[:, 3:6], table[:, 6])

    def clone(self) -> Self:
        """An independent world that goes on exactly as this one would."""
        clone = object.__new__(type(self))
        clone._start()
        clone._sizes = dict(self._sizes)
        with self._lock:
            self._check(library.physsim_clone(self._handle, clone._handle, self._message))
        return clone

    def __copy__(self) -> Self:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Self:
        return self.clone()

    def restore(self, saved: "World") -> None:
        """Goes back to an earlier clone, even after diverging."""
        if saved is self:
            raise BadInput("a world cannot be restored from itself; save it with clone()")
        first, second = sorted((self._lock, saved._lock), key=id)
        with first, second:
            self._check(library.physsim_restore(self._handle, saved._handle, self._message))
            self._sizes = dict(saved._sizes)

    @property
    def metrics(self) -> dict[str, float]:
        """The scene's metrics over the frames so far; NaN for one without a sample."""
        count = c_size_t()
        with self._lock:
            self._check(library.physsim_get_metrics(self._handle, None, 0, count, self._message))
            found = (Metric * count.value)()
            self._check(library.physsim_get_metrics(self._handle, found, len(found), count,
                                                    self._message))
            return {_decode(metric.name): metric.value for metric in found}

    @property
    def suspect(self) -> bool:
        """Whether a fault has been measured, so that `physsim run --strict` would fail."""
        with self._lock:
            return bool(library.physsim_is_suspect(self._handle))

    @property
    def warnings(self) -> list[RunWarning]:
        found: list[RunWarning] = []
        kept = KeptWarning()
        with self._lock:
            while library.physsim_get_warning(self._handle, len(found), kept):
                found.append(RunWarning(_decode(kept.code), _decode(kept.message),
                                        kept.time if kept.is_fault else None,
                                        tuple(map(_decode, kept.names[:kept.name_count]))))
        return found
