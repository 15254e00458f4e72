#include "contract/contract.hpp"

#include <chrono>
#include <limits>

namespace hbdao::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;

TEST_P(StoreContract, MissingRowHasNoCells) {
  EXPECT_THAT(scratch_table().get(own_key()).cells, IsEmpty());
}

TEST_P(StoreContract, CellsComeSortedBytewiseByFamilyThenQualifier) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"b", "a", "7"}, {"a", "\xFF", "5"}, {"a", "Z", "3"}, {"a", "", "1"}});
  client.write(key, {{"ab", "", "6"}, {"a", "z", "4"}, {"a", "\0"s, "2"}});
  const Row row = client.get(key);
  std::string order;
  for (const Cell& cell : row.cells) {
    order += cell.value;
  }
  EXPECT_EQ(order, "1234567");
  EXPECT_EQ(row.key, key);
  EXPECT_EQ(row.find("ab", ""), &row.cells.at(5));
  EXPECT_EQ(row.find("a", "b"), nullptr);
}

TEST_P(StoreContract, PutReplacesItsColumnsAndKeepsTheOthers) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "x", "old"}, {"a", "y", "kept"}});
  EXPECT_TRUE(client.run(key, changing({{"a", "x", "new"}, {"b", "x", ""}})).applied);
  EXPECT_EQ(client.values(key), (Values{{"a:x", "new"}, {"a:y", "kept"}, {"b:x", ""}}));
  EXPECT_EQ(client.get(key).cells.size(), 3U);
}

TEST_P(StoreContract, LastOfManyQuickPutsWins) {
  const auto client = scratch_table();
  for (int i = 0; i < 50; ++i) {
    client.write(own_key(), {{"a", "x", std::to_string(i)}});
  }
  EXPECT_EQ(client.values(own_key()), (Values{{"a:x", "49"}}));
}

TEST_P(StoreContract, GetReadsOnlyTheNamedFamilies) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "x", "1"}, {"b", "x", "2"}});
  EXPECT_EQ(client.values(key, {"b"}), (Values{{"b:x", "2"}}));
  EXPECT_EQ(client.values(key, {"b", "ab", "a"}), (Values{{"a:x", "1"}, {"b:x", "2"}}));
  EXPECT_THAT(client.values(key, {"ab"}), IsEmpty());
}

TEST_P(StoreContract, RowKeepsItsBytesAfterTheStoreMovesOn) {
  const auto client = scratch_table();
  const std::string value(5000, 'v');
  client.write(own_key(), {{"a", "x", value}});
  const Row row = client.get(own_key());
  client.write(own_key(), {{"a", "x", std::string(5000, 'w')}});
  EXPECT_NE(client.values(own_key()), values_of(row));
  EXPECT_EQ(row.key, own_key());
  EXPECT_EQ(values_of(row), (Values{{"a:x", value}}));
}

TEST_P(StoreContract, TimestampsAreMillisecondsSince1970) {
  const auto client = scratch_table();
  const auto now = [] {
    return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  };
  const auto before = now();
  client.write(own_key(), {{"a", "x", "1"}, {"b", "y", "2"}});
  const auto stamp = client.timestamp(own_key(), "a", "x");
  EXPECT_GE(stamp, before);
  EXPECT_LE(stamp, now());
  EXPECT_EQ(client.timestamp(own_key(), "b", "y"), stamp);
}

TEST_P(StoreContract, KeysQualifiersAndValuesAreBinary) {
  const auto client = scratch_table();
  const Keys keys{"\0"s, "\0\0"s, "\xFF", "\xFF\xFF\0"s, "g", "g\0"s, "f\xFF", ",", "p,,1"};
  std::string every_byte;
  for (int byte = 0; byte < 256; ++byte) {
    every_byte += static_cast<char>(byte);
  }
  for (const std::string& key : keys) {
    client.write(key, {{"a", every_byte, every_byte + key}});
  }
  for (const std::string& key : keys) {
    EXPECT_EQ(client.values(key), (Values{{"a:" + every_byte, every_byte + key}}));
  }
}

TEST_P(StoreContract, GuardNeedsExactlyItsValueAndEmptyMeansMissingOrEmpty) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "full", "abc"}, {"a", "empty", ""}, {"a", "gone", "abc"}});
  client.write(key, {removal("a", "gone")});
  int attempt = 0;
  const auto passes = [&](std::string_view family, std::string_view qualifier, std::string value) {
    const auto mark = std::to_string(++attempt);
    const Guard guard{family, qualifier, std::move(value)};
    const bool applied = client.run(key, guarded(guard, {{"b", "mark", mark}})).applied;
    EXPECT_EQ(client.values(key)["b:mark"] == mark, applied);
    return applied;
  };
  EXPECT_TRUE(passes("a", "full", "abc"));
  for (const auto& other : {"ab"s, "abcd"s, "abc\0"s, "abb"s, "abd"s, ""s}) {
    EXPECT_FALSE(passes("a", "full", other)) << other;
  }
  for (const auto* blank : {"empty", "gone", "never"}) {
    EXPECT_TRUE(passes("a", blank, "")) << blank;
    EXPECT_FALSE(passes("a", blank, "abc")) << blank;
  }
  EXPECT_TRUE(passes("ab", "full", ""));
}

