"""aclprofInit to aclprofFinalize."""
import json

import pytest

from embedded import (ALREADY_RUN, FAILURE, INVALID_CONFIG, INVALID_FILE, INVALID_PARAM,
                      MODULES_UNSUPPORTED, OK, REPEATED_INIT, TASK_TIME, call_levels, captures,
                      launches, linked, tables)
from product import only, summary
from service import both_modes

READY = f"prof-init=out create={TASK_TIME}:255:0"


@both_modes
def test_each_window_holds_its_own_launches(site, mode):
    site.serve(mode)
    windows = " ".join(f"start launch={count} sync stop launch=9 sync" for count in range(1, 7))
    program = linked(site, f"open=0 launch=9 sync {READY} {windows} destroy prof-finalize children "
                           "exit-now")
    program.end()

    assert program.results("start") == program.results("stop") == [OK] * 6
    assert launches(program.output) == [1, 2, 3, 4, 5, 6]
    for number, capture in enumerate(captures(program.output), 1):
        assert capture.name.startswith(f"PROF_{number:06}_")
        assert {(row["Op Name"], row["OP Type"]) for row in summary(capture, "op_summary")} \
            == {("AddCustom", "AddCustom")}
    assert program.results("children") == [0]


@both_modes
def test_leases_last_from_start_to_stop(site, mode):
    site.serve(mode)
    program = linked(site, f"{READY} wait-stdin start wait-stdin open=0 launch=3 sync stop "
                           "wait-stdin prof-finalize").wait_for("create ->")
    assert site.device_state() == "free" and not program.output.exists()

    program.type().wait_for("start ->")
    assert "held by job 1" in site.job("say=ran", "--devices=0").end(75)
    site.job("say=ran", output=program.output).end(75)

    program.type().wait_for("stop -> 0")
    assert json.loads((program.capture / "collection.json").read_text())["finished"]
    assert site.device_state() == "free" and not site.running_channels()
    site.job("open=0 launch=1 sync", output=program.output).end()
    program.end()
    assert sorted(launches(program.output)) == [1, 3]


def test_start_is_refused_while_another_job_has_the_device(site):
    site.serve()
    holder = site.job("open=0 launch=1 sync say=ready wait-stdin").wait_for("ready")
    program = linked(site, f"open=0 {READY} start wait-stdin start launch=2 sync stop")
    program.wait_for("start ->")
    holder.end()
    program.end()

    assert program.results("start") == [ALREADY_RUN, OK]
    assert "job 1" in only(program.lines("ERROR"))
    assert launches(program.output) == [2]


@both_modes
def test_start_fails_if_a_channel_cannot_be_armed(site, mode):
    site.serve(mode)
    site.inject(0, "fail=prof_drv_start:4")
    program = linked(site, f"open=0 {READY} start wait-stdin start launch=2 sync stop")
    program.wait_for("start ->")
    site.inject(0, "clear")
    program.end()

    assert program.results("start") == [FAILURE, OK]
    assert "driver code 4" in program.lines("ERROR")[0]
    assert len(summary(captures(program.output)[-1], "op_summary")) == 2


def test_only_the_named_devices_are_taken(site):
    site.serve(devices=4)
    both = "use=0 launch=2 sync use=1 launch=3 sync"
    program = linked(site, f"open=0 open=1 prof-init=out create=2:255:1 start {both} wait-stdin "
                           f"stop start create=2:255:0 start {both} stop",
                     {"ASCEND_RT_VISIBLE_DEVICES": "2,3"}).wait_for("start ->")
    assert [device["state"] == "free" for device in site.status()["devices"]] \
        == [True, True, True, False]
    program.end()

    first, second = captures(program.output)
    assert [row["Device_id"] for row in summary(first, "op_summary")] == ["3"] * 3
    assert sorted(row["Device_id"] for row in summary(second, "op_summary")) == list("22333")


