"""The HBase that a run uses, with its gateways and the network that leads to them."""

import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

from .process import ROOT, Command, Process, output_of
from .settings import Settings

TOOLS = ROOT / "tools/hbase"
FULL_JIT = "-Xms4g -Xmx4g -XX:+UseParallelGC"


class Server:
    """The test server in HBDAO_HBASE_STATE if one runs there, or else one that `stack` stops."""

    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        self._settings = settings
        self._stack = stack
        self._gateways: dict[str, str] = {}
        os.environ.setdefault("HBDAO_JVM_TUNING", FULL_JIT)
        if settings.tls or not self._is_given():
            folder = "hbase-bench-tls" if settings.tls else "hbase-bench"
            os.environ["HBDAO_HBASE_STATE"] = str(settings.build / folder)
            output_of(TOOLS / "server", "stop")
            stack.callback(output_of, TOOLS / "server", "stop")
            output_of(TOOLS / "server", "start", *(["--tls"] if settings.tls else []))
        self._run = Path(os.environ["HBDAO_HBASE_STATE"], "run")
        self.url = os.environ["HBDAO_TEST_HBASE_URL"] = output_of(TOOLS / "server", "url")

    @staticmethod
    def _is_given() -> bool:
        return "HBDAO_HBASE_STATE" in os.environ and not (
            subprocess.run([TOOLS / "server", "url"], capture_output=True).returncode
        )

    def url_of(self, gateway: str | None) -> str:
        """Starts the gateway if need be."""
        if gateway is None:
            return self.url
        if gateway not in self._gateways:
            command: Command = [TOOLS / "gateway", "start", f"bench-{gateway}"]
            self._stack.callback(output_of, TOOLS / "gateway", "stop", f"bench-{gateway}")
            options = ["--thrift1"] if gateway == "thrift1" else []
            self._gateways[gateway] = output_of(*command, *options)
        return self._gateways[gateway]

    def pids(self, gateway: str | None) -> list[int]:
        """The processes that serve a client of that gateway, or of none."""
        files = [file for file in self._run.glob("*.pid") if not file.name.startswith("gateway-")]
        files += [self._run / f"gateway-bench-{gateway}.pid"] if gateway else []
        return [int(file.read_text().split()[0]) for file in files]

    def network(self, stack: ExitStack) -> Command:
        """What to put before a client's command, so that its round trips take --delay longer."""
        if not self._settings.delay:
            return []
        pids = {pid for gateway in [None, *self._gateways] for pid in self.pids(gateway)}
        listing = output_of("ss", "--tcp", "--listening", "--numeric", "--processes")
        listeners = re.findall(r":(\d+) .*pid=(\d+),", listing)
        ports = {port for port, pid in listeners if int(pid) in pids}
        micros = str(round(self._settings.delay * 1_000))
        proxy = Process("the proxy", [self._settings.bench_peers, "delay", micros, *ports])
        stack.callback(proxy.close)
        return ["nsenter", f"--net=/proc/{proxy.pid}/ns/net"]

    def create_tables(self, prefix: str, names: list[str]) -> None:
        if names:
            arguments = self._settings.arguments(self.url, prefix)
            output_of(self._settings.bench_peers, "create", *arguments, *names)

    def drop_tables(self, prefix: str) -> None:
        output_of(self._settings.bench_peers, "drop", *self._settings.arguments(self.url, prefix))

    @staticmethod
    def compact(tables: list[str]) -> None:
        """Every contestant then reads one store file a region, whatever was left in memory."""
        if tables:
            output_of(TOOLS / "admin", *(word for table in tables for word in ("compact", table)))
