#pragma once

#include <hbdao/model/value.hpp>

#include <charconv>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace hbdao::iso8601 {

inline constexpr std::int64_t nanos_per_second = 1'000'000'000;
inline constexpr std::int64_t nanos_per_day = 86'400 * nanos_per_second;

// The calendar repeats every 400 years, which extends <chrono> to any 64-bit time.
inline constexpr std::int64_t days_per_era = 146'097;

enum class Zone { utc, local };

inline char* write_digits(char* out, std::uint64_t number, int width) {
  for (int i = width - 1; i >= 0; --i, number /= 10) {
    out[i] = static_cast<char>('0' + number % 10);
  }
  return out + width;
}

/// `2014-01-11`. Years outside 0 to 9999 have a sign, as in Java. Takes up to 27 bytes.
[[gnu::noinline]] inline char* write_date(char* out, std::int64_t days) {
  const std::chrono::year_month_day date{
      std::chrono::sys_days{std::chrono::days{days % days_per_era}}};
  const std::int64_t year = days / days_per_era * 400 + static_cast<int>(date.year());
  if (year < 0 || year > 9999) {
    *out++ = year < 0 ? '-' : '+';
  }
  const auto magnitude = static_cast<std::uint64_t>(year < 0 ? -year : year);
  out = magnitude > 9999 ? std::to_chars(out, out + 20, magnitude).ptr
                         : write_digits(out, magnitude, 4);
  *out++ = '-';
  out = write_digits(out, static_cast<unsigned>(date.month()), 2);
  *out++ = '-';
  return write_digits(out, static_cast<unsigned>(date.day()), 2);
}

/// `T08:30:00.250Z`, with 0, 3, 6 or 9 decimals. Takes up to 20 bytes.
[[gnu::noinline]] inline char* write_time_of_day(char* out, std::int64_t nanos, int decimals,
                                                 Zone zone) {
  const auto seconds = static_cast<std::uint64_t>(nanos / nanos_per_second);
  *out++ = 'T';
  out = write_digits(out, seconds / 3600, 2);
  *out++ = ':';
  out = write_digits(out, seconds / 60 % 60, 2);
  *out++ = ':';
  out = write_digits(out, seconds % 60, 2);
  if (decimals > 0) {
    *out++ = '.';
    write_digits(out, static_cast<std::uint64_t>(nanos % nanos_per_second), 9);
    out += decimals;
  }
  if (zone == Zone::utc) {
    *out++ = 'Z';
  }
  return out;
}

/// Reads what hbdao and `java.time` write. Any mistake makes `finished()` false.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool finished() const { return valid_ && rest_.empty(); }

  /// Days since 1970.
  [[gnu::noinline]] model::Integer date() {
    const bool negative = skip('-');
    const bool extended = negative || skip('+');
    const std::int64_t year = number(4, extended ? 17 : 4) * (negative ? -1 : 1);
    expect('-');
    const auto month = static_cast<unsigned>(number(2, 2));
    expect('-');
    const auto day = static_cast<unsigned>(number(2, 2));
    const auto date = std::chrono::year{static_cast<int>(year % 400)} / std::chrono::month{month} /
                      std::chrono::day{day};
    valid_ = valid_ && date.ok();
    return model::Integer{year / 400} * days_per_era +
           std::chrono::sys_days{date}.time_since_epoch().count();
  }

  /// Nanoseconds since the date's midnight in UTC. An offset may put them outside the day.
  [[gnu::noinline]] std::int64_t time_of_day(Zone zone) {
    expect('T');
    std::int64_t seconds = hours_and_minutes();
    std::int64_t nanos = 0;
    if (skip(':')) {
      seconds += below(60);
      if (skip('.')) {
        const std::size_t before = rest_.size();
        nanos = number(1, 9);
        for (std::size_t digits = before - rest_.size(); digits < 9; ++digits) {
          nanos *= 10;
        }
      }
    }
    if (zone == Zone::utc && !skip('Z')) {
      const bool west = skip('-');
      valid_ = valid_ && (west || skip('+'));
      seconds += west ? hours_and_minutes() : -hours_and_minutes();
    }
    return seconds * nanos_per_second + nanos;
  }

 private:
  bool skip(char wanted) {
    const bool found = !rest_.empty() && rest_.front() == wanted;
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  void expect(char wanted) { valid_ = skip(wanted) && valid_; }

  std::int64_t number(std::size_t fewest, std::size_t most) {
    std::int64_t value = 0;
    std::size_t digits = 0;
    for (; digits < most && digits < rest_.size() && rest_[digits] >= '0' && rest_[digits] <= '9';
         ++digits) {
      value = value * 10 + (rest_[digits] - '0');
    }
    rest_.remove_prefix(digits);
    valid_ = valid_ && digits >= fewest;
    return value;
  }

  std::int64_t below(std::int64_t limit) {
    const std::int64_t value = number(2, 2);
    valid_ = valid_ && value < limit;
    return value;
  }

  std::int64_t hours_and_minutes() {
    const std::int64_t hours = below(24);
    expect(':');
    return (hours * 60 + below(60)) * 60;
  }

  std::string_view rest_;
  bool valid_ = true;
};

}  // namespace hbdao::iso8601
