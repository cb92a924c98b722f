"""Host samples in the vendor's raw formats, with values whose results can be worked out by hand."""
import json

import pytest

import results
from product import only, summary, timeline, verdict

START = 5_000_000_000  # on the raw clock
EPOCH = 1_700_000_000_000_000_000
SECOND = 1_000_000_000
INFO = {"pid": "40", "platform_version": "5", "cpuNums": 4, "sysClockFreq": 100,
        "memoryTotal": 8000, "netCard": [{"netCardName": "eth0", "speed": 8},
                                         {"netCardName": "br0", "speed": -1}]}


def stat(thread, ticks, processor, name="a b) c"):
    return f"{thread} ({name}) R {'1 ' * 10}{ticks} 0 {'7 ' * 23}{processor} 0 0\n"


def cpu(second, *threads):
    return f"time {START + second * SECOND}\n{100 + second}.00 9.00\n" + "".join(threads)


def network(second, size):
    return f"time {START + second * SECOND}\n" + "".join(
        f" {name}{size * scale} 1 0 0 0 0 0 0 {size * scale} 1 0 0 0 0 0 0\n"
        for name, scale in (("lo: ", 3), ("eth0:", 1), ("br0: ", 1)))


def stamped(second, text):
    return f"TimeStamp:{START + second * SECOND}\nIndex:{second}\nDataLen:{len(text)}\n{text}\n"


def machine(second):
    return f"cpu  {9000 + 100 * second} 0 {40 * second} {70 + 260 * second} 0 0 0 0 0 0\n"


STREAMS = {
    "host_cpu.data": cpu(0, stat(40, 500, 0), stat(41, 9, 3)) + cpu(
        1, stat(40, 550, 0), stat(41, 9, 3), stat(42, 30, 1)) + cpu(2, stat(40, 560, 1)),
    "host_mem.data": "".join(f"{START + n * SECOND} 900 {pages} 5 1 0 2 0\n"
                             for n, pages in enumerate((100, 500, 200))),
    "host_disk.data": f"start_time {START}\nTotal DISK READ: 0.00 B/s\n"
                      "10:00:00 40 be/4 me 2.00 M/s 512.00 B/s 0.00 % 12.50 % app\n"
                      "10:00:01 40 be/4 me 0.00 K/s 8.00 K/s ?unavailable? app\n",
    "host_network.data": network(0, 1000) + network(2, 1000 + 512000),
    "host_syscall.data": "  70.000 ( 0.300 ms): my app/41 read(fd: 3, count: 8) = 8\n"
                         "  70.500 (         ): app/40 futex(uaddr: 0x1) ...\n"
                         "  71.000 (12.100 ms): my app/41 read(fd: 3, count: 8) = 8\n"
                         "  90.000 ( 2.600 ms): openat(dfd: CWD, filename: /a/9) = 4\n",
    "host_pthreadcall.data":
        "[pid 42] 1700000000.100000 app->pthread_join(1, 0 <unfinished ...>\n"
        "[pid 42] 1700000000.104000 <... pthread_join resumed> ) = 0 <0.004000>\n"
        "[pid 41] 1700000000.200000 app->pthread_mutex_lock(0x1, 0) = 0 <0.001000>\n",
    "host_sys_cpu.data": "".join(stamped(n, machine(n) + "cpu0 1 1 1 1 1 1 1 1 0 0\n")
                                 for n in range(3)),
    "host_sys_mem.data": "".join(stamped(n, f"MemTotal: 8000 kB\nMemFree: {100 + 200 * n} kB\n")
                                 for n in range(2)),
    "40-CpuUsage.data": "".join(
        stamped(n, stat(40, 500 + 80 * n, 0) + "ProcessName:=a b\n" + machine(n))
        for n in range(3)),
    "40-Memory.data": "".join(stamped(n, f"900 {100 + 2 * n} 5 1 0 2 0\nProcessName:=a b\n")
                              for n in range(2)),
}
SUMMARIES = {
    "host_cpu_usage": ["4,3,2"],
    "host_mem_usage": ["8000,2000.0,2500.0"],
    "host_disk_usage": ["2048.0,2560.0,8.0,10.0"],
    "host_network_usage": ["976.563,500.0,625.0"],
    "os_runtime_statistic": ["40,41,read,62.0,12400,2,6200,12100,300",
                             "40,42,pthread_join,20.0,4000,1,4000,4000,4000",
                             "40,40,openat,13.0,2600,1,2600,2600,2600",
                             "40,41,pthread_mutex_lock,5.0,1000,1,1000,1000,1000"],
    "cpu_usage": ["host,25.0,10.0,0.0,0.0,0.0,65.0"],
    "sys_mem": ["8000,200" + ",N/A" * 7],
    "process_cpu_usage": ["40,'=a b,20.0"],
    "process_mem": ["40,'=a b,900,101,5"],
}


