#pragma once

#include <csv.h>

#include <cstddef>
#include <deque>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

struct CsvRow {
  std::size_t line = 1;  ///< Where the row starts.
  std::vector<std::string> fields{};
};

/// Streams the rows of a comma-separated UTF-8 file, less those whose fields are all empty.
/// Throws `std::runtime_error` if the file is unreadable or malformed.
class CsvReader {
 public:
  explicit CsvReader(std::string path);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;
  ~CsvReader() { csv_free(&parser_); }

  std::optional<CsvRow> next();

  /// An error that starts with `path:line:`.
  [[nodiscard]] std::runtime_error error_at(std::size_t line, const std::string& problem) const;

 private:
  void read_block();
  void end_field(std::string field);
  void end_row(int terminator);

  std::string path_;
  std::ifstream file_;
  csv_parser parser_{};
  bool at_start_ = true;
  bool after_carriage_return_ = false;
  std::size_t line_ = 1;
  CsvRow partial_;
  std::deque<CsvRow> ready_;
};
