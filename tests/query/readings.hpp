#pragma once

#include "reading.dao.hpp"
#include "support/results.hpp"
#include "tables.hpp"

#include <string>
#include <vector>

namespace hbdao::test {

/// A table in which row `i` has sensor `i / 100`, number `i % 100` and level `i - 50`.
/// Every tenth level is null.
class Readings : public testing::TestWithParam<Backend> {
 protected:
  static constexpr auto c = columns<Reading>;

  ReadingDao fill(int rows) {
    tables_.splits["T_READING"] = {"00000000001_00000000050", "00000000020", "00000000040"};
    std::vector<Reading> readings;
    readings.reserve(rows);
    for (int i = 0; i < rows; ++i) {
      const auto level = i % 10 == 0 ? std::nullopt : std::optional(i - 50);
      readings.push_back({i / 100, i % 100, level, "mm", "note " + std::to_string(i)});
    }
    auto dao = tables_.create<Reading>();
    dao.load(readings).value();
    return dao;
  }

  /// Checks how many rows the query gives.
  template <class T, class Out>
  Traffic cost_of_all(const Query<T, Out>& query, std::size_t rows) {
    return tables_.measure([&] { EXPECT_EQ(query.all().value().size(), rows); });
  }

  Traffic cost_of_count(const Query<Reading>& query, std::size_t rows) {
    return tables_.measure([&] { EXPECT_EQ(query.count().value(), rows); });
  }

  Tables tables_{GetParam()};
};

}  // namespace hbdao::test
