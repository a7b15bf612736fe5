"""The set-up script, with stand-ins for the installers and a local folder for the release."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/install-environment.sh"
INSTALLER = b'#!/bin/sh\necho "${0##*/} $*"\n'
SYSTEM_TOOLS = ["bash", "chmod", "curl", "dirname", "mkdir", "mv", "realpath", "rm", "sha256sum"]


@pytest.fixture
def project(tmp_path):
    """A copy of the script, a release, and a bin/ that holds no installer."""
    for folder in ["scripts", "bin", "release"]:
        (tmp_path / folder).mkdir()
    shutil.copy(SCRIPT, tmp_path / "scripts")
    (tmp_path / "environment.yml").touch()
    for tool in SYSTEM_TOOLS:
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool) or pytest.skip(f"needs {tool}"))
    (tmp_path / "release/micromamba-linux-64").write_bytes(INSTALLER)
    checksum = hashlib.sha256(INSTALLER).hexdigest()
    (tmp_path / "release/micromamba-linux-64.sha256").write_text(checksum)
    return tmp_path


def install(project):
    return subprocess.run(
        [project / "scripts" / SCRIPT.name, "environment.yml", ".env"],
        cwd=project,
        env={"PATH": project / "bin", "LITHIFY_MICROMAMBA_URL": (project / "release").as_uri()},
        capture_output=True,
        text=True,
        check=False,
    )


def test_downloads_micromamba_once_then_updates(project):
    arguments = f"--prefix {project}/.env --file {project}/environment.yml\n"
    assert install(project).stdout == f"micromamba env create {arguments}"
    shutil.rmtree(project / "release")
    (project / ".env/conda-meta").mkdir(parents=True)
    assert install(project).stdout == f"micromamba env update {arguments}"


@pytest.mark.parametrize("checksum", ["0" * 64, ""])
def test_never_runs_a_download_with_the_wrong_checksum(project, checksum):
    (project / "release/micromamba-linux-64.sha256").write_text(checksum)
    result = install(project)
    assert (result.returncode, result.stdout) == (1, "")
    assert "checksum" in result.stderr
    assert list((project / ".tools").iterdir()) == []


@pytest.mark.parametrize("name", ["micromamba", "mamba", "conda"])
def test_prefers_an_installer_on_the_path(project, name):
    (project / "bin" / name).write_bytes(INSTALLER)
    (project / "bin" / name).chmod(0o755)
    assert install(project).stdout.startswith(f"{name} env create")
    assert not (project / ".tools").exists()
