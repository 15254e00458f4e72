"""import and export: what a file means, and that what goes out comes back."""

import csv
import io
import json
import unittest

from harness import BAD_DATA, CommandTest

HEADER = "phone,name,note,visits,balance,active,tier,born,seen\n"
CLEAN = (
    HEADER
    + '007," Zoë ","two\nlines",1400,1234.5,true,gold_plus,1990-01-02,2013-01-02T15:04:00Z\n'
    + "012,Bob,,-3,0.125,false,basic,1985-12-25,\n"
)
KEYS = HEADER.strip().split(",")
VALUES = [
    ["007", " Zoë ", "two\nlines", 1400, 1234.5, True, "gold_plus", "1990-01-02"],
    ["012", "Bob", None, -3, 0.125, False, "basic", "1985-12-25"],
]
ROWS = [
    dict(zip(KEYS, [*values, seen], strict=True))
    for values, seen in zip(VALUES, ["2013-01-02T15:04:00Z", None], strict=True)
]


def changed(text, *pairs):
    for old, new in pairs:
        assert old in text, old
        text = text.replace(old, new)
    return text


def dated(first, second):
    return changed(CLEAN, ("1990-01-02", first), ("1985-12-25", second))


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


SEMICOLONS = changed(CLEAN, (",", ";"), (".", ","))
SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": changed(CLEAN, ("\n", "\r\n"), ("two\r\n", "two\n")),
    "CR": changed(CLEAN, ("\n", "\r"), ("two\r", "two\n")),
    "no last line break": CLEAN[:-1],
    "semicolons with decimal commas": SEMICOLONS,
    "thousands points": changed(SEMICOLONS, ("1400", "1.400"), ("1234,5", "1.234,50")),
    "thousands commas": changed(CLEAN, ("1400", '"1,400"'), ("1234.5", '"1,234.5"')),
    "other numbers": changed(CLEAN, ("1400", " +1400.0 "), ("-3", "\u22123"), ("0.125", "1.25E-1")),
    "tabs": changed(CLEAN, (",", "\t")),
    "UTF-16": changed(CLEAN, (",", "\t")).encode("utf-16"),
    "blank rows": changed(CLEAN, ("\n012", "\n\n,,,,,,,,\n012")) + "\n \n",
    "title": 'Contacts, by "phone"\nname,as of today\n\n' + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "joined files": changed(CLEAN, ("\n012", "\n" + HEADER + "012")),
    "joined files, in capitals": changed(CLEAN, ("\n012", "\n" + HEADER.upper() + "012")),
    "trailing separators": changed(CLEAN, ("seen\n", "seen,,\n"), ("Z\n", "Z,,\n")),
    "header's case and spacing": changed(CLEAN, ("phone,name", "PHONE , Na-me")),
    "words": changed(CLEAN, ("true", "YES"), ("false", "0"), ("gold_plus", "Gold Plus")),
    "day first": dated("02/01/1990", "25/12/1985"),
    "month first": dated("1/2/1990", "12/25/1985"),
    "dots": dated("02.01.1990", "19851225"),
    "month names": dated("2 Jan 1990", '"December 25, 1985"'),
    "midnight": dated("1990/01/02 00:00:00", "25-Dec-1985"),
    "zone": changed(CLEAN, ("2013-01-02T15:04:00Z", "2013-01-02 10:04 AM -0500")),
    "JSON Lines": json_lines(ROWS),
    "JSON without nulls": "\ufeff\r\n"
    + json_lines({k.upper(): v for k, v in row.items() if v is not None} for row in ROWS),
}

