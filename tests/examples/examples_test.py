"""Runs the examples as a user would, on their default folder and on the real HBase.

usage: examples_test.py HBDAO EXAMPLE...
"""

import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
import uuid
from pathlib import Path

PROGRAMS = {Path(name).name: Path(name).resolve() for name in sys.argv[1:]}

REGULATIONS = """\
> search
ID TOUR-4 CA draft (5) Group fares
ID TOUR-3 MU draft (5) Summer sale
ID TOUR-2 CA approved (10) Winter sale
page 1, 4 found
> search page 2
ID TOUR-1 CA approved (5) Standing discounts
page 2, 4 found
> search carrier CA text SALE
ID TOUR-2 CA approved (10) Winter sale
page 1, 1 found
> search carrier CA urgent 9
ID TOUR-4 CA draft (5) Group fares
ID TOUR-2 CA approved (10) Winter sale
page 1, 2 found
> match CA PEK SHA
10% off, by TOUR-1 rule 3: PEK to SHA
> match CA CAN SHA
2% off, by TOUR-1 rule 1: any to any
> match CA PEK HRB
30% off, by TOUR-2 rule 1: any to HRB
> delete TOUR-2
deleted, with rules: 1
> match CA PEK HRB
5% off, by TOUR-1 rule 2: PEK to any
"""
MICROBLOG = """\
Ann's posts
ann 2024-02-02T12:00:00.000Z [0] Snow!
ann 2024-01-31T12:00:00.000Z [{likes}] Soup again
ann 2024-01-01T12:00:00.000Z [0] Happy new year
Everyone's posts
ann 2024-02-02T12:00:00.000Z [0] Snow!
cho 2024-02-01T12:00:00.000Z [0] February already
ann 2024-01-31T12:00:00.000Z [{likes}] Soup again
more: TOKEN
bob 2024-01-31T11:00:00.000Z [0] Anyone for lunch?
ann 2024-01-01T12:00:00.000Z [0] Happy new year
"""
LOGS = """\
120 lines stored
web-1 from 12:10 until 12:13
2024-01-31T12:10:00.000000Z served 110
2024-01-31T12:11:00.000000Z served 111
2024-01-31T12:12:00.000000Z served 112
The last two of web-10
2024-01-31T12:58:00.000000Z idle
2024-01-31T12:59:00.000000Z idle
"""
ORDERS = """\
2 goes to 3 Mill Lane
Orders of 2025550102
102 paid 10200
52 paid 5200
2 shipped 200
total 15600
Next to ship
1 2025550101 2 Mill Lane
3 2025550103 4 Mill Lane
4 2025550104 5 Mill Lane
5 2025550105 6 Mill Lane
6 2025550106 7 Mill Lane
Worth 9000 or more
fetched {fetched} rows to count
61 orders
"""


def texts(log):
    return [line.split(" ", 1)[1] for line in log.splitlines()]


