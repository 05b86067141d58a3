"""Back, Copy and Save as SVG in Firefox, which is driven offline through Marionette."""

import json
import shutil
import socket
import subprocess
import time
from xml.etree import ElementTree

import pytest

from audit.reports.html import render

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(not FIREFOX, reason="firefox is not on PATH")
PREFERENCES = {
    "marionette.port": 0,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "dom.events.testing.asyncClipboard": True,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
}
ENTER = "\ue007"


def eventually(find):
    """Return the first true value that `find` gives. Other tests may keep every core busy."""
    deadline = time.monotonic() + 120
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Firefox:
    """A Marionette client. Each message is JSON, after its length and a colon."""

    def __init__(self, stream):
        self.stream = stream
        self.receive()
        self.send("NewSession")

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, reply = self.receive()
        assert error is None
        return reply.get("value")

    def value(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[], sandbox=None)

    def press(self, selector):
        (element,) = self.send("FindElement", using="css selector", value=selector).values()
        self.send("ElementSendKeys", id=element, text=ENTER)


@pytest.fixture
def firefox(tmp_path):
    (profile := tmp_path / "profile").mkdir()
    preferences = PREFERENCES | {"browser.download.dir": str(tmp_path)}
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in preferences.items())
    (profile / "user.js").write_text("\n".join(lines))
    options = ["--headless", "--offline", "--no-remote", "--marionette", "--profile", profile]
    with subprocess.Popen([FIREFOX, *options], env={"HOME": str(tmp_path)}) as process:
        try:
            file = profile / "MarionetteActivePort"
            port = int(eventually(lambda: file.exists() and file.read_text()))
            with socket.create_connection(("127.0.0.1", port)) as link, link.makefile("rwb") as io:
                yield Firefox(io)
        finally:
            process.terminate()


def test_back_copy_and_save(firefox, plain, tmp_path):
    (file := tmp_path / "report.html").write_text(render(plain), encoding="utf-8")
    firefox.send("Navigate", url=f"{file.as_uri()}#map")
    firefox.value("document.getElementById('map-alpha--negate').scrollIntoView({block: 'center'})")
    place = "Math.round(document.getElementById('map-alpha--negate').getBoundingClientRect().top)"
    before = firefox.value(place)
    firefox.press("#map-alpha--negate")
    assert firefox.value("document.activeElement.id") == "cell-alpha--negate"
    firefox.send("Back")
    firefox.value("new Promise(done => setTimeout(done, 300))")
    assert firefox.value("document.activeElement.id") == "map-alpha--negate"
    assert firefox.value(place) == pytest.approx(before, abs=2)

    firefox.press("#fixes .copy")
    entry = plain.metrics[0].recommendation.entry
    eventually(lambda: firefox.value("navigator.clipboard.readText()") == entry)

    firefox.press("#ranking .save")
    saved = tmp_path / "robustness-and-agreement.svg"
    eventually(lambda: saved.exists() and saved.read_text().endswith("</svg>"))
    assert "0.321" in ElementTree.parse(saved).getroot().itertext()
