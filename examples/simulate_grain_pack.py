"""Writes one section through a simulated pack of grains: the demo's stand-in for a real rock.

    python simulate_grain_pack.py section.tif

Ellipsoids of varied size push each other apart in a slab, and are then grown until they fuse, as
cement would fuse them. Pores are 0 and grains 255.
"""

import sys
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

PIXEL_UM = 4.0


def settle(centres: NDArray[np.float64], radii: NDArray[np.float64], box: list[float]) -> None:
    """Moves overlapping spheres apart in a periodic box."""
    for _ in range(150):
        tree = KDTree(centres, boxsize=box)
        first, second = tree.query_pairs(2 * radii.max(), output_type="ndarray").T
        apart = centres[first] - centres[second]
        apart -= box * np.round(apart / box)
        distance = np.linalg.norm(apart, axis=1)
        overlap = np.maximum(radii[first] + radii[second] - distance, 0)
        push = 0.3 * apart * (overlap / distance)[:, None]
        np.add.at(centres, first, push)
        np.subtract.at(centres, second, push)
        centres %= box


def grain_pack_section(
    size: int = 1200, porosity: float = 0.2, radius: float = 13, seed: int = 0
) -> NDArray[np.uint8]:
    random = np.random.default_rng(seed)
    box = [8 * radius, size, size]
    count = round(0.7 * np.prod(box) / (4.19 * 1.2 * radius**3))
    radii = radius * np.exp(0.22 * random.standard_normal(count).clip(-2, 2))
    centres = random.random((count, 3)) * box
    settle(centres, radii, box)

    # For each pixel, how much the grains must grow to reach it.
    growth = np.full((size, size), np.inf)
    centres[:, 0] -= box[0] / 2
    for centre, grain_radius in zip(centres, radii, strict=True):
        reach = round(2.2 * grain_radius)
        if abs(centre[0]) > reach:
            continue
        rows, columns = (np.arange(-reach, reach) + round(middle) for middle in centre[1:])
        offsets = np.stack(np.meshgrid(0, rows, columns, indexing="ij"), -1)[0] - centre
        axes = grain_radius * np.exp(0.15 * random.standard_normal(3))
        along_axes = offsets @ Rotation.random(rng=random).as_matrix() / axes
        window = np.ix_(rows % size, columns % size)
        growth[window] = np.minimum(growth[window], np.linalg.norm(along_axes, 2.6, axis=-1))
    return np.where(growth > np.quantile(growth, 1 - porosity), 0, 255).astype(np.uint8)


def write_section(path: Path, section: NDArray[np.uint8]) -> None:
    scale = (1 / PIXEL_UM, 1 / PIXEL_UM)
    tifffile.imwrite(path, section, imagej=True, resolution=scale, metadata={"unit": "um"})


if __name__ == "__main__":
    write_section(Path(sys.argv[1]), grain_pack_section())
