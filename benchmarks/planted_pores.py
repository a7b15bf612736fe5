"""Simulated noisy sections with round, crack-like and ragged pores of known kind."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

CELL = 80  # Pixels. Each pore has a square of its own.
Grid = NDArray[np.float64]


@dataclass
class PlantedSection:
    image: NDArray[np.uint8]
    kinds: NDArray[np.int64]  # For each square: 0 round, 1 crack-like, 2 ragged, -1 empty.

    def kind_at(self, y: Grid, x: Grid) -> NDArray[np.int64]:
        return np.asarray(self.kinds[(y // CELL).astype(int), (x // CELL).astype(int)])


def round_pore(u: Grid, v: Grid, random: np.random.Generator) -> NDArray[np.bool_]:
    return np.asarray(np.hypot(u / random.uniform(1, 1.25), v) < random.uniform(4, 18))


def crack(u: Grid, v: Grid, random: np.random.Generator) -> NDArray[np.bool_]:
    bent = v - random.uniform(-0.008, 0.008) * u**2
    return np.asarray(np.hypot(u / random.uniform(15, 33), bent / random.uniform(1.6, 2.6)) < 1)


def ragged_pore(u: Grid, v: Grid, random: np.random.Generator) -> NDArray[np.bool_]:
    angle = np.arctan2(v, u)
    waves = [random.normal() * np.sin(n * angle + random.uniform(0, 7)) for n in range(4, 10)]
    bumps = np.sum(waves, axis=0)
    radius = random.uniform(10, 18) * np.clip(1 + 0.33 * bumps / bumps.std(), 0.35, 1.8)
    return np.asarray(np.hypot(u, v) < radius)


def plant(counts: tuple[int, int, int], noise: float = 18, seed: int = 0) -> PlantedSection:
    """Pores of gray 50 in a solid of 180, blurred, with Gaussian noise of that deviation."""
    random = np.random.default_rng(seed)
    side = int(np.ceil(np.sqrt(sum(counts))))
    listed = np.repeat([0, 1, 2, -1], [*counts, side**2 - sum(counts)])
    kinds = random.permutation(listed).reshape(side, side)
    pores = np.zeros((side, CELL, side, CELL), bool)
    for row, column in np.argwhere(kinds >= 0):
        y, x = np.mgrid[:CELL, :CELL] - CELL / 2 + random.uniform(-3, 3, (2, 1, 1))
        turn = random.uniform(0, np.pi)
        u, v = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
        draw = (round_pore, crack, ragged_pore)[kinds[row, column]]
        pores[row, :, column] = draw(u, v, random)
    gray = ndimage.gaussian_filter(np.where(pores.reshape(side * CELL, -1), 50.0, 180.0), 0.6)
    image = np.clip(gray + random.normal(0, noise, gray.shape), 0, 255).astype(np.uint8)
    return PlantedSection(image, kinds)
