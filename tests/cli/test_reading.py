"""Files from other programs, damaged files and wrong calls."""

import struct

import numpy as np
import pytest
import tifffile
from PIL import Image

GRAY = np.random.default_rng(0).integers(0, 120, (5, 37, 45), dtype="u1")


def assert_holds(lithify, path, values, *options):
    """The correlation along each axis changes if any pixel is out of place."""
    np.save(path.with_name("reference.npy"), values.astype("f8"))
    expected = lithify("measure", path.with_name("reference.npy"), "--threshold", 50)
    result = lithify("measure", path, "--threshold", 50, *options)
    for key in ["shape", "porosity", "euler_number", "two_point_correlation"]:
        assert result[key] == expected[key]


@pytest.mark.parametrize("dtype", ["i1", ">u2", "<i4", ">i8", "<u8", ">f2", "<f4", ">f8"])
def test_reads_every_number_type(lithify, tmp_path, dtype):
    np.save(tmp_path / "rock.npy", np.asfortranarray(GRAY.astype(dtype)))
    assert_holds(lithify, tmp_path / "rock.npy", GRAY)
    tifffile.imwrite(tmp_path / "rock.tif", GRAY.astype(dtype), tile=(16, 32), compression="zlib")
    assert_holds(lithify, tmp_path / "rock.tif", GRAY)


@pytest.mark.parametrize("truncate", [False, True])
def test_reads_a_hyperstack_and_its_voxel_size(lithify, tmp_path, truncate):
    path = tmp_path / "rock.tif"
    tifffile.imwrite(
        path,
        np.stack([GRAY[::-1], GRAY], axis=1).astype("u2"),
        imagej=True,
        byteorder=">",
        truncate=truncate,
        resolution=(1 / 250, 1 / 500),
        metadata={"axes": "ZCYX", "unit": "nm", "spacing": 2000},
    )
    info = lithify("info", path)
    assert (info["shape"], info["channels"], info["dtype"]) == ([5, 37, 45], 2, "uint16")
    assert info["voxel_size_um"] == [2, 0.5, 0.25]
    assert "--channel" in lithify.refuses("measure", path)
    assert_holds(lithify, path, GRAY, "--channel", 1)


@pytest.mark.parametrize("mode", ["LA", "RGB", "RGBA"])
@pytest.mark.parametrize("name", ["rock.png", "rock.tif"])
def test_gray_in_colour_channels_is_gray(lithify, tmp_path, mode, name):
    Image.fromarray(GRAY[0]).convert(mode).save(tmp_path / name)
    assert lithify("info", tmp_path / name)["channels"] == len(mode)
    assert_holds(lithify, tmp_path / name, GRAY[0])


def test_gray_palettes_are_looked_up_in_each_slice(lithify, tmp_path):
    (tmp_path / "slices").mkdir()
    for z, pixels in enumerate(GRAY):
        grays = np.random.default_rng(z).permutation(120).astype("u1")
        picture = Image.fromarray(np.argsort(grays).astype("u1")[pixels])
        picture.putpalette(np.repeat(grays, 3).tobytes())
        picture.save(tmp_path / f"slices/{z}.png")
    assert_holds(lithify, tmp_path / "slices", GRAY)
    assert_holds(lithify, (tmp_path / "slices/3.png").rename(tmp_path / "one.png"), GRAY[3])


@pytest.mark.parametrize("name", ["mask.png", "mask.tif"])
def test_white_in_a_one_bit_picture_need_not_be_pore(lithify, tmp_path, name):
    solid = GRAY[0] > 20
    Image.fromarray(solid).save(tmp_path / name)
    assert lithify("measure", tmp_path / name)["porosity"] == (~solid).mean()


def test_a_data_bar_is_left_out_with_a_note(lithify, tmp_path):
    text = "[Scan]\r\nPixelWidth=2.5e-007\r\nPixelHeight=2.5e-007\r\n"
    text += "[Image]\r\nResolutionX=45\r\nResolutionY=30\r\n"
    path = tmp_path / "sem.tif"
    tifffile.imwrite(path, GRAY[0], extratags=[(34682, "s", 0, text, True)])
    info = lithify("info", path)
    assert (info["shape"], info["image_rows"]) == ([1, 37, 45], 30)
    assert info["voxel_size_um"] == [None, 0.25, 0.25]
    assert "data bar" in lithify.run("measure", path).stderr
    assert_holds(lithify, path, GRAY[0, :30])
    assert_holds(lithify, path, GRAY[0, 2:35], "--region", "2:35,:")