TEST_P(StoreContract, GuardOnAMissingRowCreatesItOnce) {
  const auto client = scratch_table();
  const auto key = own_key();
  EXPECT_FALSE(client.run(key, guarded({"a", "x", "0"}, {{"a", "x", "0"}})).applied);
  EXPECT_THAT(client.values(key), IsEmpty());
  EXPECT_TRUE(client.run(key, guarded({"a", "x", ""}, {{"a", "x", "1"}})).applied);
  EXPECT_FALSE(client.run(key, guarded({"a", "x", ""}, {{"a", "x", "2"}})).applied);
  EXPECT_EQ(client.values(key), (Values{{"a:x", "1"}}));
}

TEST_P(StoreContract, GuardCoversPutsAndDeletesAlike) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "x", "1"}, {"a", "y", "1"}, {"b", "z", "1"}});
  const Values before = client.values(key);
  const auto stamp = client.timestamp(key, "b", "z");
  const auto mixed = [&](const char* expected) {
    return guarded({"a", "x", expected}, {removal("b", "z", stamp), {"a", "x", "2"}});
  };
  const auto deletes = [&](const char* expected) {
    return guarded({"a", "x", expected}, {removal("a", "x"), removal("a", "y")});
  };
  EXPECT_FALSE(client.run(key, mixed("0")).applied);
  EXPECT_FALSE(client.run(key, deletes("0")).applied);
  EXPECT_EQ(client.values(key), before);
  EXPECT_TRUE(client.run(key, mixed("1")).applied);
  EXPECT_EQ(client.values(key), (Values{{"a:x", "2"}, {"a:y", "1"}}));
  EXPECT_TRUE(client.run(key, deletes("2")).applied);
  EXPECT_THAT(client.values(key), IsEmpty());
}

TEST_P(StoreContract, UnknownFamilyFailsTheWholeOperation) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "x", "1"}});
  const Keys families{"a", "nope"};
  const std::vector<StoreClient::Request> requests{
      Get{families},
      Increment{"nope", "n", 1},
      changing({{"a", "x", "2"}, {"nope", "x", "2"}}),
      changing({removal("a", "x"), {"nope", "x", "2"}}),
      changing({{"a", "x", "2"}, removal("nope", "x")}),
      guarded({"nope", "x", ""}, {{"a", "x", "2"}}),
      guarded({"a", "x", "1"}, {removal("a", "x"), {"nope", "x", "2"}})};
  for (const auto& request : requests) {
    SCOPED_TRACE(&request - requests.data());
    EXPECT_THAT(client.attempt(key, request), FailsWith(Errc::family_missing, "nope"));
    EXPECT_EQ(client.values(key), (Values{{"a:x", "1"}}));
  }
}

TEST_P(StoreContract, DeleteCoversEveryVersionOfOneColumn) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "x", "1"}, {"a", "xy", "1"}, {"a", "", "1"}, {"b", "x", "1"}});
  outlast_deletes();
  client.write(key, {{"a", "x", "2"}});
  client.write(key, {removal("a", "x"), removal("a", ""), {"a", "z", "3"}});
  EXPECT_EQ(client.values(key), (Values{{"a:xy", "1"}, {"a:z", "3"}, {"b:x", "1"}}));
}

TEST_P(StoreContract, StampedDeleteReachesItsTimestampAndNoFurther) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "x", "1"}, {"a", "y", "1"}});
  const auto stamp = client.timestamp(key, "a", "x");
  client.write(key, {removal("a", "x", stamp - 1), removal("a", "y", stamp)});
  EXPECT_EQ(client.values(key), (Values{{"a:x", "1"}}));

  outlast_deletes();
  client.write(key, {{"a", "x", "2"}, {"a", "y", "2"}});
  client.write(key, {removal("a", "x", stamp), removal("a", "y", stamp)});
  EXPECT_EQ(client.values(key), (Values{{"a:x", "2"}, {"a:y", "2"}}));
}

