"""Headless Chromium, driven over its DevTools pipe. Pages run with JavaScript off."""

import base64
import fcntl
import itertools
import json
import os
import select
import subprocess

import pytest

from corcheck.product import layout
from support import PATIENCE

_KEY_CODES = {"Tab": 9, "Enter": 13}


class Browser:
    def __init__(self, directory):
        (commands, self._commands), (self._answers, answers) = os.pipe(), os.pipe()

        def give_pipes():
            moved = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (commands, answers)]
            for number, end in enumerate(moved, 3):
                os.dup2(end, number)

        command = ["chromium", "--headless", "--no-sandbox", "--disable-gpu"]
        command += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        command += ["--remote-debugging-pipe", f"--user-data-dir={directory}/profile"]
        with open(directory / "chromium.log", "wb") as log:
            self._process = subprocess.Popen(
                command, stdout=log, stderr=log, preexec_fn=give_pipes, close_fds=False
            )
        os.close(commands)
        os.close(answers)
        self._numbers, self._unread, self._session, self._events = itertools.count(1), b"", {}, []
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log"):
            self._call(f"{domain}.enable")
        self._call("Page.setLifecycleEventsEnabled", enabled=True)
        self._call("Emulation.setFocusEmulationEnabled", enabled=True)
        self._call("Emulation.setScriptExecutionDisabled", value=True)

    def close(self):
        os.close(self._commands)  # Chromium ends when its pipe does
        try:
            self._process.wait(PATIENCE)
        finally:
            self._process.kill()
            os.close(self._answers)

    def open(self, file, width=1200, scheme="light"):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", **size)
        preference = {"name": "prefers-color-scheme", "value": scheme}
        self._call("Emulation.setEmulatedMedia", features=[preference])
        self._events.clear()
        self._loader = self._call("Page.navigate", url=file.as_uri())["loaderId"]
        while not any(
            (each["name"], each["loaderId"]) == ("load", self._loader)
            for each in self._seen("Page.lifecycleEvent")
        ):
            self._events.append(self._receive())
        return self

    def value(self, expression):
        """Of JavaScript that the debugger evaluates, and not the page."""
        answer = self._call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="e.innerText"):
        return self.value(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})"
        )

    def visible(self, selector):
        """The text of those that are not folded away."""
        texts = self.each(selector, "e.checkVisibility() ? e.innerText : null")
        return [text for text in texts if text is not None]

    def unfold(self):
        self.each("details", "e.open = true")
        return self

    def press(self, key):
        facts = {"key": key, "code": key, "windowsVirtualKeyCode": _KEY_CODES[key]}
        self._call("Input.dispatchKeyEvent", type="keyDown", text="\r" * (key == "Enter"), **facts)
        self._call("Input.dispatchKeyEvent", type="keyUp", **facts)

    def requests(self):
        sent = self._seen("Network.requestWillBeSent")
        return [each["request"]["url"] for each in sent if each["loaderId"] == self._loader]

    def complaints(self):
        """Such as a fetch that the page's own policy refused."""
        return [each["entry"]["text"] for each in self._seen("Log.entryAdded")]

    def screenshot(self):
        """The whole page, as a PNG."""
        size = self._call("Page.getLayoutMetrics")["cssContentSize"]
        clip = size | {"height": min(size["height"], 8000), "scale": 1}
        shot = self._call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        return base64.b64decode(shot["data"])

    def _seen(self, method):
        return [event["params"] for event in self._events if event.get("method") == method]

    def _call(self, method, **params):
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": params, **self._session}
        os.write(self._commands, json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != number:
            self._events.append(answer)
        assert "error" not in answer, answer
        return answer["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._answers], [], [], PATIENCE)[0], "Chromium is silent"
            chunk = os.read(self._answers, 1 << 20)
            assert chunk, "Chromium has ended"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    subprocess.run([layout.ROOT / "ci/setup", "viewer"], check=True)
    opened = Browser(tmp_path_factory.mktemp("browser"))
    yield opened
    opened.close()
