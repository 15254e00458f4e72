#pragma once

#include "contest.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

inline constexpr std::string_view family = "baseinfo";
inline constexpr std::array<std::string_view, Setup::columns> qualifiers{
    "F0", "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9"};

using Fields = std::array<std::string, Setup::columns>;

struct PlainRecord {
  std::string id;
  Fields fields;
};

/// The rows that all of a peer's callers share.
class Samples {
 public:
  explicit Samples(const Setup& given) : setup(given), records_(given.rows) {
    for (std::size_t number = 0; number < size(); ++number) {
      records_[number].id = Setup::key(number);
      for (std::size_t column = 0; column < Setup::columns; ++column) {
        records_[number].fields[column] = setup.text(column, number);
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return records_.size(); }
  const PlainRecord& operator[](std::size_t number) const { return records_[number % size()]; }

  /// The first of `count` numbers that no write has had yet.
  std::size_t take_numbers(std::size_t count) { return taken_.fetch_add(count); }

  void refresh(PlainRecord& record) {
    const std::size_t number = take_numbers(1);
    record.id = Setup::key(setup.scattered(number));
    record.fields = (*this)[number].fields;
  }

  void check(const PlainRecord& record, std::size_t number) const {
    require(record.fields == (*this)[number].fields, "a row has the wrong fields");
  }

  const Setup setup;

 private:
  std::vector<PlainRecord> records_;
  std::atomic<std::size_t> taken_ = 0;
};

class Dice {
 public:
  std::size_t below(std::size_t limit) { return random_() % limit; }

 private:
  std::minstd_rand random_{std::random_device{}()};
};

/// The id of a row of the tables that are paged.
inline std::string paged_id(std::size_t number) {
  return "T20140111" + Setup::digits(number + 1, 9);
}

/// A ticket's key in the reverse index.
inline std::string reversed_id(const std::string& id) {
  return "T" + std::to_string(40'000'000'000'000'000 - std::stoll(id.substr(1)));
}

std::vector<Form> bare_forms(const Setup& setup);
std::vector<Form> thrift2_forms(const Setup& setup);
std::vector<Form> sqlite_forms(const Setup& setup);

/// Makes the peers' tables with these names after the prefix, and fills those that are read.
void create_tables(const Setup& setup, std::span<char* const> names);

/// Drops every table whose name has the prefix.
void drop_tables(const Setup& setup);

struct Region {
  std::string name;
  std::string start;
  std::string server;
};

/// In the order of their keys.
std::vector<Region> regions_of(const Setup& setup, const std::string& table);

/// Moves to a network of its own, where these loopback ports lead to the real ones after a delay.
/// Prints a line once they do, and returns when its input closes.
void delay_ports(std::chrono::microseconds delay, std::span<const std::uint16_t> ports);

}  // namespace bench
