#pragma once

#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/catalog/catalog_row.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/upkeep/migration_tally.hpp>
#include <hbdao/engine/upkeep/resumable_sweep.hpp>
#include <hbdao/engine/write/row_writer.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace hbdao::engine {

/// Fills an entity's table from another entity's. Meanwhile the source refuses writes, which the
/// copy could miss, and the target refuses every call, which could miss rows.
class Copier {
 public:
  using Convert = FunctionRef<bool(void* from, void* to)>;

  Copier(const Context& source, const Context& target, Call& call, Convert convert,
         const MigrationOptions& options)
      : source_(source), target_(target), call_(call), convert_(convert), options_(options) {}

  /// The target's tables must be there.
  Task<Result<MigrationReport>> run() {
    call_.migrates = true;
    HBDAO_CO_TRY(before, read_catalog_row(target_, call_));
    const auto close_source = [&](Facts& facts) { return close(facts, before.facts); };
    HBDAO_CO_CHECK(edit_catalog_row(source_, call_, close_source));
    const auto close_target = [this](Facts& facts) { return take_over(facts); };
    HBDAO_CO_TRY(facts, edit_catalog_row(target_, call_, close_target));
    target_.catalog.forget();
    if (!facts.contains(fact::copying)) {
      co_return tally_.report;
    }
    SweepProgress progress = SweepProgress::parse(facts.at(fact::copying));
    // An earlier run that is still alive must have stopped before the table opens.
    if (!progress.ranges.empty()) {
      HBDAO_CO_AWAIT(outwait_leases(target_, call_));
    }

    const auto on_row = [this](Lockstep& steps, Reading row) {
      return copy_row(steps, std::move(row.row));
    };
    const auto report = [this] { return report_progress(target_.schema, options_, tally_.report); };
    const auto is_faultless = [this] { return tally_.report.failed == 0; };
    const auto save = [this](Facts& stored, const SweepProgress& so_far) -> Result<void> {
      // The last note may have been written although its reply was lost.
      if (so_far.ranges.empty() && !stored.contains(fact::copying)) {
        return {};
      }
      if (SweepProgress::parse(fact_value(stored, fact::copying)).id != id_) {
        return taken_over();
      }
      stored[fact::copying] = so_far.text();
      if (so_far.ranges.empty()) {
        stored.erase(fact::copying);
      }
      return {};
    };
    const Schema& from = source_.schema;
    const Scan pattern{
        .table = from.table, .families = from.families, .versions = from.versions_to_read()};
    const Sweep sweep(target_, call_, Access::write, pattern, options_);
    const ResumableWork work{on_row, report, is_faultless, save};
    HBDAO_CO_CHECK(sweep_resumably(target_, call_, sweep, std::move(progress), work));
    co_return tally_.outcome(target_.schema,
                             "make convert mend or leave out those rows, and call it again; or "
                             "reopen the old table with apply");
  }

 private:
  [[nodiscard]] Error taken_over() const {
    return Error(Errc::migrating, "a later call has taken the copy over")
        .with("table", target_.schema.table);
  }

  [[nodiscard]] Result<void> check_target(const Facts& target) const {
    const std::string_view from = fact_value(target, fact::copied_from);
    if (target.contains(fact::copying) && from != source_.schema.name) {
      return Error(Errc::migrating, "table is still being filled from another")
          .with("table", target_.schema.table)
          .with("from", from);
    }
    return {};
  }

  /// A table that is not in the catalog cannot be closed.
  Result<void> close(Facts& source, const Facts& target) const {
    if (auto free = check_target(target); !free || source.empty()) {
      return free;
    }
    if (fact_value(target, fact::copied_from) != source_.schema.name) {
      source[fact::copied_to] = target_.schema.name;
    } else if (!source.contains(fact::copied_to)) {
      return Error(Errc::conflict, "old table has been reopened, so its copy may be out of date")
          .with("table", target_.schema.table)
          .with_hint("drop this table to start over");
    }
    return {};
  }

  Result<void> take_over(Facts& target) const {
    if (auto free = check_target(target); !free) {
      return free;
    }
    const std::string& name = source_.schema.name;
    if (std::exchange(target[fact::copied_from], name) != name || target.contains(fact::copying)) {
      std::string& note = target[fact::copying];
      note = SweepProgress{id_, SweepProgress::parse(note).ranges}.text();
    }
    return {};
  }

  Task<Result<void>> copy_row(Lockstep& steps, Row row) {
    const Schema& from = source_.schema;
    const Schema& to = target_.schema;
    if (steps.permit().copy_id != id_) {
      co_return taken_over();
    }
    if (!holds_entity(from, row)) {
      co_return Result<void>();
    }
    ++tally_.report.rows;
    const OwnedEntity old_entity = make_entity(*from.type);
    const OwnedEntity entity = make_entity(*to.type);
    if (auto decoded = decode_row(from, row, from.cells, old_entity.get()); !decoded) {
      co_return tally_.note(decoded.error());
    }
    if (!convert_(old_entity.get(), entity.get())) {
      co_return Result<void>();
    }
    const auto key = encode_new_key(to, entity.get());
    if (!key) {
      co_return tally_.note(key.error().with("old_row", row.key));
    }
    const WriteOrder order{
        .action = Action::insert,
        .written_at = from.expires() ? RowChange::written_at(from, row) : store_time};
    model::Slot slot{entity.get()};
    RowWriter writer(target_, steps, order, slot, *key);
    HBDAO_CO_AWAIT(writer.run());
    if (slot.error && slot.error->code() == Errc::already_exists) {
      // An earlier run may have copied it after its last note.
      HBDAO_CO_TRY(there, read_row(steps, to.table, *key, Get{to.families}));
      if (holds_the_same(there.row, entity.get())) {
        co_return Result<void>();
      }
      slot.error = slot.error->as(Errc::already_exists, "two different rows get this key");
    }
    tally_.report.written += slot.error ? 0 : 1;
    co_return slot.error ? tally_.note(slot.error->with("old_row", row.key)) : Result<void>();
  }

  /// By the newest value of each cell, but the version's.
  [[nodiscard]] bool holds_the_same(const Row& row, const void* entity) const {
    const Schema& schema = target_.schema;
    const auto values_of = [&](const void* holder) {
      std::map<ColumnName, std::optional<std::string>> values;
      const Mutation cells = encode_cells(schema, row.key, holder).value();
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const Change cell = cells[i];
        values[{std::string(cell.family), std::string(cell.qualifier)}] = cell.value;
      }
      if (schema.version != nullptr) {
        values.erase(schema.version->name);
      }
      return values;
    };
    const OwnedEntity stored = make_entity(*schema.type);
    return decode_row(schema, row, schema.cells, stored.get()) &&
           values_of(stored.get()) == values_of(entity);
  }

  const Context& source_;
  const Context& target_;
  Call& call_;
  Convert convert_;
  const MigrationOptions& options_;
  MigrationTally tally_;
  std::string id_ = target_.tokens.next();
};

}  // namespace hbdao::engine
