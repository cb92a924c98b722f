import os
import signal

import pytest

pytest.register_assert_rewrite("crowd", "embedded", "product", "service", "wire")

from service import moved_tree, temporary_site  # noqa: E402

# A test talks to its own daemon or a private one, whatever the developer's shell names.
for variable in ("PROFD_SOCKET", "PROFD_CONFIG", "ASCEND_RT_VISIBLE_DEVICES", "ASCEND_WORK_PATH"):
    os.environ.pop(variable, None)

# A shell starts background jobs with SIGINT ignored, and the tests' processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# When the thread-local data of a dlopened library lies 16 bytes into a page, the sanitizer takes
# it for an old glibc's, reads its bounds from a header that is not there, and fails at exit.
if os.environ.get("MSPROF_SANITIZE"):
    os.environ["ASAN_OPTIONS"] = "intercept_tls_get_addr=0:" + os.environ.get("ASAN_OPTIONS", "")


@pytest.fixture(scope="session")
def tree():
    with moved_tree() as path:
        yield path


@pytest.fixture
def site(tree):
    with temporary_site(tree) as made:
        yield made
