#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/write/batch.hpp>
#include <hbdao/engine/write/lockstep.hpp>
#include <hbdao/engine/write/row_writer.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace hbdao::engine {

/// Adds to one counter of many rows. Each slot's entity holds its amount, and gets its total.
class Incrementer {
 public:
  Incrementer(const Context& context, const Field& counter)
      : context_(context), counter_(counter) {}

  Task<> run(Call& call, Slots slots) const {
    while (!slots.empty()) {
      const Slots round = take_round(slots);
      std::map<std::string, std::vector<model::Slot*>> by_row;
      for (model::Slot* slot : round) {
        if (std::string key = row_key_for(context_.schema, Lookup::required, *slot); !key.empty()) {
          by_row[std::move(key)].push_back(slot);
        }
      }
      Lockstep steps(context_, call);
      std::vector<Task<>> rows;
      rows.reserve(by_row.size());
      for (const auto& [key, same_row] : by_row) {
        rows.push_back(add_together(steps, key, same_row));
      }
      HBDAO_CO_AWAIT(run_for_slots(steps, rows, round));
      renew_after_progress(call, round);
    }
  }

 private:
  /// Unsigned, so that sums wrap as the store's do.
  [[nodiscard]] std::uint64_t amount_of(const model::Slot& slot) const {
    return static_cast<std::uint64_t>(std::get<Integer>(counter_.scalar(slot.entity)));
  }

  Task<> add_together(Lockstep& steps, std::string_view key, Slots slots) const {
    std::uint64_t sum = 0;
    for (const model::Slot* slot : slots) {
      sum += amount_of(*slot);
    }
    HBDAO_CO_LET(total, add(steps, key, static_cast<std::int64_t>(sum)));
    std::uint64_t running = total ? static_cast<std::uint64_t>(*total) - sum : 0;
    for (model::Slot* slot : slots) {
      running += amount_of(*slot);
      counter_.assign(Integer{static_cast<std::int64_t>(running)}, slot->entity);
      slot->error = total ? std::nullopt : std::optional(total.error());
    }
  }

  /// Only a live marker lets it through, so it neither conjures a row nor outlasts an erase.
  Task<Result<std::int64_t>> add(Lockstep& steps, std::string_view key, std::int64_t amount) const {
    const Schema& schema = context_.schema;
    if (schema.foreign) {
      RowOp op{schema.table, key, Increment{counter_.name.family, counter_.name.qualifier, amount}};
      HBDAO_CO_AWAIT(steps.send(op));
      co_return op.error ? Result<std::int64_t>(*op.error) : op.total;
    }
    const Guard live{schema.marker.family, schema.marker.qualifier,
                     std::string(Marker::lowest_live), Guard::Test::at_least};
    for (;;) {
      RowOp op{schema.table, key,
               Increment{counter_.name.family, counter_.name.qualifier, amount, live}};
      HBDAO_CO_AWAIT(steps.send(op));
      const bool may_count = op.applied || (op.error && op.error->code() == Errc::outcome_unknown);
      if (may_count && context_.traits.loose_increment_guards) {
        HBDAO_CO_LET(withdrawn, withdraw_if_erased(steps, key));
        if (withdrawn && *withdrawn) {
          co_return row_error(schema, key, Errc::not_found, "no such row");
        }
      }
      if (op.error || op.applied) {
        co_return op.error ? Result<std::int64_t>(*op.error) : op.total;
      }
      // Another program's row has no marker yet.
      const WriteOrder order{Action::mend};
      model::Slot mended{nullptr};
      RowWriter writer(context_, steps, order, mended, key);
      HBDAO_CO_AWAIT(writer.run());
      if (mended.error) {
        co_return as_preparation_failure(*mended.error);
      }
      if (!mended.hit || (steps.call().expired() && !steps.call().cancelled())) {
        co_return mended.hit
            ? row_error(schema, key, Errc::conflict, "other writers kept erasing the row")
            : row_error(schema, key, Errc::not_found, "no such row");
      }
    }
  }

  /// An erase may have come between the guard and the increment, which then must not leave a row
  /// that is only counters. True if it was taken back.
  Task<Result<bool>> withdraw_if_erased(Lockstep& steps, std::string_view key) const {
    const Schema& schema = context_.schema;
    HBDAO_CO_TRY(read, read_row(steps, schema.table, key));
    if (Marker(schema, read.row).erased()) {
      // The eraser's own clearing may have read the counter before the increment.
      HBDAO_CO_CHECK(clear_leftovers(context_, steps, key));
      HBDAO_CO_TRY(again, read_row(steps, schema.table, key));
      read = std::move(again);
    }
    if (!has_only_counters(steps.permit(), read.row)) {
      co_return false;
    }
    Mutation removal;
    removal.guard = Marker("").guard(schema);
    for (const Cell& cell : read.row.cells) {
      removal.remove(cell.family, cell.qualifier, cell.timestamp);
    }
    HBDAO_CO_LET(removed, try_mutation(steps, schema.table, key, std::move(removal),
                                       context_.next_tick(read.at)));
    co_return removed;
  }

  const Context& context_;
  const Field& counter_;
};

}  // namespace hbdao::engine
