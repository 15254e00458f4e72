"""Times hbdao beside the official Java client, and prints Markdown tables.

Each contestant is a process that takes a table prefix and a row count as its last arguments. It
first prints the names of its forms, such as `get-64/async`. To each input line `FORM SECONDS` it
answers `ROWS ELAPSED_SECONDS CPU_SECONDS`, then the names of any tables that it had to fill
beforehand. It checks what it reads, and exits if that is wrong.

To add a line, describe it in LINES and give hbdao, and perhaps Java, a form for it.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Line:
    title: str
    rows_per_unit: int = 1


# Reads come first, so that the server is not still compacting what the writes left.
LINES = {
    "get-1": Line("Get, one caller"),
    "get-64": Line("Get, 64 callers"),
    "get-batch": Line("Get in batches of 100, 4 callers (rows)"),
    "scan": Line("Scan into objects (rows)"),
    "page": Line("Newest 20 by the reverse index, 8 callers (pages)", rows_per_unit=20),
    "page-scan": Line("Newest 20 by a reversed scan, 8 callers (pages)", rows_per_unit=20),
    "range": Line("Key range of 100 rows, 8 callers (rows)"),
    "filter": Line("Integer condition that 1% of the table meets (rows searched)"),
    "count": Line("Count under that condition (rows searched)"),
    "page-merged": Line("Page of 20 merged from 8 buckets, 8 callers (pages)", rows_per_unit=20),
    "page-index": Line("Page of 20 by a secondary index, 8 callers (pages)", rows_per_unit=20),
    "map-get": Line("Get of a map of 20 entries, 64 callers"),
    "map-scan": Line("Scan of those maps (rows)"),
    "json-get": Line("Get of 10 objects as JSON, 64 callers"),
    "json-scan": Line("Scan of that JSON (rows)"),
    "wide-get": Line("Get of 120 binary columns, 64 callers"),
    "wide-scan": Line("Scan of those columns (rows)"),
    "put": Line("Put, 64 callers"),
    "add": Line("Serial add with reverse index, 64 callers"),
    "load": Line("Bulk load (rows)"),
    "insert-indexed": Line("Insert with an index, 64 callers"),
    "update-indexed": Line("Update that moves an index entry, 64 callers"),
    "insert-unique": Line("Insert with a unique value, 64 callers"),
    "increment": Line("Increment, 64 callers"),
    "map-put": Line("Put or load of a map of 20 entries (rows)"),
    "map-entry": Line("Put and get of one entry among 1,000, 16 callers"),
    "json-put": Line("Put or load of 10 objects as JSON (rows)"),
    "wide-put": Line("Put or load of 120 binary columns (rows)"),
    "backfill": Line("Backfill of an index (rows)"),
}
STORES = ["hbase", "thrift", "file", "memory"]


@dataclass(frozen=True)
class Timing:
    rows: int
    seconds: float
    cpu_seconds: float


@dataclass(frozen=True)
class Score:
    form: str
    rate: float
    spread: float
    cpu_micros_per_row: float

    @staticmethod
    def of(form: str, line: Line, timings: list[Timing]) -> "Score":
        rates = [timing.rows / line.rows_per_unit / timing.seconds for timing in timings]
        rate = statistics.median(rates)
        cpu = statistics.median(timing.cpu_seconds / timing.rows for timing in timings)
        return Score(form.partition("/")[2], rate, (max(rates) - min(rates)) / rate, cpu * 1e6)

    def __str__(self) -> str:
        return f"{self.rate:,.0f} ({self.spread:.0%}, {self.form})"


class Contestant:
    def __init__(self, name: str, process: "subprocess.Popen[str]") -> None:
        self.name = name
        self.process = process
        self.forms = self.reply()

    def reply(self) -> list[str]:
        assert self.process.stdout
        return self.process.stdout.readline().split() or sys.exit(f"error: {self.name} failed")

    def run(self, form: str, seconds: float) -> tuple[Timing, list[str]]:
        print(form, seconds, file=self.process.stdin, flush=True)
        rows, elapsed, cpu, *filled = self.reply()
        return Timing(int(rows), float(elapsed), float(cpu)), filled


@contextmanager
def contestant(name: str, command: list[str | Path], rows: int) -> Iterator[Contestant]:
    prefix = f"BENCH_{time.time_ns()}_"
    with subprocess.Popen(
        [*command, prefix, str(rows)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        yield Contestant(name, process)


def race(
    line: str, contestants: list[Contestant], options: argparse.Namespace, *, on_hbase: bool
) -> list[Score]:
    """Takes every form of the line in turn, and gives the score of each contestant's fastest."""
    entries = [(c, form) for c in contestants for form in c.forms if form.startswith(line + "/")]
    filled = [table for c, form in entries for table in c.run(form, 0)[1]]
    if on_hbase and filled:
        # Every contestant then reads one store file, whatever was left in memory.
        commands = [word for table in filled for word in ("compact", table)]
        subprocess.run([ROOT / "tools/hbase/admin", *commands], check=True)
    # An embedded store has no JIT to warm, and longer runs of writes would fill the memory.
    seconds = options.seconds if on_hbase else options.seconds / 4
    for c, form in entries:
        c.run(form, options.warm_up if on_hbase else seconds)

    timings: dict[tuple[Contestant, str], list[Timing]] = {entry: [] for entry in entries}
    for repeat in range(options.repeats):
        for c, form in reversed(entries) if repeat % 2 else entries:
            timings[c, form].append(c.run(form, seconds)[0])

    best: dict[Contestant, Score] = {}
    for c, form in entries:
        score = Score.of(form, LINES[line], timings[c, form])
        print(f"{line}: {c.name} {score}", file=sys.stderr)
        best[c] = max(score, best.get(c, score), key=lambda score: score.rate)
    return list(best.values())


