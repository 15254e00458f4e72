#include <hbdao/embedded/row_editor.hpp>
#include <hbdao/store/table_rules.hpp>

#include "contract/contract.hpp"

#include <chrono>

namespace hbdao::test {
namespace {

using namespace std::chrono_literals;
using embedded::wall_clock;
using testing::ElementsAre;
using testing::IsEmpty;

void create_expiring(const StoreClient& client) {
  client.create({{"long", 24h}, "ever", {"brief", 1h}}, {"m"}).value();
}

TEST_P(StoreContract, ExplicitTimestampIsKeptExactly) {
  const auto client = scratch_table();
  const auto key = own_key();
  const std::int64_t future = wall_clock() + hour;
  client.write(key, {{"a", "zero", "1", 0}, {"a", "now", "1"}, {"b", "future", "1", future}});
  client.run(key, guarded({"b", "future", "1"},
                          {{"a", "past", "1", 7}, {"a", "last", "1", max_put_timestamp}}));
  EXPECT_EQ(client.timestamp(key, "a", "zero"), 0);
  EXPECT_EQ(client.timestamp(key, "a", "past"), 7);
  EXPECT_EQ(client.timestamp(key, "b", "future"), future);
  EXPECT_EQ(client.timestamp(key, "a", "last"), max_put_timestamp);
  EXPECT_LT(client.timestamp(key, "a", "now"), future);
  client.write(key, {{"a", "later", "1"}});
  EXPECT_EQ(client.get(key).cells.size(), 6U);
}

TEST_P(StoreContract, TimestampOutOfRangeIsRefused) {
  const auto client = scratch_table();
  const auto key = own_key();
  for (const Change& change : {Change{"a", "x", "1", -1}, removal("a", "x", -1),
                               Change{"a", "x", "1", max_put_timestamp + 1}}) {
    EXPECT_THAT(client.attempt(key, changing({{"a", "y", "1"}, change})),
                FailsWith(Errc::invalid_argument, "timestamp"));
  }
  EXPECT_THAT(client.values(key), IsEmpty());
}

TEST_P(StoreContract, PutReplacesACellOfItsOwnTimestampAndHidesBehindANewerOne) {
  const auto client = scratch_table();
  const auto key = own_key();
  const std::int64_t future = wall_clock() + hour;
  client.write(key, {{"a", "x", "first", future}});
  client.write(key, {{"a", "x", "same", future}});
  EXPECT_TRUE(client.run(key, changing({{"a", "x", "older", future - 1}})).applied);
  EXPECT_EQ(client.values(key)["a:x"], "same");
  client.write(key, {{"a", "x", "now"}});
  EXPECT_EQ(client.values(key)["a:x"], traits().coarse_timestamps ? "same" : "now");
}

TEST_P(StoreContract, RapidIncrementsRunIntoTheFutureWhereOnlyALaterTimestampReachesThem) {
  const auto client = scratch_table();
  const auto key = own_key();
  // The head start keeps the clock from catching up, however slow the machine is.
  const std::int64_t start = wall_clock() + hour;
  client.write(key, {{"a", "n", counter(0), start}});
  std::vector<RowOp> ops(500, {client.table, key, Increment{"a", "n", 1}});
  client.execute_or_throw(ops);
  const std::int64_t ahead = client.timestamp(key, "a", "n");
  EXPECT_EQ(ahead, start + 500);

  if (traits().coarse_timestamps) {
    client.write(key, {{"a", "n", counter(0)}});
    client.write(key, {removal("a", "n")});
    EXPECT_EQ(client.values(key), (Values{{"a:n", counter(500)}}));
  }
  client.write(key, {{"a", "n", counter(7), ahead + 1}});
  EXPECT_EQ(client.run(key, Increment{"a", "n", 1}).total, 8);

  // The same put lifts a counter over the tombstone that would swallow its increments.
  client.write(key, {removal("a", "n", ahead + 2)});
  EXPECT_THAT(client.values(key), IsEmpty());
  client.write(key, {{"a", "n", counter(0), ahead + 3}});
  client.run(key, Increment{"a", "n", 1});
  EXPECT_EQ(client.run(key, Increment{"a", "n", 1}).total, 2);
}

TEST_P(StoreContract, PutsOfOneMutationShareATimestamp) {
  const auto client = scratch_table();
  const auto key = own_key();
  client.write(key, {{"a", "x", "1"}, {"b", "x", "1"}});
  EXPECT_EQ(client.timestamp(key, "a", "x"), client.timestamp(key, "b", "x"));
  client.write(key, {{"a", "guard", "1", wall_clock() + hour}});
  client.run(key, guarded({"a", "guard", "1"}, {{"a", "x", "2"}, {"b", "y", "2"}}));
  EXPECT_EQ(client.timestamp(key, "a", "x"), client.timestamp(key, "b", "y"));
}

TEST_P(StoreContract, FamiliesTellTheirTimesToLiveWhichAddingAgainLeavesAlone) {
  const auto client = unused_table();
  client.create({{"b", 90s}, "c", {"b", 90s}}).value();
  for (const FamilySpec& family : {FamilySpec("a", max_ttl), {"b", 5s}, {"c", 5s}, {"d", 1h}}) {
    client.call(&Store::add_family, client.table, family).value();
  }
  EXPECT_THAT(client.families(), ElementsAre(FamilySpec("a", max_ttl), FamilySpec("b", 90s),
                                             FamilySpec("c"), FamilySpec("d", 1h)));
  const std::int64_t old = wall_clock() - 2 * hour;
  client.write("r", {{"a", "x", "1", old}, {"c", "x", "1", old}, {"d", "x", "1", old}});
  EXPECT_EQ(client.values("r"), (Values{{"a:x", "1"}, {"c:x", "1"}}));
}

TEST_P(StoreContract, TimeToLiveMustBeInRangeAndUnambiguous) {
  const auto invalid = FailsWith(Errc::invalid_argument, "to live");
  const auto client = scratch_table();
  for (const FamilySpec& family : {FamilySpec("a", -1s), FamilySpec("a", max_ttl + 1s)}) {
    EXPECT_THAT(unused_table().create({family}), invalid);
    EXPECT_THAT(client.call(&Store::add_family, client.table, family), invalid);
  }
  EXPECT_THAT(unused_table().create({{"a", 1h}, "a"}),
              FailsWith(Errc::invalid_argument, "given twice"));
}

TEST_P(StoreContract, ExpiredCellsAreInvisibleToReads) {
  const auto client = shared_table("expiring", create_expiring);
  const std::int64_t old = wall_clock() - hour - 1000;
  const Keys keys{own_key() + "1", own_key() + "2", own_key() + "3"};
  client.write(keys[0], {{"brief", "old", "1", old},
                         {"brief", "young", "1", old + hour / 2},
                         {"ever", "x", "1", 0},
                         {"long", "x", "1", old}});
  client.write(keys[1], {{"brief", "x", "1", old}});
  client.write(keys[2], {{"brief", "x", "1"}});
  const Values alive{{"brief:young", "1"}, {"ever:x", "1"}, {"long:x", "1"}};
  EXPECT_EQ(client.values(keys[0]), alive);
  EXPECT_THAT(client.values(keys[1]), IsEmpty());
  const KeyRange range{keys[0], keys[2] + '\0'};
  EXPECT_EQ(values_of(client.scan_all({range}).at(0)), alive);
  EXPECT_THAT(client.keys({.range = range, .max_rows = 1}), ElementsAre(keys[0], keys[2]));
  EXPECT_THAT(client.keys({range, Direction::backward}), ElementsAre(keys[2], keys[0]));
  expect_count(client, {range}, 2);
}

TEST_P(StoreContract, ExpiredCellsAreInvisibleToGuardsAndIncrements) {
  const auto client = shared_table("expiring", create_expiring);
  const auto key = own_key();
  const std::int64_t old = wall_clock() - 2 * hour;
  client.write(key, {{"brief", "x", "1", old}, {"brief", "n", counter(40), old}});
  for (const auto test : {Guard::Test::equal, Guard::Test::at_least}) {
    EXPECT_FALSE(client.run(key, guarded({"brief", "x", "1", test}, {{"ever", "x", "1"}})).applied);
  }
  EXPECT_EQ(client.run(key, Increment{"brief", "n", 2, Guard{"brief", "x", ""}}).total, 2);
  EXPECT_EQ(client.run(key, Increment{"brief", "x", 3}).total, 3);
  EXPECT_EQ(client.values(key), (Values{{"brief:n", counter(2)}, {"brief:x", counter(3)}}));
}

}  // namespace
}  // namespace hbdao::test
