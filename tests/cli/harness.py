"""Runs the programs that meson.build names in the environment."""

import json
import os
import pty
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

TOOL = os.environ["HBDAO_TEST_TOOL"]
STOCK = os.environ["HBDAO_TEST_STOCK"]

USAGE, NOT_FOUND, BAD_DATA, UNREACHABLE, NEEDS_ATTENTION, INTERRUPTED = 2, 3, 4, 5, 6, 130


def with_new_prefix(url):
    return f"{url}{'&' if '?' in url else '?'}prefix=CLI_{time.time_ns()}_"


def sales(first, last):
    return "".join(f"item {n},{n}\n" for n in range(first, last + 1))


class CommandTest(unittest.TestCase):
    """Each test starts with a file:// database of its own."""

    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.url = (self.folder / "data").as_uri()

    def settings(self):
        return {"cwd": self.folder, "env": os.environ | {"HBDAO_URL": self.url}}

    def tool(self, *arguments, stdin="", code=0, program=TOOL):
        done = subprocess.run(
            [program, *arguments],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            **self.settings(),
        )
        done.bytes = done.stdout
        done.stdout = done.stdout.decode(errors="replace")
        done.stderr = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, code, done.stderr)
        return done

    def start(self, *arguments, **streams):
        process = subprocess.Popen([TOOL, *arguments], **streams, **self.settings())
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def on_terminal(self, *arguments, typed=""):
        """The exit code, and all that the terminal was sent."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = self.start(*arguments, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        os.write(ours, typed.encode())
        shown = b""
        try:
            while block := os.read(ours, 65536):
                shown += block
        except OSError:  # The last writer has gone.
            pass
        return process.wait(), shown.decode().replace("\r\n", "\n")

    def rows(self, entity, *arguments, command="export"):
        lines = self.tool(command, entity, "--format", "jsonl", *arguments).stdout
        return [json.loads(line) for line in lines.split("\n")[:-1]]

    def count(self, entity, *arguments):
        return int(self.tool("count", entity, *arguments).stdout)
