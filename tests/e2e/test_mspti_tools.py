"""set_env.sh, the samples and the Python package."""
import re
import sys

import pytest

from mspti_runs import environment, lines, run_python

RESULTS = [1.2, 2.2, 3.2, 5.4, 6.4, 7.4, 9.6, 10.6]
FORMATS = [
    "[RUNTIME_API] name: DevMalloc, start: #, end: #, processId: #, threadId: #, correlationId: #",
    "[MEMORY] operationType: ALLOCATION, memoryKind: MEMORY_DEVICE, correlationId: #, start: #, "
    "end: #, address: #, bytes:#, processId: #, deviceId: #, streamId: #",
    "[RUNTIME_API] name: MemCopySync, start: #, end: #, processId: #, threadId: #, "
    "correlationId: #",
    "[MEMCPY] copyKind: HTOD, bytes: #, start: #, end: #, deviceId: #, streamId: #, "
    "correlationId: #, isAsync: #"]


def shell(site, script, status=0, **env):
    return site.start(["bash", "-euc", script], env={
        "tree": str(site.tree), "ASCEND_HOME_PATH": "", "ASCEND_TOOLKIT_HOME": "",
        "HOME": str(site.path), "PYTHON": sys.executable, **env}).end(status)


def sample(site, name):
    return shell(site, f"""source "$tree/set_env.sh"
        cd "$tree/tools/mspti/samples/{name}"
        bash sample_run.sh""")


def test_the_quick_start(site):
    notice, *printed = sample(site, "mspti_activity").splitlines()
    assert "software device" in notice
    assert printed[:10] == ["========== UserBufferRequest ============",
                            *(f"result[{i}] is: {value:f}" for i, value in enumerate(RESULTS)),
                            "========== UserBufferComplete ============"]
    shapes = [re.sub(r"\b\d+\b", "#", line) for line in printed[10:]]
    assert shapes[:4] == FORMATS
    assert shapes.count("[KERNEL] type: KERNEL_AIVEC, name: aclnnAdd_AxpyAiCore_Axpy, start: #, "
                        "end: #, deviceId: #, streamId: #, correlationId: #") == 1


@pytest.mark.parametrize("name, counts", [
    ("mspti_callback", {"aclrtMalloc func enter": 3, "aclrtFree func exit": 3,
                        "kernel: aclnnAdd": 1}),
    ("mspti_correlation", {"Step 1:": 1, "Step 2:": 1, "[API] name: aclnnAdd": 2}),
    ("mspti_markers", {"HOST_DATA": 3, "DEVICE_DATA": 2, "name: add, domain: model": 1}),
    ("mspti_hccl_activity", {"has the sum 36.0": 8, "[HCCL]": 8, "[COMMUNICATION]": 8}),
    ("python_monitor", {"kernel aclnnAdd": 3, "range step": 3})])
def test_sample(site, name, counts):
    console = sample(site, name)
    assert {text: console.count(text) for text in counts} == counts, console
    assert len({call["deviceId"] for call in lines(console, "HCCL")}) == counts.get("[HCCL]", 0)


def test_a_sample_asks_for_set_env(site):
    assert "set_env.sh" in shell(
        site, 'bash "$tree/tools/mspti/samples/mspti_activity/sample_run.sh"', status=1)


def test_set_env_prefers_cann_and_can_be_repeated(site):
    cann = site.path / "Ascend/cann"
    console = shell(site, """
        source "$tree/set_env.sh"
        mkdir -p ~/Ascend/cann/lib64
        touch ~/Ascend/cann/lib64/libascendcl.so
        echo 'echo "its own script has $# arguments"' >~/Ascend/cann/set_env.sh
        source "$tree/set_env.sh"
        once=$(env)
        source "$tree/set_env.sh"
        test "$once" = "$(env)"
        echo "home=$ASCEND_HOME_PATH libraries=$LD_LIBRARY_PATH;"
    """, LD_LIBRARY_PATH="/own")
    assert console.count("software device") == 1 and "script has 0 arguments" in console
    assert f"home={cann} libraries={site.tree}/lib:{cann}/lib64:/own;" in console


def test_pip_installs_the_package_without_a_network(site):
    console = shell(site, """
        pip() { "$PYTHON" -m pip --isolated --disable-pip-version-check "$@"; }
        pip install -q --no-index --no-build-isolation --target=here "$tree/tools/mspti/python"
        export PYTHONPATH=here
        pip show --files mspti
        "$PYTHON" -c 'import mspti; print(mspti.KernelMonitor().start(print), mspti.__file__)'
    """)
    assert "Name: mspti" in console and "mspti/py.typed" in console
    assert f"MSPTI_SUCCESS {site.path}/here/mspti" in console


