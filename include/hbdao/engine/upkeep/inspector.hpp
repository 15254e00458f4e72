#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/upkeep/resumable_sweep.hpp>
#include <hbdao/engine/write/claims.hpp>
#include <hbdao/engine/write/entries.hpp>
#include <hbdao/engine/write/lockstep.hpp>
#include <hbdao/engine/write/row_steps.hpp>
#include <hbdao/engine/write/row_writer.hpp>
#include <hbdao/model/engine.hpp>
#include <hbdao/model/upkeep.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Compares one row with its entries, or one entry with its row, and mends them unless the job is
/// only to check. Writers may be running.
class Inspector {
 public:
  /// `now` is a time, in milliseconds, that the store's clock has reached.
  Inspector(const Context& context, model::Upkeep job, std::int64_t now, IndexReport& report)
      : context_(context), schema_(context.schema), job_(job), now_(now), report_(report) {}

  Task<Result<void>> inspect_row(Lockstep& steps, std::span<const Index* const> indexes,
                                 Reading read) {
    const std::string key(read.row.key);
    if (!holds_entity(schema_, read.row)) {
      HBDAO_CO_LET(done, inspect_leftover(steps, key, read.row));
      co_return done;
    }
    ++report_.rows;
    const OwnedEntity scratch = make_entity(*schema_.type);
    bool readable = true;
    for (const Index* index : indexes) {
      const auto entry_key = stored_entry_key(schema_, *index, read.row, scratch.get());
      if (!entry_key && std::exchange(readable, false)) {
        note(report_.unreadable, entry_key.error());
      }
      if (entry_key && *entry_key) {
        HBDAO_CO_CHECK(inspect_listing(steps, *index, **entry_key, read));
      }
    }
    co_return Result<void>();
  }

  Task<Result<void>> inspect_entry(Lockstep& steps, const Index& index, Reading entry) {
    if (index.unique) {
      HBDAO_CO_LET(done, inspect_claim(steps, index, entry));
      co_return done;
    }
    for (const Cell& cell : entry.row.cells) {
      ++report_.entries;
      HBDAO_CO_TRY(owner, read_owner(steps, cell.value));
      if (Marker(schema_, owner.row).entry_token(index.name) == cell.qualifier) {
        continue;
      }
      // Under a TTL, an entry outlives its row by design, and then expires too.
      const bool row_expired =
          schema_.expires() && std::chrono::milliseconds(now_ - cell.timestamp) >= schema_.ttl;
      if (is_young(cell) || row_expired) {
        ++report_.pending;
      } else {
        note(report_.dead, fault("entry is dead", index, cell.value));
        RowOp removal = entry_delete(index.table, entry.row.key, cell.qualifier);
        HBDAO_CO_AWAIT(steps.send(std::span(&removal, mends() ? 1 : 0)));
        if (removal.error) {
          co_return *removal.error;
        }
      }
    }
    co_return Result<void>();
  }

 private:
  [[nodiscard]] bool mends() const { return job_ != model::Upkeep::check; }

  [[nodiscard]] bool is_young(const Cell& cell) const {
    return std::chrono::milliseconds(now_ - cell.timestamp) <= entry_grace;
  }

  [[nodiscard]] Error fault(std::string_view summary, const Index& index,
                            std::string_view row) const {
    return row_error(schema_, row, Errc::corrupt, summary).with("index", index.name);
  }

  void note(std::size_t& count, const Error& example) {
    note_fault(count, report_.examples, example);
  }

  /// A damaged entry may name no possible row.
  Task<Result<Reading>> read_owner(Lockstep& steps, std::string_view key) const {
    if (!check_row_key(schema_.table, key)) {
      co_return Reading();
    }
    HBDAO_CO_LET(read, read_row(steps, schema_.table, key, Get{schema_.families}));
    co_return read;
  }

