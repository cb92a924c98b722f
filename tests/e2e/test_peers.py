"""Peers that break the protocol are refused, and profd neither leaks nor stalls."""
import contextlib
import os
import resource
import signal
import socket
import struct
import threading

import pytest

import wire
from product import msprof
from service import ALICE, both_modes, descriptors, needs_root, wait_until
from wire import Peer, encode, frame


def start_job(site, name="results"):
    (site.path / name).mkdir()
    client = Peer(site.socket)
    directory = os.open(site.path / name, os.O_RDONLY)
    token = client.call(wire.START_JOB, {1: {}}, wire.JOB_GRANTED, [directory])[2]
    os.close(directory)
    return client, token


def join(site, token):
    probe = Peer(site.socket)
    probe.call(wire.JOIN, {1: token}, wire.JOINED)
    return probe


@pytest.fixture
def watched(site, mode):
    """A daemon with a job in progress, which must come through whole."""
    daemon = site.serve(mode, limits={"handshake_seconds": 1, "connections_per_user": 40})
    job = site.job("open=0 launch=5 sync say=ready wait-stdin launch=5 sync", "--strict")
    job.wait_for("ready")
    before = descriptors(daemon)
    yield site
    wait_until(lambda: descriptors(daemon) <= before, "descriptors to be closed")
    job.end()
    assert len(job.operators) == 10


@both_modes
def test_bad_frames(watched):
    status = frame(encode({wire.STATUS: {}}))
    for greet, data, cause in [
        (False, b"GET / HTTP/1.1\r\n\r\n", "not a frame"),
        (False, frame(b"\xff" * 20), "not a request"),
        (False, struct.pack("<IHH", 5 << 20, wire.CONTROL, 0), "4 MiB"),
        (True, frame(encode({wire.STATUS: {}}) + b"\x78\x00" * 100000), "too many fields"),
        (False, status, "out of order"),
        (True, frame(encode({wire.HELLO: {1: 1}})), "out of order"),
        (True, frame(encode({wire.OPEN_DEVICE: {}})), "out of order"),
        (True, frame(b"", wire.DOORBELL), "not a request"),
        (True, frame(encode({99: {}})), "no such request"),
        (True, frame(encode({wire.START_JOB: {1: {}}})), "takes one descriptor"),
        (True, frame(encode({wire.JOIN: {1: b"0" * 32}})), "token"),
    ]:
        peer = Peer(watched.socket, greet)
        peer.send_bytes(data)
        assert cause in peer.expulsion()

    silent, halting = Peer(watched.socket, greet=False), Peer(watched.socket)
    halting.send_bytes(status[:-1])
    assert watched.status()["jobs"]
    assert "handshake" in silent.expulsion() and "A frame" in halting.expulsion()


@both_modes
def test_stray_descriptors(watched):
    reading, writing = os.pipe()
    status = encode({wire.STATUS: {}})
    for data, count, cause in [(frame(status, descriptors=1), 1, "takes no descriptor"),
                               (frame(status), 20, "no frame asks for"),
                               (frame(status, descriptors=1), 0, "without the descriptor")]:
        peer = Peer(watched.socket)
        peer.send_bytes(data, [writing] * count)
        assert cause in peer.expulsion()
    peer = Peer(watched.socket)
    peer.send(wire.START_JOB, {1: {}}, [writing])
    assert "not a directory" in peer.refusal()
    peer.close()
    os.close(writing)
    assert os.read(reading, 1) == b""
    os.close(reading)


@both_modes
def test_bad_rings(watched):
    client, token = start_job(watched)
    unsealed, _ = wire.make_ring(seals=0)
    probe = join(watched, token)
    probe.send(wire.ADD_RING, {}, [unsealed])
    assert "sealed" in probe.expulsion()

    for head in (3, wire.RING_BYTES + 8, (1 << 64) - 8):
        fd, ring = wire.make_ring()
        probe = join(watched, token)
        probe.call(wire.ADD_RING, {}, wire.DONE, [fd])
        ring[:8] = struct.pack("<Q", head)
        assert "corrupt" in probe.expulsion()
    client.close()


@both_modes
def test_a_connection_flood(watched):
    flood = [Peer(watched.socket, greet=False) for _ in range(300)]
    assert "connections_per_user of 40" in flood[-1].expulsion()
    for peer in flood:
        peer.close()


@both_modes
def test_no_descriptors_left(site, mode):
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))}
    site.serve(mode, popen=limit)
    job = site.job("open=0 launch=5 sync say=ready wait-stdin launch=5 sync", "--strict")
    job.wait_for("ready")
    flood = [Peer(site.socket, greet=False) for _ in range(60)]

    assert "no descriptors left" in flood[-1].expulsion()
    job.end()
    assert len(job.operators) == 10
    for peer in flood:
        peer.close()
    site.run("open=0 launch=5 sync")


