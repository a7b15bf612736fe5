"""What the benchmarks share: finding the program and the data, timing, and printing ratios."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

BUILD = Path(__file__).parent.parent / "build"
PROGRAM = BUILD / "bin/lithify"


def shared_folder() -> Path | None:
    """The folder with real rock images, if LITHIFY_TEST_DATA names one."""
    folder = os.environ.get("LITHIFY_TEST_DATA")
    return Path(folder) if folder else None


def run(*command: object) -> str:
    """Runs a program, which must succeed, and returns its standard output."""
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def lithify(*arguments: object) -> dict[str, Any]:
    """Runs a command and returns its --json object."""
    return dict(json.loads(run(PROGRAM, *arguments, "--json")))


def run_measured(*arguments: object) -> tuple[float, int, dict[str, Any]]:
    """Runs a command once, and returns its seconds, its peak bytes and its --json object."""
    words = [str(word) for word in (PROGRAM, *arguments, "--json")]
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(words, stdout=output, stderr=subprocess.DEVNULL)
        # The peak that the system reports at exit would include this script's.
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = 1024 * int(found[1]) if found else peak
            time.sleep(0.002)
        seconds = time.perf_counter() - start
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, words)
        output.seek(0)
        return seconds, peak, json.load(output)


def best_seconds(action: Callable[[], object], budget: float = 0.3) -> float:
    """The shortest of as many runs as start within `budget` seconds."""
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def print_heading(title: str) -> None:
    print(f"\n{title}\n{'':22}{'Lithify':>13}{'Peer':>13}{'Ratio':>9}")


def print_ratio(name: str, seconds: float, peer_seconds: float, peer: str) -> None:
    times = f"{1000 * seconds:10.3f} ms{1000 * peer_seconds:10.3f} ms"
    print(f"{name:22}{times}{peer_seconds / seconds:8.1f}x  {peer}", flush=True)
