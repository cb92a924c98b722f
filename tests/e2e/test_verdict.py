"""verdict.json joins the collector's account with the parser's; results name a simulation."""
import gzip
import json

import pytest

import full_capture
from product import msprof, only, timeline, verdict
from results import TEXT, export, layers, select, table

SOURCE = {"name": "stars_soc", "device": 0, "unit": "bytes", "requested": True,
          "received": 2**40, "lost": 0}
SOUND = {"format": 1, "job": 12, "finished": True, "simulated": False, "task_channels": "daemon",
         "application": {"status": 0}, "sources": [SOURCE], "problems": [], "notes": []}


def collected(parent, **changes):
    path = full_capture.everything().write(parent)
    (path / "collection.json").write_text(json.dumps({**SOUND, **changes}))
    return path


def test_a_sound_capture_is_complete(tmp_path):
    path = collected(tmp_path)
    assert "WARNING" not in export(path, "--strict")
    assert verdict(path) == {
        "format": 1, "complete": True, "simulated": False, "problems": [], "notes": [], "job": 12,
        "task_channels": "daemon", "application": {"status": 0}, "sources": [SOURCE],
        "findings": [],
        "devices": [{"id": 0, "chip": "Ascend910B", "launched": 12, "launched_without_record": 0,
                     "tasks": 12}]}


@pytest.mark.parametrize("changes, problem", [
    ({"finished": False}, "did not finish"),
    ({"problems": ["profd went away."]}, "profd went away."),
    ({"sources": [{**SOURCE, "lost": 640, "why": "the queue was full"}]},
     f"stars_soc of device 0 lost 640 bytes and delivered {2**40}: the queue was full")])
def test_a_loss_makes_it_incomplete(tmp_path, changes, problem):
    path = collected(tmp_path, **changes)
    assert problem in export(path)
    assert problem in only(verdict(path)["problems"]) and not verdict(path)["complete"]
    export(path, "--strict", status=65)
    msprof("--parse=on", "--strict", f"--output={path}", status=65)


def test_how_the_application_ended_is_only_a_note(tmp_path):
    path = collected(tmp_path, application={"status": 137, "signal": 9}, notes=["a\n[ERROR] b"])
    assert "\n[ERROR]" not in export(path, "--strict")
    assert verdict(path)["notes"] == [
        "The application was ended by signal 9 (Killed).", "a\n[ERROR] b"]


@pytest.mark.parametrize("channels, advised", [("daemon", True), ("process", False)])
def test_a_silent_channel_gets_counts_and_the_likely_cure(tmp_path, channels, advised):
    path = collected(tmp_path, task_channels=channels)
    for file in path.glob("device_0/data/stars_soc*"):
        file.unlink()
    assert ("set task_channels to process" in export(path, "--strict", status=65)) == advised
    assert verdict(path)["devices"][0]["launched_without_record"] == 12


def test_an_unreadable_account_is_a_problem(tmp_path):
    path = collected(tmp_path)
    (path / "collection.json").write_text('{"finished": tr')
    assert "collection.json" in export(path, "--strict", status=65)


def test_a_window_is_judged_by_the_whole_capture(tmp_path):
    path = collected(tmp_path)
    export(path, "--time-range=:5ms", "--strict")
    assert verdict(path)["devices"][0]["tasks"] == 12


def test_every_result_of_a_simulation_says_so(tmp_path):
    path = collected(tmp_path, simulated=True)
    assert "simulated" in export(path, "--formats=csv,timeline,db,perfetto", "--strict")
    assert "simulated" in msprof("--analyze=on", f"--output={path}")
    assert verdict(path)["simulated"] and "Simulated" in layers(timeline(path)).values()
    for file in [*(path / TEXT).iterdir(), *path.glob("analyze/communication*.json")]:
        data = file.read_bytes()
        assert b"simulated" in (gzip.decompress(data) if file.suffix == ".gz" else data), file
    source = "SELECT value FROM META_DATA WHERE name = 'DATA_SOURCE'"
    assert table(path, source) == [("simulated",)]
    assert select(only(path.glob("analyze/*.db")), source) == [("simulated",)]
