"""profd's protocol by hand, for peers that do what msprof never would."""
import fcntl
import mmap
import os
import socket
import struct

from product import TIMEOUT

CONTROL, BATCH, DOORBELL = 1, 2, 3
HELLO, START_JOB, FINISH_JOB, JOIN, ADD_RING, OPEN_DEVICE = 1, 2, 3, 4, 5, 6
CLOSE_DEVICE, NOTICE, STATUS, LIST_JOBS, CANCEL, START_TRACE = 7, 8, 9, 10, 11, 20
REFUSAL, WELCOME, DONE, QUEUED, JOB_GRANTED, JOB_ENDED, JOINED = 1, 2, 3, 4, 5, 6, 7
TRACE_ENDED = 20
RING_HEADER = 64 << 10
RING_BYTES = 512 << 10


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def encode(fields):
    """A protobuf message from {number: int, bytes or such a dictionary}."""
    out = b""
    for number, value in fields.items():
        if isinstance(value, int):
            out += varint(number << 3) + varint(value)
        else:
            body = encode(value) if isinstance(value, dict) else value
            out += varint(number << 3 | 2) + varint(len(body)) + body
    return out


def decode(data):
    stream = iter(data)

    def number(byte):
        return byte if byte < 128 else byte & 127 | number(next(stream)) << 7
    fields = {}
    for first in stream:
        key, value = number(first), number(next(stream))
        fields[key >> 3] = bytes(next(stream) for _ in range(value)) if key & 7 else value
    return fields


def frame(body, kind=CONTROL, descriptors=0):
    return struct.pack("<IHH", len(body), kind, descriptors) + body


def make_ring(seals=fcntl.F_SEAL_SHRINK):
    fd = os.memfd_create("ring", os.MFD_ALLOW_SEALING)
    os.ftruncate(fd, RING_HEADER + RING_BYTES)
    fcntl.fcntl(fd, fcntl.F_ADD_SEALS, seals)
    return fd, mmap.mmap(fd, 0)


class Peer:
    def __init__(self, path, greet=True):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(str(path))
        self.socket.settimeout(TIMEOUT / 4)
        self.input = self.socket.makefile("rb")
        if greet:
            self.call(HELLO, {1: 1}, WELCOME)

    def close(self):
        self.input.close()
        self.socket.close()

    def send_bytes(self, data, fds=()):
        if fds:
            socket.send_fds(self.socket, [data], fds)
        else:
            self.socket.sendall(data)

    def send(self, request, fields, fds=()):
        self.send_bytes(frame(encode({request: fields}), descriptors=len(fds)), fds)

    def receive(self):
        """The next reply's kind and fields, or None at the end. Batches are passed over."""
        while len(header := self.input.read(8)) == 8:
            length, kind, _ = struct.unpack("<IHH", header)
            body = self.input.read(length)
            if kind == CONTROL:
                (reply, fields), = decode(body).items()
                return reply, decode(fields)
        return None

    def call(self, request, fields, expected, fds=()):
        self.send(request, fields, fds)
        reply, answer = self.receive()
        assert reply == expected, (reply, answer)
        return answer

    def refusal(self):
        reply, fields = self.receive()
        assert reply == REFUSAL, (reply, fields)
        return fields[2].decode()

    def expulsion(self):
        """Why profd hung up."""
        why = self.refusal()
        try:
            assert self.receive() is None
        except ConnectionResetError:
            pass
        self.close()
        return why


def peer_of_user(path, uid):
    """The kernel names whoever the process was when it connected."""
    os.seteuid(uid)
    try:
        return Peer(path)
    finally:
        os.seteuid(0)


def job_with_token(site, *options, **who):
    """A job that waits for a line of input, and the token that its processes join with."""
    job = site.job(["sh", "-c", 'echo "token $MSPROF_JOB_TOKEN."; read -r _'], *options, **who)
    return job, job.wait_for("token ").console.split("token ")[1][:32].encode()
