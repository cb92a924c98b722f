"""--analyze=on: the time and traffic of collectives."""
import json

import pytest

import full_capture
import raw_capture as raw
from product import msprof, only
from results import contents, select

TIMES, MATRIX = "communication.json", "communication_matrix.json"
DATABASE = "communication_analyzer.db"
TOTAL = "Total HCCL Operators"


def analyze(path, *options):
    return msprof("--analyze=on", f"--output={path}", *options)


def read(path, name):
    """Keyed by the kind of collective alone."""
    document = json.loads((path / "analyze" / name).read_text())
    return {key.split("__")[0]: value for key, value in document.items()}


def files(path):
    return {file.name for file in (path / "analyze").glob("communication*")}


@pytest.fixture
def path(tmp_path):
    return full_capture.everything().write(tmp_path)


def test_time_is_divided_on_the_master_plane(path):
    analyze(path)
    times = {name: list(info["Communication Time Info"].values())
             for name, info in read(path, TIMES).items()}
    assert times == {
        "hcom_allReduce": [raw.BEGIN // 1000 + 30000, 2.5, 2, 0.4, 0.1, 0.1, 0.1667, 0.0476],
        "hcom_send": [raw.BEGIN // 1000 + 40000, 0.4, 0.4, 0, 0, 0, 0, 0],
        TOTAL: [0, 2.9, 2.4, 0.4, 0.1, 0.1, 0.1429, 0.04]}


def test_traffic_counts_all_planes_and_joins_rdma_payloads(path):
    analyze(path)
    links = read(path, TIMES)[TOTAL]["Communication Bandwidth Info"]
    assert {link: list(use.values()) for link, use in links.items()} == {
        "HCCS": [42, 3, 14, 0.5, {"40.0": [1, 2], "2.0": [1, 1]}], "SDMA": [42, 3, 14, 0, {}],
        "RDMA": [2, 0.4, 5, 1, {"2.0": [1, 0.4]}],
        "PCIE": [0, 0, 0, 0, {}], "SIO": [0, 0, 0, 0, {}]}
    pairs = read(path, MATRIX)["hcom_allReduce"]
    assert {pair: list(use.values()) for pair, use in pairs.items()} == {
        "0-0": ["LOCAL", 1, 0.1, 10], "0-1": ["HCCS", 42, 3, 14]}
    assert select(path / "analyze" / DATABASE, "SELECT src_rank, dst_rank, bandwidth FROM "
                  "CommAnalyzerMatrix WHERE transport_type = 'RDMA'") == [("0", "1", 5)]


@pytest.mark.parametrize("option, names, tables", [
    ("--rule=communication", {TIMES}, {"Time", "Bandwidth"}),
    ("--rule=communication_matrix", {MATRIX}, {"Matrix"}),
    ("--type=db", set(), {"Time", "Bandwidth", "Matrix"})])
def test_options_choose_the_files(path, option, names, tables):
    analyze(path, option)
    assert files(path) == names | {DATABASE}
    assert set(select(path / "analyze" / DATABASE, "SELECT name FROM sqlite_master")) == {
        ("CommAnalyzer" + name,) for name in tables}


def test_the_analysis_of_another_tool_is_archived_and_ours_replaced(path):
    (path / "analyze").mkdir()
    (path / "analyze" / TIMES).write_text("theirs")
    analyze(path)
    analyze(path)
    assert TOTAL in read(path, TIMES)
    assert only(contents(path / "analyze" / "archive").values()) == b"theirs"


def test_further_devices_get_files_of_their_own(tmp_path):
    capture = raw.RawCapture(devices=(0, 3))
    for device in capture.devices:
        full_capture.add_collectives(capture, device)
    path = capture.write(tmp_path)
    analyze(path)
    assert read(path, "communication_device_3.json") == read(path, TIMES)


def test_a_capture_without_collectives_says_so(tmp_path):
    path = full_capture.kernels_only().write(tmp_path)
    assert "nothing to analyse" in analyze(path)
    assert files(path) == set()
