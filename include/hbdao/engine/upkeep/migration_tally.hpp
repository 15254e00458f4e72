#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/upkeep/resumable_sweep.hpp>
#include <hbdao/model/upkeep.hpp>

#include <string_view>

namespace hbdao::engine {

/// Counts the rows of a migration, in place or to another table.
class MigrationTally {
 public:
  MigrationReport report;

  /// A fault of one row lets the others go on. Any other is passed on.
  Result<void> note(const Error& error) {
    if (!is_fault_of_row(error)) {
      return error;
    }
    first_code_ = report.failed == 0 ? error.code() : first_code_;
    note_fault(report.failed, report.examples, error);
    return {};
  }

  [[nodiscard]] Result<MigrationReport> outcome(const Schema& schema, std::string_view hint) const {
    if (report.failed == 0) {
      return report;
    }
    return Error(first_code_, "some rows cannot be migrated")
        .with("table", schema.table)
        .with("failed", report.failed)
        .with_cause(report.examples.front())
        .with_hint(hint);
  }

 private:
  Errc first_code_ = Errc::none;
};

}  // namespace hbdao::engine