def test_bits_and_values_choose_the_data(site):
    work = "launch=2 ai-cpu=1 stamp=mark sync sleep=50"
    program = linked(site, f"open=0 prof-init=out create=0x800:2:0 start {work} stop set=3:100 "
                           f"set=8:cpu create=0x19f:2:0 start {work} stop prof-finalize")
    program.end()

    least, most = captures(program.output)
    assert {row["Input Shapes"] for row in summary(least, "op_summary")} == {"N/A"}
    assert not any("_bw" in column for column in summary(least, "op_summary")[0])
    assert call_levels(least) == {"node"}
    assert any("main_mem_read_bw" in column for column in summary(most, "op_summary")[0])
    assert call_levels(most) == {"acl", "runtime", "node"}
    assert tables(most) - tables(least) >= {"aicpu", "l2_cache", "msprof_tx", "hbm",
                                            "host_cpu_usage"}
    assert not program.lines("WARNING")


def test_markers_need_no_device(site):
    program = linked(site, "prof-init=out create=0x80:255 start stamp=alone stop prof-finalize")
    program.end()

    assert [row["message"] for row in summary(program.capture, "msprof_tx")] == ["alone"]


def test_start_alone_initialises_and_has_defaults(site):
    (site.path / "elsewhere").mkdir()
    program = linked(site, "set=16:out chdir=elsewhere open=1 start launch=2 sync stop prof-init=x")
    program.end()

    assert launches(program.output) == [2] and "acl" in call_levels(program.capture)
    assert any("_ratio" in column for column in program.operators[0])
    assert program.results("prof-init") == [REPEATED_INIT]


def test_calls_out_of_order(site):
    program = linked(site, f"misuse stop prof-finalize open=0 {READY} prof-init=again stop start "
                           "start create=0x800:255:0 start stop launch=4 sync prof-finalize "
                           "prof-init=again exit-now")
    program.end()

    assert program.results("misuse") == [0]
    assert program.results("prof-init") == [OK, REPEATED_INIT, OK]
    assert program.results("start") == [OK, OK, INVALID_CONFIG]
    assert program.results("stop") == [OK, OK, INVALID_CONFIG]
    assert program.results("prof-finalize") == [OK, OK]
    assert launches(program.output) == [4]


@pytest.mark.parametrize("steps, code, words", [
    ("create=2:255:8", 1, "no device 8"),
    ("create=2:255:1,1", 1, "named twice"),
    ("create=2:255", 1, "Name a device"),
    ("create=0:255:0 start", INVALID_PARAM, "data type"),
    ("create=0x800000002:255:0 start", MODULES_UNSUPPORTED, "ACL_PROF_AICORE_SHAPE"),
    ("create=0x400000000:255:0 start", MODULES_UNSUPPORTED, "ACL_PROF_API_STATS"),
    ("create=0x10002:255:0 start", MODULES_UNSUPPORTED, "0x10000"),
    ("create=6:9:0 start", INVALID_CONFIG, "aclprofAicoreMetrics"),
    ("set=16:/dev/null/out start", INVALID_FILE, "/dev/null/out"),
    ("set=3:0", INVALID_CONFIG, "ACL_PROF_SYS_HARDWARE_MEM_FREQ: invalid int value: 0"),
    ("set=7:50", INVALID_CONFIG, "ACL_PROF_DVPP_FREQ: this msprof does not collect"),
    ("set=2:1", INVALID_CONFIG, "2 is no aclprofConfigType"),
    ("set=15:PipeUtilization", INVALID_PARAM, "ACL_PROF_NTS_METRICS"),
])
def test_a_refusal_names_its_cause_and_changes_nothing(site, steps, code, words):
    program = linked(site, f"open=0 prof-init=out {steps} set=16:out create=2:255:0 start launch=1 "
                           "sync")
    program.end()

    assert code in program.results(steps.split()[-1].split("=")[0])
    assert words in only(program.lines("ERROR"))
    assert launches(program.output) == [1]
