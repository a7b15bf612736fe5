"""Times reading a 400^3 TIFF in its usual forms beside tifffile, from the system's file cache.

tifffile runs in this process with a thread for each core. It needs imagecodecs for LZW, and is
faster with it on Deflate.
"""

import importlib.util
import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from measure import rocks
from timing import BUILD, best_seconds, print_heading, print_ratio, run, shared_folder

CORES = len(os.sched_getaffinity(0))
HAS_CODECS = importlib.util.find_spec("imagecodecs") is not None


def files(path: Path) -> Iterator[tuple[str, Path]]:
    if shared := shared_folder():
        yield "berea.tif, Deflate", shared / "data/berea.tif"
    mask = next(rock for name, rock in rocks().items() if name.endswith("400^3"))
    gray = mask // 2 + np.random.default_rng(0).integers(0, 40, mask.shape, dtype=np.uint8)
    imagej = {"imagej": True, "byteorder": ">", "metadata": {"axes": "ZYX"}}
    forms: dict[str, tuple[Any, dict[str, Any]]] = {
        "uint8": (gray, {}),
        "uint8, a strip a row": (gray, {"rowsperstrip": 1}),
        "uint16, ImageJ": (gray * np.uint16(257), imagej),
        "1 bit": (mask > 0, {}),
        "uint8, Deflate": (gray, {"compression": "zlib"}),
        "mask, Deflate tiles": (mask, {"compression": "zlib", "tile": (128, 128)}),
    }
    if HAS_CODECS:
        forms["uint8, LZW"] = (gray, {"compression": "lzw"})
        forms["mask, LZW"] = (mask, {"compression": "lzw"})
    for name, (values, options) in forms.items():
        tifffile.imwrite(path, values, **options)
        yield name, path


def main(folder: Path) -> None:
    print_heading(f"Reading a 400^3 TIFF, on {CORES} cores")
    for name, path in files(folder / "rock.tif"):
        seconds = float(run(BUILD / "benchmarks/time_reading", path).rpartition("=")[2])
        peer = best_seconds(partial(tifffile.imread, path, maxworkers=CORES))
        print_ratio(name, seconds, peer, "tifffile with imagecodecs" if HAS_CODECS else "tifffile")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
