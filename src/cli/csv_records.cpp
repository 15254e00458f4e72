#include <csv.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "cli/console.hpp"
#include "cli/failure.hpp"
#include "cli/records.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

constexpr std::size_t most_title_lines = 100;
constexpr std::size_t most_columns = 20'000;

/// libcsv, made to keep spaces and to refuse stray quotation marks.
class Splitter {
 public:
  explicit Splitter(char separator) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_space_func(&parser_, [](unsigned char /*c*/) { return 0; });
    csv_set_blk_size(&parser_, std::size_t{1} << 20U);
  }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  enum class State { open, whole, malformed };

  /// Adds the fields that end in this line. An empty one is the end of the file.
  State feed(std::string_view line, Record& record) {
    record_ = &record;
    whole_ = line.empty();
    const bool parsed = line.empty() ? csv_fini(&parser_, on_field, on_row, this) == 0
                                     : csv_parse(&parser_, line.data(), line.size(), on_field,
                                                 on_row, this) == line.size();
    return !parsed ? State::malformed : whole_ ? State::whole : State::open;
  }

 private:
  static void on_field(void* text, std::size_t size, void* self) {
    Record& record = *static_cast<Splitter*>(self)->record_;
    if (record.data.size() <= most_columns) {
      record.add(nullptr, text == nullptr ? Datum::Form::blank : Datum::Form::field,
                 {static_cast<const char*>(text), size});
    }
  }
  static void on_row(int /*terminator*/, void* self) {
    static_cast<Splitter*>(self)->whole_ = true;
  }

  csv_parser parser_{};
  Record* record_ = nullptr;
  bool whole_ = false;
};

