"""Times the flights' admin tool from start to exit, beside `load`, and prints a Markdown table."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GETS = 30


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


@contextmanager
def empty_database(store: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        if store == "file":
            yield Path(folder, "data").as_uri() + "?sync=false"
        else:
            server = os.environ[f"HBDAO_TEST_{store.upper()}_URL"]
            yield f"{server}?prefix=BENCH_{time.time_ns()}_"


def admin(options: argparse.Namespace, url: str, *words: str) -> tuple[float, bytes]:
    """Its seconds, and its output."""
    command = [options.build / "examples/flights/flights-admin", *words, "--url", url]
    with tempfile.TemporaryFile() as out:
        start = time.perf_counter()
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            sys.exit(done.stderr)
        out.seek(0)
        return seconds, out.read()


def one_round(store: str, options: argparse.Namespace, times: dict[str, list[float]]) -> int:
    """Adds a time to each line, and gives the number of rows. Creating tables is not timed."""
    with empty_database(store) as url:
        admin(options, url, "schema", "apply")
        times["load"].append(float(output(options.build / "bench/flights_load", options.csv, url)))
        rows = int(admin(options, url, "count", "Flight")[1])
    with empty_database(store) as url:
        admin(options, url, "schema", "apply")
        times["import"].append(admin(options, url, "import", "Flight", options.csv, "--null=NA")[0])
        seconds, exported = admin(options, url, "export", "Flight")
        times["export"].append(seconds)
        lines = exported.splitlines()[1:]
        if len(lines) != rows:
            sys.exit(f"error: load stored {rows} rows, but import and export gave {len(lines)}")
        for line in lines[:: max(1, rows // GETS)]:
            seconds, found = admin(options, url, "get", "Flight", line.split(b",")[0].decode())
            if found.splitlines()[1] != line:
                sys.exit(f"error: get gave {found!r} for {line!r}")
            times["get"].append(seconds)
    return rows


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):,.0f} ({min(values):,.0f} to {max(values):,.0f})"


def main() -> None:
    stores = ["hbase", "thrift", "file"]
    parser = argparse.ArgumentParser(prog="./dev bench --cli", description=__doc__)
    parser.add_argument("--stores", nargs="+", choices=stores, default=stores, help="where")
    parser.add_argument("--repeats", type=int, default=3, help="timed rounds on each store")
    parser.add_argument("--csv", help="the flights; the default is all of them")
    parser.add_argument("--build", type=Path, default=ROOT / "build/dev", help="the Meson folder")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be positive")
    options.csv = options.csv or output(ROOT / "tools/flights")
    print(
        "| Store | `load`, rows/s | `import`, rows/s | Of `load` | `export`, rows/s | `get`, ms |"
    )
    print("| --- | --: | --: | --: | --: | --: |")
    for store in options.stores:
        times: dict[str, list[float]] = defaultdict(list)
        rows = max(one_round(store, options, times) for _ in range(options.repeats))
        rates = {name: spread([rows / each for each in times[name]]) for name in times}
        share = statistics.median(times["load"]) / statistics.median(times["import"])
        get = spread([1000 * each for each in times["get"]])
        cells = [f"`{store}://`", rates["load"], rates["import"], f"{share:.0%}", rates["export"]]
        print(f"| {' | '.join(cells)} | {get} |", flush=True)


if __name__ == "__main__":
    main()
