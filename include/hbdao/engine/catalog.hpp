#pragma once

#include <hbdao/core/function_ref.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/schema/names.hpp>
#include <hbdao/model/upkeep.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// A catalog row: qualifiers and their values.
using Facts = std::map<std::string, std::string, std::less<>>;

namespace fact {
inline const std::string format = "FORMAT";
inline const std::string entity = "ENTITY";
inline const std::string default_value = "DEFAULT.";
inline const std::string version = "VERSION";
/// Lists new counters and versions while running programs may not yet know of them.
inline const std::string settling = "SETTLING";
inline const std::string column = "COLUMN.";
inline const std::string index = "INDEX.";
inline const std::string state = "STATE.";
inline const std::string progress = "PROGRESS.";

inline const std::string unique_sign = "unique ";
inline const std::string format_version = "1";
/// Beside `IndexState`.
inline constexpr std::array<std::string_view, 6> states{"",      "declared", "filling",
                                                        "ready", "dropping", "dropped"};
}  // namespace fact

inline std::string_view fact_value(const Facts& facts, std::string_view name) {
  const auto found = facts.find(name);
  return found == facts.end() ? std::string_view() : found->second;
}

inline IndexState state_of(const Facts& facts, const std::string& index) {
  const auto* found = std::ranges::find(fact::states, fact_value(facts, fact::state + index));
  // A state that a later release adds must still be maintained, but cannot be trusted.
  return found != fact::states.end() ? static_cast<IndexState>(found - fact::states.begin())
                                     : IndexState::filling;
}

/// Any progress belongs to the earlier state.
inline void set_state(Facts& facts, const std::string& index, IndexState state) {
  facts[fact::state + index] = fact::states.at(static_cast<std::size_t>(state));
  facts.erase(fact::progress + index);
}

inline std::vector<IndexStatus> recorded_indexes(const Facts& facts) {
  std::vector<IndexStatus> indexes;
  for (const auto& [name, ignored] : facts) {
    if (name.starts_with(fact::state)) {
      const std::string index = name.substr(fact::state.size());
      indexes.push_back({index, state_of(facts, index)});
    }
  }
  return indexes;
}

inline bool is_maintained(IndexState state) {
  return state >= IndexState::declared && state <= IndexState::ready;
}

/// A user's codec need not accept a value that was never set.
inline std::string default_text(const Field& field, const void* defaults) {
  std::string text;
  try {
    return field.append_text(defaults, text) ? text : "";
  } catch (const std::exception&) {
    return "";
  }
}

/// What this build would record, apart from the states of indexes.
inline Facts facts_of(const Schema& schema) {
  Facts facts{{fact::format, fact::format_version},
              {fact::entity, std::string(schema.type->name)},
              {"KEY", schema.key.describe()},
              {"MARKER", schema.marker.family}};
  facts["TTL"] = std::to_string(schema.ttl.count());
  if (schema.version != nullptr) {
    facts[fact::version] = schema.version->column();
  }
  const OwnedEntity defaults = make_entity(*schema.type);
  for (const Field* field : schema.cells) {
    facts[fact::column + field->column()] = field->type->codec;
    if (std::string text = default_text(*field, defaults.get()); !text.empty()) {
      facts[fact::default_value + field->column()] = text;
    }
  }
  std::vector<const Field*> keyed = schema.key.fields();
  for (const Index& index : schema.indexes) {
    facts[fact::index + index.name] =
        (index.unique ? fact::unique_sign : "") + index.layout.describe();
    for (const Field* field : cell_list(index.layout.fields())) {
      if (field->name.family != schema.marker.family) {
        facts[fact::index + index.name] += " from " + field->column();
      }
    }
    keyed.insert(keyed.end(), index.layout.fields().begin(), index.layout.fields().end());
  }
  // Keys hold an enumerator's number, so renumbering would change what they mean.
  for (const Field* field : keyed) {
    for (const auto& [name, value] : field->type->enumerators) {
      facts["ENUMERATOR." + field->column() + "." + std::string(name)] = to_decimal(value);
    }
  }
  return facts;
}

/// Whether a build with `ours` may touch what was stored under `stored`.
inline Result<void> check_agreement(const Schema& schema, const Facts& ours, const Facts& stored) {
  if (!stored.empty() && fact_value(stored, fact::format) != fact::format_version) {
    return Error(Errc::unsupported, "table was written in a format that this hbdao does not know")
        .with("table", schema.table)
        .with("format", fact_value(stored, fact::format))
        .with_hint("upgrade hbdao");
  }
  for (const auto& [name, value] : ours) {
    const auto found = stored.find(name);
    if (found == stored.end() || found->second == value || name.starts_with(fact::default_value) ||
        (name == fact::entity && schema.named_by_user)) {
      continue;
    }
    return Error(Errc::schema_mismatch, "entity disagrees with what its table holds")
        .with("table", schema.table)
        .with("about", name)
        .with("stored", found->second)
        .with("entity", value)
        .with_hint(name == fact::entity
                       ? "another struct has this table: to share it, or after moving the struct, "
                         "say table(\"" +
                             schema.name + "\"); else choose another name"
                       : "declare it as it is stored, or use a new column, index or table name");
  }
  return {};
}

