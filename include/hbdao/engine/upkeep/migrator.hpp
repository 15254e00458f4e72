#pragma once

#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/catalog/catalog_row.hpp>
#include <hbdao/engine/catalog/schema_facts.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/md5.hpp>
#include <hbdao/engine/upkeep/migration_tally.hpp>
#include <hbdao/engine/upkeep/resumable_sweep.hpp>
#include <hbdao/engine/write/row_writer.hpp>
#include <hbdao/model/upkeep.hpp>

#include <boost/algorithm/hex.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

namespace hbdao::engine {

/// Rewrites an entity's rows in their table, while other programs run.
class Migrator {
 public:
  Migrator(const Context& context, Call& call, const MigrationOptions& options)
      : context_(context), schema_(context.schema), call_(call), options_(options) {}

  /// Moves cells out of former columns, and writes recorded defaults into the rows that rest on
  /// them.
  Task<Result<MigrationReport>> run() {
    if (schema_.foreign) {
      co_return Error(Errc::invalid_argument, "a foreign table is its owner's to migrate")
          .with("table", schema_.table);
    }
    context_.catalog.forget();
    HBDAO_CO_CHECK(context_.catalog.permit(call_, Access::write));
    // Nobody may write the new column while a build that lacks it can still read.
    HBDAO_CO_TRY(retiring, advance_renames(Rename::retiring));
    const auto must_retire = [&](const Field* field) {
      return rename_state(retiring, *field) == Rename::retiring;
    };
    if (std::ranges::any_of(schema_.renamed, must_retire)) {
      HBDAO_CO_AWAIT(outwait_leases(context_, call_));
    }
    const auto save = [this](Facts& stored, const SweepProgress& so_far) {
      return note_progress(stored, so_far);
    };
    // Another build's migration may finish part of the work, which makes the rest a new job.
    for (;;) {
      HBDAO_CO_TRY(facts, advance_renames(Rename::moving));
      const std::string job = pending_job(facts);
      if (job.empty() || finished_) {
        co_return tally_.report;
      }
      const SweepProgress noted = SweepProgress::parse(fact_value(facts, fact::migration));
      const SweepProgress progress = noted.id == job ? noted : SweepProgress{job};
      HBDAO_CO_CHECK(rewrite_rows(Action::migrate, progress, save));
    }
  }

  /// Gives all cells and entries of each row one age.
  Task<Result<MigrationReport>> renew_rows() {
    const auto save_nothing = [](Facts& /*facts*/, const SweepProgress& /*so_far*/) {
      return Result<void>();
    };
    HBDAO_CO_LET(report, rewrite_rows(Action::renew, SweepProgress(), save_nothing));
    co_return report;
  }

 private:
  Task<Result<Facts>> advance_renames(Rename state) {
    const auto edit = [&](Facts& facts) -> Result<void> {
      // Its layout in the catalog would keep the former names.
      for (const auto& [index, index_state] : recorded_indexes(facts)) {
        if (!schema_.renamed.empty() && is_maintained(index_state) &&
            std::ranges::count(schema_.indexes, index, &Index::name) == 0) {
          return Error(Errc::schema_outdated, "table has an index that this build lacks")
              .with("table", schema_.table)
              .with("index", index)
              .with_hint("migrate from a build that declares it");
        }
      }
      for (const Field* field : schema_.renamed) {
        set_rename(facts, *field, std::max(rename_state(facts, *field), state));
      }
      return Result<void>();
    };
    HBDAO_CO_LET(facts, edit_catalog_row(context_, call_, edit));
    context_.catalog.forget();
    co_return facts;
  }

  /// Names the columns that need the sweep, so that no build resumes another's. Empty for none.
  [[nodiscard]] std::string pending_job(const Facts& stored) const {
    const Facts ours = facts_of(schema_, stored);
    std::string columns;
    for (const Field& field : schema_.fields) {
      if (&recorded_place(stored, field) != &field || other_default(field, ours, stored)) {
        columns += field.column() + '\n';
      }
    }
    return columns.empty() ? "" : boost::algorithm::hex(md5(columns).substr(0, 8));
  }

  Result<void> note_progress(Facts& facts, const SweepProgress& progress) {
    // Another process may have finished the same work.
    if (pending_job(facts) != progress.id) {
      return {};
    }
    facts[fact::migration] = progress.text();
    if (progress.ranges.empty()) {
      facts.erase(fact::migration);
      record_the_new_columns(facts);
      finished_ = true;
    }
    return {};
  }

  void record_the_new_columns(Facts& facts) const {
    const Facts recorded = facts;
    const Facts before = facts_of(schema_, facts);
    for (const Field* field : schema_.renamed) {
      set_rename(facts, *field, Rename::moved);
    }
    const Facts ours = facts_of(schema_, facts);
    for (const auto& [name, value] : before) {
      if (!ours.contains(name)) {
        facts.erase(name);
      }
    }
    for (const auto& [name, value] : ours) {
      if (fact_value(before, name) != value) {
        facts[name] = value;
      }
    }
    for (const Field* field : schema_.single_cells) {
      record_default(field->column(), ours, facts);
      if (other_default(*field, before, recorded)) {
        facts[fact::pinned + field->column()] = "true";
      }
      // Builds that have another of the accepted types go on.
      const Place& from = recorded_place(recorded, *field);
      for (const std::string& kind : {fact::type, fact::properties}) {
        if (const auto known = recorded.find(kind + from.column());
            known != recorded.end() && from.codec.name() == field->codec.name()) {
          facts[kind + field->column()] = known->second;
        }
      }
    }
  }

  Task<Result<MigrationReport>> rewrite_rows(Action action, SweepProgress progress,
                                             decltype(ResumableWork::save) save) {
    const WriteOrder order{action};
    const auto on_row = [&](Lockstep& steps, Reading row) {
      return rewrite_row(steps, order, std::move(row));
    };
    const auto report = [this] { return report_progress(schema_, options_, tally_.report); };
    const auto is_faultless = [this] { return tally_.report.failed == 0; };
    const ResumableWork work{on_row, report, is_faultless, save};
    const Sweep sweep(context_, call_, Access::write,
                      {.table = schema_.table, .families = schema_.families}, options_);
    HBDAO_CO_CHECK(sweep_resumably(context_, call_, sweep, std::move(progress), work));
    context_.catalog.forget();
    co_return tally_.outcome(schema_, "put or erase those rows, and call it again");
  }

  Task<Result<void>> rewrite_row(Lockstep& steps, const WriteOrder& order, Reading read) {
    if (!holds_entity(schema_, read.row)) {
      co_return Result<void>();
    }
    ++tally_.report.rows;
    const std::string key(read.row.key);
    const OwnedEntity entity = make_entity(*schema_.type);
    model::Slot slot{entity.get()};
    // The scan has not seen the families that only other builds use.
    std::optional<Reading> known;
    if (!schema_.expires() || steps.permit().unmapped.empty()) {
      known = std::move(read);
    }
    RowWriter writer(context_, steps, order, slot, key, std::move(known));
    HBDAO_CO_AWAIT(writer.run());
    tally_.report.written += slot.hit ? 1 : 0;
    co_return slot.error ? tally_.note(*slot.error) : Result<void>();
  }

  const Context& context_;
  const Schema& schema_;
  Call& call_;
  const MigrationOptions& options_;
  MigrationTally tally_;
  bool finished_ = false;  ///< A default such as the current time never stops differing.
};

}  // namespace hbdao::engine