def export(folder, *options, slices_of=lambda text: [text], info=INFO):
    capture = folder / "PROF_1"
    (capture / "host" / "data").mkdir(parents=True)
    for name, content in {
            "info.json": info, "sample.json": {"host_disk_freq": 50},
            "start_info": {"collectionTimeBegin": str(EPOCH // 1000),
                           "clockMonotonicRaw": str(START)},
            "end_info": {"collectionTimeEnd": str(EPOCH // 1000 + 3_000_000)}}.items():
        (capture / "host" / name).write_text(json.dumps(content))
    for stream, text in STREAMS.items():
        for number, part in enumerate(slices_of(text)):
            (capture / "host" / "data" / f"{stream}.slice_{number}").write_bytes(part.encode())
    results.export(capture, *options)
    return capture


def rows(capture, name):
    return [",".join(list(row.values())[1:]) for row in summary(capture, name)]


def table(capture, name):
    return [(time - EPOCH, *rest)
            for time, *rest in results.table(capture, f"SELECT * FROM {name}")]


@pytest.mark.parametrize("slices_of", [
    lambda text: [text],
    lambda text: ["\ufeff" + text.replace("\n", " \r\n")],
    lambda text: [text[at:at + 37] for at in range(0, len(text), 37)],
], ids=["clean", "edited", "sliced within lines"])
def test_summaries(tmp_path, slices_of):
    capture = export(tmp_path, "--strict", slices_of=slices_of)
    assert {name: rows(capture, name) for name in SUMMARIES} == SUMMARIES
    assert not verdict(capture)["findings"]


def test_timeline_and_database(tmp_path):
    capture = export(tmp_path)
    assert table(capture, "CPU_USAGE") == [
        (0, 0, 50), (0, 3, 0), (0, 1, 30), (SECOND, 0, 0), (SECOND, 3, 0), (SECOND, 1, 10)]
    assert table(capture, "HOST_MEM_USAGE")[1] == (SECOND, 25, 2000 * 1024)
    assert table(capture, "HOST_DISK_USAGE") == [
        (0, 2 << 20, 512, 12.5), (SECOND // 50, 0, 8192, None)]
    assert table(capture, "HOST_NETWORK_USAGE") == [(0, 51.2, 512000, 768000)]
    assert table(capture, "HOST_SYS_CPU_USAGE") == [(0, 35), (SECOND, 35)]

    events = timeline(capture)
    layers = results.layers(events)
    assert [(layers[event["pid"]], event["args"]) for event in events
            if event["name"] in ("CPU Avg", "Disk Usage")] == [
        ("CPU Usage", {"Usage(%)": 20}), ("CPU Usage", {"Usage(%)": 2.5}),
        ("Disk Usage", {"Usage(%)": 12.5})]
    assert [(event["name"], int(event["ts"].replace(".", "")) - EPOCH) for event in events
            if event["ph"] == "X"] == [
        ("read", 0), ("read", 1_000_000), ("openat", 20_000_000), ("pthread_join", 100_000_000),
        ("pthread_mutex_lock", 200_000_000)]


def test_what_the_machine_did_not_tell_is_missing_and_not_zero(tmp_path):
    capture = export(tmp_path, info={"pid": "40", "platform_version": "5"})
    assert rows(capture, "host_network_usage") == ["N/A,1000.0,1250.0"]
    assert rows(capture, "host_mem_usage") == ["N/A,2000.0,2500.0"]
    assert table(capture, "HOST_MEM_USAGE")[0] == (0, None, 400 * 1024)


def test_a_cut_line_is_counted_and_the_rest_exported(tmp_path):
    capture = export(tmp_path, slices_of=lambda text: [text.rstrip()[:-4]])
    assert not verdict(capture)["complete"]
    assert only(verdict(capture)["findings"])["count"] == len(STREAMS)
    assert len(table(capture, "HOST_MEM_USAGE")) == 2


def test_time_range(tmp_path):
    assert rows(export(tmp_path, "--time-range=1.5:"), "host_mem_usage") == ["8000,800.0,1000.0"]
