"""Which part of an image is sample: data bars, padding, plugs, --mask and the preview."""

import csv
import itertools

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from skimage import filters, measure


def rock(shape, porosity=0.2, seed=0):
    """True is pore."""
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 2)
    return field < np.quantile(field, porosity)


def gray(pores, noise=6):
    values = np.where(pores, 50, 170) + np.random.default_rng(1).normal(0, noise, pores.shape)
    return values.clip(1, 255).astype("u1")


def disc(radius, y=63.5, x=63.5, side=128):
    rows, columns = np.mgrid[:side, :side]
    return np.hypot(rows - y, columns - x) <= radius


PORES = rock((20, 128, 128))
CORES = {
    "centred": np.array([disc(60)] * 20),
    "off centre": np.array([disc(44.3, 52.2, 73.6)] * 20),
    "cut by the frame": np.array([disc(72)] * 20),
    "tilted": np.array([disc(48, 53 + z, 68 - 0.4 * z) for z in range(20)]),
    "short": np.array([disc(56) & (2 < z < 17) for z in range(20)]),
}
CORE = CORES["centred"]
PADDED = (gray(PORES) * CORE).astype("u1")


def with_bar(picture, paper=0, ink=255, rows=30):
    bar = Image.new("L", (picture.shape[1], rows), paper)
    pen = ImageDraw.Draw(bar)
    pen.text((5, 4), "BSE 15.0 kV WD 9.8 mm x800", fill=ink, font=ImageFont.load_default(15))
    pen.rectangle((bar.width - 70, rows - 9, bar.width - 10, rows - 6), fill=ink)
    return np.vstack([picture, bar])


@pytest.mark.parametrize(("paper", "ink"), [(0, 255), (255, 0), (90, 240)])
@pytest.mark.parametrize("name", ["sem.png", "sem.jpg"])
def test_a_bar_is_found_from_the_pixels(lithify, tmp_path, name, paper, ink):
    pores = rock((203, 320))
    Image.fromarray(with_bar(gray(pores), paper, ink)).save(tmp_path / name, quality=85)
    assert lithify("info", tmp_path / name)["image_rows"] == 203
    result = lithify("measure", tmp_path / name)
    assert result["porosity"] == pytest.approx(pores.mean(), abs=1e-4)
    assert "data bar in the last 30 rows" in result["notes"][0]


def test_a_bar_that_was_segmented_with_the_rock_is_found(lithify, as_image):
    pores = rock((200, 320))
    path = as_image(255 * (with_bar(gray(pores)) > 110).astype("u1"))
    assert lithify("measure", path)["porosity"] == pores.mean()


def scale_bar(label, paper=0, ink=255, size=16):
    bar = Image.new("L", (320, 40), paper)
    pen = ImageDraw.Draw(bar)
    pen.text((8, 10), label, fill=ink, font=ImageFont.load_default(size))
    pen.rectangle((180, 20, 300, 23), fill=ink)
    return np.array(bar)


@pytest.mark.parametrize("label", ["100 um", "1 mm", "5 um", "500nm"])
@pytest.mark.parametrize("size", [13, 16, 22])
def test_a_scale_bar_with_a_short_label_is_a_bar(lithify, as_image, label, size):
    solid = 255 * (~rock((200, 320))).astype("u1")
    for paper, ink in [(0, 255), (128, 255), (255, 0)]:
        image = np.vstack([solid, scale_bar(label, paper, ink, size)])
        assert lithify("info", as_image(image))["image_rows"] == 200


def test_faint_and_shaded_bars_are_found(lithify, as_image):
    picture, bar = gray(rock((200, 320))), scale_bar("100 um")
    for image in [
        np.vstack([200 * picture.astype("u2"), bar]),
        np.vstack([picture, np.where(np.arange(320) < 150, bar, 255 - bar)]),
        np.vstack([picture, np.maximum(bar, np.linspace(10, 110, 40).astype("u1")[:, None])]),
    ]:
        assert lithify("info", as_image(image))["image_rows"] == 200


def test_a_bar_stays_if_the_user_says_so(lithify, as_image):
    path = as_image(with_bar(gray(rock((200, 320)))))
    assert lithify("measure", path, "--mask", "none")["shape"] == [1, 230, 320]
    assert lithify("measure", path, "--region", "0:220,:")["shape"] == [1, 220, 320]
    for rows in (200, 230):
        mask = np.zeros((rows, 320), bool)
        mask[:200, :100] = True
        result = lithify("measure", path, "--mask", as_image(mask))
        assert result["sample_fraction"] == mask.mean()


