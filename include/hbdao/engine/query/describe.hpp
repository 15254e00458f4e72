#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/engine/query/plan.hpp>

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <string>
#include <vector>

/// Conditions, filters and plans in words.
namespace hbdao::engine {

inline std::string in_quotes(std::string_view bytes) { return '"' + escape(bytes) + '"'; }

/// Lists the first few of `count` things.
inline std::string list_some(std::size_t count, const auto& describe_one) {
  constexpr std::size_t most = 8;
  std::vector<std::string> items;
  items.reserve(most + 1);
  for (std::size_t i = 0; i < std::min(count, most); ++i) {
    items.push_back(describe_one(i));
  }
  if (count > most) {
    items.push_back("and " + std::to_string(count - most) + " more");
  }
  return boost::algorithm::join(items, ", ");
}

inline std::string describe(const Schema& schema, const Field& field, const Value& value) {
  if (is_null(value)) {
    return "null";
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    return in_quotes(*text);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), *real).ptr};
  }
  const OwnedEntity entity = make_entity(*schema.type);
  const Cut held = first_value(field, value, Edge::at);
  std::string text;
  if (field.kind() == Kind::integer || !held || !field.assign(*held, entity.get()) ||
      !field.append_text(entity.get(), text)) {
    return to_decimal(std::get<Integer>(value));
  }
  return held == value ? escape(text) : "just before " + escape(text);
}

/// A test of one member that gives `outcome`.
inline std::string describe(const Schema& schema, const Test& test, bool outcome) {
  const std::string& member = test.field->path;
  const std::string operands = list_some(test.operands.size(), [&](std::size_t i) {
    return describe(schema, *test.field, test.operands[i]);
  });
  if (test.operands.size() != 1) {
    return member + (outcome ? " in (" : " not in (") + operands + ")";
  }
  if (test.op == Op::equal) {
    return is_null(test.operands[0]) ? member + (outcome ? " is null" : " is not null")
                                     : member + (outcome ? " == " : " != ") + operands;
  }
  constexpr std::array words{"<",        "<=",        ">",       ">=",       "starts_with",
                             "contains", "icontains", "matches", "any_bits", "all_bits"};
  const auto word = static_cast<std::size_t>(test.op) - static_cast<std::size_t>(Op::less);
  const std::string text = member + " " + words.at(word) + " " + operands;
  return outcome ? text : "not (" + text + ")";
}

/// Joins the words that a filter's leaves hold as their operands.
inline std::string join_words(const Filter& filter) {
  if (filter.kind == Filter::Kind::column) {
    return filter.operand;
  }
  std::vector<std::string> parts;
  parts.reserve(filter.children.size());
  for (const Filter& child : filter.children) {
    parts.push_back(child.children.empty() ? join_words(child) : "(" + join_words(child) + ")");
  }
  const bool all = filter.kind == Filter::Kind::all_of;
  return parts.empty() ? (all ? "none" : "matches nothing")
                       : boost::algorithm::join(parts, all ? " and " : " or ");
}

/// The condition, with only the tests of members that `counts(test, outcome)` accepts.
std::string describe_part_of(const Schema& schema, const Test& where, const auto& counts) {
  return join_words(mirror_as_filter(where, true, [&](const Test& test, bool outcome) {
    return counts(test, outcome)
               ? Filter{.kind = Filter::Kind::column, .operand = describe(schema, test, outcome)}
               : Filter();
  }));
}

inline std::string describe_checks(const Schema& schema, const Plan& plan, bool scans) {
  Pushdown pushdown(schema);
  const auto is_pushed = [&](const Test& test, bool outcome) {
    return scans && !passes_all(plan.filter) && !passes_all(pushdown.filter_for(test, outcome));
  };
  const auto always = [](const Test& /*test*/, bool /*outcome*/) { return true; };
  return "server filter: " + describe_part_of(schema, plan.query.where, is_pushed) +
         "\nclient check: " + describe_part_of(schema, plan.query.where, always);
}

inline std::string describe(const KeyRange& range) {
  if (is_single_row(range)) {
    return "the row " + in_quotes(range.begin);
  }
  if (range == KeyRange()) {
    return "every row";
  }
  return (range.begin.empty() ? "the start" : in_quotes(range.begin)) + " up to " +
         (range.end.empty() ? "the end" : in_quotes(range.end));
}

inline std::string describe_order(const Plan& plan) {
  const Route& route = plan.route;
  const auto& order = plan.query.order;
  const std::string terms = list_some(order.size(), [&](std::size_t i) {
    return order[i].field->path + (order[i].descending ? " descending" : "");
  });
  if (route.sorts) {
    return terms + ", sorted in the client";
  }
  std::string text = !order.empty() ? terms : route.index != nullptr ? "index order" : "key order";
  text +=
      route.direction == Direction::forward ? ", from a forward scan" : ", from a reversed scan";
  const std::size_t lanes = route.ranges.lanes.size();
  return lanes > 1 ? text + " of " + std::to_string(lanes) + " buckets, merged" : text;
}

inline std::string describe(const Schema& schema, const Plan& plan) {
  const Route& route = plan.route;
  std::vector<const KeyRange*> ranges;
  for (const Lane& lane : route.ranges.lanes) {
    for (const KeyRange& range : lane.ranges) {
      ranges.push_back(&range);
    }
  }
  std::string text = "reads: ";
  if (route.index != nullptr) {
    text +=
        "index " + route.index->name + " (" + route.index->table + "), then each entry's row in ";
  }
  text += "table " + schema.table + "\nranges: ";
  text += ranges.empty()
              ? "none, since no key can match"
              : list_some(ranges.size(), [&](std::size_t i) { return describe(*ranges[i]); });
  text += "\norder: " + describe_order(plan) + "\ncolumns: ";
  // A get brings its whole row, unfiltered.
  const bool scans =
      route.index == nullptr &&
      !std::ranges::all_of(ranges, [](const KeyRange* range) { return is_single_row(*range); });
  text += !plan.columns || !scans ? "all" : list_some(plan.columns->size(), [&](std::size_t i) {
    return (*plan.columns)[i].family + ":" + escape((*plan.columns)[i].qualifier);
  });
  text += "\n" + describe_checks(schema, plan, scans);
  if (const auto& partition = plan.query.spec.partition) {
    text += "\npartition: " + std::to_string(partition->index) + " of " +
            std::to_string(partition->count);
  }
  if (const auto& limit = plan.query.spec.limit) {
    text += "\nlimit: " + std::to_string(*limit);
  }
  return text + "\n";
}

}  // namespace hbdao::engine
