#include "csv_reader.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

CsvReader::CsvReader(std::string path) : path_(std::move(path)), file_(path_, std::ios::binary) {
  if (!file_) {
    throw std::system_error(errno, std::generic_category(), "cannot open " + path_);
  }
  csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
}

std::optional<CsvRow> CsvReader::next() {
  while (ready_.empty() && !file_.eof()) {
    read_block();
  }
  if (ready_.empty()) {
    return std::nullopt;
  }
  CsvRow row = std::move(ready_.front());
  ready_.pop_front();
  return row;
}

std::runtime_error CsvReader::error_at(std::size_t line, const std::string& problem) const {
  return std::runtime_error(path_ + ":" + std::to_string(line) + ": " + problem);
}

void CsvReader::read_block() {
  std::array<char, 16'384> buffer{};
  if (file_.read(buffer.data(), buffer.size()).bad()) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + path_);
  }
  std::string_view block(buffer.data(), static_cast<std::size_t>(file_.gcount()));
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (std::exchange(at_start_, false) && block.starts_with(byte_order_mark)) {
    block.remove_prefix(byte_order_mark.size());
  }

  const auto on_field = [](void* text, std::size_t size, void* self) {
    static_cast<CsvReader*>(self)->end_field({static_cast<const char*>(text), size});
  };
  const auto on_row = [](int terminator, void* self) {
    static_cast<CsvReader*>(self)->end_row(terminator);
  };
  if (csv_parse(&parser_, block.data(), block.size(), on_field, on_row, this) != block.size() ||
      (file_.eof() && csv_fini(&parser_, on_field, on_row, this) != 0)) {
    throw error_at(line_,
                   "a quotation mark is out of place or never closed; "
                   "the file must be UTF-8, with commas between fields");
  }
}

void CsvReader::end_field(std::string field) {
  line_ += static_cast<std::size_t>(std::ranges::count(field, '\n'));
  partial_.fields.push_back(std::move(field));
}

void CsvReader::end_row(int terminator) {
  const bool ends_crlf = after_carriage_return_ && terminator == '\n' && partial_.fields.empty();
  after_carriage_return_ = terminator == '\r';
  line_ += ends_crlf ? 0 : 1;
  CsvRow row = std::exchange(partial_, {.line = line_});
  if (!std::ranges::all_of(row.fields, &std::string::empty)) {
    ready_.push_back(std::move(row));
  }
}
