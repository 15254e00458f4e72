#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/alterer.hpp>
#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/catalog/survey.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/upkeep/index_keeper.hpp>
#include <hbdao/engine/upkeep/migrator.hpp>
#include <hbdao/model/requests.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Brings an entity's tables and catalog row into line with it, beside any number of rivals.
///
/// The catalog row comes first, then index tables, then the entity's table. So a table without
/// a catalog row is someone else's, and one without a recorded index's table has lost it.
class Ensurer {
 public:
  /// `verb` is `ensure`, `adopt` or `apply`.
  Ensurer(const Context& context, Call& call, model::Verb verb, const SchemaPlan& consent)
      : context_(context), schema_(context.schema), call_(call), verb_(verb), consent_(consent) {}

  Task<Result<void>> run() {
    for (int attempt = 0;; ++attempt) {
      Survey survey(context_);
      HBDAO_CO_CHECK(survey.take(call_));
      if (auto allowed = keep_allowed_steps(survey.differences); !allowed) {
        co_return allowed;
      }
      HBDAO_CO_TRY(settled, schema_.foreign ? visit_foreign(survey) : try_once(survey));
      if (settled) {
        co_return Result<void>();
      }
      HBDAO_CO_CHECK(pause_before_retry(schema_, call_, attempt));
    }
  }

 private:
  Result<void> keep_allowed_steps(Differences& differences) const {
    const auto is_refused = [this](const Difference& difference) {
      const bool adopts = verb_ == model::Verb::adopt && difference.obstacle &&
                          difference.obstacle->code() == Errc::not_adopted;
      const Risk risk = difference.step.risk;
      return risk == Risk::incompatible ||
             (risk == Risk::destructive && !adopts &&
              std::ranges::count(consent_.steps, difference.step) == 0);
    };
    for (const Difference& difference : differences) {
      if (!is_refused(difference)) {
        continue;
      }
      if (verb_ == model::Verb::apply && difference.step.risk == Risk::destructive) {
        return difference.as_error(Errc::needs_consent, "this change can lose data");
      }
      if (difference.obstacle || verb_ == model::Verb::apply) {
        return difference.obstacle ? *difference.obstacle
                                   : *Difference(difference).blocking().obstacle;
      }
    }
    std::erase_if(differences, is_refused);
    return {};
  }

  static TableShape own_table(const std::string& name) {
    return {name, {{std::string(default_family)}}};
  }

  Task<Result<void>> create_if_missing(TableShape shape) {
    HBDAO_CO_TRY(live, describe_if_there(context_.store, call_, shape.name));
    if (live) {
      co_return Result<void>();
    }
    TableSpec table = shape.as_new();
    HBDAO_CO_LET(created, context_.store.create_table(call_, table));
    // Splits that nobody asked for must not keep a table from a gateway that cannot pass them on.
    if (created.error().code() == Errc::unsupported && !shape.splits_are_stated &&
        !table.splits.empty()) {
      table.splits.clear();
      HBDAO_CO_LET(unsplit, context_.store.create_table(call_, table));
      created = unsplit;
    }
    call_.renew();
    co_return created.error().code() == Errc::table_exists ? Result<void>() : created;
  }

  /// A wrong prefix must not give a guest an empty table of its own.
  Task<Result<bool>> visit_foreign(const Survey& survey) {
    if (!survey.table && verb_ != model::Verb::apply) {
      co_return missing_table(schema_.table)
          .with_hint(
              "check the prefix and namespace; to create a foreign table, as for a test, "
              "call db.apply<" +
              std::string(schema_.type->name) + ">()");
    }
    HBDAO_CO_CHECK(create_side_tables(survey.stored.facts));
    if (!survey.table) {
      HBDAO_CO_CHECK(create_if_missing(schema_.shape));
    }
    co_return true;
  }

