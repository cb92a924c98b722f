"""The captures in ../shared/corpus, as test parameters; a test is skipped where there are none."""
import subprocess

import pytest

from product import SHARED


def cases(*patterns):
    found = [path for pattern in patterns
             for path in sorted(SHARED.glob(f"corpus/{pattern}.tar.xz"))]
    return [pytest.param(path, id=path.name.split(".")[0]) for path in found] or [
        pytest.param(None, marks=pytest.mark.skip(reason="there is no ../shared/corpus"))]


def unpack(case, target):
    """Returns the directory of the raw files."""
    target.mkdir(exist_ok=True)
    subprocess.run(["tar", "-xJf", case, "-C", target, "--no-same-owner"], check=True)
    return target / "raw"
