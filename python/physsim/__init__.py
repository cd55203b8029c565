"""Step physsim's worlds, and read its trajectories and sweeps. The manual's page is python.md."""
from physsim._library import BadInput, Diverged, Error, FileError, Removed, library
from physsim._tables import read, read_sweep
from physsim._world import Particles, RunWarning, State, World

__version__: str = library.physsim_version().decode()
__all__ = ["BadInput", "Diverged", "Error", "FileError", "Particles", "Removed", "RunWarning",
           "State", "World", "read", "read_sweep"]
