"""Pixel sizes and data bars from what programs and microscopes write."""

import numpy as np
import pytest
import tifffile
from PIL import Image

PICTURE = np.random.default_rng(0).integers(0, 256, (40, 64), dtype="u1")

FEI = "[Image]\nResolutionX=64\nResolutionY=32\n"
ZEISS = "0\n0\n0\n1.562531e-008\n800\n"
TESCAN = "[MAIN]\nImageStripSize=8\nPixelSizeX=250.00e-9\nPixelSizeY=500.00e-9\n"
JEOL = "$CM_FULL_SIZE 64 32\n$$SM_MICRON_BAR 40\n$$SM_MICRON_MARKER 10μm\n"
HITACHI = "[SemImageFile]\nDataSize=64x40\nPixelSize=250.0000\nCondition=Vacc=2kV\n"


def windows(text, encoding="latin-1"):
    return text.replace("\n", "\r\n").encode(encoding)


def scan_of(lithify, path):
    info = lithify("info", path)
    return [*info["voxel_size_um"][1:], info["image_rows"]]


@pytest.mark.parametrize(
    ("tag", "contents", "expected"),
    [
        (
            34680,
            windows("[Scan]\nPixelWidth=2.5e-007\nPixelHeight=5e-007\n" + FEI),
            [0.5, 0.25, 32],
        ),
        (34682, windows("[Scan]\nPixelWidth=\n[IScan]\nPixelWidth=2e-6\n" + FEI), [2, 2, 32]),
        (34682, windows("[IRBeam]\nHFW=0.0064\n" + FEI), [100, 100, 32]),
        (34682, windows("[Scan]\nPixelWidth=1e-6\n" + FEI.replace("64", "128")), [None, None, 40]),
        (34118, windows(ZEISS + "Pixel Size = 15.63 nm\n"), [0.250005, 0.250005, 40]),
        (34118, windows(ZEISS + "Image Pixel Size = 250.0 nm\n"), [0.250005, 0.250005, 40]),
        (34118, windows(ZEISS + "Image Pixel Size = 1.5 µm\n"), [1.5, 1.5, 40]),
        (34118, windows("Pixel Size = 500.0 pm\n"), [0.008, 0.008, 40]),
        (34118, windows(ZEISS + "Store resolution = 2048 * 1536\n"), [None, None, 40]),
        (50431, b"\n[\xff\xd9T\0\0\0\2\0" + windows(TESCAN[7:]) + b"\0", [0.5, 0.25, 32]),
        (40092, windows(HITACHI[15:] + "\0", "utf-16-le"), [0.25, 0.25, 40]),
        (40092, windows("PixelSize=3\n", "utf-16-le"), [None, None, 40]),
    ],
)
def test_microscope_tags(lithify, tmp_path, tag, contents, expected):
    path = tmp_path / "rock.tif"
    tags = [(tag, "B", len(contents), contents, True)]
    tifffile.imwrite(path, PICTURE, extratags=tags, resolution=(96, 96), resolutionunit="inch")
    assert scan_of(lithify, path) == expected


@pytest.mark.parametrize("suffix", ["tif", "png", "JPG", "bmp"])
@pytest.mark.parametrize(
    ("ending", "contents", "expected"),
    [
        ("-{}.hdr", windows(TESCAN), [0.5, 0.25, 32]),
        (".txt", windows(JEOL, "utf-8"), [0.25, 0.25, 32]),
        (".TXT", windows(JEOL.replace("$$", "$"), "shift_jis"), [0.25, 0.25, 32]),
        (".txt", windows(HITACHI, "utf-16"), [0.25, 0.25, 40]),
        (".txt", windows(HITACHI.replace("0.0", "0,0")), [0.25, 0.25, 40]),
        (".txt", windows(HITACHI.replace("64x40", "1280x800")), [None, None, 40]),
        (".txt", b"PixelSize=3\n\0\xff", [None, None, 40]),
    ],
)
def test_sidecars(lithify, tmp_path, suffix, ending, contents, expected):
    path = tmp_path / f"plug 1.5.{suffix}"
    Image.fromarray(PICTURE).save(path)
    (tmp_path / f"plug 1.5{ending.format(suffix.lower())}").write_bytes(contents)
    assert scan_of(lithify, path) == expected


def test_slices_with_sidecars(lithify, tmp_path):
    for z in range(3):
        Image.fromarray(PICTURE).save(tmp_path / f"s{z}.png")
        (tmp_path / f"s{z}-png.hdr").write_text(TESCAN)
    assert lithify("info", tmp_path)["shape"] == [3, 40, 64]
    assert scan_of(lithify, tmp_path) == [0.5, 0.25, 32]


def save_from_imagej(path, unit, pixels_per_unit):
    text = b"ImageJ=1.54f\nunit=" + unit + b"\n"
    tifffile.imwrite(
        path, PICTURE, description=text, metadata=None, resolution=(pixels_per_unit,) * 2
    )


def test_a_calibration_in_the_file_comes_before_a_sidecar(lithify, tmp_path):
    save_from_imagej(tmp_path / "rock.tif", b"micron", 0.5)
    (tmp_path / "rock.txt").write_text(JEOL)
    assert scan_of(lithify, tmp_path / "rock.tif") == [2, 2, 32]


@pytest.mark.parametrize(
    ("unit", "pixels_per_unit", "expected"),
    [
        (rb"\u03BCm", 4, 0.25),
        (b"Micrometers", 4, 0.25),
        (rb"\u00C5", 0.004, 0.025),
        (b"cm", 5000, 2),
        (b"cm", 28.35, None),
        (b"inch", 300, None),
        (b"pixel", 1, None),
    ],
)
def test_imagej_units(lithify, tmp_path, unit, pixels_per_unit, expected):
    save_from_imagej(tmp_path / "rock.tif", unit, pixels_per_unit)
    assert scan_of(lithify, tmp_path / "rock.tif") == [expected, expected, 40]
