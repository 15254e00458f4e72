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

inline std::string describe(const Schema& schema, const Test& test) {
  if (test.field == nullptr) {
    std::vector<std::string> parts;
    for (const Test& child : test.children) {
      const bool bare = test.op != Op::negation && child.children.size() < 2;
      parts.push_back(bare ? describe(schema, child) : "(" + describe(schema, child) + ")");
    }
    if (test.op == Op::negation) {
      return "not " + parts[0];
    }
    return parts.empty() ? "anything"
                         : boost::algorithm::join(parts, test.op == Op::all_of ? " and " : " or ");
  }
  const std::string operands = list_some(test.operands.size(), [&](std::size_t i) {
    return describe(schema, *test.field, test.operands[i]);
  });
  if (test.operands.size() != 1) {
    return test.field->path + " in (" + operands + ")";
  }
  constexpr std::array words{"==",      "<",           "<=",       ">",
                             ">=",      "starts_with", "contains", "icontains",
                             "matches", "any_bits",    "all_bits"};
  const auto word = static_cast<std::size_t>(test.op) - static_cast<std::size_t>(Op::equal);
  return test.field->path + " " + words.at(word) + " " + operands;
}

inline std::string describe(const Filter& filter) {
  if (filter.kind != Filter::Kind::column) {
    return (filter.kind == Filter::Kind::all_of ? "all of (" : "any of (") +
           list_some(filter.children.size(),
                     [&](std::size_t i) { return describe(filter.children[i]); }) +
           ")";
  }
  constexpr std::array signs{" < ", " <= ", " == ", " != ", " >= ", " > "};
  std::string text = filter.column.family + ":" + escape(filter.column.qualifier);
  if (filter.comparator == Filter::Comparator::regex) {
    text += (filter.op == Filter::Op::equal ? " matches /" : " does not match /") + filter.operand +
            "/";
  } else {
    text += signs.at(static_cast<std::size_t>(filter.op)) + in_quotes(filter.operand);
  }
  return filter.passes_if_missing ? text + " or is missing" : text;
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
    return terms + ", sorted in the client, which keeps the first " +
           std::to_string(plan.query.spec.limit.value_or(0));
  }
  std::string text = order.empty() ? "by key" : terms;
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
  text += !plan.columns || route.index != nullptr
              ? "all"
              : list_some(plan.columns->size(), [&](std::size_t i) {
                  return (*plan.columns)[i].family + ":" + escape((*plan.columns)[i].qualifier);
                });
  text += "\nserver filter: " + (passes_all(plan.filter) ? "none" : describe(plan.filter));
  text += "\nclient checks: ";
  text += plan.query.where.is_empty() ? "nothing" : describe(schema, plan.query.where);
  if (const auto& partition = plan.query.spec.partition) {
    text += "\npartition: " + std::to_string(partition->index) + " of " +
            std::to_string(partition->count);
  }
  return text + "\n";
}

}  // namespace hbdao::engine
