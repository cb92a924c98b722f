"""msprof op simulator on a running application, and msprof op --aic-metrics=TimelineDetail."""
import re
import shlex
import shutil
import signal
import struct
from pathlib import Path

import pytest

from product import BUILD, ROOT, behind_preload, msprof, only
from simulator_logs import Results, opprof_in
from tuning import OpJob, build_kernels, line_of, script

ADD = BUILD / "examples/add"
TUNING = BUILD / "examples/tuning"
CONFIG = BUILD / "examples/config/add_simulator.json"
CAMODEL = "libruntime_camodel.so"
NO_SIMULATOR = {"ASCEND_HOME_PATH": "", "LD_LIBRARY_PATH": ""}
BLOCKS, BLOCK_BYTES = 8, 2048 * 4


def forms(kernel, form="host", blocks=1):
    return [BUILD / "tests/launch_forms", BUILD / "tests/launch_forms.o", kernel, blocks, form]


def start(site, *words, env=None):
    """Runs `msprof op WORDS`; options come before the application."""
    output = site.path / f"out{next(site.numbers)}"
    command = ["op", "simulator"] if words[0] != "op" else []
    job = site.start([site.tree / "bin/msprof", *command, *words[:1], f"--output={output}",
                      *words[1:]], OpJob, env={**NO_SIMULATOR, **(env or {})})
    job.output = output
    return job


def run(site, *words, status=0, env=None):
    job = start(site, *words, env=env)
    job.end(status)
    return job


def simulate(site, *words):
    job = run(site, "--sim", *words)
    assert "[WARNING]" not in job.console
    return Results(job.root)


def logs_in(directory):
    return list(directory.glob("dump/*.dump"))


def test_the_quick_start(site):
    job = run(site, "--sim", "--soc-version=Ascend910B1", ADD)
    results = Results(job.root)
    assert "the result matches" in job.console and "on the software device" in job.console
    assert sorted(path.name for path in job.root.iterdir()) == ["dump", "simulator"]
    assert len(results.cores) == BLOCKS and not logs_in(job.root)
    for core in results.cores:
        assert results.table("instr", core) and results.table("code", core)
        assert results.events(core, "s") and core in job.console
    assert [kind for kind, _, _ in results.blocks()] == [2, 1, 1, 3, 4]
    assert b'"simulated":"software device"' in results.blocks()[0][2]
    assert [results.summary[key] for key in ("kernel", "soc", "megahertz", "software_device")] == [
        "AddCustom", "Ascend910B1", 1850, True]


def test_code_lines_are_those_of_the_example(site):
    results = simulate(site, ADD)
    source = "docs/examples/kernels/vector.c"
    rows = {row["code"]: row for row in results.table("code")}
    instructions = {row["instr"]: row for row in results.table("instr")}
    copy_out = line_of(source, "sim_copy(core, all->z + first + done")
    assert rows[copy_out]["call_count"] == "8"
    assert rows[copy_out]["cycles"] == instructions["MOV_UB_TO_OUT"]["cycles"]
    stacks = {event["name"]: event["args"]["code"] for event in results.events()}
    assert stacks["VADD"].split("\n") == [line_of(source, "sim_add(core, x + local"),
                                          line_of(source, "add_tiles(core, arguments, sim_block")]
    busiest = max(simulate(site, TUNING, "polynomial").table("code"),
                  key=lambda row: int(row["call_count"]))
    assert busiest["code"] == line_of(source, "the hot line")


def test_double_buffering_overlaps_and_saves_cycles(site):
    def overlap_us(results):
        events = results.events(results.cores[0])
        copies = [event for event in events if event["name"].startswith("MOV_OUT_TO")]
        adds = [event for event in events if event["name"] == "VADD"]
        assert copies and adds
        return sum(max(0, min(copy["ts"] + copy["dur"], add["ts"] + add["dur"]) -
                       max(copy["ts"], add["ts"])) for copy in copies for add in adds)

    job = run(site, "--sim", "--launch-count=2", TUNING, "add_single_buffer", "add_double_buffer")
    single, double = (Results(job.root / f"add_{kind}_buffer/0") for kind in ("single", "double"))
    assert overlap_us(single) < 1e-6 < 0.1 < overlap_us(double)
    assert (max(core["cycles"] for core in double.summary["cores"]) <
            min(core["cycles"] for core in single.summary["cores"]))


def test_the_waveform_s_integral_is_the_bytes_moved(site):
    results = simulate(site, "--aic-metrics=PMSampling", "--core-id=7", ADD)
    read, written = 2 * BLOCKS * BLOCK_BYTES, BLOCKS * BLOCK_BYTES
    assert results.waveform_bytes() == {"GM_TO_UB": read, "GM_TO_TOTAL": read, "GM_TO_L1": 0,
                                        "UB_TO_GM": written, "TOTAL_TO_GM": written, "L1_TO_GM": 0}
    assert results.cores == ["core7.veccore0"]
    assert sum(int(event["args"].get("process_bytes", 0))
               for event in results.events(results.cores[0])) == 3 * BLOCK_BYTES


