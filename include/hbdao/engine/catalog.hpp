#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/schema/names.hpp>

#include <algorithm>
#include <chrono>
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
inline const std::string index = "INDEX.";
inline const std::string state = "STATE.";

inline const std::string format_version = "1";
inline const std::string declared = "declared";
inline const std::string ready = "ready";
}  // namespace fact

inline std::string_view fact_value(const Facts& facts, std::string_view name) {
  const auto found = facts.find(name);
  return found == facts.end() ? std::string_view() : found->second;
}

/// What this build would record, apart from the states of indexes.
inline Facts facts_of(const Schema& schema) {
  Facts facts{{fact::format, fact::format_version},
              {fact::entity, std::string(schema.type->name)},
              {"KEY", schema.key.describe()},
              {"MARKER", schema.marker.family}};
  const OwnedEntity defaults = make_entity(*schema.type);
  for (const Field* field : schema.cells) {
    facts["COLUMN." + field->column()] = field->type->codec;
    if (std::string text; field->append_text(defaults.get(), text) && !text.empty()) {
      facts[fact::default_value + field->column()] = text;
    }
  }
  std::vector<const Field*> keyed = schema.key.fields();
  for (const Index& index : schema.indexes) {
    facts[fact::index + index.name] = index.layout.describe();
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

/// Replaces the row's facts; false if it has changed since it was read.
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
  HBDAO_CO_CHECK(execute_one(context.store, call, op));
  co_return op.applied;
}

inline Error not_adopted(const Schema& schema) {
  return Error(Errc::not_adopted, "table exists, but is not in hbdao's catalog")
      .with("table", schema.table)
      .with_hint("if its other readers can ignore a cell named _, call db.adopt<" +
                 std::string(schema.type->name) + ">() once");
}

/// What the catalog lets this build do, until the lease ends.
struct Permit {
  Instant expires;
  std::vector<bool> index_ready;  ///< Beside `Schema::indexes`.
  bool in_catalog = false;
  std::optional<Error> write_refusal{};
};

enum class Access { read, write };

/// Keeps an entity's catalog row on a short lease.
class CatalogCache {
 public:
  static constexpr std::chrono::seconds lease{10};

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
    auto fresh = std::make_shared<const Permit>(judge(stored.facts, asked + lease));
    const std::lock_guard lock(mutex_);
    permit_ = fresh;
    co_return fresh;
  }

  [[nodiscard]] Permit judge(const Facts& stored, Instant expires) const {
    const Schema& schema = context_.schema;
    Permit permit{expires, {}, !stored.empty()};
    for (const Index& index : schema.indexes) {
      const std::string_view state = fact_value(stored, fact::state + index.name);
      permit.index_ready.push_back(state == fact::ready);
      if (state.empty() && permit.in_catalog) {
        permit.write_refusal = Error(Errc::table_missing, "index has not been created")
                                   .with("table", schema.table)
                                   .with("index", index.name);
      }
    }
    for (const auto& [name, state] : stored) {
      const std::string index =
          name.starts_with(fact::state) ? name.substr(fact::state.size()) : "";
      if (!index.empty() && state != fact::declared && !ours_.contains(fact::index + index)) {
        permit.write_refusal =
            Error(Errc::schema_outdated, "table has an index that this build would not maintain")
                .with("table", schema.table)
                .with("index", index)
                .with_hint("deploy a build whose entity declares it");
      }
    }
    return permit;
  }

  const Context& context_;
  Facts ours_ = facts_of(context_.schema);
  mutable std::mutex mutex_;
  std::shared_ptr<const Permit> permit_;
};

}  // namespace hbdao::engine
