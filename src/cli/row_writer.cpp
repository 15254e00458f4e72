#include "cli/row_writer.hpp"

#include <csv.h>

#include <algorithm>
#include <utility>

#include "cli/console.hpp"
#include "cli/failure.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

/// Wider values push the rest of their own row aside.
constexpr std::size_t widest_column = 60;

/// In quotation marks where any reader could need them.
void append_csv_field(std::string& line, std::string_view text, bool always_quoted = false) {
  const auto special = [](char c) {
    return c == ',' || c == '"' || c == ';' || c == '|' || (c >= 0 && c < ' ');
  };
  if (!always_quoted && !text.empty() && text.front() != ' ' && text.back() != ' ' &&
      std::ranges::none_of(text, special)) {
    line += text;
    return;
  }
  const std::size_t start = line.size();
  const std::size_t most = 2 * text.size() + 2;
  line.resize(start + most);
  line.resize(start + csv_write(&line[start], most, text.empty() ? "" : text.data(), text.size()));
}

}  // namespace

bool needs_apostrophe(std::string_view text, const std::optional<std::string>& null) {
  if (null && text.ends_with(*null) &&
      text.substr(0, text.size() - null->size()).find_first_not_of('\'') == std::string::npos) {
    return true;
  }
  text.remove_prefix(std::min(text.find_first_not_of("' "), text.size()));
  if (text.empty() || is_digit(text[0]) || is_letter(text[0])) {
    return false;
  }
  constexpr std::array<std::string_view, 11> starts{"=",  "+",  "-",  "@",  "\t", "\r",
                                                    "\n", "＝", "＋", "－", "＠"};
  return std::ranges::any_of(starts, [text](auto start) { return text.starts_with(start); });
}

RowWriter::RowWriter(std::vector<Heading> headings, Format format, std::optional<std::string> null)
    : headings_(std::move(headings)), format_(format), null_(std::move(null)) {
  if (format_ == Format::automatic) {
    format_ = output_is_terminal() ? Format::table : Format::csv;
  }
  for (const Heading& heading : headings_) {
    const bool first = &heading == headings_.data();
    if (format_ == Format::table) {
      held_.push_back(heading.name);
    } else if (format_ == Format::csv) {
      line_.append(first ? "" : ",").append(heading.name);
      loose_headings_.insert(loose_name(heading.name));
    } else {
      append_json_string(json_keys_.emplace_back(first ? "{" : ","), heading.name);
      json_keys_.back() += ':';
    }
  }
  // The header waits for the first row, so that a query that fails at once prints nothing.
  line_ += format_ == Format::csv ? "\n" : "";
}

void RowWriter::add(std::string_view text) {
  begin_value();
  if (format_ == Format::csv) {
    add_csv(text);
  } else if (format_ == Format::jsonl) {
    add_json(text);
  } else {
    held_.push_back(headings_[column_].escaped       ? std::string(text)
                    : text == null_.value_or("null") ? quote(text)
                                                     : printable(text));
    held_bytes_ += text.size();
  }
  end_value();
}

void RowWriter::add_null() {
  begin_value();
  if (format_ == Format::table) {
    held_.push_back(printable(null_.value_or("null")));
  } else if (format_ == Format::jsonl) {
    line_ += "null";
  } else if (null_ && !null_->empty()) {
    append_csv_field(line_, *null_);
  }
  end_value();
}

void RowWriter::add_row(std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) {
    add(text);
  }
}

void RowWriter::add_csv(std::string_view text) {
  const bool negative_number = is_number(headings_[column_].shape) && text.size() > 1 &&
                               text[0] == '-' && is_digit(text[1]) && text != null_;
  if (!negative_number && needs_apostrophe(text, null_)) {
    append_csv_field(line_, std::string("'").append(text));
  } else {
    // No row may look like a repeated header.
    append_csv_field(line_, text, column_ == 0 && loose_headings_.contains(loose_name(text)));
  }
}

void RowWriter::add_json(std::string_view text) {
  if (!is_utf8(text)) {
    fail(Exit::bad_data,
         "in row {}, {} is not UTF-8, which JSON needs: {}\nhint: CSV keeps any bytes", rows_ + 1,
         headings_[column_].name, quote(text));
  }
  append_json_value(line_, headings_[column_].shape, text);
}

void RowWriter::begin_value() {
  if (format_ == Format::jsonl) {
    line_ += json_keys_[column_];
  } else if (format_ == Format::csv && column_ > 0) {
    line_ += ',';
  }
}

void RowWriter::end_value() {
  if (++column_ < headings_.size()) {
    return;
  }
  column_ = 0;
  ++rows_;
  if (format_ != Format::table) {
    line_.append(format_ == Format::jsonl ? "}\n" : "\n");
    static const bool is_shown = output_is_terminal();
    is_shown ? print(printable(line_, "\\\n\t")) : print(line_);
    line_.clear();
  } else if (rows_ >= 1'000 || held_bytes_ > std::size_t{1} << 20U) {
    print_table();
  }
}

void RowWriter::finish() {
  if (format_ == Format::table) {
    print_table();
  } else if (column_ == 0) {
    print(std::exchange(line_, {}));
  }
}

void RowWriter::print_table() {
  const std::size_t count = headings_.size();
  held_.resize(held_.size() - column_);
  if (widths_.empty()) {
    widths_.resize(count);
    for (std::size_t i = 0; i < held_.size(); ++i) {
      widths_[i % count] = std::clamp(width_of(held_[i]), widths_[i % count], widest_column);
    }
  }
  std::string line;
  for (std::size_t i = 0; i < held_.size(); ++i) {
    const std::size_t column = i % count;
    const std::string padding(widths_[column] - std::min(widths_[column], width_of(held_[i])), ' ');
    const bool last = column + 1 == count;
    line +=
        is_number(headings_[column].shape) ? padding + held_[i] : held_[i] + (last ? "" : padding);
    line += last ? "\n" : "  ";
    if (last) {
      print(std::exchange(line, {}));
    }
  }
  held_.clear();
}

}  // namespace hbdao::command_line
