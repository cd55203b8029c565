"""Trajectories and sweeps as pandas tables."""
import ctypes
import os
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from physsim._library import FileError, Message, encode, library, text_list

if TYPE_CHECKING:
    import pandas

# The quote that keeps a spreadsheet from running a cell.
GUARD = r"^'(?=[=+\-@])"


def _read_csv(path: Path, index: str) -> "pandas.DataFrame":
    import pandas  # here, since it takes longer to load than most runs take

    table = pandas.read_csv(path, index_col=index, float_precision="round_trip",
                            keep_default_na=False, na_values=[""], low_memory=False)
    table.columns = table.columns.str.replace(GUARD, "", regex=True)
    return table.replace(GUARD, "", regex=True)


def read(trajectory: str | os.PathLike[str], only: str | Sequence[str] = ()) -> "pandas.DataFrame":
    """A row for each frame, with the columns of `physsim export`, or those that `only` matches."""
    patterns = text_list([only] if isinstance(only, str) else only)
    message, is_complete = Message(), ctypes.c_bool()
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        message.check(library.physsim_export_csv(encode(trajectory), encode(table), patterns,
                                                 is_complete, message))
        if not is_complete:
            warnings.warn(f"{trajectory} has no end line: its run did not finish", stacklevel=2)
        frames = _read_csv(table, "frame")
    # A column must not change its type because its values happen to be whole, as zeros are.
    return frames.astype(dict.fromkeys(frames.select_dtypes("integer").columns, float))


def read_sweep(folder: str | os.PathLike[str]) -> "pandas.DataFrame":
    """A row for each case of a finished sweep."""
    results = Path(folder, "results.csv")
    if results.exists():
        return _read_csv(results, "case")
    if Path(folder, "sweep.json").exists():
        raise FileError(f"the sweep in {folder} has not finished; `physsim collect` prints the "
                        "cases that have, and names the others")
    raise FileError(f"{folder} is not the folder of a sweep")
