"""One line's race: warm up, pick each contestant's fastest form, and time those in turns."""

import statistics
import sys
import time
from dataclasses import dataclass, field

from .contestants import Contestant, Role
from .lines import LINES
from .process import Process, cpu_seconds
from .settings import Settings

WARM_UP_ROUNDS = 3


@dataclass(frozen=True)
class Timing:
    rows: int
    seconds: float
    client_cpu_seconds: float
    p99_seconds: float
    server_cpu_seconds: float

    @property
    def rate(self) -> float:
        return self.rows / self.seconds


@dataclass(frozen=True)
class Score:
    """The medians of one form's runs. CPU is in microseconds per row."""

    contestant: str
    role: Role
    form: str
    rate: float
    spread: float
    p99_micros: float
    client_cpu: float
    server_cpu: float
    runs: list[Timing]


@dataclass(frozen=True)
class Race:
    store: str
    line: str
    title: str
    scores: list[Score]
    """The fastest form of each contestant."""
    slower_forms: list[Score]
    warm_up_rates: dict[str, float]

    def of(self, role: Role) -> list[Score]:
        return [score for score in self.scores if score.role == role]

    def fastest(self, role: Role) -> Score | None:
        scores = self.of(role)
        return max(scores, key=lambda score: score.rate) if scores else None


@dataclass
class Entry:
    """One form of one contestant."""

    contestant: Contestant
    process: Process
    form: str
    server_pids: list[int]
    warm_ups: list[Timing] = field(default_factory=list)
    timings: list[Timing] = field(default_factory=list)

    def fill(self) -> list[str]:
        """Makes one call, and gives the tables that had to be filled for it."""
        _, *tables = self.process.ask(self.form)
        self._time(0)
        return tables

    def run(self, seconds: float, after: set[int] | None = None) -> Timing:
        """Starts once the processes in `after` are idle."""
        self.process.ask(self.form)
        if after:
            wait_until_idle(after, patience=2 * seconds)
        return self._time(seconds)

    def _time(self, seconds: float) -> Timing:
        before = cpu_seconds(self.server_pids)
        rows, elapsed, cpu, p99 = self.process.ask(f"{seconds:f}")
        server_cpu = cpu_seconds(self.server_pids) - before
        self.process.reply()
        return Timing(int(rows), float(elapsed), float(cpu), float(p99), server_cpu)

    @property
    def warm_rate(self) -> float:
        return max(timing.rate for timing in self.warm_ups)

    def score(self, rows_per_unit: int) -> Score:
        runs = self.timings
        rates = [run.rate / rows_per_unit for run in runs]
        rate = statistics.median(rates)
        return Score(
            self.contestant.name,
            self.contestant.role,
            self.form.partition("/")[2],
            rate,
            (max(rates) - min(rates)) / rate,
            statistics.median(run.p99_seconds for run in runs) * 1e6,
            statistics.median(run.client_cpu_seconds / run.rows for run in runs) * 1e6,
            statistics.median(run.server_cpu_seconds / run.rows for run in runs) * 1e6,
            runs,
        )


def wait_until_idle(pids: set[int], patience: float) -> None:
    """Else one contestant would pay for the flushes, compactions and collections of the last."""
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        before = cpu_seconds(pids)
        time.sleep(0.05)
        if cpu_seconds(pids) - before < 0.015:
            return


def warm_up_seconds(entries: list[Entry], settings: Settings) -> list[float]:
    """Every form gets a little, and every JVM gets --warm-up from the forms that run through it."""
    seconds = [settings.warm_up / 15] * len(entries)
    # The server comes last, since whatever warms the others warms it too.
    for jvm in ("client", "thrift1", "thrift2", "server"):
        users = [i for i, entry in enumerate(entries) if jvm in entry.contestant.jvms]
        lacking = max(0, settings.warm_up - sum(seconds[i] for i in users))
        for i in users:
            seconds[i] += lacking / len(users)
    return seconds


def race(store: str, line: str, entries: list[Entry], settings: Settings) -> Race:
    if any(entry.server_pids for entry in entries):
        seconds, warm_ups = settings.seconds, warm_up_seconds(entries, settings)
    else:
        # An embedded store has no JIT to warm, and longer runs of writes would fill the memory.
        seconds = settings.seconds / 2
        warm_ups = [seconds] * len(entries)
    for _ in range(WARM_UP_ROUNDS):
        for entry, warm_up in zip(entries, warm_ups, strict=True):
            entry.warm_ups.append(entry.run(warm_up / WARM_UP_ROUNDS))

    teams = {entry.contestant: list[Entry]() for entry in entries}
    for entry in sorted(entries, key=lambda entry: -entry.warm_rate):
        if len(teams[entry.contestant]) < settings.forms:
            teams[entry.contestant].append(entry)
    finalists = [entry for team in teams.values() for entry in team]
    pids = {pid for entry in entries for pid in (entry.process.pid, *entry.server_pids)}
    for repeat in range(settings.repeats):
        for entry in reversed(finalists) if repeat % 2 else finalists:
            entry.timings.append(entry.run(seconds, after=pids))

    unit = LINES[line].rows_per_unit
    rates = {f"{e.contestant.name} {e.form.partition('/')[2]}": e.warm_rate / unit for e in entries}
    result = Race(store, line, LINES[line].title, [], [], rates)
    for team in teams.values():
        best, *others = sorted((e.score(unit) for e in team), key=lambda score: -score.rate)
        result.scores.append(best)
        result.slower_forms.extend(others)
        print(f"{store} {line}: {best.contestant} {best.rate:,.0f} ({best.form})", file=sys.stderr)
    return result
