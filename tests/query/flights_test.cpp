#include "flight.dao.hpp"
#include "flight_file.hpp"
#include "support/test_database.hpp"

#include <malloc.h>
#include <sqlite3.h>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace hbdao::test {
namespace {

using namespace std::chrono;

constexpr auto c = columns<Flight>;

std::string csv_path() { return required_variable("HBDAO_TEST_FLIGHTS"); }

/// The file in SQLite, read without any of hbdao's code.
class Sqlite {
 public:
  Sqlite() {
    sqlite3* opened = nullptr;
    sqlite3_open(":memory:", &opened);
    database_.reset(opened);
    std::ifstream file(csv_path());
    std::string line;
    std::getline(file, line);
    ask("create table csv (" + boost::replace_all_copy(line, ",", " numeric,") + ")");
    std::string values;
    while (std::getline(file, line)) {
      values += ",('" + boost::replace_all_copy(line, ",", "','") + "')";
      if (values.size() > 100'000 || file.peek() == EOF) {
        ask("insert into csv values " + boost::replace_all_copy(values.substr(1), "'NA'", "null"));
        values.clear();
      }
    }
    ask("create table flights as select *, printf('F%04d%02d%02d%06d', year, month, day, "
        "row_number() over (partition by year, month, day order by rowid)) as id from csv");
  }

  /// The first column of each row.
  std::vector<std::string> ask(const std::string& sql) {
    std::vector<std::string> rows;
    const auto keep = [](void* into, int /*columns*/, char** values, char** /*names*/) {
      static_cast<std::vector<std::string>*>(into)->emplace_back(values[0]);
      return 0;
    };
    if (sqlite3_exec(database_.get(), sql.c_str(), keep, &rows, nullptr) != SQLITE_OK) {
      throw std::runtime_error(sqlite3_errmsg(database_.get()));
    }
    return rows;
  }

 private:
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
};

Sqlite& sqlite() {
  static Sqlite loaded;
  return loaded;
}

class Flights : public testing::TestWithParam<Backend> {
 public:
  static void TearDownTestSuite() {
    for (const auto& [backend, store] : stores) {
      store.drop("T_FLIGHT");
      store.drop("T_FLIGHT.index.newest");
    }
    stores.clear();
  }

 protected:
  static FlightDao load_once() {
    const auto [store, is_new] = stores.try_emplace(GetParam(), GetParam());
    const Database database = store->second.open();
    if (is_new) {
      database.ensure<Flight>().value();
      FlightDao{database}.load(FlightFile(csv_path())).value();
    }
    return FlightDao{database};
  }

  static void expect_rows(const Query<Flight>& query, const std::string& clauses) {
    const auto expected = sqlite().ask("select id from flights " + clauses);
    const auto ids = query.select<std::string>(c.id).all().value();
    EXPECT_FALSE(expected.empty()) << clauses;
    EXPECT_TRUE(ids == expected) << clauses << ": " << ids.size() << " for " << expected.size();
  }

  void expect_where(const Condition<Flight>& condition, const std::string& sql) const {
    expect_rows(spring_.where(condition), spring_sql + " and (" + sql + ") order by id");
  }

  static void expect_number(std::int64_t number, const std::string& what, const std::string& sql) {
    EXPECT_EQ(std::to_string(number),
              sqlite().ask("select " + what + " from flights " + spring_sql + " and " + sql).at(0))
        << what;
  }

