"""Makes a report, and reads the blocks of data in it."""
import base64
import gzip
import json
import re
import struct
from pathlib import Path
from typing import NamedTuple

from product import msprof

HOSTILE = "</script><script>console.error(1)</script><img src=x onerror=alert(1)>\"'\\&amp;中"


class Bar(NamedTuple):
    layer: str
    track: str
    start: int
    length: int
    name: str
    count: int
    busy: int
    args: dict


class Page:
    def __init__(self, console):
        self.console = console
        self.path = Path(re.search(r"The report is in (.*)", console)[1])
        self.text = self.path.read_text(encoding="utf-8")
        blocks = re.findall(r'<script type="application/gzip" id="data-(.*?)">([^<]*)<', self.text)
        self.packed = dict(blocks)
        assert len(self.packed) == len(blocks)

    def __getitem__(self, name):
        return json.loads(gzip.decompress(base64.b64decode(self.packed[name], validate=True)))

    def operators(self, part=0):
        return [row for device in self[f"{part}-operators"] for row in device["rows"]]

    def bars(self, source="0"):
        trace = self[f"{source}-trace"]
        details = [args for name in self.packed if name.startswith(f"{source}-details-")
                   for args in self[name]]
        numbers, bars, time, detail = iter(trace["bars"]), [], 0, 0
        for track in trace["tracks"]:
            for _ in range(sum(track["lanes"])):
                gap, length, name, count, last = (next(numbers) for _ in range(5))
                detail += last if count == 1 else 0
                bars.append(Bar(trace["groups"][track["group"]]["name"], track["name"], time + gap,
                                length, trace["names"][name], count,
                                *((length, details[detail]) if count == 1 else (last, {}))))
                time += gap + length
        return bars

    def arrows(self, source="0"):
        numbers, bars = self[f"{source}-trace"]["arrows"], self.bars(source)
        arrows, start, end = [], 0, 0
        for at in range(0, len(numbers), 4):
            start, end = start + numbers[at], end + numbers[at + 2]
            arrows.append((bars[start], bars[end]))
        return arrows


def report(directory, *options, status=0):
    return Page(msprof("report", directory, *options, status=status))


def write_visualize(directory, blocks):
    """`blocks` are (type, payload) or, for a source file, (1, payload, path)."""
    directory.mkdir(parents=True, exist_ok=True)
    with open(directory / "visualize_data.bin", "wb") as file:
        for kind, payload, *path in blocks:
            data = (payload if isinstance(payload, str) else json.dumps(payload)).encode()
            padding = -len(data) % 4
            file.write(struct.pack("<Q4B", len(data) + padding, kind, padding, 0x5a, 0x5a) +
                       b"".join(name.encode().ljust(4096, b"\0") for name in path) +
                       data + bytes(padding))