QUOTED_HEADER = ",".join(f'"{key}"' for key in KEYS) + "\n"
# The file, its message, and the options with which it gives the rows.
UNCLEAR = {
    "day or month": (
        dated("02/01/1990", "1985-12-25"),
        'stdin:2: column 8 (born): in "02/01/1990" the day or the month could be first',
        ["--dates", "dmy"],
    ),
    "decimal or thousands": (
        changed(SEMICOLONS, ("1400", "1.400"), ("1234,5", "1234,500"), ("0,125", "0.125")),
        "could be decimal or could group thousands",
        None,
    ),
    "no zone": (changed(CLEAN, ("T15:04:00Z", " 16:04")), "has no time zone", ["--zone", "+1"]),
    "NA": (
        changed(CLEAN, ("Bob,,", "Bob,NA,"), ("25,\n", "25,NA\n")),
        "stdin:4: column 9 (seen): expected a time",
        ["--null", "NA"],
    ),
    "all quoted": (
        changed(CLEAN, (HEADER, QUOTED_HEADER), ("Bob,,", 'Bob,"",')),
        "could be null or empty text",
        ["--null", ""],
    ),
    "Windows-1252": (CLEAN.encode("cp1252"), "is not UTF-8", ["--encoding", "WINDOWS-1252"]),
    "UTF-16 without a mark": (CLEAN.encode("utf-16-le"), "UTF-16", ["--encoding", "UTF-16LE"]),
    "other separator": (changed(CLEAN, (",", "~")), "needs --separator", ["--separator", "~"]),
    "unknown column": (
        changed(CLEAN, ("phone,", "row,phone,"), ("007,", "1,007,"), ("012,", "2,012,")),
        'stdin:1: column 1: "row" is unknown',
        ["--ignore", "row"],
    ),
    "unnamed column": (
        changed(CLEAN, ("phone,", ",phone,"), ("007,", "1,007,"), ("012,", "2,012,")),
        "column 1: it has no name",
        ["--ignore", ""],
    ),
    "missing column": ("phone,name\n1,a\n", "no column for note, visits, balance", None),
    "column twice": (changed(CLEAN, ("note", "NAME")), '"NAME" is there twice', None),
    "no header": (CLEAN[len(HEADER) :], "no header names a member", None),
    "empty": ("", "is empty", None),
    "short row": (CLEAN + "3,a\n", "stdin:5: column 3: the row has 2 fields", None),
    "long row": (changed(CLEAN, ("Bob", "Bob,Jr")), "the row has 10 fields", None),
    "open quotation": (CLEAN + '3,"a\n4,b\n', "stdin:5: column 2: a quotation mark", None),
    "both date orders": (dated("13/01/1990", "12/25/1985"), "no date with the day first", None),
    "order of a day that is none": (dated("01/02/1990", "31/02/1985"), "could be first", None),
    "second header": (
        changed(CLEAN, ("\n012", "\n" + changed(HEADER, ("phone,name", "name,phone")) + "012")),
        "stdin:4: this is a second header",
        None,
    ),
    "longer word": (changed(CLEAN, ("basic", "basic+")), 'found "basic+"', None),
    "two-digit year": (dated("2/1/90", "1985-12-25"), "does not say its century", None),
    "spreadsheet's day number": (dated("32875", "1985-12-25"), "expected a date", None),
    "no such day": (dated("1990-02-30", "1985-12-25"), "expected a date", None),
    "rounded number": (changed(CLEAN, ("1400", "1.23457E+08")), "expected a whole number", None),
    "fraction": (changed(CLEAN, ("1400", "1.400")), "expected a whole number", None),
    "too large": (changed(CLEAN, ("1400", "3000000000")), "to 2147483647", None),
    "percent": (changed(CLEAN, ("0.125", "12.5%")), "without a unit", None),
    "no value": (changed(CLEAN, ("1400", "")), "(visits): it has no value", None),
    "repeated key": (
        changed(CLEAN, ("012", "007")),
        '4: the key phone="007" is that of line 2',
        None,
    ),
    "workbook": (b"PK\x03\x04rest", "is a workbook", None),
    "JSON array": (json.dumps(ROWS), "jq -c '.[]'", None),
    "JSON cut short": (json_lines(ROWS)[:-9], "stdin:2: column 1", None),
    "JSON key twice": ('{"phone":"1","phone":"2"}', 'key "phone" is there twice', None),
    "JSON key missing": ('{"phone":"1"}', 'there is no key "name"', None),
    "JSON too deep": ('{"name":' + "[" * 100_000, "may nest 100 deep", None),
}

AWKWARD_TEXTS = [
    *(None, "", " ", " a ", "NA", "'NA", "'", "''", "'tis", '"', 'a"b', "a,b;c", "\r\n", "\0", "é"),
    *("=1+1", "+1 555", "-2", "@x", "\t=1", " =1", "'=1", "''-", "＝1", "null", "007", "note"),
]

THING = {
    "owner": "ann",
    "number": -2,
    "to.city": "",
    "to.zip": None,
    "extras": True,
    "extras.floor": None,
    "price": "-5c",
    "amount": "123456789012345678901234567890.10",
    "photo": "0x00ff22",
    "tags": ["a", 'b"\n'],
    "stock": {"": 1, "k,": -2},
    "views": 12,
    "wait": "PT1H30M",
    "title": "newest",
    "ratio": "-Infinity",
    "flags": 2**64 - 1,
    "grade": " ",
}
BARE_THING = THING | {"number": 3, "to.city": None, "extras": None, "title": None, "ratio": 0.1}


