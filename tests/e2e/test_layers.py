"""The lint that holds #include lines to docs/architecture.md."""
import subprocess
import sys

import pytest

from product import ROOT


@pytest.mark.parametrize("uses, included, fault", [
    ("", "common/log.h", None),
    ("`hal/hal.h`", "hal/hal.h", None),
    ("", "hal/hal.h", "proto/a.c includes hal/hal.h, which proto/ may not use"),
    ("", "../hal/hal.h", "proto/a.c includes hal/hal.h"),
    ("`hal/`", "hal/sim/core.h", "which proto/ may not use"),
    ("`hal/`", "common/log.h", "proto/ does not use hal/"),
    ("`daemon/`", "daemon/job.h", "there is a cycle among proto/, daemon/"),
])
def test_layers(tmp_path, uses, included, fault):
    table = {"common/": "", "hal/": "", "hal/sim/": "", "proto/": uses, "daemon/": "`proto/`"}
    for folder in [*table, "docs"]:
        (tmp_path / folder).mkdir()
    (tmp_path / "docs/architecture.md").write_text(
        "".join(f"| `{folder}` | a job | {used} |\n" for folder, used in table.items()))
    (tmp_path / "daemon/a.c").write_text('#include "proto/frame.h"\n')
    (tmp_path / "proto/a.c").write_text(f'#include "{included}"\n')
    done = subprocess.run([sys.executable, "-B", ROOT / "etc/check_layers.py", tmp_path],
                          capture_output=True, text=True)
    assert done.returncode == bool(fault) and (fault or "") in done.stderr, done.stderr
