import os

import pytest

pytest.register_assert_rewrite("crowd", "embedded", "product", "service", "wire")

from service import moved_tree, temporary_site  # noqa: E402

# A test talks to its own daemon or a private one, whatever the developer's shell names.
for variable in ("PROFD_SOCKET", "PROFD_CONFIG", "ASCEND_RT_VISIBLE_DEVICES", "ASCEND_WORK_PATH"):
    os.environ.pop(variable, None)


@pytest.fixture(scope="session")
def tree():
    with moved_tree() as path:
        yield path


@pytest.fixture
def site(tree):
    with temporary_site(tree) as made:
        yield made
