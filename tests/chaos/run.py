"""Runs checked loads on two region servers, while regions move, split and merge and servers die.

One load runs for each store, on tables of its own: `native`, `thrift` through gateways that try
each request once, and `thrift_retrying` through gateways that retry, as they do by default.
"""

import argparse
import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / "tools" / "hbase"
STORES = {"native": None, "thrift": ["--no-retries"], "thrift_retrying": []}
TABLES = ["T_ORDER", "T_ORDER.index.newest", "T_JOURNAL", "T_JOURNAL.index.by_shelf", "T_LEAF"]
WRITES = ["add", "update", "increment", "put"]
READS = ["page", "scan", "paused scan"]
# What a machine that also runs the whole cluster may add to a deadline.
SLACK_MS = 2000


def tool(name, *arguments):
    return subprocess.check_output([TOOLS / name, *arguments], text=True).strip()


class Load:
    def __init__(self, program, store, stack):
        self.store = store
        self.gateways = [] if STORES[store] is None else [f"{store}_{n}" for n in (1, 2)]
        urls = [tool("gateway", "start", name, *STORES[store]) for name in self.gateways]
        url = os.environ["HBDAO_TEST_HBASE_URL"]
        if urls:
            url = urls[0].split("?")[0] + "," + urls[1].removeprefix("thrift://")
        url += f"{'&' if '?' in url else '?'}prefix={store}_"
        self.stack = stack
        self.process = self.spawn([program, url], subprocess.PIPE)
        self.actions = stack.enter_context(tempfile.TemporaryFile("w+"))  # noqa: SIM115

    def spawn(self, command, output, errors=None):
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=errors, text=True
        )
        self.stack.callback(process.kill)
        return process

    def start_churn(self, seed):
        assert self.process.stdout.readline() == "ready\n", f"{self.store} did not start"
        tables = [f"{self.store}_{table}" for table in TABLES]
        command = [TOOLS / "admin", "churn", str(seed), *tables]
        self.churn = self.spawn(command, self.actions, subprocess.DEVNULL)

    def finish(self):
        lines = self.process.stdout.read().splitlines()
        assert self.process.wait() == 0, f"{self.store} could not check its rows"
        counts = Counter({name: int(n) for name, n in (line.split("=") for line in lines)})
        self.actions.seek(0)
        counts.update(self.actions.read().split())
        return counts


def disturb(loads, options):
    """Kills a server in each equal share of the time, and a gateway of each load after it."""
    dice = random.Random(options.seed)
    start = time.monotonic()
    victims = itertools.cycle(["1", "2", "1", "2", "master"])
    for kill in range(options.kills):
        victim = next(victims)
        due = start + options.seconds * (kill + 0.2) / options.kills
        time.sleep(max(0, due - time.monotonic()))
        tool("server", "kill", victim)
        time.sleep(dice.uniform(0, 6))
        # A starved server may have aborted by itself.
        for server in dict.fromkeys([victim, "master", "1", "2"]):
            tool("server", "restart", server)
        for load in loads:
            if load.gateways:
                tool("gateway", "kill", load.gateways[kill % 2])
                tool("gateway", "restart", load.gateways[kill % 2])
    time.sleep(max(0, start + options.seconds - time.monotonic()))
    for server in ["master", "1", "2"]:
        tool("server", "restart", server)
    print(f"{options.kills} kills in {time.monotonic() - start:.0f} s")


def complaints(store, counts):
    writes = sum(counts[kind] for kind in WRITES)
    unknown = sum(counts[f"{kind} unknown"] for kind in WRITES)
    print(f"{store}: {unknown} of {writes + unknown} writes unknown")
    print(dict(sorted(counts.items())))
    checks = {
        "a check failed": counts["faults"] == 0,
        # Only a gateway's own retry can repeat one, when it was under way as a server died.
        "increments were repeated": counts["increments repeated"]
        <= (counts["increment"] // 100 if store == "thrift_retrying" else 0),
        "a call outlasted its deadline": counts["latest ms"] <= SLACK_MS,
        "outcome_unknown is not rare": unknown <= max(writes // 100, 50),
        "some kind of call never succeeded": all(counts[kind] for kind in WRITES + READS),
        "no region changed": counts["move"] + counts["split"] + counts["merge"] > 0,
    }
    return [f"{store}: {what}" for what, holds in checks.items() if not holds]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--kills", type=int, default=15)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--stores", nargs="+", choices=STORES, default=list(STORES))
    parser.add_argument("--has-cluster", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.has_cluster:
        again = [sys.executable, *sys.argv, "--has-cluster"]
        os.execv(TOOLS / "with", [TOOLS / "with", "--cluster", "--", *again])

    with ExitStack() as stack:
        loads = [Load(options.program, store, stack) for store in options.stores]
        for number, load in enumerate(loads):
            load.start_churn(options.seed + number)
        disturb(loads, options)
        for load in loads:
            load.churn.stdin.close()
            load.process.stdin.close()
        found = [text for load in loads for text in complaints(load.store, load.finish())]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
