#include "dao/fixture.hpp"

#include <list>
#include <numeric>
#include <ranges>

#include "entities.dao.hpp"

namespace hbdao::test {
namespace {

using namespace std::string_literals;
using testing::Each;
using testing::SizeIs;

void count_up(Note& note) { ++note.count; }

class Calls : public SharedDatabaseTest {
 protected:
  void SetUp() override { use<Note, Item>({"T_NOTE", "T_ITEM", "T_ITEM.index.by_name"}); }

  [[nodiscard]] Note stored(const std::string& key) const { return notes.get(key).value().value(); }

  static constexpr auto c = columns<Note>;
  NoteDao notes{db};
  ItemDao items{db};
};
HBDAO_ON_EVERY_STORE(Calls);

TEST_P(Calls, MissingRow) {
  EXPECT_EQ(notes.get("a").value(), std::nullopt);
  EXPECT_FALSE(notes.exists("a").value());
  EXPECT_FALSE(notes.erase("a").value());
  EXPECT_THAT(notes.update("a", count_up), FailsWith(Errc::not_found, "row=a"));
  EXPECT_THAT(notes.update_if("a", c.count == 0, count_up), FailsWith(Errc::not_found, "row=a"));
  EXPECT_THAT(raw.dump("T_NOTE"), IsEmpty());
}

TEST_P(Calls, InsertRefusesATakenKeyAndPutReplacesIt) {
  notes.insert({"a", "first", 1, "tag"}).value();
  EXPECT_THAT(notes.insert({"a", "second"}), FailsWith(Errc::already_exists, "row=a"));
  EXPECT_EQ(stored("a"), (Note{"a", "first", 1, "tag"}));
  notes.put({"a", "third"}).value();
  EXPECT_EQ(stored("a"), (Note{"a", "third"}));
  EXPECT_TRUE(notes.exists("a").value());
  EXPECT_TRUE(notes.erase("a").value());
  EXPECT_THAT(raw.dump("T_NOTE"), IsEmpty());
}

TEST_P(Calls, StringKeyIsTheRowKey) {
  const Strings keys{"\0"s, "\0\1"s, "a", "a\0"s, "a b", "航", "\xFF\xFF"};
  for (const std::string& key : keys) {
    notes.insert({key}).value();
    EXPECT_FALSE(raw.read("T_NOTE", key).empty());
  }
  EXPECT_EQ(ids(notes.query().all().value()), keys);
  EXPECT_EQ(NoteDao::key_of({"k", "text"}), "k");
}

TEST_P(Calls, IntegerKeysKeepTheirOrder) {
  const std::vector<std::int64_t> keys{INT64_MIN, -10, -9, -1, 0, 9, 10, INT64_MAX};
  for (const std::int64_t key : keys) {
    items.insert({key}).value();
  }
  EXPECT_EQ(ids(items.query().all().value()), keys);
  EXPECT_THAT(values(items.exists_all(keys)), Each(true));
}

TEST_P(Calls, UpdateWritesOnlyWhatChanged) {
  raw.write("T_NOTE", "a", {{"baseinfo:COUNT", "007"}});
  const auto tag = [](Note& note) { note.tag = "t"; };
  EXPECT_EQ(notes.update("a", tag).value(), (Note{"a", "", 7, "t"}));
  const Cells after = raw.read("T_NOTE", "a");
  EXPECT_EQ(without_marker(after), (Cells{{"baseinfo:COUNT", "007"}, {"d:TAG", "t"}}));
  notes.update("a", tag).value();
  EXPECT_EQ(raw.read("T_NOTE", "a"), after);
}

TEST_P(Calls, UpdateIfActsOnlyWhileTheConditionHolds) {
  notes.put({"a"}).value();
  EXPECT_EQ(notes.update_if("a", c.count == 0, count_up).value(), (Note{"a", "", 1}));
  EXPECT_EQ(notes.update_if("a", c.count == 0, count_up).value(), std::nullopt);
  EXPECT_EQ(notes.update_if("a", {}, count_up).value(), (Note{"a", "", 2}));
}

TEST_P(Calls, UpdateThatFailsLeavesTheRowAsItWas) {
  notes.put({"ours"}).value();
  raw.write("T_NOTE", "theirs", {{"baseinfo:TEXT", "t"}});
  const Table before = raw.dump("T_NOTE");
  for (const char* key : {"ours", "theirs"}) {
    EXPECT_THAT(notes.update(key, [](Note& note) { note = {"b", "moved"}; }),
                FailsWith(Errc::invalid_argument, "update changed the key"));
    const auto give_up = [](Note& note) {
      note.count = 1;
      throw std::logic_error("no");
    };
    EXPECT_THROW((void)notes.update(key, give_up), std::logic_error);
    EXPECT_THROW((void)notes.update_all({key, "missing"}, give_up), std::logic_error);
  }
  EXPECT_EQ(raw.dump("T_NOTE"), before);
}

TEST_P(Calls, UpdateStartsAgainAfterItsCallbackWritesTheRow) {
  notes.put({"a"}).value();
  Strings seen;
  const auto change = [&](Note& note) {
    seen.push_back(note.text);
    ++note.count;
    if (seen.size() == 1) {
      note.tag = "forgotten";
      notes.put({"a", "between", 10}).value();
    }
  };
  EXPECT_EQ(notes.update("a", change).value(), (Note{"a", "between", 11}));
  EXPECT_THAT(seen, ElementsAre("", "between"));
  EXPECT_EQ(stored("a"), (Note{"a", "between", 11}));
}

TEST_P(Calls, UpdateDoesNotReviveARowErasedMeanwhile) {
  items.put({1, "ours"}).value();
  raw.write("T_ITEM", "00000000000000000002", {{"baseinfo:NAME", "theirs"}});
  const auto change = [&](Item& item) {
    item.name = "revived";
    EXPECT_TRUE(items.erase(item.id).value());
  };
  EXPECT_THAT(codes(items.update_all({1, 2}, change)), Each(Errc::not_found));
  EXPECT_THAT(raw.dump("T_ITEM"), IsEmpty());
  EXPECT_THAT(raw.dump("T_ITEM.index.by_name"), IsEmpty());
}

TEST_P(Calls, UpdateThatAlwaysConflictsEndsAtTheDeadline) {
  const NoteDao hasty{raw.open({.deadline = std::chrono::milliseconds(300)})};
  notes.put({"a"}).value();
  const auto rival = [&](Note& note) {
    note.text = "never";
    notes.update("a", count_up).value();
  };
  EXPECT_THAT(hasty.update("a", rival).error().code(),
              testing::AnyOf(Errc::conflict, Errc::deadline_exceeded, Errc::outcome_unknown));
  EXPECT_EQ(stored("a").text, "");
}

TEST_P(Calls, ThreadsLoseNoUpdateAndOneWinsEachRace) {
  notes.put({"shared"}).value();
  std::atomic<int> inserted = 0;
  std::atomic<int> erased = 0;
  at_once(4, [&](std::size_t /*thread*/) {
    for (int i = 0; i < 50; ++i) {
      notes.update("shared", count_up).value();
      inserted += notes.insert({std::to_string(i)}) ? 1 : 0;
    }
  });
  at_once(4, [&](std::size_t /*thread*/) {
    for (int i = 0; i < 50; ++i) {
      erased += notes.erase(std::to_string(i)).value() ? 1 : 0;
    }
  });
  EXPECT_EQ(stored("shared").count, 200);
  EXPECT_EQ(inserted, 50);
  EXPECT_EQ(erased, 50);
}

TEST_P(Calls, OnlyEraseTouchesUnmappedColumnsAndFamilies) {
  raw.run(&Store::add_family, raw.prefix() + "T_NOTE", "other").value();
  const Cells theirs{{"baseinfo:EXTRA", "1"}, {"other:TEXT", "2"}};
  raw.write("T_NOTE", "a", theirs);
  notes.put({"a", "", 1, "t"}).value();
  notes.put({"a"}).value();
  notes.load({Note{"a"}}).value();
  EXPECT_EQ(notes.update("a", count_up).value(), (Note{"a", "", 1}));
  EXPECT_THAT(raw.read("T_NOTE", "a"), testing::IsSupersetOf(theirs));
  EXPECT_TRUE(notes.erase("a").value());
  EXPECT_THAT(raw.dump("T_NOTE"), IsEmpty());

  raw.write("T_NOTE", "b", {{"other:TEXT", "2"}});
  EXPECT_FALSE(notes.exists("b").value());
  EXPECT_FALSE(notes.erase("b").value());
  EXPECT_EQ(notes.query().count().value(), 0U);
  EXPECT_THAT(raw.dump("T_NOTE"), SizeIs(1));
}

TEST_P(Calls, RowsWithoutAMarkerAreLikeAnyOther) {
  for (const char* key : {"erase", "insert", "put", "update"}) {
    raw.write("T_NOTE", key, {{"d:TAG", "theirs"}});
  }
  EXPECT_EQ(notes.query().count().value(), 4U);
  EXPECT_TRUE(notes.erase("erase").value());
  EXPECT_THAT(notes.insert({"insert"}), FailsWith(Errc::already_exists, "row=insert"));
  notes.put({"put"}).value();
  notes.update("update", count_up).value();
  EXPECT_THAT(notes.query().all().value(), ElementsAre(Note{"insert", "", 0, "theirs"}, Note{"put"},
                                                       Note{"update", "", 1, "theirs"}));
  EXPECT_THAT(raw.dump("T_NOTE"), SizeIs(3));
}

TEST_P(Calls, LoneBlankMarkerIsNoRow) {
  for (const char* key : {"insert", "load", "put"}) {
    raw.write("T_NOTE", key, {{std::string(marker), "?AAAAAAAAAAA"}});
  }
  EXPECT_EQ(notes.get("put").value(), std::nullopt);
  EXPECT_FALSE(notes.erase("put").value());
  EXPECT_THAT(notes.update("put", count_up), FailsWith(Errc::not_found, ""));
  EXPECT_THAT(notes.query().all().value(), IsEmpty());
  EXPECT_EQ(notes.query().count().value(), 0U);
  notes.insert({"insert"}).value();
  notes.load({Note{"load"}}).value();
  notes.put({"put"}).value();
  EXPECT_THAT(ids(notes.query().all().value()), ElementsAre("insert", "load", "put"));
}

TEST_P(Calls, BatchesGiveEachInputItsOwnOutcomeInOrder) {
  using enum Errc;
  raw.write("T_NOTE", "bad", {{"baseinfo:COUNT", "?"}});
  EXPECT_THAT(codes(notes.insert_all({{"z"}, {""}, {"bad"}, {"a"}})),
              ElementsAre(none, invalid_argument, already_exists, none));
  const Strings keys{"z", "", "bad", "missing", "a"};
  const auto read = notes.get_all(keys);
  EXPECT_THAT(codes(read), ElementsAre(none, invalid_argument, bad_cell, none, none));
  EXPECT_EQ(read[0].value(), Note{"z"});
  EXPECT_EQ(read[3].value(), std::nullopt);
  EXPECT_EQ(read[4].value(), Note{"a"});
  EXPECT_THAT(codes(notes.update_all(keys, count_up)),
              ElementsAre(none, invalid_argument, bad_cell, not_found, none));
  EXPECT_THAT(values(notes.exists_all({"missing", "bad"})), ElementsAre(false, true));
  EXPECT_THAT(values(notes.erase_all({"missing", "bad", "z"})), ElementsAre(false, true, true));
  EXPECT_THAT(notes.query().all().value(), ElementsAre(Note{"a", "", 1}));
}

TEST_P(Calls, RepeatedKeysTakeEffectInOrder) {
  using enum Errc;
  EXPECT_THAT(codes(notes.insert_all({{"a", "1"}, {"b"}, {"a", "2"}})),
              ElementsAre(none, none, already_exists));
  EXPECT_EQ(stored("a").text, "1");
  EXPECT_THAT(codes(notes.put_all({{"a", "3", 0, "t"}, {"a", "4"}, {"b"}, {"b", "", 0, "u"}})),
              Each(none));
  EXPECT_THAT(values(notes.update_all({"a", "b", "a"}, count_up)),
              ElementsAre(Note{"a", "4", 1}, Note{"b", "", 1, "u"}, Note{"a", "4", 2}));
  EXPECT_THAT(values(notes.get_all({"a", "a"})), Each(Note{"a", "4", 2}));
  EXPECT_THAT(values(notes.erase_all({"a", "a"})), ElementsAre(true, false));
}

TEST_P(Calls, BatchesTakeAnyRange) {
  EXPECT_THAT(notes.put_all({}), IsEmpty());
  EXPECT_THAT(notes.get_all(Strings()), IsEmpty());
  std::list<Note> list{{"a", "kept"}, {"b"}};
  EXPECT_THAT(codes(notes.put_all(list)), ElementsAre(Errc::none, Errc::none));
  EXPECT_EQ(list.front().text, "kept");
  EXPECT_THAT(values(notes.exists_all(std::array{"b", "c"})), ElementsAre(true, false));
  const auto made = std::views::iota(1, 3) | std::views::transform([](int i) { return Item{i}; });
  EXPECT_THAT(codes(items.insert_all(made)), ElementsAre(Errc::none, Errc::none));
  EXPECT_THAT(values(items.erase_all(std::views::iota(0, 3))), ElementsAre(false, true, true));
}

TEST_P(Calls, BatchesRunBeyondOneRound) {
  std::vector<std::int64_t> keys(2'500);
  std::iota(keys.rbegin(), keys.rend(), -1'000);
  std::vector<Item> all;
  all.reserve(keys.size());
  for (const std::int64_t key : keys) {
    all.push_back({key, std::to_string(key)});
  }
  items.insert(all[1'000]).value();
  std::vector<Errc> expected(all.size(), Errc::none);
  expected[1'000] = Errc::already_exists;
  EXPECT_EQ(codes(items.insert_all(all)), expected);

  const auto rename = [](Item& item) { item.name += "!"; };
  std::ranges::for_each(all, rename);
  EXPECT_EQ(values(items.update_all(keys, rename)), all);
  EXPECT_TRUE(std::ranges::equal(values(items.get_all(keys)), all));
  EXPECT_THAT(raw.dump("T_ITEM.index.by_name"), SizeIs(all.size()));
  EXPECT_EQ(items.query().count().value(), all.size());
  for (const Result<Item>& item : items.query().batch_size(700).rows()) {
    ASSERT_EQ(item.value(), all.back());
    all.pop_back();
  }
  EXPECT_THAT(all, IsEmpty());
  EXPECT_THAT(values(items.erase_all(keys)), Each(true));
  EXPECT_THAT(raw.dump("T_ITEM.index.by_name"), IsEmpty());
}

TEST_P(Calls, KeysUpToTheLimitAreKeptWhole) {
  const std::string longest(max_row_key_bytes, 'k');
  notes.insert({longest}).value();
  EXPECT_TRUE(stored(longest).id == longest);
  EXPECT_THAT(notes.insert({longest + "k"}), FailsWith(Errc::invalid_argument, "limit=32000"));
  EXPECT_THAT(notes.get(longest + "k"), FailsWith(Errc::invalid_argument, "limit=32000"));
  EXPECT_THAT(notes.put({}), FailsWith(Errc::invalid_argument, "row key is empty"));

  items.put({1, "short"}).value();
  EXPECT_THAT(items.put({1, longest}), FailsWith(Errc::invalid_argument, "index=by_name"));
  EXPECT_THAT(items.query().using_index("by_name").all().value(), ElementsAre(Item{1, "short"}));
}

TEST_P(Calls, OversizedCellFailsAloneAndLosesNothing) {
  const std::string largest(max_cell_bytes - 24 - "abaseinfoTEXT"s.size(), 'v');
  notes.put({"b", "old", 0, "t"}).value();
  const auto outcomes = notes.put_all({{"a", largest}, {"b", largest + "v"}, {"c"}});
  EXPECT_THAT(codes(outcomes), ElementsAre(Errc::none, Errc::invalid_argument, Errc::none));
  EXPECT_EQ(outcomes[1].error().context("column"), "baseinfo:TEXT");
  EXPECT_THAT(notes.update("b", [&](Note& note) { note.text = largest + "v"; }),
              FailsWith(Errc::invalid_argument, "cell is too large"));
  EXPECT_TRUE(stored("a").text == largest);
  EXPECT_EQ(stored("b"), (Note{"b", "old", 0, "t"}));
  EXPECT_TRUE(notes.erase("a").value());
}

TEST_P(Calls, UncontendedRoundTrips) {
  const auto store = std::make_shared<WatchedStore>(raw);
  const NoteDao plain{raw.open({}, store)};
  const ItemDao indexed{raw.open({}, store)};
  const auto trips = [&](const auto& outcome) {
    (void)outcome.value();
    return store->trips();
  };
  const Strings guarded{"get T_NOTE", "commit T_NOTE"};
  EXPECT_EQ(trips(plain.insert({"a"})), guarded);
  EXPECT_EQ(trips(plain.put({"a"})), guarded);
  EXPECT_EQ(trips(plain.update("a", count_up)), guarded);
  EXPECT_THAT(trips(plain.update("a", [](Note& /*same*/) {})), ElementsAre("get T_NOTE"));
  EXPECT_THAT(trips(plain.get("a")), ElementsAre("get T_NOTE"));
  EXPECT_THAT(trips(plain.exists("a")), ElementsAre("get T_NOTE"));
  EXPECT_THAT(trips(plain.put({"a", "", 0, "no null"})), ElementsAre("put T_NOTE"));
  EXPECT_THAT(trips(plain.load({Note{"a"}, Note{"b"}})), ElementsAre("put T_NOTE"));
  EXPECT_EQ(trips(plain.erase("a")), guarded);
  EXPECT_EQ(trips(plain.insert_all({{"c"}, {"d"}, {"e"}}).back()), guarded);

  const std::string put_entry = "put T_ITEM.index.by_name";
  const std::string delete_entry = "delete T_ITEM.index.by_name";
  EXPECT_THAT(trips(indexed.insert({1, "a"})),
              ElementsAre("get T_ITEM", put_entry, "commit T_ITEM"));
  EXPECT_THAT(trips(indexed.put({1, "a"})), ElementsAre("get T_ITEM", "commit T_ITEM"));
  EXPECT_THAT(trips(indexed.put({1, "b"})),
              ElementsAre("get T_ITEM", put_entry, "commit T_ITEM", delete_entry));
  EXPECT_THAT(trips(indexed.erase(1)), ElementsAre("get T_ITEM", "commit T_ITEM", delete_entry));
  EXPECT_THAT(trips(indexed.load({Item{1}, Item{2}})), ElementsAre(put_entry, "put T_ITEM"));
}

// On HBase, a delete stamped "now" hides the puts of the same millisecond.
constexpr int rounds = 2'000;

TEST_P(Calls, InsertAfterEraseIsNeverLost) {
  int lost = 0;
  for (int round = 1; round <= rounds; ++round) {
    const Note note{"a", "text", round, "tag"};
    notes.erase("a").value();
    notes.insert(note).value();
    lost += notes.get("a").value() == note ? 0 : 1;
  }
  EXPECT_EQ(lost, 0);
}

TEST_P(Calls, ValueAfterNullIsNeverLost) {
  const std::vector<std::function<void(const Note&)>> writers{
      [&](const Note& note) { notes.put(note).value(); },
      [&](const Note& note) { notes.update(note.id, [&](Note& old) { old = note; }).value(); },
      [&](const Note& note) { notes.load({note}).value(); }};
  std::vector<int> lost(writers.size());
  at_once(writers.size(), [&](std::size_t way) {
    const std::string key = std::to_string(way);
    notes.insert({key, "", 0, "first"}).value();
    for (int round = 1; round <= rounds; ++round) {
      const Note note{key, "", round, std::to_string(round)};
      writers[way]({key});
      writers[way](note);
      lost[way] += stored(key) == note ? 0 : 1;
    }
  });
  EXPECT_THAT(lost, Each(0));
}

}  // namespace
}  // namespace hbdao::test