@pytest.mark.parametrize("core", CORES)
def test_padding_with_a_value_of_its_own_is_left_out_exactly(lithify, as_image, core):
    inside = CORES[core]
    for image, options in [
        (np.where(inside, gray(PORES), 0).astype("u1"), []),
        (np.where(inside, gray(PORES), np.nan).astype("f4"), []),
        (np.where(inside, PORES, 2).astype("u1"), ["--pore", 1]),
    ]:
        result = lithify("measure", as_image(image), *options)
        assert result["sample_fraction"] == inside.mean()
        assert result["porosity"] == PORES[inside].mean()
        assert "outside the sample" in result["notes"][0]


@pytest.mark.parametrize("core", CORES)
def test_padding_that_looks_like_pore_is_left_out(lithify, as_image, core):
    inside = CORES[core]
    result = lithify("measure", as_image(255 * (inside & ~PORES).astype("u1")))
    assert result["pore_value"] == 0
    assert result["porosity"] == pytest.approx(PORES[inside].mean(), abs=1e-3)


@pytest.mark.parametrize("core", ["centred", "off centre", "cut by the frame", "tilted"])
def test_padding_that_looks_like_solid_is_left_out(lithify, as_image, core):
    result = lithify("measure", as_image(PORES & CORES[core]))
    assert result["porosity"] == pytest.approx(PORES[CORES[core]].mean(), abs=2e-3)


@pytest.mark.parametrize(
    ("gap", "sleeve"), [(0, 40), (0, 75), (0, 170), (4, 170), (4, 600)], ids=str
)
def test_air_and_a_sleeve_are_left_out(lithify, as_image, gap, sleeve):
    pores = rock((6, 256, 256))
    plug, hollow, tube = (disc(r, 124, 130, 256) for r in (95, 95 + gap, 104 + gap))
    scan = np.where(plug, np.where(pores, 50, 170), np.where(tube & ~hollow, sleeve, 40))
    scan = (scan + np.random.default_rng(0).normal(100, 8, scan.shape)) * disc(128, 128, 128, 256)
    result = lithify("measure", as_image(scan.astype("u2")))
    assert 0.92 * plug.mean() < result["sample_fraction"] <= plug.mean()
    assert result["porosity"] == pytest.approx(pores[:, plug].mean(), abs=4e-3)


def test_sections_of_different_plugs_each_have_their_own_rim(lithify, as_image):
    pores = rock((5, 256, 256))
    places = [(95, 120), (95, 120), (99, 126), (115, 130), (70, 100)]
    plugs = np.array([disc(radius, y, 128, 256) for radius, y in places])
    result = lithify("measure", as_image(gray(pores | ~plugs)), "--sections")
    assert 0.92 * plugs.mean() < result["sample_fraction"] <= plugs.mean()
    assert result["porosity"] == pytest.approx(pores[plugs].mean(), abs=3e-3)


def clipped(pores, pore_shade):
    values = np.where(pores, pore_shade, 170) + np.random.default_rng(1).normal(0, 8, pores.shape)
    return values.clip(0, 255).astype("u1")


@pytest.mark.parametrize("angle", [0, 4, 15, 45])
def test_padding_is_left_out_though_some_pores_clip_to_it(lithify, as_image, angle):
    def turned(image):
        return np.pad(ndimage.rotate(image, angle, order=0), 0 if angle else 30)

    pores = rock((256, 256))
    result = lithify("measure", as_image(turned(clipped(pores, 10))))
    inside = turned(np.ones_like(pores))
    assert result["sample_fraction"] == pytest.approx(inside.mean(), abs=1e-3)
    assert result["porosity"] == pytest.approx(pores.mean(), abs=2e-3)


MARGINS = {
    "right": np.s_[..., 100:],
    "top": np.s_[:, :9],
    "left and right": np.s_[..., np.r_[:20, 120:128]],
    "a tile": np.s_[:, :40, 70:],
    "last slices": np.s_[17:],
    "first slice": np.s_[0],
}