TEST_P(StoreContract, RowWithoutCellsDoesNotExistAndCanComeBack) {
  const auto client = scratch_table();
  const auto key = own_key();
  const Selection only{.range = {key, key + '\0'}};
  EXPECT_TRUE(client.run(key, changing({removal("a", "never")})).applied);
  EXPECT_THAT(client.keys(only), IsEmpty());
  for (int round = 0; round < 20; ++round) {
    client.write(key, {{"a", "x", "1"}});
    ASSERT_THAT(client.keys(only), ElementsAre(key));
    client.write(key, {removal("a", "x", client.timestamp(key, "a", "x"))});
    ASSERT_THAT(client.values(key), IsEmpty());
    ASSERT_THAT(client.keys(only), IsEmpty());
    outlast_deletes();
  }
  expect_count(client, only, 0U);
}

TEST_P(StoreContract, DeleteHidesLaterWritesOnlyWithCoarseTimestamps) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "x", "1"}});
  const auto future = client.timestamp(key, "a", "x") + hour;
  client.write(key, {removal("a", "x", future), removal("a", "y", future),
                     removal("a", "n", future), removal("a", "z", 1)});
  client.write(key, {removal("a", "x", 1)});
  client.write(key, {{"a", "x", "2"}, {"a", "z", "2"}});
  EXPECT_TRUE(client.run(key, guarded({"a", "y", ""}, {{"a", "y", "2"}})).applied);
  EXPECT_EQ(client.run(key, Increment{"a", "n", 5}).total, 5);
  const auto total = client.run(key, Increment{"a", "n", 5}).total;
  if (traits().coarse_timestamps) {
    EXPECT_EQ(total, 5);
    EXPECT_EQ(client.values(key), (Values{{"a:z", "2"}}));
  } else {
    EXPECT_EQ(total, 10);
    EXPECT_EQ(client.values(key),
              (Values{{"a:n", counter(10)}, {"a:x", "2"}, {"a:y", "2"}, {"a:z", "2"}}));
  }
}

TEST_P(StoreContract, IncrementAddsToEightBigEndianBytes) {
  const auto client = scratch_table();
  const auto key = own_key();
  constexpr auto largest = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(client.run(key, Increment{"a", "n", 258}).total, 258);
  EXPECT_EQ(client.values(key), (Values{{"a:n", "\0\0\0\0\0\0\1\2"s}}));
  EXPECT_EQ(client.run(key, Increment{"a", "n", -260}).total, -2);
  EXPECT_EQ(client.run(key, Increment{"a", "n", 0}).total, -2);
  EXPECT_EQ(client.run(key, Increment{"a", "zero", 0}).total, 0);
  client.write(key, {{"b", "n", counter(largest)}});
  EXPECT_EQ(client.run(key, Increment{"b", "n", 1}).total, -largest - 1);
  EXPECT_EQ(client.values(key),
            (Values{{"a:n", counter(-2)}, {"a:zero", counter(0)}, {"b:n", counter(-largest - 1)}}));
}

TEST_P(StoreContract, IncrementOfAnotherWidthIsABadCell) {
  const auto client = scratch_table();
  for (const std::string value : {"", "1234", "123456789"}) {
    client.write(own_key(), {{"a", "n", value}});
    EXPECT_THAT(client.attempt(own_key(), Increment{"a", "n", 1}), FailsWith(Errc::bad_cell, ""));
    EXPECT_EQ(client.values(own_key()), (Values{{"a:n", value}}));
  }
}

TEST_P(StoreContract, CounterThatRanAheadOfTheClockYieldsToGuardedPutsAndStampedDeletes) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.run(key, Increment{"a", "n", 1});
  const auto first = client.timestamp(key, "a", "n");
  std::vector<RowOp> ops(1000, {client.table, key, Increment{"a", "n", 1}});
  client.execute_or_throw(ops);
  const auto last = client.timestamp(key, "a", "n");
  EXPECT_GE(last, first + 1000);

  EXPECT_TRUE(client.run(key, guarded({"a", "n", counter(1001)}, {{"a", "n", "put"}})).applied);
  EXPECT_EQ(client.values(key), (Values{{"a:n", "put"}}));
  EXPECT_GE(client.timestamp(key, "a", "n"), last);
  client.write(key, {removal("a", "n", client.timestamp(key, "a", "n"))});
  EXPECT_THAT(client.values(key), IsEmpty());
}

