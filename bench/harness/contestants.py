"""Who races on each store, and how each is started."""

from dataclasses import dataclass
from typing import Literal

from .lines import LINES
from .process import ROOT, Command, Process, output_of
from .settings import Settings

PEERS = ROOT / "bench/peers"

Role = Literal["ours", "peer", "ceiling"]


@dataclass(frozen=True)
class Contestant:
    name: str
    program: str
    """Contestants with the same program share a process."""
    role: Role = "peer"
    tag: str = ""
    """Begins the names of the tables that it writes on HBase."""
    guest: bool = False
    """Whether the names of its forms start with its own."""
    gateway: str | None = None
    speaks_tls: bool = False

    @property
    def jvms(self) -> set[str]:
        """Those that its calls warm on HBase."""
        client = "client" if self.program == "java" else None
        return {jvm for jvm in ("server", self.gateway, client) if jvm}

    def forms(self, process: Process, line: str) -> list[str]:
        def of(line: str | None) -> list[str]:
            start = f"{self.name}:{line}/" if self.guest else f"{line}/"
            return sorted(form for form in process.greeting if form.startswith(start))

        return of(line) or (of(LINES[line].against) if self.role == "peer" else [])


HBDAO = Contestant("hbdao", "hbdao", "ours", speaks_tls=True)
CONTESTANTS = {
    "hbase": [
        HBDAO,
        Contestant("java", "java", tag="JAVA_", speaks_tls=True),
        Contestant("hbase-orm", "java", tag="ORM_", guest=True, speaks_tls=True),
        Contestant("gohbase", "gohbase", tag="GO_"),
        Contestant("bare", "bare", "ceiling", tag="BARE_"),
    ],
    "thrift": [
        Contestant("hbdao", "hbdao", "ours", gateway="thrift2"),
        Contestant("thrift2", "thrift2", tag="THRIFT2_", gateway="thrift2"),
        Contestant("happybase", "happybase", tag="HAPPY_", gateway="thrift1"),
    ],
    "file": [HBDAO, Contestant("sqlite", "sqlite")],
    "memory": [HBDAO],
    "mapping": [HBDAO, Contestant("by-hand", "hbdao", guest=True)],
}
NAMES = list(dict.fromkeys(c.name for field in CONTESTANTS.values() for c in field))


def chosen(store: str, settings: Settings) -> list[Contestant]:
    field = [c for c in CONTESTANTS[store] if c.name in settings.contestants]
    return [c for c in field if c.speaks_tls] if settings.tls and store == "hbase" else field


def command_of(program: str, settings: Settings) -> Command:
    """Fetches and builds the program if need be. It still lacks its arguments."""
    if program == "hbdao":
        return [settings.hbdao_bench]
    if program in ("bare", "thrift2", "sqlite"):
        return [settings.bench_peers, program]
    sources = {"java": ["JavaContestant.java"], "happybase": ["happybase_contestant.py"]}
    runner = output_of(PEERS / "prepare", program)
    return [runner, *(PEERS / source for source in sources.get(program, []))]
