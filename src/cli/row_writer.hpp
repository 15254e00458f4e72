#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/entity.hpp"

namespace hbdao::command_line {

struct Heading {
  std::string name;
  Shape shape = Shape::text;
  /// Its text is safe for a terminal as it is.
  bool escaped = false;
};

/// Streams rows to stdout as an aligned table, CSV or JSON Lines.
class RowWriter {
 public:
  /// `Format::automatic` is a table on a terminal, and otherwise CSV.
  RowWriter(std::vector<Heading> headings, Format format, std::optional<std::string> null = {});

  /// Adds the row's next value. Its last one ends the row.
  void add(std::string_view text);
  void add_null();
  void add_row(std::initializer_list<std::string_view> texts);
  /// Prints the whole rows that are held back.
  void finish();

 private:
  void add_csv(std::string_view text);
  void add_json(std::string_view text);
  void begin_value();
  void end_value();
  void print_table();

  std::vector<Heading> headings_;
  std::set<std::string> loose_headings_;
  Format format_;
  std::optional<std::string> null_;
  std::size_t column_ = 0;
  std::size_t rows_ = 0;
  std::string line_;

  std::vector<std::string> json_keys_;
  /// A table's columns are as wide as its first rows need.
  std::vector<std::string> held_;
  std::size_t held_bytes_ = 0;
  std::vector<std::size_t> widths_;
};

/// Whether CSV has an apostrophe before this text, so that it is taken for neither a formula nor
/// null. Text that looks so guarded already gets one more.
bool needs_apostrophe(std::string_view text, const std::optional<std::string>& null);

}  // namespace hbdao::command_line