TEST_P(StoreContract, EachOperationOfABatchHasItsOwnOutcome) {
  const auto client = scratch_table();
  const auto other =
      shared_table("other", [](const StoreClient& made) { made.create({"z"}).value(); });
  const auto absent = unused_table();
  Keys keys;
  for (const char first : std::string_view("abchijklqrs")) {
    keys.push_back(own_key({&first, 1}));
    client.write(keys.back(), {{"a", "x", keys.back()}});
  }
  const std::string& table = client.table;
  std::vector<RowOp> ops{
      {table, keys[0], changing({{"a", "x", "new"}})},
      {table, keys[1], changing({{"nope", "x", "new"}})},
      {table, keys[2], Get{}},
      {absent.table, keys[2], Get{}},
      {table, keys[3], guarded({"a", "x", "wrong"}, {{"a", "x", "new"}})},
      {table, keys[4], Increment{"a", "x", 1}},
      {table, keys[5], Increment{"a", "n", 7}},
      {table, keys[6], changing({{"a", "x", std::string(max_cell_bytes, 'v')}})},
      {table, keys[7], guarded({"a", "x", keys[7]}, {removal("a", "x"), {"b", "x", "new"}})},
      {table, "", Get{}},
      {other.table, keys[0], changing({{"z", "x", "new"}})},
      {table, keys[8], changing({removal("a", "x")})},
      {table, keys[9], Get{}}};
  client.execute(ops);

  std::vector<Errc> codes;
  std::string applied;
  for (const RowOp& op : ops) {
    codes.push_back(outcome_of(op).error().code());
    applied += op.applied ? 'y' : '-';
  }
  using enum Errc;
  EXPECT_THAT(codes, ElementsAre(none, family_missing, none, table_missing, none, bad_cell, none,
                                 invalid_argument, none, invalid_argument, none, none, none));
  EXPECT_EQ(applied, "y-----y-y-yy-");
  EXPECT_EQ(values_of(ops[2].found), (Values{{"a:x", keys[2]}}));
  EXPECT_EQ(ops[6].total, 7);
  EXPECT_EQ(values_of(ops[12].found), (Values{{"a:x", keys[9]}}));
  EXPECT_EQ(client.values(keys[0]), (Values{{"a:x", "new"}}));
  EXPECT_EQ(other.values(keys[0]), (Values{{"z:x", "new"}}));
  EXPECT_EQ(client.values(keys[7]), (Values{{"b:x", "new"}}));
  EXPECT_THAT(client.values(keys[8]), IsEmpty());
  for (const std::size_t untouched : {1U, 3U, 4U, 6U}) {
    EXPECT_EQ(client.values(keys[untouched]), (Values{{"a:x", keys[untouched]}}));
  }
}

TEST_P(StoreContract, LargeBatchKeepsEachOutcomeWithItsOperation) {
  const auto client = scratch_table();
  client.execute({});
  Keys keys;
  for (int i = 0; i < 6000; ++i) {
    keys.push_back(own_key(std::string(1, "ahq"[i % 3])) + std::to_string(i));
  }
  std::vector<RowOp> writes;
  std::vector<RowOp> reads;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    Mutation put = changing({{"a", "x", keys[i]}});
    if (i % 5 < 2) {
      put.guard = Guard{"a", "x", i % 5 == 0 ? "wrong" : ""};
    }
    writes.push_back({client.table, keys[i], std::move(put)});
    reads.push_back({client.table, keys[i], Get{}});
  }
  client.execute_or_throw(writes);
  client.execute_or_throw(reads);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    ASSERT_EQ(writes[i].applied, i % 5 != 0) << i;
    ASSERT_EQ(values_of(reads[i].found), (i % 5 != 0 ? Values{{"a:x", keys[i]}} : Values{}));
  }
}

TEST_P(StoreContract, RowKeyHasOneByteAtLeastAndTheLimitAtMost) {
  const auto client = scratch_table();
  std::string key = own_key();
  key.resize(max_row_key_bytes, '\xFF');
  client.write(key, {{"a", "x", "1"}});
  EXPECT_EQ(client.values(key), (Values{{"a:x", "1"}}));
  for (const auto& request : std::vector<StoreClient::Request>{Get{}, Increment{"a", "n", 1},
                                                               changing({{"a", "x", "1"}})}) {
    EXPECT_THAT(client.attempt("", request), FailsWith(Errc::invalid_argument, "empty"));
    EXPECT_THAT(client.attempt(key + "x", request), FailsWith(Errc::invalid_argument, "too long"));
  }
}

TEST_P(StoreContract, MutationIsNeitherEmptyNorPastTheSizeLimits) {
  const auto client = scratch_table();
  const auto key = own_key();
  std::string value(max_cell_bytes - key.size() - 26, 'v');
  Mutation huge;
  const std::string_view qualifiers = "abcdefghijklm";
  for (const char& qualifier : qualifiers) {
    huge.put("a", {&qualifier, 1}, value);
  }
  EXPECT_THAT(client.attempt(key, std::move(huge)),
              FailsWith(Errc::invalid_argument, "row is too large"));
  EXPECT_THAT(client.attempt(key, Mutation{}), FailsWith(Errc::invalid_argument, "no column"));
  EXPECT_THAT(client.attempt(key, changing({{"b", "y", "1"}, {"a", "x", value + "v"}})),
              FailsWith(Errc::invalid_argument, "cell is too large"));
  client.write(key, {{"a", "x", value}});
  EXPECT_TRUE(client.values(key) == (Values{{"a:x", value}}));
}

}  // namespace
}  // namespace hbdao::test
