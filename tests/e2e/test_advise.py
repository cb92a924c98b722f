"""msprof advise: every rule fires on its planted fault, and not on a healthy twin."""
import re

import pytest

from product import ROOT, msprof
from scenario import Scenario, ask, write_ranks

US = 1000


def loop(body):
    return lambda **settings: Scenario(**settings).repeat(body)


def steady(scenario):
    return scenario.repeat(Scenario.kernel)


def with_a_pause(time):
    return lambda: steady(steady(Scenario()).work(time))


def throttled(during_kernels):
    scenario = Scenario()
    if during_kernels:
        return steady(steady(scenario).set_clock(500))
    return steady(scenario.set_clock(500, 100).set_clock(1000, 900))


# Rule: the fault, its twin, the microseconds at stake, and words of the evidence.
CASES = {
    "slow-launches": (
        loop(lambda s: s.kernel(time=20).work(76)), loop(lambda s: s.kernel(time=80).work(76)),
        29 * 60, "29 times the device waited for the host's next launch, 60.0 us"),
    "host-pauses": (
        with_a_pause(13_000), with_a_pause(2800), 10_090, "1 gap with nothing launched"),
    "device-stalls": (
        lambda: steady(steady(Scenario()).hold(5000)), lambda: steady(Scenario().hold(5000)),
        5000, "1 gap with the next operator launched"),
    "short-kernels": (
        loop(lambda s: s.repeat(lambda s: s.kernel(time=6).hold(8), 4)),
        loop(lambda s: s.repeat(lambda s: s.kernel(time=60).hold(8), 4)),
        1150, "between kernels that were already queued, 10.0 us"),
    "blocking-sync": (
        loop(lambda s: s.kernel().block().work(40)),
        lambda: Scenario().repeat(lambda s: s.kernel().work(40)).block(),
        29 * 56, "aclrtSynchronizeStream"),
    "blocking-copies": (
        loop(lambda s: s.kernel().block("aclrtMemcpy", 200)),
        loop(lambda s: s.kernel().copy(90, stream=2)), 29 * 206, "aclrtMemcpy"),
    "ai-cpu": (
        loop(lambda s: s.kernel().kernel("Sort", 50, "AI_CPU")),
        loop(lambda s: s.kernel().kernel("Sort", 50, "AI_CPU", stream=2)),
        30 * 50, "Sort: 30 runs"),
    "memory-bound": (
        loop(lambda s: s.kernel("Gather", vector=0.2, loads=0.9)),
        loop(lambda s: s.kernel("Gather", vector=0.8, loads=0.9)),
        30 * 70, "Gather: 30 runs, 3.00 ms; transfer pipe busy 90%, vector or cube unit 20%"),
    "scalar-bound": (
        loop(lambda s: s.kernel(scalar=0.9, vector=0.1, loads=0.3)),
        loop(lambda s: s.kernel(scalar=0.9)), 30 * 60, "scalar unit busy 90%"),
    "few-blocks": (
        loop(lambda s: s.kernel(blocks=8)), loop(lambda s: s.kernel(blocks=32)), 30 * 80,
        "8 of 40"),
    "conversions": (
        loop(lambda s: s.kernel().kernel("Cast", 30).kernel("TransData", 20)),
        loop(lambda s: s.kernel().kernel("Cast", 3).kernel("Broadcast", 47)), 30 * 50,
        "TransData: 30 runs"),
    "exposed-communication": (
        loop(lambda s: s.kernel(time=200).collective(100)),
        loop(lambda s: s.kernel(time=200).collective(100, overlapped=True).work(140)), 30 * 100,
        "hcom_allReduce_: 30 runs"),
    "frequency-drops": (
        lambda: throttled(True), lambda: throttled(False), 30 * 50,
        "rated 1000 MHz, down to 500 MHz"),
}


def findings(path, *options):
    return {finding["rule"]: finding for finding in ask("advise", path, *options)["findings"]}


@pytest.mark.parametrize("rule", CASES)
def test_a_planted_fault_fires_its_rule_alone(rule, tmp_path):
    fault, _, stake, evidence = CASES[rule]
    found = findings(fault().write(tmp_path))
    assert set(found) == {rule}
    assert found[rule]["stake_ns"] == pytest.approx(stake * US, rel=0.05)
    assert evidence in " ".join(found[rule]["evidence"])


@pytest.mark.parametrize("rule", CASES)
def test_the_healthy_twin_is_checked_and_gets_no_finding(rule, tmp_path):
    advice = ask("advise", CASES[rule][1]().write(tmp_path))
    assert advice["findings"] == [] and advice["complete"]
    assert rule not in {gap["rule"] for gap in advice["unchecked"]}


@pytest.mark.parametrize("name, rules", [("Fused", set()), ("Sort", {"ai-cpu"})])
def test_the_ai_cpu_part_of_an_ai_core_operator_is_no_fault(name, rules, tmp_path):
    scenario = Scenario().repeat(
        lambda s: s.kernel(name, 150, "AI_CPU", stream=2).kernel("Fused").hold(49))
    assert set(findings(scenario.write(tmp_path))) == rules