def test_a_mixed_kernel_and_a_user_mark(site):
    job = run(site, "--sim", "--launch-count=2", "--aic-metrics=PMSampling", TUNING, "matmul_relu",
              "add_marked")
    mixed = Results(job.root / "matmul_relu/0")
    assert mixed.cores[:3] == ["core0.cubecore0", "core0.veccore0", "core0.veccore1"]
    assert {"MTE1", "MTE2", "CUBE", "FIXP"} <= set(mixed.summary["cores"][0]["busy_cycles"])
    moved = mixed.waveform_bytes()
    assert moved["GM_TO_TOTAL"] + moved["TOTAL_TO_GM"] == sum(
        int(event["args"].get("process_bytes", 0)) for event in mixed.events()
        if event["tid"] in ("MTE2", "MTE3", "FIXP"))
    marks = [event for event in Results(job.root / "add_marked/0").events()
             if event["name"] == "Mark 0x1"]
    assert len(marks) == BLOCKS and marks[0]["dur"] > 0 and "[WARNING]" not in job.console
    assert marks[0]["args"]["trace_stop"] == line_of("docs/examples/kernels/vector.c", "mark_stop")


@pytest.mark.parametrize("options, blocks", [
    ("--kernel-name=poly|*uneven --launch-count=9",
     {"add_uneven/0": 1, "add_uneven/1": 3, "polynomial/0": 4}),
    ("--mstx=on --launch-count=2", {"accumulate/0": 2, "add_uneven/0": 3}),
    ("--mstx=on --mstx-include=b --launch-count=9", {"add_uneven/0": 3, "polynomial/0": 4})])
def test_each_chosen_launch_has_its_own_logs(site, options, blocks):
    steps = "accumulate add_uneven:1 [a accumulate:2 ] [b add_uneven:3 polynomial:4 ] accumulate"
    job = run(site, "--sim", *options.split(), *script(site, steps))
    assert job.places == list(blocks) and "[WARNING]" not in job.console
    for place, count in blocks.items():
        results = Results(job.root / place)
        assert (results.summary["kernel"], len(results.cores)) == (place.split("/")[0], count)
        assert re.fullmatch(r"core0\.veccore0_instr_exe_\d{17}\.csv",
                            only(results.path.glob("core0.veccore0/*instr*")).name)


@pytest.mark.parametrize("name", ["k" * 300, "tmp_dump"], ids=["long", "taken"])
def test_a_name_that_no_directory_can_have_is_given_whole(site, name):
    source = "#include <sim/kernel.h>\nSIM_KERNEL(%s, SIM_VECTOR_CORE) { sim_scalar(core, 1); }"
    kernels = build_kernels(source % name, site.path / "long.o")
    job = run(site, "--sim", BUILD / "tests/launch_forms", kernels, name, 1, "host")
    assert Results(job.root).summary["kernel"] == name


def test_kept_logs_export_to_the_same_results(site):
    job = run(site, "--sim", "--soc-version=Ascend910B2", "--dump=on", ADD)
    again = site.path / "again"
    assert "WARNING" not in msprof("op", "simulator", f"--export={job.root}/dump",
                                   f"--output={again}", env=NO_SIMULATOR)
    assert Results(opprof_in(again)).files() == Results(job.root).files()


def test_the_310p_always_keeps_its_logs(site):
    results = simulate(site, "--soc-version=Ascend310P3", ADD)
    assert results.cores == [f"core{number}" for number in range(BLOCKS)]
    assert logs_in(results.path.parent) and results.events(phases="s")
    rows = results.block(4)["Instructions"]
    assert sum(max(row["Process Bytes"][0], 0) for row in rows) == 3 * BLOCK_BYTES
    assert max(row["Vector Utilization Percentage"][0] for row in rows) == pytest.approx(
        100 * 1024 / 65280)


def test_a_config_kernel(site):
    assert len(simulate(site, f"--config={CONFIG}").cores) == BLOCKS
    output = only(site.path.rglob("ones_plus_ones/z.bin")).read_bytes()
    assert output == struct.pack("<f", 2) * 2048 * BLOCKS
    board = CONFIG.with_name("add_onboard.json")
    assert "mode" in run(site, "--sim", f"--config={board}", status=255).console


def test_a_wait_that_nothing_sets_is_reported_with_its_line(site):
    job = run(site, "--sim", *forms("stuck"), status=1)
    assert line_of("tests/simulator/kernels.c", "never set").removeprefix(f"{ROOT}/") in job.console


