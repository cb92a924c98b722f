"""Each device sampler, with traffic that the test's own application caused."""
import json
import struct
from collections import defaultdict

import pytest

from product import summary
from results import table
from service import both_modes

MIB = 1 << 20
OPENING = 64 << 10  # the workload uploads one vector when it opens a device, and allocates two


def totals(job, sql):
    """Integrates (key, ns, bytes a second) rows. A key's first sample covers no time."""
    before, total = {}, defaultdict(float)
    for key, time, rate in table(job.capture, sql + " ORDER BY timestampNs"):
        total[key] += rate * (time - before.get(key, time)) / 1e9
        before[key] = time
    return dict(total)


@both_modes
def test_hbm_and_pcie_carry_the_bytes_copied(site, mode):
    site.serve(mode)
    job = site.run(f"open=0 copy={8 * MIB} sleep=50 fetch={3 * MIB} sync close",
                   "--sys-hardware-mem=on", "--sys-interconnection-profiling=on")

    hbm = totals(job, "SELECT text(type) || hbmId, timestampNs, bandwidth FROM HBM")
    assert hbm == pytest.approx({f"read{unit}": 3 * MIB / 4 for unit in range(4)}
                                | {f"write{unit}": (8 * MIB + OPENING) / 4 for unit in range(4)},
                                rel=1e-4)
    # The driver gives whole bytes a microsecond, so each second can hide a megabyte.
    (span,), = table(job.capture, "SELECT (max(timestampNs) - min(timestampNs)) / 1e3 FROM PCIE")
    for column, expected in (("rxCplAvg", 8 * MIB + OPENING), ("txPostAvg", 3 * MIB)):
        assert totals(job, f"SELECT 0, timestampNs, {column} FROM PCIE")[0] \
            == pytest.approx(expected, abs=span + 1)


def test_ddr_of_a_310p(site):
    job = site.run(f"open=0 copy={2 * MIB} sleep=30 fetch={MIB} sync close",
                   "--sys-hardware-mem=on", env={"MSPROF_SIM_CHIP": "310P"})

    for column, expected in (("write", 2 * MIB + OPENING), ("read", MIB)):
        assert totals(job, f"SELECT 0, timestampNs, {column} FROM DDR")[0] \
            == pytest.approx(expected, rel=1e-4)
    assert not list(job.capture.glob("device_0/data/hbm*"))


@pytest.mark.parametrize("access, vectors", [("read", 2), ("write", 1)])
def test_llc_counts_the_accesses_chosen(site, access, vectors):
    job = site.run("open=0 launch=100 sync close", "--sys-hardware-mem=on",
                   f"--llc-profiling={access}")

    assert {row["Mode"] for row in summary(job.capture, "llc_read_write")} == {access}
    traffic = totals(job, "SELECT llcId, timestampNs, throughput FROM LLC")
    assert sum(traffic.values()) == pytest.approx(100 * vectors * OPENING, rel=1e-4)


@both_modes
def test_memory_of_the_process_apart_from_the_devices(site, mode):
    site.serve(mode)
    site.start(site.workload(f"open=0 alloc={50 * MIB} say=ready wait-stdin"),
               env={"MSPROF_SIM_MACHINE": f"{site.socket}.sim"}).wait_for("ready")
    job = site.run(f"open=0 alloc={7 * MIB} sleep=300 close", "--sys-hardware-mem=on",
                   "--sys-hardware-mem-freq=100")

    own = (7 * MIB + 2 * OPENING) / 1024
    peaks = defaultdict(float)
    for row in summary(job.capture, "npu_mem"):
        peaks[row["event"]] = max(peaks[row["event"]], float(row["hbm(KB)"]))
    assert peaks == {"APP": own, "Device": own + (50 * MIB + 2 * OPENING) / 1024}
    assert max(float(row["Total Reserved(KB)"])
               for row in summary(job.capture, "npu_module_mem")) == own


