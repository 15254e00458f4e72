#include "readings.hpp"

#include <string>
#include <vector>

namespace hbdao::test {
namespace {

using RowsRead = Readings;

TEST_P(RowsRead, AreOnlyThoseInTheKeyRanges) {
  const auto dao = fill(5'000);
  const auto expect_exact = [&](const Condition<Reading>& condition, std::size_t rows) {
    const auto query = dao.where(condition).require_range();
    EXPECT_EQ(cost_of_all(query, rows).rows, rows);
    EXPECT_EQ(cost_of_all(query.order_by(desc(c.sensor), desc(c.number)), rows).rows, rows);
  };
  expect_exact(c.sensor == 1, 100);
  expect_exact(c.sensor == 1 && c.number > 89, 10);
  expect_exact(c.sensor.between(19, 21), 300);
  expect_exact(c.sensor.between(19, 21) && c.number < 2, 6);
  expect_exact(c.sensor.in({3, 45}) && c.number.in({1, 2}), 4);
  expect_exact(c.sensor < 1 || (c.sensor == 40 && c.number != 5), 199);
  expect_exact(!(c.sensor >= 2), 200);
  expect_exact(c.sensor > 5 && c.sensor < 5, 0);
  EXPECT_EQ(cost_of_all(dao.query().limit(7), 7).rows, 7U);
}

TEST_P(RowsRead, AreTheSameForPageOneThousandAsForPageOne) {
  const auto dao = fill(5'010);
  const auto query = dao.query().order_by(desc(c.sensor), desc(c.number));
  std::string token = query.page(999 * 5).value().next;
  Page<Reading> page;
  const Traffic first = tables_.measure([&] { page = query.page(5).value(); });
  const Traffic late = tables_.measure([&] { page = query.page(5, token).value(); });
  EXPECT_EQ(page.rows.at(0).note, "note 14");
  token = page.previous;
  const Traffic back = tables_.measure([&] { page = query.page(5, token).value(); });
  EXPECT_EQ(page.rows.at(0).note, "note 19");
  for (const Traffic& traffic : {first, late, back}) {
    EXPECT_EQ(traffic.rows, 6U);
    EXPECT_EQ(traffic.scans, 1U);
  }

  PageCache cache(10);
  const auto cost_of_page = [&](std::size_t number) {
    const Traffic traffic =
        tables_.measure([&] { page = query.page_number(number, 5, cache).value(); });
    EXPECT_EQ(page.rows.at(0).note, "note " + std::to_string(5'014 - 5 * number));
    return traffic.rows;
  };
  EXPECT_GT(cost_of_page(1'000), 5'000U);
  EXPECT_EQ(cost_of_page(1'001), 6U);
  EXPECT_EQ(cost_of_page(999), 6U);
  EXPECT_GT(cost_of_page(900), 4'500U) << "the cache has room for the last ten boundaries only";
  EXPECT_EQ(cache.size(), 10U);
}

TEST_P(RowsRead, AreFewForBucketsIndexesAndPartitions) {
  constexpr auto e = columns<Event>;
  std::vector<Event> rows;
  rows.reserve(2'000);
  for (int i = 0; i < 2'000; ++i) {
    rows.push_back({i, i % 100});
  }
  const auto events = tables_.create<Event>();
  events.load(rows).value();
  EXPECT_EQ(cost_of_all(events.where(e.id == 7), 1).scans, 0U);
  EXPECT_EQ(cost_of_all(events.where(e.id.between(100, 399)).order_by(e.id), 300).rows, 300U);
  EXPECT_LE(cost_of_all(events.query().order_by(desc(e.id)).limit(20), 20).rows, 4 * 20U);
  EXPECT_EQ(cost_of_all(events.where(e.kind == 3), 20).rows, 2 * 20U);
  const auto share = events.query().partition(1, 4);
  const std::size_t size = share.count().value();
  EXPECT_NEAR(size, 500, 100);
  EXPECT_EQ(cost_of_all(share, size).rows, size);
}

INSTANTIATE_TEST_SUITE_P(Stores, RowsRead, every_backend(), backend_name);

using ServerWork = Readings;

TEST_P(ServerWork, FiltersRowsAndColumns) {
  const auto dao = fill(5'000);
  const auto expect_filtered = [&](const Condition<Reading>& condition, std::size_t rows) {
    EXPECT_EQ(cost_of_all(dao.where(condition), rows).rows, rows);
  };
  expect_filtered(c.level > 4'939, 9);
  expect_filtered(c.level < -5, 40);
  expect_filtered(c.level.between(9, 101), 83);
  expect_filtered(c.level.in({-1, 9, 10, 4'001}) || c.note == "note 7", 4);
  expect_filtered(c.level.is_null() && c.note.starts_with("note 4"), 111);
  expect_filtered(c.note.contains("e 499") && !c.note.contains("9."), 11);
  expect_filtered(c.note.icontains("TE 499"), 11);
  expect_filtered(c.note.contains("e 4.."), 0);

  // Beside the selected cells come a row's first one and its marker.
  EXPECT_EQ(cost_of_all(dao.where(c.level == 1), 1).cells, 4U);
  EXPECT_EQ(cost_of_all(dao.where(c.level == 1).select<int>(c.number), 1).cells, 2U);
  EXPECT_EQ(cost_of_all(dao.query().select<std::string>(c.unit), 5'000).cells, 3 * 5'000U);
}

TEST_P(ServerWork, CountsOnlyWhenThatIsExact) {
  const auto dao = fill(5'000);
  const auto high = dao.where(c.level > 949);
  EXPECT_EQ(cost_of_count(dao.query(), 5'000).rows, 0U);
  EXPECT_EQ(cost_of_count(high, 3'600).rows, 0U);
  EXPECT_EQ(cost_of_count(high.where(c.sensor.in({9, 10, 45}) && c.unit == "mm"), 180).rows, 0U);

  const Traffic unfiltered = cost_of_count(dao.where(c.level.any_bits(1)), 2'500);
  EXPECT_EQ(unfiltered.server_counts, 0U);
  EXPECT_EQ(unfiltered.cells, 2 * 5'000U);
  EXPECT_EQ(unfiltered.scans, 4U) << "one for each region";

  tables_.has_coprocessor = false;
  EXPECT_EQ(cost_of_count(high, 3'600).rows, 3'600U);
  tables_.has_coprocessor = true;

  // No filter judges this spelling of zero.
  tables_.raw().write("T_READING", "00000000000_00000000001", {{"baseinfo:LEVEL", "-0"}});
  EXPECT_EQ(cost_of_count(high, 3'600).rows, 3'601U);
  tables_.raw().write("T_READING", "00000000077_00000000000", {{"baseinfo:_", "?blank"}});
  EXPECT_GT(cost_of_count(dao.query(), 5'000).rows, 5'000U);
}

// A pattern that overflowed the server's stack, or took quadratic time, would fail these queries.
TEST_P(ServerWork, CopesWithCellsOfAMegabyte) {
  constexpr std::size_t megabyte = 1'000'000;
  const auto dao = tables_.create<Reading>();
  tables_.raw().write("T_READING", "00000000000_00000000000",
                      {{"baseinfo:LEVEL", std::string(megabyte, '0') + "77"},
                       {"baseinfo:NOTE", std::string(megabyte, 'k') + "é"}});
  std::vector<int> odd;
  for (int i = 1; i < 390; i += 2) {
    odd.push_back(i);
  }
  const auto matches = [&dao](const Condition<Reading>& condition) {
    return dao.where(condition).count().value() == 1;
  };
  EXPECT_TRUE(matches(c.level.between(-123'456'789, 987'654'321)));
  EXPECT_TRUE(matches(c.level.in(odd)));
  EXPECT_FALSE(matches(!c.level.in(odd)));
  for (const std::size_t size : {3, 560, 3'900, 500'000}) {
    EXPECT_TRUE(matches(c.note.contains(std::string(size, 'k') + "é")));
    EXPECT_FALSE(matches(c.note.contains("b" + std::string(size, 'k'))));
    EXPECT_FALSE(matches(c.note.contains(std::string(size, 'k') + "b")));
    EXPECT_TRUE(matches(c.note.icontains(std::string(size, 'K') + "É")));
    EXPECT_FALSE(matches(c.note.icontains(std::string(size, 'K') + "b")));
  }
  EXPECT_TRUE(matches(c.note.matches("^k+é$")));
}

INSTANTIATE_TEST_SUITE_P(Stores, ServerWork, testing::Values(Backend::hbase), backend_name);

}  // namespace
}  // namespace hbdao::test