MONITORS = """
import os
from mspti import *
SUCCESS, REFUSED = MsptiResult.MSPTI_SUCCESS, MsptiResult.MSPTI_ERROR_INVALID_PARAMETER
"""


def test_the_four_monitors(site):
    run_python(site, MONITORS + """
device = Device()
communicator = device.join_itself()
kernels, twins, calls, collectives, marks, ranges = seen = [], [], [], [], [], []
monitors = KernelMonitor(), KernelMonitor(), HcclMonitor(), CommunicationMonitor(), MstxMonitor()
for monitor, records in zip(monitors[:4], seen):
    assert monitor.start(records.append) is SUCCESS
assert monitors[4].start(marks.append, ranges.append) is SUCCESS
assert monitors[4].disable_domain("quiet") == 0
c.mstxDomainMarkA(c_void_p(c.mstxDomainCreateA(b"quiet")), b"left out", None)
c.mstxMarkA("größe".encode() + b"\\xff", None)
opened = c_uint64(c.mstxRangeStartA(b"step", device.stream))
device.add()
assert monitors[1].stop() is SUCCESS
c.mstxRangeEnd(opened)
device.add()
device.all_reduce(communicator)
assert [monitor.stop() for monitor in monitors] == [SUCCESS] * 5

assert list(map(len, seen)) == [2, 1, 1, 1, 1, 2] and KernelMonitor.dropped_records() == 0
kernel, (call,), (collective,), (marker,), (host, stream) = kernels[0], *seen[2:]
assert (kernel.kind, kernel.type) == (MsptiActivityKind.MSPTI_ACTIVITY_KIND_KERNEL, "KERNEL_AIVEC")
assert kernel.correlation_id == twins[0].correlation_id > 0
assert (call.name, call.bandwidth) == ("HcclAllReduce", 32 / (call.end - call.start))
assert collective.data_type is MsptiCommunicationDataType.MSPTI_ACTIVITY_COMMUNICATION_FP32
assert (collective.count, collective.alg_type, collective.comm_name) == (8, "MESH", call.comm_name)
assert (marker.name, marker.domain, marker.flag.value) == ("größe\\ufffd", "default", 1)
assert vars(marker.object_id) == dict(process_id=os.getpid(), thread_id=os.getpid(), device_id=-1,
                                      stream_id=-1)
assert (host.name, host.id, host.source_kind.value) == ("step", stream.id, 0)
assert vars(stream.object_id) == dict(process_id=-1, thread_id=-1, device_id=0,
                                      stream_id=kernel.stream_id)
assert stream.end - stream.start > kernel.end - kernel.start > 0
assert Client().subscribed == 0
""").end()


def test_monitors_that_are_misused(site):
    console = run_python(site, MONITORS + """
monitor, markers, seen = KernelMonitor(), MstxMonitor(), []
assert monitor.stop() is SUCCESS
assert {monitor.start(None), markers.start(1, print), markers.start(None, None),
        markers.enable_domain(""), markers.disable_domain(3), monitor.flush_period(-1),
        *map(monitor.set_buffer_size, [0, 257, "8"])} == {REFUSED}
assert HcclMonitor().start(print) is MsptiResult.MSPTI_ERROR_WITHOUT_LD_PRELOAD

def fail_and_stop(kernel):
    seen.append(monitor.stop())
    raise ValueError("mine")

assert monitor.set_buffer_size(1) is monitor.start(fail_and_stop) is SUCCESS
Device().add()
assert monitor.flush_all() is SUCCESS and seen == [SUCCESS]
assert markers.start(lambda marker: print("at exit:", marker.name)) is SUCCESS
mark("parent")
if os.fork():
    assert os.wait()[1] == 0
""", preloaded=()).end()
    assert re.search(r"\d{4}-\d\d-\d\d [\d:]{8} \[ERROR\] \[MSPTI\] \[\d+\]: .*mine", console)
    assert console.count("at exit: parent") == 1 and "undelivered" not in console


def test_a_monitor_that_is_imported_after_the_runtime_has_started(site):
    site.start([sys.executable, "-B", "-c", """
import ctypes
runtime = ctypes.CDLL("libascendcl.so")
assert runtime.aclrtSetDevice(0) == 0
from mspti import KernelMonitor
from mspti_client import Device
kernels, monitor = [], KernelMonitor()
monitor.start(kernels.append)
Device().add(3)
monitor.stop()
assert [kernel.name[:8] for kernel in kernels] == ["aclnnAdd"] * 3, kernels
"""], env=environment(site)).end()
