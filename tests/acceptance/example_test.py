"""Runs the flights example, named by the first argument, as a user would."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

FLIGHTS = sys.argv.pop(1)
HEADER = (
    "year,month,day,dep_time,sched_dep_time,dep_delay,arr_time,sched_arr_time,arr_delay,"
    "carrier,flight,tailnum,origin,dest,air_time,distance,hour,minute,time_hour\n"
)
FLOWN = "2013,2,3,612,600,12,905,900,5,ZZ,7,N1ZZ,JFK,MIA,150,1089,6,0,2013-02-03T11:00:00Z\n"
CANCELLED = "2013,11,4,NA,700,NA,NA,815,NA,YY,80,NA,LGA,BOS,NA,184,7,0,2013-11-04T12:00:00Z\n"
SAMPLE = HEADER + CANCELLED + FLOWN
SAMPLE_OUTPUT = """\
2 flights
Page 1, newest first
  F20131104000001  YY80 LGA-BOS, did not depart
  F20130203000001  ZZ7 JFK-MIA, delay 12 min
"""


def run(*arguments: str | Path) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([FLIGHTS, *arguments], capture_output=True, text=True, check=False)


class FlightsExample(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.url = (self.folder / "data").as_uri()

    def csv(self, text: str) -> Path:
        path = self.folder / "flights.csv"
        path.write_bytes(text.encode())
        return path

    def output(self, *arguments: str | Path) -> str:
        result = run(*arguments)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def assert_refused(self, message: str, *arguments: str | Path) -> None:
        result = run(*arguments)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn(message, result.stderr)

    def test_prints_the_count_and_newest_pages_of_the_real_flights(self) -> None:
        lines = self.output(os.environ["HBDAO_TEST_FLIGHTS"], self.url).splitlines()
        self.assertEqual(lines[0], "336776 flights")
        self.assertEqual(lines[2], "  F20131231000776  UA443 JFK-LAX, did not depart")
        ids = [line.split()[0] for line in lines if line.startswith("  ")]
        self.assertEqual(ids, [f"F20131231{number:06}" for number in range(776, 766, -1)])

    def test_loading_a_file_twice_duplicates_nothing(self) -> None:
        self.assertEqual(self.output(self.csv(SAMPLE), self.url), SAMPLE_OUTPUT)
        self.assertEqual(self.output(self.csv(SAMPLE), self.url), SAMPLE_OUTPUT)

    def test_another_file_adds_days_but_replaces_no_flight(self) -> None:
        self.output(self.csv(HEADER + FLOWN), self.url)
        rival = self.csv(HEADER + FLOWN.replace("MIA", "ORD"))
        self.assert_refused("different flight stored as F20130203000001", rival, self.url)
        self.assertEqual(self.output(self.csv(HEADER + CANCELLED), self.url), SAMPLE_OUTPUT)

    def test_reads_files_as_other_programs_save_them(self) -> None:
        rows = [line.split(",") for line in SAMPLE.splitlines()]
        variants = {
            "BOM and CRLF": "\ufeff" + SAMPLE.replace("\n", "\r\n"),
            "no last newline": SAMPLE.rstrip(),
            "empty rows": "\n" + HEADER + ",,,\n" + CANCELLED + "\n" + FLOWN + "\n",
            "upper-case header": HEADER.upper() + CANCELLED + FLOWN,
            "reordered": "".join(",".join(reversed(row)) + "\n" for row in rows),
            "quoted, extra column": "".join('"a,b","' + '","'.join(row) + '"\n' for row in rows),
            "time with an offset": SAMPLE.replace("T11:00:00Z", " 06:00:00-05:00"),
            "data frame": SAMPLE.replace("NA", "").replace(",12,", ",12.0,"),
        }
        for name, text in variants.items():
            with self.subTest(name):
                self.assertEqual(self.output(self.csv(text)), SAMPLE_OUTPUT)

    def test_bad_input_is_refused_with_its_line_and_column(self) -> None:
        bad_number = SAMPLE.replace(",12,", ",12.5,")
        refusals = {
            "": ":1: the file is empty",
            SAMPLE.replace(",", ";"): ':1: no column year in the row that starts with "year;month',
            "Flights\n" + SAMPLE: ':1: no column year in the row that starts with "Flights"',
            SAMPLE.replace("tailnum", "tail"): ":1: no column tailnum",
            SAMPLE.replace("minute", "HOUR"): ":1: column hour appears twice",
            bad_number: ":3: column dep_delay: expected a whole number",
            bad_number.replace("\n", "\r\n\r\n"): ":5: column dep_delay",
            SAMPLE.replace("1089", "NA"): ":3: column distance",
            SAMPLE.replace("1089", "1,089"): ":3: expected 19 fields",
            SAMPLE.replace("LGA", ""): ":2: column origin",
            SAMPLE.replace("N1ZZ", "N/A"): ":3: column tailnum",
            SAMPLE.replace("T11:00:00Z", " 06:00:00"): ":3: column time_hour",
            SAMPLE.replace("2013,2,3", "2013,2,30"): ":3: columns year, month and day",
            SAMPLE.replace("ZZ,7", '"ZZ,7'): ":3: a quotation mark",
        }
        for text, message in refusals.items():
            with self.subTest(message):
                self.assert_refused("flights.csv" + message, self.csv(text))

    def test_a_missing_file_is_named(self) -> None:
        self.assert_refused("absent.csv: No such file", self.folder / "absent.csv")


if __name__ == "__main__":
    unittest.main()
