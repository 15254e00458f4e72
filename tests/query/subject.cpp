#include "subject.hpp"

#include "support/effort.hpp"
#include "support/results.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

namespace hbdao::test {
namespace {

using Untyped = Condition<void>;

Check both(const Check& a, const Check& b) {
  return {(Untyped(a.tree) && Untyped(b.tree)).tree(),
          [a = a.holds, b = b.holds](std::size_t row) { return a(row) && b(row); },
          "(" + a.text + " && " + b.text + ")"};
}

Check either(const Check& a, const Check& b) {
  return {(Untyped(a.tree) || Untyped(b.tree)).tree(),
          [a = a.holds, b = b.holds](std::size_t row) { return a(row) || b(row); },
          "(" + a.text + " || " + b.text + ")"};
}

Check negated(const Check& a) {
  return {(!Untyped(a.tree)).tree(), [a = a.holds](std::size_t row) { return !a(row); },
          "!" + a.text};
}

Tags slice(const Tags& rows, std::size_t from, std::size_t size) {
  const auto at = [&rows](std::size_t i) { return rows.begin() + std::min(i, rows.size()); };
  return {at(from), at(from + size)};
}

int compare_rows(const Subject& subject, const std::vector<Term>& order, std::size_t a,
                 std::size_t b) {
  for (const Term& term : order) {
    if (const int sign = subject.members[term.member].sort_order(a, b); sign != 0) {
      return term.descending ? -sign : sign;
    }
  }
  return 0;
}

class Checker {
 public:
  Checker(Subject& subject, Draw& draw) : subject_(subject), draw_(draw) {}

  void check_one_query() {
    Draft draft = random_draft();
    SCOPED_TRACE(describe(draft));
    const Tags rows = checked_rows(draft);
    EXPECT_EQ(subject_.count(draft), rows.size());
    switch (draw_.below(6)) {
      case 0:
        EXPECT_EQ(subject_.stream(draft), rows);
        break;
      case 1:
        check_numbered_pages(draft, rows);
        break;
      case 2:
        check_partitions(draft);
        break;
      default:
        check_page_walk(draft, rows);
    }
    if (!subject_.summaries.empty()) {
      draw_.pick(subject_.summaries)(draft, rows);
    }
    selective_ += !rows.empty() && rows.size() < table().size() ? 1 : 0;
  }

  void check_one_erase() {
    Draft draft = random_draft();
    if (draw_.one_in(2) || expected_rows(draft, "").size() > table().size() / 3) {
      draft.limit = draw_.below(table().size() / 4 + 1);
    }
    SCOPED_TRACE("erase " + describe(draft));
    const Tags doomed = checked_rows(draft);
    EXPECT_EQ(subject_.erase(draft), doomed.size());
    for (auto& [index, rows] : subject_.stored_order) {
      std::erase_if(rows, [&](std::size_t row) { return std::ranges::count(doomed, row) > 0; });
    }
    EXPECT_EQ(subject_.all({}).value(), table());
  }

  /// How many queries matched some rows but not all.
  [[nodiscard]] int selective() const { return selective_; }

 private:
  [[nodiscard]] const Tags& table() const { return subject_.stored_order.at(""); }

  Check test_of(std::size_t member) { return draw_.pick(subject_.members[member].tests)(draw_); }

  Check random_condition(int depth) {
    switch (depth == 0 ? 0 : draw_.below(8)) {
      case 1:
      case 2:
        return both(random_condition(depth - 1), random_condition(depth - 1));
      case 3:
      case 4:
        return either(random_condition(depth - 1), random_condition(depth - 1));
      case 5:
        return negated(random_condition(depth - 1));
      default:
        if (draw_.one_in(25)) {
          const auto never = [](std::size_t /*row*/) { return false; };
          return draw_.one_in(2) ? Check() : Check{Untyped::none().tree(), never, "none"};
        }
        return test_of(draw_.below(subject_.members.size()));
    }
  }

  /// Fixes the first members of a key as some row has them, and tests the next.
  Check prefix_condition(const std::vector<std::size_t>& shape, std::size_t fixed) {
    const std::size_t row = draw_.pick(table());
    Check check;
    for (std::size_t i = 0; i < fixed; ++i) {
      check = both(check, subject_.members[shape[i]].as_in_row(row));
    }
    return fixed < shape.size() && !draw_.one_in(4) ? both(check, test_of(shape[fixed])) : check;
  }