@pytest.mark.parametrize("name", MARGINS)
def test_straight_padding_in_gray_is_left_out_exactly(lithify, as_image, name):
    inside = np.ones(PORES.shape, bool)
    inside[MARGINS[name]] = False
    for padding in (0, 255):
        result = lithify("measure", as_image(np.where(inside, gray(PORES), padding).astype("u1")))
        assert result["sample_fraction"] == inside.mean()
        assert result["porosity"] == PORES[inside].mean()
    result = lithify("measure", as_image(clipped(PORES, 10) * inside))
    assert result["porosity"] == pytest.approx(PORES[inside].mean(), abs=1e-3)


def test_the_margins_of_aligned_slices_may_differ(lithify, as_image):
    inside = np.ones(PORES.shape, bool)
    for z in range(1, 20):
        inside[z, : z + 1] = inside[z, :, -2 * z :] = False
    assert lithify("measure", as_image(gray(PORES) * inside))["sample_fraction"] == inside.mean()


@pytest.mark.parametrize("name", ["pore in a corner", "pore at an edge", "pores in all corners"])
@pytest.mark.parametrize("pore_shade", [-50, 0, 10])
def test_saturated_pores_are_no_padding(lithify, as_image, name, pore_shade):
    assert lithify("info", as_image(clipped(NO_PLUGS[name], pore_shade)))["sample_fraction"] == 1


def round_core(inside):
    pores = rock((300, 300), 0.1)
    inside = inside & disc(140, 150, 150, 300)
    return pores[inside].mean(), [255 * (inside & ~pores).astype("u1"), gray(pores | ~inside)]


@pytest.mark.parametrize(("angle", "distance"), [(0, 100), (0.6, 120), (2, 50), (4, 10)])
def test_a_slabbed_core_ends_at_its_flat(lithify, as_image, angle, distance):
    rows, columns = np.mgrid[:300, :300] - 150
    porosity, images = round_core(rows * np.cos(angle) + columns * np.sin(angle) < distance)
    for image in images:
        result = lithify("measure", as_image(image))
        assert result["porosity"] == pytest.approx(porosity, abs=3e-3)
        assert len(result["notes"]) == 1


def test_a_chip_in_a_core_is_noted(lithify, as_image):
    for chip, count in [(disc(50, 150, 290, 300), 1), (np.zeros((300, 300), bool), 0)]:
        for image in round_core(~chip)[1]:
            assert " ".join(lithify("measure", as_image(image))["notes"]).count("chipped") == count


def test_a_threshold_that_splits_noise_is_noted(lithify, as_image):
    tight = as_image(gray(rock((128, 128), 0.002), 12) * CORE[0])
    assert "split noise" in lithify("measure", tight)["notes"][-1]
    assert "noise" not in str(lithify("measure", tight, "--threshold", 170)["notes"])
    assert lithify("measure", as_image(gray(PORES, 30)))["notes"] == []


def beads(count, radius, seed):
    places = np.random.default_rng(seed).uniform(0, 128, (count, 2))
    return np.any([disc(radius, *place) for place in places], axis=0)


def layered():
    pores = rock((128, 128), 0.4)
    pores[100:] = rock((28, 128), 0.03)
    return pores


NO_PLUGS = {
    "disc": disc(50),
    "tube": disc(60) & ~disc(40),
    "tube round a rod": disc(60) & ~disc(40) | disc(20),
    "ball": np.array([disc(np.sqrt(max(0, 55**2 - z**2))) for z in range(-60, 60, 4)]),
    "duct": np.pad(np.ones((10, 60, 60), bool), [(0, 0), (20, 20), (20, 20)]),
    "few beads": beads(12, 14, 0),
    "many beads": beads(150, 4, 1),
    "layers": layered(),
    "pore in a corner": PORES[0] | disc(60, 0, 0),
    "pore at an edge": PORES[0] | disc(70, 150, 64),
    "pores in all corners": PORES[0]
    | np.any([disc(25, *corner) for corner in itertools.product([0, 127], repeat=2)], axis=0),
    "framed": np.pad(PORES[0], 20),
}


@pytest.mark.parametrize("name", NO_PLUGS)
def test_other_shapes_are_measured_whole(lithify, as_image, name):
    shape = NO_PLUGS[name]
    for image in (shape, ~shape, gray(shape), gray(~shape)):
        info = lithify("info", as_image(image))
        assert (info["sample_fraction"], info["image_rows"]) == (1, shape.shape[-2])


