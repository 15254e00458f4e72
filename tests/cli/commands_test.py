"""The other commands, on file://."""

import json
import re
import subprocess
import unittest

from harness import (
    BAD_DATA,
    NEEDS_ATTENTION,
    NOT_FOUND,
    STOCK,
    TOOL,
    UNREACHABLE,
    USAGE,
    CommandTest,
    sales,
)


class Rows(CommandTest):
    def setUp(self):
        super().setUp()
        content = "phone,name,visits\n01,Ann,9\n02,日本,10\n03,\x1b[2J,100\n"
        self.tool("import", "Contact", "--defaults", stdin=content)

    def phones(self, *options):
        return self.tool("scan", "Contact", "--columns", "phone", *options).stdout.split()[1:]

    def test_get_prints_a_row_or_says_that_there_is_none(self):
        found = self.tool("get", "contact", "01", "--columns", "visits,name")
        self.assertEqual((found.stdout, found.stderr), ("visits,name\n9,Ann\n", ""))
        self.assertEqual(self.tool("get", "Contact", "1", code=NOT_FOUND).stdout, "")
        self.tool("get", "Contact", "01", "--where", "visits > 9", code=NOT_FOUND)

    def test_scan_and_count_filter_sort_and_limit(self):
        self.assertEqual(self.phones("--where", "visits > 9"), ["02", "03"])
        for order in "desc(visits)", "visits desc", "-visits":
            self.assertEqual(self.phones(f"--order={order}", "--limit", "2"), ["03", "02"])
        self.assertEqual(self.count("Contact", "--where", "name.icontains('ANN')"), 1)
        plan = self.tool("count", "Contact", "--where", "phone >= '02'", "--explain").stdout
        self.assertIn('ranges: "02"', plan)

    def test_a_terminal_gets_an_aligned_table_without_control_characters(self):
        self.assertEqual(
            self.on_terminal("scan", "Contact", "--columns", "name,visits,note"),
            (
                0,
                "name     visits  note\n"
                "Ann           9  null\n"
                "日本         10  null\n"
                "\\x1B[2J     100  null\n",
            ),
        )

    def test_put_sets_only_the_members_that_it_names(self):
        self.tool("put", "Contact", "phone=01", "note=[a,b]", "balance=1.500")
        self.tool("put", "Contact", "phone=01", "balance=null")
        self.tool("put", "Contact", "phone=01", "name=x", "--where", "visits == 0", code=NOT_FOUND)
        row = self.rows("Contact")[0]
        self.assertEqual((row["name"], row["note"], row["balance"]), ("Ann", "[a,b]", None))
        created = self.tool("put", "Contact", "phone=04", "--format", "jsonl").stdout
        self.assertEqual(json.loads(created)["visits"], 7)
        self.assertIn("needs phone=", self.tool("put", "Contact", "name=x", code=USAGE).stderr)

    def test_a_key_is_taken_as_it_is_typed(self):
        for key in "[01]", "[]", "-x", "--":
            self.tool("put", "Contact", f"phone={key}")
            self.tool("erase", "Contact", "--", key)
        self.tool("erase", "Contact", "[01]", code=NOT_FOUND)
        self.tool("erase", "Contact", "01", "--limit", "0", code=USAGE)
        self.tool("erase", "Contact", "01", "--url", "", code=USAGE)
        self.assertEqual(self.phones(), ["01", "02", "03"])

    def test_a_condition_that_cpp_would_read_otherwise_is_refused(self):
        for where in "visits == 010", r'name == "\101nn"', "name != “Ann”":
            self.tool("count", "Contact", "--where", where, code=USAGE)
        self.assertEqual(self.count("Contact", "--where", "note != nullptr"), 0)

    def test_no_format_sends_control_characters_to_a_terminal(self):
        self.tool("put", "Contact", "phone=03", "note=\x9b")
        for form in "csv", "jsonl":
            self.assertNotRegex(
                self.on_terminal("export", "Contact", "--format", form)[1], "[\x1b\x9b]"
            )

    def test_contains_finds_a_whole_element(self):
        self.tool("schema", "apply", "Device")
        self.tool("put", "Device", "id=1", 'tags=["a\\"b","herb"]', "prices=[1.50]")
        self.tool("put", "Device", "id=2", 'tags=["herbs"]', "prices=[1.500000000000000000001]")
        for where in "tags.contains(herb)", r'tags.contains("a\"b")', "prices.contains(1.5)":
            self.assertEqual([row["id"] for row in self.rows("Device", "--where", where)], [1])
        self.tool("count", "Device", "--where", "rules.contains(1)", code=USAGE)

    def test_a_misspelled_property_or_former_name_is_refused_by_name(self):
        def refusal(line):
            options = "--format", "jsonl", "--defaults"
            return self.tool("import", "Device", *options, stdin=line, code=BAD_DATA)

        self.assertIn('"abov" is unknown', refusal('{"id":1,"rules":[{"abov":80}]}').stderr)
        self.assertIn("is now called label", refusal('{"id":1,"name":"a"}').stderr)
        self.tool("schema", "apply", "Device")
        self.tool("put", "Device", "id=1", 'rules=[{"above":null},{"metric":"{"}]')

    def test_put_adds_a_version(self):
        self.tool("schema", "apply", "Thing")
        for title in "one", "two":
            self.tool("put", "Thing", "owner=h", "number=1", f"title={title}")
        cells = self.tool("scan", "Thing", "--raw", "--versions", "3", "--columns", "h").stdout
        self.assertRegex(cells, r"(?s)two.*one")

    def test_reflect_keeps_digits_that_a_double_would_lose(self):
        self.tool("schema", "apply", "Thing")
        self.tool("put", "Thing", "owner=h", "number=1", "amount=12345678901234567.89")
        self.assertIn("hbdao::Decimal amount", self.tool("reflect", "Thing").stdout)

    def test_erase_asks_before_it_takes_many_rows(self):
        many = ["erase", "Contact", "--where", "visits > 9"]
        self.assertIn("Erase 2 rows", self.tool(*many, stdin="y\n", code=USAGE).stderr)
        self.assertEqual(self.on_terminal(*many, typed="\n")[0], 1)
        self.tool("erase", "Contact", "--yes", code=USAGE)
        self.tool("erase", "Contact", "--where", "", "--yes", code=USAGE)
        self.tool(*many, "--yes", "--explain")
        self.assertEqual(self.phones(), ["01", "02", "03"])
        self.assertEqual(self.on_terminal(*many, "--limit", "1", typed="y\n")[0], 0)
        self.tool("erase", "Contact", "01")
        self.tool("erase", "Contact", "01", code=NOT_FOUND)
        self.assertEqual(self.phones(), ["03"])

    def test_a_type_with_its_own_codec_compares_by_its_own_operators(self):
        self.tool("schema", "apply", "Thing")
        for number, price, amount in (1, "9c", "1.50"), (2, "10c", "10"):
            self.tool(
                "put", "Thing", "owner=a", f"number={number}", f"price={price}", f"amount={amount}"
            )
        for options in ["--where", "price > 9c"], ["--order=-price"], ["--where", "amount != 1.5"]:
            [row] = self.rows("Thing", *options, "--limit", "1")
            self.assertEqual(row["number"], 2)
        refusal = self.tool("put", "Thing", "owner=a", "number=1", "views=5", code=USAGE)
        self.assertIn("the database keeps it", refusal.stderr)

    def test_the_stock_program_shows_tables_and_escaped_cells(self):
        def stock(*arguments, code=0):
            return self.tool(*arguments, program=STOCK, code=code).stdout

        self.assertEqual(stock("tables").split(), ["HBDAO_CATALOG", "T_CONTACT"])
        self.assertIn("family baseinfo\n  VERSIONS = 1", stock("describe", "T_CONTACT"))
        self.assertRegex(
            stock("get", "T_CONTACT", r"0\x33", "--columns", "baseinfo:NAME"),
            r"^row,column,timestamp,value\n03,baseinfo:NAME,\S+Z,\\x1B\[2J\n$",
        )
        lines = stock("scan", "T_CONTACT", "--stop", "03", "--reverse", "--limit", "1").split()
        self.assertEqual({line[:2] for line in lines[1:]}, {"02"})
        stock("scan", "T_NONE", code=NOT_FOUND)
        stock("import", "Contact", code=USAGE)

    def test_output_that_cannot_be_written_is_a_failure(self):
        with open("/dev/full", "w") as full:
            process = self.start("export", "Contact", stdout=full, stderr=subprocess.PIPE)
            self.assertIn(b"No space left", process.stderr.read())
            self.assertEqual(process.wait(), 1)


