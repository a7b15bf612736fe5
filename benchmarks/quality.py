"""Trains on the slices of a real rock, and sets the generated volumes beside the real one.

    LITHIFY_TEST_DATA=... python quality.py berea|ketton [ROW...]

A row is `real`, `gaussian`, `rockflow`, `anchors`, or a training seed of the solid engine. Each is
the mean over eight 200³ volumes; for the real rock, over its eight corner cubes. The eight take
turns at the axis along which transport is solved.
"""

import itertools
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray
from scipy import fft, ndimage, stats
from timing import lithify, shared_folder

SIDE, COUNT = 200, 8
type Volumes = list[tuple[object, ...]]


def print_row(name: str, volumes: Volumes) -> None:
    rows = []
    for volume, axis in zip(volumes, itertools.cycle("zyx")):
        result = lithify("measure", *volume, "--pore", 0, "--transport", axis, "--tolerance", 0.03)
        changes = [100 * share for share in result["phase_changes_per_voxel"].values()]
        euler = 1e5 * result["euler_number"] / (SIDE - 1) ** 3
        transport = result["formation_factor"][axis], result["permeability_voxel2"][axis]
        rows.append(
            [result["porosity"], *changes, euler, transport[0] or np.inf, transport[1] or 0]
        )
    porosity, z, y, x, euler, factor, permeability = np.mean(rows, axis=0)
    print(
        f"{name:10} porosity {porosity:.4f} ± {np.std([row[0] for row in rows], ddof=1):.4f}  "
        f"changes {z:.2f} {y:.2f} {x:.2f}  Euler {euler:5.1f}  "
        f"formation factor {factor:5.1f}  permeability {permeability:.4f}",
        flush=True,
    )


def gaussian_rocks(pores: NDArray[np.bool_]) -> Iterator[NDArray[np.bool_]]:
    """Thresholded Gaussian fields with the sections' two-point correlation: the control."""
    porosity, lags = pores.mean(), np.arange(1, 60)
    level = stats.norm.isf(porosity)
    pairs = [
        (pores[:, h:] & pores[:, :-h]).mean() + (pores[..., h:] & pores[..., :-h]).mean()
        for h in lags
    ]
    # Plackett's identity gives the pairs above the level for each correlation of the field.
    angles = np.linspace(-0.5, np.pi / 2, 4000)
    both = (
        np.cumsum(np.exp(-(level**2) / (1 + np.sin(angles))))
        * (angles[1] - angles[0])
        / (2 * np.pi)
    )
    both += porosity**2 - np.interp(0, angles, both)
    curve = np.sin(np.interp(np.divide(pairs, 2), both, angles)) * np.clip((60 - lags) / 30, 0, 1)
    steps = np.minimum(np.arange(SIDE), SIDE - np.arange(SIDE)) ** 2
    distance = np.sqrt(steps[:, None, None] + steps[:, None] + steps)
    table = ndimage.zoom(np.concatenate([curve[::-1], [1], curve]), 8, order=3)
    correlation = np.interp(distance, np.linspace(-59, 59, len(table)), table)
    amplitude = np.sqrt(np.maximum(fft.rfftn(correlation).real, 0))
    for seed in range(COUNT):
        noise = np.random.default_rng(seed).standard_normal((SIDE,) * 3)
        field = fft.irfftn(fft.rfftn(noise) * amplitude)
        yield field > level * field.std()


def main(data: Path, rock: str, rows: list[str], folder: Path) -> None:
    slices, scan = data / f"{rock}-slices.tif", data / f"{rock}.tif"

    def generated(model: Path, *options: object) -> Volumes:
        made = lithify(
            "generate", model, "-o", folder / "v.tif", "--count", COUNT, "--force", *options
        )
        return [(file, "--volume") for file in made["files"]]

    for row in rows:
        if row == "real":
            result = lithify("measure", slices)
            changes = [100 * result["phase_changes_per_voxel"][axis] for axis in "yx"]
            print(f"slices     porosity {result['porosity']:.4f}  changes {np.round(changes, 2)}")
            side = lithify("info", scan)["shape"][0]
            corners = itertools.product([f"0:{SIDE}", f"{side - SIDE}:{side}"], repeat=3)
            print_row(row, [(scan, "--region", ",".join(corner)) for corner in corners])
        elif row == "gaussian":
            for i, pores in enumerate(gaussian_rocks(tifffile.imread(slices) == 0)):
                np.save(folder / f"{i}.npy", np.uint8(~pores))
            print_row(row, [(folder / f"{i}.npy",) for i in range(COUNT)])
        elif row in ("rockflow", "anchors"):
            if not (model := folder / "rockflow").exists():
                lithify("train", slices, "-o", model, "--engine", "rockflow")
            print_row(row, generated(model, "--preset", "paper" if row == "anchors" else "compact"))
        else:
            trained = lithify("train", slices, "-o", folder / row, "--seed", row)
            print(f"trained in {trained['seconds']:.0f} s, grains of {trained['grain_voxels']:.0f}")
            print_row(f"solid {row}", generated(folder / row, "--seed", row))


if __name__ == "__main__":
    if not (shared := shared_folder()) or len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        wanted = sys.argv[2:] or ["real", "gaussian", "rockflow", "0", "1", "2"]
        main(shared / "data", sys.argv[1], wanted, Path(scratch))