@pytest.mark.parametrize("how", ["timeout", "interrupt"])
def test_a_run_that_is_stopped_gives_what_there_is(site, how):
    skipped = site.path / "skipped"
    job = start(site, "--sim", "--timeout=2", *forms("endless", blocks=2), env={
        "LD_PRELOAD": str(BUILD / "tests/quick_minutes.so"), "SKIPPED_SECONDS": str(skipped),
        **behind_preload()})
    job.wait_for("the second block has begun")
    skipped.write_bytes(bytes(120 if how == "timeout" else 60))
    job.signal(signal.SIGCHLD)  # has msprof look at the clock
    if how == "interrupt":
        job.signal(signal.SIGINT)
    console = job.end(0 if how == "timeout" else 128 + signal.SIGINT)
    assert ("The timeout has reached and the application will be forcibly killed." in console) == (
        how == "timeout")
    assert Results(job.root).cores == ["core0.veccore0"] and not list(job.root.rglob("tmp_dump"))
    assert "did not run to its end" in only(Results(job.root).summary["losses"])


SETTINGS = {
    "Ascend910_93_model.toml": "[MODEL]\r\nparsim = 0\r\nparsim_thd_limit = 0\r\nno_parsim = 0\r\n",
    "pem_config_cloud.toml": 'cache_enable    = 0\n[LOG]\nenable_list = [ "instr_log" ]\n',
    "config.json": '{"cache_enable": 1}',
}


@pytest.fixture
def cann(site):
    """An installation in the vendor's shape, whose library is a copy of our stand-in."""
    home = site.path / "cann home"
    library = home / "tools/simulator/Ascend910B3/lib"
    library.mkdir(parents=True)
    shutil.copy(site.tree / "lib/msprof/sim/tools/simulator/Ascend910B3/lib" / CAMODEL, library)
    for name, text in SETTINGS.items():
        (library / name).write_bytes(text.encode())
    return home, library


def test_the_vendor_s_simulator_is_set_up_as_it_expects(site, cann):
    home, library = cann
    seen = site.path / "seen"
    watch = f'env >{seen}; cp -r "$CAMODEL_CONFIG_PATH" {seen}.d; exec {shlex.quote(str(ADD))}'
    job = run(site, "--soc-version=Ascend910B3", "--aic-metrics=PMSampling", "sh", "-c", watch,
              env={"ASCEND_HOME_PATH": str(home), "LD_LIBRARY_PATH": "/kept",
                   "ENABLE_CA_LOG_TRANS": "true", "ASCEND_RT_VISIBLE_DEVICES": "3",
                   "PROFD_SOCKET": str(site.path / "no profd is needed")})
    env = dict(line.split("=", 1) for line in seen.read_text().splitlines() if "=" in line)
    assert env["LD_LIBRARY_PATH"].split(":")[:2] == [str(library), "/kept"]
    assert [Path(path).name for path in env["LD_PRELOAD"].split(":")] == [
        "libmsprof_replay.so", CAMODEL]
    expected = {"CAMODEL_LOG_PATH": f"{job.root}/device0/tmp_dump", "IS_SIMULATOR_ENV": "true",
                "CAMODEL_SOC_VERSION": "Ascend910B3", "TASK_QUEUE_ENABLE": "0",
                "GE_INIT_DISABLE": "1", "ASCEND_HOME_PATH": str(home),
                "ENABLE_CA_LOG_TRANS": None, "ASCEND_RT_VISIBLE_DEVICES": None}
    assert {name: env.get(name) for name in expected} == expected
    assert {path.name: path.read_bytes() for path in Path(f"{seen}.d").iterdir()} == {
        "Ascend910_93_model.toml":
            b"[MODEL]\r\nparsim = 1\r\nparsim_thd_limit = 24\r\nno_parsim = 0\r\n",
        "pem_config_cloud.toml":
            b'cache_enable    = 1\n[LOG]\nenable_list = [ "mte_log", "instr_log" ]\n'}
    assert all((library / name).read_bytes() == text.encode() for name, text in SETTINGS.items())
    summary = Results(job.root).summary
    assert (summary["megahertz"], summary["software_device"]) == (1800, False)


@pytest.mark.parametrize("way", ["path", "link", "config"])
def test_the_library_path_chooses_the_simulator(site, cann, way):
    _, library = cann
    entry = library
    if way == "link":
        entry = site.path / "links"
        entry.mkdir()
        (entry / "libruntime.so").symlink_to(library / CAMODEL)
    target = [f"--config={CONFIG}"] if way == "config" else [ADD]
    job = run(site, "--dump=off", *target, env={"LD_LIBRARY_PATH": f"/none:{entry}"})
    results = Results(job.root)
    assert results.summary["soc"] == "Ascend910B3" and len(results.cores) == BLOCKS
    assert str(library) in job.console


