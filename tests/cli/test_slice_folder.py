"""Which files of a folder are its slices, and their order."""

import numpy as np
import pytest
import tifffile


def write_slices(folder, names):
    folder.mkdir()
    for z, name in enumerate(names):
        tifffile.imwrite(folder / f"{name}.tif", np.full((8, 8), z, "u1"))
    return folder


@pytest.mark.parametrize(
    "names",
    [
        [f"z_{z / 4}" for z in range(12)],
        [f"z_{z / 4:g}um" for z in range(-6, 6)],
        [f"z{z * 2.5:+.2f}" for z in range(-5, 6)],
        [f"z_{z}" for z in range(-11, 3)],
        [f"slice-{z}" for z in range(12)],
        [f"2024-05-06_1.5um-{z}" for z in range(12)],
        [f"scan1.{z}" for z in range(1, 13)],
        ["sampleA_1", "sampleA_2", "sampleB_1", "sampleB_2"],
        ["berea_1", "berea_2", "ketton_1", "ketton_2"],
        ["1a", "1b", "2a", "2b"],
        ["bottom", "middle", "top"],
    ],
    ids=lambda names: names[0],
)
def test_slices_are_in_the_order_of_their_numbers(lithify, tmp_path, names):
    folder = write_slices(tmp_path / "slices", names)
    lithify("convert", folder, tmp_path / "stack.npy")
    assert np.load(tmp_path / "stack.npy")[:, 0, 0].tolist() == list(range(len(names)))
    assert "missing" not in str(lithify("info", folder, "--volume")["notes"])


@pytest.mark.parametrize(("name", "missing"), [("s-{:03}", "002"), ("rec_1.{:03}", "002")])
def test_a_missing_slice_is_named(lithify, tmp_path, name, missing):
    folder = write_slices(tmp_path / "slices", map(name.format, [0, 1, 3, 4]))
    assert f"slice {missing} is missing" in str(lithify("info", folder, "--volume")["notes"])


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("s{}", "s{}_mask", 6),
        ("image_{}", "label_{}", 2),
        ("s{}", "filtered_s{}", 3),
        ("s{}_bse", "s{}_inlens", 3),
        ("raw{}", "gt{}", 12),
    ],
)
def test_two_versions_of_the_slices_are_refused(lithify, tmp_path, first, second, count):
    names = [name.format(z) for name in (first, second) for z in range(count)]
    message = lithify.refuses("info", write_slices(tmp_path / "slices", names))
    assert f"{count} like {first.format(0)}.tif" in message
    assert f"{count} like {second.format(0)}.tif" in message
