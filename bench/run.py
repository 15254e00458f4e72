"""Times hbdao beside its peers, and prints Markdown tables."""

import argparse
import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from harness.compiling import ENTITY_COUNTS, Compilation, time_compilation
from harness.contestants import NAMES
from harness.lines import MAPPING, READS, USUAL, WRITES
from harness.process import ROOT
from harness.racing import Race
from harness.server import Server
from harness.settings import Settings
from harness.stores import RemoteStore, embedded_races
from harness.tables import report

EXTRAS = ["mapping", "compile"]


def parse_settings() -> Settings:
    lines = [*READS, *WRITES, *EXTRAS]
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog=f"Lines: {', '.join(lines)}. Contestants: {', '.join(NAMES)}.",
    )

    def option(name: str, kind: type, default: object, meaning: str) -> None:
        parser.add_argument(name, type=kind, default=default, help=f"{meaning} (%(default)s)")

    def choice(name: str, words: list[str], default: list[str] | None, meaning: str) -> None:
        parser.add_argument(
            name, nargs="+", choices=words, default=default, metavar="NAME", help=meaning
        )

    choice("--lines", [*lines, "all"], None, "what to time, or all (those that have a target)")
    choice("--stores", list(USUAL), list(USUAL), f"where ({', '.join(USUAL)})")
    choice("--contestants", NAMES, NAMES, "who (all)")
    option("--seconds", float, 1, "length of each timed run")
    option("--repeats", int, 5, "timed runs of each form")
    option("--warm-up", float, 15, "seconds for each JVM on each line")
    option("--forms", int, 1, "how many of a contestant's fastest forms are timed")
    option("--rows", int, 100_000, "rows in the tables to read")
    option("--row-bytes", int, 0, "bytes in a record's ten values; 0 gives about 130")
    option("--regions", int, 1, "regions in the tables that get, scan, put, load and erase use")
    option("--delay", float, 0, "milliseconds added to each round trip; needs root")
    parser.add_argument("--tls", action="store_true", help="only hbdao and the Java peers have it")
    parser.add_argument(
        "--no-sync", action="store_true", help="no write to a folder awaits the disk"
    )
    option("--build", Path, ROOT / "build/dev", "the Meson folder")
    parser.add_argument("--json", type=Path, metavar="FILE", help="keep every figure there")

    options = parser.parse_args()
    options.build = options.build.resolve()
    if options.lines and "all" in options.lines:
        options.lines = lines
    settings = Settings(**vars(options))
    if min(settings.seconds, settings.repeats, settings.forms, settings.rows) <= 0:
        parser.error("--seconds, --repeats, --forms and --rows must be positive")
    if min(settings.warm_up, settings.delay) < 0:
        parser.error("--warm-up and --delay must not be negative")
    if not 1 <= settings.regions <= min(settings.rows, 100):
        parser.error("--regions must be from 1 to 100, and no more than --rows")
    if settings.row_bytes and not 10 <= settings.row_bytes <= 10_000_000:
        parser.error("--row-bytes must be from 10 to 10,000,000")
    if settings.rows * settings.row_bytes > 1_000_000_000:
        parser.error("each contestant holds all the rows: lower --rows until they take 1 GB")
    if settings.tls and settings.stores != ["hbase"]:
        parser.error("--tls needs --stores hbase")
    if not (settings.hbdao_bench.exists() and settings.bench_peers.exists()):
        parser.error(f"first run: meson compile -C {settings.build} hbdao_bench bench_peers")
    return settings


def all_races(settings: Settings) -> Iterator[Race]:
    # Reads come first, so that the server is not still compacting what the writes left.
    plan = {
        store: [line for line in READS | WRITES if line in (settings.lines or usual)]
        for store, usual in USUAL.items()
        if store in settings.stores
    }
    if remote := [store for store in ("hbase", "thrift") if plan.get(store)]:
        with ExitStack() as stack:
            server = Server(settings, stack)
            # All are made first, so that a peer that lacks its toolchain fails the run at once.
            stores = {store: RemoteStore(store, server, settings) for store in remote}
            for store in remote:
                yield from stores[store].races(plan[store])
    for store in ("file", "memory"):
        yield from embedded_races(store, plan.get(store, []), settings)
    if "mapping" in (settings.lines or EXTRAS):
        yield from embedded_races("mapping", list(MAPPING), settings)


def main() -> None:
    settings = parse_settings()
    races: list[Race] = []
    compilations: list[Compilation] = []
    # Exiting, unlike dying, stops the processes that the run started.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        races.extend(all_races(settings))
        if "compile" in (settings.lines or EXTRAS):
            compilations.extend(time_compilation(count, settings) for count in ENTITY_COUNTS)
    finally:
        # A failure late in a long run keeps what was measured.
        print(report(races, compilations, settings), end="")
        if settings.json and (races or compilations):
            figures = {
                "settings": asdict(settings) | {"cores": os.cpu_count()},
                "races": [asdict(race) for race in races],
                "compilations": [asdict(result) for result in compilations],
            }
            settings.json.write_text(json.dumps(figures, indent=1, default=str) + "\n")


if __name__ == "__main__":
    main()