def test_uneven_lighting_is_no_rim(lithify, as_image):
    rows, columns = np.mgrid[:256, :256] / 256 - 0.5
    lit = gray(rock((256, 256), 0.05)) * (1 - 1.6 * (rows**2 + columns**2))
    assert lithify("info", as_image(lit.astype("u1")))["sample_fraction"] == 1


def test_scattered_pores_in_speckled_noise_have_no_rim(lithify, as_image):
    places = itertools.product([60, 180, 300], [70, 200, 330])
    image = gray(np.any([disc(15, *place, 400) for place in places], axis=0))
    random = np.random.default_rng(0)
    image[random.random(image.shape) < 0.02] = 0
    assert lithify("info", as_image(image))["sample_fraction"] == 1


def test_region_and_mask_override_what_is_found(lithify, as_image):
    path = as_image(PADDED)
    for options in (["--mask", "none"], ["--region", "0:128,0:128"]):
        result = lithify("measure", path, "--threshold", 110, *options)
        assert (result["porosity"], result["notes"]) == ((PADDED <= 110).mean(), [])
    some = lithify("measure", path, "--region", "3:9,:,:")
    assert some["porosity"] == PORES[3:9][CORE[3:9]].mean()
    mask = CORES["tilted"] & CORE
    part = lithify("measure", path, "--mask", as_image(mask), "--region", "2:9,10:90,:")
    assert part["porosity"] == PORES[2:9, 10:90][mask[2:9, 10:90]].mean()


@pytest.mark.parametrize("kind", ["--volume", "--sections"])
def test_a_mask_that_is_a_box_measures_as_that_region(lithify, as_image, kind):
    path, mask = as_image(gray(PORES, 30)), np.zeros(PORES.shape, bool)
    mask[3:17, 20:70, 57:125] = True
    options = ["measure", path, kind, "--structure", "connectivity"]
    masked = lithify(*options, "--mask", as_image(mask))
    cropped = lithify(*options, "--region", "3:17,20:70,57:125")
    assert masked["box"] == [[3, 17], [20, 70], [57, 125]]
    for key in masked.keys() - {"shape", "sample_fraction", "box", "notes"}:
        assert masked[key] == cropped[key], key


def test_counts_are_exact_in_any_mask(lithify, as_image):
    mask, values = rock(PORES.shape, 0.7, seed=5), gray(PORES, 30)
    result = lithify("measure", as_image(values), "--mask", as_image(mask), "--max-lag", 9)
    assert result["threshold"] == filters.threshold_otsu(values[mask])
    for axis, name in enumerate("zyx"):
        inside = np.moveaxis(mask, axis, 0)
        pores = np.moveaxis(values <= result["threshold"], axis, 0)
        for lag in (1, 9):
            both = (pores[lag:] & pores[:-lag])[inside[lag:] & inside[:-lag]]
            assert result["two_point_correlation"][name][lag] == both.mean()
        changes = (pores[1:] != pores[:-1])[inside[1:] & inside[:-1]]
        assert result["phase_changes_per_voxel"][name] == changes.mean()


def test_the_rim_is_not_surface(lithify, as_image):
    pores = np.pad((PORES & disc(55))[1:-1], [(1, 1), (0, 0), (0, 0)])
    result = lithify("measure", as_image(np.where(CORE, gray(pores), 0).astype("u1")))
    alone = lithify("measure", as_image(pores), "--mask", "none")
    assert result["euler_number"] == measure.euler_number(pores, connectivity=1)
    for key in ["surface_area_voxel2", "mean_breadth_voxels"]:
        assert result[key] == alone[key]


def test_transport_is_solved_in_the_largest_box(lithify, as_image):
    inside = np.array([disc(19, 19.5, 19.5, 40)] * 12)
    path = as_image(rock(inside.shape, 0.6))
    options = ["measure", path, "--mask", as_image(inside[0]), "--transport", "z"]
    result = lithify(*options)
    box = tuple(slice(*ends) for ends in result["box"])
    assert inside[box].all()
    largest = max(
        (bottom - top) * inside[0, top:bottom].all(axis=0).sum()
        for top, bottom in itertools.combinations(range(41), 2)
    )
    assert inside[box].size == 12 * largest
    region = result["notes"][-1].split("--region ")[1]
    expected = lithify(*options, "--region", region)["permeability_voxel2"]["z"]
    assert result["permeability_voxel2"]["z"] == expected > 0


