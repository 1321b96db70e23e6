"""Starts `lasur play`, and reads its page."""

import base64
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, expect

READ_CANVAS = """canvas => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return [canvas.width, canvas.height, btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(""))];
}"""


@contextmanager
def serve(binary: Path, folder: Path, *arguments: str) -> Iterator[str]:
    """Gives the page's address. Afterwards Ctrl-C must end it, with no failure."""
    command = [str(binary), "play", *arguments, "--no-open"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        assert server.stdout and server.stderr
        try:
            yield server.stdout.readline().strip()
            server.send_signal(signal.SIGINT)
            assert (server.wait(20), server.stderr.read()) == (0, "Ctrl-C ends it.\n")
        finally:
            server.kill()


def settle(tab: Page, state: str = "exact") -> None:
    expect(tab.locator("body")).to_have_attribute("data-state", state, timeout=60_000)


def canvas(tab: Page, selector: str = "#picture") -> tuple[int, int, bytes]:
    """Its width, its height and its RGBA."""
    width, height, pixels = tab.locator(selector).evaluate(READ_CANVAS)
    return width, height, base64.b64decode(pixels)


def save(path: Path, text: str) -> None:
    """As many editors do, by renaming."""
    fresh = path.with_name(f".{path.name}.new")
    fresh.write_text(text)
    fresh.replace(path)