class Files(CommandTest):
    def imported(self, entity, content, *options):
        self.setUp()
        self.tool("import", entity, *options, stdin=content)
        return self.rows(entity, command="scan")

    def test_each_way_of_saving_gives_the_same_rows(self):
        for name, content in SAME.items():
            with self.subTest(name):
                self.assertEqual(self.imported("Contact", content), ROWS)

    def test_an_unclear_file_stores_nothing_and_names_the_cause(self):
        self.tool("schema", "apply", "Contact")
        for name, (content, message, _) in UNCLEAR.items():
            with self.subTest(name):
                refusal = self.tool("import", "Contact", stdin=content, code=BAD_DATA)
                self.assertIn(message, refusal.stderr)
        self.assertEqual(self.count("Contact"), 0)

    def test_the_option_that_a_message_names_settles_it(self):
        for name, (content, _, options) in UNCLEAR.items():
            if options:
                with self.subTest(name):
                    self.assertEqual(self.imported("Contact", content, *options), ROWS)

    def test_a_mark_that_nothing_settles_is_refused_until_it_is_named(self):
        content = "item;cents\npen;1.000\n"
        self.assertIn("--decimal", self.tool("import", "Sale", stdin=content, code=BAD_DATA).stderr)
        for mark, cents in ("point", 1), ("comma", 1000):
            self.assertEqual(self.imported("Sale", content, "--decimal", mark)[0]["cents"], cents)

    def test_a_whole_number_with_a_point_shows_that_points_may_group(self):
        content = "item,cents\npen,1.000\nink,2.500\n"
        refusal = self.tool("import", "Sale", stdin=content, code=BAD_DATA)
        self.assertIn('stdin:2: column 2 (cents): in "1.000"', refusal.stderr)

    def test_rows_above_a_fuller_header_are_no_title(self):
        content = "item,cents\na,1\nb,2\nid,item,cents\n,c,3\n"
        refusal = self.tool("import", "Sale", stdin=content, code=BAD_DATA)
        self.assertIn("stdin:4: column 3: the row has 3 fields", refusal.stderr)

    def test_a_row_of_member_names_comes_back(self):
        self.imported("Contact", 'phone,name\n"Name",phone\n', "--defaults")
        exported = self.tool("export", "Contact", "--columns", "phone,name").bytes
        self.assertEqual(self.imported("Contact", exported, "--defaults")[0]["phone"], "Name")

    def test_a_space_after_every_separator_belongs_to_it(self):
        [row] = self.imported("Contact", 'phone, name, note\n5, pen,"a,b"\n', "--defaults")
        self.assertEqual((row["name"], row["note"]), ("pen", "a,b"))
        [sale] = self.imported("Sale", "cents,item\n5, pen\n")
        self.assertEqual(sale["item"], " pen")

    def test_defaults_fill_missing_columns_and_values(self):
        [row] = self.imported("Contact", "phone,visits\n1,\n", "--defaults")
        self.assertEqual((row["visits"], row["name"], row["note"]), (7, "", None))

    def check_round_trips(self, entity, rows):
        for options in [], ["--null", "NA"], ["--null", ""], ["--format", "jsonl"]:
            with self.subTest(options):
                self.assertCountEqual(self.imported(entity, json_lines(rows)), rows)
                exported = self.tool("export", entity, *options).bytes
                self.assertCountEqual(self.imported(entity, exported, *options), rows)
                if "jsonl" not in options:
                    table = csv.reader(io.StringIO(exported.decode(), newline=""))
                    for cell in (cell for row in table for cell in row):
                        self.assertNotRegex(cell, r"^ *([=+@\t\r＝]|-(?!\d+$))")

    def test_awkward_text_comes_back_and_is_never_a_formula(self):
        self.check_round_trips(
            "Contact",
            [
                ROWS[1] | {"phone": f"0{n}", "name": text or "", "note": text}
                for n, text in enumerate(AWKWARD_TEXTS)
            ],
        )

    def test_every_kind_of_member_comes_back(self):
        self.check_round_trips("Thing", [THING, BARE_THING])

    def test_json_may_nest_a_struct_and_keeps_a_numbers_digits(self):
        row = {k: v for k, v in THING.items() if "." not in k} | {"to": {"city": ""}, "extras": {}}
        line = changed(json_lines([row]), (f'"{THING["amount"]}"', THING["amount"]))
        self.assertEqual(self.imported("Thing", line), [THING])

    def test_bytes_that_are_not_utf_8_pass_through_csv_only(self):
        content = b"id,item,cents\nS20140111000001,\xff\xfe,1\n"
        self.tool("import", "Sale", "--encoding", "binary", stdin=content)
        self.assertEqual(self.tool("export", "Sale").bytes, content)
        refusal = self.tool("export", "Sale", "--format", "jsonl", code=BAD_DATA)
        self.assertIn("item is not UTF-8", refusal.stderr)


if __name__ == "__main__":
    unittest.main()
