"""The machine that processes share through one file, and the programs written for it."""
import json
import os
import random
import signal

import pytest

from service import ALICE, BOB, as_user, needs_mounts


class Machine:
    def __init__(self, site):
        self.site = site
        self.path = site.path / "machine"

    def start(self, command, uid=None, **env):
        if isinstance(command, str):
            command = self.site.workload(command)
        return self.site.start(command, env={"MSPROF_SIM_MACHINE": str(self.path), **env},
                               **as_user(uid))

    def simctl(self, *words):
        return self.start([self.site.tree / "lib/msprof/sim/bin/simctl", self.path, *words])

    def status(self, device=0):
        return json.loads(self.simctl(device, "status").end())


@pytest.fixture
def machine(site):
    return Machine(site)


@pytest.mark.parametrize("chip", ["910B", "310P"])
@pytest.mark.parametrize("command", ["add --launches=3", "model", "model --graph",
                                     "all_reduce --ranks=3", "matmul_all_reduce",
                                     "tuning add_uneven add_marked polynomial matmul_relu"])
def test_examples_run_alone_and_match_the_host(machine, command, chip):
    program, *options = command.split()

    assert "match" in machine.start([machine.site.tree / "examples" / program, *options],
                                    MSPROF_SIM_CHIP=chip).end()


@needs_mounts
def test_users_and_pid_namespaces_share_a_device(machine):
    holding = "open=0 launch=10 sync say=ready wait-stdin"
    machine.start(holding, ALICE).wait_for("ready")
    machine.start(holding, BOB).wait_for("ready")
    for _ in range(2):
        machine.start(["unshare", "--pid", "--fork", *machine.site.workload(holding)]) \
            .wait_for("ready")

    assert machine.path.stat().st_mode & 0o777 == 0o666
    assert machine.status() == {"device": 0, "processes": 4, "tasks": 40, "channels": {}}


def test_a_container_renumbers_its_devices(machine):
    machine.start("open=1 launch=4 sync", MSPROF_SIM_VISIBLE="5,3").end()

    assert [machine.status(device)["tasks"] for device in (1, 3, 5)] == [0, 4, 0]
    assert "107001" in machine.start("open=2", MSPROF_SIM_VISIBLE="5,3").end(1)


def test_stopped_and_killed_processes_hold_nobody_up(machine):
    busy = machine.start("open=0 say=ready launch=10000000").wait_for("ready")
    holder = machine.simctl(0, "hold=50").wait_for("holding")
    busy.signal(signal.SIGSTOP)
    holder.signal(signal.SIGSTOP)

    machine.start("open=0 launch=100 sync close").end()
    machine.simctl(0, "hold=50").end(75)
    for process in (busy, holder):
        process.signal(signal.SIGKILL)
        process.end(-signal.SIGKILL)
    assert machine.status()["processes"] == 0
    machine.simctl(0, "hold=50").end()


@pytest.mark.parametrize("damage", ["garbage", "truncation"])
def test_damage_to_the_file_under_a_job_costs_records_and_nothing_else(site, damage):
    site.serve()
    job = site.job("open=0 launch=500 sync say=ready wait-stdin launch=500 sync say=done close",
                   "--sys-hardware-mem=on").wait_for("ready")

    with open(f"{site.socket}.sim", "r+b") as file:
        if damage == "garbage":
            file.write(random.Random(1).randbytes(os.fstat(file.fileno()).st_size))
        else:
            file.truncate(0)
    assert "done" in job.type().end()
    names = [row["Op Name"] for row in job.operators]
    assert set(names) <= {"AddCustom"} and len(names) <= 1000
    assert job.verdict["complete"] == (len(names) == 1000)


@pytest.mark.parametrize("variable, value", [
    ("MSPROF_SIM_DEVICES", "65"), ("MSPROF_SIM_VISIBLE", "1,1"), ("MSPROF_SIM_VISIBLE", "8"),
    ("MSPROF_SIM_VISIBLE", "1x"), ("MSPROF_SIM_CHIP", "911"), ("MSPROF_SIM_MACHINE", "/dev/null")])
def test_a_bad_variable_is_named_and_leaves_no_device(machine, variable, value):
    console = machine.start("open=0", **{variable: value}).end(1)

    assert f"software device: {variable}={value}: " in console and "207004" in console


def test_a_file_that_is_no_machine_is_left_alone(machine):
    machine.path.write_text("notes")

    assert "not a machine file" in machine.start("open=0").end(1)
    assert machine.path.read_text() == "notes"


def test_simctl_refuses_what_it_does_not_know(machine):
    machine.simctl("create", 2, "310P").end()

    for words in ([2, "status"], [0, "mute=160"], [0, "hang=open"], [0, "melt"],
                  ["create", 2, "911"]):
        assert len(machine.simctl(*words).end(2).splitlines()) == 1
    assert "other devices" in machine.simctl("create", 2).end(1)
