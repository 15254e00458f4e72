#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/catalog_row.hpp>
#include <hbdao/engine/catalog/facts.hpp>
#include <hbdao/engine/context.hpp>

#include <algorithm>
#include <chrono>
#include <functional>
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
      .with_hint("if its other readers can ignore a cell named _, call db.adopt<" +
                 std::string(schema.type->name) + ">() once");
}

/// What the catalog lets this build do, until the lease ends.
struct Permit {
  Instant expires;
  // These lie beside `Schema::indexes`.
  std::vector<bool> index_ready{};
  std::vector<bool> index_maintained{};
  std::vector<ColumnName> counters{};  ///< Those of every build.
  std::vector<ColumnName> unmapped{};  ///< The columns that only other builds have.
  std::string settling{};
  bool in_catalog = false;
  std::optional<Error> write_refusal{};

  /// Whether a write that was worked out under `older` would now leave something undone.
  [[nodiscard]] bool asks_more_than(const Permit& older) const {
    return counters != older.counters ||
           !std::ranges::equal(index_maintained, older.index_maintained, std::less_equal<>());
  }
};

/// Whether even replacing a row takes knowing what it holds.
inline bool must_read_to_write(const Schema& schema, const Permit& permit) {
  const bool touches_unmapped =
      !permit.unmapped.empty() &&
      (schema.expires() || std::ranges::any_of(schema.cells, &Field::marks_presence));
  return schema.hashed_only || schema.version != nullptr || !permit.counters.empty() ||
         touches_unmapped;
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

  [[nodiscard]] const Facts& ours() const { return ours_; }

  void forget() {
    const std::lock_guard lock(mutex_);
    permit_.reset();
  }

  Task<Result<std::shared_ptr<const Permit>>> permit(Call& call, Access access) {
    std::shared_ptr<const Permit> known = cached();
    // A refusal is never taken from the cache: `ensure` may just have run elsewhere.
    if (known && call.now() < known->expires && (access == Access::read || may_write(*known))) {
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
    if (access == Access::read || may_write(*fresh)) {
      co_return fresh;
    }
    if (fresh->write_refusal) {
      co_return *fresh->write_refusal;
    }
    HBDAO_CO_CHECK(context_.store.describe(call, context_.schema.table));
    co_return not_adopted(context_.schema);
  }

 private:
  static bool may_write(const Permit& permit) { return permit.in_catalog && !permit.write_refusal; }

  std::shared_ptr<const Permit> cached() const {
    const std::lock_guard lock(mutex_);
    return permit_;
  }

  Task<Result<std::shared_ptr<const Permit>>> refresh(Call& call) {
    const Instant asked = call.now();
    HBDAO_CO_TRY(stored, read_catalog_row(context_, call));
    if (auto agreed = check_agreement(context_.schema, ours_, stored.facts); !agreed) {
      co_return agreed.error();
    }
    auto fresh =
        std::make_shared<const Permit>(judge(stored.facts, asked + catalog_lease(context_.traits)));
    const std::lock_guard lock(mutex_);
    permit_ = fresh;
    co_return fresh;
  }

  [[nodiscard]] Permit judge(const Facts& stored, Instant expires) const {
    const Schema& schema = context_.schema;
    Permit permit{.expires = expires, .in_catalog = !stored.empty()};
    for (const Index& index : schema.indexes) {
      const IndexState state = state_of(stored, index.name);
      permit.index_ready.push_back(state == IndexState::ready);
      permit.index_maintained.push_back(is_maintained(state));
      if (state == IndexState::missing && permit.in_catalog) {
        permit.write_refusal = Error(Errc::table_missing, "index has not been created")
                                   .with("table", schema.table)
                                   .with("index", index.name);
      }
    }
    for (const auto& [name, state] : recorded_indexes(stored)) {
      if (is_maintained(state) && state != IndexState::declared &&
          !ours_.contains(fact::index + name)) {
        permit.write_refusal =
            Error(Errc::schema_outdated, "table has an index that this build would not maintain")
                .with("table", schema.table)
                .with("index", name)
                .with_hint("deploy a build whose entity declares it, or call drop_index");
      }
    }
    if (stored.contains(fact::version) && schema.version == nullptr) {
      permit.write_refusal =
          Error(Errc::schema_outdated, "table has a version that this build would not change")
              .with("table", schema.table)
              .with("column", fact_value(stored, fact::version))
              .with_hint("deploy a build whose entity declares version(...)");
    }
    for (const auto& entry : ours_) {
      if (permit.in_catalog && binds_other_builds(entry) && !stored.contains(entry.first)) {
        permit.write_refusal =
            Error(Errc::table_missing, "counter or version is not in the catalog")
                .with("table", schema.table)
                .with("about", entry.first);
      }
    }
    permit.settling = fact_value(stored, fact::settling);
    list_columns(stored, permit);
    return permit;
  }

  void list_columns(const Facts& stored, Permit& permit) const {
    for (const auto& [name, codec] : stored) {
      if (!name.starts_with(fact::column)) {
        continue;
      }
      const auto colon = name.find(':');
      const ColumnName column{name.substr(fact::column.size(), colon - fact::column.size()),
                              name.substr(colon + 1)};
      if (codec == model::counter_codec) {
        permit.counters.push_back(column);
      }
      if (!ours_.contains(name)) {
        permit.unmapped.push_back(column);
      }
    }
  }

  const Context& context_;
  Facts ours_ = facts_of(context_.schema);
  mutable std::mutex mutex_;
  std::shared_ptr<const Permit> permit_;
};

}  // namespace hbdao::engine
