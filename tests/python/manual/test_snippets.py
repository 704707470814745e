"""Runs the sh, python and cpp blocks of the tutorials and of the library's guides, in order, as a reader would."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
GUIDES = [ROOT / "docs" / f"{name}.md" for name in ("python", "steering", "schedulers", "own-channel")]

# Without a GPU, the driver check ends with status 77. A stored recording then stands in for the one that it would make.
SHELL = """set -euo pipefail
ltemimo() {
  local status=0
  command ltemimo "$@" || status=$?
  [[ $status == 77 && ${LTEMIMO_REQUIRE_GPU:-} != 1 ]] || return $status
  [[ $2 != record ]] || cp tests/driver_check/recordings/"${5:+program/}"healthy-1.json "$4"
}
"""


@pytest.mark.parametrize(
    "page", [*sorted((ROOT / "docs" / "tutorials").glob("*.md")), *GUIDES], ids=lambda page: page.stem
)
def test_page(page, tmp_path, monkeypatch):
    for folder in ("scenarios", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```(sh|python|cpp)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    assert blocks
    names = {"__name__": "__main__"}
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page, "exec"), names)
        elif language == "sh":
            subprocess.run(["bash", "-c", SHELL + code], check=True)
        else:
            build = os.environ["LTEMIMO_BUILD"]
            flags = ["-std=c++20", "-Wall", "-Werror", f"-I{ROOT}/include", f"-L{build}", f"-Wl,-rpath,{build}"]
            subprocess.run(["c++", *flags, "-x", "c++", "-", "-lltemimo"], input=code, text=True, check=True)
            subprocess.run(["./a.out"], check=True)
