"""physsim.h in ctypes, which releases the interpreter's lock during each call."""
import ctypes
import os
from collections.abc import Iterable
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint32, c_void_p
from pathlib import Path


class Error(Exception):
    """A failure, with the library's message."""


class BadInput(Error, ValueError):
    """A scene, setting, action or expression is wrong."""


class Diverged(Error, ArithmeticError):
    """The motion is no longer finite."""


class Removed(Error, LookupError):
    """The item is not in the world, or no longer."""


class FileError(Error, OSError):
    """A file could not be read or written."""


STOPPED, BAD_INPUT = 1, 2
FAILURES: dict[int, type[Exception]] = {
    BAD_INPUT: BadInput, 3: Diverged, 4: Removed, 5: FileError, 6: MemoryError}


class Message(ctypes.Structure):
    _fields_ = [("text", ctypes.c_char * 1024)]

    def check(self, status: int) -> None:
        if status:
            raise FAILURES[status](self.text.decode(errors="replace"))


class Options(ctypes.Structure):
    _fields_ = [("overrides", POINTER(c_char_p)), ("variables", POINTER(c_char_p)),
                ("threads", c_int), ("warn", c_void_p), ("context", c_void_p),
                ("reserved", c_void_p * 8)]


class KeptWarning(ctypes.Structure):
    _fields_ = [("code", c_char_p), ("message", c_char_p), ("is_fault", c_bool),
                ("time", c_double), ("names", c_char_p * 8), ("name_count", c_size_t)]


class Item(ctypes.Structure):
    _fields_ = [("kind", c_uint32), ("index", c_uint32), ("generation", c_uint32)]


class Metric(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("value", c_double), ("passed", c_bool)]


class Values(ctypes.Structure):
    _fields_ = [("body_count", c_size_t), ("joint_count", c_size_t), ("axis_count", c_size_t),
                ("actuator_count", c_size_t), ("bodies", c_void_p), ("joints", c_void_p),
                ("axes", c_void_p), ("actuators", c_void_p), ("body_names", POINTER(c_char_p)),
                ("joint_names", POINTER(c_char_p)), ("actuator_names", POINTER(c_char_p)),
                ("axis_names", POINTER(c_char_p)), ("reserved", c_void_p * 8)]


def encode(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise BadInput(f"{text!r} holds a null character")
    return encoded


def text_list(texts: Iterable[str]) -> "ctypes.Array[c_char_p]":
    """An array that a null pointer ends."""
    items = [encode(text) for text in texts]
    return (c_char_p * (len(items) + 1))(*items)


def _open() -> ctypes.CDLL:
    opened = ctypes.CDLL(str(Path(__file__).with_name("libphyssim.so")))
    world, text, size, message = c_void_p, c_char_p, c_size_t, POINTER(Message)
    texts, numbers, new_world = POINTER(c_char_p), POINTER(c_double), POINTER(c_void_p)
    signatures: dict[str, list[object]] = {  # the result, then the arguments
        "version": [text],
        "load_file": [c_int, text, POINTER(Options), new_world, message],
        "load_text": [c_int, text, POINTER(Options), new_world, message],
        "destroy": [None, world],
        "clone": [c_int, world, new_world, message],
        "restore": [c_int, world, world, message],
        "step": [c_int, world, message],
        "time": [c_double, world],
        "apply": [c_int, world, text, message],
        "set": [c_int, world, text, numbers, size, message],
        "set_controls": [c_int, world, numbers, size, message],
        "read": [c_int, world, text, numbers, size, message],
        "get_values": [c_int, world, POINTER(Values), message],
        "find": [c_int, world, text, POINTER(Item), message],
        "get_particles": [c_int, world, Item, c_void_p, size, POINTER(size), message],
        "get_metrics": [c_int, world, POINTER(Metric), size, POINTER(size), message],
        "get_warning": [c_bool, world, size, POINTER(KeptWarning)],
        "is_suspect": [c_bool, world],
        "export_csv": [c_int, text, text, texts, POINTER(c_bool), message],
    }
    for name, (result, *arguments) in signatures.items():
        function = getattr(opened, "physsim_" + name)
        function.restype, function.argtypes = result, arguments
    return opened


library = _open()
