"""What `convert` and `generate` write, as other readers see it."""

import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
import tifffile
from PIL import Image

MODEL = Path(__file__).parent / "fixtures/format-1-solid.lithify"
EDGES = [5, 0.25, 2.1]
VOXEL_SIZE = ("--voxel-size", "5,0.25,2.1um")
GRAY = np.random.default_rng(0).integers(0, 120, (5, 37, 45), dtype="u1")

# Each reader gives the values by z, y, x and channel, and the edges in micrometres by z, y, x.


def by_tifffile(path):
    with tifffile.TiffFile(path) as tiff:
        assert tiff.imagej_metadata["unit"] == "micron"
        sizes = dict(zip(tiff.series[0].axes, tiff.series[0].shape, strict=True))
        values = tiff.asarray().reshape(sizes["Z"], -1, sizes["Y"], sizes["X"])
        assert len(tiff.pages) == len(values) * values.shape[1]
        x, y = tiff.pages[-1].resolution
        return np.moveaxis(values, 1, 3), [tiff.imagej_metadata["spacing"], 1 / y, 1 / x]


def by_h5py(path):
    with h5py.File(path) as file:
        return file["data"][()], file["data"].attrs["element_size_um"]


def by_nrrd_specification(path):
    header, data = path.read_bytes().split(b"\n\n", 1)
    fields = dict(re.findall(r"^(\w+): (.*)", header.decode(), re.MULTILINE))
    assert (fields["encoding"], fields["endian"]) == ("raw", "little")
    assert fields["units"].endswith('"um" "um" "um"')
    values = np.frombuffer(data, {"float": "f4"}.get(fields["type"], fields["type"]))
    edges = [float(word) for word in fields["spacings"].split()[::-1][:3]]
    return values.reshape([int(word) for word in fields["sizes"].split()[::-1]]), edges


def by_metaimage_specification(path):
    header, name, data = re.split(rb"ElementDataFile = (.*)\n", path.read_bytes(), maxsplit=1)
    fields = dict(line.split(" = ") for line in header.decode().splitlines())
    data = data if name == b"LOCAL" else path.with_name(name.decode()).read_bytes()
    types = {"UCHAR": "u1", "CHAR": "i1", "USHORT": "<u2", "INT": "<i4", "FLOAT": "<f4"}
    values = np.frombuffer(data, types[fields["ElementType"].removeprefix("MET_")])
    shape = [*fields["DimSize"].split()[::-1], fields.get("ElementNumberOfChannels", 1)]
    edges = [1000 * float(word) for word in fields["ElementSpacing"].split()[::-1]]
    return values.reshape([int(length) for length in shape]), edges


def by_vti_specification(path):
    head, rest = re.split(rb'(?<=encoding="raw">)\s*_', path.read_bytes(), maxsplit=1)
    end = 8 + int.from_bytes(rest[:8], "little")
    image = ElementTree.fromstring(head + rest[end:]).find("ImageData")
    array = image.find("Piece/PointData/DataArray")
    shape = [int(last) + 1 for last in image.get("WholeExtent").split()[::-2]]
    values = np.frombuffer(rest[8:end], array.get("type").lower())
    edges = [float(word) for word in image.get("Spacing").split()[::-1]]
    return values.reshape(*shape, int(array.get("NumberOfComponents"))), edges


def by_pynrrd(path):
    values, header = pytest.importorskip("nrrd").read(str(path), index_order="C")
    return values, header["spacings"][::-1][:3]


def by_itk(path):
    itk = pytest.importorskip("SimpleITK")
    image = itk.ReadImage(path)
    unit = 1 if path.suffix == ".nrrd" else 1000
    return itk.GetArrayFromImage(image), [unit * edge for edge in image.GetSpacing()[::-1]]


def by_vtk(path):
    reader = pytest.importorskip("vtkmodules.vtkIOXML").vtkXMLImageDataReader()
    reader.SetFileName(path)
    reader.Update()
    image = reader.GetOutput()
    values = np.array(memoryview(image.GetPointData().GetScalars()))
    return values.reshape(*image.GetDimensions()[::-1], -1), image.GetSpacing()[::-1]


READERS = [
    (".tif", by_tifffile),
    (".npy", lambda path: (np.load(path), EDGES)),
    (".h5", by_h5py),
    (".nrrd", by_nrrd_specification),
    (".mhd", by_metaimage_specification),
    (".mha", by_metaimage_specification),
    (".vti", by_vti_specification),
    (".nrrd", by_pynrrd),
    (".nrrd", by_itk),
    (".mhd", by_itk),
    (".mha", by_itk),
    (".vti", by_vtk),
]


@pytest.mark.parametrize(("extension", "reader"), READERS)
def test_convert_writes_what_others_read(lithify, tmp_path, extension, reader):
    random = np.random.default_rng(1)
    source, path = tmp_path / "source.npy", tmp_path / f"the rock{extension}"
    for dtype in ["bool", "u1", "i1", "u2", "i4", "f4"]:
        for channels in (1, 2, 3):
            shape = (*random.integers(2, 12, 3), channels)
            values = random.integers(0, 2 if dtype == "bool" else 128, shape).astype(dtype)
            np.save(source, values)
            lithify("convert", source, path, *VOXEL_SIZE, "--force")
            written, edges = reader(path)
            assert np.array_equal(written.squeeze(), values.squeeze())
            has_no_booleans = dtype == "bool" and extension not in (".npy", ".h5")
            assert written.dtype == ("u1" if has_no_booleans else dtype)
            assert list(edges) == pytest.approx(EDGES, rel=1e-7)


