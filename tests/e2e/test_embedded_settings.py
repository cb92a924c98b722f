"""Jobs that acl.json, PROFILING_MODE or the graph engine's options ask for."""
import json
import re
import shutil
import sys

import pytest

from embedded import acl_json, call_levels, environment, launches, linked, preloaded, start, tables
from product import capture_in, only, summary
from service import SHORT, both_modes


def raw_files(capture):
    return {str(path.relative_to(capture)) for part in ("host", "device_0")
            for path in (capture / part).rglob("*")}


@both_modes
def test_acl_json_gives_the_command_lines_directory(site, mode):
    site.serve(mode)
    program = preloaded(site, f"{acl_json(site)} {SHORT} say=after")
    console = program.end()
    job = site.job(SHORT, "--runtime-api=on")
    job.end()

    assert re.fullmatch(rf"PROF_000001_\d{{17}}_{program.pid:08}[A-R]{{8}}", program.capture.name)
    assert launches(program.output) == [5] and program.verdict["task_channels"] == mode
    assert raw_files(program.capture) == raw_files(job.capture)
    assert tables(program.capture) == tables(job.capture)
    assert program.operators[0].keys() == job.operators[0].keys()
    assert {row["API Name"] for row in summary(program.capture, "api_statistic")} \
        == {row["API Name"] for row in summary(job.capture, "api_statistic")}
    assert console.index(f"Data is saved in {program.capture}") < console.index("after")
    assert f"{site.tree}/tests/workload config=acl.json open=0" in site.history()[1]["command"]


def test_keys_choose_the_data_without_any_daemon(site):
    config = acl_json(site, aic_metrics="MemoryUB", ascendcl="off", aicpu="on", l2="on",
                      hccl="on", msproftx="on", sys_hardware_mem_freq=100, llc_profiling="write",
                      host_sys="mem", storage_limit="200MB", task_tsfw="off", optype="")
    program = linked(site, f"{config} open=0 launch=3 ai-cpu=2 stamp=here sync sleep=100 finalize")
    program.end()

    assert not program.lines("WARNING") and program.verdict["complete"]
    assert any("ub_read_bw" in column for column in program.operators[0])
    assert call_levels(program.capture) == {"runtime", "node"}
    assert len(summary(program.capture, "aicpu")) == 2
    assert tables(program.capture) >= {"l2_cache", "hbm", "host_mem_usage"}
    assert [row["message"] for row in summary(program.capture, "msprof_tx")] == ["here"]
    assert {row["Mode"] for row in summary(program.capture, "llc_read_write")} == {"write"}


@pytest.mark.parametrize("section, words", [
    ('{"switch": "on", "task_tim": "on"}', ['key "task_tim"', "no such key"]),
    ('{"switch": "off", "fp_point": ""}', ['key "fp_point"', "no such key"]),
    ('{"switch": true}', ['key "switch"', "a text is expected"]),
    ('{"switch": "yes"}', ['key "switch"', '"on" or "off"']),
    ('{"switch": "on", "l2": "on", "l2": "off"}', ['key "l2"', "twice"]),
    ('{"switch": "on", "l2": ""}', ['key "l2"', "empty"]),
    ('{"switch": "on", "output": ["a"]}', ['key "output"', "a text is expected"]),
    ('{"switch": "on", "task_time": "l9"}', ['key "task_time"', "l9", "'l0'"]),
    ('{"switch": "on", "aic_metrics": "Pipes"}', ['key "aic_metrics"', "Pipes"]),
    ('{"switch": "on", "storage_limit": "5MB"}', ['key "storage_limit"', "200MB"]),
    ('{"switch": "on", "sys_io_sampling_freq": "50"}', ['key "sys_io_sampling_freq"', "number"]),
    ('{"switch": "on", "sys_io_sampling_freq": 2.5}', ['key "sys_io_sampling_freq"', "1-100"]),
    ('{"switch": "on", "dvpp_freq": 50}', ['key "dvpp_freq"', "does not collect DVPP"]),
    ('{"switch": "on", "a\\n[INFO] b": "on"}', ['key "a\\x0a[INFO] b"']),
    ('"on"', ["must be a JSON object"]),
])
def test_a_wrong_section_fails_acl_init_and_names_the_key(site, section, words):
    (site.path / "acl.json").write_text(f'{{"profiler": {section}}}')
    program = linked(site, f"config=acl.json {SHORT}", {"ASCEND_WORK_PATH": "work"})

    assert "100000" in program.end(1)
    line = only(program.lines("ERROR"))
    assert all(word in line for word in ["acl.json", *words]) and "--" not in line, line
    assert not (site.path / "work").exists()


@pytest.mark.parametrize("section, warnings", [
    ({"switch": "off", "dvpp_freq": 50}, 0), ({}, 0), ({"output": "out"}, 1)])
def test_without_the_switch_nothing_starts(site, section, warnings):
    (site.path / "acl.json").write_text(json.dumps({"profiler": section}))
    program = linked(site, f"config=acl.json {SHORT}", {"ASCEND_WORK_PATH": "work"})

    assert len(program.end().splitlines()) == len(program.lines("WARNING")) == warnings
    assert not list(site.path.rglob("PROF_*"))


