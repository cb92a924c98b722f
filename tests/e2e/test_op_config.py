"""`msprof op --config`: a kernel object with its JSON description, and no application."""
import json
import struct

import pytest

from product import BUILD, msprof, only
from tuning import QUICK, build_kernels, column, finished, rows

LENGTH = 8 * 2048
LONG_KEY = 10**19 + 1
# Two kernels whose keys are one double. Each reports its key, and the arguments that it got.
KEYED = """
#include <sim/kernel.h>
#include <stdint.h>
struct all { void *sync, *absent; uint32_t *out; char *workspace; uint32_t *tiling; };
static void report(const struct all *all, uint32_t key) {
    all->workspace[(16 << 20) + 63] = 1;
    uint32_t seen[] = {key, all->sync != 0, all->absent != 0, all->tiling[1]};
    __builtin_memcpy(all->out, seen, sizeof(seen));
}
SIM_KERNEL(keyed_10000000000000000000, SIM_VECTOR_CORE) { report(arguments, 0); }
SIM_KERNEL(keyed_10000000000000000001, SIM_VECTOR_CORE) { report(arguments, 1); }
"""


def tensor(kind, name, **more):
    return {"param_type": kind, "name": name, "type": "float32", "shape": [8, 2048], **more}


def described(directory):
    (directory / "x.bin").write_bytes(struct.pack("<f", 1.5) * LENGTH)
    inputs = [tensor("input", name, data_path="x.bin") for name in "xy"]
    return {"kernel_name": "AddCustom", "kernel_path": str(BUILD / "examples/kernels.o"),
            "magic": "RT_DEV_BINARY_MAGIC_ELF_AIVEC", "mode": "onboard", "blockdim": 8,
            "test_cases": [{"case_name": "one", "param_desc": [*inputs, tensor("output", "z")]}]}


def run(site, config, *options, encoding="utf-8", status=0):
    path = site.path / "config.json"
    path.write_bytes(json.dumps(config, indent=1).replace("\n", "\r\n").encode(encoding))
    return finished(site, [], f"--config={path}", *options, status=status)


def test_the_example(site):
    job = finished(site, [], f"--config={site.tree}/examples/config/add_onboard.json",
                   "--aic-metrics=Memory")
    assert column(job.root, "Memory", "GM_to_UB_datas(KB)") == [16] * 8
    output = only(site.path.glob("msopt_test_result/*/z.bin"))
    assert output.read_bytes() == struct.pack("<f", 2) * LENGTH


def test_every_case_is_measured_on_the_named_device(site):
    config = {**described(site.path), "device_id": 1, "output_data_path": "saved", "block_dim": 2}
    config["test_cases"].append({**config["test_cases"][0], "case_name": "two"})
    job = run(site, config, *QUICK, encoding="utf-8-sig")
    assert job.places == ["AddCustom/0", "AddCustom/1"]
    assert "the key block_dim is unknown" in job.console and "two outputs" not in job.console
    assert rows(job.root / "AddCustom/1", "OpBasicInfo")[0]["Device Id"] == "1"
    assert (site.path / "saved/two/z.bin").read_bytes() == struct.pack("<f", 3) * LENGTH
    assert f"Other users can write to {site.path}" not in job.console
    (site.path / "config.json").chmod(0o666)
    assert "config.json, so they could change what --config" in run(site, config, *QUICK).console


def test_an_output_that_another_overwrites_draws_a_warning(site):
    config = described(site.path)
    config["test_cases"] *= 2
    assert run(site, config, *QUICK).console.count("two outputs are saved as one/z.bin") == 1


def test_a_long_tiling_key_and_every_kind_of_argument(site):
    build_kernels(KEYED, site.path / "keyed.o")
    (site.path / "tiling.bin").write_bytes(struct.pack("<2I", 5, 77))
    arguments = [
        {"param_type": "tiling", "tiling_data_size": 8, "tiling_data_path": "tiling.bin"},
        {"param_type": "workspace", "user_workspace_size": 64}, {"param_type": "attr"},
        {"param_type": "input", "name": "bias", "data_path": "null"},
        {"param_type": "output", "name": "out", "type": "uint32", "shape": [4]},
        {"param_type": "fftsAddr", "data_size": 8}]
    job = run(site, {**described(site.path), "kernel_path": "keyed.o", "tiling_key": LONG_KEY,
                     "blockdim": 1, "test_cases": [{"case_name": "c", "param_desc": arguments}]},
              *QUICK, encoding="utf-16")
    assert job.measured == [(f"keyed_{LONG_KEY}", 1)]
    assert job.console.count("param_desc[2].param_type is attr") == 1
    assert struct.unpack("<4I", (site.path / "msopt_test_result/c/out.bin").read_bytes()) == (
        1, 1, 0, 77)


@pytest.mark.parametrize("key, value, cause", [
    ("kernel_name", "absent", "Cannot find the kernel_name absent"),
    ("kernel_path", "x.bin", "Cannot load the kernel_path"),
    ("device_id", 40, "Cannot open the device_id")])
def test_what_only_the_runtime_can_refuse(site, key, value, cause):
    job = run(site, {**described(site.path), key: value}, status=255)
    error = only(line for line in job.console.splitlines() if "[ERROR]" in line)
    assert cause in error and "config.json" in error


MISSING = object()
FIRST = "test_cases[0].param_desc[0]."


@pytest.mark.parametrize("key, value, cause", [
    ("kernel_name", MISSING, "is missing"), ("kernel_name", "a/b", "A-Z"),
    ("kernel_path", "absent.o", "absent.o, which cannot be read"),
    ("kernel_path", ".", "not a file"),
    ("magic", "ELF", "RT_DEV_BINARY_MAGIC_ELF_AICUBE"), ("mode", "ca", "so onboard here"),
    ("blockdim", "8", "must be an integer"), ("blockdim", 0, "in 1-"), ("blockdim", 1.5, "not 1.5"),
    ("device_id", -1, "in 0-"), ("tiling_key", 2**64, "64 bits"),
    ("tiling_key", -1, "not negative"),
    ("output_data_path", 1, "a string"), ("test_cases", [], "is empty"),
    ("test_cases", [1], "only objects"),
    (FIRST + "param_type", MISSING, "is missing"), (FIRST + "type", "float", "one of bool"),
    (FIRST + "param_type", "Input", "one of input"), ("blockdim", None, "must be an integer"),
    (FIRST + "shape", [8, -1], "above 0"), (FIRST + "shape", [2**32, 2**32], "30 GiB"),
    (FIRST + "shape", 8, "an array"), (FIRST + "data_path", "absent.bin", "cannot be read"),
    (FIRST + "data_path", "config.json", "bytes where 65536 are described"),
], ids=lambda value: "missing" if value is MISSING else None)
def test_a_bad_config_names_the_file_and_the_key(tmp_path, key, value, cause):
    config = described(tmp_path)
    place = config["test_cases"][0]["param_desc"][0] if key.startswith(FIRST) else config
    place[key.removeprefix(FIRST)] = value
    if value is MISSING:
        del place[key.removeprefix(FIRST)]
    (tmp_path / "config.json").write_text(json.dumps(config))
    console = msprof("op", "--sim", "--config=config.json", status=255, cwd=tmp_path)
    line = only(console.splitlines())
    assert line.startswith(f"[ERROR] config.json: {key} ") and cause in line
    assert not list(tmp_path.glob("OPPROF_*"))
