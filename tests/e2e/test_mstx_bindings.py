"""The mstx header, library and Python module, used as an application's author would."""
import os
import subprocess
import sys

import pytest

from marking import ON, UNDER_TSAN, markers, messages, on_device, profile
from product import BUILD, TIMEOUT, only

pytestmark = pytest.mark.skipif(UNDER_TSAN, reason="the probe then needs a program built for it")

NO_DATA = 255
MAIN = r"""
#include <mstx/ms_tools_ext.h>
#include <acl/acl_prof.h>
#include <stdio.h>
void finish(mstxRangeId id);
int main(void)
{
    uint64_t tool = 1;
    mstxRangeId id = mstxDomainRangeStartA(mstxDomainCreateA("d"), "both files", NULL);
    mstxGetToolId(&tool);
    printf("tool %d, id %d, heap %d\n", (int)tool, (int)id, !!mstxMemHeapRegister(globalDomain, 0));
    finish(id);
    return 0;
}
"""
OTHER = """
#include <mstx/ms_tools_ext.h>
void finish(mstxRangeId id);
void finish(mstxRangeId id) { mstxRangeEnd(id); }
"""
LINKED = ["-DMSTX_NO_IMPL", f"-L{BUILD}/lib", "-lms_tools_ext", f"-Wl,-rpath,{BUILD}/lib"]

SCRIPT = r"""
import multiprocessing, mstx

@mstx.annotate("call")
def call():
    pass

if __name__ == "__main__":
    domain = mstx.Domain("data")
    mstx.mark("昇腾\0\udcff")
    outer = mstx.range_start(message=b"bytes\xff", stream=None)
    call()
    call()
    try:
        with domain.annotate("raises"):
            raise KeyError
    except KeyError:
        domain.mark()
    mstx.range_end(rangeId=outer)
    for wrong in (lambda: mstx.mark(1), lambda: mstx.mark("a", "b"), lambda: mstx.mark("a", -1)):
        try:
            wrong()
        except (TypeError, OverflowError) as error:
            print(type(error).__name__)
    child = multiprocessing.get_context("spawn").Process(target=domain.mark, args=["spawned"])
    child.start()
    child.join()
    print("tool", mstx.get_tool_id(), "id", outer)
"""


def alone(command, **variables):
    done = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True,
                          timeout=TIMEOUT)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def build(site, compiler, *flags):
    sources = [site.path / "main.c", site.path / "other.c"]
    for path, text in zip(sources, (MAIN, OTHER)):
        path.write_text(text)
    alone([*compiler.split(), "-Wall", "-Wextra", "-Werror", f"-I{BUILD}/include", *sources, *flags,
           "-ldl", "-o", site.path / "program"])
    return site.path / "program"


@pytest.mark.parametrize("compiler, flags", [
    ("cc -std=c11 -pedantic -O2", []), ("c++ -x c++ -std=c++11 -pedantic", []), ("cc", LINKED),
], ids=["c", "c++", "library"])
def test_header_works_with_and_without_msprof(site, compiler, flags):
    program = build(site, compiler, *flags)
    job = profile(site, [program], ON)

    assert alone([program], MSTX_INJECTION_PATH="/no/such.so") == "tool 0, id 0, heap 0\n"
    assert "tool 4096, id 1, heap 0\n" in job.console
    row = only(markers(job.capture))
    assert (row["message"], row["domain"]) == ("both files", "d")


def test_calls_can_be_compiled_away(site):
    job = profile(site, [build(site, "cc", "-DMSTX_DISABLE")], ON, status=NO_DATA)
    assert "tool 0, id 0" in job.console and not list(job.output.glob("PROF_*"))


def test_neither_another_tool_nor_a_wrapper_takes_the_markers(site):
    job = profile(site, ["env", "-u", "LD_PRELOAD", build(site, "cc")], ON,
                  env={"MSTX_INJECTION_PATH": "libm.so.6"})
    assert messages(job.capture) == ["both files"]


def test_module_works_with_and_without_msprof(site):
    script = site.path / "script.py"
    script.write_text(SCRIPT, encoding="utf-8")
    command = [sys.executable, "-B", script]
    errors = "TypeError\nTypeError\nOverflowError\n"
    on = profile(site, command, ON)
    off = profile(site, command, "--framework=off", status=NO_DATA)

    assert alone(command, PYTHONPATH=f"{BUILD}/lib/msprof/site-packages") \
        == errors + "tool 0 id 0\n"
    assert errors + "tool 4096 id 0\n" in off.console and not list(off.output.glob("PROF_*"))
    assert errors + "tool 4096 id 2\n" in on.console
    assert sorted([(row["message"], row["domain"]) for row in markers(capture)]
                  for capture in on.output.glob("PROF_*")) == [
        [("spawned", "data")],
        [(r"昇腾\x00\udcff", "default"), (r"bytes\xff", "default"), ("call", "default"),
         ("call", "default"), ("raises", "data"), ("", "data")]]


def test_module_finds_a_runtime_that_python_loaded_privately(site):
    job = profile(site, [sys.executable, "-B", "-c", """if True:
        import ctypes, mstx
        mstx.mark("no runtime yet", 1)
        acl, stream = ctypes.CDLL("libascendcl.so"), ctypes.c_void_p()
        assert acl.aclInit(None) == acl.aclrtSetDevice(0) == 0
        assert acl.aclrtCreateStream(ctypes.byref(stream)) == 0
        with mstx.annotate("on the stream", stream.value):
            pass
        assert acl.aclrtSynchronizeStream(stream) == 0"""], ON)
    early, late = markers(job.capture)

    assert early["Device_id"] == "host" and "(code -1): 1." in job.notes
    assert on_device(late)[0] < on_device(late)[1]


def test_a_missing_function_is_sought_only_where_it_could_be(site):
    """Each marker seeks it again, and each library that is not loaded costs a search on disk."""
    job = profile(site, [sys.executable, "-B", "-c", "import mstx; mstx.mark('no runtime', 1)"], ON,
                  "--environment=LD_DEBUG=libs")
    assert "library=libruntime.so" in job.console and "library=libhccl.so" not in job.console
