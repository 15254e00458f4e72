#pragma once

#include <cstddef>
#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "cli/arguments.hpp"
#include "cli/entity.hpp"
#include "cli/input.hpp"
#include "cli/records.hpp"
#include "cli/spelling.hpp"

namespace hbdao::command_line {

/// Streams the entities of a CSV or JSON Lines file.
class EntityReader {
 public:
  EntityReader(const Entity& entity, const Arguments& arguments);

  [[nodiscard]] const Input& input() const { return input_; }
  [[nodiscard]] const Dialect& dialect() const { return records_->dialect; }

  /// Moves to the next record; false at the end. What it throws ends the file.
  bool advance();
  [[nodiscard]] const Record& record() const { return record_; }

  /// Makes `entity` of the record. A `Failure` is this record's alone, and names the column.
  void read(void* entity);

 private:
  void look_ahead();
  [[nodiscard]] bool means_null(const Datum& datum, std::string_view text) const;
  void read_value(const Datum& datum, std::string_view text, void* entity);
  void read_newest(const Datum& datum, std::string_view text, void* entity);
  void read_null(const Datum& datum, std::string_view text, void* entity) const;
  [[nodiscard]] std::string place_of(const Datum& datum) const;

  const Entity& entity_;
  const Arguments& arguments_;
  Spelling spelling_;
  Input input_;
  std::unique_ptr<RecordReader> records_;
  std::deque<Record> ahead_;
  std::exception_ptr failure_ahead_;
  Record record_;
  std::vector<const Datum*> nulls_;
  std::vector<const Datum*>
      newest_values_;  ///< Of `Versioned` members, which follow their histories.
};

}  // namespace hbdao::command_line
