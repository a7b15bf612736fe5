"""Whatever stops a command, it leaves earlier files intact and no part of a new one."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

MODEL = Path(__file__).parent / "fixtures/format-1-solid.lithify"
VOLUMES = ["v.tif", "v.npy", "v.h5", "v.mhd", "v.nrrd", "v.vti"]
EARLIER = [*VOLUMES, "v.raw", "v.png", "model.lithify", "model.samples.png", "report.html"]
EARLIER += ["pores.csv", "types.json", "labels.tif", "types.tif", "volume-1.tif", "report.json"]
TRAINING = ["--steps", "5"]
CALLS = {
    **{f"convert {name}": ["convert", "{rock}", "{out}/" + name] for name in VOLUMES},
    "generate": ["generate", MODEL, "--size", "200", "-o", "{out}/v.mhd"],
    "train": ["train", "{rock}", *TRAINING, "-o", "{out}/model.lithify"],
    "reconstruct": ["reconstruct", "{rock}", *TRAINING, "--size", "16", "-o", "{out}"],
    "pores": ["pores", "{rock}", "-o", "{out}"],
    "compare": ["compare", "{rock}", "{rock}", "-o", "{out}/report.html"],
}


@pytest.fixture(scope="module")
def rock(as_image):
    field = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(16, 96, 96)), 2)
    return as_image(field > field.std())


@pytest.fixture
def out(tmp_path):
    """A folder of earlier results, which must be as they were when the test ends."""
    folder = tmp_path / "out"
    folder.mkdir()
    for name in EARLIER:
        (folder / name).write_text(name)
    yield folder
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == {
        name: name.encode() for name in EARLIER
    }


@pytest.fixture(params=CALLS)
def fail(request, lithify, rock):
    """Runs one command with --force behind some other words, and gives its status and message."""

    def run(out, *before):
        call = [str(word).format(rock=rock, out=out) for word in CALLS[request.param]]
        command = [*before, lithify.path, *call, "--force"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.stdout == ""
        (message,) = [line for line in result.stderr.splitlines() if line.startswith("error: ")]
        assert "cannot write" in message
        return result.returncode, message

    return run


def test_a_write_that_fails_midway(fail, out):
    status, message = fail(out, "sh", "-c", 'ulimit -f 8; exec "$@"', "sh")
    assert status == 1
    assert message.endswith("File too large")


def test_a_full_disk(fail, out):
    # A small disk that only this command sees, which is then copied over the folder.
    script = (
        'mkdir "$0.disk" && mount -t tmpfs -o size=$1 disk "$0.disk" && shift && cd "$0.disk" &&'
        'cp "$0"/* . && "$@"; status=$?; rm "$0"/*; cp -r "$0.disk/." "$0"; exit $status'
    )
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("needs a mount namespace of its own")
    size = str((len(EARLIER) + 1) * os.sysconf("SC_PAGE_SIZE"))
    status, message = fail(f"{out}.disk", *private, "sh", "-c", script, out, size)
    assert message.endswith("No space left on device" if status == 1 else "GB free")


def test_a_read_only_folder(fail, out):
    out.chmod(0o555)
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    status, message = fail(out, *as_a_user)
    out.chmod(0o755)
    assert status == 2
    assert message.endswith("is read-only")


@pytest.mark.parametrize("name", [name for name, call in CALLS.items() if call[-1] != "{out}"])
def test_a_missing_folder(lithify, rock, out, name):
    call = [str(word).format(rock=rock, out=out / "missing") for word in CALLS[name]]
    assert "missing does not exist" in lithify.refuses(*call)


def has_begun_to_write(process, folder):
    try:
        files = list(Path(f"/proc/{process.pid}/fd").iterdir())
        return any(file.readlink().parent == folder and file.stat().st_size > 1e6 for file in files)
    except FileNotFoundError:
        return False


@pytest.mark.parametrize(
    ("name", "stop"),
    [*((name, signal.SIGINT) for name in VOLUMES), ("v.mhd", signal.SIGKILL)],
)
def test_an_interruption(lithify, out, tmp_path, name, stop):
    if stop == signal.SIGKILL:
        try:
            os.close(os.open(out, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            pytest.skip("needs a file system with unnamed files")
    np.lib.format.open_memmap(tmp_path / "large.npy", "w+", "u1", (2000, 1000, 1000))
    command = [lithify.path, "convert", tmp_path / "large.npy", out / name, "--force"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not has_begun_to_write(process, out):
            time.sleep(0.001)
        process.send_signal(stop)
        assert process.wait() == (1 if stop == signal.SIGINT else -stop)


def handles_interruptions(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("SigCgt:")[1].split()[0], 16) >> (signal.SIGINT - 1) & 1


@pytest.mark.parametrize("name", ["generate", "pores", "compare"])
def test_an_interruption_before_writing(lithify, as_image, rock, out, name):
    large = as_image(np.tile(np.load(rock), (4, 8, 8)))
    call = [str(word).format(rock=large, out=out) for word in CALLS[name]]
    with subprocess.Popen([lithify.path, *call, "--force"], stderr=subprocess.PIPE) as process:
        while not handles_interruptions(process):
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].endswith(b"error: interrupted\n")
        assert process.returncode == 1