  Task<Result<bool>> try_once(const Survey& survey) {
    const Facts& stored = survey.stored.facts;
    const Facts wanted = wanted_facts(survey);
    if (!survey.table) {
      // The row that was read may be that of a table which has appeared since.
      HBDAO_CO_TRY(appeared, describe_if_there(context_.store, call_, schema_.table));
      if (appeared) {
        co_return false;
      }
    }
    // After creating the table, a write stops any rival who still believes that it is missing.
    if (wanted != stored || created_table_) {
      HBDAO_CO_CHECK(create_if_missing(own_table(schema_.catalog_table)));
      HBDAO_CO_TRY(written, write_catalog_row(context_, call_, survey.stored, wanted));
      if (!written) {
        co_return false;
      }
    }
    // A program that still takes a lost index for ready must find no table, not an empty one.
    const auto was_lost = [&](const Index& index) {
      return state_of(stored, index.name) == IndexState::ready &&
             state_of(wanted, index.name) != IndexState::ready;
    };
    if (std::ranges::any_of(schema_.indexes, was_lost)) {
      HBDAO_CO_AWAIT(outwait_leases(context_, call_));
    }
    HBDAO_CO_CHECK(create_side_tables(wanted));
    created_table_ = !survey.table;
    if (!survey.table) {
      HBDAO_CO_CHECK(create_if_missing(schema_.shape));
      co_return false;
    }
    if (const auto settling = wanted.find(fact::settling); settling != wanted.end()) {
      HBDAO_CO_CHECK(settle(*settling));
    }
    context_.catalog.forget();
    HBDAO_CO_CHECK(drop_indexes(survey));
    HBDAO_CO_TRY(altered, alter_tables(survey));
    if (!altered) {
      co_return false;
    }
    for (const Difference& difference : survey.differences) {
      const auto record = [&difference](Facts& facts) {
        difference.record_once_altered(facts);
        return Result<void>();
      };
      if (difference.record_once_altered) {
        HBDAO_CO_CHECK(edit_catalog_row(context_, call_, record));
      }
    }
    co_return true;
  }

  [[nodiscard]] Facts wanted_facts(const Survey& survey) const {
    Facts facts = survey.table && !survey.is_unadopted() ? survey.stored.facts : survey.ours;
    for (const Difference& difference : survey.differences) {
      if (difference.record) {
        difference.record(facts);
      }
    }
    for (std::size_t i = 0; i < schema_.indexes.size(); ++i) {
      const std::string& name = schema_.indexes[i].name;
      const IndexState state = state_of(facts, name);
      if (!survey.table) {
        set_state(facts, name, IndexState::ready);
      } else if (state != IndexState::dropping &&
                 (!is_maintained(state) || !survey.index_tables[i])) {
        set_state(facts, name, IndexState::declared);
      }
    }
    return facts;
  }

  Task<Result<void>> drop_indexes(const Survey& survey) {
    const UpkeepOptions options;
    IndexKeeper keeper(context_, call_, options);
    for (const Difference& difference : survey.differences) {
      if (!difference.dropped_index.empty()) {
        HBDAO_CO_CHECK(keeper.drop(difference.dropped_index));
      }
    }
    co_return Result<void>();
  }

  /// False if the survey is out of date.
  Task<Result<bool>> alter_tables(const Survey& survey) {
    std::map<std::string, Alteration> by_table;
    for (const Difference& difference : survey.differences) {
      if (difference.alter) {
        difference.alter(by_table[difference.step.table]);
      }
    }
    Alteration own = std::move(by_table[schema_.table]);
    by_table.erase(schema_.table);
    Alterer alterer(context_, call_);
    const Alteration additions{std::exchange(own.new_families, {}), {}, {}};
    HBDAO_CO_CHECK(alterer.run(schema_.table, additions));
    bool shortens = false;
    bool starts_expiring = false;
    for (const auto& [name, change] : own.families) {
      const FamilySpec& family = change.wanted;
      const auto stored = change.surveyed.ttl;
      shortens |= family.ttl == schema_.ttl && is_shorter_ttl(family.ttl, stored);
      starts_expiring |= schema_.expires() && family.ttl != stored && stored.count() == 0;
    }
    // A row's cells and entries are of different ages until it has been written under a TTL.
    if (starts_expiring) {
      const MigrationOptions options;
      Migrator migrator(context_, call_, options);
      HBDAO_CO_CHECK(migrator.renew_rows());
    }
    // At no moment may an entry expire before its row.
    std::vector<std::pair<std::string, Alteration>> in_order(by_table.begin(), by_table.end());
    in_order.emplace(shortens ? in_order.begin() : in_order.end(), schema_.table, std::move(own));
    for (const auto& [table, alteration] : in_order) {
      HBDAO_CO_TRY(altered, alterer.run(table, alteration));
      if (!altered) {
        co_return false;
      }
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

  Task<Result<void>> create_side_tables(const Facts& facts) {
    std::vector<Task<Result<void>>> creations;
    if (schema_.serial != nullptr) {
      creations.push_back(create_if_missing(own_table(schema_.serial_table)));
    }
    for (const Index& index : schema_.indexes) {
      if (is_maintained(state_of(facts, index.name))) {
        creations.push_back(create_if_missing(index.shape));
      }
    }
    HBDAO_CO_LET(created, run_together(creations));
    co_return created;
  }

  const Context& context_;
  const Schema& schema_;
  Call& call_;
  model::Verb verb_;
  const SchemaPlan& consent_;
  bool created_table_ = false;
};

}  // namespace hbdao::engine