  Task<Result<void>> inspect_leftover(Lockstep& steps, std::string_view key, const Row& row) {
    ++report_.leftovers;
    // Under a TTL it goes by itself.
    if (job_ == model::Upkeep::repair && !schema_.expires()) {
      // A new timestamp on the marker shows whether the clock has caught up with the counters.
      const Marker marker(schema_, row);
      if (marker.erased()) {
        HBDAO_CO_CHECK(fence(context_, steps, key, marker));
      }
      // Mending a neighbour's claim may fence this row meanwhile.
      for (int attempt = 0; attempt < 3; ++attempt) {
        HBDAO_CO_TRY(cleared, clear_leftovers(context_, steps, key));
        if (cleared) {
          break;
        }
      }
    }
    co_return Result<void>();
  }

  Task<Result<void>> inspect_listing(Lockstep& steps, const Index& index,
                                     std::string_view entry_key, const Reading& read) {
    const std::string_view key = read.row.key;
    const Marker marker(schema_, read.row);
    const std::string_view token = marker.entry_token(index.name);
    Reading entry;
    // An older build may have regained a value without renewing its claim, while a release of
    // that claim is still under way. So a backfill trusts no claim.
    if (index.unique ? job_ != model::Upkeep::backfill : !token.empty()) {
      HBDAO_CO_TRY(found, read_row(steps, index.table, entry_key));
      entry = std::move(found);
    }
    const Claim claim(entry.row);
    if (index.unique ? claim.owner() == key : entry.row.find(default_family, token) != nullptr) {
      co_return Result<void>();
    }
    if (mends()) {
      HBDAO_CO_LET(mended, mend(steps, index, read));
      co_return mended;
    }
    HBDAO_CO_TRY(holder, read_owner(steps, index.unique ? claim.owner() : ""));
    // A writer may have moved the row on since it was scanned.
    HBDAO_CO_TRY(again, read_owner(steps, key));
    if (Marker(schema_, again.row).text() == marker.text() && holds_entity(schema_, again.row)) {
      if (yields_key(schema_, index, holder.row, entry_key)) {
        note(
            report_.duplicates,
            fault("another row holds this unique value", index, key).with("holder", claim.owner()));
      } else {
        note(report_.missing, fault("entry is missing", index, key));
      }
    }
    co_return Result<void>();
  }

  Task<Result<void>> mend(Lockstep& steps, const Index& index, const Reading& read) {
    const WriteOrder order{.action = Action::mend, .mended_index = &index};
    model::Slot slot{nullptr};
    RowWriter writer(context_, steps, order, slot, read.row.key, read);
    HBDAO_CO_AWAIT(writer.run());
    if (slot.error && slot.error->code() != Errc::duplicate_value) {
      co_return *slot.error;
    }
    if (slot.error) {
      note(report_.duplicates, *slot.error);
    } else if (slot.hit && job_ == model::Upkeep::backfill) {
      ++report_.missing;
    } else if (slot.hit) {
      note(report_.missing, fault("entry is missing", index, read.row.key));
    }
    co_return Result<void>();
  }

  /// Repair takes even a young claim, since the fence makes its writer start again.
  Task<Result<void>> inspect_claim(Lockstep& steps, const Index& index, const Reading& entry) {
    ++report_.entries;
    const Claim claim(entry.row);
    HBDAO_CO_TRY(owner, read_owner(steps, claim.owner()));
    if (yields_key(schema_, index, owner.row, entry.row.key)) {
      co_return Result<void>();
    }
    if (is_young(entry.row.cells.front())) {
      ++report_.pending;
    } else {
      note(report_.dead, fault("claim is dead", index, claim.owner()));
    }
    if (mends()) {
      const ClaimSteps claim_steps(context_, steps, index, entry.row.key);
      HBDAO_CO_TRY(displaced, claim_steps.displace(claim.owner(), owner.row));
      // Another change to the marker, such as the fence of another claim, serves as well.
      HBDAO_CO_TRY(again, read_owner(steps, displaced ? "" : claim.owner()));
      if (displaced || (Marker(schema_, again.row).text() != Marker(schema_, owner.row).text() &&
                        !yields_key(schema_, index, again.row, entry.row.key))) {
        HBDAO_CO_CHECK(claim_steps.remove(entry));
      }
    }
    co_return Result<void>();
  }

  const Context& context_;
  const Schema& schema_;
  model::Upkeep job_;
  std::int64_t now_;
  IndexReport& report_;
};

}  // namespace hbdao::engine