class Upkeep(CommandTest):
    def setUp(self):
        super().setUp()
        self.tool("import", "Note", stdin="id,author\n1,ann\n2,bob\n")

    def test_an_index_is_planned_filled_checked_and_dropped(self):
        self.assertRegex(
            self.tool("schema", "plan", "IndexedNote").stdout, "^safe: .*index by_author"
        )
        self.assertIn("index backfill", self.tool("schema", "apply", "IndexedNote").stderr)
        check = ["index", "check", "IndexedNote"]
        self.assertIn("by_author is declared", self.tool(*check, code=NEEDS_ATTENTION).stdout)
        early = self.tool("scan", "IndexedNote", "--index", "by_author", code=NEEDS_ATTENTION)
        self.assertIn("`index backfill`", early.stderr)
        self.tool("index", "backfill", "IndexedNote")
        self.assertEqual(self.tool("schema", "plan", "IndexedNote").stdout, "")
        self.assertRegex(self.tool(*check).stdout, r"entries +2\nmissing +0")
        self.assertRegex(self.tool("index", "repair", "IndexedNote").stdout, r"rows +2")
        self.assertEqual(len(self.rows("IndexedNote", "--index", "by_author")), 2)
        drop = ["index", "drop", "IndexedNote", "by_author"]
        self.tool(*drop, code=USAGE)
        self.assertIn("by_author", self.tool("tables").stdout)
        self.tool(*drop, "--yes")
        self.assertNotIn("by_author", self.tool("tables").stdout)

    def test_destructive_steps_and_migration_need_consent(self):
        plan = self.tool("schema", "plan", "RenamedNote", code=NEEDS_ATTENTION).stdout
        self.assertIn("destructive:", plan)
        self.tool("schema", "apply", "RenamedNote", code=USAGE)
        self.assertIn("VERSIONS = 3", self.tool("describe", "NOTES").stdout)
        self.tool("schema", "apply", "RenamedNote", "--yes")
        self.assertIn("VERSIONS = 1", self.tool("describe", "NOTES").stdout)
        self.tool("migrate", "RenamedNote", code=USAGE)
        self.assertIn("f:AUTHOR", self.tool("scan", "NOTES").stdout)
        self.assertRegex(self.tool("migrate", "RenamedNote", "--yes").stdout, r"written +2")
        self.assertNotIn("f:AUTHOR", self.tool("scan", "NOTES").stdout)
        self.assertEqual([row["writer"] for row in self.rows("RenamedNote")], ["ann", "bob"])