def test_any_installed_chip_is_taken(site, cann):
    home, library = cann
    library.parent.rename(library.parent.with_name("Ascend910ProB"))
    job = run(site, "--soc-version=Ascend910ProB", "env", "CAMODEL_SOC_VERSION=Ascend910B1", ADD,
              env={"ASCEND_HOME_PATH": str(home)})
    assert "clock of Ascend910ProB is not known" in job.console and logs_in(job.root)
    assert Results(job.root).summary["soc"] == "Ascend910ProB"


def test_the_single_operator_call_from_python(site):
    job = run(site, "--sim", "--aic-metrics=PMSampling", *script(site, "aclnn z"))
    assert "z is [3.0]" in job.console and Results(job.root).waveform_bytes()["UB_TO_GM"] == 65536


def test_logs_that_the_simulator_holds_open_are_emptied_in_place(site):
    hold = 'exec 9>>"$CAMODEL_LOG_PATH/core0.reg_log.dump"; echo $$ >&9; "$@"; test -f /dev/fd/9 ' \
           '-a ! -s /dev/fd/9 -a "$CAMODEL_LOG_PATH/core0.reg_log.dump" -ef /dev/fd/9'
    job = run(site, "--sim", "--dump=on", "sh", "-c", hold, "sh", ADD)
    assert logs_in(job.root) and not (job.root / "dump/core0.reg_log.dump").exists()


def test_a_missing_simulator_is_explained(site, cann):
    home, library = cann

    def refusal(*options, **env):
        job = run(site, *options, ADD, status=255, env=env)
        assert "result matches" not in job.console and not job.output.exists()
        return job.console
    for options in ["--dump=off"], ["--soc-version=Ascend910B1"]:
        assert all(word in refusal(*options) for word in ("CANN toolkit", "--sim", "--export"))
    assert "It has Ascend910B3." in refusal("--soc-version=Ascend910B1", ASCEND_HOME_PATH=str(home))
    assert "Ascend910B3" in refusal("--soc-version=Ascend910B1", LD_LIBRARY_PATH=str(library))
    assert "Ascend910B2C, " in refusal("--sim", "--soc-version=Ascendxxxyy")
    assert "It has Ascend310P1, " in refusal("--sim", "--soc-version=Ascend310B1")


def test_timeline_detail_adds_the_pipeline_to_a_board_run(site):
    job = run(site, "op", "--sim", "--aic-metrics=TimelineDetail,Default", ADD)
    results, alone = Results(job.root), simulate(site, ADD)
    assert job.console.count("the result matches") == job.console.count("saved in") == 1
    assert (job.root / "Memory.csv").exists() and (job.root / "visualize_data.bin").exists()
    assert results.summary["cores"] == alone.summary["cores"]
    assert results.table("code") == alone.table("code") and results.events(phases="s")
    assert not logs_in(job.root) and not [*job.root.rglob("launch.bin"), *job.root.rglob("tmp_*")]


def test_timeline_detail_with_its_options(site):
    job = run(site, "op", "--sim", "--aic-metrics=TimelineDetail", "--dump=on", "--core-id=1",
              "--launch-count=2", "--warm-up=0", TUNING, "accumulate", "matmul_relu")
    mixed = Results(job.root / "matmul_relu/0")
    assert mixed.cores == ["core1.cubecore0", "core1.veccore0", "core1.veccore1"]
    assert Results(job.root / "accumulate/0").cores and "[WARNING]" not in job.console
    again = site.path / "again"
    msprof("op", "simulator", f"--export={mixed.path.parent}/dump", f"--output={again}")
    assert Results(opprof_in(again)).table("code", mixed.cores[0]) == mixed.table(
        "code", mixed.cores[0]) != []


@pytest.mark.parametrize("form", ["host", "device", "tiling", "list"])
def test_timeline_detail_gives_the_kernel_what_the_board_gave_it(site, form):
    job = run(site, "op", "--sim", "--aic-metrics=TimelineDetail", *forms("counted_7", form))
    assert "memory holds 2000" in job.console and "[WARNING]" not in job.console
    line = line_of("tests/simulator/kernels.c", "*all->in_memory + ")
    assert only(row["cycles"] for row in Results(job.root).table("code")
                if row["code"] == line) == "1230"


def test_timeline_detail_says_which_kernels_it_cannot_move(site):
    job = run(site, "op", "--sim", "--aic-metrics=TimelineDetail", *forms("chasing"), status=255)
    assert "TimelineDetail is missing for chasing" in job.console
    assert (job.root / "OpBasicInfo.csv").exists() and not list(job.root.rglob("launch.bin"))
    fused = run(site, "op", "--sim", "--aic-metrics=TimelineDetail", "--warm-up=0",
                BUILD / "examples/matmul_all_reduce")
    assert "TimelineDetail is missing for" in fused.console and "other ranks" in fused.console
    assert "op simulator" not in fused.console