@pytest.mark.parametrize(("extension", "reader"), READERS)
def test_generate_writes_every_format(lithify, tmp_path, extension, reader):
    call = ("generate", MODEL, "--size", "40,18,21", "--count", 2, *VOXEL_SIZE, "-o")
    expected = np.load(lithify(*call, tmp_path / "plain.npy")["files"][1])
    written, edges = reader(Path(lithify(*call, tmp_path / f"rock{extension}")["files"][1]))
    assert np.array_equal(written.squeeze(), expected)
    assert list(edges) == pytest.approx(EDGES, rel=1e-7)


def test_over_4_gb_is_a_bigtiff_written_in_little_memory(lithify, tmp_path):
    if shutil.disk_usage(tmp_path).free < 6e9:
        pytest.skip("needs 6 GB of disk")
    source, path = tmp_path / "large.npy", tmp_path / "large.tif"
    values = np.lib.format.open_memmap(source, "w+", "u1", (1030, 2048, 2048))
    values[-1, -37:, -45:] = GRAY[0]
    values.flush()
    command = ["sh", "-c", 'ulimit -v 400000; exec "$@"', "sh", lithify.path, "convert", source]
    try:
        subprocess.run([*command, path, *VOXEL_SIZE, "--threads", "2"], check=True)
        with tifffile.TiffFile(path) as tiff:
            assert tiff.is_bigtiff
            assert tiff.series[0].shape == values.shape
            assert np.array_equal(tiff.pages[1029].asarray(), values[-1])
        info = lithify("info", path, "--region", "1029:1030,2011:2048,2003:2048")
        assert (info["shape"], info["voxel_size_um"]) == ([1030, 2048, 2048], EDGES)
        assert info["value_range"] == [GRAY[0].min(), GRAY[0].max()]
    finally:
        path.unlink(missing_ok=True)


@pytest.mark.parametrize("extension", [".tif", ".npy", ".h5", ".mhd", ".nrrd", ".vti"])
def test_the_same_phase_stays_pore(lithify, tmp_path, extension):
    most = GRAY[0] > 20
    np.save(tmp_path / "array.npy", most)
    Image.fromarray(most).save(tmp_path / "picture.png")
    for name, pores in (("array.npy", most), ("picture.png", ~most)):
        lithify("convert", tmp_path / name, tmp_path / f"out{extension}", "--force")
        assert lithify("measure", tmp_path / f"out{extension}")["porosity"] == pores.mean()


def test_a_palette_is_kept_or_its_loss_is_noted(lithify, tmp_path):
    picture = Image.fromarray(GRAY[0])
    picture.putpalette(np.random.default_rng(0).bytes(3 * 120))
    picture.save(tmp_path / "a.png")
    assert lithify("convert", tmp_path / "a.png", tmp_path / "a.tif")["notes"] == []
    with Image.open(tmp_path / "a.tif") as written:
        assert np.array_equal(written, GRAY[0])
        assert np.array_equal(written.convert("RGB"), picture.convert("RGB"))
    (note,) = lithify("convert", tmp_path / "a.tif", tmp_path / "a.npy")["notes"]
    assert "palette" in note


def test_the_data_bar_and_pixel_size_are_kept(lithify, tmp_path):
    text = "[Scan]\r\nPixelWidth=2.5e-007\r\nPixelHeight=2.5e-007\r\n"
    text += "[Image]\r\nResolutionX=45\r\nResolutionY=30\r\n"
    path = tmp_path / "sem.tif"
    tifffile.imwrite(path, GRAY[0], extratags=[(34682, "s", 0, text, True)])
    notes = lithify("convert", path, tmp_path / "sem.npy")["notes"]
    assert np.array_equal(np.load(tmp_path / "sem.npy"), GRAY[0])
    assert "voxel size" in notes[0]
    assert "30 rows" in notes[1]
    assert lithify("convert", path, tmp_path / "a.raw")["files"][1] == str(tmp_path / "a.mhd")
    assert lithify("info", tmp_path / "a.mhd")["voxel_size_um"] == [None, 0.25, 0.25]


def test_convert_never_replaces_its_input(lithify, tmp_path):
    (tmp_path / "slices").mkdir()
    np.save(tmp_path / "slices/1.npy", GRAY[0])
    (tmp_path / "a.raw").write_bytes(GRAY.tobytes())
    (tmp_path / "a.nhdr").write_text(
        "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 45 37 5\nencoding: raw\ndata file: a.raw\n"
    )
    for source, output in [("a.nhdr", "a.mhd"), ("slices", "slices/1.npy"), ("slices/1.npy",) * 2]:
        message = lithify.refuses("convert", tmp_path / source, tmp_path / output, "--force")
        assert "also an input" in message
    for output, cause in [("a.jpg", ".nrrd"), ("a.png", "one slice"), ("5%d 1 2.mhd", "plainer")]:
        assert cause in lithify.refuses("convert", tmp_path / "a.nhdr", tmp_path / output)
    assert "a.raw already" in lithify.refuses("convert", tmp_path / "slices", tmp_path / "a.mhd")