  Draft random_draft() {
    Draft draft;
    const auto& shape = draw_.pick(subject_.shapes);
    const std::size_t fixed = draw_.below(shape.size() + 1);
    if (draw_.one_in(subject_.members.size() > 10 ? 8 : 2)) {
      draft.where = prefix_condition(shape, fixed);
      while (draw_.one_in(2)) {
        draft.where = draw_.one_in(4) ? both(draft.where, random_condition(1))
                                      : either(draft.where, prefix_condition(shape, fixed));
      }
    } else {
      draft.where = random_condition(draw_.between(0, 4));
    }
    for (std::size_t i = draw_.below(fixed + 1); i < shape.size() && !draw_.one_in(3); ++i) {
      const std::size_t member = draw_.one_in(4) ? draw_.below(subject_.members.size()) : shape[i];
      draft.order.push_back({member, draw_.one_in(2)});
    }
    if (draw_.one_in(4)) {
      draft.limit = draw_.below(draw_.one_in(2) ? 5 : 60);
    }
    if (draw_.one_in(10)) {
      draft.batch_size = draw_.between(3, 40) / (draw_.one_in(8) ? 3 : 1);
    }
    if (const auto& [name, rows] =
            *std::next(subject_.stored_order.begin(),
                       static_cast<int>(draw_.below(subject_.stored_order.size())));
        !name.empty() && draw_.one_in(3)) {
      draft.index = name;
    }
    return draft;
  }

  [[nodiscard]] std::string describe(const Draft& draft) const {
    std::string text = "where " + draft.where.text + " order by";
    for (const Term& term : draft.order) {
      text += (term.descending ? " -" : " +") + subject_.members[term.member].name;
    }
    return text + " limit " + testing::PrintToString(draft.limit) + " batch " +
           testing::PrintToString(draft.batch_size) + " index " + draft.index.value_or("-");
  }

  /// Without the limit, and with ties as `index` stores them.
  [[nodiscard]] Tags expected_rows(const Draft& draft, const std::string& index) const {
    Tags rows = subject_.stored_order.at(index);
    std::erase_if(rows, std::not_fn(draft.where.holds));
    EXPECT_TRUE(index.empty() ||
                std::ssize(rows) == std::ranges::count_if(table(), draft.where.holds));
    std::ranges::stable_sort(rows, [&](std::size_t a, std::size_t b) {
      return compare_rows(subject_, draft.order, a, b) < 0;
    });
    return rows;
  }

  /// Gives the draft a limit if its order needs one.
  Tags checked_rows(Draft& draft) {
    auto found = subject_.all(draft);
    if (!found && draft.index && found.error().summary().starts_with("a unique index lacks")) {
      draft.index.reset();
      found = subject_.all(draft);
    }
    if (!found && !draft.limit) {
      EXPECT_THAT(found, FailsWith(Errc::invalid_argument, "no key or index provides this order"));
      draft.limit = draw_.one_in(2) ? 1'000'000 : draw_.below(60);
      found = subject_.all(draft);
    }
    const Tags& rows = found.value();
    const std::string plan = subject_.explain(draft);
    SCOPED_TRACE(plan);
    constexpr std::string_view lead = "reads: index ";
    const std::string index =
        plan.starts_with(lead) ? plan.substr(lead.size(), plan.find(' ', lead.size()) - lead.size())
                               : "";
    EXPECT_EQ(draft.index.value_or(index), index);
    const Tags expected = slice(expected_rows(draft, index), 0, draft.limit.value_or(1'000'000));
    if (draft.order.empty()) {
      EXPECT_EQ(rows, expected);
      return rows;
    }
    const auto tied = [&](std::size_t a, std::size_t b) {
      return compare_rows(subject_, draft.order, a, b) == 0;
    };
    EXPECT_TRUE(std::ranges::equal(rows, expected, tied) &&
                std::ranges::all_of(rows, draft.where.holds) &&
                std::set(rows.begin(), rows.end()).size() == rows.size())
        << testing::PrintToString(rows) << " should be, ties aside, "
        << testing::PrintToString(expected);
    return rows;
  }

  std::size_t page_size(const Tags& rows) { return 1 + draw_.below(rows.size() / 3 + 2); }

  /// Mostly forward to the last page, then mostly backward to the first.
  void check_page_walk(const Draft& draft, const Tags& rows) {
    std::string token;
    std::size_t edge = 0;
    bool forward = true;
    bool reached_end = false;
    for (int step = 0; step < 20 && !testing::Test::HasFailure(); ++step) {
      const std::size_t size = page_size(rows);
      const std::size_t from = forward ? edge : edge - std::min(edge, size);
      const std::size_t to = forward ? std::min(rows.size(), edge + size) : edge;
      const auto page = subject_.page(draft, size, token);
      ASSERT_EQ(page.rows, slice(rows, from, to - from))
          << "step " << step << (forward ? " after " : " before ") << edge << '\n'
          << subject_.explain(draft);
      ASSERT_EQ(page.previous.empty(), from == 0);
      ASSERT_EQ(page.next.empty(), to == rows.size());
      reached_end |= page.next.empty();
      if (reached_end && page.previous.empty()) {
        return;
      }
      forward = page.previous.empty() || (!page.next.empty() && draw_.one_in(6) == reached_end);
      token = forward ? page.next : page.previous;
      edge = forward ? to : from;
    }
  }

