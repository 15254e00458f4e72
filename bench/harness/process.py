"""The dialogue with a contestant's process.

Its last arguments are URL PREFIX ROWS REGIONS ROW_BYTES, which setup.hpp explains. It first prints
the names of its forms, such as `get-64/async`. A form of another contestant that lives in the same
process starts with that one's name and a colon. Then, for each run, until its input closes:

    > FORM
    < ready TABLE...     It has made its callers, and filled these tables for reading.
    > SECONDS
    < ROWS ELAPSED CPU P99     The last three in seconds. P99 is the latency of one call.
    < checked            It has read its last writes back.

It checks all that it reads, and exits if that is wrong.
"""

import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

Command = Sequence[str | Path]


def output_of(*command: str | Path) -> str:
    """A failing command has said why on standard error."""
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"error: {' '.join(map(str, command[:2]))} failed")
    return done.stdout.strip()


def cpu_seconds(pids: Iterable[int]) -> float:
    ticks = 0
    for pid in pids:
        after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        user, system = after_name[11:13]
        ticks += int(user) + int(system)
    return ticks / os.sysconf("SC_CLK_TCK")


class Process:
    def __init__(self, name: str, command: Command) -> None:
        self.name = name
        self._child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.pid = self._child.pid
        self.greeting = self.reply()

    def reply(self) -> list[str]:
        assert self._child.stdout
        return self._child.stdout.readline().split() or sys.exit(f"error: {self.name} failed")

    def ask(self, question: str) -> list[str]:
        print(question, file=self._child.stdin, flush=True)
        return self.reply()

    def close(self) -> None:
        try:
            self._child.communicate(timeout=30)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()