def test_values_are_those_of_the_sample(lithify, as_image):
    result = lithify("measure", as_image(np.where(CORE, PORES, 2).astype("u1")), "--values")
    fractions = {phase["value"]: phase["fraction"] for phase in result["phase_fractions"]}
    assert fractions == {0: (~PORES[CORE]).mean(), 1: PORES[CORE].mean()}


@pytest.mark.parametrize("padding", [0, np.nan])
def test_pores_end_at_the_rim_and_are_border_pores_there(pores, as_image, padding):
    inside = CORE[0]
    typed = pores(as_image(np.where(inside, gray(PORES[0]), padding).astype("f4")))
    labels, count = ndimage.label(PORES[0] & inside, np.ones((3, 3)))
    assert typed.summary["porosity"] == PORES[0][inside].mean()
    assert np.array_equal(tifffile.imread(typed.folder / "labels.tif"), labels)
    at_rim = labels[ndimage.binary_dilation(~inside, np.ones((3, 3)))]
    assert typed.numbers("border").tolist() == np.isin(range(1, count + 1), at_rim).tolist()


def test_denoising_does_not_draw_the_padding_in(pores, as_image):
    solid = gray(PORES[0] & disc(40), noise=30)
    typed = pores(as_image(solid * CORE[0]))
    assert "--smooth" in typed.summary["sections"][0]["pore_rule"]
    assert typed.summary["border_pores"] == 0


def test_a_model_learns_only_from_the_sample(lithify, as_image, tmp_path):
    path = as_image(255 * (CORE & ~PORES).astype("u1"))
    model = lithify("train", path, "-o", tmp_path / "rock.lithify", "--steps", 1)
    assert model["porosity"] == pytest.approx(PORES[CORE].mean(), abs=0.015)


def test_generating_through_a_core_advises_no_options_of_other_commands(
    lithify, as_image, tmp_path
):
    model, core = tmp_path / "rock.lithify", as_image(255 * (CORE & ~PORES)[0].astype("u1"))
    lithify("train", core, "-o", model, "--steps", 1)
    options = ["--through", core, "--size", "4,32,32", "-o", tmp_path / "volume.tif"]
    run = lithify.run("generate", model, *options)
    assert run.returncode == 0, run.stderr
    assert "outside the sample" in run.stderr
    assert "largest box inside the sample: rows" in run.stderr
    assert "--" not in run.stderr


def test_modalities_share_one_box(lithify, as_image, tmp_path):
    first, second = as_image(gray(~PORES)), as_image(PADDED)
    options = ["--modality", f"a={first}", "--modality", f"b={second}", "--steps", 1]
    run = lithify.run("train", *options, "-o", tmp_path / "rock.lithify")
    assert run.returncode == 0, run.stderr
    region = run.stderr.split("inside the sample: --region ")[1].split()[0]
    box = CORE[tuple(slice(*map(int, ends.split(":"))) for ends in region.split(","))]
    assert box.all()
    assert box.sum() > 0.6 * CORE.sum()


def test_the_report_opens_with_slices_beyond_the_core(pores, as_image, open_page):
    typed = pores(as_image((gray(PORES) * CORES["short"]).astype("u1")))
    assert typed.summary["porosity"] == PORES[CORES["short"]].mean()
    assert typed.summary["sections"][0]["sample_pixels"] == 0
    assert "NaN" not in open_page(typed.folder / "report.html").inner_text("main")


def test_rocks_are_compared_inside_the_sample(lithify, as_image):
    result = lithify("compare", as_image(PADDED), as_image(gray(PORES)), "--no-transport")
    (porosity,) = [each for each in result["properties"] if each["key"] == "porosity"]
    assert porosity["real"]["mean"] == pytest.approx(0.2, abs=0.02)
    assert "needs a box" in " ".join(result["notes"])


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (CORE[0, :100], "is 100 x 128, but the image is 20 x 128 x 128"),
        (CORE[:5], "is 5 x 128 x 128"),
        (np.zeros((128, 128), bool), "0 everywhere"),
        (gray(PORES[0]), "is no mask"),
        (CORE[0].astype("u1") + 1, "is no mask"),
        (np.eye(128, dtype=bool), "too thin"),
    ],
)
def test_unusable_masks_are_refused(lithify, as_image, mask, cause):
    assert cause in lithify.refuses("measure", as_image(PADDED), "--mask", as_image(mask))


