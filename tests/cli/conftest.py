"""Fixtures for the tests of `lithify pores`."""

import csv
import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import tifffile
from planted_pores import plant


@dataclass
class Typed:
    """What one run of `lithify pores` printed and wrote."""

    summary: dict
    folder: Path

    def __post_init__(self):
        with (self.folder / "pores.csv").open(newline="", encoding="utf-8") as file:
            self.rows = list(csv.DictReader(file))

    def __getitem__(self, column):
        return np.array([row[column] for row in self.rows])

    def numbers(self, column):
        return self[column].astype(float)

    @property
    def names(self):
        return [entry["name"] for entry in self.summary["types"]]


@pytest.fixture(scope="session")
def pores(lithify, tmp_path_factory):
    def run(*arguments):
        folder = tmp_path_factory.mktemp("pores") / "out"
        return Typed(lithify("pores", *arguments, "-o", folder), folder)

    return run


@pytest.fixture(scope="session")
def as_image(tmp_path_factory):
    """Saves an array: a boolean one as .npy, where True is pore, and any other as TIFF."""
    folder, numbers = tmp_path_factory.mktemp("images"), itertools.count()

    def save(array):
        path = folder / f"{next(numbers)}.{'npy' if array.dtype == bool else 'tif'}"
        (np.save if array.dtype == bool else tifffile.imwrite)(path, array)
        return path

    return save


@pytest.fixture(scope="session")
def as_table(tmp_path_factory):
    def save(rows, names=None):
        path = tmp_path_factory.mktemp("table") / "table.csv"
        header = ",".join(names or [f"a{i}" for i in range(rows.shape[1])])
        np.savetxt(path, rows, fmt="%.17g", delimiter=",", header=header, comments="")
        return path

    return save


@pytest.fixture(scope="session")
def planted():
    return plant((120, 45, 20))


@pytest.fixture(scope="session")
def planted_image(planted, as_image):
    return as_image(planted.image)
