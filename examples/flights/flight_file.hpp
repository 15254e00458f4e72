#pragma once

#include "csv_reader.hpp"
#include "flight.hpp"

#include <cstddef>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <vector>

/// The flights of a CSV file, as a range that can be read once.
///
/// The first row names the columns, in any order and letter case; unknown columns are ignored.
/// `NA`, or nothing, is null. Each flight's id is its date and its place among that day's rows, so
/// a file always gives the same ids. Bad input throws `std::runtime_error`, with line and column.
class FlightFile {
 public:
  class Iterator {
   public:
    using value_type = Flight;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(FlightFile& file) : file_(&file), flight_(file.next()) {}
    const Flight& operator*() const { return *flight_; }
    Iterator& operator++() {
      flight_ = file_->next();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !flight_; }

   private:
    FlightFile* file_;
    std::optional<Flight> flight_;
  };

  explicit FlightFile(std::string path);

  Iterator begin() { return Iterator(*this); }
  static std::default_sentinel_t end() { return {}; }

  std::optional<Flight> next();

 private:
  std::string next_id(const Flight& flight, std::size_t line);

  CsvReader csv_;
  std::size_t width_ = 0;
  std::vector<std::size_t> positions_;  ///< Where each of a flight's columns is in a row.
  std::map<int, int> flights_by_date_;
};
