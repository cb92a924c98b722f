"""Device samples, memory, markers and task details, each in its summary, layer and table."""
import json
import struct

import pytest

import full_capture
import raw_capture as raw
from full_capture import LONG_MESSAGE, MB, MS
from product import only, timeline, verdict
from results import TEXT, counter, export, layers, milliseconds, rows, table


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = full_capture.everything().write(tmp_path_factory.mktemp("samples"))
    export(path)
    return path


def test_every_stream_is_decoded(path):
    assert verdict(path)["findings"] == []


def test_hbm(path):
    assert counter(path, "HBM", "HBM 1/Write") == [(10, 0), (20, 400)]
    assert rows(path, "hbm") == [(0, "Average", 100, 150), (0, 0, 50, 100), (0, 1, 150, 200)]
    assert table(path, "SELECT ms(timestampNs), hbmId, text(type) FROM HBM "
                       f"WHERE bandwidth = {300 * MB}") == [(20, 1, "read")]


def test_ddr(path):
    assert counter(path, "DDR", "DDR/Write") == [(10, 600), (20, 600)]
    assert rows(path, "ddr") == [(0, "Average", 500, 600)]
    assert table(path, "SELECT DISTINCT read, write FROM DDR") == [(500 * MB, 600 * MB)]


def test_last_level_cache(path):
    assert counter(path, "LLC", "LLC 0 Read/Throughput") == [(10, 0), (20, 100)]
    assert rows(path, "llc_read_write") == [(0, "read", "Average", 25, 50), (0, "read", 0, 25, 50)]
    assert table(path, "SELECT hitRate, throughput, text(mode) FROM LLC")[1] == (
        25, 100 * MB, "read")


def test_pcie_rates_do_not_wrap(path):
    assert counter(path, "PCIe", "PCIe_post")[2] == (30, 11718.75, 11718.75)
    assert rows(path, "pcie")[2:4] == [(0, "Tx_cpl_avg(MB/s)", 0, 7812.5, 11718.75),
                                       (0, "Tx_latency_avg(us)", 0, 8.192, 12.288)]
    assert table(path, "SELECT txPostAvg, txNonpostLatencyAvg FROM PCIE")[2] == (12288e6, 12288)


def test_hccs_keeps_its_last_interval(path):
    assert counter(path, "HCCS", "Tx") == [(20, 300), (30, 500)]
    assert rows(path, "hccs") == [(0, "Tx (MB/s)", 500, 300, 400), (0, "Rx (MB/s)", 100, 100, 100)]
    assert table(path, "SELECT txThroughput FROM HCCS") == [(300 * MB,), (500 * MB,)]


@pytest.mark.parametrize("layer", ["NIC", "RoCE"])
def test_network_ports(path, layer):
    assert counter(path, layer, "Port 3/Rx")[0] == (10, 0.25, 1000, 0.01, 0)
    assert rows(path, layer.lower()) == [(0, 30, 800, 25, 2000, 1, 0, 50, 40, 0, 2, 3)]
    assert table(path, f"SELECT bandwidth, txByteRate, txDropped, funcId FROM {layer}") == [
        (800 * MB, 50 * MB, 2, 3)] * 3


def test_device_memory(path):
    assert counter(path, "NPU MEM", "Device/Memory") == [(5, 8192)]
    assert rows(path, "npu_mem") == [(0, "Device", 1024, 7168, 8192, 5),
                                     (0, "APP", 0, 2048, 2048, 25)]
    assert rows(path, "npu_module_mem") == [(0, "HCCL", 1, -1, "NPU:0"),
                                            (0, "RUNTIME", 1, 3072, "NPU:0")]
    assert table(path, "SELECT text(type), hbm FROM NPU_MEM") == [
        ("device", 7 * MB), ("app", 2 * MB)]
    assert table(path, "SELECT name FROM NPU_MODULE_MEM JOIN ENUM_MODULE ON id = moduleId "
                       "WHERE totalReserved > 0") == [("RUNTIME",)]


def test_operator_memory(path):
    assert rows(path, "operator_memory") == [(0, "add", 2, 1, 4000, 2, 4, 0.5, 4, "NPU:0"),
                                             (0, "mm", 0.5, 2, 0, 2.5, 4, 0, 0, "NPU:0")]
    assert [row[2:4] for row in rows(path, "memory_record")] == [(1, 2), (2, 2.5), (5, 0.5)]
    assert rows(path, "static_op_mem") == [("host", "mm", "net", 9, 2, 5, 3)]
    assert table(path, "SELECT text(operatorName), text(type), size FROM NPU_OP_MEM")[2] == (
        "add", "release", 2048)


