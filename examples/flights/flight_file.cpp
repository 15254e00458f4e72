#include "flight_file.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <array>
#include <locale>
#include <string_view>
#include <utility>

namespace {

bool same_word(std::string_view left, std::string_view right) {
  return left.size() == right.size() && boost::iequals(left, right, std::locale::classic());
}

bool is_null(std::string_view text) {
  return text.empty() || same_word(text, "NA") || same_word(text, "NULL");
}

std::string shown(std::string_view text) {
  std::string start(text.substr(0, 40));
  std::ranges::replace_if(start, [](char c) { return c < ' ' || c > '~'; }, '?');
  return '"' + start + (text.size() > start.size() ? "...\"" : "\"");
}

/// What a field should have been, or null if it was good.
using Expectation = const char*;

Expectation parse(std::string_view text, int& value) {
  // Data frames write a column of whole numbers this way once it holds a null.
  text.remove_suffix(text.ends_with(".0") ? 2 : 0);
  const auto number = hbdao::Codec<int>::decode(text);
  value = number.value_or(0);
  return number ? nullptr : "a whole number in plain digits, such as 1400 or -5";
}

Expectation parse(std::string_view text, std::string& code) {
  code = text;
  const bool valid = !is_null(text) && std::ranges::all_of(text, [](char c) {
    return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
  });
  return valid ? nullptr : "a code of capital letters and digits";
}

Expectation parse(std::string_view text, std::chrono::sys_seconds& value) {
  std::string iso(text);
  std::ranges::replace(iso, ' ', 'T');  // Databases and data frames put a space after the date.
  const auto time = hbdao::Codec<std::chrono::sys_seconds>::decode(iso);
  value = time.value_or(std::chrono::sys_seconds{});
  return time ? nullptr : "an ISO 8601 time with its zone, such as 2013-01-01T10:00:00Z";
}

template <class T>
Expectation parse(std::string_view text, std::optional<T>& value) {
  return is_null(text) ? nullptr : parse(text, value.emplace());
}

template <auto Member>
Expectation into(std::string_view text, Flight& flight) {
  return parse(text, flight.*Member);
}

struct Column {
  std::string name;
  Expectation (*parse)(std::string_view, Flight&);
};

const auto columns = std::to_array<Column>({
    {"year", into<&Flight::year>},
    {"month", into<&Flight::month>},
    {"day", into<&Flight::day>},
    {"dep_time", into<&Flight::dep_time>},
    {"sched_dep_time", into<&Flight::sched_dep_time>},
    {"dep_delay", into<&Flight::dep_delay>},
    {"arr_time", into<&Flight::arr_time>},
    {"sched_arr_time", into<&Flight::sched_arr_time>},
    {"arr_delay", into<&Flight::arr_delay>},
    {"carrier", into<&Flight::carrier>},
    {"flight", into<&Flight::flight>},
    {"tailnum", into<&Flight::tailnum>},
    {"origin", into<&Flight::origin>},
    {"dest", into<&Flight::dest>},
    {"air_time", into<&Flight::air_time>},
    {"distance", into<&Flight::distance>},
    {"hour", into<&Flight::hour>},
    {"minute", into<&Flight::minute>},
    {"time_hour", into<&Flight::time_hour>},
});

bool has_real_date(const Flight& flight) {
  // <chrono> would wrap numbers that are far out of range.
  return flight.year >= 1000 && flight.year <= 9999 && flight.month >= 1 && flight.month <= 12 &&
         flight.day >= 1 && flight.day <= 31 &&
         (std::chrono::year{flight.year} / flight.month / flight.day).ok();
}

}  // namespace

FlightFile::FlightFile(std::string path) : csv_(std::move(path)) {
  const std::optional<CsvRow> header = csv_.next();
  if (!header) {
    throw csv_.error_at(1, "the file is empty; its first row must name the columns");
  }
  const auto& names = header->fields;
  width_ = names.size();
  for (const Column& column : columns) {
    const auto is_it = [&](const std::string& name) { return same_word(name, column.name); };
    const auto found = std::ranges::find_if(names, is_it);
    if (found == names.end()) {
      throw csv_.error_at(header->line,
                          "no column " + column.name + " in the row that starts with " +
                              shown(names[0]) +
                              "; the first row must name the columns, in UTF-8, with commas "
                              "(not semicolons or tabs) between them and no title above");
    }
    if (std::any_of(found + 1, names.end(), is_it)) {
      throw csv_.error_at(header->line, "column " + column.name + " appears twice");
    }
    positions_.push_back(static_cast<std::size_t>(found - names.begin()));
  }
}

std::optional<Flight> FlightFile::next() {
  const std::optional<CsvRow> row = csv_.next();
  if (!row) {
    return std::nullopt;
  }
  if (row->fields.size() != width_) {
    throw csv_.error_at(row->line, "expected " + std::to_string(width_) +
                                       " fields, as in the header, but found " +
                                       std::to_string(row->fields.size()));
  }
  Flight flight;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string& text = row->fields[positions_[i]];
    if (const Expectation expected = columns[i].parse(text, flight)) {
      throw csv_.error_at(row->line, "column " + columns[i].name + ": expected " + expected +
                                         ", but found " + shown(text));
    }
  }
  flight.id = next_id(flight, row->line);
  return flight;
}

std::string FlightFile::next_id(const Flight& flight, std::size_t line) {
  if (!has_real_date(flight)) {
    throw csv_.error_at(line,
                        "columns year, month and day: expected a date with a four-digit "
                        "year, but found " +
                            std::to_string(flight.year) + "-" + std::to_string(flight.month) + "-" +
                            std::to_string(flight.day));
  }
  constexpr long long serials_per_day = 1'000'000;
  const int date = flight.year * 10'000 + flight.month * 100 + flight.day;
  const int serial = ++flights_by_date_[date];
  if (serial == serials_per_day) {
    throw csv_.error_at(line, "a day can have 999,999 flights at most");
  }
  return "F" + std::to_string(date * serials_per_day + serial);
}
