"""What needs a real HBase."""

import csv
import hashlib
import os
import re
import select
import socket
import subprocess
import threading
import unittest
from pathlib import Path
from subprocess import PIPE
from urllib.parse import urlsplit

from harness import NEEDS_ATTENTION, STOCK, UNREACHABLE, CommandTest, sales, with_new_prefix

HBASE = os.environ["HBDAO_TEST_HBASE_URL"]
THRIFT = os.environ["HBDAO_TEST_THRIFT_URL"]
FLIGHTS = os.environ["HBDAO_TEST_FLIGHTS"]
ADMIN = os.environ["HBDAO_TEST_FLIGHTS_ADMIN"]
COMPILE = os.environ["HBDAO_TEST_COMPILE"].split("\n")


def digest(lines):
    summary = hashlib.sha256()
    for line in lines:
        summary.update(line)
    return summary.hexdigest()


class Flights(CommandTest):
    def peak_megabytes(self, *arguments, **streams):
        process = subprocess.Popen([ADMIN, *arguments], **streams, **self.settings())
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        self.assertEqual(process.returncode, 0)
        return usage.ru_maxrss / 1024

    def check_round_trip(self, most_megabytes):
        exported = self.folder / "exported.csv"
        peaks = [self.peak_megabytes("import", "Flight", FLIGHTS, "--null", "NA")]
        with exported.open("w") as out:
            peaks.append(self.peak_megabytes("export", "Flight", "--null", "NA", stdout=out))
        with exported.open("rb") as ours, open(FLIGHTS, "rb") as original:
            self.assertEqual(digest(line.partition(b",")[2] for line in ours), digest(original))
        if os.environ["HBDAO_TEST_SANITIZER"] == "none":
            self.assertLess(max(peaks), most_megabytes, f"import and export took {peaks} MB")

    def test_file(self):
        self.check_round_trip(500)  # With RocksDB's own buffers.

    def test_native_rpc(self):
        self.url = with_new_prefix(HBASE)
        self.check_round_trip(250)

    def test_thrift(self):
        self.url = with_new_prefix(THRIFT)
        self.check_round_trip(250)