def test_windows_files_read_the_same(site):
    text = json.dumps({"profiler": {"switch": "on", "output": "résultat", "task_time": "l0"},
                       "dump": {"dump_op_switch": "on"}}, indent="\t", ensure_ascii=False)
    (site.path / "acl.json").write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    assert "Dump is on" in linked(site, f"config=acl.json {SHORT}").end()
    linked(site, SHORT, {"PROFILING_MODE": "true\r",
                         "PROFILING_OPTIONS": '\ufeff{\r\n "output" : "out"\r\n}\r'}).end()

    assert launches(site.path / "résultat") == launches(site.path / "out") == [5]


def test_where_results_go(site):
    beside = site.path / "50%p/tests"
    beside.mkdir(parents=True)
    (beside.parent / "lib").symlink_to(site.tree / "lib")
    program = shutil.copy(site.tree / "tests/self_profiling", beside)

    def run(output, **env):
        return start(site, [program, acl_json(site, output=output), *SHORT.split()], env)

    named = run("rank%q{RANK_ID}/%p", RANK_ID="3")
    named.end()
    assert launches(site.path / f"rank3/{named.pid}") == [5]
    run("", ASCEND_WORK_PATH="work").end()
    assert launches(site.path / "work/profiling_data") == [5]
    run("").end()
    assert f"Not a directory. Choose another output. This time they go to {beside}." \
        in run("acl.json/below").end()
    assert launches(beside) == [5, 5]


def test_profiling_mode_has_its_own_defaults(site):
    plain = preloaded(site, [site.tree / "examples/add", "--launches=4"], environment())
    plain.end()
    assert launches(plain.output) == [4] and "runtime" not in call_levels(plain.capture)
    assert not any("_ratio" in column for column in plain.operators[0])

    preloaded(site, "open=0 graph=3 sync finalize", {"PROFILING_MODE": "true"}).end()
    capture = capture_in(site.path)
    assert any("_ratio" in column for column in summary(capture, "op_summary")[0])
    assert len(summary(capture, "step_trace")) == len(summary(capture, "aicpu")) == 3


def test_the_usual_training_options(site):
    program = preloaded(site, "open=0 graph=2 sync finalize", environment(
        training_trace="on", task_time="l0", task_trace="on", fp_point="", bp_point="",
        aic_metrics="Memory"))
    program.end()

    assert len(summary(program.capture, "step_trace")) == 2
    assert {row["Input Shapes"] for row in program.operators} == {"N/A"}
    assert any("main_mem_read_bw" in column for column in program.operators[0])


@pytest.mark.parametrize("options, words", [
    ('{"output": "out",}', "PROFILING_OPTIONS, line 1, column"),
    ('{"switch": "on"}', 'PROFILING_OPTIONS, key "switch": there is no such key'),
    ('{"task_block": "all"}', 'key "task_block": this msprof does not collect'),
    ('{"task_time": "off", "training_trace": "on"}', 'key "training_trace"'),
])
def test_wrong_profiling_options(site, options, words):
    program = linked(site, SHORT, {"PROFILING_MODE": "true", "PROFILING_OPTIONS": options})

    assert "runs on, unprofiled" in program.end() and not list(site.path.rglob("PROF_*"))
    assert words in only(program.lines("ERROR"))
    program = linked(site, [f"graph-options={options}"])
    assert "graph-options -> -1" in program.end()


@pytest.mark.parametrize("mode, warnings", [("false", 0), ("", 0), ("on", 1)])
def test_other_modes_start_nothing(site, mode, warnings):
    program = linked(site, SHORT, {**environment(), "PROFILING_MODE": mode})

    assert len(program.end().splitlines()) == len(program.lines("WARNING")) == warnings
    assert not program.output.exists()


def test_the_graph_engine_may_repeat_or_overrule_the_environment(site):
    env = environment()
    program = linked(site, ["init", f"graph-options={env['PROFILING_OPTIONS']}", "open=0",
                            "launch=2", "sync", 'graph-options={"output": "graph"}', "launch=3",
                            "sync", 'graph-options={"output": "late"}', "finalize"], env)
    program.end()

    assert program.results("graph-options") == [0, 0, 0]
    assert launches(program.output) == [2] and launches(site.path / "graph") == [3]
    overruled, ignored = program.lines("WARNING")
    assert "follows the graph engine's profiling options and not PROFILING_OPTIONS" in overruled
    assert "without the change" in ignored


def test_a_second_acl_init_is_a_second_job(site):
    program = linked(site, f"{acl_json(site)} {SHORT} open=0 launch=2 sync finalize")
    program.end()

    assert launches(program.output) == [5, 2]


def test_python_that_loads_cann_privately(site):
    script = ("import ctypes, sys; acl = ctypes.CDLL(sys.argv[1]); "
              "sys.exit(acl.aclInit(b'acl.json') or acl.aclrtSetDevice(0) or "
              "acl.aclrtSynchronizeDevice() or acl.aclFinalize())")
    acl_json(site, output="")
    preloaded(site, [sys.executable, "-c", script,
                     site.tree / "lib/msprof/sim/lib64/libascendcl.so"]).end()

    assert "aclrtSynchronizeDevice" in str(summary(capture_in(site.path), "api_statistic"))
