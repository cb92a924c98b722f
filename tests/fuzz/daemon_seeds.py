"""Valid conversations and rings for the daemon's fuzzers to start from."""
import struct

import wire
from wire import encode, frame

SEND, WITH_DIRECTORY, WITH_RING, JOIN_FIRST_JOB, HANG_UP = range(5)


def frames():
    welcome = frame(encode({wire.WELCOME: {1: 1, 3: b"0.1.0"}}))
    return [bytes([piece]) + welcome + frame(bytes(24), wire.BATCH) + frame(b"", wire.DOORBELL)
            for piece in (0, 200)]


def requests():
    def step(peer, action, request=None, fields=None):
        body = encode({request: fields or {}}) if request else b""
        return bytes([peer, action, len(body)]) + body

    hello = b"".join(step(peer, SEND, wire.HELLO, {1: 1}) for peer in range(4))
    start = {1: {1: 2, 2: 1}, 2: 1, 3: 1, 5: b"command", 6: b"output"}
    running = (hello + step(0, WITH_DIRECTORY, wire.START_JOB, start) + step(1, JOIN_FIRST_JOB)
               + step(1, WITH_RING, wire.ADD_RING) + step(1, SEND, wire.OPEN_DEVICE, {1: 1})
               + step(2, WITH_DIRECTORY, wire.START_JOB, start) + step(3, SEND, wire.STATUS))
    return [running + step(1, SEND, wire.NOTICE, {1: 2, 3: b"text"})
            + step(1, SEND, wire.CLOSE_DEVICE, {1: 1}) + step(0, SEND, wire.FINISH_JOB)
            + step(1, HANG_UP),
            running + step(3, SEND, wire.CANCEL, {1: 1}) + step(3, SEND, wire.LIST_JOBS, {1: 5}),
            running + step(0, HANG_UP)]


def rings():
    def record(kind, payload):
        header = struct.pack("<IBBBB", len(payload), kind, 1, 0, 50)
        return header + payload + bytes(-len(payload) % 8)

    host = struct.pack("<HHII", 0x5a5a, 5500, 9, 1)
    batch = b"".join([record(1, host + bytes(28)), record(2, host + bytes(52)),
                      record(3, host + bytes(300)), record(4, bytes(8) + b"name"),
                      record(5, struct.pack("<II", 5500, 9) + b"type"), record(6, bytes(48)),
                      record(7, bytes(64)), record(8, bytes(8) + b"note"), record(9, b"problem")])
    whole = struct.pack("<QH", len(batch), len(batch)) + batch
    return [whole, struct.pack("<QH", wire.RING_BYTES - 128, 0) + whole]
