"""train, generate and score, on simulated rocks with tiny models."""

import json
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import safetensors
import safetensors.numpy
import tifffile
from PIL import Image
from scipy import ndimage
from skimage.morphology import ball

TINY = ("--levels", 3, "--depth", 3, "--hidden", 16, "--patch", 32)
BRIEF = (*TINY, "--steps", 20)
FIXTURE = Path(__file__).parent / "fixtures/format-1.lithify"


def smooth_field(shape, width=2.5, seed=0):
    field = np.random.default_rng(seed).standard_normal(shape)
    field = ndimage.gaussian_filter(field, width, axes=(-2, -1), mode="wrap")
    return field / field.std()


def gray_rock(shape=(160, 160), seed=0):
    noise = np.random.default_rng(seed + 1).normal(0, 3, shape)
    return np.rint(120 + 60 * np.tanh(2 * smooth_field(shape, seed=seed) + 1) + noise)


def phase_changes(volume):
    return [np.mean(np.diff(volume, axis=axis) != 0) for axis in range(3)]


def save(path, image, pixel=None):
    metadata = {"axes": "ZYX"[-image.ndim :], "unit": "um" if pixel else "pixel"}
    resolution = (1 / (pixel or 1),) * 2
    tifffile.imwrite(path, image, imagej=True, resolution=resolution, metadata=metadata)
    return path


@pytest.fixture(scope="module")
def rock(tmp_path_factory):
    """Six sections with pores of 200 in a solid of 30, and pixels of 2.5 um."""
    sections = np.where(smooth_field((6, 200, 200)) > 0.7, 200, 30).astype(np.uint8)
    return save(tmp_path_factory.mktemp("rock") / "rock.tif", sections, pixel=2.5)


@pytest.fixture(scope="module")
def model(lithify, rock):
    lithify("train", rock, "-o", rock.with_name("rock.lithify"), *TINY, "--steps", 800)
    return rock.with_name("rock.lithify")


@pytest.fixture
def generate(lithify, tmp_path):
    def run(model, size, *options):
        path = tmp_path / "volume.npy"
        run.result = lithify("generate", model, "-o", path, "--size", size, "--force", *options)
        return np.load(path)

    return run


def test_volumes_are_like_the_sections_along_every_axis(lithify, rock, model, tmp_path):
    sections = tifffile.imread(rock)
    result = lithify("generate", model, "-o", tmp_path / "v.tif", "--size", 128, "--count", 4)
    assert result["files"] == [str(tmp_path / f"v-{i}.tif") for i in range(1, 5)]
    volumes = np.stack([tifffile.imread(file) for file in result["files"]])
    assert volumes.dtype == np.uint8
    assert np.unique(volumes).tolist() == [30, 200]

    porosities = np.mean(volumes == 200, axis=(1, 2, 3))
    assert porosities.mean() == pytest.approx(np.mean(sections == 200), rel=0.03)
    assert porosities.std() > 1e-4
    changes = np.mean([phase_changes(volume) for volume in volumes], axis=0)
    assert changes == pytest.approx(np.mean(phase_changes(sections)[1:]), rel=0.06)
    with tifffile.TiffFile(result["files"][0]) as file:
        assert file.imagej_metadata["spacing"] == pytest.approx(2.5)
        assert file.pages[0].resolution == pytest.approx((0.4, 0.4))


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 131, 17), (70, 9, 250)])
def test_any_size(generate, model, shape):
    volume = generate(model, ",".join(map(str, shape)))
    assert volume.shape == (shape[1:] if shape[0] == 1 else shape)


def test_a_seed_fixes_the_volume_whatever_the_threads_and_count(lithify, generate, model, tmp_path):
    volume = generate(model, "70,90,80", "--seed", 5, "--threads", 1)
    assert np.array_equal(generate(model, "70,90,80", "--seed", 5, "--threads", 3), volume)
    assert np.mean(generate(model, "70,90,80", "--seed", 6) == volume) < 0.8
    lithify(
        "generate", model, "-o", tmp_path / "v.npy", "--size", "70,90,80", "--seed", 5, "--count", 2
    )
    assert np.array_equal(np.load(tmp_path / "v-1.npy"), volume)


