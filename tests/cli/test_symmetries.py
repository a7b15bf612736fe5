"""No measure depends on how a rock is turned or mirrored."""

import numpy as np
import pytest
from scipy import ndimage

SCALARS = [
    "porosity",
    "sample_fraction",
    "euler_number",
    "surface_area_voxel2",
    "perimeter_voxels",
    "specific_surface_per_voxel",
    "mean_breadth_voxels",
    "chord_length_voxels",
]


class Turn:
    """A random rock, and a random swap and flip of its axes."""

    def __init__(self, seed, dimensions, sides=(12, 75)):
        self.random = np.random.default_rng(seed)
        self.shape = self.random.integers(*sides, dimensions)
        self.order = np.roll(self.random.permutation(dimensions), seed)
        self.flips = tuple({seed % dimensions, self.random.integers(dimensions)})
        names = "zyx"[-dimensions:]
        self.axes = [(names[old], new) for old, new in zip(self.order, names, strict=True)]

    def rock(self, share):
        field = ndimage.gaussian_filter(self.random.normal(size=self.shape), 1.5)
        return field < np.quantile(field, share)

    def __call__(self, array):
        return np.flip(array.transpose(self.order), self.flips)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("is_masked", [False, True])
def test_counts(lithify, as_image, seed, dimensions, is_masked):
    turn = Turn(seed, dimensions)
    pores, mask = turn.rock(turn.random.uniform(0.05, 0.6)), turn.rock(0.8)
    kind = "--volume" if dimensions == 3 else "--sections"
    before, after = (
        lithify("measure", as_image(f(pores)), kind, *["--mask", as_image(f(mask))] * is_masked)
        for f in (np.asarray, turn)
    )
    for key in SCALARS:
        assert after[key] == pytest.approx(before[key], rel=1e-12), key
    for key in ["two_point_correlation", "phase_changes_per_voxel"]:
        for old, new in turn.axes:
            assert after[key][new] == before[key][old], key


@pytest.mark.parametrize("seed", range(3))
def test_transport_and_structure(lithify, as_image, seed):
    turn = Turn(seed, 3, sides=(14, 24))
    pores = turn.rock(0.5)
    options = ["--volume", "--transport", "--structure", "--tolerance", 1e-6]
    before, after = (lithify("measure", as_image(each), *options) for each in (pores, turn(pores)))
    for key in ["formation_factor", "permeability_voxel2"]:
        for old, new in turn.axes:
            assert before[key][old] > 0
            assert after[key][new] == pytest.approx(before[key][old], rel=1e-4), key
    before, after = before["structure"], after["structure"]
    for key in ["clusters", "connected_porosity", "isolated_porosity", "largest_cluster_porosity"]:
        assert after["connectivity"][key] == before["connectivity"][key], key
    for part in ["local_thickness", "radial_correlation"]:
        for key, value in before[part].items():
            assert after[part][key] == pytest.approx(value, rel=1e-6), key
    for old, new in turn.axes:
        assert after["chords"][new] == before["chords"][old]
        critical = [each["intrusion"]["critical_radius_voxels"] for each in (before, after)]
        assert critical[1][new] == critical[0][old]


@pytest.mark.parametrize("seed", range(4))
def test_a_core_is_found_however_its_slices_are_turned(lithify, as_image, seed):
    turn = Turn(seed, 2, sides=(90, 120))
    rows, columns = np.indices(turn.shape)
    core = np.hypot(rows - 47.3, columns - 43.8) < 40
    image = np.where(core, turn.rock(0.25), 2).astype("u1")
    before, after = (lithify("measure", as_image(a), "--pore", 1) for a in (image, turn(image)))
    assert before["sample_fraction"] == core.mean()
    for key in SCALARS:
        assert after[key] == pytest.approx(before[key], rel=1e-12), key
