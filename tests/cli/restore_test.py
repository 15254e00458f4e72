"""Histories and counters through export and import, on each store."""

import json
import os
import unittest

from harness import BAD_DATA, USAGE, CommandTest, with_new_prefix

HISTORY = {"1000": "=first", "2000": 'sec"ond'}
ROW = {"id": 1, "author": "ann", "likes": 5, "title": 'sec"ond', "title@history": HISTORY}


class InAFolder(CommandTest):
    def load(self, row, *options, code=0):
        return self.tool("import", "Article", *options, stdin=json.dumps(row), code=code).stderr

    def titles(self):
        [row] = self.rows("Article", "--columns", "title,title@history")
        return list((row["title@history"] or {}).values())

    def test_a_history_comes_back_with_its_times(self):
        self.load(ROW | {"scores@history": {"7": [], "30": [1, 2]}})
        self.tool("put", "Article", "id=1", "title=third")
        [row] = self.rows("Article")
        self.assertEqual(list(row["title@history"].values()), [*HISTORY.values(), "third"])
        self.assertEqual(row["scores@history"], {"7": [], "30": [1, 2]})
        for form in "csv", "jsonl":
            exported = self.tool("export", "Article", "--format", form).bytes
            self.setUp()
            for _ in range(2):
                self.tool("import", "Article", stdin=exported)
                self.assertEqual(self.rows("Article"), [row])

    def test_the_files_value_ends_up_newest(self):
        self.load(ROW | {"title": "edited"})
        self.assertEqual(self.titles(), [*HISTORY.values(), "edited"])
        self.load(ROW)
        self.assertEqual(self.titles(), [*HISTORY.values(), "edited", ROW["title"]])
        self.tool("erase", "Article", "1")
        self.load(ROW)
        self.assertEqual(self.titles()[-1:], [ROW["title"]])

    def test_it_ends_up_newest_although_a_version_lies_in_the_future(self):
        self.load(ROW | {"title": "edited", "title@history": {str(10**15): "ahead"}})
        self.assertEqual(self.titles()[-1], "edited")

    def test_a_file_without_the_member_deletes_no_history(self):
        self.load(ROW)
        bare = {"id": 1, "author": "bob", "likes": 5}
        self.assertIn("has a history of it", self.load(bare, code=BAD_DATA))
        self.load(bare, "--keep-stored")
        self.assertEqual(self.titles(), list(HISTORY.values()))

    def test_a_version_that_is_not_utf_8_comes_back(self):
        history = {"1": ["0xfffe"], "2": '["0xff"]'}
        self.load(ROW | {"title": history["2"], "title@history": history})
        exported = self.tool("export", "Article", "--columns", "id,title,title@history").bytes
        self.setUp()
        self.tool("import", "Article", "--defaults", stdin=exported)
        self.assertEqual(self.rows("Article")[0]["title@history"], history)
        cells = self.tool("scan", "Article", "--raw", "--versions", "2").stdout
        self.assertIn(r"\xFF\xFE", cells)

    def test_a_counter_that_differs_is_refused_until_it_may_stay(self):
        self.load(ROW)
        stale = ROW | {"author": "bob", "likes": 3}
        both = f"{json.dumps(stale | {'id': 2})}\n{json.dumps(stale)}"
        refusal = self.tool("import", "Article", stdin=both, code=BAD_DATA).stderr
        self.assertIn("stdin:2: likes would be 3, but the stored row has 5", refusal)
        self.assertEqual([row["author"] for row in self.rows("Article")], ["ann"])
        self.tool("import", "Article", "--keep-stored", stdin=both)
        stored = [(row["author"], row["likes"]) for row in self.rows("Article")]
        self.assertEqual(stored, [("bob", 5), ("bob", 3)])

    def test_a_history_that_cannot_be_meant_is_refused(self):
        for history in {"monday": "a"}, {"-1": "a"}, {"1": None}, {"1": ["0xf"]}, ["a"]:
            refusal = self.load(ROW | {"title@history": history}, code=BAD_DATA)
            self.assertIn("milliseconds since 1970", refusal)
        self.assertIn("its history has", self.load(ROW | {"title": None}, code=BAD_DATA))
        self.tool("put", "Article", "id=1", "title@history={}", code=USAGE)
        self.assertEqual(self.count("Article"), 0)


class OnHBase(InAFolder):
    def setUp(self):
        super().setUp()
        self.url = with_new_prefix(os.environ["HBDAO_TEST_HBASE_URL"])


class ThroughThrift(InAFolder):
    def setUp(self):
        super().setUp()
        self.url = with_new_prefix(os.environ["HBDAO_TEST_THRIFT_URL"])


if __name__ == "__main__":
    unittest.main()
