#include <hbdao/embedded/memory_store.hpp>

#include "contract/store_client.hpp"
#include "support/results.hpp"

#include <gtest/gtest.h>

namespace hbdao::test {
namespace {

using testing::IsEmpty;

template <Stamping Mode>
class Stamps : public testing::Test {
 protected:
  Stamps() { client.create({"f"}).value(); }

  std::int64_t now = 1000;
  StoreClient client{std::make_shared<MemoryStore>(
                         MemoryStore::Settings{.stamping = Mode, .clock = [this] { return now; }}),
                     "t"};
};

using IncreasingStamps = Stamps<Stamping::increasing>;
using HBaseStamps = Stamps<Stamping::like_hbase>;

TEST_F(IncreasingStamps, RiseWithinARowWhileTheClockStandsOrStepsBack) {
  client.write("r", {{"f", "a", "1"}});
  client.write("r", {{"f", "b", "2"}});
  now = 500;
  client.run("r", Increment{"f", "c", 1});
  client.write("other", {{"f", "a", "1"}});
  EXPECT_EQ(client.timestamp("r", "f", "a"), 1000);
  EXPECT_EQ(client.timestamp("r", "f", "b"), 1001);
  EXPECT_EQ(client.timestamp("r", "f", "c"), 1002);
  EXPECT_EQ(client.timestamp("other", "f", "a"), 500);
  EXPECT_FALSE(client.store->traits().coarse_timestamps);
}

TEST_F(IncreasingStamps, AnErasedRowLeavesNothingForAScanToStepOver) {
  client.write("a", {{"f", "q", "1"}});
  client.write("b", {{"f", "q", "1"}});
  client.write("b", {removal("f", "q", 5000)});
  client.write("c", {removal("f", "never written")});
  EXPECT_FALSE(client.call(&Store::scan, Scan{.table = "t", .max_rows = 1}).value().rest);
}

TEST_F(HBaseStamps, ADeleteHidesPutsUntilTheClockPassesIt) {
  client.write("r", {removal("f", "a")});
  client.write("r", {{"f", "a", "hidden"}});
  EXPECT_THAT(client.values("r"), IsEmpty());
  EXPECT_THAT(client.keys(), IsEmpty());
  now = 1001;
  EXPECT_THAT(client.values("r"), IsEmpty());
  client.write("r", {{"f", "a", "seen"}});
  EXPECT_EQ(client.values("r"), (Values{{"f:a", "seen"}}));
  EXPECT_TRUE(client.store->traits().coarse_timestamps);
}

TEST_F(HBaseStamps, AGuardedPutIsAsNewAsTheTestedCellButItsDeletesAreNot) {
  client.write("r", {{"f", "a", "1"}, {"f", "b", "1"}});
  now = 900;
  client.run("r", guarded({"f", "a", "1"}, {{"f", "c", "2"}, removal("f", "b")}));
  EXPECT_EQ(client.timestamp("r", "f", "c"), 1000);
  EXPECT_EQ(client.timestamp("r", "f", "b"), 1000);
}

TEST_F(HBaseStamps, IncrementsRunAheadOfTheClock) {
  for (int i = 0; i < 5; ++i) {
    client.run("r", Increment{"f", "n", 1});
  }
  client.write("r", {{"f", "a", "1"}});
  EXPECT_EQ(client.timestamp("r", "f", "n"), 1004);
  EXPECT_EQ(client.timestamp("r", "f", "a"), 1000);
}

}  // namespace
}  // namespace hbdao::test
