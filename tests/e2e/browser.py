"""Headless Chromium, driven through its DevTools pipe. It is given no way onto a network."""
import fcntl
import json
import os
import select
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

from product import TIMEOUT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-extensions",
    "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-dev-shm-usage",
    "--remote-debugging-pipe",
]
# Chromium reads commands on descriptor 3 and answers on 4.
PIPE_DESCRIPTORS = (3, 4)
CONTROL = 2

SETTLED = """(async () => {
    const frame = () => new Promise(requestAnimationFrame);
    do await frame(); while (!document.querySelector('main[aria-busy=false]'));
    await frame();
    await frame();
})()"""


class Browser:
    """One tab. `complaints` gathers console errors, exceptions and requests for anything else."""

    def __init__(self, commands, answers):
        self.commands, self.answers = commands, answers
        self.pending = b""
        self.serial = 0
        self.session = {}
        self.complaints = []
        self.loaded = False
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=1400, height=860,
                  deviceScaleFactor=1, mobile=False)

    def receive(self):
        while b"\0" not in self.pending:
            assert select.select([self.answers], [], [], TIMEOUT)[0], "Chromium does not answer"
            chunk = os.read(self.answers, 1 << 20)
            assert chunk, "Chromium has ended"
            self.pending += chunk
        text, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(text)
        method, parameters = message.get("method"), message.get("params")
        if method == "Page.loadEventFired":
            self.loaded = True
        elif method == "Network.requestWillBeSent":
            if parameters["type"] != "Document" and parameters["request"]["url"][:5] != "data:":
                self.complaints.append(parameters["request"]["url"])
        elif method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.complaints.append(parameters)
        return message

    def call(self, method, **parameters):
        self.serial += 1
        request = {"id": self.serial, "method": method, "params": parameters, **self.session}
        os.write(self.commands, json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.serial:
            pass
        assert "error" not in message, message
        return message["result"]

    def run(self, script):
        result = self.call("Runtime.evaluate", expression=script, awaitPromise=True,
                           returnByValue=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def settle(self):
        self.run(SETTLED)

    def navigate(self, url):
        self.loaded = False
        self.call("Page.navigate", url=url)
        while not self.loaded:
            self.receive()

    def open(self, path, view=""):
        self.navigate("about:blank")
        self.navigate(f"{path.as_uri()}#{view}")
        self.settle()

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})]"
                        ".map(node => node.textContent)")

    def text(self, selector="main"):
        return " ".join(self.texts(selector))

    def rows(self, selector="main tbody tr"):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})]"
                        ".map(row => [...row.cells].map(cell => cell.textContent))")

    def wait_for(self, selector, text):
        self.run(f"""(async () => {{
            while (![...document.querySelectorAll({json.dumps(selector)})]
                    .some(node => node.textContent.includes({json.dumps(text)})))
                await new Promise(requestAnimationFrame);
        }})()""")

    def box(self, selector, text=""):
        """Of the first such element whose text begins so, once it is scrolled into sight."""
        return self.run(f"""(() => {{
            const node = [...document.querySelectorAll({json.dumps(selector)})]
                .find(node => node.textContent.startsWith({json.dumps(text)}));
            node.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
            return node.getBoundingClientRect().toJSON();
        }})()""")

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **more)

    def drag(self, start, end):
        self.mouse("Pressed", *start, button="left", clickCount=1)
        if end != start:
            self.mouse("Moved", *end, button="left")
        self.mouse("Released", *end, button="left", clickCount=1)
        self.settle()

    def click(self, selector, text=""):
        box = self.box(selector, text)
        middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.drag(middle, middle)

    def zoom(self, x, y, turns):
        self.mouse("Wheel", x, y, deltaX=0, deltaY=-100 * turns, modifiers=CONTROL)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)
        self.settle()

    def type(self, text):
        self.call("Input.insertText", text=text)
        self.settle()


@contextmanager
def browser():
    (its_input, commands), (answers, its_output) = os.pipe(), os.pipe()

    def place_pipes():
        spare = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (its_input, its_output)]
        for end, number in zip(spare, PIPE_DESCRIPTORS):
            os.dup2(end, number)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium refuses to start as root with its sandbox.
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        process = subprocess.Popen(
            [CHROMIUM, *FLAGS, *sandbox, f"--user-data-dir={profile}"], preexec_fn=place_pipes,
            close_fds=False, env={**os.environ, "HOME": profile}, stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(its_input)
        os.close(its_output)
        try:
            yield Browser(commands, answers)
        finally:
            # It ends by itself once its pipe closes.
            os.close(commands)
            os.close(answers)
            try:
                process.wait(TIMEOUT)
            finally:
                process.kill()
