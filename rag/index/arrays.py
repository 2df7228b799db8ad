"""Arrays on disk."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def map_array(folder: Path, name: str) -> NDArray[Any]:
    """Opens at once whatever its size, and stays readable after the file is removed."""
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))


def save_arrays(folder: Path, **arrays: NDArray[Any]) -> None:
    for name, array in arrays.items():
        # Not np.save: on a full disk, its error does not name the cause.
        with (folder / f"{name}.npy").open("wb") as file:
            np.lib.format.write_array_header_1_0(
                file, np.lib.format.header_data_from_array_1_0(array)
            )
            file.write(array.ravel().view(np.uint8).data)


def as_array(data: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(data, np.uint8)


def starts_of(sizes: NDArray[Any]) -> NDArray[np.int64]:
    """Where each of these runs starts, followed by where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
