"""happybase on the Thrift1 gateway. harness/process.py describes the arguments and the dialogue."""

import multiprocessing
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import happybase  # type: ignore[import-not-found]

COLUMNS = [b"baseinfo:F%d" % column for column in range(10)]
KEYS_PER_REGION = 100_000_000

URL, PREFIX = urlsplit(sys.argv[1]), sys.argv[2]
ROWS, REGIONS, ROW_BYTES = map(int, sys.argv[3:6])
BATCH = max(1, min(2_000, 16_000_000 // max(ROW_BYTES, 1)))


@dataclass(slots=True)
class Record:
    id: str
    fields: list[str]


def text(column: int, number: int) -> str:
    """Matches setup.hpp."""
    value, width = f"value-{column}-{number}", ROW_BYTES // len(COLUMNS)
    return value.rjust(width, ".")[-width:] if width else value


SAMPLES = [Record(f"R{n:010}", [text(c, n) for c in range(len(COLUMNS))]) for n in range(ROWS)]
taken = multiprocessing.Value("q", 0)


def fresh_records() -> Iterator[Record]:
    """Takes numbers in blocks, since several processes share them."""
    while True:
        with taken.get_lock():
            first, taken.value = taken.value, taken.value + 100
        for n in range(first, first + 100):
            yield Record(f"R{n % REGIONS * KEYS_PER_REGION + n:010}", SAMPLES[n % ROWS].fields)


def encode(record: Record) -> dict[bytes, bytes]:
    return dict(zip(COLUMNS, map(str.encode, record.fields), strict=True))


def decode(key: str, cells: dict[bytes, bytes]) -> Record:
    return Record(key, [cells[column].decode() for column in COLUMNS])


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise RuntimeError(complaint)


@dataclass
class Meter:
    rows: int = 0
    cpu_seconds: float = 0
    ended: float = 0
    latencies: list[float] = field(default_factory=list)
    written: list[Record] = field(default_factory=list)

    @staticmethod
    def total(meters: list[Meter]) -> Meter:
        return Meter(
            sum(meter.rows for meter in meters),
            sum(meter.cpu_seconds for meter in meters),
            max(meter.ended for meter in meters),
            [latency for meter in meters for latency in meter.latencies],
            [record for meter in meters for record in meter.written],
        )


class Caller:
    """Has a connection of its own."""

    def __init__(self, table: str) -> None:
        self.table: Any = happybase.Connection(URL.hostname, URL.port).table(PREFIX + table)
        self.dice = random.Random()
        self.fresh = fresh_records()
        self.last: Record | None = None

    def expect(self, record: Record) -> None:
        require(decode(record.id, self.table.row(record.id)) == record, "a row is wrong")

    def get(self) -> int:
        self.expect(self.dice.choice(SAMPLES))
        return 1

    def scan(self) -> int:
        for sample, (key, cells) in zip(SAMPLES, self.table.scan(batch_size=BATCH), strict=True):
            require(decode(key.decode(), cells) == sample, "a row is wrong")
        return ROWS

    def put(self) -> int:
        self.last = next(self.fresh)
        self.table.put(self.last.id, encode(self.last))
        return 1

    def load(self) -> int:
        with self.table.batch() as batch:
            for _ in range(BATCH):
                self.last = next(self.fresh)
                batch.put(self.last.id, encode(self.last))
        return BATCH

    def repeat(self, call: Callable[[Caller], int], deadline: float) -> Meter:
        meter = Meter(ended=time.monotonic())
        while not meter.rows or meter.ended < deadline:
            meter.rows += call(self)
            now = time.monotonic()
            meter.latencies.append(now - meter.ended)
            meter.ended = now
        meter.written = [self.last] if self.last else []
        return meter


@dataclass(frozen=True)
class Form:
    call: Callable[[Caller], int]
    table: str
    callers: int
    processes: int = 1  # One interpreter keeps only one core busy.


CORES = min(os.cpu_count() or 1, 4)
FORMS = {
    "get-1/blocking": Form(Caller.get, "READ_RECORD", 1),
    "get-64/processes": Form(Caller.get, "READ_RECORD", 64, CORES),
    "scan/blocking": Form(Caller.scan, "READ_RECORD", 1),
    "put/processes": Form(Caller.put, "HAPPY_PUT_RECORD", 64, CORES),
    "load/batched-in-processes": Form(Caller.load, "HAPPY_LOAD_RECORD", 4, CORES),
}
callers: list[Caller] = []  # Forked processes inherit them.


def run_share(form: Form, share: int, deadline: float) -> Meter:
    own = callers[share :: form.processes]
    cpu_start = time.process_time()
    with ThreadPoolExecutor(len(own)) as threads:
        meter = Meter.total(list(threads.map(lambda c: c.repeat(form.call, deadline), own)))
    meter.cpu_seconds = time.process_time() - cpu_start
    return meter


def main() -> None:
    print(*FORMS, flush=True)
    while name := sys.stdin.readline().strip():
        form = FORMS[name]
        callers[:] = [Caller(form.table) for _ in range(form.callers)]
        with ProcessPoolExecutor(form.processes, multiprocessing.get_context("fork")) as pool:
            pool.submit(int).result()  # Forks them all before the clock starts.
            print("ready", flush=True)
            seconds = float(sys.stdin.readline() or sys.exit())
            start = time.monotonic()
            ends = [pool.submit(run_share, form, i, start + seconds) for i in range(form.processes)]
            meter = Meter.total([end.result() for end in ends])
        p99 = sorted(meter.latencies)[len(meter.latencies) * 99 // 100]
        print(meter.rows, meter.ended - start, meter.cpu_seconds, p99, flush=True)
        for record in meter.written:
            callers[0].expect(record)
        print("checked", flush=True)


if __name__ == "__main__":
    main()
