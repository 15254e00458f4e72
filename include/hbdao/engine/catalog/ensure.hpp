#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/permit.hpp>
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
      HBDAO_CO_CHECK(pause_before_retry(schema_, call_, attempt));
    }
  }

 private:
  /// Empty if the table is missing.
  Task<Result<std::vector<FamilySpec>>> families_of(std::string_view table) {
    HBDAO_CO_LET(families, context_.store.describe(call_, table));
    if (!families && families.error().code() == Errc::table_missing) {
      co_return std::vector<FamilySpec>();
    }
    co_return families ? Result<std::vector<FamilySpec>>(families->families) : families.error();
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
    co_return check_ttls(table, families);
  }

  /// Under another TTL than it expects, hbdao would let rows expire in part, or without entries.
  static Result<void> check_ttls(const TableSpec& wanted, const std::vector<FamilySpec>& live) {
    for (const FamilySpec& family : wanted.families) {
      const auto found = std::ranges::find(live, family.name, &FamilySpec::name);
      if (found != live.end() && found->ttl != family.ttl) {
        return Error(Errc::schema_mismatch, "family's TTL is not the entity's")
            .with("table", wanted.name)
            .with("family", family.name)
            .with("stored_seconds", found->ttl.count())
            .with("wanted_seconds", family.ttl.count())
            .with_hint("declare ttl(...) as it is stored, where 0 means none");
      }
    }
    return {};
  }

  [[nodiscard]] TableSpec entity_table() const {
    TableSpec table{schema_.table, {}, schema_.splits};
    for (const std::string& name : schema_.families) {
      table.families.emplace_back(name).ttl = schema_.ttl;
    }
    return table;
  }

  /// An entry is written before its row, and must not expire before it.
  [[nodiscard]] TableSpec index_table(const Index& index) const {
    TableSpec table = own_table(index.table);
    table.splits = index.splits;
    table.families[0].ttl = schema_.expires() ? schema_.ttl + entry_grace : schema_.ttl;
    return table;
  }

  static TableSpec own_table(const std::string& name) {
    return {name, {std::string(default_family)}};
  }

  Task<Result<bool>> try_once(model::Adoption adoption) {
    HBDAO_CO_TRY(families, families_of(schema_.table));
    HBDAO_CO_TRY(stored, read_catalog_row(context_, call_));
    const bool table_exists = !families.empty();
    if (table_exists && stored.facts.empty() && adoption == model::Adoption::refuse) {
      co_return not_adopted(schema_);
    }
    const TableSpec table = entity_table();
    if (auto agreed = check_ttls(table, families); !agreed) {
      co_return agreed.error();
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
    // A program that still takes a lost index for ready must find no table, not an empty one.
    const auto was_lost = [&](const Index& index) {
      return state_of(stored.facts, index.name) == IndexState::ready &&
             state_of(wanted, index.name) != IndexState::ready;
    };
    if (std::ranges::any_of(schema_.indexes, was_lost)) {
      HBDAO_CO_AWAIT(outwait_leases(context_, call_));
    }
    HBDAO_CO_CHECK(create_side_tables(wanted));
    created_table_ = !table_exists;
    if (!table_exists) {
      HBDAO_CO_CHECK(create_if_missing(table));
      co_return false;
    }
    for (const FamilySpec& family : table.families) {
      if (std::ranges::count(families, family.name, &FamilySpec::name) == 0) {
        HBDAO_CO_CHECK(context_.store.add_family(call_, schema_.table, family));
      }
    }
    if (const auto settling = wanted.find(fact::settling); settling != wanted.end()) {
      HBDAO_CO_CHECK(settle(*settling));
    }
    co_return true;
  }

  Task<Result<void>> settle(const Facts::value_type& notice) {
    HBDAO_CO_AWAIT(outwait_leases(context_, call_));
    const auto withdraw = [&notice](Facts& facts) {
      std::erase_if(facts, [&notice](const auto& entry) { return entry == notice; });
      return Result<void>();
    };
    HBDAO_CO_CHECK(edit_catalog_row(context_, call_, withdraw));
    co_return Result<void>();
  }

  /// For a table that is about to be created, whatever an earlier one left in the catalog.
  /// Empty if it has appeared meanwhile.
  Task<Result<Facts>> fresh_facts() {
    HBDAO_CO_TRY(families, families_of(schema_.table));
    Facts facts = ours_;
    for (const Index& index : schema_.indexes) {
      set_state(facts, index.name, IndexState::ready);
    }
    co_return families.empty() ? facts : Facts();
  }

  Task<Result<Facts>> extended_facts(Facts facts) {
    if (auto agreed = check_agreement(schema_, ours_, facts); !agreed) {
      co_return agreed.error();
    }
    const bool adopted = facts.empty();
    for (const auto& entry : ours_) {
      if (facts.insert(entry).second && binds_other_builds(entry) && !adopted) {
        facts[fact::settling] += entry.first + ";";
      }
    }
    for (const Index& index : schema_.indexes) {
      HBDAO_CO_TRY(families, families_of(index.table));
      const IndexState state = state_of(facts, index.name);
      if (state != IndexState::dropping && (!is_maintained(state) || families.empty())) {
        set_state(facts, index.name, IndexState::declared);
      }
    }
    co_return facts;
  }

  Task<Result<void>> create_side_tables(const Facts& facts) {
    std::vector<Task<Result<void>>> creations;
    if (schema_.serial != nullptr) {
      creations.push_back(create_if_missing(own_table(schema_.serial_table)));
    }
    for (const Index& index : schema_.indexes) {
      if (is_maintained(state_of(facts, index.name))) {
        creations.push_back(create_if_missing(index_table(index)));
      }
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
