"""Packs the C++ libraries in .env, other than LibTorch, for a GPU machine without a network.

python scripts/pack_libraries.py libraries.tar.gz
"""

import json
import re
import subprocess
import sys
import tarfile
from pathlib import Path

ENVIRONMENT = Path(__file__).parent.parent / ".env"
DIRECT = (
    "bzip2 cli11 eigen gmock gtest icu indicators libdeflate libhwy "
    "libjpeg-turbo libpng libtiff nlohmann_json pugixml zlib zlib-ng"
)
# The other machine's compiler and C library stand in for these.
RUNTIME = ("_", "libgcc", "libstdcxx")
RUNTIME_FILES = ("libgcc", "libgomp", "libomp", "libstdc++")
# With all that their packages depend on, these would double the archive.
ON_DEMAND = ("libfreeimage.so", "libhdf5.so")
THEIR_HEADERS = ("FreeImage.h", "H5*.h", "hdf5.h", "highfive")


def files_of(names: list[str]) -> set[str]:
    """The files of these packages and of all that they depend on."""
    records = [json.loads(path.read_text()) for path in (ENVIRONMENT / "conda-meta").glob("*.json")]
    unpacked = {record["name"]: record for record in records}
    files: set[str] = set()
    while names:
        record = unpacked.pop(names.pop(), None)
        if record and not record["name"].startswith(RUNTIME):
            files.update(record["files"])
            names += [dependency.split()[0] for dependency in record["depends"]]
    return files


def on_demand_files() -> set[str]:
    """Their headers, themselves, and only the libraries that they load."""
    folder = ENVIRONMENT / "lib"
    listing = subprocess.check_output(["ldd", *(folder / name for name in ON_DEMAND)], text=True)
    names = [*ON_DEMAND, *re.findall(r"(\S+) =>", listing)]
    stems = {name.partition(".so")[0] for name in names if not name.startswith(RUNTIME_FILES)}
    patterns = [f"lib/{stem}.so*" for stem in stems] + [f"include/{h}" for h in THEIR_HEADERS]
    paths = [path for pattern in patterns for path in ENVIRONMENT.glob(pattern)]
    return {str(path.relative_to(ENVIRONMENT)) for path in paths}


if __name__ == "__main__":
    with tarfile.open(sys.argv[1], "w:gz", compresslevel=3) as archive:
        for file in sorted(files_of(DIRECT.split()) | on_demand_files()):
            archive.add(ENVIRONMENT / file, file)
        script = next(ENVIRONMENT.glob("lib/*/site-packages/plotly/package_data/plotly.min.js"))
        archive.add(script, "share/plotly.min.js")
