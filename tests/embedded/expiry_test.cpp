#include <hbdao/embedded/memory_store.hpp>

#include "contract/store_client.hpp"
#include "support/results.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>

namespace hbdao::test {
namespace {

using namespace std::chrono_literals;
using testing::IsEmpty;

class MemoryExpiry : public testing::TestWithParam<Stamping> {
 protected:
  MemoryExpiry() {
    client.create({"ever"}).value();
    client.call(&Store::add_family, client.table, FamilySpec("f", 10s)).value();
    other.create({"f"}).value();
  }

  void write_elsewhere(int times) const {
    for (int i = 0; i < times; ++i) {
      other.write("r", {{"f", "q", "1"}});
    }
  }

  std::int64_t now = 1000;
  StoreClient client{
      std::make_shared<MemoryStore>(MemoryStore::Settings{GetParam(), [this] { return now; }}),
      "t"};
  StoreClient other{client.store, "other"};
};

TEST_P(MemoryExpiry, CellsOfOneMutationGoTogetherJustAfterTheirTimeToLive) {
  client.write("r", {{"f", "a", "1"}, {"f", "b", "1"}});
  now = 11'000;
  write_elsewhere(100);
  EXPECT_EQ(client.get("r").cells.size(), 2U);
  now = 11'001;
  EXPECT_THAT(client.values("r"), IsEmpty());
}

TEST_P(MemoryExpiry, HotRowExpiresOnTimeUnlessStampedAsByHBase) {
  for (int i = 0; i <= 300; ++i) {
    client.run("r", Increment{"f", "n", 1});
  }
  now = GetParam() == Stamping::like_hbase ? 11'300 : 11'000;
  EXPECT_EQ(client.get("r").cells.size(), 1U);
  ++now;
  EXPECT_THAT(client.values("r"), IsEmpty());
}

TEST_P(MemoryExpiry, WritesToAnotherTableFreeExpiredCellsAndTombstones) {
  client.write("mixed", {{"f", "q", "1"}, {"ever", "q", "1"}});
  std::vector<std::weak_ptr<const void>> blocks{client.get("mixed").storage};
  for (int i = 0; i < 1000; ++i) {
    client.write("r" + std::to_string(i), {{"f", "q", "1"}});
    blocks.push_back(client.get("r" + std::to_string(i)).storage);
  }
  client.write("tombstone", {removal("f", "q")});
  const auto freed = [&blocks] {
    return std::ranges::count_if(blocks, [](const auto& block) { return block.expired(); });
  };
  write_elsewhere(400);
  EXPECT_EQ(freed(), 0);
  now = 11'001;
  write_elsewhere(400);
  EXPECT_EQ(freed(), 1001);
  EXPECT_EQ(client.values("mixed"), (Values{{"ever:q", "1"}}));
  EXPECT_FALSE(client.call(&Store::scan, Scan{.table = "t", .max_rows = 1}).value().rest);
}

TEST_P(MemoryExpiry, AlteredTimeToLiveDecidesWhenOlderVersionsAreFreed) {
  client.alter(keeping({"f", 100s}, 2)).value();
  client.write("r", {{"f", "q", "old", 1000}, {"f", "q", "new", 50'000}});
  const std::weak_ptr<const void> block = client.get("r").storage;
  now = 30'000;
  write_elsewhere(100);
  EXPECT_FALSE(block.expired());
  client.alter(keeping({"f", 20s}, 2)).value();
  write_elsewhere(100);
  EXPECT_TRUE(block.expired());
  EXPECT_EQ(client.values("r"), (Values{{"f:q", "new"}}));
}

TEST_P(MemoryExpiry, DroppedTableIsFreedAndSweptNoMore) {
  client.write("r", {{"f", "q", "1"}});
  const std::weak_ptr<const void> block = client.get("r").storage;
  client.call(&Store::drop_table, client.table).value();
  now = 11'001;
  write_elsewhere(100);
  EXPECT_TRUE(block.expired());
}

INSTANTIATE_TEST_SUITE_P(, MemoryExpiry,
                         testing::Values(Stamping::increasing, Stamping::like_hbase));

}  // namespace
}  // namespace hbdao::test
