"""Runs the fuzz targets, one on each core. Inputs and logs stay in build/sanitize/fuzz."""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import SEEDS

BUILD = Path(__file__).resolve().parents[2] / "build/sanitize"
PROGRAM = BUILD / "bin/fuzz"


def fuzz(name, seconds):
    """Returns whether the target ran without a finding."""
    folder = BUILD / "fuzz" / name
    for part in "corpus", "seeds":
        (folder / part).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[name]()):
        (folder / f"seeds/{number}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())
    length = f"-max_total_time={seconds}" if seconds else "-runs=0"
    command = [PROGRAM, f"--target={name}", length, "-timeout=20", "corpus", "seeds"]
    with (folder / "log").open("w") as log:
        status = subprocess.run(command, cwd=folder, stderr=log, check=False).returncode
    text = (folder / "log").read_text(errors="replace")
    if status == 0:
        runs, edges = re.findall(r"#(\d+)\s+DONE\s+cov: (\d+)", text)[-1]
        print(f"{name}: no finding in {int(runs):,} runs that reach {edges} edges", flush=True)
    else:
        print(f"{text[-6000:]}\n{name}: FAILED; the input and the log are in {folder}", flush=True)
    return status == 0


def main():
    names = subprocess.run([PROGRAM], capture_output=True, text=True, check=True).stdout.split()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=180, help="each; 0 only tries known inputs")
    parser.add_argument("targets", nargs="*", choices=names)
    options = parser.parse_args()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda name: fuzz(name, options.seconds), options.targets or names))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