std::string_view first_line(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

/// The fields that can be read of the first row.
Record first_record(std::string_view text, char separator) {
  Record record;
  Splitter splitter(separator);
  while (splitter.feed(first_line(text), record) == Splitter::State::open) {
    text.remove_prefix(first_line(text).size());
  }
  return record;
}

class CsvReader final : public RecordReader {
 public:
  CsvReader(Input& input, const Entity& entity, const FileArguments& told)
      : input_(input), entity_(entity), told_(told) {
    find_header();
    splitter_.emplace(separator_);
    split(header_);
    if (!header_.fault.empty()) {
      fail(Exit::bad_data, "{}:{}: {}", input_.name(), header_.line, header_.fault);
    }
    bind_columns();
    const auto starts_with_space = [this](const Datum& name) {
      return header_.text(name).starts_with(' ');
    };
    spaced_ = header_.data.size() > 1 && !starts_with_space(header_.data[0]) &&
              std::all_of(header_.data.begin() + 1, header_.data.end(), starts_with_space);
    const auto quotes = static_cast<std::size_t>(std::ranges::count(header_.source, '"'));
    dialect = {true, header_.source, separator_ == ',', quotes >= 2 * header_.data.size()};
  }

  bool next(Record& record) override {
    do {
      const bool found = split(record);
      if (!found || !record.fault.empty()) {
        return found;
      }
    } while (is_blank(record, 0) || repeats_header(record));
    const std::size_t count = record.data.size();
    // Even an empty field too many may be the last of a row that a stray separator has shifted.
    if (count < columns_.size() || count > header_.data.size() ||
        !is_blank(record, columns_.size())) {
      record.fault = fmt::format("column {}: the row has {}, but the header has {}",
                                 std::min(count, columns_.size()) + 1, counted(count, "field"),
                                 columns_.size());
      return true;
    }
    record.data.resize(columns_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      record.data[i].attribute = columns_[i];
      if (columns_[i] == nullptr && is_unnamed(i) &&
          !trimmed(record.text(record.data[i])).empty()) {
        record.fault = fmt::format("column {}: it has no name; --ignore '' leaves it out", i + 1);
      }
    }
    if (spaced_) {
      drop_separating_spaces(record);
    }
    return true;
  }

 private:
  /// The line and separator with which the most members are named.
  void find_header() {
    const std::string separators = told_.separator.empty() ? ",;\t|"
                                   : told_.separator == "tab" || told_.separator == "\\t"
                                       ? "\t"
                                       : told_.separator;
    if (!told_.separator.empty() && (separators.size() != 1 || separators == "\"")) {
      fail(Exit::usage, "--separator takes one character, or tab");
    }
    constexpr std::size_t looked_at = std::size_t{256} << 10U;
    const std::string_view start = input_.peek(looked_at).substr(0, looked_at);
    if (trimmed(start).empty()) {
      fail(Exit::bad_data, "{} is empty: it needs a header at least", input_.name());
    }
    std::size_t best = 0;
    std::size_t title_lines = 0;
    std::string_view rest = start;
    std::size_t best_fields = 0;
    for (std::size_t line = 0; line <= most_title_lines && !rest.empty(); ++line) {
      for (const char separator : separators) {
        const Record names = first_record(rest, separator);
        if (const std::size_t named = members_named(names); named > best) {
          best = named;
          best_fields = names.data.size();
          title_lines = line;
          separator_ = separator;
        }
      }
      // A header that has a row under it is no title, whatever comes further down.
      if (const Record row = first_record(rest, separator_);
          line > title_lines && 2 * best > best_fields && row.data.size() == best_fields &&
          !is_blank(row, 0)) {
        break;
      }
      rest.remove_prefix(first_line(rest).size());
    }
    if (best == 0) {
      fail(Exit::bad_data,
           "{}:1: no header names a member of {}; the file starts with {}\n"
           "hint: the members are {}; a separator other than , ; | or tab needs --separator",
           input_.name(), entity_.name(), quote(trimmed(first_line(start))),
           entity_.member_names());
    }
    for (std::size_t line = 0; line < title_lines; ++line) {
      input_.take_line();
    }
    if (title_lines > 0) {
      say(fmt::format("{}: passing over {} above the header", input_.name(),
                      counted(title_lines, "line")));
    }
  }

  [[nodiscard]] std::size_t members_named(const Record& record) const {
    std::vector<const Attribute*> named;
    for (const Datum& datum : record.data) {
      const Attribute* attribute = entity_.find(record.text(datum));
      if (attribute != nullptr && std::ranges::find(named, attribute) == named.end()) {
        named.push_back(attribute);
      }
    }
    return named.size();
  }

  void bind_columns() {
    std::vector<std::string> faults;
    const auto has = [this](const Attribute* attribute) {
      return std::ranges::find(columns_, attribute) != columns_.end();
    };
    for (const Datum& datum : header_.data) {
      const std::string_view name = trimmed(header_.text(datum));
      const bool wanted = !name.empty() && !is_ignored(name, told_);
      const Attribute* attribute = wanted ? entity_.find(name) : nullptr;
      if (wanted && (attribute == nullptr || has(attribute)) && faults.size() < 20) {
        faults.push_back(
            fmt::format("column {}: {} {}", columns_.size() + 1, quote(name),
                        attribute != nullptr ? "is there twice" : entity_.why_unknown(name)));
      }
      columns_.push_back(attribute);
    }
    while (columns_.size() > 1 && is_unnamed(columns_.size() - 1)) {
      columns_.pop_back();
    }
    std::vector<std::string> missing;
    bool lacks_key = false;
    for (const Attribute* attribute : entity_.columns()) {
      const bool in_key = attribute->field->in_key;
      if (!has(attribute) && !is_supplied(entity_, *attribute) && (in_key || !told_.defaults)) {
        missing.push_back(attribute->name);
        lacks_key = lacks_key || in_key;
      }
    }
    if (!missing.empty()) {
      faults.push_back(fmt::format(
          "there is no column for {}; {}", joined(missing),
          lacks_key ? "the key needs all of its members"
                    : "--defaults gives such members their defaults, also in rows that exist"));
    }
    if (!faults.empty()) {
      const std::string place = fmt::format("{}:{}: ", input_.name(), header_.line);
      fail(Exit::bad_data, "{}{}", place, joined(faults, "\n" + place));
    }
  }

  bool split(Record& record) {
    record.clear();
    record.line = input_.line() + 1;
    for (auto state = Splitter::State::open; state != Splitter::State::whole;) {
      const std::string_view line = input_.take_line();
      record.source += line;
      state = splitter_->feed(line, record);
      if (state == Splitter::State::malformed || record.source.size() > max_record_bytes) {
        record.fault = fmt::format(
            "column {}: a quotation mark is out of place or never closed\n"
            "hint: put the whole field in quotation marks, and double those within it",
            record.data.size() + 1);
        // Only where no field is quoted is it certain that the next line begins a row.
        if (state != Splitter::State::malformed || record.source.starts_with('"') ||
            record.source.find(std::string{separator_, '"'}) != std::string::npos) {
          fail(Exit::bad_data, "{}:{}: {}", input_.name(), record.line, record.fault);
        }
        splitter_.emplace(separator_);
        return true;
      }
    }
    if (record.data.size() > most_columns) {
      fail(Exit::bad_data, "{}:{}: the row has over {} fields", input_.name(), record.line,
           grouped(most_columns));
    }
    return !record.source.empty();
  }

  static bool is_blank(const Record& record, std::size_t from) {
    return std::all_of(record.data.begin() + static_cast<std::ptrdiff_t>(from), record.data.end(),
                       [&](const Datum& datum) { return trimmed(record.text(datum)).empty(); });
  }

  [[nodiscard]] bool is_unnamed(std::size_t column) const {
    return trimmed(header_.text(header_.data[column])).empty() && !is_ignored("", told_);
  }

  [[nodiscard]] bool names_the_columns(const Record& record) const {
    const auto names_one = [&](const Datum& datum) {
      const Attribute* attribute = entity_.find(record.text(datum));
      return attribute != nullptr && std::ranges::count(columns_, attribute) > 0;
    };
    return columns_.size() > 1 && record.data.size() == columns_.size() &&
           std::ranges::all_of(record.data, names_one) &&
           members_named(record) == columns_.size() && !record.source.contains('"');
  }

  /// As in files that were joined. An export quotes such a row, so that it differs.
  [[nodiscard]] bool repeats_header(const Record& record) const {
    std::string_view line = record.source;
    line.remove_prefix(line.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    const bool renames = names_the_columns(record);
    const auto is_in_place = [&](const Datum& name) {
      const auto column = static_cast<std::size_t>(&name - record.data.data());
      return entity_.find(record.text(name)) == columns_[column];
    };
    if (renames && !std::ranges::all_of(record.data, is_in_place)) {
      fail(Exit::bad_data,
           "{}:{}: this is a second header, with the columns in another order\n"
           "hint: import each part by itself; if it is a row, put a field in quotation marks",
           input_.name(), record.line);
    }
    const bool repeats =
        renames || (columns_.size() > 1 && trimmed(line) == trimmed(header_.source));
    if (repeats) {
      say(fmt::format("{}:{}: passing over a repeated header", input_.name(), record.line));
    }
    return repeats;
  }

  /// For a file that is typed as `a, b, c`, header and all.
  void drop_separating_spaces(Record& record) const {
    const std::span rest = std::span(record.data).subspan(1);
    const auto spaced = [&record](const Datum& datum) {
      return record.text(datum).starts_with(' ');
    };
    auto unspaced =
        std::ranges::count_if(rest, [&](const Datum& one) { return one.size > 0 && !spaced(one); });
    // A quoted field cannot have the space.
    for (std::size_t i = 1; i < record.source.size(); ++i) {
      unspaced -= record.source[i - 1] == separator_ && record.source[i] == '"' ? 1 : 0;
    }
    for (Datum& datum : rest) {
      if (unspaced <= 0 && spaced(datum)) {
        ++datum.offset;
        datum.form = --datum.size == 0 ? Datum::Form::blank : datum.form;
      }
    }
  }

  Input& input_;
  const Entity& entity_;
  const FileArguments& told_;
  char separator_ = ',';
  std::optional<Splitter> splitter_;
  Record header_;
  std::vector<const Attribute*> columns_;
  bool spaced_ = false;
};

}  // namespace

std::unique_ptr<RecordReader> read_csv(Input& input, const Entity& entity,
                                       const FileArguments& told) {
  return std::make_unique<CsvReader>(input, entity, told);
}

}  // namespace hbdao::command_line
