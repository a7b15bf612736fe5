"""`lithify measure` against NumPy, SciPy and scikit-image."""

import csv

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from skimage import filters, measure


def field(shape):
    smooth = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=shape), 1.5)
    return smooth / smooth.std()


@pytest.fixture
def measured(lithify, tmp_path):
    def run(array, *options):
        np.save(tmp_path / "rock.npy", array)
        return lithify("measure", tmp_path / "rock.npy", *options)

    return run


def test_volume_agrees_with_scikit_image(measured):
    pores = np.pad(field((30, 41, 120)) > 0.3, 1)
    result = measured(pores)
    assert result["kind"] == "volume"
    assert result["porosity"] == pores.mean()
    assert result["euler_number"] == measure.euler_number(pores, connectivity=1)


def test_section_agrees_with_scikit_image(measured):
    pores = np.pad(np.random.default_rng(0).random((90, 171)) < 0.4, 1)
    result = measured(pores)
    assert result["euler_number"] == measure.euler_number(pores, connectivity=2)
    assert result["perimeter_voxels"] == pytest.approx(measure.perimeter_crofton(pores, 4))
    assert result["surface_area_voxel2"] is None


@pytest.mark.parametrize("shape", [(9, 20, 64), (70, 5, 129), (3, 500, 200), (2, 2, 2)])
def test_pair_counts_are_exact(measured, shape):
    pores = np.random.default_rng(0).random(shape) < 0.4
    result = measured(pores, "--volume", "--max-lag", 1000)
    for axis, name in enumerate("zyx"):
        along = np.moveaxis(pores, axis, 0)
        curve = [(along[lag:] & along[: len(along) - lag]).mean() for lag in range(len(along))]
        assert result["two_point_correlation"][name] == curve
        assert result["phase_changes_per_voxel"][name] == (along[1:] != along[:-1]).mean()


def test_sections_add_up_and_have_nothing_along_z(measured):
    sections = field((90, 40, 50))[::30] > 0.5
    result = measured(sections)
    assert result["kind"] == "sections"
    assert result["two_point_correlation"]["z"] is None
    assert result["phase_changes_per_voxel"]["z"] is None
    each = [measured(section) for section in sections]
    for key in ["euler_number", "perimeter_voxels"]:
        assert result[key] == pytest.approx(sum(one[key] for one in each))


def test_flips_axis_swaps_and_threads_change_nothing(measured):
    pores = field((70, 80, 130)) > 0.5
    result = measured(pores, "--threads", 1)
    assert measured(pores, "--threads", 5) == result
    turned = measured(pores.transpose(2, 0, 1)[::-1])
    for key in [
        "surface_area_voxel2",
        "mean_breadth_voxels",
        "euler_number",
        "chord_length_voxels",
    ]:
        assert turned[key] == pytest.approx(result[key], rel=1e-12)


def test_physical_units_scale_with_the_voxel(measured):
    pores = field((20, 30, 40)) > 0.5
    assert measured(pores)["surface_area_um2"] is None
    result = measured(pores, "--voxel-size", "2500nm")
    for physical, voxels, power in [
        ("surface_area_um2", "surface_area_voxel2", 2),
        ("mean_breadth_um", "mean_breadth_voxels", 1),
        ("chord_length_um", "chord_length_voxels", 1),
        ("specific_surface_per_um", "specific_surface_per_voxel", -1),
    ]:
        assert result[physical] == pytest.approx(result[voxels] * 2.5**power)


@pytest.mark.parametrize(
    ("dtype", "scale", "offset"),
    [("u1", 20, 120), ("u2", 3000, 30000), ("i2", 300, -50), ("f4", 0.01, 0), ("f8", 7, 3)],
)
def test_gray_is_cut_at_scikit_images_otsu_threshold(measured, dtype, scale, offset):
    smooth = field((200, 300))
    gray = ((smooth / 2 + 3 * (smooth > 0.7) - 1) * scale + offset).astype(dtype)
    threshold = filters.threshold_otsu(gray)
    if gray.dtype.kind == "f":
        # Its threshold is the middle of the last dark bin, and so makes some pores solid.
        threshold += np.ptp(gray) / 256
    result = measured(gray)
    assert result["porosity"] == (smooth <= 0.7).mean()
    assert result["threshold"] == pytest.approx(threshold, rel=1e-6)
    assert result["porosity"] == (gray <= threshold).mean()
    assert measured(gray, "--pore", "bright")["porosity"] == (gray > threshold).mean()


def test_text_states_the_rule_and_the_units(lithify, tmp_path):
    rock = np.where(field((20, 30, 40)) > 0.8, 0, 255).astype("u1")
    tifffile.imwrite(tmp_path / "rock.tif", rock)
    text = lithify.run("measure", tmp_path / "rock.tif", "--voxel-size", "2um").stdout
    for expected in ["value 0, the rarer", f"{(rock == 0).mean():.6f}", "voxel^2", "um^2"]:
        assert expected in text


def test_a_region_of_berea_has_the_published_values(lithify, shared):
    with (shared / "oracles/minkowski_berea.csv").open() as table:
        row = next(csv.DictReader(table))
    region = ",".join(f"{row[start]}:{int(row[start]) + 200}" for start in ["z0", "y0", "x0"])
    result = lithify("measure", shared / "data/berea.tif", "--region", region)
    assert round(result["surface_area_voxel2"], 3) == float(row["pub_surface_crofton13"])
    assert result["euler_number"] == float(row["calc_euler_pore6_solid26"])


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("ketton.tif", "volume"),
        ("cement-ct.tif", "volume"),
        ("electrode.tif", "volume"),
        ("berea-slices.tif", "sections"),
        ("shale-fibsem", "sections"),
        ("plug-ct", "sections"),
    ],
)
def test_real_stacks_are_told_apart(lithify, shared, name, kind):
    assert lithify("info", shared / "data" / name)["kind"] == kind


def test_floats_without_a_gap_have_exactly_that_threshold(measured):
    gray = field((200, 300))
    assert measured(gray)["threshold"] == pytest.approx(filters.threshold_otsu(gray), rel=1e-6)


def test_scarce_pores_in_a_clean_solid_are_not_taken_for_blemishes(lithify, tmp_path):
    image = np.random.default_rng(0).normal(30000, 50, (600, 600))
    image[100:106, 200:206] -= 28000
    np.save(tmp_path / "a.npy", image.astype(np.uint16))
    result = lithify("measure", tmp_path / "a.npy", "--device", "cpu")
    assert result["porosity"] == pytest.approx(36 / 600**2)