class Cluster(CommandTest):
    def setUp(self):
        super().setUp()
        self.url = with_new_prefix(HBASE)

    def test_a_run_that_another_of_its_file_overtakes_stops_and_duplicates_nothing(self):
        self.tool("schema", "apply", "Sale")
        slow = self.start("import", "Sale", stdin=PIPE, stderr=PIPE)
        slow.stdin.write(f"item,cents\n{sales(1, 19_000)}".encode())
        slow.stdin.flush()
        while self.count("Sale") < 10_000:
            self.assertIsNone(slow.poll())
        self.tool("import", "Sale", stdin="item,cents\n" + sales(1, 21_000))
        message = slow.communicate(sales(19_001, 21_000).encode())[1].decode()
        self.assertEqual(self.count("Sale"), 21_000)
        self.assertEqual(slow.returncode, UNREACHABLE)
        self.assertIn("another import of this file", message)

    def test_runs_of_one_file_that_start_together_store_it_once(self):
        self.tool("schema", "apply", "Sale")
        (self.folder / "sales.csv").write_text("item,cents\n" + sales(1, 500))
        runs = [self.start("import", "Sale", "sales.csv", stderr=PIPE) for _ in range(6)]
        self.assertIn(0, [run.wait() for run in runs])
        self.assertEqual(self.count("Sale"), 500)

    def test_reflect_gives_a_struct_that_reads_a_table_written_by_java(self):
        table = self.url.partition("prefix=")[2] + "old_orders"
        source = Path(__file__).resolve().with_name("LegacyTable.java")
        subprocess.run([os.environ["HBDAO_TEST_JAVA"], source, table], check=True)
        header = self.tool("reflect", "old_orders", program=STOCK).stdout
        self.assertIn("std::string zip{};  // guess: ", header)
        (self.folder / "old.hpp").write_text(header)
        (self.folder / "old.cpp").write_text(
            '#include <hbdao/cli.hpp>\n#include "old.dao.hpp"\n'
            "int main(int n, char** words) { return hbdao::cli<OldOrders>(n, words); }\n"
        )
        for command in (
            [os.environ["HBDAO_TEST_GENERATOR"], "old.hpp", "-o", "old.dao.hpp"],
            [*COMPILE, "-o", "old"],
        ):
            subprocess.run(command, cwd=self.folder, check=True)
        lines = self.tool("export", "OldOrders", program=self.folder / "old").stdout.splitlines()
        rows = list(csv.DictReader(lines))
        self.assertEqual([row["row_key"] for row in rows], [str(n) for n in range(300)])
        self.assertEqual(
            rows[107],
            {
                "row_key": "107",
                "user_name": "Zoë 107",
                "zip": "32100",
                "qty": "102",
                "the_class": "102",
                "total": "106995",
                "score": "26.75",
                "weight": "26.75",
                "paid": "true",
                "price": "108.07",
                "at": "2014-01-11T12:00:00.107Z",
                "total_2": "107",
                "a_b_c": "0xff016b",
                "remark": "rare",
                "seen": '{"page107":107}',
            },
        )

    def test_regions_shows_the_skew_of_a_serial_key_and_none_once_it_is_salted(self):
        quick = ["--interval", "0.1"]
        for entity in "Sale", "SaltedSale":
            self.tool("import", entity, stdin="item,cents\n" + sales(1, 2000))
        options = [*quick, "--samples", "3", "--html", "map.html"]
        plain = self.tool("regions", "T_SALE", *options, program=STOCK, code=NEEDS_ATTENTION)
        self.assertIn('the region from "S2000" has 100% of the writes', plain.stderr)
        self.assertRegex(plain.stdout, r"\nS2000 .* 1 +█{12} .* 2000 ")
        page = (self.folder / "map.html").read_text()
        self.assertIn("region from &#34;S2000&#34;", page)
        self.assertEqual(page.count("<td "), 2 * 4 * 3)
        self.assertNotRegex(page, "<script|src=|href=")
        salted = self.tool("regions", "SaltedSale", *quick, "--format", "csv")
        writes = [int(row["writes"]) for row in csv.DictReader(salted.stdout.splitlines())]
        self.assertEqual((len(writes), sum(writes)), (4, 2000))
        self.assertIn("No region stands out", salted.stderr)

        self.url = THRIFT + self.url.removeprefix(HBASE)
        through_gateway = self.tool("regions", "Sale")
        self.assertIn("S2000\n", through_gateway.stdout)
        self.assertIn("hbase://", through_gateway.stderr)

    def relay_to_gateway(self, last_words):
        """The URL of a relay that breaks down when these bytes would pass."""
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        gateway = urlsplit(THRIFT)

        def relay():
            broken, peers = False, {}
            while not broken:
                for ready in select.select([listener, *peers], [], [])[0]:
                    if ready is listener:
                        client = listener.accept()[0]
                        server = socket.create_connection((gateway.hostname, gateway.port))
                        peers |= {client: server, server: client}
                    elif block := ready.recv(65536):
                        if broken := last_words in block:
                            break
                        peers[ready].sendall(block)
                    else:
                        peers.pop(ready).shutdown(socket.SHUT_WR)
                        self.addCleanup(ready.close)
            for end in listener, *peers:
                end.close()

        threading.Thread(target=relay, daemon=True).start()
        return f"thrift://127.0.0.1:{listener.getsockname()[1]}"

    def test_an_import_that_loses_its_database_says_what_is_unsure_and_then_resumes(self):
        self.tool("schema", "apply", "Sale")
        url = self.relay_to_gateway(b"item 10500") + self.url.removeprefix(HBASE)
        content = "item,cents\n" + sales(1, 25_000)
        process = self.start(
            "import", "Sale", "--url", url, "--timeout", "5", stdin=PIPE, stderr=PIPE, text=True
        )
        message = process.communicate(content)[1]
        self.assertNotEqual(process.returncode, 0)
        self.assertIn(
            "Stored 10,000 rows (lines 2 to 10001). The database failed on 10,000 rows "
            "(lines 10002 to 20001), which may or may not be stored.",
            message,
        )
        self.tool("import", "Sale", stdin=content)
        self.assertEqual([row["cents"] for row in self.rows("Sale")], list(range(1, 25_001)))

    def test_doctor_passes_a_cluster_and_names_the_step_that_fails(self):
        self.tool("schema", "apply", "Contact")
        prefix = self.url.removeprefix(HBASE)
        for url in HBASE, THRIFT:
            self.url = url + prefix
            self.assertIn("ok     read from each region", self.tool("doctor", program=STOCK).stdout)
        report = self.tool("doctor", code=NEEDS_ATTENTION).stdout
        self.assertRegex(report, r"ok     compare Contact.*\nFAILED compare Thing")

        def failure(url):
            done = self.tool("doctor", "--url", url, "--timeout", "1", code=UNREACHABLE)
            return re.search(r"FAILED (.*)", done.stdout, re.S)[1]

        self.assertRegex(failure(HBASE + "/elsewhere"), r"(?s)^look up the master.*/elsewhere")
        with socket.socket() as silent:
            silent.bind(("127.0.0.1", 0))
            url = f"thrift://127.0.0.1:{silent.getsockname()[1]}"
            self.assertRegex(failure(url), "^connect to .*refused")
            silent.listen()
            self.assertRegex(failure(url), "^greet the gateway")


if __name__ == "__main__":
    unittest.main()
