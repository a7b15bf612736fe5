"""A plugin that tests the program in build/sanitize: `python -m pytest -p tests.sanitized`."""

import re
import sys
from pathlib import Path

import pytest

PROGRAM = Path(__file__).parent.parent / "build/sanitize/bin/lithify"

LEFT_OUT = {
    r"ulimit -[vd]": "AddressSanitizer cannot start under a limit on addresses",
    r"/lithify (train|generate|reconstruct|score)\b": "synthesis is not run under the sanitizers",
}


def skip_what_is_left_out(event, details):
    if event == "subprocess.Popen":
        command = " ".join(map(str, details[1]))
        for pattern, reason in LEFT_OUT.items():
            if re.search(pattern, command):
                pytest.skip(reason)


@pytest.fixture(scope="session", autouse=True)
def sanitized_program(lithify):
    type(lithify).path = PROGRAM
    sys.addaudithook(skip_what_is_left_out)
