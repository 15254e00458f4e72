#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/upkeep/inspector.hpp>
#include <hbdao/engine/upkeep/resumable_sweep.hpp>
#include <hbdao/engine/upkeep/sweep.hpp>
#include <hbdao/model/engine.hpp>
#include <hbdao/model/upkeep.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao::engine {

/// Takes indexes through their states, and checks and repairs them, while other programs run.
class IndexKeeper {
 public:
  IndexKeeper(const Context& context, Call& call, const UpkeepOptions& options)
      : context_(context), schema_(context.schema), call_(call), options_(options) {}

  Task<Result<IndexReport>> inspect(model::Upkeep job) {
    const Access access = job == model::Upkeep::check ? Access::read : Access::write;
    context_.catalog.forget();
    HBDAO_CO_TRY(permit, context_.catalog.permit(call_, access));
    HBDAO_CO_TRY(now, current_time(job));
    std::vector<const Index*> indexes;
    for (std::size_t i = 0; i < schema_.indexes.size(); ++i) {
      if (permit->index_maintained[i]) {
        indexes.push_back(&schema_.indexes[i]);
      }
    }
    // Rows first: an entry that no marker lists may be the only one of its row until then.
    Inspector inspector(context_, job, now, report_);
    const auto on_row = [&](Lockstep& steps, Reading row) {
      return inspector.inspect_row(steps, indexes, std::move(row));
    };
    HBDAO_CO_CHECK(sweep_table(entity_sweep(access), on_row));
    for (const Index* index : indexes) {
      const auto on_entry = [&](Lockstep& steps, Reading entry) {
        return inspector.inspect_entry(steps, *index, std::move(entry));
      };
      const Sweep entries(context_, call_, access, {.table = index->table}, options_);
      HBDAO_CO_CHECK(sweep_table(entries, on_entry));
    }
    co_return report_;
  }

  Task<Result<IndexReport>> backfill(std::string name) {
    const auto index = std::ranges::find(schema_.indexes, name, &Index::name);
    if (index == schema_.indexes.end()) {
      co_return no_such_index(name);
    }
    HBDAO_CO_CHECK(context_.catalog.permit(call_, Access::write));
    const std::string new_id = context_.tokens.next();
    const auto begin = [&](Facts& facts) -> Result<void> {
      const IndexState state = state_of(facts, name);
      if (!is_maintained(state)) {
        return Error(Errc::table_missing, "index has been dropped").with("index", name);
      }
      if (state != IndexState::ready && !facts.contains(fact::progress + name)) {
        set_state(facts, name, IndexState::filling);
        facts[fact::progress + name] = new_id;
      }
      return {};
    };
    HBDAO_CO_TRY(facts, edit_catalog_row(context_, call_, begin));
    context_.catalog.forget();
    if (state_of(facts, name) != IndexState::ready) {
      HBDAO_CO_CHECK(fill(*index, SweepProgress::parse(fact_value(facts, fact::progress + name))));
    }
    context_.catalog.forget();
    co_return report_;
  }

  /// Readers stop first, then writers, and then the table goes.
  Task<Result<void>> drop(std::string name) {
    HBDAO_CO_TRY(stored, read_catalog_row(context_, call_));
    const IndexState state = state_of(stored.facts, name);
    if (state == IndexState::missing || state == IndexState::dropped) {
      co_return state == IndexState::dropped ? Result<void>() : no_such_index(name);
    }
    if (state == IndexState::ready || state == IndexState::filling) {
      HBDAO_CO_CHECK(enter_state(name, IndexState::filling));
      HBDAO_CO_AWAIT(outwait_leases(context_, call_));
    }
    HBDAO_CO_CHECK(enter_state(name, IndexState::dropping));
    HBDAO_CO_AWAIT(outwait_leases(context_, call_));
    const bool unique = fact_value(stored.facts, fact::index + name).starts_with(fact::unique_sign);
    const std::string table =
        schema_.table + std::string(unique ? unique_infix : index_infix) + name;
    HBDAO_CO_LET(dropped, context_.store.drop_table(call_, table));
    if (!dropped && dropped.error().code() != Errc::table_missing) {
      co_return dropped;
    }
    HBDAO_CO_LET(recorded, enter_state(name, IndexState::dropped));
    co_return recorded;
  }