def test_a_slow_rank_is_named_once_with_what_the_others_suffer(tmp_path):
    found = findings(write_ranks(tmp_path, lambda rank, step: 1500 if rank == 2 else 1000))
    assert set(found) == {"slow-rank", "exposed-communication"}
    slow = found["slow-rank"]
    assert slow["device"] == 2 and "/rank2/" in slow["capture"]
    assert slow["stake_ns"] == pytest.approx(5 * 500 * US, rel=0.01)
    assert found["exposed-communication"]["other_devices"] == 2


@pytest.mark.parametrize("kernel_times", [
    lambda rank, step: 1000 + rank,
    lambda rank, step: 1500 if rank == step % 4 else 1000,
    lambda rank, step: 9000 if (rank, step) == (1, 0) else 1000],
    ids=["even", "each in turn", "late start"])
def test_healthy_ranks_have_no_slow_one(kernel_times, tmp_path):
    advice = ask("advise", write_ranks(tmp_path, kernel_times, steps=9))
    assert "slow-rank" not in {row["rule"] for row in advice["findings"] + advice["unchecked"]}


def test_every_rule_has_a_case_and_its_threshold_in_the_manual(tmp_path):
    unchecked = ask("advise", Scenario().write(tmp_path))["unchecked"]
    assert {gap["rule"] for gap in unchecked} == {*CASES, "slow-rank"}
    table = (ROOT / "client/analyze/rules.c").read_text()
    manual = (ROOT / "docs/analysis.md").read_text()
    for gap in unchecked:
        percent, base = re.search(rf'"{gap["rule"]}",\s+"[^"]+",\s+(\d+),\s+OF_(\w+)',
                                  table).groups()
        words = {"SPAN": "working time", "COMPUTING": "computing"}[base]
        assert f"| `{gap['rule']}` | {percent}% of {words} |" in manual


def test_findings_come_by_stake_with_a_cure(tmp_path):
    path = Scenario().repeat(
        lambda s: s.kernel("Cast", 60).kernel(time=200, blocks=4).kernel("Sort", 30, "AI_CPU")
    ).write(tmp_path)
    assert list(findings(path)) == ["few-blocks", "conversions", "ai-cpu"]
    text = msprof("advise", path)
    assert re.findall(r"^(\d)\. .*\[(.*)\]$", text, re.M) == [
        ("1", "few-blocks"), ("2", "conversions"), ("3", "ai-cpu")]
    assert text.count("Try: ") == 3 and max(map(len, text.splitlines())) <= 100


def test_a_rule_without_its_data_names_the_option(tmp_path):
    bare = Scenario(level="l0", counters=False, clock=False)
    path = bare.repeat(lambda s: s.kernel(name="mine").collective(1)).write(tmp_path)
    needs = {gap["rule"]: gap["needs"] for gap in ask("advise", path)["unchecked"]}
    options = {"memory-bound": "--aic-metrics=PipeUtilization", "few-blocks": "--task-time=l1",
               "scalar-bound": "--aic-metrics=PipeUtilization", "conversions": "--task-time=l1",
               "frequency-drops": "--ai-core=on", "slow-rank": "--output"}
    assert set(needs) == set(options) and all(options[rule] in needs[rule] for rule in needs)
    assert "Not checked: memory-bound, scalar-bound, for lack of" in msprof("advise", path)


def test_level_0_is_judged_by_names_and_cycles(tmp_path):
    path = Scenario(level="l0").repeat(
        lambda s: s.kernel("Cast", blocks=10).kernel("Sort", 50, "AI_CPU")).write(tmp_path)
    found = findings(path)
    assert set(found) == {"conversions", "few-blocks", "ai-cpu"}
    assert "10 of 40" in found["few-blocks"]["evidence"][0]


def test_a_copy_on_the_stream_of_the_kernels_is_found(tmp_path):
    found = findings(Scenario().repeat(lambda s: s.kernel().copy(90)).write(tmp_path))
    assert set(found) == {"blocking-copies"}
    assert found["blocking-copies"]["stake_ns"] == 29 * 90 * US


def test_a_short_synchronisation_is_not_blamed_for_a_slow_host(tmp_path):
    path = Scenario().repeat(lambda s: s.kernel(time=20).block().work(900)).write(tmp_path)
    assert set(findings(path)) == {"slow-launches"}


@pytest.mark.parametrize("skew", [-600, 600])
@pytest.mark.parametrize("rule", ["slow-launches", "short-kernels", "blocking-sync"])
def test_clocks_that_disagree_change_nothing(rule, skew, tmp_path):
    assert set(findings(CASES[rule][0](skew=skew).write(tmp_path))) == {rule}


def test_clocks_that_drift_apart_hide_no_late_launch(tmp_path):
    scenario = Scenario(drift=40e-6).repeat(lambda s: s.kernel(time=500).work(20_000), 200)
    found = findings(scenario.write(tmp_path))
    assert found["slow-launches"]["stake_ns"] == pytest.approx(199 * 19_504 * US, rel=1e-4)


def test_set_up_and_trifles_are_no_findings(tmp_path):
    assert findings(steady(Scenario().copy(50).work(500_000)).write(tmp_path / "set-up")) == {}
    assert findings(Scenario().kernel("Cast", 50, blocks=1).write(tmp_path / "trifle")) == {}


def test_a_time_range_leaves_a_fault_out(tmp_path):
    path = with_a_pause(13_000)().write(tmp_path)
    assert findings(path, "--time-range=10ms:") == {}
    assert "No findings." in msprof("advise", path, "--time-range=10ms:")
