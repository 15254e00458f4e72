#pragma once

#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/store/mutation.hpp>
#include <hbdao/store/store.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// A foreign row has no marker, so a commit tests the cells themselves.
namespace hbdao::engine::foreign {

inline Guard unchanged(const Row& row, std::string_view family, std::string_view qualifier) {
  const Cell* cell = row.find(family, qualifier);
  return {family, qualifier, std::string(cell != nullptr ? cell->value : "")};
}

inline Guard unchanged(const Row& row, const ColumnName& column) {
  return unchanged(row, column.family, column.qualifier);
}

/// HBase cannot test that a row is absent, only a column that every rival would fill too.
/// `cells` come from `encode_cells`.
inline Result<Guard> guard_for_insert(const Schema& schema, std::string_view row,
                                      const Mutation& cells) {
  const Field* tested = nullptr;
  for (std::size_t i = 0; i < schema.single_cells.size(); ++i) {
    const Field* field = schema.single_cells[i];
    if (cells[i].value.value_or("").empty() || field->type->is_counter()) {
      continue;
    }
    // A text may be empty in a rival's row, which counts as missing.
    const auto is_sure = [](const Field* each) { return each->kind() != Kind::text; };
    if (field == schema.guard ||
        (!field->nullable() &&
         (tested == nullptr || (tested != schema.guard && is_sure(field) && !is_sure(tested))))) {
      tested = field;
    }
  }
  if (tested == nullptr) {
    return row_error(schema, row, Errc::invalid_argument,
                     "insert into a foreign table has no cell to test")
        .with_hint("give the guard, or a member that is not optional, a value; or use put");
  }
  return unchanged(Row(), tested->name);
}

inline bool alters(const Mutation& changes, const Guard& test) {
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (changes[i].family == test.family && changes[i].qualifier == test.qualifier) {
      return changes[i].value.value_or("") != test.value;
    }
  }
  return false;
}

/// Passes while the members, and the entries that `changes` touch, are as in `read`.
inline Result<Guard> guard_for_update(const Schema& schema, const StoreTraits& traits,
                                      const Row& read, const Mutation& changes) {
  std::vector<Guard> tests;
  for (const Field* field : schema.cells) {
    if (field != schema.guard && !field->is_map() && !field->type->is_counter()) {
      tests.push_back(unchanged(read, field->name));
    }
    if (field->former) {
      tests.push_back(unchanged(read, field->former->name));
    }
  }
  const bool erases_row = changes.deletes() == read.cells.size();
  for (std::size_t i = 0; i < changes.size() && !erases_row; ++i) {
    const Field* field = schema.field_of({changes[i].family, changes[i].qualifier, ""});
    if (field != nullptr && field->is_map()) {
      tests.push_back(unchanged(read, changes[i].family, changes[i].qualifier));
    }
  }
  if (schema.guard != nullptr || tests.empty()) {
    const Cell& any = read.cells.front();
    tests.push_back(schema.guard != nullptr ? unchanged(read, schema.guard->name)
                                            : unchanged(read, any.family, any.qualifier));
  }
  if (tests.size() > max_further_tests) {
    return row_error(schema, read.key, Errc::invalid_argument,
                     "update of a foreign row has too many members and changed entries to test")
        .with("limit", max_further_tests)
        .with_hint("change fewer entries at a time, or use put");
  }
  if (traits.single_column_guards && tests.size() > 1 && schema.guard == nullptr) {
    return row_error(schema, read.key, Errc::unsupported, "this store can test only one column")
        .with_hint("name it, as in foreign(guard(c.status)), or connect with hbase://");
  }
  // Two updates see each other only through a column that both test and both change.
  const bool only_deletes_row = erases_row && changes.deletes() == changes.size();
  if (traits.single_column_guards && tests.size() > 1 && !only_deletes_row &&
      !alters(changes, tests.back())) {
    return row_error(schema, read.key, Errc::unsupported,
                     "this store can test only the guard, which the update leaves alone")
        .with_hint("change the guard too, declare a version(...), or connect with hbase://");
  }
  Guard guard = std::move(tests.back());
  tests.pop_back();
  guard.also = std::move(tests);
  return guard;
}

}  // namespace hbdao::engine::foreign
