"""Fixtures for the tests that drive the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


class Program:
    """Runs `lithify`. Calling it expects success and returns the --json object."""

    path = ROOT / "build/bin/lithify"

    def run(self, *arguments):
        command = [self.path, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def __call__(self, *arguments):
        result = self.run(*arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def refuses(self, *arguments):
        """Expects status 2 with one error message, and returns that message."""
        result = self.run(*arguments)
        assert result.returncode == 2, result.stderr
        assert result.stdout == ""
        (message,) = [line for line in result.stderr.splitlines() if line.startswith("error: ")]
        return message


@pytest.fixture(scope="session")
def lithify():
    return Program()


@pytest.fixture(scope="session")
def shared():
    """The folder with data/, oracles/ and formats/."""
    folder = os.environ.get("LITHIFY_TEST_DATA")
    if not folder:
        pytest.skip("needs real rock images: set LITHIFY_TEST_DATA")
    return Path(folder).resolve()
