"""Results appear whole or not at all, replace only our own, and leave the raw files alone."""
import os
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

import full_capture
from product import MSPROF, TIMEOUT, only, summary
from results import TEXT, contents, error_line, export, table

THEIRS = ["msprof_20240101000000.db", f"{TEXT}/msprof_20240101000000.json",
          f"{TEXT}/op_summary_20240101000000.csv", f"{TEXT}/msprof_slice_0_20240101000001.json"]
NOBODY = 65534


@pytest.fixture
def path(tmp_path):
    return full_capture.everything().write(tmp_path)


def export_in_zone(path, hours, *options):
    """Results are named after the local time, so each zone gives other names."""
    return export(path, *options, env={"TZ": f"UTC{hours:+}"})


def results(path):
    return {name: data for name, data in contents(path).items()
            if not name.startswith(("host/", "device_0/"))}


def test_raw_files_do_not_change(path):
    before = contents(path)
    export(path, "--formats=csv,timeline,db,perfetto")
    assert before.items() <= contents(path).items()


@pytest.mark.parametrize("second_zone", [0, 1])
def test_a_repeated_export_replaces_ours(path, second_zone):
    export_in_zone(path, 0)
    count = len(results(path))
    assert "moved" not in export_in_zone(path, second_zone)
    assert len(results(path)) == count and len(summary(path, "op_summary")) == 5


def test_an_export_of_one_format_keeps_the_others(path):
    export_in_zone(path, 0)
    database, earlier = only(path.glob("*.db")), only(path.glob(f"{TEXT}/op_summary*"))
    export_in_zone(path, 1, "--formats=csv")
    assert database.exists() and not earlier.exists()
    export_in_zone(path, 2)
    assert not database.exists() and not (path / "archive").exists()


def test_the_vendors_results_are_archived_and_other_files_stay(path):
    mine = [f"{TEXT}/README.txt", f"{TEXT}/op_summary_edited.csv", "notes.db"]
    (path / TEXT).mkdir()
    for name in THEIRS + mine:
        (path / name).write_text(name)
    assert "moved to" in export(path)
    assert sorted(contents(path / "archive").values()) == sorted(map(str.encode, THEIRS))
    assert not any((path / name).exists() for name in THEIRS)
    assert all((path / name).read_text() == name for name in mine)


def test_without_our_list_nothing_is_deleted(path):
    export_in_zone(path, 0)
    (path / "exports.json").write_text("{")
    earlier = [data for name, data in results(path).items() if name.endswith((".csv", ".db"))]
    export_in_zone(path, 1)
    assert set(earlier) <= set(contents(path / "archive").values())


@pytest.mark.parametrize("options, part", [
    (["--time-range=:5ms"], "window_start_0.005s"),
    (["--model-id=4294967295", "--iteration-id=1"], "model_4294967295_iteration_1")])
def test_a_part_never_replaces_the_whole(path, options, part):
    export_in_zone(path, 0)
    whole = results(path)
    assert str(path / part) in export_in_zone(path, 1, *options)
    assert whole.items() <= results(path).items()
    assert [row["Op Name"] for row in summary(path / part, "op_summary")] == ["add"]


def test_the_whole_replaces_all_of_a_part(path):
    export_in_zone(path, 0, "--time-range=:5ms")
    export_in_zone(path, 1, "--formats=csv")
    assert len(summary(path, "op_summary")) == 5 and not list(path.glob("*.db"))


@pytest.mark.parametrize("limit", [100, 3000, 20000, 200000])
def test_a_failed_write_leaves_the_earlier_results(path, limit):
    export_in_zone(path, 1)
    before = contents(path)
    console = export(path, status=255,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert "Make room" in error_line(console)
    assert contents(path) == before


def test_a_full_disk_is_named_and_leaves_nothing(path, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    script = ('mount -t tmpfs -o size=600k none "$1" && cp -r "$2" "$1/PROF" || exit 9;'
              '"$3" --export=on --output="$1"; echo status $?; ls -A "$1/PROF"')
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script, "sh", disk, path, MSPROF],
                          capture_output=True, text=True, timeout=TIMEOUT)
    if done.returncode:
        pytest.skip(f"cannot mount a small file system: {done.stderr}")
    assert "No space left on device" in error_line(done.stdout)
    assert done.stdout.splitlines()[-3:] == ["status 255", "device_0", "host"]


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
@pytest.mark.parametrize("call, nth", [("write", 4), ("pwrite64", 2), ("linkat", 9), ("rename", 1),
                                       ("rename", 2), ("rename", 12), ("unlink", 5)])
def test_a_kill_leaves_only_whole_files_and_the_next_export_tidies_up(path, call, nth):
    def sizes():
        return {(name.rpartition("_")[0], name.rpartition(".")[2], len(data))
                for name, data in results(path).items() if "_2" in name}

    export_in_zone(path, 1)
    whole, count = sizes(), len(results(path))
    calls = f"/^{call}(at2?)?$"
    done = subprocess.run(["strace", "-f", "-o", os.devnull, "-e", f"trace={calls}", "-e",
                           f"inject={calls}:signal=KILL:when={nth}", MSPROF, "--export=on",
                           f"--output={path}"], capture_output=True, text=True, timeout=TIMEOUT)
    if "ptrace" in done.stderr.lower():
        pytest.skip(f"cannot trace here: {done.stderr}")
    assert done.returncode == -signal.SIGKILL
    assert sizes() == whole
    export_in_zone(path, 2)
    assert len(results(path)) == count and table(path, "PRAGMA integrity_check") == [("ok",)]


def test_exports_at_the_same_time_leave_one_set(path):
    processes = [subprocess.Popen([MSPROF, "--export=on", f"--output={path}"],
                                  env={**os.environ, "TZ": f"UTC+{n}"}, stdout=subprocess.DEVNULL)
                 for n in range(4)]
    assert [process.wait(TIMEOUT) for process in processes] == [0] * 4
    assert len(summary(path, "op_summary")) == 5 and not (path / "archive").exists()


def test_an_unwritable_capture_gets_one_line():
    with tempfile.TemporaryDirectory() as directory:
        os.chmod(directory, 0o755)
        path = full_capture.kernels_only().write(Path(directory))
        path.chmod(0o555)
        program = shutil.copy(MSPROF, directory)
        console = export(path, status=255, executable=program,
                         user=NOBODY if os.geteuid() == 0 else None)
    assert "Make it writable, or export a copy" in error_line(console)
