"""The payloads of a board's visualize_data.bin, as MindStudio Insight reads them.

A schema is a type, a pattern for a string, a set of values, a list of one schema for every item, a
tuple of one for each item, or a dictionary with exactly those keys; `?` ends an optional key.
"""
import json
import re

COUNT = r"\d+|NA"
REAL = r"\d+\.\d{6}|NA"
COPIED = r"\d+|NA|N/A"
ADDRESS = r"0x[0-9a-f]{8,}"
OP_TYPE = {"cube", "vector", "mix", "AiCore"}
CODE = {0, 1, 2, 3, 4, 5, 100}
RANGES = [(ADDRESS, ADDRESS)]

DETAIL = {"head_name": [str], "row": [{"value": [str]}], "size": (int, int)}
UNIT = {"cycle": int, "total_cycles": int, "ratio": float}
LOAD = {"block_id": COUNT, "block_type": r"(cube|vector)\d?|AiCore", "name": str}
OUTCOME = {"Value": (int, float), "Address Range": RANGES}
MEASURES = {"Instructions Executed": (int,), "GPR Count": int, "Process Bytes": int,
            "L2Cache Hit Rate": float}
LINE = {"Line": int, "Address Range": RANGES, **MEASURES}
INSTRUCTION = {"Address": ADDRESS, "AscendC Inner Code": str, "Source": str, "Pipe": str,
               "GPR Status": [dict], **MEASURES}

SCHEMAS = {
    2: {"displayTimeUnit": {"ns"}, "profilingType": {"op"}, "schemaVersion": {1},
        "otherData?": dict,
        "traceEvents": [{"ph": {"X", "M"}, "name": str, "pid": str, "tid": str, "args": dict,
                         "cname?": str, "ts?": float, "dur?": float}]},
    3: {"Cores": ({"ALL"},), "Files Dtype": {"Lines": dict.fromkeys(LINE, CODE)},
        "Files": [{"Source": str, "Lines": [LINE]}]},
    4: {"Cores": ({"ALL"},),
        "Instructions Dtype": {"Instructions": dict.fromkeys(INSTRUCTION, CODE)},
        "Instructions": [INSTRUCTION]},
    5: {"name": str, "soc": str, "op_type": OP_TYPE, "block_dim": COUNT, "mix_block_dim": r"\d*",
        "device_id": COUNT, "pid": COUNT, "duration": float, "cur_freq": COPIED,
        "rated_freq": COPIED, "advice": [str], "block_detail?": DETAIL,
        "mix_block_detail?": DETAIL},
    6: {"advice": (), "subblock_detail": [
        {**LOAD, "unit": {3}, "value": float, "origin_value": float}]},
    7: {"advice": (), "subblock_detail": [{**LOAD, "unit": {0, 1}, "value": COUNT}]},
    8: {"core_memory_map": [{
        "core_no": COUNT, "op_type": OP_TYPE, "soc": {"910B", "310P"}, "advice": [str],
        "L2cache": {"hit": COUNT, "miss": COUNT, "total_request": COUNT, "hit_ratio": REAL},
        "Cube?": UNIT, "Vector?": UNIT, "Vector1?": UNIT,
        "memory_unit": [{"memory_path": int, "request": COUNT, "bandwidth": REAL,
                         "peak_ratio": REAL, "display": {1}, "bandwidth_suffix": str,
                         "request_suffix": str}]}]},
    9: {"table_per_block": [{
        "block_id": COUNT, "table_op_type": OP_TYPE, "advice": [str],
        "table_detail": [{"table_name": str, "header_name": [str], "size": (int, int),
                          "row": [{"name": str, "value": [f"{COUNT}|{REAL}"]}]}]}]},
    12: {"soc": str, "op_type": OP_TYPE, "advice": r"(\t\d+\) .+\.\n)*", "op_detail": [{
        "core_id": int, "core_detail": [{
            "subcore_type": {"cube", "vector"}, "subcore_id": COUNT, "cycles": COUNT,
            "throughput": COUNT, "L2cache_hit_rate": REAL}]}]},
    13: {"advice": r"(compute|memory) bound|latency bound:(pipeline|memory|compute) caused",
         "multiple_rooflines": [{"title": str, "rooflines": [{
             "bw_name": str, "bw": float, "computility_name": str, "computility": float,
             "point": (float, float), "ratio": REAL}]}]},
    14: {"Cacheline Records": [{"Cacheline Id": int, "Hit": OUTCOME, "Miss": OUTCOME}]},
}
ORDER = [1, 3, 4, 5, 6, 7, 8, 9, 12, 13, 2, 14]


def check(value, schema, where):
    if isinstance(schema, dict):
        names = {key.rstrip("?"): key for key in schema}
        assert {key for key in schema if not key.endswith("?")} <= set(value) <= set(names), where
        assert list(value) == sorted(value), where
        for key, member in value.items():
            check(member, schema[names[key]], f"{where}/{key}")
    elif isinstance(schema, (list, tuple)):
        assert isinstance(value, list), where
        assert isinstance(schema, list) or len(value) == len(schema), where
        for index, item in enumerate(value):
            check(item, schema[0 if isinstance(schema, list) else index], where)
    elif isinstance(schema, str):
        assert isinstance(value, str) and re.fullmatch(schema, value), (where, value)
    else:
        assert value in schema if isinstance(schema, set) else type(value) is schema, (where, value)


def check_basic(payload):
    detail = payload["mix_block_detail" if payload["op_type"] == "mix" else "block_detail"]
    assert detail["size"] == [len(detail["row"]) + 1, len(detail["head_name"])]
    assert all(len(row["value"]) == len(detail["head_name"]) for row in detail["row"])


def check_map(payload):
    for block in payload["core_memory_map"]:
        paths = [unit["memory_path"] for unit in block["memory_unit"]]
        assert paths == sorted(set(paths))


def check_tables(payload):
    for block in payload["table_per_block"]:
        names = [table["table_name"] for table in block["table_detail"]]
        assert names == sorted(set(names))
        for table in block["table_detail"]:
            columns = len(table["header_name"]) - 1
            assert table["header_name"][0] == "" and table["size"] == [len(table["row"]), columns]
            assert all(len(row["value"]) == columns for row in table["row"])


def check_instructions(payload):
    addresses = [instruction["Address"] for instruction in payload["Instructions"]]
    assert addresses == sorted(addresses)


RULES = {4: check_instructions, 5: check_basic, 8: check_map, 9: check_tables}


def check_file(results):
    """Holds every block of a kernel directory to its schema, and returns their types."""
    blocks = results.blocks()
    types = [kind for kind, _, _ in blocks]
    assert types == sorted(types, key=ORDER.index)
    for kind, path, text in blocks:
        if kind == 1:
            assert text == open(path, "rb").read()
            continue
        payload = json.loads(text)
        check(payload, SCHEMAS[kind], f"type {kind}")
        RULES.get(kind, bool)(payload)
        assert kind != 2 or payload == json.loads((results.path / "trace.json").read_text())
    return types
