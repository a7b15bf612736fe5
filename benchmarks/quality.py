"""Trains RockFlow on the slices of two real rocks, and sets its volumes beside the real ones.

    LITHIFY_TEST_DATA=... python quality.py [SEED [berea|ketton]]

Each row is the mean over eight 200³ volumes; for the real rock, over its eight corner cubes.
"""

import itertools
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from timing import lithify, shared_folder

SAMPLINGS = {
    "smooth (default)": (),
    "anchors, as published": ("--preset", "paper"),
    "anchors, matched porosity": ("--preset", "paper", "--threshold", "porosity"),
}


def print_row(name: str, results: list[Any]) -> None:
    porosities = [result["porosity"] for result in results]
    changes = [
        100 * np.mean([result["phase_changes_per_voxel"][axis] or np.nan for result in results])
        for axis in "zyx"
    ]
    euler = np.mean([result["euler_number"] for result in results]) / 200**3 * 1e5
    print(
        f"{name:28}{np.mean(porosities):9.4f}{np.std(porosities):8.4f}"
        f"{changes[0]:8.2f}{changes[1]:6.2f}{changes[2]:6.2f}"
        f"{euler if results[0]['kind'] == 'volume' else np.nan:8.1f}",
        flush=True,
    )


def compare(slices: Path, volume: Path, seed: str, folder: Path) -> None:
    model = folder / "model.lithify"
    trained = lithify("train", slices, "-o", model, "--seed", seed, "--force")
    print(f"\n{volume.stem}: {trained['steps']} steps in {trained['seconds']:.0f} s")
    print(f"{'':28}{'Porosity':>9}{'Spread':>8}{'Changes z, y, x':>20}{'Euler':>8}")
    print_row("training slices", [lithify("measure", slices)])
    side = lithify("info", volume)["shape"][0]
    corners = itertools.product(["0:200", f"{side - 200}:{side}"], repeat=3)
    print_row("real volume", [lithify("measure", volume, "--region", ",".join(c)) for c in corners])
    for name, options in SAMPLINGS.items():
        made = lithify(
            "generate",
            model,
            "-o",
            folder / "v.tif",
            "--count",
            8,
            "--seed",
            seed,
            "--force",
            *options,
        )
        print_row(name, [lithify("measure", file, "--pore", 0) for file in made["files"]])


if __name__ == "__main__":
    shared = shared_folder()
    if not shared:
        sys.exit("This needs real rock images: set LITHIFY_TEST_DATA.")
    for rock in sys.argv[2:] or ("berea", "ketton"):
        with tempfile.TemporaryDirectory() as scratch:
            files = (shared / f"data/{rock}-slices.tif", shared / f"data/{rock}.tif")
            compare(*files, seed=sys.argv[1] if sys.argv[1:] else "0", folder=Path(scratch))
