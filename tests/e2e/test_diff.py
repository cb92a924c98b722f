"""msprof diff: changes are found, noise is not, and the gate has its own status."""
import csv
import os
import random
import shutil

import pytest

import board_dump
import corpus
import full_capture
from product import msprof, only
from results import error_line
from scenario import Scenario, ask
from service import BOB, as_user
from simulator_logs import MEGAHERTZ, Step, write_core

SLOWER = 1


def capture(path, **series):
    """Each type's runs, in microseconds."""
    scenario = Scenario(counters=False)
    for type, times in series.items():
        for time in times:
            scenario.kernel(type, time)
    return scenario.write(path)


@pytest.fixture
def diff(tmp_path):
    def run(before, after, *options, status=0):
        place = tmp_path / str(len(list(tmp_path.iterdir())))
        return ask("diff", capture(place / "a", **before), capture(place / "b", **after), *options,
                   status=status)

    return run


def results(answer):
    return {row["name"]: row["result"] for row in answer["rows"]}


def noisy(seed, mean, runs=40, spread=0.05):
    pick = random.Random(seed)
    return [mean * pick.lognormvariate(0, spread) for _ in range(runs)]


def scaled(times, factor):
    return [time * factor for time in times]


def test_every_kind_of_change_is_told_apart(diff):
    answer = diff(
        dict(Slow=noisy(1, 100), Fast=noisy(2, 50), Same=noisy(3, 900), Gone=[7], More=[10] * 5,
             Fewer=[10] * 9),
        dict(Slow=noisy(4, 130), Fast=noisy(5, 40), Same=noisy(6, 900), New=[9], More=[10] * 10,
             Fewer=[10] * 6))
    assert list(results(answer).items()) == [
        ("Slow", "slower"), ("Fast", "faster"), ("More", "more runs"), ("Fewer", "fewer runs"),
        ("New", "appeared"), ("Gone", "vanished"), ("Same", "same")]
    slow = answer["rows"][0]
    assert slow["change_percent"] == pytest.approx(30, abs=4) and 3 < slow["noise_percent"] < 10
    assert answer["rows"][4]["change_percent"] is None


@pytest.mark.parametrize("runs, spread", [(1, 0.02), (2, 0.03), (3, 0.05), (5, 0.1), (20, 0.4)])
def test_noise_is_not_called_a_change(diff, runs, spread):
    def side(seed):
        return {f"Op{i}": noisy(seed + i, 100, runs, spread) for i in range(30)}

    answer = diff(side(0), side(100), "--fail-above=0")
    assert set(results(answer).values()) <= {"same", "unclear"}
    assert any(abs(row["change_percent"]) > 3 for row in answer["rows"])


@pytest.mark.parametrize("runs", [1, 2, 3, 5, 50])
def test_a_clear_change_is_found_with_any_number_of_runs(diff, runs):
    answer = diff(dict(Op=noisy(1, 100, runs, 0.01)), dict(Op=noisy(2, 125, runs, 0.01)))
    assert results(answer) == {"Op": "slower"}


def test_one_hiccup_neither_makes_a_change_nor_hides_one(diff):
    calm, hiccup = [100] * 40, [100] * 20 + [5000] + [100] * 19
    answer = diff(dict(Op=calm), dict(Op=hiccup), "--fail-above=5")
    assert results(answer) == {"Op": "unclear"} and answer["total"]["result"] == "unclear"
    diff(dict(Op=calm), dict(Op=[time + 20 for time in hiccup]), "--fail-above=15", status=SLOWER)
    diff(dict(Op=calm), dict(Op=[time + 20 for time in hiccup]), "--fail-above=25")


@pytest.mark.parametrize("factor, result, status", [(2, "slower", SLOWER), (0.4, "faster", 0)])
def test_a_change_in_the_few_runs_that_take_most_of_the_time_is_found(diff, factor, result, status):
    prefill, decode = noisy(1, 2000, 30), noisy(2, 20, 300)
    answer = diff(dict(Op=prefill + decode), dict(Op=scaled(prefill, factor) + noisy(3, 20, 300)),
                  "--fail-above=20", status=status)
    assert results(answer) == {"Op": result} and answer["total"]["result"] == result


def test_a_gate_that_passes_for_want_of_certainty_says_so(tmp_path):
    pair = capture(tmp_path / "a", Op=[100, 100]), capture(tmp_path / "b", Op=[100, 190])
    assert "1 row is above that" in msprof("diff", *pair, "--fail-above=5")
    assert "above that" not in msprof("diff", *pair, "--fail-above=50")


def test_a_process_without_operators_does_not_thin_the_average(tmp_path):
    before, after = (capture(tmp_path / side / "0", Op=[100] * 9).parents[1] for side in "ab")
    capture(before / "launcher")
    assert ask("diff", before, after, "--fail-above=5")["total"]["change_percent"] == 0


