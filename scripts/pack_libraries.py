"""Packs the C++ libraries in .env, other than LibTorch, for a GPU machine without a network.

python scripts/pack_libraries.py libraries.tar.gz
"""

import json
import sys
import tarfile
from pathlib import Path

ENVIRONMENT = Path(__file__).parent.parent / ".env"
DIRECT = (
    "bzip2 cli11 eigen freeimage gmock gtest highfive icu indicators libdeflate libhwy "
    "libjpeg-turbo libpng libtiff nlohmann_json pugixml zlib zlib-ng"
)
# The other machine's compiler and C library stand in for these.
RUNTIME = ("_", "libgcc", "libstdcxx")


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


if __name__ == "__main__":
    with tarfile.open(sys.argv[1], "w:gz", compresslevel=3) as archive:
        for file in sorted(files_of(DIRECT.split())):
            archive.add(ENVIRONMENT / file, file)
        script = next(ENVIRONMENT.glob("lib/*/site-packages/plotly/package_data/plotly.min.js"))
        archive.add(script, "share/plotly.min.js")