  void check_numbered_pages(const Draft& draft, const Tags& rows) {
    for (int i = 0; i < 5; ++i) {
      const std::size_t size = page_size(rows);
      const std::size_t from = draw_.below(rows.size() / size + 2) * size;
      const Total total = draw_.one_in(4) ? Total::count : Total::skip;
      const auto page = subject_.page_number(draft, from / size + 1, size,
                                             draw_.one_in(4) ? nullptr : &cache_, total);
      ASSERT_EQ(page.rows, slice(rows, from, size)) << size << " from " << from;
      EXPECT_EQ(page.total, total == Total::count ? std::optional(rows.size()) : std::nullopt);
      ASSERT_EQ(page.next.empty(), from + size >= rows.size());
      if (!page.next.empty()) {
        EXPECT_EQ(subject_.page(draft, 3, page.next).rows, slice(rows, from + size, 3));
      }
      if (from > 0 && !page.rows.empty()) {
        EXPECT_EQ(subject_.page(draft, 1, page.previous).rows, slice(rows, from - 1, 1));
      }
    }
  }

  void check_partitions(Draft draft) {
    draft.limit = draft.limit ? std::optional(1'000'000) : std::nullopt;
    const Tags whole = checked_rows(draft);
    const auto count = draw_.one_of<std::size_t>({1, 2, 3, 9});
    std::multiset<std::size_t> seen;
    for (std::size_t i = 0; i < count; ++i) {
      draft.partition = {i, count};
      const Tags share = subject_.all(draft).value();
      Tags in_order = whole;
      std::erase_if(in_order, [&](std::size_t row) { return std::ranges::count(share, row) == 0; });
      EXPECT_EQ(share, in_order);
      seen.insert(share.begin(), share.end());
      if (i == 0) {
        EXPECT_EQ(subject_.count(draft), share.size());
        check_page_walk(draft, share);
      }
    }
    EXPECT_EQ(seen, std::multiset(whole.begin(), whole.end()));
  }

  Subject& subject_;
  Draw& draw_;
  PageCache cache_{6};
  int selective_ = 0;
};

}  // namespace

std::map<std::string, std::vector<std::string>> quartiles(const Tables& tables) {
  std::map<std::string, std::vector<std::string>> splits;
  for (const std::string& table : tables.created) {
    const auto rows = tables.raw().dump(table);
    for (const int quarter : {1, 2, 3}) {
      splits[table].push_back(std::next(rows.begin(), std::ssize(rows) * quarter / 4)->first);
    }
  }
  return splits;
}

std::map<std::string, Tags> read_stored_order(const Tables& tables) {
  const std::string main = *std::ranges::min_element(tables.created);
  const auto rows = tables.raw().dump(main);
  std::map<std::string, Tags> order;
  for (const std::string& table : tables.created) {
    const std::string index = table == main ? "" : table.substr(table.rfind('.') + 1);
    for (const auto& [key, cells] : tables.raw().dump(table)) {
      const Cells& row = table == main ? cells : rows.at(cells.begin()->second);
      if (const auto tag = row.find("baseinfo:TAG"); tag != row.end()) {
        order[index].push_back(std::stoul(tag->second));
      }
    }
  }
  return order;
}

void check_random_queries(Subject& subject, Draw& draw, int queries) {
  ASSERT_GE(subject.stored_order.at("").size(), 5U);
  Checker checker(subject, draw);
  for (int i = 0; i < queries && !testing::Test::HasFailure(); ++i) {
    checker.check_one_query();
  }
  EXPECT_GE(checker.selective(), queries / 6) << "too many queries were trivial";
  for (int i = 0; i < subject.erases && !testing::Test::HasFailure(); ++i) {
    checker.check_one_erase();
  }
}

int share_for(Backend backend, int queries) {
  const int divisor = backend == Backend::thrift ? 8 : backend == Backend::hbase ? 4 : 1;
  return quick_or_long(queries / divisor, queries);
}

void check_key_order(Subject& subject, const std::vector<Term>& order) {
  Tags rows = subject.stored_order.at("");
  EXPECT_TRUE(std::ranges::is_sorted(
      rows, [&](std::size_t a, std::size_t b) { return compare_rows(subject, order, a, b) < 0; }));
  Draft draft{.order = order};
  EXPECT_EQ(subject.all(draft).value(), rows);
  for (Term& term : draft.order) {
    term.descending = !term.descending;
  }
  std::ranges::reverse(rows);
  EXPECT_EQ(subject.all(draft).value(), rows);
}

}  // namespace hbdao::test