def test_a_seed_fixes_the_model(lithify, rock, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        lithify("train", rock, "-o", tmp_path / name, *BRIEF, "--seed", seed, "--device", "cpu")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert (tmp_path / "a").read_bytes() != (tmp_path / "c").read_bytes()


def test_precisions_agree(generate, model):
    exact = generate(model, 64, "--precision", "float32", "--device", "cpu")
    assert np.mean(generate(model, 64) != exact) < 0.003


def test_the_median_filter_is_scipys(lithify, generate, tmp_path):
    image = save(tmp_path / "gray.tif", gray_rock().astype(np.uint8))
    lithify("train", image, "-o", tmp_path / "m", *BRIEF)
    expected = ndimage.median_filter(
        generate(tmp_path / "m", 44), footprint=ball(2), mode="nearest"
    )
    assert np.array_equal(
        generate(tmp_path / "m", "40,44,44", "--median-radius", 2), expected[2:-2]
    )


def test_anchors_lie_one_chord_apart_and_close_pores_between_them(lithify, generate, model, rock):
    generate(model, 16, "--preset", "paper")
    chord = lithify("measure", rock)["chord_length_voxels"]
    assert generate.result["anchor_spacing"] == round(chord)
    assert (generate.result["median_radius"], generate.result["tone"]) == (1, "otsu")

    porosity = np.mean(generate(model, "60,200,200", "--anchor-spacing", 12) == 200, axis=(1, 2))
    assert porosity[6::12].mean() < 0.9 * porosity[::12].mean()
    assert porosity.mean() == pytest.approx(np.mean(tifffile.imread(rock) == 200), rel=0.06)


def test_temperature_sets_the_roughness_but_not_the_porosity(generate, model):
    cool, hot = (generate(model, 128, "--temperature", value) for value in (0.7, 1.4))
    assert phase_changes(hot)[2] > 1.1 * phase_changes(cool)[2]
    assert hot.mean() == pytest.approx(cool.mean(), rel=0.04)


def test_undefined_voxels_are_counted_and_never_written(lithify, generate, tmp_path):
    image = save(tmp_path / "gray.tif", gray_rock().astype(np.float32))
    lithify("train", image, "-o", tmp_path / "m", *TINY, "--steps", 100, "--preset", "paper")
    volume = generate(tmp_path / "m", 24, "--temperature", 100)
    assert generate.result["undefined_voxels"] > 0
    assert np.isfinite(volume).all()
    generate(tmp_path / "m", 24)
    assert generate.result["undefined_voxels"] == 0


def test_memory_does_not_grow_with_depth(lithify, model, tmp_path):
    def peak_kilobytes(depth):
        command = [lithify.path, "generate", model, "-o", tmp_path / f"{depth}.npy"]
        process = subprocess.Popen(
            [*command, "--size", f"{depth},128,128", "--threads", "1", "--device", "cpu"]
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss

    assert peak_kilobytes(2048) - peak_kilobytes(256) < 12_000  # the bytes alone would be 29,000


@pytest.mark.parametrize(("dtype", "step"), [(np.uint8, 1), (np.uint16, 16)])
def test_gray_keeps_its_type_and_histogram(lithify, generate, tmp_path, dtype, step):
    image = (gray_rock() * step).astype(dtype)
    parts = [save(tmp_path / "a.tif", image[:70]), save(tmp_path / "b.tif", image[70:])]
    trained = lithify("train", *parts, "-o", tmp_path / "m", *TINY, "--steps", 300)
    assert 3.6 < trained["bits_per_dimension"] < 5.5  # the noise alone has 3.6
    volume = generate(tmp_path / "m", 100, "--threads", 1)
    assert np.array_equal(generate(tmp_path / "m", 100, "--threads", 3), volume)
    assert volume.dtype == dtype
    assert set(np.unique(volume)) <= set(np.unique(image))
    shares = [0.05, 0.2, 0.5, 0.8, 0.95]
    assert np.quantile(volume, shares) == pytest.approx(np.quantile(image, shares), abs=6 * step)
    along_z, _, along_x = (np.diff(volume.astype(float), axis=axis).std() for axis in range(3))
    assert along_z == pytest.approx(along_x, rel=0.2)
    segmented = generate(tmp_path / "m", 100, "--threshold", "porosity")
    assert np.mean(segmented == 0) == pytest.approx(trained["porosity"], rel=0.1)


def test_modalities_keep_their_correlation(lithify, generate, tmp_path):
    first = gray_rock()
    second = 100 * (300 - first + 20 * smooth_field(first.shape, seed=9))
    one = ("--modality", f"BSE={save(tmp_path / 'a.tif', first.astype(np.uint8))}")
    other = ("--modality", f"Fe={save(tmp_path / 'b.tif', second.astype(np.uint16))}")
    trained = lithify("train", *one, *other, "-o", tmp_path / "m", *TINY, "--steps", 400)
    assert trained["channel_names"] == ["BSE", "Fe"]
    volume = generate(tmp_path / "m", 64)
    assert volume.shape == (64, 64, 64, 2)
    expected = np.corrcoef(first.ravel(), second.ravel())[0, 1]
    assert np.corrcoef(volume.reshape(-1, 2).T)[0, 1] == pytest.approx(expected, abs=0.06)
    assert lithify("score", tmp_path / "m", *other, *one) == lithify(
        "score", tmp_path / "m", *one, *other
    )


def test_channels_of_one_file(lithify, generate, tmp_path):
    colour = np.stack([gray_rock(seed=seed) for seed in (0, 2, 4)], -1).astype(np.uint8)
    Image.fromarray(colour).save(tmp_path / "colour.png")
    lithify("train", tmp_path / "colour.png", "-o", tmp_path / "m", *BRIEF)
    assert generate(tmp_path / "m", "4,20,30").shape == (4, 20, 30, 3)


def test_large_features_are_reduced_and_the_voxels_grow(lithify, tmp_path):
    image = save(
        tmp_path / "a.tif", (smooth_field((900, 900), 12) > 0.7).astype(np.uint8), pixel=0.5
    )
    result = lithify.run("train", image, "-o", tmp_path / "m", *BRIEF, "--json")
    trained = json.loads(result.stdout)
    assert trained["downsample"] > 2
    assert f"reduced {trained['downsample']} times" in result.stderr
    assert trained["voxel_size_um"] == pytest.approx([0.5 * trained["downsample"]] * 3)


def test_score_tells_its_rock_from_others(lithify, model, tmp_path):
    def score(width):
        pores = smooth_field((200, 230), width, seed=3) > 0.7
        image = save(tmp_path / "a.tif", np.where(pores, 0, 255).astype(np.uint8))
        return lithify("score", model, image)["bits_per_dimension"]

    held_out = lithify("info", model)["bits_per_dimension"]
    assert score(2.5) == pytest.approx(held_out, abs=0.05)
    assert score(1) > held_out + 0.3


def test_score_keeps_to_the_models_pores_and_scale(lithify, refuses, rock, tmp_path):
    model = tmp_path / "m"
    lithify("train", rock, "-o", model, *BRIEF, "--pore", 30, "--downsample", 2)
    assert lithify("score", model, rock) == lithify("score", model, rock, "--pore", 30)
    assert "reduced 2 times" in lithify.run("score", model, rock).stderr
    assert "reduced" not in lithify.run("score", model, rock, "--voxel-size", "5um").stderr
    assert "no whole factor" in refuses("score", model, rock, "--voxel-size", "3.5um")


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_a_hot_pixel_changes_nothing(lithify, tmp_path, dtype):
    def describe(image):
        path = save(tmp_path / "a.tif", image)
        trained = lithify("train", path, "-o", tmp_path / "m", *BRIEF, "--force")
        keys = ("porosity", "correlation_length_voxels", "bits_per_dimension")
        return [lithify("measure", path)["porosity"], *(trained[key] for key in keys)]

    image = gray_rock().astype(dtype)
    expected = describe(image)
    image[80, 80] = 65535
    assert describe(image) == pytest.approx(expected, rel=0.01)


def test_labels_keep_their_values_and_strays_are_merged(lithify, generate, refuses, tmp_path):
    labels = np.array([7, 100, 255], np.uint8)[
        np.digitize(smooth_field((200, 200), 5), [-0.8, 0.5])
    ]
    train = ("train", save(tmp_path / "a.tif", labels), "-o", tmp_path / "m", *TINY, "--steps", 150)
    assert "matches no voxel" in refuses(*train, "--pore", 9)
    trained = lithify(*train, "--pore", 7, "--downsample", 2)
    assert trained["porosity"] == pytest.approx(np.mean(labels == 7), abs=0.002)
    values, counts = np.unique(generate(tmp_path / "m", 100), return_counts=True)
    assert values.tolist() == [7, 100, 255]
    assert counts / 1e6 == pytest.approx([np.mean(labels == value) for value in values], abs=0.02)

    mask = np.where(labels == 7, 0, 255).astype(np.uint8)
    mask[3, 3] = 250
    lithify("train", save(tmp_path / "b.tif", mask), "-o", tmp_path / "n", *BRIEF)
    assert np.unique(generate(tmp_path / "n", 40)).tolist() == [0, 255]


def test_berea_keeps_its_porosity_and_isotropy(lithify, generate, shared, tmp_path):
    slices = shared / "data/berea-slices.tif"
    lithify("train", slices, "-o", tmp_path / "m", "--engine", "rockflow", "--steps", 600)
    volumes = [generate(tmp_path / "m", 200, "--seed", seed) == 0 for seed in range(8)]
    real = tifffile.imread(slices) == 0
    assert np.mean(volumes) == pytest.approx(real.mean(), rel=0.03)
    changes = np.mean([phase_changes(volume) for volume in volumes], axis=0)
    assert changes == pytest.approx(np.mean(phase_changes(real)[1:]), rel=0.1)
    assert changes.max() < 1.1 * changes.min()


def test_element_maps_keep_their_correlations(lithify, generate, shared, tmp_path):
    files = sorted((shared / "data/element-maps").iterdir())
    modalities = [f"--modality={file.stem}={file}" for file in files]
    lithify("train", *modalities, "-o", tmp_path / "m", *TINY, "--steps", 400)
    real = np.corrcoef([tifffile.imread(file).ravel() for file in files])
    made = np.corrcoef(generate(tmp_path / "m", 96).reshape(-1, 3).T)
    assert made == pytest.approx(real, abs=0.06)


def test_pictures(lithify, model, tmp_path):
    lithify(
        "generate", model, "-o", tmp_path / "v.npy", "--size", 64, "--preview", tmp_path / "v.png"
    )
    for path in (tmp_path / "v.png", model.with_suffix(".samples.png")):
        assert np.asarray(Image.open(path)).std() > 30


def test_the_model_opens_in_safetensors_and_survives_being_saved_by_it(generate, model, tmp_path):
    with safetensors.safe_open(model, "numpy") as file:
        metadata = file.metadata()
    assert metadata["format_version"] == "1"
    safetensors.numpy.save_file(safetensors.numpy.load_file(model), tmp_path / "copy", metadata)
    assert np.array_equal(generate(tmp_path / "copy", 20), generate(model, 20))


def test_format_1_still_gives_the_same_rock(generate):
    volume = generate(FIXTURE, 16, "--precision", "float32")
    assert np.mean(volume != np.load(FIXTURE.with_suffix(".npy"))) < 0.002


def test_a_rate_that_diverges_is_lowered_or_reported(lithify, rock, tmp_path):
    result = lithify("train", rock, "-o", tmp_path / "m", *TINY, "--steps", 600, "--rate", 20)
    assert result["recoveries"] > 0
    assert result["bits_per_dimension"] < 6
    (tmp_path / "failed").mkdir()
    failed = lithify.run("train", rock, "-o", tmp_path / "failed/m", *BRIEF, "--rate", 1e30)
    assert failed.returncode == 1
    assert "diverged" in failed.stderr.splitlines()[-1]
    assert not any((tmp_path / "failed").iterdir())


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_volume_leaves_nothing(lithify, model, tmp_path, interruption):
    command = [lithify.path, "generate", model, "-o", tmp_path / "v.tif", "--size", "9000,200,200"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "Generating" in process.stderr.readline()
        process.send_signal(interruption)
        assert process.wait() == 1
    assert not any(tmp_path.iterdir())


def test_a_closed_pipe_does_not_stop_a_volume(lithify, model, tmp_path):
    command = [lithify.path, "generate", model, "-o", tmp_path / "v.npy", "--size", "160"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        process.stderr.close()
        assert process.wait() == 0
    assert [path.name for path in tmp_path.iterdir()] == ["v.npy"]


def test_the_paper_preset_is_the_published_model(lithify, rock, tmp_path):
    options = ("--preset", "paper", "--steps", 1, "--patch", 32, "--batch", 1)
    trained = lithify("train", rock, "--region", "0:1,0:64,0:64", "-o", tmp_path / "m", *options)
    assert (trained["levels"], trained["depth"], trained["hidden"]) == (3, 32, 256)
    assert round(trained["parameters"] / 1e6, 1) == 9.5


def test_a_gpu_is_taken_if_there_is_one_and_refused_if_not(lithify, generate, model, tmp_path):
    generate(model, 8)
    asked = lithify.run(
        "generate", model, "-o", tmp_path / "v.npy", "--size", 8, "--device", "cuda"
    )
    assert asked.returncode == {"cuda": 0, "cpu": 2}[generate.result["device"]]


@pytest.fixture
def refuses(lithify, tmp_path):
    """Expects a refusal that writes nothing, and returns its message."""

    def run(*arguments):
        before = set(tmp_path.iterdir())
        message = lithify.refuses(*arguments)
        assert set(tmp_path.iterdir()) == before
        return message

    return run


def test_bad_images_are_refused(refuses, rock, model, tmp_path):
    gray = save(tmp_path / "gray.tif", gray_rock().astype(np.uint8))
    (tmp_path / "cut.tif").write_bytes(gray.read_bytes()[:9000])
    with_nan = gray_rock().astype(np.float32)
    with_nan[5, 5] = np.nan
    for image, cause in (
        (tmp_path / "missing.tif", "missing.tif"),
        (tmp_path / "cut.tif", "truncated"),
        (save(tmp_path / "flat.tif", np.full((99, 99), 7, np.uint8)), "constant"),
        (save(tmp_path / "small.tif", gray_rock((31, 500)).astype(np.uint8)), "31 x 500"),
        (save(tmp_path / "nan.tif", with_nan), "NaN"),
    ):
        assert cause in refuses("train", image, "-o", tmp_path / "m")
        assert cause in refuses("score", model, image)
    assert "trained on two-valued" in refuses("score", model, gray)

    train = ("train", "-o", tmp_path / "m")
    assert "flat.tif is constant" in refuses(*train, rock, tmp_path / "flat.tif")
    assert "more than two values" in refuses(*train, rock, gray)
    assert "one channel" in refuses(
        *train, f"--modality=a={gray}", f"--modality=b={gray}", "--pore", 0
    )
    colours = np.array([[0, 0, 255], [255, 255, 0]], np.uint8)
    Image.fromarray(colours[(gray_rock() > 99).astype(int)]).save(tmp_path / "mask.png")
    assert "colour mask" in refuses(*train, tmp_path / "mask.png")
    assert "aligned" in refuses(*train, "--modality", f"a={gray}", "--modality", f"b={rock}")
    assert "saved alike" in refuses(
        *train, gray, save(tmp_path / "deep.tif", gray_rock().astype(np.uint16))
    )
    assert "magnification" in refuses(
        *train, rock, save(tmp_path / "near.tif", tifffile.imread(rock), pixel=1)
    )
    assert "--pore" in refuses(
        *train, save(tmp_path / "even.tif", (smooth_field((200, 200)) > 0).astype(np.uint8))
    )


def test_bad_calls_are_refused(refuses, rock, model, tmp_path):
    train = ("train", rock, "-o", tmp_path / "m")
    generate = ("generate", model, "-o", tmp_path / "v.tif")
    (tmp_path / "v-2.tif").write_text("mine")
    for arguments, cause in (
        ((*train, "--steps", 5, "--minutes", 1), "not both"),
        ((*train, "--steps", 0), "--steps"),
        ((*train, "--patch", 50), "multiple of 16"),
        ((*train, "--downsample", 4), "reduced 4 times"),
        ((*train, "--patch", 1024, "--batch", 1024, "--depth", 128), "memory"),
        (("train", rock, "-o", rock, "--force"), "also an input"),
        ((*generate, "--size", 1000, "--count", 100_000), "GB"),
        (("train", rock, "-o", model), "--force"),
        (("train", rock, "-o", tmp_path / "nowhere/m"), "nowhere"),
        (("train", "-o", tmp_path / "m"), "--modality"),
        ((*generate, "--count", 3), "v-2.tif"),
        ((*generate, "--size", "0,5,5"), "not a size"),
        ((*generate, "--size", 100_000), "GB"),
        ((*generate, "--temperature", 0), "--temperature"),
        ((*generate, "--preview", tmp_path / "v.jpg"), ".png"),
    ):
        assert cause in refuses(*arguments)


def test_damaged_models_are_refused(refuses, rock, model, tmp_path):
    whole = model.read_bytes()
    for contents, cause in (
        (b"", "not a model"),
        (rock.read_bytes(), "not a model"),
        (whole[:100], "truncated"),
        (whole[:-100], "truncated"),
        (whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], "checksum"),
        (whole.replace(b'\\"depth\\":3', b'\\"depth\\":4'), "checksum"),
        (whole.replace(b"0.actnorm.shift", b"0.actnorm.shoft"), "missing"),
        (whole.replace(b'"format_version":"1"', b'"format_version":"7"'), "format 7"),
        (safetensors.numpy.save({"x": np.zeros(3, np.float32)}), "not a Lithify model"),
    ):
        (tmp_path / "m").write_bytes(contents)
        assert cause in refuses("generate", tmp_path / "m", "-o", tmp_path / "v.tif")