/// One entity's row of the catalog, as read at one moment.
struct CatalogRow {
  Row row;
  Facts facts;
  Instant read_at;
};

inline Task<Result<CatalogRow>> read_catalog_row(const Context& context, Call& call) {
  RowOp op{context.schema.catalog_table, context.schema.name, Get{}};
  HBDAO_CO_LET(done, execute_one(context.store, call, op));
  if (!done && done.error().code() != Errc::table_missing) {
    co_return done.error();
  }
  CatalogRow read{std::move(op.found), {}, call.now()};
  for (const Cell& cell : read.row.cells) {
    if (cell.qualifier != marker_qualifier) {
      read.facts.emplace(cell.qualifier, cell.value);
    }
  }
  co_return read;
}

inline Task<Result<void>> pause_before_retry(const Schema& schema, Call& call, int attempt) {
  HBDAO_CO_AWAIT(call.back_off(attempt, std::chrono::microseconds(100)));
  if (call.expired()) {
    co_return Error(Errc::conflict, "catalog row kept changing").with("table", schema.table);
  }
  co_return Result<void>();
}

/// Replaces the row's facts; false if it has changed since it was read, or the reply is lost.
inline Task<Result<bool>> write_catalog_row(const Context& context, Call& call,
                                            const CatalogRow& read, const Facts& facts) {
  Mutation mutation;
  const Cell* marker = read.row.find(default_family, marker_qualifier);
  mutation.guard =
      Guard{default_family, marker_qualifier, std::string(marker != nullptr ? marker->value : "")};
  mutation.put(default_family, marker_qualifier, context.tokens.next());
  for (const auto& [name, value] : facts) {
    mutation.put(default_family, name, value);
  }
  for (const Cell& cell : read.row.cells) {
    if (&cell != marker && !facts.contains(cell.qualifier)) {
      mutation.remove(cell.family, cell.qualifier, cell.timestamp);
    }
  }
  HBDAO_CO_AWAIT(call.home().sleep_until(context.next_tick(read.read_at)));
  RowOp op{context.schema.catalog_table, context.schema.name, std::move(mutation)};
  HBDAO_CO_LET(done, execute_one(context.store, call, op));
  if (!done && (done.error().code() != Errc::outcome_unknown || call.expired())) {
    co_return done.error();
  }
  co_return done&& op.applied;
}

/// Applies `edit` to the row's facts atomically, and gives the facts that result.
/// `edit` runs again after a rival's write or a lost reply, so it must be idempotent.
inline Task<Result<Facts>> edit_catalog_row(const Context& context, Call& call,
                                            FunctionRef<Result<void>(Facts&)> edit) {
  for (int attempt = 0;; ++attempt) {
    HBDAO_CO_TRY(stored, read_catalog_row(context, call));
    Facts facts = stored.facts;
    if (auto edited = edit(facts); !edited) {
      co_return edited.error();
    }
    if (facts == stored.facts) {
      co_return facts;
    }
    HBDAO_CO_TRY(written, write_catalog_row(context, call, stored, facts));
    if (written) {
      co_return facts;
    }
    HBDAO_CO_CHECK(pause_before_retry(context.schema, call, attempt));
  }
}

inline Error not_adopted(const Schema& schema) {
  return Error(Errc::not_adopted, "table exists, but is not in hbdao's catalog")
      .with("table", schema.table)
      .with_hint("if its other readers can ignore a cell named _, call db.adopt<" +
                 std::string(schema.type->name) + ">() once");
}

/// Whether every writer must know this fact before anyone relies on it.
inline bool binds_other_builds(const Facts::value_type& entry) {
  const auto& [name, value] = entry;
  return name == fact::version || (name.starts_with(fact::column) && value == model::counter_codec);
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
      schema.expires() || std::ranges::any_of(schema.cells, &Field::marks_presence);
  return schema.hashed_only || schema.version != nullptr || !permit.counters.empty() ||
         (touches_unmapped && !permit.unmapped.empty());
}

/// How long a program may act on a catalog row that it has read.
inline Duration catalog_lease(const StoreTraits& traits) {
  return std::chrono::milliseconds(traits.remote ? 5'000 : 50);
}

/// One lease for every program to learn of a change, and one for its last commits to land.
inline Task<> outwait_leases(const Context& context, Call& call) {
  HBDAO_CO_AWAIT(call.home().sleep_until(call.now() + 2 * catalog_lease(context.traits)));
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
    HBDAO_CO_CHECK(context_.store.families(call, context_.schema.table));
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
