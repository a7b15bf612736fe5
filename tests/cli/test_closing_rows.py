"""Closing rows of a table that only their values show to be statistics."""

import numpy as np
import pytest

PORES = np.random.default_rng(0).uniform([20, 10, 0], [3000, 200, 1], (40, 3)).round(3)
LEAST, MOST = PORES.min(axis=0), PORES.max(axis=0)


@pytest.mark.parametrize(
    ("tail", "kept"),
    [
        ([LEAST, MOST], 0),
        ([MOST, np.median(PORES, axis=0), LEAST], 0),
        ([LEAST], 1),
        ([LEAST, MOST, PORES[3]], 3),
    ],
)
def test_a_minimum_and_a_maximum_close_a_table(lithify, tmp_path, tail, kept):
    path = tmp_path / "pores.csv"
    np.savetxt(path, [*PORES, *tail], "%.4f", ",", header="Area,Perim,Circ", comments="")
    assert lithify("info", path)["image_rows"] == len(PORES) + kept
