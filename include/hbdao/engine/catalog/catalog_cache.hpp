#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/catalog_differences.hpp>
#include <hbdao/engine/catalog/catalog_row.hpp>
#include <hbdao/engine/catalog/facts.hpp>
#include <hbdao/engine/catalog/permit.hpp>
#include <hbdao/engine/catalog/schema_facts.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/rewinder.hpp>

#include <algorithm>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hbdao::engine {

inline Error not_adopted(const Schema& schema) {
  return Error(Errc::not_adopted, "table exists, but is not in hbdao's catalog")
      .with("table", schema.table)
      .with_hint(
          "declare the entity foreign(); or, if the table's other readers can ignore a cell "
          "named _, call db.adopt<" +
          std::string(schema.type->name) + ">() once");
}

inline Error not_foreign(const Schema& schema) {
  return Error(Errc::schema_mismatch, "entity is foreign, but its table is in hbdao's catalog")
      .with("table", schema.table)
      .with_hint("remove foreign(): its writes would pass by the markers and indexes");
}

/// How long a program may act on a catalog row that it has read.
inline Duration catalog_lease(const StoreTraits& traits) {
  return std::chrono::milliseconds(traits.remote ? 5'000 : 50);
}

/// One lease for every program to learn of a change, and one for its last commits to land.
/// It ends early only for a call that is over, which no store hears of again.
inline Task<> outwait_leases(const Context& context, Call& call) {
  HBDAO_CO_AWAIT(call.pause_until(call.now() + 2 * catalog_lease(context.traits)));
  call.renew();
}

enum class Access { read, write };

/// Keeps an entity's catalog row on a short lease.
class CatalogCache {
 public:
  explicit CatalogCache(const Context& context) : context_(context) {}

  void forget() {
    const std::lock_guard lock(mutex_);
    permit_.reset();
    table_.reset();
  }

  Task<Result<std::shared_ptr<const Permit>>> permit(Call& call, Access access) {
    if (access == Access::write && !call.time.is_all()) {
      co_return Error(Errc::invalid_argument, "a DAO that reads the past cannot write")
          .with("table", context_.schema.table);
    }
    std::shared_ptr<const Permit> known = cached();
    // A refusal is never taken from the cache: `ensure` may just have run elsewhere.
    if (known && call.now() < known->expires && allows(*known, call, access)) {
      co_return known;
    }
    HBDAO_CO_TRY(fresh, refresh(call));
    // The reply itself may have taken a lease to come.
    while (call.now() >= fresh->expires) {
      if (call.expired()) {
        co_return Error(Errc::deadline_exceeded, "catalog answers too slowly")
            .with("table", context_.schema.catalog_table);
      }
      HBDAO_CO_TRY(fresher, refresh(call));
      fresh = std::move(fresher);
    }
    if (allows(*fresh, call, access)) {
      co_return fresh;
    }
    if (fresh->write_refusal || fresh->refusal) {
      co_return fresh->refusal && !call.migrates ? *fresh->refusal : *fresh->write_refusal;
    }
    HBDAO_CO_CHECK(context_.store.describe(call, context_.schema.table));
    co_return not_adopted(context_.schema);
  }

  /// For a call that reads the past.
  Task<Result<Rewinder>> rewinder(Call& call) {
    std::shared_ptr<const TableSpec> table = cached_table(call.now());
    if (!table) {
      const Instant asked = call.now();
      HBDAO_CO_TRY(described, context_.store.describe(call, context_.schema.table));
      table = std::make_shared<const TableSpec>(std::move(described));
      const std::lock_guard lock(mutex_);
      table_ = table;
      table_expires_ = asked + catalog_lease(context_.traits);
    }
    HBDAO_CO_TRY(allowed, permit(call, Access::read));
    co_return Rewinder(context_.schema, call.time, std::move(table), allowed->moved_in);
  }

 private:
  static bool allows(const Permit& permit, const Call& call, Access access) {
    return (!permit.refusal || call.migrates) &&
           (access == Access::read || (permit.is_writable && !permit.write_refusal));
  }

  std::shared_ptr<const TableSpec> cached_table(Instant now) const {
    const std::lock_guard lock(mutex_);
    return now < table_expires_ ? table_ : nullptr;
  }

  std::shared_ptr<const Permit> cached() const {
    const std::lock_guard lock(mutex_);
    return permit_;
  }

  Task<Result<std::shared_ptr<const Permit>>> refresh(Call& call) {
    const Instant asked = call.now();
    HBDAO_CO_TRY(stored, read_catalog_row(context_, call));
    auto judged = judge_unless_known(std::move(stored.facts));
    if (!judged) {
      co_return judged.error();
    }
    judged->expires = asked + catalog_lease(context_.traits);
    auto fresh = std::make_shared<const Permit>(std::move(*judged));
    const std::lock_guard lock(mutex_);
    permit_ = fresh;
    co_return fresh;
  }

  /// The row seldom changes, and comparing a wide entity with it takes a while.
  Result<Permit> judge_unless_known(Facts stored) {
    const std::lock_guard lock(judging_mutex_);
    if (!judgement_ || stored != judged_facts_) {
      judgement_ = context_.schema.foreign ? judge_foreign(stored) : judge(stored);
      judged_facts_ = std::move(stored);
    }
    return *judgement_;
  }

  [[nodiscard]] Result<Permit> judge_foreign(const Facts& stored) const {
    const Schema& schema = context_.schema;
    if (!stored.empty()) {
      return not_foreign(schema);
    }
    Permit permit{.renaming = !schema.renamed.empty(), .is_writable = true};
    for (const Field* field : schema.single_cells) {
      if (field->type->is_counter()) {
        permit.counters.push_back(field->name);
      }
    }
    return permit;
  }

  [[nodiscard]] Result<Permit> judge(const Facts& stored) const {
    const Schema& schema = context_.schema;
    const Facts ours = facts_of(schema, stored);
    Permit permit{.is_writable = !stored.empty()};
    const bool is_running = judgement_ && *judgement_ && (*judgement_)->is_writable;
    for (const Difference& difference :
         stored.empty() ? Differences() : CatalogComparison::run(schema, ours, stored)) {
      if (difference.obstacle && !(difference.spares_running_builds && is_running)) {
        return *difference.obstacle;
      }
    }
    judge_indexes(ours, stored, permit);
    judge_other_builds(ours, stored, permit);
    judge_migrations(ours, stored, permit);
    permit.settling = fact_value(stored, fact::settling);
    list_columns(ours, stored, permit);
    return permit;
  }

  void judge_indexes(const Facts& ours, const Facts& stored, Permit& permit) const {
    const Schema& schema = context_.schema;
    for (const Index& index : schema.indexes) {
      const IndexState state = state_of(stored, index.name);
      permit.index_ready.push_back(state == IndexState::ready);
      permit.index_maintained.push_back(is_maintained(state));
      if (state == IndexState::missing && permit.is_writable) {
        permit.write_refusal = Error(Errc::table_missing, "index has not been created")
                                   .with("table", schema.table)
                                   .with("index", index.name);
      }
    }
    for (const auto& [name, state] : recorded_indexes(stored)) {
      if (is_maintained(state) && state != IndexState::declared &&
          !ours.contains(fact::index + name)) {
        permit.write_refusal =
            Error(Errc::schema_outdated, "table has an index that this build would not maintain")
                .with("table", schema.table)
                .with("index", name)
                .with_hint("deploy a build whose entity declares it, or call drop_index");
      }
    }
  }

  void judge_other_builds(const Facts& ours, const Facts& stored, Permit& permit) const {
    const Schema& schema = context_.schema;
    if (stored.contains(fact::version) && schema.version == nullptr) {
      permit.write_refusal =
          Error(Errc::schema_outdated, "table has a version that this build would not change")
              .with("table", schema.table)
              .with("column", fact_value(stored, fact::version))
              .with_hint("deploy a build whose entity declares version(...), or apply its removal");
    }
    for (const auto& entry : ours) {
      if (permit.is_writable && awaits_other_builds(entry, stored)) {
        permit.write_refusal =
            Error(Errc::table_missing,
                  "counter, version, rename or property is not in the catalog yet")
                .with("table", schema.table)
                .with("about", entry.first);
      }
    }
  }

  void judge_migrations(const Facts& ours, const Facts& stored, Permit& permit) const {
    const Schema& schema = context_.schema;
    for (const Field* field : schema.renamed) {
      const Rename state = rename_state(stored, *field);
      permit.renaming |= field->has_cell && state != Rename::moved;
      if (field->has_cell && state < Rename::moving) {
        permit.unmoved.push_back(field);
      }
    }
    for (const Field* field : schema.single_cells) {
      std::optional<RecordedDefault::Cell> recorded;
      if (const auto text = other_default(*field, ours, stored)) {
        recorded = {std::string(*text), &recorded_place(stored, *field).codec};
      }
      field->recorded_default.set(std::move(recorded));
      if (stored.contains(fact::pinned + field->column())) {
        permit.moved_in.push_back(field);
      }
    }
    for (const Field* field : schema.cells) {
      field->widened = is_widened_float(*field, stored);
      for (const std::string& path : unknown_properties(*field, ours, stored)) {
        permit.unknown_properties.emplace_back(field, path.substr(path.rfind('.') + 1));
      }
    }
    if (stored.contains(fact::copied_to)) {
      permit.write_refusal = Error(Errc::schema_outdated, "table's rows have moved to another")
                                 .with("table", schema.table)
                                 .with("to", fact_value(stored, fact::copied_to))
                                 .with_hint("deploy the build that has the new table");
    }
    for (const auto& [name, text] : stored) {
      if (const RecordedRename rename(text);
          name.starts_with(fact::renamed) && rename.state >= Rename::moving) {
        std::ranges::copy_if(schema.cells, std::back_inserter(permit.moved_in),
                             [&](const Field* field) { return field->column() == rename.target; });
      }
    }
    if (const std::string_view note = fact_value(stored, fact::copying); !note.empty()) {
      permit.copy_id = note.substr(0, note.find(' '));
      permit.refusal = Error(Errc::migrating, "table is still being filled from another")
                           .with("table", schema.table)
                           .with("from", fact_value(stored, fact::copied_from))
                           .with_hint("wait for migrate to end, or call it again");
    }
  }

  static void list_columns(const Facts& ours, const Facts& stored, Permit& permit) {
    for (const auto& [name, codec] : stored) {
      if (!name.starts_with(fact::column)) {
        continue;
      }
      const ColumnName column = column_of_fact(name);
      if (codec == model::counter_codec) {
        permit.counters.push_back(column);
      }
      if (stored.contains(fact::history + name.substr(fact::column.size()))) {
        permit.histories.push_back(column);
      }
      if (!ours.contains(name)) {
        permit.unmapped.push_back(column);
      }
    }
  }

  const Context& context_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Permit> permit_;
  std::shared_ptr<const TableSpec> table_;
  Instant table_expires_{};

  std::mutex judging_mutex_;
  Facts judged_facts_;
  std::optional<Result<Permit>> judgement_;
};

}  // namespace hbdao::engine