def test_garbage_in_a_ring_costs_only_that_process(site):
    site.serve()
    job, token = wire.job_with_token(site, "--strict")
    fd, ring = wire.make_ring()
    probe = join(site, token)
    probe.call(wire.ADD_RING, {}, wire.DONE, [fd])
    ring[wire.RING_HEADER:wire.RING_HEADER + 4096] = b"\xfe" * 4096
    ring[:8] = struct.pack("<Q", 4096)
    probe.close()
    job.type().end(65)
    assert "was not records" in job.problems


def test_a_client_of_another_version(site):
    site.serve()
    peer = Peer(site.socket, greet=False)
    peer.send(wire.HELLO, {1: 7})
    why = peer.expulsion()
    assert "version 7" in why and "version 1" in why


def test_a_daemon_of_another_version(tmp_path):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(tmp_path / "s"))
        listener.listen()

        def welcome():
            with listener.accept()[0] as client:
                client.recv(100)
                client.sendall(frame(encode({wire.WELCOME: {1: 9}})))
        threading.Thread(target=welcome).start()
        console = msprof("status", f"--socket={tmp_path}/s", status=255)
    assert "version 9" in console and "version 1" in console


def test_a_user_has_only_so_many_jobs(site):
    site.serve(limits={"jobs_per_user": 2})
    clients = [start_job(site, name) for name in "ab"]
    assert "jobs_per_user of 2" in site.job(["true"]).end(255)
    clients[0][0].close()
    wait_until(lambda: len(site.status()["jobs"]) == 1)
    site.job("open=0 launch=1 sync").end()


@contextlib.contextmanager
def long_queue(site, length, fields):
    """Yields a profd with a running job, and so many that wait for its directory."""
    daemon = site.serve(limits={"jobs_per_user": 1000})
    with contextlib.ExitStack() as peers:
        peers.callback(start_job(site)[0].close)
        directory = os.open(site.path / "results", os.O_RDONLY)
        peers.callback(os.close, directory)
        for _ in range(length):
            waiter = peers.enter_context(contextlib.closing(Peer(site.socket)))
            waiter.call(wire.START_JOB, {1: {}, 3: 1, **fields}, wire.QUEUED, [directory])
        yield daemon


def test_status_counts_the_jobs_that_it_cannot_list(site):
    with long_queue(site, 902, {}):
        status = site.status()
        assert (len(status["jobs"]), status["unlisted_jobs"]) == (900, 3)
        assert "not listed: 3." in site.ask("status")


def test_a_large_answer_is_kept_but_unread_ones_do_not_pile_up(site):
    with long_queue(site, 400, {5: b"c" * 2000, 6: b"o" * 2000}) as daemon, \
            contextlib.closing(Peer(site.socket)) as deaf:
        # Each answer is 1.6 MB, of which the kernel's buffer takes what its settings allow.
        while site.status()["counters"]["queue_bytes"] <= 1 << 20:
            deaf.send(wire.STATUS, {})
            assert len(site.status()["jobs"]) == 401 and "unread" not in daemon.console
        deaf.send(wire.STATUS, {})
        daemon.wait_for("Too many answers are unread").kill_group()


def test_a_process_that_profd_turns_away_is_in_the_verdict(site):
    site.serve(limits={"connections_per_user": 4})
    job = site.job(["sh", "-c", '"$0" open=0 launch=1 sync say=ready sleep=60000 & read -r _; '
                    '"$0" open=1 launch=1 sync; kill $!; wait', *site.workload("")])
    job.wait_for("ready")
    crowd = [Peer(site.socket, greet=False) for _ in range(4)]
    job.type().end(255)
    assert "is not profiled" in job.problems and "connections_per_user" in job.problems
    assert "connections_per_user" in crowd[-1].expulsion()


@needs_root
def test_a_process_that_changes_its_user_is_not_missed_silently(site):
    site.serve()
    job = site.job(["setpriv", f"--reuid={ALICE}", *site.workload("open=0 launch=1 sync")])
    assert "changed its user" in job.end(77)


def test_a_descriptor_that_lingers_holds_nothing_up(site):
    daemon = site.serve()
    before = descriptors(daemon)
    with socket.create_server(("127.0.0.1", 0)) as server, \
            socket.create_connection(server.getsockname()) as lingering:
        lingering.setblocking(False)
        with contextlib.suppress(BlockingIOError):
            while lingering.send(bytes(1 << 20)):
                pass
        lingering.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 600))
        peer = Peer(site.socket)
        daemon.signal(signal.SIGSTOP)
        peer.send(wire.START_JOB, {}, [lingering.fileno()])
        lingering.close()
        daemon.signal(signal.SIGCONT)
        for _ in range(20):
            peer.refusal()
            peer.send(wire.START_JOB, {}, [0])
        peer.close()
        wait_until(lambda: descriptors(daemon) <= before, "descriptors to be closed")
