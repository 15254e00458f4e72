#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/marker.hpp>
#include <hbdao/engine/query/lane_reader.hpp>
#include <hbdao/engine/query/plan.hpp>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// Where a key stands among all lanes.
struct LanePosition {
  bool rank;
  std::string_view suffix;
  std::string_view prefix;

  LanePosition(bool lane_rank, std::string_view key, std::size_t prefix_size)
      : rank(lane_rank), suffix(key.substr(prefix_size)), prefix(key.substr(0, prefix_size)) {}
  auto operator<=>(const LanePosition&) const = default;
};

/// A stored row that may match.
struct Candidate {
  Row row;
  const Lane* lane;
  Row entry{};  ///< The index entry that led to it, if any.

  /// The key by which it is ordered.
  [[nodiscard]] std::string_view place() const { return entry.cells.empty() ? row.key : entry.key; }
};

/// The rows along a route, in its order: merges the lanes, and follows index entries.
class RowSource {
 public:
  /// `wanted` is about how many rows the caller needs. `is_share` says that others read beside it.
  RowSource(const Context& context, Call& call, const Plan& plan, std::vector<Lane> lanes,
            Direction direction, std::size_t wanted, bool is_share)
      : context_(context), call_(call), plan_(plan) {
    const Index* index = plan.route.index;
    pattern_.table = index != nullptr ? index->table : context.schema.table;
    pattern_.direction = direction;
    if (index == nullptr) {
      pattern_.families = context.schema.families;
      pattern_.columns = plan.columns;
      // A range with a start lets the server find the rows, which are then read whole. Later
      // versions count too: they may have pushed out one from within the range.
      if (const auto& past = plan.query.past; past && past->range().begin > 0) {
        pattern_.time.begin = past->range().begin;
      } else {
        pattern_.versions = versions();
      }
      pattern_.filter = passes_all(plan.filter) ? nullptr : &plan.filter;
    }
    // Each entry brings a row of unknown size, which no byte limit of the scan bounds.
    const std::size_t usual = index != nullptr || !context.traits.remote ? 1'000 : 10'000;
    const std::size_t count = std::max<std::size_t>(lanes.size(), 1);
    most_ = plan.query.spec.batch_size.value_or(usual);
    step_ = std::min(wanted, most_);
    const std::size_t most = std::min(most_, std::max<std::size_t>(usual * 4 / count, 16));
    const bool is_long = wanted > most_ && context.traits.remote;
    const bool in_parallel = is_long && wanted == unlimited && count == 1 && !is_share &&
                             index == nullptr && !plan.query.spec.batch_size;
    const Appetite appetite{std::min({step_, most, step_ * 2 / count + 2}), most, is_long,
                            in_parallel};
    for (Lane& lane : lanes) {
      hungry_.push_back(
          &readers_.emplace_back(context.store, call, pattern_, std::move(lane), appetite));
    }
  }
  RowSource(const RowSource&) = delete;
  RowSource& operator=(const RowSource&) = delete;

  [[nodiscard]] bool finished() const { return ready_.empty() && hungry_.empty(); }

  /// The next few, perhaps none.
  Task<Result<std::vector<Candidate>>> next() {
    std::vector<Candidate> found;
    do {
      HBDAO_CO_CHECK(feed());
      merge_into(found);
      // Entries are worth gathering, since each batch of them costs another round trip.
    } while (plan_.route.index != nullptr && found.size() < step_ && !finished());
    step_ = std::min(step_ * 4, most_);
    HBDAO_CO_CHECK(fetch_rows(found));
    std::erase_if(found, [this](const Candidate& candidate) {
      return !holds_entity(context_.schema, candidate.row);
    });
    co_return found;
  }

  Task<> close() {
    for (LaneReader& reader : readers_) {
      HBDAO_CO_AWAIT(reader.close());
    }
  }

 private:
  [[nodiscard]] std::int32_t versions() const {
    // A selected struct brings its histories whole.
    const auto& select = plan_.query.select;
    const auto is_wanted = [&](const Field* field) {
      return !select || std::ranges::count(*select, field) > 0;
    };
    return plan_.query.past || std::ranges::any_of(context_.schema.histories, is_wanted)
               ? all_versions
               : 1;
  }

  static LanePosition position(const LaneReader& reader) {
    return {reader.lane().rank, reader.row().key, reader.lane().prefix.size()};
  }

  /// The heap's order: its front is the reader whose row comes first.
  [[nodiscard]] auto comes_later() const {
    return [forward = pattern_.direction == Direction::forward](LaneReader* a, LaneReader* b) {
      return forward ? position(*b) < position(*a) : position(*a) < position(*b);
    };
  }

