#include "contract/contract.hpp"

#include <algorithm>

namespace hbdao::test {
namespace {

using namespace std::string_literals;
using Op = Filter::Op;
using Comparator = Filter::Comparator;

constexpr std::string_view all_rows = "abcdefghijk";

/// Rows have one-letter keys. Row j lost its `f:v`, and k never had one.
void fill_values(const StoreClient& client) {
  client.create({"f", "g"}, {"d", "h"}).value();
  const Keys values{"", "1", "10", "2", "2\0"s, "29", "a\nb", "\x80", "\xC3\xA9"};
  for (const char& key : all_rows) {
    const std::string_view parity = (key - 'a') % 2 == 0 ? "even" : "odd";
    client.write({&key, 1}, {{"f", "first", "x"}, {"g", "parity", parity}});
    if (key != 'k') {
      client.write({&key, 1}, {{"f", "v", "2"}});  // An older version, which no filter may see.
    }
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    client.write(all_rows.substr(i, 1), {{"f", "v", values[i]}});
  }
  client.write("j", {removal("f", "v")});
}

Filter value_is(Op op, std::string operand, Comparator comparator = Comparator::bytes) {
  return {.kind = Filter::Kind::column,
          .column = {"f", "v"},
          .op = op,
          .comparator = comparator,
          .operand = std::move(operand)};
}

Filter or_missing(Filter filter) {
  filter.passes_if_missing = true;
  return filter;
}

Filter is_even() {
  return {.kind = Filter::Kind::column, .column = {"g", "parity"}, .operand = "even"};
}

Filter all_of(std::vector<Filter> children) { return {Filter::Kind::all_of, std::move(children)}; }
Filter any_of(std::vector<Filter> children) { return {Filter::Kind::any_of, std::move(children)}; }

std::string joined(const Keys& keys) {
  std::string text;
  for (const std::string& key : keys) {
    text += key;
  }
  return text;
}

/// A remote store gives just the `passing` rows. The others give all.
void expect_rows(const StoreClient& client, const Filter& filter, std::string_view passing,
                 Selection scan = {}) {
  SCOPED_TRACE("operand " + escape(filter.operand) + ", passing " + std::string(passing));
  const bool remote = client.store->traits().remote;
  std::string expected(remote ? passing : all_rows);
  scan.filter = &filter;
  EXPECT_EQ(joined(client.keys(scan)), expected);
  if (client.can_count()) {
    EXPECT_EQ(client.count(scan).value(), passing.size());
  } else {
    EXPECT_THAT(client.count(scan), FailsWith(Errc::unsupported, client.table));
  }
  scan.direction = Direction::backward;
  scan.max_rows = 2;
  std::reverse(expected.begin(), expected.end());
  EXPECT_EQ(joined(client.keys(scan)), expected);
}

TEST_P(StoreContract, FilterComparesTheNewestCellWithTheOperandAsUnsignedBytes) {
  const auto client = shared_table("values", fill_values);
  expect_rows(client, value_is(Op::less, "2"), "abc");
  expect_rows(client, value_is(Op::less_equal, "2"), "abcd");
  expect_rows(client, value_is(Op::equal, "2"), "d");
  expect_rows(client, value_is(Op::not_equal, "2"), "abcefghi");
  expect_rows(client, value_is(Op::greater_equal, "2"), "defghi");
  expect_rows(client, value_is(Op::greater, "2"), "efghi");
  expect_rows(client, value_is(Op::greater, "\x7F"), "hi");
  expect_rows(client, value_is(Op::equal, ""), "a");
  expect_rows(client, value_is(Op::less, ""), "");
}

TEST_P(StoreContract, RegexFilterSearchesBytesAndItsDotMatchesAll) {
  const auto client = shared_table("values", fill_values);
  const auto regex = [](const char* pattern, Op op = Op::equal) {
    return value_is(op, pattern, Comparator::regex);
  };
  expect_rows(client, regex("[09]"), "cf");
  expect_rows(client, regex("[09]", Op::not_equal), "abdeghi");
  expect_rows(client, regex(R"(\A.\z)"), "bdh");
  expect_rows(client, regex(R"(\A..\z)"), "cefi");
  expect_rows(client, regex("a.b"), "g");
  expect_rows(client, regex("A"), "");
  expect_rows(client, regex(R"(\xA9|\x00)"), "ei");
}

TEST_P(StoreContract, FilterPassesAMissingColumnOnlyWhenToldTo) {
  const auto client = shared_table("values", fill_values);
  expect_rows(client, or_missing(value_is(Op::equal, "2")), "djk");
  expect_rows(client, or_missing(value_is(Op::less, "")), "jk");
  expect_rows(client, or_missing(value_is(Op::equal, "0", Comparator::regex)), "cjk");
  expect_rows(client, value_is(Op::greater_equal, ""), "abcdefghi");
}

TEST_P(StoreContract, FilterListsNest) {
  const auto client = shared_table("values", fill_values);
  const Filter low = value_is(Op::less, "2");
  const Filter high = value_is(Op::greater, "a");
  const Filter missing = or_missing(value_is(Op::less, ""));
  expect_rows(client, all_of({low, is_even()}), "ac");
  expect_rows(client, all_of({value_is(Op::greater, "1"), value_is(Op::less, "29")}), "cde");
  expect_rows(client, any_of({low, is_even()}), "abcegik");
  expect_rows(client, any_of({low, high, missing}), "abcghijk");
  expect_rows(client, all_of({any_of({low, high}), is_even()}), "acgi");
  expect_rows(client, any_of({all_of({is_even(), any_of({high, missing})}), low}), "abcgik");
}

TEST_P(StoreContract, EmptyAllOfPassesEveryRowAndEmptyAnyOfNone) {
  const auto client = shared_table("values", fill_values);
  expect_rows(client, all_of({}), all_rows);
  expect_rows(client, any_of({}), "");
  expect_rows(client, all_of({is_even(), all_of({})}), "acegik");
  expect_rows(client, all_of({is_even(), any_of({})}), "");
  expect_rows(client, any_of({is_even(), all_of({})}), all_rows);
  expect_rows(client, any_of({is_even(), any_of({})}), "acegik");
}

TEST_P(StoreContract, FilterSeesColumnsThatTheScanDoesNotAskFor) {
  const auto client = shared_table("values", fill_values);
  const Filter filter = or_missing(value_is(Op::less, "2"));
  const Keys family{"f"};
  const std::vector<ColumnName> parity{{"g", "parity"}};
  expect_rows(client, filter, "abcjk", {.families = family});
  expect_rows(client, filter, "abcjk", {.columns = std::span<const ColumnName>()});
  expect_rows(client, filter, "abcjk", {.columns = parity});
  expect_rows(client, any_of({filter, is_even()}), "abcegijk", {.columns = parity});
  for (const Row& row : client.scan_all({.columns = parity, .filter = &filter})) {
    EXPECT_NE(row.find("g", "parity"), nullptr) << row.key;
  }
}

TEST_P(StoreContract, FilterKeepsRowsWhole) {
  const auto client = shared_table("values", fill_values);
  const Filter filter = value_is(Op::equal, "10");
  const auto rows = client.scan_all({.range = {"c", "d"}, .filter = &filter});
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(values_of(rows[0]), (Values{{"f:first", "x"}, {"f:v", "10"}, {"g:parity", "even"}}));
}

}  // namespace
}  // namespace hbdao::test
