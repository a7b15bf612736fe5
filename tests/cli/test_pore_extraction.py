"""Which pixels become pores."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from planted_pores import plant
from scipy import ndimage
from skimage import filters


def pore_pixels(run):
    return tifffile.imread(run.folder / "labels.tif") > 0


def discs(centres, radius, shape=(120, 240)):
    y, x = np.indices(shape)
    return np.any([np.hypot(y - cy, x - cx) < radius for cy, cx in centres], axis=0)


@pytest.mark.parametrize("noise", [0, 15, 30])
def test_noise_does_not_become_pores(pores, as_image, noise):
    found = pores(as_image(plant((30, 12, 7), noise).image))
    assert found.summary["pores_typed"] == 49
    assert found.summary["pores_found"] <= 60
    assert ("--smooth" in found.summary["sections"][0]["pore_rule"]) == (noise > 0)


@pytest.mark.parametrize("shade", ["dark", "bright"])
def test_scarce_pores_are_found_in_heavy_noise(pores, as_image, shade):
    truth = discs([(100, 100), (300, 500), (450, 200)], 7, (600, 600))
    image = np.where(truth, 2000, 9000) + np.random.default_rng(0).normal(0, 1500, truth.shape)
    image = image if shade == "dark" else 20000 - image
    found = pores(as_image(image.clip(0).astype(np.uint16)), "--pore", shade)
    assert found.numbers("area") == pytest.approx([truth.sum() / 3] * 3, rel=0.2)


@pytest.mark.parametrize(
    ("dtype", "offset", "blemish"),
    [("u2", 0, 65535), ("u2", 30000, 0), ("f4", 0, 1e9), ("f4", 0, -9999)],
)
def test_one_extreme_pixel_changes_nothing(pores, planted, as_image, dtype, offset, blemish):
    image = planted.image.astype(dtype) + offset
    clean = pores(as_image(image))
    image[2, 2] = blemish
    found = pores(as_image(image))
    assert found.summary["pores_typed"] == clean.summary["pores_typed"]
    assert found.summary["porosity"] == pytest.approx(clean.summary["porosity"], rel=0.01)
    assert "1 extreme value" in found.summary["sections"][0]["pore_rule"]


def test_scarce_pores_in_a_clean_solid_are_no_blemish(pores, as_image):
    truth = discs([(100, 100), (300, 500)], 4, (1200, 1200))
    image = np.where(truth, 2000, 30000) + np.random.default_rng(0).normal(0, 50, truth.shape)
    assert np.array_equal(pore_pixels(pores(as_image(image.astype(np.uint16)))), truth)


@pytest.mark.parametrize("share", [0.003, 0.03])
def test_salt_and_pepper_is_no_pore(pores, as_image, share):
    truth = discs([(y, x) for y in (60, 180, 300) for x in (70, 200, 330)], 15, (400, 400))
    random = np.random.default_rng(0)
    image = (np.where(truth, 50, 180) + random.normal(0, 6, truth.shape)).astype(np.uint8)
    hit = random.random(truth.shape) < share
    image[hit] = random.choice([0, 255], hit.sum())
    found = pores(as_image(image))
    assert found.summary["pores_found"] == 9
    assert found.summary["porosity"] == pytest.approx(truth.mean(), rel=0.01)


def test_noise_alone_has_no_pores(lithify, as_image, tmp_path):
    image = np.random.default_rng(0).normal(150, 12, (400, 400)).astype(np.uint8)
    assert "no pores" in lithify.refuses("pores", as_image(image), "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_given_threshold_without_smoothing_is_exact(pores, planted, planted_image):
    found = pores(planted_image, "--threshold", 110, "--smooth", 0)
    assert np.array_equal(pore_pixels(found), planted.image <= 110)


def test_multi_level_otsu_matches_scikit_image(pores, as_image):
    random = np.random.default_rng(0)
    field = ndimage.gaussian_filter(random.normal(size=(300, 300)), 5)
    levels = np.array([30, 100, 200])[np.digitize(field / field.std(), [-1.2, -0.3])]
    image = (levels + random.normal(0, 14, field.shape)).clip(0, 255).astype(np.uint8)
    found = pores(as_image(image), "--classes", 3, "--smooth", 0)
    assert np.array_equal(pore_pixels(found), image <= filters.threshold_multiotsu(image, 3)[0])


def test_shale_separates_scarce_pores_from_organic_matter(pores, as_image):
    centres = [(y, x) for y in (100, 300) for x in (100, 300, 500)]
    organic, truth = discs(centres, 60, (400, 600)), discs(centres, 8, (400, 600))
    gray = ndimage.gaussian_filter(140.0 - 70 * organic - 50 * truth, 1)
    image = as_image(
        (gray + np.random.default_rng(0).normal(0, 9, gray.shape)).clip(0).astype("u1")
    )
    assert pores(image).summary["porosity"] == pytest.approx(organic.mean(), rel=0.05)
    assert np.mean(pore_pixels(pores(image, "--shale")) != truth) < 0.15 * truth.mean()


def test_blue_epoxy_is_pore_and_black_grains_are_not(lithify, pores, as_image, tmp_path):
    blue, black = discs([(30, 40), (80, 120)], 20), discs([(60, 200)], 25)
    colours = np.array([(225, 215, 200), (30, 110, 200), (15, 15, 15)])[blue + 2 * black]
    colours = (colours + np.random.default_rng(0).normal(0, 4, colours.shape)).clip(0, 255)
    assert np.array_equal(pore_pixels(pores(as_image(colours.astype("u1")))), blue)
    without_blue = as_image(colours[:, 160:].astype("u1"))
    assert "no blue epoxy" in lithify.refuses("pores", without_blue, "-o", tmp_path / "out")
    assert pores(without_blue, "--pore", "dark").summary["pores_found"] == 1


def test_a_blue_scale_bar_on_gray_is_not_epoxy(lithify, pores, planted, as_image, tmp_path):
    colours = np.dstack([planted.image] * 3)
    colours[2:6, 20:200] = (0, 0, 255)
    assert "no blue epoxy" in lithify.refuses("pores", as_image(colours), "-o", tmp_path / "out")
    drawn = discs([(60, 60)], 8)[..., None] * np.array([0, 0, 255], np.uint8)
    assert pores(as_image(drawn)).summary["pores_found"] == 1


def test_solid_taken_as_pore_is_questioned(pores, planted, planted_image, as_image):
    assert pores(planted_image).summary["notes"] == []
    inverted = as_image(255 - planted.image)
    (note,) = pores(inverted).summary["notes"]
    assert "much for a rock" in note
    assert pores(inverted, "--pore", "dark").summary["notes"] == []


def test_numbered_pores_can_be_read_back(pores, planted_image):
    first = pores(planted_image)
    again = pores(first.folder / "labels.tif", "--pore", "bright", "--threshold", 0)
    assert np.array_equal(pore_pixels(again), pore_pixels(first))


def test_throats_are_cut_but_mild_waists_are_not(pores, as_image):
    mask = discs([(60, 35), (60, 73), (60, 150), (60, 172)], 20)
    assert pores(as_image(mask)).summary["pores_found"] == 2
    cut = pores(as_image(mask), "--split-throats")
    assert np.array_equal(pore_pixels(cut), mask)
    assert sorted(cut.numbers("centroid_x")) == pytest.approx([35, 73, 161], abs=1)
    assert pores(as_image(mask), "--throat-ratio", 0.95).summary["pores_found"] == 4


def test_sections_keep_their_names(pores, as_image):
    single = as_image(discs([(30, 40), (80, 120)], 9))
    stack = as_image(np.stack([discs([(50, 50)], 12, (90, 90)), np.zeros((90, 90), bool)] * 2))
    found = pores(single, stack)
    assert list(found["section"]) == [single.name] * 2 + [f"{stack.name} #1", f"{stack.name} #3"]
    assert [s["pores_found"] for s in found.summary["sections"]] == [2, 1, 0, 1, 0]
    assert tifffile.imread(found.folder / "labels-2.tif").shape == (4, 90, 90)


def test_a_volume_is_typed_slice_by_slice_with_a_note(pores, as_image):
    rod = as_image(np.stack([discs([(60, 60 + z)], 20) for z in range(8)]))
    found = pores(rod).summary
    assert found["pores_found"] == 8
    assert "once for each slice" in found["notes"][0]
    assert pores(rod, "--sections").summary["notes"] == []


def test_real_sandstone_is_near_its_published_mask(pores, shared):
    found = pores(shared / "data/sandstone-bse.png")
    mask = np.array(Image.open(shared / "data/sandstone-bse-mask.png").convert("L")) == 0
    assert found.summary["porosity"] == pytest.approx(mask.mean(), abs=0.04)
    assert np.mean(pore_pixels(found) == mask) > 0.95


def test_real_thin_section_has_its_blue_as_pore(pores, shared):
    path = shared / "data/thin-section-plane.jpg"
    hue, saturation, value = np.moveaxis(np.array(Image.open(path).convert("HSV")), 2, 0)
    blue = (hue > 125) & (hue < 180) & (saturation > 100) & (value > 60)
    found = pore_pixels(pores(path))
    assert np.sum(found & blue) / np.sum(found | blue) > 0.9


def test_real_shale_has_its_near_black_as_pore(pores, shared):
    path = shared / "data/shale-fibsem/slice00.tif"
    gray = ndimage.gaussian_filter(tifffile.imread(path).astype(float), 2)
    found = pore_pixels(pores(path, "--shale"))
    assert found[gray < 35].mean() > 0.95
    assert found[(gray > 55) & (gray < 75)].mean() < 0.03