def test_a_mix_of_sizes_is_no_noise(diff):
    sizes = [2000] * 10 + [10, 300, 40] * 30
    assert results(diff(dict(Op=sizes), dict(Op=scaled(sizes, 1.06)))) == {"Op": "slower"}


@pytest.mark.parametrize("case", corpus.cases("real/910b-*-torch", "real/910b-*-ascendc",
                                              "real/910b-div-l1"))
def test_the_halves_of_a_real_benchmark_do_not_differ(case, diff, tmp_path):
    corpus.unpack(case, tmp_path / "case")
    with open(only(tmp_path.glob("case/expected/op_summary*"))) as file:
        times = [float(row["Task Duration(us)"]) for row in csv.DictReader(file)][:400]
    first, second = times[:len(times) // 2], times[-(len(times) // 2):]
    assert results(diff(dict(Op=first), dict(Op=second)))["Op"] in ("same", "unclear")
    assert results(diff(dict(Op=first), dict(Op=scaled(second, 1.2)))) == {"Op": "slower"}


@pytest.mark.parametrize("after, options, status", [
    (dict(Big=[1000] * 9, Small=[12] * 9), ["--fail-above=10"], SLOWER),
    (dict(Big=[1000] * 9, Small=[12] * 9), ["--fail-above=20.5%"], 0),
    (dict(Big=[1000] * 9, Small=[12] * 9), ["--fail-above=10", "--name=big"], 0),
    (dict(Big=[1000] * 9, Small=[10] * 9, Cast=[2000]), ["--fail-above=10"], SLOWER),
    (dict(Big=[1000] * 12, Small=[10] * 9), ["--fail-above=10"], SLOWER),
    (dict(Big=[500] * 9), ["--fail-above=0"], 0)],
    ids=["a row", "allowed", "filtered", "new work", "more runs", "faster"])
def test_the_gate(diff, after, options, status):
    answer = diff(dict(Big=[1000] * 9, Small=[10] * 9), after, *options, status=status)
    assert answer["gate"]["failed"] == (status == SLOWER)


def test_the_screen_shows_the_change_and_the_gate(tmp_path):
    pair = capture(tmp_path / "a", Op=[100] * 9), capture(tmp_path / "b", Op=[150] * 9)
    assert "Gate" not in msprof("diff", *pair)
    lines = msprof("diff", *pair, "--fail-above=5", status=SLOWER).splitlines()
    assert only(line for line in lines if line.startswith("Op ")).split()[2:] == [
        "9", "900.0", "us", "1.35", "ms", "+50.0%", "3.0%", "slower"]
    assert lines[-1] == "Gate: failed. Op is 50.0% slower; --fail-above allows 5%."


def test_repeated_captures_show_how_much_whole_runs_differ(tmp_path):
    for side, means in dict(a=[100, 125, 90], b=[120, 95, 130, 100]).items():
        for number, mean in enumerate(means):
            capture(tmp_path / side / str(number), Op=[mean] * 20)
    assert results(ask("diff", tmp_path / "a/0", tmp_path / "b/0")) == {"Op": "slower"}
    row = only(ask("diff", tmp_path / "a", tmp_path / "b")["rows"])
    assert (row["result"], row["a"]["count"], row["b"]["count"]) == ("same", 20, 20)


def test_steps_are_compared_as_runs_of_one_thing(tmp_path):
    path = full_capture.everything().write(tmp_path)
    answer = ask("diff", path, path, "--by=step")
    assert only(answer["rows"])["a"] == {"count": 2, "total_ns": 10**7} and "total" not in answer


@pytest.mark.parametrize("options, cause", [
    (["--fail-above=-1"], "Give a percentage"), (["--fail-above=nan"], "Give a percentage"),
    (["--fail-above=5x"], "Give a percentage"), (["--name=none"], "nothing to compare"),
    (["--by=marker"], "--msproftx=on"), (["third"], "Usage: msprof diff A B")])
def test_errors_do_not_end_as_the_gate_does(options, cause, tmp_path):
    path = capture(tmp_path, Op=[10])
    assert cause in error_line(msprof("diff", path, path, *options, status=255))


def test_a_gate_does_not_pass_a_run_that_did_nothing(diff):
    assert results(diff(dict(Op=[10]), {})) == {"Op": "vanished"}
    assert "nothing to compare" in diff(dict(Op=[10]), {}, "--fail-above=5", status=255)["error"]


def board(path, **launches):
    """Each kernel's launches, in microseconds; its vector pipe is busy for half of that."""
    for name, times in launches.items():
        for number, time in enumerate(times):
            cycles = round(time * board_dump.MEGAHERTZ)
            core = board_dump.Core(0, cycles=cycles, events={8: cycles // 2, 9: 1800})
            board_dump.write_dump(path / "OPPROF_1" / name / str(number), [core], microseconds=time,
                                  info={"Op Name": name})
    return path


def test_board_results_are_compared_by_kernel_and_pipe(tmp_path):
    before = board(tmp_path / "a", add=[100, 101, 99], mul=[50], old=[5])
    after = board(tmp_path / "b", add=[131, 130, 129], mul=[52], new=[6])
    answer = ask("diff", before, after, "--fail-above=20", status=SLOWER)
    assert (answer["kind"], results(answer)) == (
        "board", {"add": "slower", "mul": "same", "old": "vanished", "new": "appeared"})
    pipes = {row["detail"]: row for row in answer["pipes"] if row["name"] == "add"}
    assert pipes["aiv_vec"]["b"] == {"count": 3, "total_ns": 195_000}
    assert (pipes["aiv_vec"]["result"], pipes["aiv_scalar"]["result"]) == ("slower", "same")
    assert "Gate: passed" in msprof("diff", before, after, "--fail-above=1", "--name=mul")


def test_a_launch_that_cannot_be_read_is_named_and_fails_the_command(tmp_path):
    before, after = (board(tmp_path / side, add=[100, 100]) for side in "ab")
    for file in (after / "OPPROF_1/add/1/dump").glob("*.bin"):
        file.unlink()
    answer = ask("diff", before, after, "--fail-above=5", status=255)
    assert not answer["b"]["complete"] and "add/1" in answer["b"]["captures"][0]["problems"][-1]


def simulation(path, load_cycles):
    write_core(path / "dump", [Step(0, load_cycles, 0, "MTE2", "MOV_OUT_TO_UB"),
                               Step(load_cycles, load_cycles + MEGAHERTZ, 4, "VEC", "VADD")])
    msprof("op", "simulator", f"--export={path}/dump", f"--output={path}/out",
           "--soc-version=Ascend910B1")
    return path / "out"


def test_a_simulator_has_no_noise(tmp_path):
    before = simulation(tmp_path / "a", 9 * MEGAHERTZ)
    after = simulation(tmp_path / "b", 9 * MEGAHERTZ + MEGAHERTZ // 10)
    answer = ask("diff", before, after, "--fail-above=0.5", status=SLOWER)
    assert (answer["kind"], answer["a"]["simulated"]) == ("simulator", True)
    assert only(answer["rows"])["change_percent"] == pytest.approx(1, abs=0.02)
    assert {row["detail"]: row["result"] for row in answer["pipes"]} == {
        "vector MTE2": "slower", "vector VECTOR": "same"}
    assert "(simulated)" in msprof("diff", before, before, "--fail-above=0")


def test_a_launch_on_a_card_is_never_taken_for_a_simulation(tmp_path):
    card, simulated = board(tmp_path / "card", add=[100]), simulation(tmp_path / "sim", MEGAHERTZ)
    shutil.copytree(only(simulated.glob("*/simulator")), card / "OPPROF_1/add/0/simulator")
    answer = ask("diff", card, card, "--strict")
    assert (answer["kind"], answer["total"]["a"]["total_ns"]) == ("board", 100_000)
    assert "1 launch on a card" in msprof("diff", tmp_path, simulated, "--strict", status=65)


@pytest.mark.parametrize("words, status, said", [
    ("diff card card", 255, "card/closed"),
    ("diff sim sim", 0, "sim/closed"),
    ("diff sim sim --strict", 65, "sim/closed"),
    ("report card", 0, "card/closed: Permission denied. The report lacks")])
def test_a_directory_that_the_search_for_kernels_cannot_read_is_named(site, words, status, said):
    top, user = site.path / words.split()[1], None if os.geteuid() else BOB
    board(top, add=[100]) if top.name == "card" else simulation(top, MEGAHERTZ)
    (top / "closed").mkdir(0o300)
    for path in (top, *top.rglob("*")) if user else ():
        os.chown(path, user, user)
    job = site.start([site.tree / "bin/msprof", *words.split()], **as_user(user))
    console = " ".join(job.end(status).split())
    (top / "closed").rmdir()
    assert "Cannot read the directory" in console and said in console


def test_kinds_and_options_that_do_not_go_together_are_refused(tmp_path):
    kernels, run = board(tmp_path / "board", add=[1]), capture(tmp_path / "run", Op=[1])
    for words, cause in [([run], "different kinds"), ([kernels, "--by=api"], "--by is for PROF"),
                         ([kernels, "--time-range=1:2"], "--time-range is for PROF")]:
        assert cause in error_line(msprof("diff", kernels, *words, status=255))
