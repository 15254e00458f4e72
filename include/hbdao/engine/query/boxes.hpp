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

/// One box around all of them.
inline void blur(Boxes& many) {
  if (many.boxes.size() <= 1) {
    return;
  }
  Box hull = many.boxes.front();
  for (const Box& box : many.boxes) {
    std::erase_if(hull, [&box](const auto& side) { return !box.contains(side.first); });
    for (auto& [field, set] : hull) {
      set = set | box.at(field);
    }
  }
  many = {{std::move(hull)}, false};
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
               4 * model::max_in_values;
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
  } else if (a.boxes.size() > max_boxes) {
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
    return set->empty() ? Boxes() : Boxes{{Box{{test.field, std::move(*set)}}}};
  }
  if (test.op == Op::negation) {
    return boxes_where(test.children[0], fields, !outcome);
  }
  const bool needs_all = (test.op == Op::all_of) == outcome;
  Boxes result = needs_all ? Boxes{{Box()}} : Boxes();
  for (const Test& child : test.children) {
    Boxes next = boxes_where(child, fields, outcome);
    result = needs_all ? detail::intersect(std::move(result), std::move(next))
                       : detail::unite(std::move(result), std::move(next));
  }
  return result;
}

}  // namespace hbdao::engine
