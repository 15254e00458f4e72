#include <hbdao/embedded/memory_store.hpp>
#include <hbdao/engine/query/lane_reader.hpp>
#include <hbdao/store/store_wrapper.hpp>

#include "draw.hpp"
#include "readings.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <string>
#include <vector>

namespace hbdao::test {
namespace {

using engine::extrapolate;
using Keys = std::vector<std::string>;

TEST(Extrapolate, CountsDigitsInTensAndOtherBytesAsTheyAre) {
  EXPECT_EQ(extrapolate("R0900", "R1750"), "R2600");
  EXPECT_EQ(extrapolate("R1750", "R0900"), "R0050");
  EXPECT_EQ(extrapolate("07_050", "07_900"), "08_750");
  EXPECT_EQ(extrapolate("a\x10\xF0", "a\x11\x80"), "a\x12\x10");
  EXPECT_EQ(extrapolate("R10", "R90"), std::nullopt);
}

/// Answers in any order, as a cluster does.
class Uneven : public StoreWrapper {
 public:
  explicit Uneven(Draw& draw) : StoreWrapper(std::make_shared<MemoryStore>()), draw_(draw) {}

  Task<Result<ScanBatch>> scan(Call& call, const Scan& scan) override {
    most_at_once = std::max(most_at_once, ++at_once);
    HBDAO_CO_AWAIT(call.pause_until(call.now() + std::chrono::microseconds(1 + draw_.below(99))));
    HBDAO_CO_LET(batch, StoreWrapper::scan(call, scan));
    --at_once;
    co_return std::move(batch);
  }

  std::size_t at_once = 0;
  std::size_t most_at_once = 0;

 private:
  Draw& draw_;
};

TEST(ParallelScan, GivesEachRowOnceAndInOrderWhateverTheKeys) {
  Draw draw(property_seed());
  for (const std::string& alphabet :
       Keys{"0123456789", "0123456789abcdef", "09_z", std::string("\x00\x01\x7F\x80\xFE\xFF", 6)}) {
    Uneven store(draw);
    Mailbox home{Instant{}};
    Call call(home, std::chrono::hours(1));
    const TableSpec table{"t", {"f"}};
    home.run(store.create_table(call, table)).value();
    const auto any_key = [&] {
      std::string key(1 + draw.below(7), ' ');
      std::ranges::generate(key, [&] { return draw.pick(alphabet); });
      return key;
    };
    std::set<std::string> keys;
    while (keys.size() < 600) {
      Mutation put;
      put.put("f", "q", "v");
      RowOp op{"t", *keys.insert(any_key()).first, put};
      home.run(engine::execute_one(store, call, op)).value();
    }

    for (int round = 0; round < 40; ++round) {
      const auto [low, high] = std::minmax({any_key(), any_key()});
      const KeyRange range{draw.one_in(3) ? "" : low, draw.one_in(3) ? "" : high};
      const Scan pattern{.table = "t",
                         .direction = round % 2 == 0 ? Direction::forward : Direction::backward};
      Keys expected(keys.lower_bound(range.begin),
                    range.end.empty() ? keys.end() : keys.lower_bound(range.end));
      if (pattern.direction == Direction::backward) {
        std::ranges::reverse(expected);
      }
      const bool stops_early = draw.one_in(4);
      expected.resize(expected.size() / (stops_early ? 2 : 1));

      engine::LaneReader reader(store, call, pattern, {.ranges = {range}},
                                {2, 2 + draw.below(30), true, true});
      Keys found;
      while (!stops_early || found.size() < expected.size()) {
        home.run(reader.refill()).value();
        if (!reader.has_row()) {
          break;
        }
        found.emplace_back(reader.take_row().key);
      }
      home.run(reader.close());
      ASSERT_EQ(found, expected) << "seed " << property_seed();
      ASSERT_EQ(store.at_once, 0U);
    }
    EXPECT_THAT(store.most_at_once, testing::AllOf(testing::Ge(2U), testing::Le(12U)));
  }
}

using StoreFiles = Readings;

// A server reads its files through the block encoding, unlike what it still has in memory.
TEST_P(StoreFiles, GiveEveryRowBothWaysThoughSomeSpanBlocks) {
  constexpr int rows = 12'000;
  const auto dao = fill(rows);
  const std::string large(200'000, 'u');
  for (int sensor = 0; sensor < rows / 100; sensor += 7) {
    dao.update({sensor, sensor % 100}, [&](Reading& reading) { reading.unit = large; }).value();
  }
  const std::string table = tables_.raw().prefix() + "T_READING";
  hbase_tool("admin flush " + table);
  const TableSpec spec = tables_.raw().run(&Store::describe, table).value();
  EXPECT_EQ(spec.families.at(0).attributes.at("DATA_BLOCK_ENCODING"), "ROW_INDEX_V1");

  const auto numbers_of = [&](const Query<Reading>& query) {
    std::vector<int> numbers;
    for (const Reading& reading : query.all().value()) {
      numbers.push_back(reading.sensor * 100 + reading.number);
      const bool is_large = reading.sensor % 7 == 0 && reading.number == reading.sensor % 100;
      EXPECT_TRUE(reading.unit == (is_large ? large : "mm"));
      EXPECT_EQ(reading.note, "note " + std::to_string(numbers.back()));
    }
    return numbers;
  };
  std::vector<int> expected(rows);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(numbers_of(dao.query()), expected);
  std::ranges::reverse(expected);
  EXPECT_EQ(numbers_of(dao.query().order_by(desc(c.sensor), desc(c.number))), expected);
  EXPECT_EQ(dao.get({7, 7}).value().value().note, "note 707");
  EXPECT_EQ(dao.get({7, 8}).value().value().note, "note 708");
}

INSTANTIATE_TEST_SUITE_P(Stores, StoreFiles, testing::Values(Backend::hbase, Backend::thrift),
                         backend_name);

using ReverseIndex = Readings;

TEST_P(ReverseIndex, FetchesNeighboursByOneScanAndTheRestByKey) {
  const auto memos = tables_.create<Memo>();
  std::vector<Memo> all;
  for (int id = 10; id <= 300; id += 10) {
    all.push_back({id, "by us"});
  }
  memos.load(all).value();
  const auto newest = memos.query().order_by(desc(columns<Memo>.id)).using_index("newest");
  std::vector<int> ids;
  const auto read_page = [&] {
    ids.clear();
    for (const Memo& memo : newest.page(5).value().rows) {
      ids.push_back(memo.id);
      EXPECT_EQ(memo.text, "by us");
    }
  };
  EXPECT_EQ(tables_.measure(read_page).scans, 2U);
  EXPECT_THAT(ids, testing::ElementsAre(300, 290, 280, 270, 260));

  // Another program adds rows without entries, and removes one that has an entry.
  for (const char* key : {"00000000251", "00000000252", "00000000275"}) {
    tables_.raw().write("T_MEMO", key, {{"baseinfo:TEXT", "by others"}});
  }
  Mutation removal;
  removal.remove("baseinfo", "TEXT", store_time);
  removal.remove("baseinfo", "_", store_time);
  tables_.raw().execute("T_MEMO", "00000000260", removal);
  read_page();
  EXPECT_THAT(ids, testing::ElementsAre(300, 290, 280, 270, 250));
}

INSTANTIATE_TEST_SUITE_P(Stores, ReverseIndex, every_backend(), backend_name);

}  // namespace
}  // namespace hbdao::test