def table(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def hbase_table(lines: list[str], options: argparse.Namespace) -> str:
    url = os.environ.get("HBDAO_TEST_HBASE_URL") or sys.exit("error: run this with ./dev bench")
    java: list[str | Path] = [ROOT / "tools/hbase/java", ROOT / "bench/JavaContestant.java"]
    rows = []
    with ExitStack() as stack:
        contestants = [
            stack.enter_context(contestant("hbdao", [hbdao_bench(options), url], options.rows)),
            stack.enter_context(contestant("Java", java, options.rows)),
        ]
        for line in lines:
            ours, *peers = race(line, contestants, options, on_hbase=True)
            if not peers:
                cells = [str(ours), "-", "-", f"{ours.cpu_micros_per_row:.2f}", "-", "-"]
                rows.append([LINES[line].title, *cells])
                continue
            [theirs] = peers
            cpu, their_cpu = ours.cpu_micros_per_row, theirs.cpu_micros_per_row
            speeds = [str(ours), str(theirs), f"{ours.rate / theirs.rate:.2f}x"]
            # Java's CPU clock ticks every 10 ms, so a very short run can show none.
            share = f"{cpu / their_cpu:.2f}" if their_cpu else "-"
            rows.append([LINES[line].title, *speeds, f"{cpu:.2f}", f"{their_cpu:.2f}", share])
    header = ["On HBase", "hbdao", "Java", "Ratio", "hbdao CPU", "Java CPU", "CPU ratio"]
    return table(header, rows)


def thrift_table(lines: list[str], options: argparse.Namespace) -> str:
    url = subprocess.check_output([ROOT / "tools/hbase/gateway", "start", "bench"], text=True)
    rows = []
    with contestant("thrift", [hbdao_bench(options), url.strip()], options.rows) as ours:
        for line in lines:
            [score] = race(line, [ours], options, on_hbase=True)
            rows.append([LINES[line].title, str(score), f"{score.cpu_micros_per_row:.2f}"])
    return table(["Through a gateway", "`thrift://`", "CPU"], rows)


def embedded_table(lines: list[str], stores: list[str], options: argparse.Namespace) -> str:
    rows = []
    for line in lines:
        rows.append([LINES[line].title])
        for store in stores:
            # A process for each line gives back the memory and disk that the line filled.
            with tempfile.TemporaryDirectory(dir=options.build) as folder:
                url = Path(folder).as_uri() if store == "file" else "memory://"
                with contestant(store, [hbdao_bench(options), url], options.rows) as ours:
                    [score] = race(line, [ours], options, on_hbase=False)
            rows[-1] += [str(score), f"{score.cpu_micros_per_row:.2f}"]
    return table(["Embedded", *(cell for s in stores for cell in (f"`{s}://`", "CPU"))], rows)


def hbdao_bench(options: argparse.Namespace) -> Path:
    return Path(options.build, "bench/hbdao_bench")


def compile_time(options: argparse.Namespace) -> str:
    includes = [ROOT / "include", ROOT / "bench", hbdao_bench(options).with_suffix(".p")]
    command = ["g++", "-std=c++20", "-O2", *(f"-I{folder}" for folder in includes)]
    command += ["-c", str(ROOT / "bench/dao_user.cpp"), "-o", os.devnull]
    times = []
    for _ in range(options.repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True, env=os.environ | {"CCACHE_DISABLE": "1"})
        times.append(time.perf_counter() - start)
    return (
        f"A source file that uses a DAO compiles in {statistics.median(times):.2f} s "
        f"({min(times):.2f} to {max(times):.2f}) with g++ -O2.\n"
    )


def parse_options() -> argparse.Namespace:
    names = [*LINES, "compile"]
    parser = argparse.ArgumentParser(
        prog="./dev bench", formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument(
        "--lines", nargs="+", choices=names, default=names, metavar="LINE", help="what to time"
    )
    parser.add_argument("--stores", nargs="+", choices=STORES, default=STORES, help="where")
    parser.add_argument("--seconds", type=float, default=2, help="length of each timed run")
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each form")
    parser.add_argument("--warm-up", type=float, default=10, help="seconds for each form on HBase")
    parser.add_argument("--rows", type=int, default=100_000, help="rows in the tables to read")
    parser.add_argument("--build", type=Path, default=ROOT / "build/dev", help="the Meson folder")
    options = parser.parse_args()
    if min(options.seconds, options.repeats, options.rows) <= 0 or options.warm_up < 0:
        parser.error("--seconds, --repeats and --rows must be positive, and --warm-up not negative")
    options.build = options.build.resolve()
    return options


def main() -> None:
    options = parse_options()
    lines = [line for line in LINES if line in options.lines]
    embedded = [store for store in options.stores if store in ("file", "memory")]
    sections = []
    if lines:
        sections.append(
            f"Per second: the median of {options.repeats} runs of {options.seconds:g} s "
            "(embedded: a quarter of that),\nthen their range as a share of it, and the client's "
            "fastest form. CPU is the client process's,\nin microseconds per row. "
            f"Ten text columns; {os.cpu_count()} cores.\n"
        )
    if lines and "hbase" in options.stores:
        sections.append(hbase_table(lines, options))
    if lines and "thrift" in options.stores:
        sections.append(thrift_table(lines, options))
    if lines and embedded:
        sections.append(embedded_table(lines, embedded, options))
    if "compile" in options.lines:
        sections.append(compile_time(options))
    print("\n".join(sections), end="")


if __name__ == "__main__":
    main()