  static inline std::map<Backend, TestDatabase> stores;
  FlightDao flights_ = load_once();
  /// Six weeks in two regions: each pass over the whole year takes a test server seconds.
  Query<Flight> spring_ = flights_.where(c.id >= "F20130310" && c.id < "F20130421");
  static inline const std::string spring_sql = "where month * 100 + day between 310 and 420";
};

TEST_P(Flights, DelaysAreComparedAsNumbers) {
  EXPECT_EQ(flights_.where(c.dep_delay > 9).count().value(), 85'693U);
  EXPECT_EQ(flights_.where(c.dep_delay < -5).count().value(), 69'588U);
  EXPECT_EQ(flights_.where(c.dep_delay.is_null()).count().value(), 8'255U);
}

TEST_P(Flights, ConditionsAgreeWithSqlite) {
  expect_rows(flights_.where(c.dep_delay >= 600), "where dep_delay >= 600 order by id");
  expect_where(c.arr_delay.between(-70, -45), "arr_delay between -70 and -45");
  expect_where(c.carrier == "HA" && c.dep_delay != 0, "carrier = 'HA' and dep_delay is not 0");
  expect_where(c.dest.in({"ANC", "BZN", "HNL"}), "dest in ('ANC', 'BZN', 'HNL')");
  expect_where(c.flight.in({1, 10, 100, 1'000}), "flight in (1, 10, 100, 1000)");
  expect_where(c.tailnum.is_null() && c.origin != "JFK", "tailnum is null and origin != 'JFK'");
  expect_where(c.tailnum.starts_with("N90") && c.tailnum.contains("DL"), "tailnum glob 'N90*DL*'");
  expect_where(c.tailnum.icontains("5mq") && c.month == 4, "tailnum like '%5mq%' and month = 4");
  expect_where(c.tailnum.matches(R"(^N\d\d$|^N1\d{3}$)") && c.month == 3,
               "(tailnum glob 'N[0-9][0-9]' or tailnum glob 'N1[0-9][0-9][0-9]') and month = 3");
  expect_where(!(c.air_time > 25) && c.distance < 100,
               "not ifnull(air_time > 25, 0) and distance < 100");
  expect_where((c.origin == "EWR" && c.distance > 4'000) || (c.arr_delay > 200 && !(c.hour < 12)),
               "origin = 'EWR' and distance > 4000 or arr_delay > 200 and hour >= 12");
  expect_where(c.time_hour >= 2013y / 4 / 4 && c.time_hour < sys_days{2013y / 4 / 4} + 15h,
               "time_hour >= '2013-04-04' and time_hour < '2013-04-04T15'");
  expect_where(c.id.between("F20130331", "F20130402") && c.flight.all_bits(5),
               "id between 'F20130331' and 'F20130402' and flight & 5 = 5");
}

TEST_P(Flights, OrdersAndPagesAgreeWithSqlite) {
  expect_rows(spring_.where(c.dep_delay > 100).order_by(desc(c.dep_delay), c.id).limit(50),
              spring_sql + " order by dep_delay desc, id limit 50");
  expect_rows(
      flights_.where(c.id.starts_with("F201302")).order_by(c.arr_delay, desc(c.id)).limit(2'000),
      "where month = 2 order by arr_delay, id desc limit 2000");
  const auto alaska = spring_.where(c.carrier == "AS").order_by(desc(c.id));
  expect_rows(alaska.using_index("newest").limit(10),
              spring_sql + " and carrier = 'AS' order by id desc limit 10");
  EXPECT_EQ(alaska.select<std::string>(c.id).page_number(3, 25).value().rows,
            sqlite().ask("select id from flights " + spring_sql +
                         " and carrier = 'AS' order by id desc limit 50, 25"));
}

TEST_P(Flights, AggregatesAgreeWithSqlite) {
  const auto frontier = spring_.where(c.carrier == "F9");
  expect_number(frontier.sum(c.arr_delay).value(), "sum(arr_delay)", "carrier = 'F9'");
  expect_number(*frontier.min(c.dep_delay).value(), "min(dep_delay)", "carrier = 'F9'");
  expect_number(*frontier.max(c.air_time).value(), "max(air_time)", "carrier = 'F9'");
  const std::size_t punctual = spring_.where(c.arr_delay <= 0 && c.dest < "C").count().value();
  expect_number(static_cast<std::int64_t>(punctual), "count(*)", "arr_delay <= 0 and dest < 'C'");
}

/// The most that the heap grows while so many of the query's rows go by.
std::size_t peak_growth(const Query<Flight>& query, std::size_t rows) {
  const auto live_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = live_bytes();
  std::size_t peak = before;
  std::size_t seen = 0;
  for (const auto& row : query.limit(rows).rows()) {
    EXPECT_TRUE(row);
    peak = ++seen % 997 == 0 ? std::max(peak, live_bytes()) : peak;
  }
  EXPECT_EQ(seen, rows);
  return peak - before;
}

TEST_P(Flights, StreamingTenTimesTheRowsTakesNoMoreMemory) {
  const std::size_t tenth = peak_growth(flights_.query(), 15'000);
  // Keeping 30 bytes of each row would exceed this allowance for a batch that was read ahead.
  EXPECT_LE(peak_growth(flights_.query(), 150'000), tenth + 4'000'000);
}

INSTANTIATE_TEST_SUITE_P(Stores, Flights, testing::Values(Backend::file, Backend::hbase),
                         backend_name);

}  // namespace
}  // namespace hbdao::test