@both_modes
def test_an_all_reduce_shows_on_the_links_it_crosses(site, mode):
    site.serve(mode, devices=9)
    job = site.run(f"open=0 open=1 open=8 all-reduce={MIB} close use=1 close use=0 close",
                   "--sys-io-profiling=on", "--sys-interconnection-profiling=on")

    for port in ("NIC", "ROCE"):
        assert table(job.capture, f"SELECT deviceId, sum(rxBytes), sum(txBytes) FROM {port} "
                                  "GROUP BY 1") \
            == [(0, 4 * MIB, 4 * MIB), (1, 4 * MIB, 4 * MIB), (8, 8 * MIB, 8 * MIB)]
    assert table(job.capture, "SELECT deviceId, max(rxThroughput) > 0 FROM HCCS GROUP BY 1") \
        == [(0, 1), (1, 1), (8, 0)]
    last_line = (job.capture / "device_1/data/hccs.data.1.slice_0").read_text().splitlines()[-1]
    assert last_line.split()[1:] == [str(4 * MIB)] * 2


@both_modes
def test_what_a_channel_gives_while_others_are_still_starting_is_kept(site, mode):
    site.serve(mode)
    job = site.run("open=0 close", "--sys-hardware-mem=on", "--sys-io-profiling=on")

    data = job.capture / "device_0/data"
    assert struct.unpack_from("<Q", (data / "hbm.data.0.slice_0").read_bytes()) == (1,)
    assert struct.unpack_from("<I12xI", (data / "lpmInfoConv.data.0.slice_0").read_bytes()) \
        == (1, 1650)


def test_the_rate_sets_the_period(site):
    job = site.run("open=0 sleep=500 close", "--sys-io-profiling=on", "--sys-io-sampling-freq=4")

    times = [time for time, in table(job.capture, "SELECT timestampNs FROM NIC ORDER BY 1")]
    # One at the start, one at the stop, and at most one in each period between.
    assert 3 <= len(times) <= 2 + (times[-1] - times[0]) // 250e6


@pytest.mark.parametrize("chip, name, first_core", [("910B", "ai_vector_core_utilization", 25),
                                                    ("310P", "ai_core_utilization", 0)])
def test_sampled_counters_equal_those_by_task(site, chip, name, first_core):
    steps, env = "open=0 launch=50 sync close", {"MSPROF_SIM_CHIP": chip}
    task = site.run(steps, env=env).operators[0]
    job = site.run(steps, "--aic-mode=sample-based", "--aic-freq=1", "--task-time=off", env=env)

    busy = {row["Core ID"]: float(row["mte2_ratio"]) for row in summary(job.capture, name)
            if row["Core ID"] != "Average" and float(row["mte2_ratio"])}
    ratio = float(task.get("aiv_mte2_ratio") or task["mte2_ratio"])
    assert busy == pytest.approx({f"Core{first_core + block}": ratio for block in range(8)},
                                 abs=0.001)
    sample = json.loads((job.capture / "device_0/sample.json").read_text())
    assert sample["aicore_sampling_interval"] == 1000


@both_modes
def test_a_sampler_that_is_not_offered_is_named_and_the_rest_go_on(site, mode):
    site.serve(mode)
    site.inject(0, "withhold=8")
    job = site.run("open=0 launch=3 sync close", "--sys-hardware-mem=on")

    silent, = (note for note in job.verdict["notes"] if "gave nothing" in note)
    assert "llc" in silent and "does not offer" in silent
    assert len(job.operators) == 3 and summary(job.capture, "hbm")


def test_a_task_log_that_is_not_offered_fails_the_job(site):
    site.serve()
    site.inject(0, "withhold=50")

    assert "does not offer channel 50" in site.job("open=0 launch=3 close").end(255)


def test_a_sampler_that_the_chip_lacks_is_refused_before_the_launch(site):
    job = site.job("say=ran", "--devices=0", "--sys-io-profiling=on",
                   env={"MSPROF_SIM_CHIP": "310P"})

    console = job.end(255)
    assert "Ascend310P, which has nothing for --sys-io-profiling" in console
    assert "ran" not in console.split()


def test_samples_of_a_device_that_is_opened_twice_are_marked(site):
    job = site.job("open=0 sleep=50 close open=0 sleep=50 close", "--sys-hardware-mem=on")
    job.end()
    assert "samples are shifted" in job.problems