def test_clock_and_voltage_hold_until_the_end(path):
    steps = [(0, raw.MEGAHERTZ), (15, 800), (50, 800)]
    assert counter(path, "AI Core Freq", "AI Core Freq") == steps
    assert table(path, "SELECT DISTINCT ms(timestampNs), freq FROM AICORE_FREQ") == steps
    assert counter(path, "Voltage Info", "Aicore Voltage") == [(5, 850), (50, 850)]


def test_marks_ranges_and_stamps(path):
    assert [(row[0], *row[3:5], *row[7:9], *row[10:]) for row in rows(path, "msprof_tx")] == [
        (0, "N/A", "start/end", 1, 12, "forward", "net", 2, 14),
        ("host", "N/A", "marker", 13, 13, LONG_MESSAGE, "net", "N/A", "N/A"),
        ("host", 3, "push/pop", 14, 15, "stamp", "N/A", "N/A", "N/A")]
    assert table(path, "SELECT text(message), ms(t.startNs), ms(t.endNs), streamId "
                       "FROM MSTX_EVENTS JOIN TASK t USING (connectionId)") == [
        ("forward", 2, 14, 7)]


def test_an_arrow_joins_a_range_to_its_stream_in_both_timelines(path):
    alone = only((path / TEXT).glob("msprof_tx_*.json"))
    for events in timeline(path), json.loads(alone.read_text()):
        start, finish = (event for event in events if event.get("cat") == "MsTx")
        assert start["id"] == finish["id"] and layers(events)[finish["pid"]] == "Ascend Hardware"
        assert (milliseconds(start["ts"]), milliseconds(finish["ts"])) == (1, 2)


def test_ai_cpu_phases_and_queues(path):
    assert rows(path, "aicpu") == [(0, 21.1, "sort", 30, 5, 40, 6, 60, 7, 2)]
    assert rows(path, "dp") == [(0, 4, "Last dequeue", "iterator", 5)]
    assert rows(path, "aicpu_mi") == [(0, "GetNext_dequeue_wait", 700, 730, 5)]


def test_l2_cache(path):
    assert rows(path, "l2_cache") == [(0, 7, 1, "N/A", 0.125, "mm")]


def test_details_find_their_tasks_by_half_of_a_wide_id(tmp_path):
    capture = full_capture.kernels_only(raw.CHIP_950, first_id=0x30000)
    full_capture.add_task_details(capture)
    path = capture.write(tmp_path)
    export(path)
    assert rows(path, "aicpu") == [(0, 21.1, "sort", 30, 5, 40, 6, 60, 7, 0x30002)]
    assert rows(path, "l2_cache") == [(0, 7, 0x30001, "N/A", "N/A", "mm")]


def test_the_second_layout_of_samples(tmp_path):
    capture = raw.RawCapture()
    for time in 10 * MS, 20 * MS:
        capture.add(0, "hbm.data", time, struct.pack("<8xIIQQ", 1, 2, MB // 32, raw.BEGIN + time))
    capture.add(0, "npu_mem.data", 0, struct.pack("<IIQQQ", 0, 1, 7000, 0, MB))
    path = capture.write(tmp_path)
    info = path / "device_0" / "info.json.0"
    info.write_text(json.dumps({**json.loads(info.read_text()), "version": "2.0"}))
    export(path)
    assert counter(path, "HBM", "HBM 2/Write") == [(10, 0), (20, 100)]
    assert counter(path, "NPU MEM", "Device/HBM") == [(7, 1024)]


def test_damaged_samples_cost_only_themselves(tmp_path):
    capture = full_capture.everything()
    capture.add(0, "hccs.data", 25 * MS, b"25000000: 12 oops\n")
    capture.add(0, "nic.data", 40 * MS, b"40000000: 800 1")
    capture.add(0, "hbm.data", 30 * MS, struct.pack("<QQII", 30000, 1, 9, 0) + b"cut")
    capture.add(0, "lpmInfoConv.data", 30 * MS, raw.record(888, (0, "I", 56)))
    path = capture.write(tmp_path)
    export(path, "--strict", status=65)
    assert {finding["kind"]: finding["count"] for finding in verdict(path)["findings"]} == {
        "bad_sample_line": 2, "unknown_record": 1, "partial_record": 3, "overrun_count": 1}
    assert counter(path, "HCCS", "Tx") == [(20, 300), (30, 500)]
    assert len(table(path, "SELECT * FROM HBM")) == 8
