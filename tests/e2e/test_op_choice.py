"""The command line of `msprof op`: which launches it measures, and where their results go."""
import re
import shlex

import pytest

from product import msprof, only
from tuning import QUICK, OpJob, finished, rows, script

STEPS = "accumulate [a add_uneven [b polynomial ] accumulate ] [c add_marked ] add_uneven"
KERNELS = [step for step in STEPS.split() if step[0] not in "[]"]


@pytest.mark.parametrize("options, launches", [
    ("", [1]),
    ("--launch-count=3 --launch-skip-before-match=4", [5, 6]),
    ("--kernel-name=add", [2]),
    ("--kernel-name=poly|*marked|uneven --launch-count=9", [3, 5]),
    ("--kernel-name=acc --launch-skip-before-match=3", [4]),
    ("--mstx=on --launch-count=9", [2, 3, 4, 5]),
    ("--mstx=on --mstx-include=b|c|aa --launch-count=9", [3, 5]),
    ("--launch-skip-before-match=2 --mstx=on --kernel-name=add --launch-count=9", [5]),
])
def test_the_filters_and_their_order(site, options, launches):
    job = finished(site, STEPS, *QUICK, *options.split())
    assert job.measured == [(KERNELS[number - 1], number) for number in launches]
    assert len(job.places) == len(launches)


def test_when_nothing_matches_the_kernels_seen_are_listed(site):
    job = finished(site, STEPS, "--kernel-name=matmul", "--launch-skip-before-match=1", "--mstx=on",
                   status=255)
    assert "passed over 1, 1 lay outside the chosen mstx ranges, and 4 had another" in job.console
    assert "accumulate (2 launches)" in job.console and "polynomial (1 launch)" in job.console
    assert not list(job.output.iterdir())
    assert "launched none" in finished(site, ["true"], status=255).console


def test_the_tree_is_flattened_as_far_as_it_can_be(site):
    one_device = finished(site, "device=1 accumulate polynomial accumulate", "--launch-count=3",
                          *QUICK)
    assert one_device.places == ["accumulate/0", "accumulate/1", "polynomial/0"]
    assert re.fullmatch(r"OpBasicInfo_\d{17}\.csv",
                        only(one_device.root.glob("polynomial/0/*.csv")).name)
    two = finished(site, "accumulate device=1 polynomial accumulate", *QUICK)
    assert two.places == ["device0/accumulate/0", "device1/polynomial/0"]
    assert {path.name for path in two.root.iterdir()} == {"device0", "device1"}


def test_application_replay_keeps_devices_and_launches_apart(site):
    job = finished(site, "accumulate:2 accumulate:4 device=1 accumulate:8 polynomial:1",
                   "--replay-mode=application", "--launch-count=2", "--aic-metrics=Memory")
    assert [len(rows(job.root / place, "Memory")) for place in job.places] == [2, 4, 8, 1]
    assert "[WARN" not in job.console


def test_kill_ends_the_application_after_the_last_launch(site):
    job = finished(site, "accumulate say=between accumulate say=after", "--kill=on",
                   "--launch-count=2", *QUICK)
    assert "between" in job.console and "after\n" not in job.console and len(job.places) == 2


def test_kill_waits_for_every_device_in_use(site):
    job = finished(site, [site.tree / "examples/matmul_all_reduce"], "--kill=on", *QUICK)
    assert "ranks match" not in job.console and len(job.places) == 2


def test_the_single_operator_call(site):
    job = finished(site, "aclnn z", "--aic-metrics=Memory")
    assert "z is [3.0]" in job.console
    assert sum(float(row["UB_to_GM_datas(KB)"]) for row in rows(job.root, "Memory")) == 64


def test_child_processes_are_measured_each_by_itself(site):
    forked = finished(site, "fork accumulate z", *QUICK)
    assert len({rows(forked.root / place, "OpBasicInfo")[0]["Pid"] for place in forked.places}) == 2
    command = shlex.join(map(str, script(site, "accumulate z")))
    shell = finished(site, ["sh", "-c", f"{command} && {command}"], *QUICK)
    assert shell.places == ["accumulate/0", "accumulate/1"]


def test_kernels_of_the_ai_cpus_are_not_counted(site):
    job = finished(site, site.workload("open=0 ai-cpu=2 launch=1 sync"), *QUICK)
    assert job.measured == [("AddCustom", 1)]


def test_the_alias_and_a_program_in_the_working_directory(site):
    (site.path / "main").symlink_to(site.tree / "examples/add")
    job = site.start([site.tree / "bin/msopprof", "--sim", *QUICK,
                      "--application=main --launches=2"], OpJob)
    job.output = site.path
    assert "launches: 2" in job.end() and job.places == ["."]
    assert f"Other users can write to {site.path}," in job.console


def test_an_application_that_launches_differently_in_a_later_run_loses_those_passes(site):
    job = finished(site, f"runs={site.path}/runs accumulate:8 accumulate:4",
                   "--replay-mode=application", "--aic-metrics=ResourceConflictRatio,MemoryUB")
    assert "launched accumulate differently" in job.console
    assert (site.path / "runs").read_text() == "run\n" * 2
    assert rows(job.root, "ResourceConflictRatio")[0]["aiv_vec_wait_ratio"] == "NA"


@pytest.mark.parametrize("words, cause", [
    ("", "Nothing to measure"),
    ("--config=a.json true", "Give only one"),
    ("--config=a.json --kernel-name=a", "the file names the kernel"),
    ("--launch-count=0 true", "1-5000"), ("--launch-count=5001 true", "1-5000"),
    ("--launch-skip-before-match=1001 true", "0-1000"), ("--warm-up=501 true", "0-500"),
    ("--kernel-name=a-b true", "A-Z"), ("--kernel-name=a|| true", "A-Z"),
    (f"--kernel-name={'a' * 1025} true", "1024"),
    ("--mstx-include=a true", "needs --mstx=on"), ("--mstx=on --mstx-include=a* true", "A-Z"),
    ("--aic-metrics=Memory,PMSampling true", "'MemoryDetail'"),
    ("--replay-mode=range true", "needs --mstx=on"),
    ("--replay-mode=range --mstx=on --kill=on true", "--kill=on"),
    ("--replay-mode=range --mstx=on --aic-metrics=Source true", "MemoryDetail or Source"),
    ("--replay-mode=range --mstx=on --aic-metrics=MemoryDetail true", "MemoryDetail or Source"),
    ("--replay-mode=application --aic-metrics=TimelineDetail true", "--replay-mode=kernel"),
    ("--core-id=0|50 true", "0-49"), ("--timeout=1 true", "Unrecognized option --timeout"),
    ("--export=x --warm-up=1", "forbidden with --export"),
    ("--sim ./absent", "Cannot run the application"),
    ("--sim --output=/proc/none true", "Cannot write results"),
], ids=lambda value: value[:40])
def test_a_bad_command_line_gets_one_line(tmp_path, words, cause):
    line = only(msprof("op", *words.split(), status=255, cwd=tmp_path).splitlines())
    assert line.startswith("[ERROR]") and cause in line
    assert not list(tmp_path.iterdir())
