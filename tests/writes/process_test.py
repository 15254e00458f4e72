"""Writers and workers as real processes on the real HBase: process_test.py CHURN JOBS."""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
import unittest
import uuid
from pathlib import Path

CHURN = sys.argv.pop(1)
JOBS = sys.argv.pop(1)


def output(*arguments):
    return subprocess.run(arguments, stdout=subprocess.PIPE, text=True, check=True).stdout


class Processes(unittest.TestCase):
    def setUp(self):
        self.url = f"{os.environ['HBDAO_TEST_HBASE_URL']}?prefix={uuid.uuid4().hex}_"

    def start(self, *arguments, stdout=subprocess.PIPE):
        process = self.enterContext(subprocess.Popen(arguments, stdout=stdout, text=True))
        self.addCleanup(process.kill)
        return process

    def numbers(self, text):
        words = text.replace("=", " ").split()
        return dict(zip(words[::2], map(int, words[1::2]), strict=True))

    def status(self):
        return self.numbers(output(JOBS, self.url, "status"))

    def test_a_hundred_killed_writers_leave_every_query_right(self):
        dice = random.Random(1)
        output(CHURN, self.url, "verify")
        traces = 0
        for pair in range(50):
            writers = [self.start(CHURN, self.url, "write", str(2 * pair + i)) for i in (0, 1)]
            for writer in writers:
                self.assertEqual(writer.stdout.readline(), "writing\n")
            for writer in writers:
                time.sleep(dice.uniform(0.01, 0.08))
                writer.kill()
                self.assertEqual(writer.wait(), -signal.SIGKILL)
            # What a dead writer had sent may still be in the server's queue.
            time.sleep(0.2)
            found = self.numbers(output(CHURN, self.url, "verify"))
            traces = max(traces, found["pending"])
        self.assertGreater(traces, 0, "no writer died in the middle of a write")
        repaired = self.numbers(output(CHURN, self.url, "repair"))
        print(f"before repair {found}, after {repaired}")
        self.assertGreater(repaired["rows"], 0)
        self.assertEqual((repaired["clean"], repaired["leftovers"]), (1, 0))

    def test_ten_workers_complete_each_job_once(self):
        count = 100_000 if "HBDAO_TEST_LONG" in os.environ else 20_000
        output(JOBS, self.url, "submit", str(count))
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        logs = [folder / str(index) for index in range(10)]
        workers = [
            self.start(
                JOBS, self.url, "work", log.name, "10", stdout=self.enterContext(log.open("w"))
            )
            for log in logs
        ]
        self.assertEqual([worker.wait() for worker in workers], [0] * 10)
        shares = [log.read_text().split() for log in logs]
        self.assertTrue(all(shares))
        done = sorted(int(job) for share in shares for job in share)
        self.assertEqual(done, list(range(1, count + 1)))
        self.assertEqual(self.status(), {"waiting": 0, "running": 0, "done": count, "retried": 0})

    def test_a_dead_workers_job_returns_after_its_lease(self):
        output(JOBS, self.url, "submit", "20")
        doomed = self.start(JOBS, self.url, "work", "0", "2", "2000", "600000")
        while self.status()["running"] == 0:
            self.assertIsNone(doomed.poll())
        doomed.kill()
        done = output(JOBS, self.url, "work", "1", "2", "2000").split()
        self.assertEqual(sorted(map(int, done)), list(range(1, 21)))
        self.assertEqual(self.status(), {"waiting": 0, "running": 0, "done": 20, "retried": 1})


if __name__ == "__main__":
    unittest.main()
