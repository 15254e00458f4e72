#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/query/cursor.hpp>
#include <hbdao/engine/query/plan.hpp>
#include <hbdao/engine/query/pushdown.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Counts a plan's rows: on the server where that is exact, else by scanning regions side by side.
class RowCounter {
 public:
  RowCounter(const Context& context, Call& call, const Plan& plan)
      : context_(context), schema_(context.schema), call_(call), plan_(plan) {}

  Task<Result<std::size_t>> run() {
    const auto& limit = plan_.query.spec.limit;
    const auto& lanes = plan_.route.ranges.lanes;
    if (limit || !context_.traits.remote || lanes.empty()) {
      HBDAO_CO_CHECK(scan(lanes, limit.value_or(unlimited)));
      co_return total_;
    }
    if (const auto doubtful = doubtful_rows()) {
      HBDAO_CO_TRY(counted, count_on_server(*doubtful));
      if (counted) {
        co_return *counted;
      }
      call_.renew();
    }
    HBDAO_CO_CHECK(scan_regions());
    co_return total_;
  }

 private:
  static constexpr std::size_t most_server_ranges = 256;
  static constexpr std::size_t parallel_scans = 8;

  /// Passes the rows that pass the plan's filter, yet might not match. None if any row might not.
  [[nodiscard]] std::optional<Filter> doubtful_rows() const {
    const Route& route = plan_.route;
    // The server cannot tell a bad row from a good one, so it could not leave one out.
    if (route.index != nullptr || plan_.query.spec.partition || plan_.query.spec.on_bad_row ||
        plan_.query.past || route.ranges.lanes[0].ranges.size() > most_server_ranges ||
        std::ranges::any_of(route.ranges.lanes[0].ranges, is_single_row)) {
      return std::nullopt;
    }
    const Test& where = plan_.query.where;
    Test on_key;
    Test on_cells;
    for (const Test& part :
         where.op == Op::all_of ? std::span(where.children) : std::span(&where, 1)) {
      std::vector<const Field*> fields;
      part.list_fields(fields);
      (cell_list(fields).empty() ? on_key : on_cells).children.push_back(part);
    }
    const auto ranges = RangeFinder::find(*schema_.type, schema_.key,
                                          boxes_where(on_key, schema_.key.fields()), std::nullopt);
    Filter might_fail = Pushdown(schema_).filter_for(on_cells, false);
    if (!ranges->exact || ranges->lanes.size() != 1 ||
        ranges->lanes[0].ranges != route.ranges.lanes[0].ranges || passes_all(might_fail)) {
      return std::nullopt;
    }
    if (schema_.foreign) {
      return join_filters(Filter::Kind::all_of, {plan_.filter, might_fail});
    }
    const Filter blank{.kind = Filter::Kind::column,
                       .column = schema_.marker,
                       .op = Filter::Op::less,
                       .operand = std::string(Marker::lowest_live)};
    return join_filters(Filter::Kind::all_of,
                        {plan_.filter, join_filters(Filter::Kind::any_of, {blank, might_fail})});
  }

  /// None if the server cannot count, or there is a doubtful row.
  Task<Result<std::optional<std::size_t>>> count_on_server(const Filter& doubtful) {
    std::uint64_t passing = 0;
    std::uint64_t doubts = 0;
    std::vector<Task<Result<void>>> counts;
    for (const KeyRange& range : plan_.route.ranges.lanes[0].ranges) {
      counts.push_back(add_server_count(range, plan_.filter, passing));
      counts.push_back(add_server_count(range, doubtful, doubts));
    }
    HBDAO_CO_LET(counted, run_together(counts));
    // One request covers a whole region, so a large one outlasts a deadline that a scan renews.
    if (!counted && counted.error().code() != Errc::unsupported &&
        counted.error().code() != Errc::deadline_exceeded) {
      co_return counted.error();
    }
    const bool exact = counted && doubts == 0;
    co_return exact ? std::optional<std::size_t>(passing) : std::nullopt;
  }

  Task<Result<void>> add_server_count(const KeyRange& range, const Filter& filter,
                                      std::uint64_t& sum) {
    const Scan request{.table = schema_.table,
                       .range = range,
                       .families = schema_.families,
                       .filter = passes_all(filter) ? nullptr : &filter};
    HBDAO_CO_TRY(rows, context_.store.count(call_, request));
    sum += rows;
    co_return Result<void>();
  }

  Task<Result<void>> scan(std::vector<Lane> lanes, std::size_t wanted) {
    const auto count = [this](Match& /*match*/) { ++total_; };
    Cursor cursor(context_, call_, plan_, wanted, {}, std::move(lanes));
    cursor.share(counted_);
    HBDAO_CO_LET(done, cursor.drain(count));
    co_return done;
  }

  Task<Result<void>> scan_regions() {
    const Index* index = plan_.route.index;
    HBDAO_CO_TRY(splits, context_.store.split_points(
                             call_, index != nullptr ? index->table : schema_.table));
    // Regions are dealt in turn, since neighbours tend to be busy together.
    std::vector<Lane> shares(std::min(splits.size() + 1, parallel_scans));
    for (std::size_t region = 0; region <= splits.size(); ++region) {
      const KeyRange bounds{region > 0 ? splits[region - 1] : "",
                            region < splits.size() ? splits[region] : ""};
      append_overlaps(plan_.route.ranges.lanes[0].ranges, bounds,
                      shares[region % shares.size()].ranges);
    }
    std::vector<Task<Result<void>>> scans;
    scans.reserve(shares.size());
    for (Lane& share : shares) {
      scans.push_back(scan({std::move(share)}, unlimited));
    }
    HBDAO_CO_LET(done, run_together(scans));
    co_return done;
  }

  const Context& context_;
  const Schema& schema_;
  Call& call_;
  const Plan& plan_;
  std::size_t total_ = 0;
  RowKeys counted_;
};

}  // namespace hbdao::engine
