"""`measure --transport`, `--structure` and `--values`."""

import numpy as np
import pytest
from published_transport import published_cube
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve


def blobs(shape, porosity=0.35, seed=0):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal(shape), 2)
    return field < np.quantile(field, porosity)


def formation_factor_along_z(pores, edges):
    """By a direct solve of the resistor network."""
    labels = ndimage.label(pores)[0]
    pores = np.isin(labels, np.setdiff1d(np.intersect1d(labels[0], labels[-1]), 0))
    index = np.cumsum(pores).reshape(pores.shape) - 1
    count, matrix = pores.sum(), 0
    for axis, edge in enumerate(edges):
        inside, nodes = np.moveaxis(pores, axis, 0), np.moveaxis(index, axis, 0)
        linked = inside[:-1] & inside[1:]
        identity = sparse.identity(count, format="csr")
        drops = identity[nodes[:-1][linked]] - identity[nodes[1:][linked]]
        matrix += drops.T @ drops * np.prod(edges) / edge**2
    to_face = 2 * edges[1] * edges[2] / edges[0]
    inlet, outlet = (to_face * np.bincount(index[z][pores[z]], minlength=count) for z in (0, -1))
    current = outlet @ spsolve((matrix + sparse.diags(inlet + outlet)).tocsc(), inlet)
    length, height, width = np.multiply(pores.shape, edges)
    return height * width / (length * current)


@pytest.mark.parametrize(("rock", "number"), [("berea", 0), ("berea", 9), ("ketton", 4)])
def test_published_values(lithify, shared, as_image, rock, number):
    cube = published_cube(shared, rock, number)
    result = lithify("measure", as_image(cube.pores), "--transport", "x,y")
    for axis in "xy":
        assert result["formation_factor"][axis] == pytest.approx(cube.formation_factor[axis], 1e-3)
        assert result["permeability_voxel2"][axis] == pytest.approx(cube.permeability[axis], 0.1)
        assert 0 < result["permeability_residual"][axis] <= 1e-3
        assert 0 < result["formation_factor_residual"][axis] <= 1e-3
    assert result["percolates"] == {"z": None, "y": True, "x": True}


@pytest.mark.parametrize("edges", [(1, 1, 1), (7, 2, 3), (0.2, 1, 1)])
def test_formation_factor_is_that_of_a_direct_solve(lithify, as_image, edges):
    pores = blobs((21, 26, 23))
    size = ",".join(map(str, edges)) + "um"
    result = lithify("measure", as_image(pores), "--transport", "z", "--voxel-size", size)
    expected = formation_factor_along_z(pores, edges)
    assert result["formation_factor"]["z"] == pytest.approx(expected, 1e-5)
    assert result["tortuosity"]["z"] == pytest.approx(expected * pores.mean(), 1e-5)


def test_permeability_has_its_units(lithify, as_image):
    slit = np.zeros((10, 6, 6), bool)
    slit[3:7] = True
    call = ("measure", as_image(slit), "--volume", "--sides", "slip")
    result = lithify(*call, "--voxel-size", "5,1,2um")
    square_metres = 0.4 * 20e-6**2 / 12
    assert result["permeability_m2"]["y"] == pytest.approx(square_metres, rel=1e-4, abs=0)
    assert result["permeability_md"]["x"] == pytest.approx(square_metres / 9.869233e-16, 1e-4)
    assert result["permeability_voxel2"]["x"] == pytest.approx(square_metres / 2e-6**2, 1e-4)
    assert lithify(*call)["permeability_md"] == dict.fromkeys("zyx")
    assert "1.351e+04 mD" in lithify.run(*call, "--voxel-size", "5,1,2um").stdout


def test_an_axis_that_does_not_percolate_is_null(lithify, as_image):
    pores = blobs((24, 24, 24), 0.5)
    pores[12] = False
    path = as_image(pores)
    result = lithify("measure", "--transport", path)
    assert result["percolates"] == {"z": False, "y": True, "x": True}
    assert result["formation_factor"]["z"] is result["permeability_voxel2"]["z"] is None
    assert "do not percolate" in lithify.run("measure", path, "--transport", "z").stdout


def test_a_solve_that_does_not_converge_is_an_error(lithify, as_image):
    run = lithify.run("measure", as_image(blobs((24, 24, 24))), "--max-iterations", 3, "--json")
    assert (run.returncode, run.stdout) == (1, "")
    assert "did not converge" in run.stderr


def test_wrong_calls_are_refused(lithify, as_image):
    volume = as_image(blobs((12, 12, 12)))
    for arguments, cause in [
        ((as_image(blobs((30, 30))), "--transport"), "needs a volume"),
        ((volume, "--sections", "--transport"), "--volume"),
        ((volume, "--transport", "xw"), "names no axes"),
        ((volume, "--tolerance", 0), "tolerance must be"),
        ((volume, "--structure", "size"), "sizes, intrusion"),
        ((volume, "--contact-angle", 30), "angle"),
        ((volume, "--values", "--transport"), "--values"),
    ]:
        assert cause in lithify.refuses("measure", *arguments)


def test_structure_gives_the_parts_asked_for_in_their_unit(lithify, as_image):
    pores = blobs((30, 34, 38), 0.2)
    path = as_image(pores)
    assert lithify("measure", path)["structure"] is None
    some = lithify("measure", path, "--structure", "connectivity,sizes")["structure"]
    assert {part for part in some if some[part]} == {"connectivity", "local_thickness"}
    labels, count = ndimage.label(pores)
    assert some["connectivity"]["clusters"] == count
    on_faces = np.concatenate([np.take(labels, [0, -1], axis).ravel() for axis in range(3)])
    isolated = pores & ~np.isin(labels, on_faces)
    assert some["connectivity"]["isolated_porosity"] == pytest.approx(isolated.mean())
    scaled = lithify("measure", path, "--structure", "--voxel-size", "2um")["structure"]
    diameter = some["local_thickness"]["d50_voxels"]
    assert scaled["local_thickness"]["d50_um"] == pytest.approx(2 * diameter)
    mercury = scaled["intrusion"]
    washburn = -2 * 0.485 * np.cos(np.radians(140)) / (1e-6 * np.array(mercury["throat_radius_um"]))
    assert mercury["capillary_pressure_pa"] == pytest.approx(washburn)
    assert mercury["saturation"][-1] == pytest.approx(1 - isolated.sum() / pores.sum())


def test_labels_give_their_fractions(lithify, as_image):
    labels = np.random.default_rng(0).choice(np.uint8([0, 85, 170]), (40, 50), p=[0.2, 0.3, 0.5])
    expected = [{"value": v, "fraction": (labels == v).mean()} for v in (0, 85, 170)]
    assert lithify("measure", as_image(labels), "--pore", 0)["phase_fractions"] == expected
    assert lithify("measure", as_image(labels), "--values")["phase_fractions"] == expected


def test_values_need_no_pores(lithify, as_image):
    noise = np.random.default_rng(0).standard_normal((60, 70, 3))
    image = (128 + 90 * ndimage.gaussian_filter(noise, (2, 2, 0.7))).astype(np.uint8)
    result = lithify("measure", as_image(image), "--values")
    pixels = image.reshape(-1, 3)
    assert result["channel_correlations"] == pytest.approx(np.corrcoef(pixels.T))
    assert [channel["mean"] for channel in result["channels"]] == pytest.approx(pixels.mean(0))
