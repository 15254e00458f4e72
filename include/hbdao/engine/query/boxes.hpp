#pragma once

#include <hbdao/engine/query/test.hpp>
#include <hbdao/engine/query/value_set.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// The entities whose members all lie in these sets. A member without a set is free.
using Box = std::map<const Field*, ValueSet>;

/// Covers every entity that a test matches, as seen through some of its members.
struct Boxes {
  std::vector<Box> boxes;
  bool exact = true;  ///< Whether it covers no others.
};

namespace detail {

inline constexpr std::size_t max_boxes = 2'048;
inline constexpr std::size_t max_intervals = 4 * model::max_in_values;

/// Joins neighbours, round by round. Going from the left would copy a large value at every step.
template <class T>
T join_in_pairs(std::vector<T> items, const auto& join) {
  for (std::size_t gap = 1; gap < items.size(); gap *= 2) {
    for (std::size_t i = 0; i + gap < items.size(); i += 2 * gap) {
      items[i] = join(std::move(items[i]), std::move(items[i + gap]));
    }
  }
  return std::move(items.front());
}

/// One box around all of them.
inline void blur(Boxes& many) {
  if (many.boxes.size() <= 1) {
    return;
  }
  const auto hull = [](Box a, const Box& b) {
    std::erase_if(a, [&b](const auto& side) { return !b.contains(side.first); });
    for (auto& [field, set] : a) {
      set = set | b.at(field);
    }
    return a;
  };
  many = {{join_in_pairs(std::move(many.boxes), hull)}, false};
}

inline std::size_t count_intervals(const Boxes& all) {
  std::size_t count = 0;
  for (const Box& box : all.boxes) {
    for (const auto& [field, set] : box) {
      count += set.size();
    }
  }
  return count;
}

inline Boxes intersect(Boxes a, Boxes b) {
  const auto too_many = [&] {
    return a.boxes.size() * b.boxes.size() > max_boxes ||
           a.boxes.size() * count_intervals(b) + b.boxes.size() * count_intervals(a) >
               max_intervals;
  };
  if (too_many()) {
    blur(a.boxes.size() < b.boxes.size() ? a : b);
  }
  if (too_many()) {
    blur(a);
    blur(b);
  }
  Boxes both{{}, a.exact && b.exact};
  for (const Box& left : a.boxes) {
    for (Box box : b.boxes) {
      for (const auto& [field, set] : left) {
        const auto [side, added] = box.emplace(field, set);
        side->second = added ? set : set & side->second;
      }
      if (std::ranges::none_of(box, [](const auto& side) { return side.second.empty(); })) {
        both.boxes.push_back(std::move(box));
      }
    }
  }
  return both;
}

inline Boxes unite(Boxes a, Boxes b) {
  a.exact = a.exact && b.exact;
  std::ranges::move(b.boxes, std::back_inserter(a.boxes));
  if (std::ranges::any_of(a.boxes, [](const Box& box) { return box.empty(); })) {
    a.boxes = {Box()};
  } else if (a.boxes.size() > max_boxes || count_intervals(a) > max_intervals) {
    blur(a);
  }
  return a;
}

}  // namespace detail

/// Where `test` gives `outcome`, judging by `fields` alone.
inline Boxes boxes_where(const Test& test, std::span<const Field* const> fields,
                         bool outcome = true) {
  if (test.field != nullptr) {
    auto set =
        std::ranges::count(fields, test.field) > 0 ? values_where(test, outcome) : std::nullopt;
    if (!set) {
      return {{Box()}, false};
    }
    Boxes found;
    if (!set->empty()) {
      found.boxes.emplace_back().emplace(test.field, std::move(*set));
    }
    return found;
  }
  if (test.op == Op::negation) {
    return boxes_where(test.children[0], fields, !outcome);
  }
  const bool needs_all = (test.op == Op::all_of) == outcome;
  if (test.children.empty()) {
    return needs_all ? Boxes{{Box()}} : Boxes();
  }
  std::vector<Boxes> parts;
  parts.reserve(test.children.size());
  for (const Test& child : test.children) {
    parts.push_back(boxes_where(child, fields, outcome));
  }
  return detail::join_in_pairs(std::move(parts), needs_all ? detail::intersect : detail::unite);
}

}  // namespace hbdao::engine
