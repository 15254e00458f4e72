#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/engine/query/plan.hpp>
#include <hbdao/engine/query/row_source.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Places in a query's results, as bytes that outlive the rows there.
namespace hbdao::engine {

/// The space just before, or just after, one row of the results.
struct Gap {
  std::string position;
  bool after;
};

/// Which way to read the results, and from where.
struct Start {
  std::optional<Gap> gap{};
  bool backward = false;
};

/// A decoded row of the results.
struct Match {
  OwnedEntity& entity;  ///< The receiver may take it.
  std::string_view place;
  const Lane* lane;  ///< Null when the client sorts.
};

/// A lane's rank and prefix and the rest of the key; or the sort values and the row key.
inline std::string position_of(const Plan& plan, const Match& match) {
  std::string position;
  if (match.lane != nullptr) {
    append_sized(position, match.lane->prefix);
    position += match.lane->rank ? '1' : '0';
    return position.append(match.place.substr(match.lane->prefix.size()));
  }
  for (const Order& term : plan.query.order) {
    std::string text = "=";
    append_sized(position, term.field->append_text(match.entity.get(), text) ? text : "");
  }
  return position.append(match.place);
}

/// Sets the sort values of `entity`, and gives the row key. None if the position is malformed.
inline std::optional<std::string_view> restore_sort_values(const Plan& plan,
                                                           std::string_view position,
                                                           void* entity) {
  for (const Order& term : plan.query.order) {
    const auto text = take_sized(position);
    if (!text || (!text->empty() && !term.field->parse(text->substr(1), entity))) {
      return std::nullopt;
    }
  }
  return position;
}

/// What remains of the route's lanes from `start` on. None if its position is malformed.
inline std::optional<std::vector<Lane>> lanes_from(const Route& route, const Start& start) {
  std::vector<Lane> lanes = route.ranges.lanes;
  if (!start.gap) {
    return lanes;
  }
  std::string_view suffix = start.gap->position;
  const auto prefix = take_sized(suffix);
  if (!prefix || suffix.empty() || prefix->size() + suffix.size() > max_row_key_bytes + 1) {
    return std::nullopt;
  }
  const bool rank = suffix[0] == '1';
  suffix.remove_prefix(1);

  // From here on, "above" and "up" are in the order of the stored bytes.
  const bool stored_forward = route.direction == Direction::forward;
  const bool gap_above_row = start.gap->after == stored_forward;
  const bool going_up = start.backward != stored_forward;
  for (Lane& lane : lanes) {
    if (lane.rank != rank) {
      if (lane.rank != going_up) {
        lane.ranges.clear();
      }
      continue;
    }
    const bool twin_is_below = lane.prefix == *prefix ? gap_above_row : lane.prefix < *prefix;
    std::string cut = (lane.prefix + std::string(suffix)).append(twin_is_below ? 1 : 0, '\0');
    shorten_bound(cut);
    append_overlaps(std::exchange(lane.ranges, {}),
                    going_up ? KeyRange{cut, ""} : KeyRange{"", cut}, lane.ranges);
  }
  return lanes;
}

}  // namespace hbdao::engine
