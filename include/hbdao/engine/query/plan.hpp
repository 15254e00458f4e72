#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/permit.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/md5.hpp>
#include <hbdao/engine/query/bound_query.hpp>
#include <hbdao/engine/query/key_ranges.hpp>
#include <hbdao/engine/query/pushdown.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// The way to a query's rows.
struct Route {
  const Index* index = nullptr;  ///< Null for the table itself.
  KeyRanges ranges{};
  Direction direction = Direction::forward;
  bool sorts = false;       ///< Whether the client must put the rows in order.
  bool may_repeat = false;  ///< Whether a row that is written meanwhile can match at two places.
};

struct Plan {
  BoundQuery query;
  Route route;
  Filter filter{};
  CellList tested_cells{};  ///< Decoded first, to judge the row.
  CellList other_cells{};
  std::optional<std::vector<ColumnName>> columns{};  ///< To fetch; none means all.
};

/// The salt's buckets when there are enough, so that a share can read only its own; else a hash.
inline const Part* partitioning_salt(const Schema& schema, const model::Partition& partition) {
  const Part& first = schema.key.parts().front();
  return first.form == PartForm::salt && first.size >= partition.count ? &first : nullptr;
}

inline bool in_partition(const Schema& schema, const model::Partition& partition,
                         std::string_view row_key) {
  const Part* salt = partitioning_salt(schema, partition);
  const std::uint64_t number = salt != nullptr
                                   ? parse_decimal(row_key.substr(0, salt->width)).value_or(0)
                                   : read_big_endian<std::uint64_t>(md5(row_key).data() + 8);
  return number % partition.count == partition.index;
}

/// Chooses between the table and its indexes, and works out what to fetch.
class Planner {
 public:
  /// `pinned` names the index that an earlier page used, or is empty for the table itself.
  static Result<Plan> plan(const Context& context, const Permit& permit, BoundQuery query,
                           const std::optional<std::string>& pinned = std::nullopt) {
    const Planner planner(context.schema, query);
    auto route = planner.choose(permit, query.spec.index ? query.spec.index : pinned);
    if (!route) {
      return route.error().with("table", context.schema.table);
    }
    Plan plan{std::move(query), std::move(*route)};
    if (plan.route.index == nullptr) {
      keep_own_buckets(context.schema, plan);
      if (context.traits.remote && !plan.query.past) {
        plan.filter = Pushdown(context.schema).filter_for(plan.query.where);
      }
    }
    choose_cells(context.schema, plan);
    return plan;
  }

 private:
  Planner(const Schema& schema, const BoundQuery& query) : schema_(schema), query_(query) {}

  [[nodiscard]] Result<Route> choose(const Permit& permit,
                                     const std::optional<std::string>& name) const {
    if (query_.past && query_.spec.index) {
      return Error(Errc::invalid_argument, "an index lists rows only as they are now")
          .with("index", *name);
    }
    std::optional<Route> best;
    const auto consider = [&](const Index* index) {
      Route route = route_through(index);
      if (!best || merit(route) > merit(*best)) {
        best = std::move(route);
      }
    };
    if (!query_.spec.index && name.value_or("").empty()) {
      consider(nullptr);
    }
    for (std::size_t i = 0; i < schema_.indexes.size(); ++i) {
      const Index& index = schema_.indexes[i];
      if (name == index.name && !permit.index_ready[i]) {
        return Error(Errc::index_not_ready, "index does not cover every row")
            .with("index", index.name)
            .with_hint("call ensure, and then backfill(\"" + index.name + "\")");
      }
      if (name == index.name && !lists_every_match(index)) {
        return Error(Errc::invalid_argument, "a unique index lacks rows with null, which may match")
            .with("index", index.name)
            .with_hint("add a condition that excludes null from each of its members");
      }
      if (permit.index_ready[i] && !query_.past && name.value_or(index.name) == index.name &&
          (name || (could_help(index) && lists_every_match(index)))) {
        consider(&index);
      }
    }
    if (!best) {
      return Error(Errc::invalid_argument, "entity has no such index").with("index", *name);
    }
    if (best->sorts && !query_.spec.limit) {
      return Error(Errc::invalid_argument, "no key or index provides this order")
          .with("order_by", query_.order.front().field->path)
          .with_hint("add limit(n), which bounds the memory that sorting takes, or an index");
    }
    if (query_.spec.require_range && best->ranges.narrowness == 0) {
      return Error(Errc::invalid_argument, "query would read the whole table")
          .with_hint("require_range needs == or a range on the first member of a key or index");
    }
    return std::move(*best);
  }

  [[nodiscard]] bool lists_every_match(const Index& index) const {
    const auto& fields = index.layout.fields();
    return !index.unique ||
           std::ranges::all_of(boxes_where(query_.where, fields).boxes, [&](const Box& box) {
             return std::ranges::none_of(fields, [&](const Field* field) {
               const auto side = box.find(field);
               return side == box.end() ? field->nullable() : side->second.contains(Value());
             });
           });
  }

  /// A quick way past indexes that the query does not mention.
  [[nodiscard]] bool could_help(const Index& index) const {
    std::vector<const Field*> mentioned;
    query_.where.list_fields(mentioned);
    for (const Order& term : query_.order) {
      mentioned.push_back(term.field);
    }
    return std::ranges::find_first_of(mentioned, index.layout.fields()) != mentioned.end();
  }

