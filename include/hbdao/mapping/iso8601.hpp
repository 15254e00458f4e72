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

/// `PT1H30M0.25S`, as Java's `Duration` writes it: each part of a negative one has a sign.
/// Takes up to 48 bytes. The hours must fit 64 bits.
[[gnu::noinline]] inline char* write_duration(char* out, model::Integer nanos) {
  const model::Integer size = nanos < 0 ? -nanos : nanos;
  const auto write_part = [&](model::Integer amount) {
    *out = '-';
    out += nanos < 0 ? 1 : 0;
    out = std::to_chars(out, out + 20, static_cast<std::uint64_t>(amount)).ptr;
  };
  *out++ = 'P';
  *out++ = 'T';
  const model::Integer minutes = size / nanos_per_second / 60;
  if (minutes >= 60) {
    write_part(minutes / 60);
    *out++ = 'H';
  }
  if (minutes % 60 != 0) {
    write_part(minutes % 60);
    *out++ = 'M';
  }
  const auto rest = static_cast<std::int64_t>(size - minutes * 60 * nanos_per_second);
  if (rest != 0 || size == 0) {
    write_part(rest / nanos_per_second);
    if (rest % nanos_per_second != 0) {
      *out++ = '.';
      out = write_digits(out, static_cast<std::uint64_t>(rest % nanos_per_second), 9);
      while (out[-1] == '0') {
        --out;
      }
    }
    *out++ = 'S';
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
      nanos = fraction();
    }
    if (zone == Zone::utc && !skip('Z')) {
      const bool west = skip('-');
      valid_ = valid_ && (west || skip('+'));
      seconds += west ? hours_and_minutes() : -hours_and_minutes();
    }
    return seconds * nanos_per_second + nanos;
  }

  /// In nanoseconds. It may have days, and a sign before it and before each part.
  [[gnu::noinline]] model::Integer duration() {
    const int direction = sign();
    expect('P');
    model::Integer total = 0;
    bool has_part = false;
    const auto read_part = [&](char unit, std::int64_t seconds) {
      const auto end = rest_.find_first_not_of("+-.0123456789");
      if (end != std::string_view::npos && rest_[end] == unit) {
        const int part_sign = sign();
        model::Integer size = model::Integer{whole()} * seconds * nanos_per_second;
        size += unit == 'S' ? fraction() : 0;
        total += part_sign * size;
        expect(unit);
        has_part = true;
      }
    };
    read_part('D', 86'400);
    if (skip('T')) {
      has_part = false;
      read_part('H', 3'600);
      read_part('M', 60);
      read_part('S', 1);
    }
    valid_ = valid_ && has_part;
    return direction * total;
  }

 private:
  int sign() { return skip('-') ? -1 : (skip('+'), 1); }

  std::uint64_t whole() {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    valid_ = valid_ && error == std::errc{};
    rest_ = {end, rest_.end()};
    return value;
  }

  /// In nanoseconds; 0 if there is none.
  std::int64_t fraction() {
    if (!skip('.')) {
      return 0;
    }
    const std::size_t before = rest_.size();
    std::int64_t nanos = number(1, 9);
    for (std::size_t digits = before - rest_.size(); digits < 9; ++digits) {
      nanos *= 10;
    }
    return nanos;
  }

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