  Task<Result<void>> feed() {
    std::vector<Task<Result<void>>> refills;
    refills.reserve(hungry_.size());
    for (LaneReader* reader : hungry_) {
      refills.push_back(reader->refill());
    }
    HBDAO_CO_CHECK(run_together(refills));
    for (LaneReader* reader : std::exchange(hungry_, {})) {
      requeue(*reader);
    }
    co_return Result<void>();
  }

  void requeue(LaneReader& reader) {
    if (reader.has_row()) {
      ready_.push_back(&reader);
      std::ranges::push_heap(ready_, comes_later());
    } else if (!reader.finished()) {
      hungry_.push_back(&reader);
    }
  }

  /// Stops when a lane runs dry, since its next row could come first.
  void merge_into(std::vector<Candidate>& found) {
    const auto& partition = plan_.query.spec.partition;
    found.reserve(std::min<std::size_t>(step_, 1'024));
    while (!ready_.empty() && hungry_.empty() && found.size() < step_) {
      std::ranges::pop_heap(ready_, comes_later());
      LaneReader& reader = *ready_.back();
      ready_.pop_back();
      Candidate candidate{reader.take_row(), &reader.lane()};
      requeue(reader);
      if (plan_.route.index != nullptr) {
        std::swap(candidate.row, candidate.entry);
        candidate.row.key = candidate.entry.cells.front().value;
      }
      if (!partition || in_partition(context_.schema, *partition, candidate.row.key)) {
        found.push_back(std::move(candidate));
      }
    }
  }

  /// Gets the rows behind entries or a time range, and those of which a narrow scan saw only a
  /// blank marker.
  Task<Result<void>> fetch_rows(std::vector<Candidate>& found) {
    const Schema& schema = context_.schema;
    std::vector<Candidate*> unknown;
    for (Candidate& candidate : found) {
      if (plan_.route.index != nullptr || !pattern_.time.is_all() ||
          (plan_.columns && !holds_entity(schema, candidate.row))) {
        unknown.push_back(&candidate);
      }
    }
    if (unknown.size() >= gets_per_scan && rows_are_neighbours_) {
      HBDAO_CO_CHECK(scan_neighbours(unknown));
    }
    std::vector<RowOp> ops;
    ops.reserve(unknown.size());
    for (const Candidate* candidate : unknown) {
      ops.push_back({schema.table, candidate->row.key, Get{schema.families, versions()}});
    }
    HBDAO_CO_AWAIT(execute_all(context_.store, call_, ops));
    for (std::size_t i = 0; i < ops.size(); ++i) {
      if (ops[i].error) {
        co_return *ops[i].error;
      }
      unknown[i]->row = std::move(ops[i].found);
    }
    co_return Result<void>();
  }

  /// As in the reverse index of a plain key: entries that are neighbours have rows that are, too.
  [[nodiscard]] bool entries_follow_the_key() const {
    const KeyLayout& key = context_.schema.key;
    return plan_.route.index != nullptr && plan_.route.index->layout.fields() == key.fields() &&
           std::ranges::all_of(key.parts(), &Part::ordered);
  }

  /// Takes out of `unknown` the rows that one short scan brings.
  Task<Result<void>> scan_neighbours(std::vector<Candidate*>& unknown) {
    std::ranges::sort(unknown, {}, [](const Candidate* candidate) { return candidate->row.key; });
    const Scan scan{.table = context_.schema.table,
                    .range = {std::string(unknown.front()->row.key),
                              std::string(unknown.back()->row.key) + '\0'},
                    .families = context_.schema.families,
                    .max_rows = unknown.size(),
                    .versions = versions()};
    HBDAO_CO_TRY(batch, context_.store.scan(call_, scan));
    auto row = batch.rows.begin();
    for (Candidate*& candidate : unknown) {
      row = std::ranges::lower_bound(row, batch.rows.end(), candidate->row.key, {}, &Row::key);
      if (row != batch.rows.end() && row->key == candidate->row.key) {
        std::exchange(candidate, nullptr)->row = std::move(*row++);
      }
    }
    const std::size_t brought = std::erase(unknown, nullptr);
    rows_are_neighbours_ = brought > unknown.size();
    co_return Result<void>();
  }

  /// For fewer rows, gets cost a server less.
  static constexpr std::size_t gets_per_scan = 4;

  const Context& context_;
  Call& call_;
  const Plan& plan_;
  bool rows_are_neighbours_ = entries_follow_the_key();
  Scan pattern_;
  std::size_t step_;
  std::size_t most_;
  std::deque<LaneReader> readers_;
  std::vector<LaneReader*> ready_;
  std::vector<LaneReader*> hungry_;
};

}  // namespace hbdao::engine