class Examples:
    """Each test runs its example's tour twice, and then its other commands."""

    def setUp(self):
        self.folder = self.enterContext(tempfile.TemporaryDirectory())
        self.prefix = uuid.uuid4().hex + "_"

    def command(self, example, *words):
        return [PROGRAMS[example], *self.url(example), *words]

    def finish(self, command, stdin=""):
        return subprocess.run(
            command, input=stdin, cwd=self.folder, capture_output=True, text=True, check=False
        )

    def output(self, *words, stdin=""):
        result = self.finish(self.command(*words), stdin)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def assert_refused(self, message, *words):
        result = self.finish(self.command(*words))
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn(message, result.stderr)

    def describe(self, example, table):
        url = self.url(example) or [f"file://{example}-data"]
        return self.finish([PROGRAMS["hbdao"], "--url", *url, "describe", table]).stdout

    def test_quickstart(self):
        for runs in (1, 2):
            pattern = rf"\A(T\d{{12}} Printer jams \(support\)\n){{{runs}}}\Z"
            self.assertRegex(self.output("quickstart"), pattern)

    def test_regulations(self):
        for _ in range(2):
            tour = re.sub(r"X\d{12}", "ID", self.output("regulations"))
            self.assertEqual(tour[tour.index("> search\n") :], REGULATIONS)
        self.assertEqual(
            self.output("regulations", "match", "MU", "PEK", "SHA"), "no rule applies\n"
        )
        self.output("regulations", "edit", "TOUR-1", "status", "retired")
        self.assertEqual(
            self.output("regulations", "match", "CA", "PEK", "SHA"), "no rule applies\n"
        )
        found = self.output("regulations", "search", "status", "retired", "status", "approved")
        self.assertRegex(found, r"\AX\d+ TOUR-1 .*\npage 1, 1 found\n\Z")
        self.assert_refused("file_no", "regulations", "add", "TOUR-1", "CA", "Again")
        self.assert_refused("no file TOUR-2", "regulations", "delete", "TOUR-2")
        self.assert_refused("text=high", "regulations", "edit", "TOUR-1", "priority", "high")
        self.assert_refused("usage:", "regulations", "search", "carrier")

    def test_microblog(self):
        for likes in (1, 2):
            tour = re.sub(r"more: \w+", "more: TOKEN", self.output("microblog"))
            self.assertEqual(tour, MICROBLOG.format(likes=likes))
        posted = self.output("microblog", "post", "ann", "Hello").split()[1]
        self.assertEqual(self.output("microblog", "like", "ann", posted), "1\n")
        self.assertEqual(
            self.output("microblog", "timeline").splitlines()[0], f"ann {posted} [1] Hello"
        )
        token = self.output("microblog", "list", "ann").split()[-1]
        self.assertEqual(
            self.output("microblog", "list", "ann", token),
            "ann 2024-01-01T12:00:00.000Z [0] Happy new year\n",
        )
        self.assert_refused("another query", "microblog", "list", "bob", token)
        self.assert_refused("T_POST", "microblog", "like", "bob", posted)

    def test_jobs(self):
        for done in (200, 400):
            self.assertRegex(
                self.output("jobs"),
                rf"\A10 workers completed 200 jobs\nwaiting 0\nrunning 0\ndone {done}\n",
            )
        self.output("jobs", "submit", "402")
        self.assertEqual(sorted(self.output("jobs", "work", "0", "1").split()), ["401", "402"])
        self.assert_refused("text=-1", "jobs", "submit", "-1")

    def test_logs(self):
        for _ in range(2):
            self.assertEqual(self.output("logs"), LOGS)
        lines = [f"line {number}" for number in range(10_500)] + ["", "no line end"]
        self.output("logs", "append", "db", stdin="\n".join(lines))
        self.output("logs", "append", "db", stdin="again\n")
        everything = self.output("logs", "read", "db", "2024-01-01T00:00Z", "9999-01-01T00:00Z")
        self.assertEqual(texts(everything), [*lines, "again"])
        self.assertEqual(texts(self.output("logs", "tail", "db", "2")), ["no line end", "again"])
        self.assertIn("TTL = 604800", self.describe("logs", "T_LOGLINE"))

    def test_orders(self):
        for _ in range(2):
            self.assertEqual(self.output("orders"), ORDERS.format(fetched=self.fetched_to_count))
        self.output("orders", "place", "2025550199", "151", "950", "1 Dock Road")
        self.assertEqual(self.output("orders", "list", "2025550199"), "151 paid 950\ntotal 950\n")
        self.assert_refused("no such order", "orders", "ship", "2025550102", "2")
        self.assertRegex(
            self.describe("orders", "T_ORDER"),
            r"(?s)in 10 regions.*AggregateImplementation"
            r".*family d.*BLOOMFILTER = ROWCOL\n.*family o.*BLOOMFILTER = ROW\n",
        )


class OnTheDefaultFolder(Examples, unittest.TestCase):
    fetched_to_count = 150

    def url(self, _example):
        return []

    def test_help_creates_nothing(self):
        for example in ("regulations", "microblog", "jobs", "logs", "orders"):
            self.assertIn(f"usage: {example}", self.output(example, "--help"))
        self.assertEqual(os.listdir(self.folder), [])

    def test_logs_stores_a_line_while_its_input_stays_open(self):
        self.output("logs")
        snapshot = [PROGRAMS["logs"], "file://logs-data?mode=read", "tail", "slow", "1"]
        command = self.command("logs", "append", "slow")
        with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=self.folder) as append:
            append.stdin.write(b"first\n")
            append.stdin.flush()
            deadline = time.monotonic() + 30
            while texts(self.finish(snapshot).stdout) != ["first"]:
                self.assertLess(time.monotonic(), deadline)


class OnHBase(Examples, unittest.TestCase):
    fetched_to_count = 0

    def url(self, example):
        url = os.environ["HBDAO_TEST_THRIFT_URL" if example == "logs" else "HBDAO_TEST_HBASE_URL"]
        return [f"{url}{'&' if '?' in url else '?'}prefix={self.prefix}"]


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
