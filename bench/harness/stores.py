"""Sets up each store's processes and tables, and runs its races."""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from .contestants import Contestant, chosen, command_of
from .lines import LINES, WRITES
from .process import Command, Process
from .racing import Entry, Race, race
from .server import Server
from .settings import Settings


def has_our_form(entries: list[Entry], line: str, settings: Settings) -> bool:
    if "hbdao" in settings.contestants and all(e.contestant.role != "ours" for e in entries):
        print(f"skipping {line}: hbdao has no form for it", file=sys.stderr)
        return False
    return bool(entries)


class RemoteStore:
    """`hbase` or `thrift`. Peers keep their processes, and so stay warm, from line to line."""

    def __init__(self, store: str, server: Server, settings: Settings) -> None:
        self._store = store
        self._server = server
        self._settings = settings
        self._field = chosen(store, settings)
        self._commands = {c.program: command_of(c.program, settings) for c in self._field}
        self._prefix = f"BENCH_{time.time_ns()}_"
        self._processes: dict[str, Process] = {}
        self._shared_tables: set[str] = set()

    def races(self, lines: list[str]) -> Iterator[Race]:
        for contestant in self._field:
            self._server.url_of(contestant.gateway)
        with ExitStack() as stack:
            stack.callback(self._server.drop_tables, self._prefix)
            network = self._server.network(stack)
            stack.callback(lambda: self._stop(*self._processes))
            for line in lines:
                entries = [e for c in self._field for e in self._entries(c, line, network)]
                if has_our_form(entries, line, self._settings):
                    self._make_tables(line, entries)
                    yield race(self._store, line, entries, self._settings)
                    if line in WRITES:
                        self._drop_written(entries)

    def _entries(self, contestant: Contestant, line: str, network: Command) -> list[Entry]:
        program, gateway = contestant.program, contestant.gateway
        if program not in self._processes:
            prefix = self._prefix + ("HBDAO_" if contestant.role == "ours" else "")
            arguments = self._settings.arguments(self._server.url_of(gateway), prefix)
            command = [*network, *self._commands[program], *arguments]
            self._processes[program] = Process(program, command)
        process, pids = self._processes[program], self._server.pids(gateway)
        return [Entry(contestant, process, form, pids) for form in contestant.forms(process, line)]

    def _make_tables(self, line: str, entries: list[Entry]) -> None:
        tags = {entry.contestant.tag for entry in entries} - {""}
        shared = [name for name in LINES[line].reads if tags and name not in self._shared_tables]
        self._shared_tables.update(shared)
        own = [tag + name for tag in tags for name in LINES[line].writes]
        self._server.create_tables(self._prefix, shared + own)
        ours = [table for e in entries if e.contestant.role == "ours" for table in e.fill()]
        self._server.compact([self._prefix + name for name in shared] + ours)

    def _drop_written(self, entries: list[Entry]) -> None:
        """So that no line pays for flushing and compacting what an earlier one wrote."""
        self._stop("hbdao")  # It would not make its tables again.
        for tag in {entry.contestant.tag or "HBDAO_" for entry in entries}:
            self._server.drop_tables(self._prefix + tag)

    def _stop(self, *programs: str) -> None:
        for program in programs:
            if process := self._processes.pop(program, None):
                process.close()


def embedded_races(store: str, lines: list[str], settings: Settings) -> Iterator[Race]:
    """`file`, `memory` or `mapping`. Each line gives back the memory and disk that it filled."""
    for line in lines:
        with ExitStack() as stack:
            entries = []
            for contestant in chosen(store, settings):
                folder = stack.enter_context(tempfile.TemporaryDirectory(dir=settings.build))
                ours = Path(folder).as_uri() if store == "file" else "memory://"
                url = folder if contestant.program == "sqlite" else ours
                url += "?sync=false" if store == "file" and settings.no_sync else ""
                command = [
                    *command_of(contestant.program, settings),
                    *settings.arguments(url, "B_"),
                ]
                process = Process(contestant.name, command)
                stack.callback(process.close)
                forms = contestant.forms(process, line)
                entries += [Entry(contestant, process, form, []) for form in forms]
            if has_our_form(entries, line, settings):
                yield race(store, line, entries, settings)
