#pragma once

#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/catalog/catalog_differences.hpp>
#include <hbdao/engine/catalog/catalog_row.hpp>
#include <hbdao/engine/catalog/schema_facts.hpp>
#include <hbdao/engine/catalog/table_differences.hpp>
#include <hbdao/engine/context.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// None if the table is missing.
inline Task<Result<std::optional<TableSpec>>> describe_if_there(Store& store, Call& call,
                                                                std::string_view table) {
  HBDAO_CO_LET(described, store.describe(call, table));
  if (!described && described.error().code() != Errc::table_missing) {
    co_return described.error();
  }
  co_return described ? std::optional(std::move(*described)) : std::nullopt;
}

/// An entity's tables and catalog row as they are, and how the entity differs from them.
/// The differences view it.
class Survey {
 public:
  explicit Survey(const Context& context) : context_(context), schema_(context.schema) {}
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  std::optional<TableSpec> table;
  std::vector<std::optional<TableSpec>> index_tables;  ///< Beside `Schema::indexes`.
  CatalogRow stored;
  Facts ours;
  Differences differences;

  /// A table is made after its catalog row, so it is looked at first.
  Task<Result<void>> take(Call& call) {
    HBDAO_CO_TRY(described, describe_if_there(context_.store, call, schema_.table));
    table = std::move(described);
    HBDAO_CO_TRY(row, read_catalog_row(context_, call));
    stored = std::move(row);
    for (const Index& index : schema_.indexes) {
      HBDAO_CO_TRY(index_table, describe_if_there(context_.store, call, index.table));
      index_tables.push_back(std::move(index_table));
    }
    compare();
    co_return Result<void>();
  }

  [[nodiscard]] bool is_unadopted() const {
    return table && stored.facts.empty() && !schema_.foreign;
  }

 private:
  void compare() {
    // A new table has no former columns, whatever an earlier one left in the catalog.
    Facts moved;
    for (const Field* field : schema_.renamed) {
      set_rename(moved, *field, Rename::moved);
    }
    ours = facts_of(schema_, table ? stored.facts : moved);
    if (schema_.foreign && !stored.facts.empty()) {
      add(Risk::incompatible, schema_.table, "hbdao's", "foreign", not_foreign(schema_).hint())
          .obstacle = not_foreign(schema_);
    } else if (is_unadopted()) {
      add(Risk::destructive, schema_.table, "foreign", "adopted",
          "writes add a cell named _ to its rows, which its other readers must be able to ignore")
          .obstacle = not_adopted(schema_);
    } else if (table && !schema_.foreign) {
      differences = CatalogComparison::run(schema_, ours, stored.facts);
    }
    compare_table(schema_.shape, table, schema_.ttl);
    for (std::size_t i = 0; i < schema_.indexes.size(); ++i) {
      const TableShape& shape = schema_.indexes[i].shape;
      compare_table(shape, index_tables[i], shape.families[0].as_new().ttl);
    }
    const bool is_outlived = table && has_earlier_ttl(schema_, stored.facts) &&
                             fact_value(stored.facts, fact::ttl) != ours.at(fact::ttl);
    for (Difference& difference : differences) {
      const std::string& subject = difference.step.subject;
      if (subject == fact::ttl || subject.ends_with(":TTL") || subject.ends_with(":VERSIONS")) {
        remember_lowering(difference);
      } else if (is_outlived && (subject == "FAMILY" || subject == "TABLE")) {
        difference.step.risk = Risk::incompatible;
        difference.step.explanation =
            "it would expire before the rows: declare their longer ttl(...)";
        difference.blocking();
      }
    }
  }

  /// Or an older build's `ensure` would put back what was lowered with consent.
  void remember_lowering(Difference& difference) const {
    SchemaStep& step = difference.step;
    const std::string name = fact::lowered + step.subject + step.table.substr(schema_.table.size());
    const bool undoes = table && lists_word(fact_value(stored.facts, name), step.wanted);
    const bool lowers = step.risk == Risk::destructive;
    if (step.risk == Risk::safe && undoes) {
      step.risk = Risk::destructive;
      step.explanation = "this undoes a change that was made with consent";
      if (difference.obstacle) {
        difference.blocking();
      }
    } else if (!lowers) {
      return;
    }
    difference.record = [name, lowers, from = step.stored,
                         first = std::move(difference.record)](Facts& facts) {
      if (first) {
        first(facts);
      }
      lowers ? append_word(facts[name], from) : static_cast<void>(facts.erase(name));
    };
  }

  Difference& add(Risk risk, const std::string& name, std::string found, std::string wanted,
                  std::string explanation) {
    return differences.emplace_back(Difference{
        {risk, name, "TABLE", std::move(found), std::move(wanted), std::move(explanation)}});
  }

  void compare_table(const TableShape& shape, const std::optional<TableSpec>& live,
                     std::chrono::seconds ttl) {
    if (live) {
      TableComparison::run(shape, *live,
                           {schema_.foreign, ttl, table && has_earlier_ttl(schema_, stored.facts)},
                           differences);
    } else {
      const std::size_t regions = shape.splits.size() + 1;
      add(Risk::safe, shape.name, "",
          std::to_string(regions) + (regions > 1 ? " regions" : " region"),
          schema_.foreign ? "apply creates the table, but ensure leaves that to its owner"
                          : "the table is created");
    }
  }

  const Context& context_;
  const Schema& schema_;
};

}  // namespace hbdao::engine
