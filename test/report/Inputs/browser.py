"""Drives a headless Chromium through chromedriver, with the WebDriver protocol."""
import base64
import contextlib
import json
import os
import re
import subprocess
import urllib.request
from pathlib import Path

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"

# Rows get their real height only once they are in sight, which moves whatever lies below them.
SHOW_AND_SETTLE = """
const [node, done] = arguments;
const frame = () => new Promise(requestAnimationFrame);
const place = () => node.getBoundingClientRect().top;
(async () => {
  let before;
  do {
    before = place();
    node.scrollIntoView({ block: "nearest" });
    await frame().then(frame).then(frame);
  } while (place() !== before);
})().then(done);
"""


class Browser:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/session"
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-quic",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--window-size=1400,1000", f"--user-data-dir={Path('profile').resolve()}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        wanted = {"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "ALL"}}
        self.url += "/" + self.call("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]

    def call(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, method=method)
        with self.opener.open(request, timeout=300) as reply:
            return json.load(reply)["value"]

    def open(self, path):
        self.call("/url", {"url": Path(path).resolve().as_uri()})

    def resize(self, width):
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.call("/goog/cdp/execute",
                  {"cmd": "Emulation.setDeviceMetricsOverride", "params": metrics})

    def photograph(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("/screenshot")))

    def address(self):
        return self.call("/url")

    def visit(self, address):
        self.call("/url", {"url": "about:blank"})
        self.call("/url", {"url": address})

    def press(self, *keys):
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("/actions", {"actions": [{"type": "key", "id": "keyboard", "actions": steps}]})

    def reach(self, selector):
        how = "xpath" if selector.startswith("/") else "css selector"
        node = self.call("/element", {"using": how, "value": selector})
        self.call("/execute/async", {"script": SHOW_AND_SETTLE, "args": [node]})
        return "/element/" + node[ELEMENT]

    def click(self, selector):
        self.call(self.reach(selector) + "/click", {})

    def type(self, selector, text):
        self.call(self.reach(selector) + "/value", {"text": text})

    def each(self, selector, expression="node.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})"
        return self.call("/execute/sync", {"script": script, "args": [selector]})

    def console(self):
        return self.call("/se/log", {"type": "browser"})


@contextlib.contextmanager
def start():
    command = ["chromedriver", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as driver:
        try:
            ports = (re.search(r"successfully on port (\d+)", text) for text in driver.stdout)
            browser = Browser(next(filter(None, ports))[1])
            try:
                yield browser
            finally:
                browser.call("", method="DELETE")
        finally:
            driver.terminate()
