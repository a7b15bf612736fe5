"""The cubes of Berea and Ketton whose transport properties Mosser, Dubrule and Blunt published."""

import csv
import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray
from scipy import ndimage


@functools.cache
def read_pores(path: Path) -> NDArray[np.bool_]:
    return np.asarray(tifffile.imread(path) == 0)


@dataclass
class Cube:
    name: str
    pores: NDArray[np.bool_]
    formation_factor: dict[str, float]
    permeability: dict[str, float]


def published_cube(shared: Path, rock: str, number: int) -> Cube | None:
    """With its values along x and y: those along z were solved under another pressure drop."""
    with (shared / f"oracles/transport_{rock}.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if int(row["cube"]) == number]
    if not rows:
        return None
    starts, size = (int(rows[0][f"{axis}0"]) for axis in "zyx"), int(rows[0]["size"])
    pores = read_pores(shared / f"data/{rock}.tif")[tuple(slice(s, s + size) for s in starts)]
    if rows[0]["prefilter"] != "none":
        # The median of 27 booleans.
        pores = ndimage.uniform_filter(pores.astype(np.float32), 3, mode="nearest") > 0.5

    def along_x_and_y(column: str) -> dict[str, float]:
        return {r["direction"].lower(): float(r[column]) for r in rows if r["direction"] != "Z"}

    values = along_x_and_y("pub_formation_factor"), along_x_and_y("pub_k_voxel2")
    return Cube(f"{rock} {number}", pores, *values)