 private:
  [[nodiscard]] Error no_such_index(std::string_view name) const {
    return Error(Errc::invalid_argument, "entity has no such index")
        .with("table", schema_.table)
        .with("index", name);
  }

  /// A repair that trusted a fast local clock would delete entries whose commits are on the way.
  Task<Result<std::int64_t>> current_time(model::Upkeep job) {
    if (job == model::Upkeep::check) {
      co_return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
    }
    HBDAO_CO_TRY(before, read_catalog_row(context_, call_));
    HBDAO_CO_CHECK(write_catalog_row(context_, call_, before, before.facts));
    HBDAO_CO_TRY(after, read_catalog_row(context_, call_));
    const Cell* marker = after.row.find(default_family, marker_qualifier);
    co_return marker != nullptr ? marker->timestamp : 0;
  }

  Task<Result<void>> enter_state(const std::string& name, IndexState state) {
    const auto edit = [&](Facts& facts) {
      set_state(facts, name, state);
      if (state == IndexState::dropped) {
        facts.erase(fact::index + name);
      }
      return Result<void>();
    };
    HBDAO_CO_CHECK(edit_catalog_row(context_, call_, edit));
    context_.catalog.forget();
    co_return Result<void>();
  }

  [[nodiscard]] Sweep entity_sweep(Access access) const {
    return {
        context_, call_, access, {.table = schema_.table, .families = schema_.families}, options_};
  }

  Task<Result<void>> sweep_table(Sweep sweep, Sweep::Protocol protocol) {
    HBDAO_CO_CHECK(sweep.cover_table());
    while (!sweep.ranges.empty()) {
      HBDAO_CO_CHECK(sweep.advance(protocol));
      if (auto wanted = report_progress(schema_, options_, report_); !wanted) {
        co_return wanted;
      }
    }
    co_return Result<void>();
  }

  Task<Result<void>> fill(const Index& index, SweepProgress progress) {
    Inspector inspector(context_, model::Upkeep::backfill, 0, report_);
    const Index* const only = &index;
    const auto on_row = [&](Lockstep& steps, Reading row) {
      return inspector.inspect_row(steps, std::span(&only, 1), std::move(row));
    };
    const auto report = [this] { return report_progress(schema_, options_, report_); };
    const auto is_faultless = [this] { return report_.duplicates + report_.unreadable == 0; };
    const auto save = [&index](Facts& facts, const SweepProgress& so_far) {
      return note_progress(facts, index.name, so_far);
    };
    const ResumableWork work{on_row, report, is_faultless, save};
    HBDAO_CO_CHECK(
        sweep_resumably(context_, call_, entity_sweep(Access::write), std::move(progress), work));
    if (!is_faultless()) {
      co_return Error(report_.duplicates > 0 ? Errc::duplicate_value : Errc::bad_cell,
                      "some rows cannot be indexed")
          .with("index", index.name)
          .with("duplicates", report_.duplicates)
          .with("unreadable", report_.unreadable)
          .with_cause(report_.examples.front())
          .with_hint("change or erase the rows that check() lists, and call backfill again");
    }
    co_return Result<void>();
  }

  /// With no range left, the index is ready.
  static Result<void> note_progress(Facts& facts, const std::string& name,
                                    const SweepProgress& progress) {
    if (state_of(facts, name) == IndexState::ready) {
      return {};
    }
    if (SweepProgress::parse(fact_value(facts, fact::progress + name)).id != progress.id) {
      return Error(Errc::conflict, "index was dropped or lost during its backfill")
          .with("index", name);
    }
    facts[fact::progress + name] = progress.text();
    if (progress.ranges.empty()) {
      set_state(facts, name, IndexState::ready);
    }
    return {};
  }

  const Context& context_;
  const Schema& schema_;
  Call& call_;
  const UpkeepOptions& options_;
  IndexReport report_;
};

}  // namespace hbdao::engine
