"""Pores and their attributes against scikit-image, SciPy and analytic shapes."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist
from skimage import measure


@pytest.fixture(scope="module")
def mask():
    """Specks, threads and large pores with holes, some cut by the edge."""
    random = np.random.default_rng(1)
    field = ndimage.gaussian_filter(random.normal(size=(220, 260)), 4)
    return field / field.std() + 0.45 * random.normal(size=field.shape) > 0.9


@pytest.fixture(scope="module")
def found(pores, as_image, mask):
    return pores(as_image(mask), "--min-area", 1)


@pytest.fixture(scope="module")
def regions(mask):
    return measure.regionprops(measure.label(mask, connectivity=2))


def test_label_images_match_scipy_and_the_table(found, mask):
    labels = ndimage.label(mask, np.ones((3, 3)))[0]
    assert_array_equal(tifffile.imread(found.folder / "labels.tif"), labels)
    numbers = np.array([0, *(found.names.index(name) + 1 for name in found["type"])])
    assert_array_equal(tifffile.imread(found.folder / "types.tif"), numbers[labels])
    on_edge = np.unique([*labels[0], *labels[-1], *labels[:, 0], *labels[:, -1]])[1:]
    assert_array_equal(found.numbers("pore")[found["border"] == "1"], on_edge)


def test_all_32_attributes_are_finite(found):
    assert len(found.summary["attributes"]) == 32
    assert all(np.isfinite(found.numbers(name)).all() for name in found.summary["attributes"])


def outside_ellipse(region):
    offsets = region.coords - region.centroid
    covariance = offsets.T @ offsets / region.area + np.eye(2) / 12
    squares = np.sum(offsets @ np.linalg.inv(covariance) * offsets, axis=1)
    return np.mean(squares > region.area / np.pi / np.sqrt(np.linalg.det(covariance)))


def radial_variation(region):
    filled = np.pad(ndimage.binary_fill_holes(region.image), 1)
    edges = [np.argwhere(np.diff(filled, axis=axis)) + np.eye(2)[axis] / 2 for axis in (0, 1)]
    radii = np.linalg.norm(np.vstack(edges) - 1 - region.centroid_local, axis=1)
    return radii.std() / radii.mean()


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "area": lambda r: r.area,
        "centroid_x": lambda r: r.centroid[1],
        "centroid_y": lambda r: r.centroid[0],
        "perimeter": lambda r: r.perimeter_crofton,
        "equivalent_diameter": lambda r: r.equivalent_diameter_area,
        "major_axis": lambda r: np.sqrt(r.axis_major_length**2 + 4 / 3),
        "minor_axis": lambda r: np.sqrt(r.axis_minor_length**2 + 4 / 3),
        "hole_count": lambda r: 1 - r.euler_number,
        "hu_1": lambda r: r.moments_hu[0],
        "hu_2": lambda r: r.moments_hu[1],
        "hu_3": lambda r: r.moments_hu[2],
        "filled_area": lambda r: ndimage.binary_fill_holes(r.image).sum(),
        "inscribed_radius": lambda r: (
            ndimage.distance_transform_edt(np.pad(r.image, 1)).max() - 0.5
        ),
        "ellipse_misfit": outside_ellipse,
        "radial_variation": radial_variation,
    }.items(),
)
def test_attribute_matches_other_tools(found, regions, name, expected):
    assert_allclose(found.numbers(name), [expected(r) for r in regions], rtol=1e-8, atol=1e-12)


def test_hull_measures_match_qhull(found, regions):
    expected = []
    for region in regions:
        hull = ConvexHull(
            (region.coords[:, None] + [(0, 0), (0, 1), (1, 0), (1, 1)]).reshape(-1, 2)
        )
        corners, normals = hull.points[hull.vertices], hull.equations[:, :2]
        widths = np.ptp(corners @ normals.T, axis=0)
        lengths = np.ptp(corners @ (normals[:, ::-1] * [1, -1]).T, axis=0)
        fill = region.area / (widths * lengths).min()
        expected.append([hull.volume, hull.area, pdist(corners).max(), widths.min(), fill])
    names = ["convex_area", "convex_perimeter", "feret_max", "feret_min", "rectangularity"]
    assert_allclose(np.transpose([found.numbers(name) for name in names]), expected, rtol=1e-8)


def test_analytic_shapes(pores, as_image):
    y, x = np.mgrid[-100:101, -100:101]
    radius = np.hypot(y, x)
    u, v = x * np.cos(0.4) - y * np.sin(0.4), x * np.sin(0.4) + y * np.cos(0.4)
    shapes = [
        (radius < 80, {"circularity": 1, "roundness": 1, "convexity": 1, "inscribed_ratio": 1}),
        (
            np.hypot(u / 90, v / 30) < 1,
            {"axis_ratio": 3, "eccentricity": 8**0.5 / 3, "orientation": np.degrees(0.4)},
        ),
        (
            (abs(u) < 90) & (abs(v) < 40),
            {"rectangle_ratio": 9 / 4, "tortuosity": 1, "feret_ratio": np.hypot(9, 4) / 4},
        ),
        ((radius < 80) & (radius > 40), {"hole_fraction": 1 / 4, "solidity": 3 / 4}),
        # Round half a ring, the longest shortest path is two tangents and an arc between them.
        (
            (radius < 90) & (radius > 80) & (v > 0),
            {
                "geodesic_length": 2 * np.sqrt(90**2 - 80**2) + 80 * (np.pi - 2 * np.arccos(8 / 9)),
                "concavity_depth": 80 / np.sqrt(2 * (90**2 - 80**2)),
                "geodesic_elongation": 257.7**2 / (2 * (90**2 - 80**2)),
            },
        ),
    ]
    found = pores(as_image(np.vstack([shape for shape, _ in shapes])))
    for row, (_, expected) in zip(found.rows, shapes, strict=True):
        assert {name: float(row[name]) for name in expected} == pytest.approx(expected, rel=0.025)


def test_pixel_size_scales_lengths_and_areas_but_not_positions(pores, as_image, mask, found):
    scaled = pores(as_image(mask), "--min-area", 1, "--voxel-size", "250nm")
    assert set(found["length_unit"]) == {"px"}
    assert set(scaled["length_unit"]) == {"um"}
    for name, power in {"area": 2, "feret_min": 1, "solidity": 0, "centroid_x": 0}.items():
        assert_allclose(scaled.numbers(name), found.numbers(name) / 4**power, rtol=1e-8)
    assert_array_equal(scaled["type"], found["type"])


def test_mirror_images_have_the_same_attributes(pores, as_image, mask, found):
    def attributes(run):
        rows = np.transpose([run.numbers(name) for name in run.summary["attributes"]])
        return rows[np.lexsort(rows.round(5).T)]

    for image in mask.T, mask[::-1]:
        mirrored = pores(as_image(image.copy()), "--min-area", 1)
        assert_allclose(attributes(mirrored), attributes(found), rtol=1e-8, atol=1e-12)
