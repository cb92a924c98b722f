"""The check for the first real card, tried on the software device."""
import os
import subprocess

from product import BUILD, TIMEOUT


def check(tmp_path, **env):
    done = subprocess.run([BUILD / "tools/hardware/check.py", "--sim", "--device=1"], text=True,
                          env={**os.environ, "TMPDIR": str(tmp_path), **env}, timeout=TIMEOUT,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.returncode, done.stdout


def test_both_modes_pass(tmp_path):
    status, text = check(tmp_path)
    assert status == 0 and "SIMULATED" in text and "FAIL" not in text, text
    for mode in ("process", "daemon "):
        assert f"PASS {mode} acl   status 0, 1000 rows of 1000, 1000 with a time" in text
        assert f"PASS {mode} op " in text


def test_a_card_without_records_fails(tmp_path):
    machine = tmp_path / "machine"
    simctl = BUILD / "lib/msprof/sim/bin/simctl"
    subprocess.run([simctl, machine, "create", "2"], check=True)
    subprocess.run([simctl, machine, "all", "mute=50"], check=True)
    status, text = check(tmp_path, MSPROF_SIM_MACHINE=str(machine))
    assert status == 1 and "FAIL process acl   status 65" in text, text
    assert "task_channels=process does not work here." in text