def test_the_preview_shows_sample_and_pores(lithify, as_image, tmp_path):
    pores, inside = rock((300, 300)), disc(140, 150, 150, 300)
    image = with_bar(gray(pores) * inside, 255, 0)
    path, preview = as_image(image), tmp_path / "preview.png"
    assert lithify("info", path, "--preview", preview)["preview"] == str(preview)
    red, _, blue = np.moveaxis(np.array(Image.open(preview)).astype(int)[::2, -600::2], 2, 0)
    assert np.array_equal(blue > red, np.pad(pores & inside, [(0, 30), (0, 0)]))
    assert np.array_equal(blue < red, ~np.pad(inside, [(0, 30), (0, 0)]))
    assert "--force" in lithify.refuses("info", path, "--preview", preview)
    lithify("info", path, "--preview", preview, "--force")
    assert ".png" in lithify.refuses("info", path, "--preview", tmp_path / "preview.tif")


def test_info_reads_few_slices_of_a_large_volume(lithify, tmp_path):
    path = tmp_path / "rock.tif"
    volume = np.repeat(np.tile(PORES, (1, 4, 4)), 5, axis=0).astype("u1")
    tifffile.imwrite(path, volume, compression="zlib", rowsperstrip=512)
    with tifffile.TiffFile(path) as tiff:
        offset = tiff.pages[5].dataoffsets[0]
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(bytes(8))
    assert "damaged" in lithify.refuses("measure", path)
    info = lithify("info", path)
    assert (info["sample_shape"], info["kind"]) == ([100, 512, 512], "volume")
    assert (info["value_range"], info["pore_rule"]) == ([0, 1], "value 1, the rarer of the two")
    assert "16 evenly spaced slices" in info["notes"][0]


def test_the_real_plug_agrees_with_its_published_masks(lithify, pores, shared):
    colours = np.array([Image.open(p) for p in sorted(shared.glob("data/plug-ct-masks/*"))])
    is_blue = colours[..., 2] > 0
    plug = np.array(
        [ndimage.binary_fill_holes(ndimage.binary_closing(~s, iterations=15)) for s in is_blue]
    )
    clay = (colours == [0, 255, 0]).all(axis=-1)
    result = lithify("measure", shared / "data/plug-ct")
    assert 0.93 * plug.mean() < result["sample_fraction"] < plug.mean()
    typed = pores(shared / "data/plug-ct")
    for porosity in (result["porosity"], typed.summary["porosity"]):
        assert is_blue[plug].mean() < porosity < (is_blue | clay)[plug].mean() + 0.01
    found = tifffile.imread(typed.folder / "labels.tif") > 0
    assert (found & ~plug).sum() < 0.01 * found.sum()


def test_only_the_known_files_lose_anything(lithify, shared):
    with (shared / "formats/expected.csv").open() as table:
        rows = {shared / "formats" / row["path"]: row for row in csv.DictReader(table)}
    with_outside = set()
    for path in [*rows, *shared.glob("data/**/*.*")]:
        if path.suffix not in {".tif", ".tiff", ".png", ".jpg"} or "plug-ct" in str(path):
            continue
        info = lithify("info", path)
        stated = rows.get(path, {}).get("image_rows") or {"fei-data-bar": 1024}.get(path.stem)
        assert info["image_rows"] == int(stated or info["shape"][1]), path
        if info["sample_fraction"] < 1:
            with_outside.add(path.stem)
    # A dome and two icons are as round, or stand on as plain a ground, as any core.
    assert with_outside - {"capitol2", "cdun2c08", "tbbn3p08"} == {
        "binary",
        "grey",
        "labels",
        "float_nan",
    }


@pytest.mark.parametrize("name", ["berea-slices.tif", "ketton-slices.tif"])
def test_crops_of_real_rock_are_measured_whole(lithify, shared, as_image, name):
    slices = np.array([np.array(page) for page in pages(shared / "data" / name)], "u1")
    random = np.random.default_rng(0)
    for side in [32, 48, 64, 100, 160] * 8:
        z, y, x = (random.integers(end) for end in np.subtract(slices.shape, (0, side, side)))
        info = lithify("info", as_image(slices[z, y : y + side, x : x + side]))
        assert (info["sample_fraction"], info["image_rows"]) == (1, side)


def pages(path):
    with Image.open(path) as stack:
        for number in range(stack.n_frames):
            stack.seek(number)
            yield stack