class WithoutDatabase(CommandTest):
    def test_a_key_is_encoded_and_decoded(self):
        key = self.tool("key", "Thing", "ann", "7").stdout.strip()
        self.assertRegex(key, r"^\d_ann\\x00-99992$")
        self.assertEqual(self.tool("key", "Thing", "--decode", key).stdout, "owner,number\nann,7\n")
        self.tool("key", "Thing", "--decode", "9" + key[1:], code=BAD_DATA)
        self.assertIn("owner, number", self.tool("key", "Thing", "ann", code=USAGE).stderr)

    def test_advise_flags_a_serial_key_and_passes_its_salted_form(self):
        sample = "item,cents\n" + sales(1, 4000)
        plain = self.tool("advise", "Sale", stdin=sample, code=NEEDS_ATTENTION).stdout
        self.assertRegex(plain, r"HOT SPOT.*\n  Keys rise.*salt\(16, c.id\)")
        salted = self.tool("advise", "SaltedSale", "--regions", "4", stdin=sample).stdout
        self.assertIn("Well spread", salted)
        self.assertIn('To even out the rows: splits({"2", "4", "6"})', salted)

    def test_advise_is_not_misled_by_the_order_of_an_export(self):
        self.tool("import", "SaltedSale", stdin="item,cents\n" + sales(1, 1000))
        exported = self.tool("export", "SaltedSale").stdout
        self.assertIn("Well spread", self.tool("advise", "SaltedSale", stdin=exported).stdout)

    def test_reading_creates_no_folder(self):
        self.tool("scan", "Contact", code=UNREACHABLE)
        self.assertIn("FAILED open the store", self.tool("doctor", code=UNREACHABLE).stdout)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_every_help_has_an_example(self):
        def commands_under(*words, program):
            text = self.tool(*words, "--help", program=program).stdout
            self.assertRegex(text, rf"Example:\n  \S+ {' '.join(words)}")
            listed = re.findall(r"^  (\w+) ", text.partition("Commands:")[2].split("\n\n")[0], re.M)
            return len(listed) + sum(commands_under(*words, w, program=program) for w in listed)

        self.assertEqual(commands_under(program=TOOL), 23)
        self.assertEqual(commands_under(program=STOCK), 7)

    def test_bad_usage_says_what_there_is(self):
        self.assertIn("Contact, Thing", self.tool("count", "Nobody", code=USAGE).stderr)
        self.tool("schema", "apply", "Contact")
        self.assertIn("Contact, Thing", self.tool("scan", "Contacts", code=NOT_FOUND).stderr)
        self.tool("scan", "Contact", "--limit", "-1", code=USAGE)
        self.url = ""
        self.assertIn("HBDAO_URL", self.tool("tables", code=USAGE).stderr)


if __name__ == "__main__":
    unittest.main()
