import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("product", "service", "wire")

from product import BUILD  # noqa: E402
from service import Site  # noqa: E402

# A test talks to its own daemon or a private one, whatever the developer's shell names.
for variable in ("PROFD_SOCKET", "PROFD_CONFIG", "ASCEND_RT_VISIBLE_DEVICES", "ASCEND_WORK_PATH"):
    os.environ.pop(variable, None)


def public_directory():
    path = Path(tempfile.mkdtemp(prefix="msprof-test-"))
    path.chmod(0o1777)
    return path


@pytest.fixture(scope="session")
def tree():
    """The built tree, moved to where other users can run it, under a name with a space."""
    root = public_directory()
    moved = root / "moved tree"
    for part in ("bin", "lib", "examples"):
        shutil.copytree(BUILD / part, moved / part, symlinks=True)
    (moved / "tests").mkdir()
    shutil.copy(BUILD / "tests/workload", moved / "tests")
    for path in (moved, *moved.rglob("*")):
        path.chmod(path.stat().st_mode | 0o555)
    yield moved
    shutil.rmtree(root)


@pytest.fixture
def site(tree):
    site = Site(tree, public_directory())
    yield site
    try:
        site.close()
    finally:
        shutil.rmtree(site.path)
