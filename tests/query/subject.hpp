#pragma once

#include "draw.hpp"
#include "tables.hpp"

#include <hbdao/dao.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hbdao::test {

/// Rows, each known by its place among a subject's entities.
using Tags = std::vector<std::size_t>;

/// A condition beside the oracle's verdict on each row.
struct Check {
  model::Predicate::Ptr tree{};
  std::function<bool(std::size_t row)> holds = [](std::size_t /*row*/) { return true; };
  std::string text = "anything";
};

struct Term {
  std::size_t member;
  bool descending = false;
};

/// A query, without its entity's type.
struct Draft {
  Check where{};
  std::vector<Term> order{};
  std::optional<std::size_t> limit{};
  std::optional<std::string> index{};
  std::optional<model::Partition> partition{};
  std::optional<std::size_t> batch_size{};
};

struct MemberOracle {
  std::string name;
  std::vector<std::function<Check(Draw&)>> tests{};
  std::function<Check(std::size_t row)> as_in_row{};
  std::function<int(std::size_t a, std::size_t b)> sort_order{};
};

/// A filled table, and the objects that it was filled from.
class Subject {
 public:
  virtual ~Subject() = default;

  // Each of these also checks that the rows equal their objects.
  virtual Result<Tags> all(const Draft& draft) = 0;
  virtual Tags stream(const Draft& draft) = 0;
  virtual Page<std::size_t> page(const Draft& draft, std::size_t size, std::string_view token) = 0;
  virtual Page<std::size_t> page_number(const Draft& draft, std::size_t number, std::size_t size,
                                        PageCache* cache, Total total) = 0;

  virtual std::size_t count(const Draft& draft) = 0;
  virtual std::size_t erase(const Draft& draft) = 0;
  virtual std::string explain(const Draft& draft) = 0;

  std::vector<MemberOracle> members;
  /// Lists of members that a key or index begins with, so that queries often find ranges.
  std::vector<std::vector<std::size_t>> shapes;
  /// Each checks `select` and the aggregates of one member, given the draft's rows.
  std::vector<std::function<void(const Draft&, const Tags&)>> summaries;
  /// The rows, as their keys sort in the table (under an empty name) and in each index.
  std::map<std::string, Tags> stored_order;
  int erases = 4;
};

/// For each table, the keys that cut its rows into four.
std::map<std::string, std::vector<std::string>> quartiles(const Tables& tables);

/// From the raw rows of one entity's tables.
std::map<std::string, Tags> read_stored_order(const Tables& tables);

/// Runs random queries in every way there is, and at the end erases rows by some.
void check_random_queries(Subject& subject, Draw& draw, int queries);

/// How many of these queries a store gets. Those on a server take far longer.
int share_for(Backend backend, int queries);

/// Checks that the row keys sort as `order` does, and that it can be read both ways unsorted.
void check_key_order(Subject& subject, const std::vector<Term>& order);

}  // namespace hbdao::test
