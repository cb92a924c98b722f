"""The import hook in Pythons that have no PyTorch, or something else of that name."""
import os
import subprocess
import sys

import pytest

from product import BUILD, TIMEOUT, msprof

HOOK = BUILD / "lib" / "msprof" / "python"
STATE = ("import sys; print(sys.path, getattr(sys.modules.get('sitecustomize'), '__file__', None),"
         " sorted(name for name in sys.modules if 'msprof' not in name))")


def python(script, *path):
    done = subprocess.run([sys.executable, "-B", "-c", script], text=True, timeout=TIMEOUT,
                          env={**os.environ, "PYTHONPATH": ":".join(map(str, path))},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.returncode, done.stdout


@pytest.mark.parametrize("theirs", [None, "print('theirs ran')", "import no_such_module"])
def test_python_starts_as_it_would_without_the_hook(tmp_path, theirs):
    if theirs:
        (tmp_path / "sitecustomize.py").write_text(theirs)
    assert python(STATE, HOOK, tmp_path) == python(STATE, tmp_path)


@pytest.mark.parametrize("source", ["print('mine')", "raise SystemExit(3)"])
def test_another_module_called_torch_is_left_alone(tmp_path, source):
    (tmp_path / "torch.py").write_text(source)
    script = "import importlib.util as u; print(type(u.find_spec('torch').loader)); import torch"
    assert python(script, HOOK, tmp_path) == python(script, tmp_path)


def test_hook_goes_before_a_sitecustomize_that_a_wrapper_put_first(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('theirs ran')")
    (tmp_path / "torch.py").write_text("import _ctypes as _C")
    console = msprof(f"--output={tmp_path}/out", "env", f"PYTHONPATH={tmp_path}", sys.executable,
                     "-c", "import torch; print('survived')", status=None)
    assert "theirs ran" in console and "survived" in console
    assert "PyTorch operators are not recorded: it lacks the RecordFunction interface" in console


def test_framework_off_leaves_python_alone(tmp_path):
    script = "import sys; print('hooked:', 'msprof_torch_hook' in sys.modules)"
    for setting, hooked in (("auto", True), ("off", False)):
        assert f"hooked: {hooked}" in msprof(f"--output={tmp_path}", f"--framework={setting}",
                                             sys.executable, "-c", script, status=None)