  /// On a tie the table wins, since it comes first: a scan of it beats a get for each entry.
  [[nodiscard]] std::tuple<bool, bool, bool, bool, int, bool> merit(const Route& route) const {
    const auto& lanes = route.ranges.lanes;
    const bool only_gets = std::ranges::all_of(
        lanes, [](const Lane& lane) { return std::ranges::all_of(lane.ranges, is_single_row); });
    return {!route.sorts || query_.spec.limit, only_gets && route.index == nullptr,
            route.ranges.narrowness > 0, !route.sorts, route.ranges.narrowness,
            // One merged lane for each bucket costs more than one index lookup for each row.
            lanes.size() <= 16};
  }

  [[nodiscard]] Route route_through(const Index* index) const {
    const KeyLayout& layout = index != nullptr ? index->layout : schema_.key;
    std::vector<const Field*> fields = layout.fields();
    for (const Order& term : query_.order) {
      fields.push_back(term.field);
    }
    const Boxes boxes = boxes_where(query_.where, fields);
    const std::vector<const Field*> constants = constant_fields(boxes, fields);
    const std::vector<Order> order = deciding_terms(constants);

    Route route{index};
    route.may_repeat = std::ranges::any_of(layout.fields(), [&](const Field* field) {
      return !field->in_key && std::ranges::count(constants, field) == 0;
    });
    if (const auto first = first_ordering_part(layout, order, constants)) {
      if (auto ranges = RangeFinder::find(*schema_.type, layout, boxes, first)) {
        route.ranges = std::move(*ranges);
        const bool as_stored = layout.parts()[*first].descending == order.front().descending;
        route.direction = as_stored ? Direction::forward : Direction::backward;
        return route;
      }
    }
    route.ranges = *RangeFinder::find(*schema_.type, layout, boxes, std::nullopt);
    route.sorts = !order.empty();
    return route;
  }

  /// Those that have the same value in every matching row.
  static std::vector<const Field*> constant_fields(const Boxes& boxes,
                                                   std::vector<const Field*> fields) {
    std::erase_if(fields, [&boxes](const Field* field) {
      ValueSet all;
      return std::ranges::any_of(boxes.boxes, [&](const Box& box) {
        const auto side = box.find(field);
        return side == box.end() || !(all = all | side->second).values(*field, 1);
      });
    });
    return fields;
  }

  /// Without terms that cannot break a tie: constants, repeats, and all after the whole key.
  [[nodiscard]] std::vector<Order> deciding_terms(std::vector<const Field*> settled) const {
    const auto is_settled = [&](const Field* field) {
      return std::ranges::count(settled, field) > 0;
    };
    std::vector<Order> terms;
    for (const Order& term : query_.order) {
      if (!is_settled(term.field) && !std::ranges::all_of(schema_.key.fields(), is_settled)) {
        terms.push_back(term);
        settled.push_back(term.field);
      }
    }
    return terms;
  }

  /// The part from which the key's bytes sort as `order` does, or exactly against it.
  static std::optional<std::size_t> first_ordering_part(
      const KeyLayout& layout, const std::vector<Order>& order,
      const std::vector<const Field*>& constants) {
    const std::vector<Part>& parts = layout.parts();
    const auto is_constant = [&](const Part& part) {
      return std::ranges::all_of(
          part.fields, [&](const Field* f) { return std::ranges::count(constants, f) > 0; });
    };
    const auto first = std::ranges::find_if(parts, [&](const Part& part) {
      return !order.empty() && !part.derived() && &part.field() == order.front().field;
    });
    if (first == parts.end()) {
      return std::nullopt;
    }
    const bool against = first->descending != order.front().descending;
    auto part = first;
    for (const Order& term : order) {
      part = std::find_if_not(part, parts.end(), is_constant);
      if (part == parts.end() || !part->ordered() || &part->field() != term.field ||
          (part->descending != term.descending) != against ||
          (part->splits_at_zero() && (part != first || term.field->nullable()))) {
        return std::nullopt;
      }
      ++part;
    }
    return first - parts.begin();
  }

  static void keep_own_buckets(const Schema& schema, Plan& plan) {
    const auto& partition = plan.query.spec.partition;
    const Part* salt = partition ? partitioning_salt(schema, *partition) : nullptr;
    if (salt == nullptr) {
      return;
    }
    for (Lane& lane : plan.route.ranges.lanes) {
      std::vector<KeyRange> own;
      for (std::size_t bucket = partition->index; bucket < salt->size; bucket += partition->count) {
        std::string prefix;
        part_bytes::append_bucket(*salt, bucket, prefix);
        append_overlaps(lane.ranges, {prefix, after_prefix(prefix)}, own);
      }
      lane.ranges = std::move(own);
    }
  }

  static void choose_cells(const Schema& schema, Plan& plan) {
    std::vector<const Field*> tested;
    plan.query.where.list_fields(tested);
    if (plan.route.index != nullptr) {
      std::ranges::copy(plan.route.index->layout.fields(), std::back_inserter(tested));
    }
    plan.tested_cells = schema.cells_for(tested);

    CellList needed = schema.cells;
    if (plan.query.select) {
      std::ranges::copy(*plan.query.select, std::back_inserter(tested));
      std::ranges::copy(schema.key_cells, std::back_inserter(tested));
      for (const Order& term : plan.query.order) {
        tested.push_back(term.field);
      }
      needed = schema.cells_for(tested);
      if (!plan.query.past && std::ranges::none_of(needed, &Field::is_map)) {
        plan.columns = columns_of(schema, needed);
      }
    }
    std::erase_if(needed, [&](const Field* field) {
      return std::ranges::count(plan.tested_cells, field) > 0;
    });
    plan.other_cells = std::move(needed);
  }

  const Schema& schema_;
  const BoundQuery& query_;
};

}  // namespace hbdao::engine