@pytest.mark.parametrize(
    "save",
    [
        lambda path: tifffile.imwrite(path, GRAY),
        lambda path: tifffile.imwrite(path, GRAY, compression="zlib"),
        lambda path: tifffile.imwrite(path, GRAY, imagej=True, truncate=True),
        lambda path: Image.fromarray(GRAY[0]).save(path, "JPEG"),
        lambda path: Image.fromarray(GRAY[0]).save(path, "PNG"),
    ],
)
def test_a_truncated_file_gets_one_message(lithify, tmp_path, save):
    path = tmp_path / "rock"
    save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    result = lithify.run("measure", path)
    assert result.returncode == 2
    assert result.stderr.startswith(f"error: {path} is truncated or damaged")
    assert result.stderr.count("\n") == 1


def test_a_header_that_claims_terabytes_is_refused(lithify, tmp_path):
    path = tmp_path / "rock.tif"
    tifffile.imwrite(path, GRAY[0], compression="zlib")
    with tifffile.TiffFile(path) as tiff:
        tags = tiff.pages[0].tags
        offsets = [tags[name].valueoffset for name in ["ImageWidth", "ImageLength", "RowsPerStrip"]]
    contents = bytearray(path.read_bytes())
    for offset in offsets:
        struct.pack_into("<I", contents, offset, 20_000_000)
    path.write_bytes(contents)
    assert "20000000 x 20000000 with 1 channels, beyond the limits" in lithify.refuses("info", path)


def test_pages_that_are_not_slices_are_refused(lithify, tmp_path):
    both = np.stack([GRAY, GRAY])
    tifffile.imwrite(tmp_path / "a.ome.tif", both, metadata={"axes": "TZYX"})
    assert "2 volumes" in lithify.refuses("info", tmp_path / "a.ome.tif")
    tifffile.imwrite(tmp_path / "b.tif", both, imagej=True, metadata={"axes": "TZYX"})
    assert "2 volumes" in lithify.refuses("info", tmp_path / "b.tif")


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((9, 9), "u1"), "blank"),
        (np.full((9, 9), np.nan), "NaN"),
        (np.zeros((0, 9)), "no voxels"),
        (np.zeros(9), "2 to 4 axes"),
        (np.zeros((9, 9), "c8"), "<c8"),
        (np.full((9, 9), 2**40), "32 bits"),
        (np.eye(9)[:1], "too small"),
    ],
)
def test_unusable_arrays_are_refused(lithify, tmp_path, array, cause):
    np.save(tmp_path / "rock.npy", array)
    assert cause in lithify.refuses("measure", tmp_path / "rock.npy")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--pore", "blue"], "dark, bright"),
        (["--threshold", "nan"], "--threshold"),
        (["--voxel-size", "2.5"], "unit"),
        (["--region", "0:9,0:9,0:9"], "z range"),
        (["--threads", "0"], "threads"),
        (["--max-lag", "-1"], "lag"),
        (["--volume", "--sections"], "not both"),
        (["--colour"], "--colour"),
    ],
)
def test_wrong_options_are_refused(lithify, tmp_path, options, cause):
    np.save(tmp_path / "rock.npy", GRAY)
    assert cause in lithify.refuses("measure", tmp_path / "rock.npy", *options)


def test_calls_without_an_image(lithify, tmp_path):
    assert "no command" in lithify.refuses()
    assert "IMAGE" in lithify.refuses("measure")
    assert "does not exist" in lithify.refuses("measure", tmp_path / "missing.tif")
    assert "holds no" in lithify.refuses("measure", tmp_path)
    assert lithify.run("--version").stdout.startswith("lithify 0.")
    assert "--voxel-size" in lithify.run("measure", "--help").stdout
