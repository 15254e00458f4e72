"""The results as Markdown."""

import os

from .compiling import Compilation
from .lines import LINES
from .racing import Race, Score
from .settings import Settings

HEADINGS = {
    "hbase": "On HBase",
    "thrift": "Through a Thrift gateway",
    "file": "On `file://`",
    "memory": "On `memory://`",
}

Row = dict[str, str]


def table(rows: list[Row]) -> str:
    """Leaves out the columns that no row fills."""
    header = [name for name in rows[0] if any(row[name] for row in rows)]
    rule = ["---"] + ["--:"] * (len(header) - 1)
    body = [[row[name] or "-" for name in header] for row in rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, rule, *body])


def figure(value: float | None) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}" if value else ""


def ratio(ours: float | None, theirs: float | None) -> str:
    # CPU clocks tick every 10 ms, so a very short run can show none.
    return f"{ours / theirs:.2f}x" if ours and theirs else ""


def summary(race: Race, ours: Score) -> Row:
    best, bare = race.fastest("peer"), race.fastest("ceiling")
    least_cpu = min((peer.client_cpu for peer in race.of("peer")), default=None)
    least_p99 = min((peer.p99_micros for peer in race.of("peer")), default=None)
    return {
        HEADINGS[race.store]: race.title,
        "hbdao": figure(ours.rate),
        "Best peer": f"{figure(best.rate)} ({best.contestant})" if best else "",
        "Ratio": ratio(ours.rate, best.rate if best else None),
        "Bare client": figure(bare.rate if bare else None),
        "CPU": figure(ours.client_cpu),
        "CPU ratio": ratio(ours.client_cpu, least_cpu),
        "p99 ratio": ratio(ours.p99_micros, least_p99) if LINES[race.line].like_calls else "",
    }


def details(race: Race, score: Score) -> Row:
    return {
        "Line": race.line,
        "Client": score.contestant,
        "Form": score.form,
        "Per second": figure(score.rate),
        "Spread": f"{score.spread:.0%}",
        "p99": figure(score.p99_micros),
        "Client CPU": figure(score.client_cpu),
        "Server CPU": figure(score.server_cpu),
    }


def mapping(race: Race) -> Row:
    scores = race.fastest("ours"), race.fastest("peer")
    ours, by_hand = (1e9 / s.rate if s else None for s in scores)
    return {
        "Mapping alone": race.title,
        "hbdao, ns": figure(ours),
        "By hand, ns": figure(by_hand),
        "Ratio of times": ratio(ours, by_hand),
    }


def compilation(result: Compilation) -> Row:
    return {
        "Entities in one file": str(result.entities),
        "Seconds with `g++ -O2`": f"{result.seconds:.2f}",
        "Peak MB": figure(result.peak_megabytes),
    }


def legend(settings: Settings) -> str:
    conditions = [
        f"{settings.rows:,} rows to read",
        f"{settings.row_bytes:,} bytes a record" if settings.row_bytes else "",
        f"{settings.regions} regions" if settings.regions > 1 else "",
        f"{settings.delay:g} ms of added delay" if settings.delay else "",
        "folders without sync" if settings.no_sync else "",
        "TLS" if settings.tls else "",
        f"{os.cpu_count()} cores",
    ]
    return (
        f"Medians of {settings.repeats} runs of {settings.seconds:g} s (embedded: half of that), "
        "in each client's fastest form. Spread is the\nrange of the rates as a share of their "
        "median. p99 is in microseconds per call, and CPU in\nmicroseconds per row. Each ratio is "
        "hbdao's figure over the best that any peer has.\n"
        f"{'; '.join(filter(None, conditions))}.\n"
    )


def report(races: list[Race], compilations: list[Compilation], settings: Settings) -> str:
    tables: list[list[Row]] = []
    for store in HEADINGS:
        own = [race for race in races if race.store == store]
        tables.append([summary(race, ours) for race in own for ours in race.of("ours")])
        tables.append([details(race, s) for race in own for s in race.scores + race.slower_forms])
    sections = [legend(settings)] if any(tables) else []
    tables.append([mapping(race) for race in races if race.store == "mapping"])
    tables.append([compilation(result) for result in compilations])
    return "\n".join(sections + [table(rows) for rows in tables if rows])
