#pragma once

#include <hbdao/core/call.hpp>
#include <hbdao/core/error.hpp>
#include <hbdao/engine/schema/schema.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// What the catalog lets this build do, until the lease ends.
struct Permit {
  Instant expires{};
  // These lie beside `Schema::indexes`.
  std::vector<bool> index_ready{};
  std::vector<bool> index_maintained{};
  std::vector<ColumnName> counters{};    ///< Those of every build.
  std::vector<ColumnName> unmapped{};    ///< The columns that only other builds have.
  std::vector<const Field*> unmoved{};   ///< Renamed members that still go to their former column.
  bool renaming = false;                 ///< Whether a row may have a former column's cell.
  std::vector<const Field*> moved_in{};  ///< Members whose past a migration has obscured.
  std::vector<ColumnName> histories{};   ///< Those of every build.
  /// The JSON properties that only other builds have, each with its member.
  std::vector<std::pair<const Field*, std::string>> unknown_properties{};
  std::string copy_id{};  ///< Of the migration that may fill the table.
  std::string settling{};
  bool is_writable = false;        ///< Whether the table is in the catalog, or need not be.
  std::optional<Error> refusal{};  ///< Of every call but the migration that fills the table.
  std::optional<Error> write_refusal{};

  /// Whether a write that was worked out under `older` would now leave something undone.
  [[nodiscard]] bool asks_more_than(const Permit& older) const {
    return counters != older.counters || unmoved != older.unmoved || copy_id != older.copy_id ||
           unknown_properties != older.unknown_properties ||
           !std::ranges::equal(index_maintained, older.index_maintained, std::less_equal<>());
  }
};

/// Whether even replacing a row takes knowing what it holds.
inline bool must_read_to_write(const Schema& schema, const Permit& permit) {
  const bool touches_unmapped =
      !permit.unmapped.empty() &&
      (schema.expires() || std::ranges::any_of(schema.cells, &Field::marks_presence));
  return schema.hashed_only || schema.version != nullptr || !permit.counters.empty() ||
         touches_unmapped || permit.renaming || !permit.unknown_properties.empty() ||
         schema.single_cells.size() != schema.cells.size();
}

}  // namespace hbdao::engine
