"""Every row of formats/expected.csv: files as users bring them, each with its right reading."""

import csv
import os
import re
import zlib
from pathlib import Path

import numpy as np
import pytest


def read_rows():
    folder = os.environ.get("LITHIFY_TEST_DATA")
    if not folder:
        return []
    with (Path(folder) / "formats/expected.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


ROWS = read_rows()
TABLES = [row for row in ROWS if row["dtype"] == "table"]
IMAGES = [row for row in ROWS if row["dtype"] not in ("", "table")]


def each(rows):
    reason = "needs real rock images: set LITHIFY_TEST_DATA"
    absent = [pytest.param(None, marks=pytest.mark.skip(reason=reason))]
    cases = [pytest.param(row, id=row["path"]) for row in rows]
    return pytest.mark.parametrize("row", cases if ROWS else absent)


def saying(*phrases):
    return [row for row in ROWS if any(phrase in row["behaviour"] for phrase in phrases)]


def shape_of(row):
    return [int(row[axis]) for axis in "zyx"]


@pytest.fixture
def path(shared, row):
    return shared / "formats" / row["path"]


@pytest.fixture
def source(path, row):
    """The file, with the options that only its owner can know."""
    if path.suffix == ".raw":
        return [path, "--shape", ",".join(row[axis] for axis in "zyx"), "--dtype", row["dtype"]]
    dataset = re.search(r"row is (/\w+)", row["behaviour"])
    return [path, "--dataset", dataset[1]] if dataset else [path]


@each(IMAGES)
def test_shape_type_and_pixel_size(lithify, row, source):
    info = lithify("info", *source)
    assert info["shape"] == shape_of(row)
    assert (info["channels"], info["dtype"]) == (int(row["channels"]), row["dtype"])
    edges = [float(row[f"pixel_{axis}_um"]) if row[f"pixel_{axis}_um"] else None for axis in "zyx"]
    assert info["voxel_size_um"] == pytest.approx(edges, rel=1e-6)
    assert info["image_rows"] == int(row["image_rows"] or row["y"])


@each(IMAGES)
def test_stored_values(lithify, row, source, tmp_path):
    lithify("convert", source[0], tmp_path / "values.npy", *source[1:])
    values = np.load(tmp_path / "values.npy")
    lengths = [*shape_of(row), int(row["channels"])]
    assert list(values.squeeze().shape) == [length for length in lengths if length > 1]
    # The 1 of a one-bit picture need not be pore, as the True of an array is.
    is_picture = row["dtype"] == "bool" and source[0].suffix not in (".npy", ".h5")
    assert values.dtype == ("uint8" if is_picture else row["dtype"])
    tolerance = 1e-9 if values.dtype.kind == "f" else 0 if row["crc32"] else 0.005
    assert np.nansum(values, dtype="f8") == pytest.approx(float(row["sum"]), rel=tolerance)
    if row["crc32"]:
        assert f"{zlib.crc32(values.tobytes()):08x}" == row["crc32"]


@each([row for row in IMAGES if row["porosity"]])
def test_porosity_with_default_options(lithify, row, source):
    if "labels" in row["path"]:
        assert "--pore" in lithify.refuses("measure", *source)
        source += ["--pore", row["pore_rule"].removeprefix("==")]
    if "in channel 0" in row["behaviour"]:
        assert "--channel" in lithify.refuses("measure", *source)
        source += ["--channel", 0]
    assert lithify("measure", *source)["porosity"] == pytest.approx(
        float(row["porosity"]), abs=1e-6
    )


@each([row for row in IMAGES if row["pore_count"] and row["z"] == "1"])
def test_pores_of_a_section(pores, row, source):
    if "labels" in row["path"]:
        source += ["--pore", row["pore_rule"].removeprefix("==")]
    assert pores(*source).summary["pores_found"] == int(row["pore_count"])


@each(TABLES)
def test_tables(lithify, pores, row, path):
    info = lithify("info", path)
    assert info["shape"] == shape_of(row)
    typed = pores(path, "--min-area", 0)
    assert typed.summary["pores_found"] == int(row["y"])
    cells = [cell for name in info["attributes"] for cell in typed[name] if cell]
    assert np.nansum(np.array(cells, float)) == pytest.approx(float(row["sum"]), rel=1e-9)
    area = re.search(r"total area ([\d.]+)", row["behaviour"])[1]
    assert typed.numbers(info["area_column"]).sum() == pytest.approx(float(area), rel=1e-9)


@each([row for row in ROWS if not row["dtype"]])
def test_a_sidecar_is_no_image(lithify, row, path):
    assert path.name in lithify.refuses("measure", path)


@each([row for row in IMAGES if row["path"].endswith(".raw")])
def test_a_raw_file_needs_its_true_size(lithify, row, path):
    assert "--shape" in lithify.refuses("info", path)
    message = lithify.refuses("info", path, "--shape", "11,13,17", "--dtype", row["dtype"])
    assert f"holds {path.stat().st_size} bytes" in message


@each(saying("no porosity"))
def test_a_blank_picture_has_no_porosity(lithify, row, path):
    assert "blank" in lithify.refuses("measure", path)


@each(saying("ask which", "offer to read channels", "list them and ask"))
def test_a_choice_is_left_to_the_user(lithify, row, path):
    message = lithify.refuses("measure", path)
    words = ["--dataset", "/grey", "/mask"] if path.suffix == ".h5" else ["--channel"]
    assert all(word in message for word in words)


NOTES = {
    "slice 0003 is missing": ["0003"],
    "skip the preview and the log": ["plug_preview.bmp", "plug.log"],
    "big-endian; warn": ["byte order"],
    "accept as z with a note": ["frames"],
    "state the reading": ["colour"],
    "pages differ in size": ["pages"],
}


@each(saying(*NOTES))
def test_what_is_assumed_is_said(lithify, row, source):
    notes = " ".join(lithify("info", *source)["notes"])
    (words,) = [words for phrase, words in NOTES.items() if phrase in row["behaviour"]]
    assert all(word in notes for word in words), notes
