#include "flight.dao.hpp"
#include "flight_file.hpp"
#include "support/environment.hpp"

#include <hbdao/open.hpp>

#include <gmock/gmock.h>
#include <boost/algorithm/string/replace.hpp>
#include <boost/pfr/core.hpp>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

void PrintTo(const Flight& flight, std::ostream* out) {
  *out << testing::PrintToString(boost::pfr::structure_to_tuple(flight));
}

namespace hbdao::test {
namespace {

using namespace std::chrono_literals;

constexpr auto c = columns<Flight>;

std::string csv_path() { return required_variable("HBDAO_TEST_FLIGHTS"); }

/// In the order of their keys.
const std::vector<Flight>& all_flights() {
  static const auto flights = [] {
    std::vector<Flight> rows;
    for (const Flight& flight : FlightFile(csv_path())) {
      rows.push_back(flight);
    }
    std::ranges::sort(rows, {}, &Flight::id);
    return rows;
  }();
  return flights;
}

FlightDao open_flights(const std::string& url) {
  const Database db = open(url).value();
  db.ensure<Flight>().value();
  return FlightDao{db};
}

void load_all(const FlightDao& flights) {
  ASSERT_EQ(flights.load(FlightFile(csv_path())).value(), 336'776U);
}

void expect_rows_equal_the_file(const FlightDao& flights) {
  EXPECT_EQ(flights.query().count().value(), all_flights().size());
  std::size_t position = 0;
  for (const auto& row : flights.query().rows()) {
    ASSERT_EQ(row.value(), all_flights().at(position++));
  }
  EXPECT_EQ(position, all_flights().size());
}

void expect_pages_give_each_once_newest_first(const FlightDao& flights) {
  constexpr std::size_t size = 997;
  const auto newest = flights.query().order_by(desc(c.id)).using_index("newest");
  std::size_t left = all_flights().size();
  std::string token;
  do {
    const auto page = newest.page(size, token).value();
    ASSERT_EQ(page.rows.size(), std::min(size, left));
    for (const Flight& flight : page.rows) {
      ASSERT_EQ(flight, all_flights().at(--left));
    }
    token = page.next;
    ASSERT_EQ(token.empty(), left == 0);
  } while (left > 0);
}

std::string shell_word(const std::string& text) {
  return "'" + boost::replace_all_copy(text, "'", R"('\'')") + "' ";
}

/// The numbers that FlightsInJava prints.
std::vector<int> run_java(const std::vector<std::string>& arguments) {
  std::string command = shell_word(required_variable("HBDAO_TEST_JAVA"));
  command += shell_word(FLIGHTS_IN_JAVA);
  for (const std::string& argument : arguments) {
    command += shell_word(argument);
  }
  const TempFolder folder;
  const std::string output = folder.path() / "output";
  command += ">" + shell_word(output);
  EXPECT_EQ(std::system(command.c_str()), 0) << command;  // NOLINT(concurrency-mt-unsafe)
  std::ifstream numbers(output);
  return {std::istream_iterator<int>(numbers), {}};
}

TEST(FlightFile, ReadsEveryFlightAndItsNulls) {
  const auto& flights = all_flights();
  ASSERT_EQ(flights.size(), 336'776U);
  EXPECT_EQ(std::ranges::count_if(flights, [](const Flight& f) { return !f.dep_delay; }), 8'255);
  const auto time_hour = std::chrono::sys_days{2013y / 1 / 1} + 10h;
  EXPECT_EQ(
      flights.front(),
      (Flight{"F20130101000001", 2013,  1,     1,   517,  515, 2,  830,      819, 11, "UA", 1545,
              "N14228",          "EWR", "IAH", 227, 1400, 5,   15, time_hour}));
}

TEST(FlightsInAFolder, ReadBackEqualAfterReopening) {
  const TempFolder folder;
  const std::string url = "file://" + folder.path().string();
  ASSERT_NO_FATAL_FAILURE(load_all(open_flights(url)));

  const FlightDao flights = open_flights(url);
  expect_rows_equal_the_file(flights);
  expect_pages_give_each_once_newest_first(flights);
}

TEST(FlightsInHBase, ReadBackEqualFromFourRegionsAndAsPlainTextInJava) {
  const std::string prefix = unique_prefix();
  const FlightDao flights = open_flights(hbase_url() + "?prefix=" + prefix);
  ASSERT_NO_FATAL_FAILURE(load_all(flights));

  expect_rows_equal_the_file(flights);
  expect_pages_give_each_once_newest_first(flights);

  const std::vector<int> rows_by_region = run_java({"compare", prefix + "T_FLIGHT", csv_path()});
  EXPECT_THAT(rows_by_region, testing::SizeIs(testing::Ge(4U)));
  EXPECT_THAT(rows_by_region, testing::Each(testing::Gt(0)));
}

TEST(FlightsInHBase, ColumnsThatJavaLeftOutReadAsDefaults) {
  const std::string prefix = unique_prefix();
  const FlightDao flights = open_flights(hbase_url() + "?prefix=" + prefix);
  run_java({"put", prefix + "T_FLIGHT", "F20130704000001", "CARRIER=ZZ", "FLIGHT=76",
            "ARR_DELAY=-4", "TAILNUM=", "TIME_HOUR=2013-07-04T16:00:00Z", "GATE=B2"});

  const Flight expected{.id = "F20130704000001",
                        .arr_delay = -4,
                        .carrier = "ZZ",
                        .flight = 76,
                        .tailnum = "",
                        .time_hour = std::chrono::sys_days{2013y / 7 / 4} + 16h};
  EXPECT_EQ(flights.get(expected.id).value(), expected);
  EXPECT_THAT(flights.query().all().value(), testing::ElementsAre(expected));
}

}  // namespace
}  // namespace hbdao::test
