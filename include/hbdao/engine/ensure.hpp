#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/model/engine.hpp>

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Brings an entity's tables and catalog row into being, beside any number of rivals.
///
/// The catalog row comes first, then index tables, then the entity's table. So a table without
/// a catalog row is someone else's, and one without a recorded index's table has lost it.
class Ensurer {
 public:
  Ensurer(const Context& context, Call& call, const Facts& ours)
      : context_(context), schema_(context.schema), call_(call), ours_(ours) {}

  Task<Result<void>> run(model::Adoption adoption) {
    for (int attempt = 0;; ++attempt) {
      HBDAO_CO_TRY(settled, try_once(adoption));
      if (settled) {
        co_return Result<void>();
      }
      if (call_.expired()) {
        co_return Error(Errc::conflict, "catalog row kept changing").with("table", schema_.table);
      }
      HBDAO_CO_AWAIT(call_.back_off(attempt, std::chrono::microseconds(100)));
    }
  }

 private:
  /// Empty if the table is missing.
  Task<Result<std::vector<FamilySpec>>> families_of(std::string_view table) {
    HBDAO_CO_LET(families, context_.store.families(call_, table));
    if (!families && families.error().code() == Errc::table_missing) {
      co_return std::vector<FamilySpec>();
    }
    co_return families;
  }

  Task<Result<void>> create_if_missing(TableSpec table) {
    HBDAO_CO_TRY(families, families_of(table.name));
    if (families.empty()) {
      HBDAO_CO_LET(created, context_.store.create_table(call_, table));
      if (!created && created.error().code() != Errc::table_exists) {
        co_return created;
      }
      call_.renew();
    }
    co_return Result<void>();
  }

  static TableSpec own_table(const std::string& name, std::vector<std::string> splits = {}) {
    return {name, {std::string(default_family)}, std::move(splits)};
  }

  Task<Result<bool>> try_once(model::Adoption adoption) {
    HBDAO_CO_TRY(families, families_of(schema_.table));
    HBDAO_CO_TRY(stored, read_catalog_row(context_, call_));
    const bool table_exists = !families.empty();
    if (table_exists && stored.facts.empty() && adoption == model::Adoption::refuse) {
      co_return not_adopted(schema_);
    }
    HBDAO_CO_TRY(wanted, table_exists ? extended_facts(stored.facts) : fresh_facts());
    if (wanted.empty()) {
      co_return false;
    }
    // After creating the table, a write stops any rival who still believes that it is missing.
    if (wanted != stored.facts || created_table_) {
      HBDAO_CO_CHECK(create_if_missing(own_table(schema_.catalog_table)));
      HBDAO_CO_TRY(written, write_catalog_row(context_, call_, stored, wanted));
      if (!written) {
        co_return false;
      }
    }
    HBDAO_CO_CHECK(create_side_tables());
    created_table_ = !table_exists;
    if (!table_exists) {
      const TableSpec spec{
          schema_.table, {schema_.families.begin(), schema_.families.end()}, schema_.splits};
      HBDAO_CO_CHECK(create_if_missing(spec));
      co_return false;
    }
    for (const std::string& name : schema_.families) {
      if (std::ranges::count(families, name, &FamilySpec::name) == 0) {
        const FamilySpec family(name);
        HBDAO_CO_CHECK(context_.store.add_family(call_, schema_.table, family));
      }
    }
    co_return true;
  }

  /// For a table that is about to be created, whatever an earlier one left in the catalog.
  /// Empty if it has appeared meanwhile.
  Task<Result<Facts>> fresh_facts() {
    HBDAO_CO_TRY(families, families_of(schema_.table));
    Facts facts = ours_;
    for (const Index& index : schema_.indexes) {
      facts[fact::state + index.name] = fact::ready;
    }
    co_return families.empty() ? facts : Facts();
  }

  Task<Result<Facts>> extended_facts(Facts facts) {
    if (auto agreed = check_agreement(schema_, ours_, facts); !agreed) {
      co_return agreed.error();
    }
    facts.insert(ours_.begin(), ours_.end());
    for (const Index& index : schema_.indexes) {
      HBDAO_CO_TRY(families, families_of(index.table));
      std::string& state = facts[fact::state + index.name];
      if (state.empty() || families.empty()) {
        state = fact::declared;
      }
    }
    co_return facts;
  }

  Task<Result<void>> create_side_tables() {
    std::vector<Task<Result<void>>> creations;
    if (schema_.serial != nullptr) {
      creations.push_back(create_if_missing(own_table(schema_.serial_table)));
    }
    for (const Index& index : schema_.indexes) {
      creations.push_back(create_if_missing(own_table(index.table, index.splits)));
    }
    HBDAO_CO_LET(created, run_together(creations));
    co_return created;
  }

  const Context& context_;
  const Schema& schema_;
  Call& call_;
  const Facts& ours_;
  bool created_table_ = false;
};

}  // namespace hbdao::engine
