#include "contract/contract.hpp"

#include <algorithm>
#include <chrono>

namespace hbdao::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class StoreVersions : public StoreContract {
 public:
  /// `a` keeps one version, `h` three, `l` a thousand, and `t` three for an hour.
  static StoreClient table() {
    return shared_table("versions", [](const StoreClient& client) {
      client.create({"a", keeping("h", 3), keeping("l", 1'000), keeping({"t", 1h}, 3)}).value();
    });
  }
};

/// Such as `h:x@20=value`.
Keys texts(const Row& row) {
  Keys all;
  for (const Cell& cell : row.cells) {
    all.push_back(std::string(cell.family) + ':' + std::string(cell.qualifier) + '@' +
                  std::to_string(cell.timestamp) + '=' + std::string(cell.value));
  }
  return all;
}

Keys history(const StoreClient& client, std::string_view key, std::int32_t count = all_versions) {
  return texts(client.run(key, Get{.versions = count}).found);
}

KeyRange all_under(const std::string& prefix) { return {prefix + '/', prefix + '0'}; }

TEST_P(StoreContract, FamilyKeepsItsNewestVersionsAndReadsGiveAsManyAsAsked) {
  const auto client = StoreVersions::table();
  const auto key = own_key();
  for (const std::int64_t time : {20, 40, 10, 30, 5}) {
    client.write(key, {{"a", "x", "one", time}, {"h", "x", std::to_string(time), time}});
  }
  client.write(key, {{"h", "x", "again", 30}, {"h", "", "other", 1}});
  EXPECT_THAT(history(client, key),
              ElementsAre("a:x@40=one", "h:@1=other", "h:x@40=40", "h:x@30=again", "h:x@20=20"));
  EXPECT_THAT(history(client, key, 2),
              ElementsAre("a:x@40=one", "h:@1=other", "h:x@40=40", "h:x@30=again"));
  EXPECT_THAT(texts(client.get(key)), ElementsAre("a:x@40=one", "h:@1=other", "h:x@40=40"));
  client.write(key, {removal("h", "x", 30), removal("h", ""), removal("a", "x")});
  EXPECT_THAT(history(client, key), ElementsAre("h:x@40=40"));
}

TEST_P(StoreContract, OneMutationPutsSeveralVersionsAndDeletesOlderOnes) {
  const auto client = StoreVersions::table();
  const auto key = own_key();
  client.write(key, {{"l", "x", "b", 20}, {"l", "x", "c", 30}, {"l", "x", "a", 10}});
  const std::initializer_list<Change> changes{
      {"l", "x", "e", 50}, removal("l", "x", 20), {"l", "x", "d", 40}};
  EXPECT_FALSE(client.run(key, guarded({"l", "x", "b"}, changes)).applied);
  EXPECT_THAT(history(client, key), ElementsAre("l:x@30=c", "l:x@20=b", "l:x@10=a"));
  EXPECT_TRUE(client.run(key, guarded({"l", "x", "c"}, changes)).applied);
  EXPECT_THAT(history(client, key), ElementsAre("l:x@50=e", "l:x@40=d", "l:x@30=c"));
  client.write(key, {{"l", "x", "f", 45}, {"l", "x", "g", 60}, removal("l", "x", 40)});
  EXPECT_THAT(history(client, key), ElementsAre("l:x@60=g", "l:x@50=e", "l:x@45=f"));
}

TEST_P(StoreContract, EachVersionExpiresByItself) {
  const auto client = StoreVersions::table();
  const auto key = own_key();
  client.write(key, {{"t", "x", "new"}});
  const std::int64_t now = client.timestamp(key, "t", "x");
  client.write(key, {{"t", "x", "alive", now - hour / 2}, {"t", "x", "expired", now - 2 * hour}});
  EXPECT_THAT(history(client, key),
              ElementsAre(testing::EndsWith("=new"), testing::EndsWith("=alive")));
}

TEST_P(StoreContract, ScanSeesOnlyTheVersionsInItsTimeRange) {
  const auto client = StoreVersions::table();
  const auto key = own_key();
  client.write(key + "/1", {{"h", "x", "a", 10}, {"h", "x", "b", 20}, {"h", "x", "c", 30}});
  client.write(key + "/2", {{"a", "y", "d", 30}});
  const auto seen = [&](std::int32_t versions, TimeRange time, Direction direction = {}) {
    std::vector<Keys> rows;
    for (const Row& row : client.scan_all({.range = all_under(key),
                                           .direction = direction,
                                           .versions = versions,
                                           .time = time})) {
      rows.push_back(texts(row));
    }
    return rows;
  };
  EXPECT_THAT(seen(2, {}), ElementsAre(Keys{"h:x@30=c", "h:x@20=b"}, Keys{"a:y@30=d"}));
  EXPECT_THAT(seen(1, {0, 30}), ElementsAre(Keys{"h:x@20=b"}));
  EXPECT_THAT(seen(all_versions, {20, 31}, Direction::backward),
              ElementsAre(Keys{"a:y@30=d"}, Keys{"h:x@30=c", "h:x@20=b"}));
  EXPECT_THAT(seen(1, {20, 20}), IsEmpty());
  EXPECT_THAT(seen(1, {.begin = 31}), IsEmpty());
  expect_count(client, {.range = all_under(key), .time = {0, 30}}, 1U);
}

TEST_P(StoreContract, FilterTestsTheNewestVersionAndProjectionKeepsThemAll) {
  const auto client = StoreVersions::table();
  const auto key = own_key();
  client.write(key + "/1", {{"a", "k", "", 1}, {"h", "x", "old", 10}, {"h", "x", "new", 20}});
  client.write(key + "/2", {{"a", "k", "", 1}, {"h", "x", "new", 10}, {"h", "x", "old", 20}});
  const std::vector<ColumnName> columns{{"h", "x"}};
  const Filter is_new{.kind = Filter::Kind::column, .column = columns[0], .operand = "new"};
  Selection selection{
      .range = all_under(key), .columns = columns, .filter = &is_new, .versions = 3};
  const auto rows = client.scan_all(selection);
  ASSERT_EQ(rows.size(), traits().remote ? 1U : 2U);
  EXPECT_THAT(texts(rows[0]), testing::IsSupersetOf({"h:x@20=new", "h:x@10=old"}));
  selection.time = {0, 20};
  EXPECT_EQ(client.keys(selection).back(), key + "/2");
}

TEST_P(StoreContract, VersionsBeyondTheSizeOfOneReplyComeWholeAndInOrder) {
  const auto client = StoreVersions::table();
  const auto key = own_key();
  const auto value_at = [](std::int64_t time) { return counter(time) + std::string(20'000, 'v'); };
  for (std::int64_t time = 1; time <= 300; time += 50) {
    Mutation mutation;
    for (std::int64_t at = time; at < time + 50; ++at) {
      mutation.put("l", "x", value_at(at), at);
    }
    client.run(key + "/2", mutation);
  }
  for (const char* row : {"/1", "/2", "/3"}) {
    client.write(key + row, {{"h", "x", "before", 1}, {"l", "y", "after", 1}});
  }
  Keys expected{"h:x@1=before"};
  for (std::int64_t time = 300; time > 20; --time) {
    expected.push_back("l:x@" + std::to_string(time) + '=' + value_at(time));
  }
  expected.emplace_back("l:y@1=after");
  EXPECT_TRUE(history(client, key + "/2", 280) == expected);
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    const auto rows =
        client.scan_all({.range = all_under(key), .direction = direction, .versions = 280});
    ASSERT_EQ(rows.size(), 3U);
    EXPECT_TRUE(texts(rows[1]) == expected);
  }
}

TEST_P(StoreContract, ReadOfNoVersionsOrOfAnImpossibleTimeIsRefused) {
  const auto client = StoreVersions::table();
  const auto invalid = [](const char* text) { return FailsWith(Errc::invalid_argument, text); };
  EXPECT_THAT(client.attempt("r", Get{.versions = 0}), invalid("no versions"));
  EXPECT_THAT(client.call(&Store::scan, Scan{.table = client.table, .versions = -1}),
              invalid("no versions"));
  for (const TimeRange time : {TimeRange{-1, 5}, TimeRange{6, 5}}) {
    EXPECT_THAT(client.call(&Store::scan, Scan{.table = client.table, .time = time}),
                invalid("time range"));
  }
}

TEST_P(StoreContract, GetOfColumnsGivesJustThose) {
  const auto client = StoreVersions::table();
  const auto key = own_key();
  client.write(key, {{"a", "", "1", 1}, {"a", "x", "2", 1}, {"a", "xx", "3", 1}});
  client.write(key, {{"h", "x", "4", 1}, {"h", "x", "5", 2}, {"h", "xx", "6", 1}});
  const Keys families{"a", "h"};
  const auto get = [&](std::vector<ColumnName> columns, std::int32_t versions = 1) {
    return texts(client.run(key, Get{families, versions, columns}).found);
  };
  EXPECT_THAT(get({{"h", "x"}, {"a", "xx"}, {"h", "gap"}, {"a", ""}, {"h", "x"}}, 2),
              ElementsAre("a:@1=1", "a:xx@1=3", "h:x@2=5", "h:x@1=4"));
  EXPECT_THAT(get({{"h", "x"}}), ElementsAre("h:x@2=5"));
  EXPECT_THAT(get({{"h", "z"}}), IsEmpty());
  const std::vector<ColumnName> stray{{"nope", "x"}};
  EXPECT_THAT(client.attempt(key, Get{.columns = stray}), FailsWith(Errc::family_missing, "nope"));
  EXPECT_THAT(client.attempt(key, Get{families, 1, stray}),
              FailsWith(Errc::invalid_argument, "outside"));
}

// A step whose time grew with the square of the columns would run into the deadline.
TEST_P(StoreContract, RowOfAHundredThousandColumnsIsWrittenReadAndErased) {
  const auto client = StoreVersions::table();
  const auto key = own_key();
  constexpr std::size_t count = 100'000;
  Mutation puts;
  Mutation deletes;
  for (std::size_t i = count; i-- > 0;) {
    const std::string_view qualifier = puts.keep(std::to_string(count + i));
    puts.put("a", qualifier, "v", 1);
    deletes.remove("a", qualifier, 1);
  }
  client.run(key, puts);
  for (const Row& row : {client.get(key), client.scan_all({.range = {key, key + '\0'}}).at(0)}) {
    EXPECT_EQ(row.cells.size(), count);
    EXPECT_TRUE(std::ranges::is_sorted(row.cells, {}, &Cell::qualifier));
  }
  const std::vector<ColumnName> one{{"a", "154321"}};
  EXPECT_THAT(texts(client.run(key, Get{.columns = one}).found), ElementsAre("a:154321@1=v"));
  client.run(key, deletes);
  EXPECT_EQ(client.get(key).cells.size(), 0U);
}

}  // namespace
}  // namespace hbdao::test
