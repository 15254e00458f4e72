"""import: failures, rejects, and running it again."""

import re
import signal
import subprocess
import unittest

from harness import BAD_DATA, INTERRUPTED, USAGE, CommandTest, sales

HEADER = "item,cents\n"


class Import(CommandTest):
    def load(self, rows, *options, entity="Sale", code=0):
        return self.tool("import", entity, *options, stdin=HEADER + rows, code=code).stderr

    def cents(self, entity="Sale"):
        return sorted(row["cents"] for row in self.rows(entity, "--columns", "cents"))

    def test_a_failure_says_what_is_stored_and_the_mended_file_adds_the_rest(self):
        message = self.load(sales(1, 10_200) + "pen,x\n", code=BAD_DATA)
        self.assertIn("stdin:10202: column 2 (cents)", message)
        self.assertIn("Stored 10,000 rows (lines 2 to 10001). No later line", message)
        self.assertEqual(self.count("Sale"), 10_000)
        self.assertIn("Stored 300 rows.\nPassed over 10,000 rows", self.load(sales(1, 10_300)))
        self.assertEqual(self.cents(), list(range(1, 10_301)))

    def test_the_same_file_again_adds_nothing_and_undoes_nothing(self):
        for entity in "Sale", "SaltedSale":
            twins = "pen,1\npen,1\nink,2\npen,1\n"
            self.load(twins, entity=entity)
            [ink] = self.rows(entity, "--where", "cents == 2")
            self.tool("put", entity, f"id={ink['id']}", "cents=3")
            self.tool("import", entity, stdin="Cents;Item\r\n1;pen\r\n1;pen\r\n2;ink\r\n1;pen\r\n")
            self.assertEqual(self.cents(entity), [1, 1, 1, 3])
            self.load(twins, "--anew", entity=entity)
            self.assertEqual(self.cents(entity), [1, 1, 1, 1, 1, 1, 2, 3])

    def test_another_file_that_shares_a_row_is_stored_whole(self):
        self.load(sales(1, 10))
        self.load(sales(1, 1) + sales(11, 19))
        self.assertEqual(self.cents(), [1, *range(1, 20)])

    def test_a_file_much_like_an_earlier_one_needs_the_users_word(self):
        self.load(sales(1, 5))
        edited = sales(1, 2) + "item 3,33\n" + sales(4, 6)
        self.assertIn("has 4 of the first 5 rows", self.load(edited, code=USAGE))
        self.assertEqual(self.count("Sale"), 5)
        for options in ["--resume"], []:
            said = self.load(edited, *options)
            self.assertEqual("1 row took the place" in said, bool(options))
            self.assertEqual(self.cents(), [1, 2, 4, 5, 6, 33])

    def test_rejects_keep_their_text_and_the_mended_file_adds_only_them(self):
        bad = '"a\r\nb",x\n'
        message = self.load(bad + sales(2, 3) + "c\n", "--rejects", "bad.csv", code=BAD_DATA)
        self.assertRegex(message, r"(?s)stdin:2: column 2.*stdin:6: column 2.*Refused 2 rows")
        self.assertEqual((self.folder / "bad.csv").read_bytes().decode(), HEADER + bad + "c\n")
        self.load(sales(1, 4))
        self.assertEqual(self.cents(), [1, 2, 3, 4])

    def test_mended_rows_at_the_top_do_not_hide_the_earlier_import(self):
        self.load("a,x\n" * 9 + sales(10, 20), "--rejects", "bad.csv", code=BAD_DATA)
        self.load(sales(1, 20))
        self.assertEqual(self.cents(), list(range(1, 21)))
        failure = self.load(sales(1, 10_000) + "a,x\n", "--resume", code=BAD_DATA)
        self.assertIn("Passed over 20 rows", failure)

    def test_a_stray_quotation_mark_rejects_only_its_row(self):
        self.load('a,1\n5" disk,2\nb,3\n', "--rejects", "bad.csv", code=BAD_DATA)
        self.assertEqual(self.cents(), [1, 3])
        self.assertEqual((self.folder / "bad.csv").read_text(), HEADER + '5" disk,2\n')

    def test_rejects_import_again_with_the_same_encoding(self):
        encoded = ["import", "Sale", "--encoding", "WINDOWS-1252"]
        self.tool(*encoded, "--rejects", "bad", stdin=b"item,cents\ncaf\xe9,x\n", code=BAD_DATA)
        self.tool(*encoded, stdin=(self.folder / "bad").read_bytes().replace(b",x", b",2"))
        self.assertEqual(self.rows("Sale")[0]["item"], "café")

    def test_rejects_never_overwrite_the_input(self):
        (self.folder / "in.csv").write_text(HEADER + "a,1\n")
        self.tool("import", "Sale", "in.csv", "--rejects", "./in.csv", code=USAGE)
        self.assertEqual((self.folder / "in.csv").read_text(), HEADER + "a,1\n")

    def test_a_dry_run_lists_every_fault_and_opens_no_database(self):
        message = self.load("a,x\nb,1\nc,y\n", "--dry-run", code=BAD_DATA)
        self.assertRegex(message, r"(?s)stdin:2:.*stdin:4:.*1 row would be stored")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_drawn_ids_pass_over_those_of_the_file_and_the_table(self):
        self.load("first,1\n")
        [first] = self.rows("Sale")
        content = f"id,item,cents\n,a,3\n{first['id'][:-1]}2,b,2\n"
        self.tool("import", "Sale", stdin=content)
        self.assertEqual([row["cents"] for row in self.rows("Sale")], [1, 2, 3])

    def test_a_row_that_the_database_refuses_is_named_and_the_others_are_stored(self):
        huge = "x" * (10 << 20)
        message = self.load(f"a,1\n{huge},2\n", code=BAD_DATA)
        self.assertRegex(message, r"(?s)stdin:3: cell is too large.*Stored 1 row \(line 2\)")
        self.assertEqual(self.cents(), [1])

    def test_unique_values_hold_and_versions_do_not_stop_a_second_run(self):
        self.tool("import", "Login", stdin="user,email\nann,a@x\n")
        content = "user,email\nann,a@x\nbob,b@x\ncat,a@x\n"
        for _ in range(2):
            done = self.tool("import", "Login", "--rejects", "bad", stdin=content, code=BAD_DATA)
            self.assertIn("stdin:4:", done.stderr)
            self.assertEqual([row["user"] for row in self.rows("Login")], ["ann", "bob"])

    def test_rows_of_a_table_in_use_are_replaced_as_put_does(self):
        for author in "ann", "bob":
            self.tool("import", "IndexedNote", stdin=f"id,author\n1,{author}\n")
        self.assertRegex(self.tool("index", "check", "IndexedNote").stdout, r"entries +1\n")

    def stopped_by(self, number):
        process = self.start("import", "Sale", stdin=subprocess.PIPE, stderr=subprocess.PIPE)
        # A pipe holds less than a batch, so by now the first one is on its way.
        process.stdin.write((HEADER + sales(1, 29_000) + "cut sho").encode())
        process.stdin.flush()
        process.send_signal(number)
        return process.wait(), process.stderr.read().decode()

    def test_ctrl_c_says_what_is_stored(self):
        code, message = self.stopped_by(signal.SIGINT)
        self.assertEqual(code, INTERRUPTED, message)
        stored = int(re.search(r"Stored ([\d,]+) rows", message)[1].replace(",", ""))
        self.assertEqual(self.cents(), list(range(1, stored + 1)))

    def test_after_a_kill_the_next_run_duplicates_nothing(self):
        self.stopped_by(signal.SIGKILL)
        self.assertGreater(self.count("Sale"), 0)
        self.load(sales(1, 29_000))
        self.assertEqual(self.cents(), list(range(1, 29_001)))


if __name__ == "__main__":
    unittest.main()
