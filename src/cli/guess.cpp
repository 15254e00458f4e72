#include "cli/guess.hpp"

#include <hbdao/core/bytes.hpp>
#include <hbdao/decimal.hpp>
#include <hbdao/mapping/codec.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>

#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using std::chrono::local_time;
using std::chrono::microseconds;
using std::chrono::milliseconds;
using std::chrono::sys_time;

bool is_text(std::string_view value) {
  const auto is_control = [](char c) {
    return (c >= 0 && c < ' ' && c != '\n' && c != '\r' && c != '\t') || c == '\x7F';
  };
  return std::ranges::none_of(value, is_control) && is_utf8(value);
}

template <class T>
bool reads_as(std::string_view value) {
  return Codec<T>::decode(value).has_value();
}

/// Not `007`, whose zeros a number would lose.
template <class T>
bool is_plain_number(std::string_view value) {
  const std::string_view digits = value.substr(value.starts_with('-') ? 1 : 0);
  const bool padded = digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]);
  return !digits.empty() && is_digit(digits[0]) && !padded && reads_as<T>(value);
}

bool reads_back(std::string_view value) {
  const auto again = Codec<double>::encode(*Codec<double>::decode(value));
  return Codec<Decimal>::decode(*again) == Codec<Decimal>::decode(value);
}

/// A double keeps 15 digits, and Java writes up to 17 that read back.
bool is_double(std::string_view value) {
  const std::string_view digits = value.substr(0, value.find_first_of("eE"));
  const auto count = std::ranges::count_if(digits, is_digit);
  return value == "NaN" || value == "Infinity" || value == "-Infinity" ||
         (is_plain_number<double>(value) &&
          (count <= 15 || (!is_digits(value) && reads_back(value))));
}

/// An integer's bits would make a float of absurd size.
template <class Real, class Bits>
bool is_java_real(std::string_view value) {
  if (value.size() != sizeof(Real)) {
    return false;
  }
  const Real size = std::abs(std::bit_cast<Real>(read_big_endian<Bits>(value.data())));
  return size == 0 || (size > Real(1e-12) && size < Real(1e18));
}

template <class Bits>
bool is_zero(std::string_view value) {
  return value.size() == sizeof(Bits) && read_big_endian<Bits>(value.data()) == 0;
}

bool is_java_time(std::string_view value) {
  constexpr std::int64_t year_2000 = 946'684'800'000;
  constexpr std::int64_t year_2100 = 4'102'444'800'000;
  return value.size() == 8 && read_big_endian<std::int64_t>(value.data()) >= year_2000 &&
         read_big_endian<std::int64_t>(value.data()) < year_2100;
}

/// A small scale in 4 bytes, and then the digits.
bool is_java_decimal(std::string_view value) {
  return value.size() > 4 && value.size() <= 20 &&
         read_big_endian<std::uint32_t>(value.data()) <= 18;
}

template <std::size_t Width>
bool has_width(std::string_view value) {
  return value.size() == Width;
}

struct Candidate {
  bool (*fits)(std::string_view);
  const char* type;
  const char* encoding;
  const char* remark;
};

constexpr const char* java = "as_java_bytes()";

/// The likeliest first.
constexpr std::array<Candidate, 22> candidates{{
    {reads_as<bool>, "bool", "", "true and false"},
    {is_plain_number<std::int64_t>, "std::int64_t", "", "digits; std::string if they are a code"},
    {is_double, "double", "", "decimal text; hbdao::Decimal if it is money"},
    {is_plain_number<Decimal>, "hbdao::Decimal", "", "more digits than a double keeps"},
    {reads_as<std::chrono::sys_days>, "std::chrono::sys_days", "", "ISO 8601 dates"},
    {reads_as<sys_time<milliseconds>>, "std::chrono::sys_time<std::chrono::milliseconds>", "",
     "ISO 8601 times"},
    {reads_as<sys_time<microseconds>>, "std::chrono::sys_time<std::chrono::microseconds>", "",
     "ISO 8601 times"},
    {reads_as<local_time<microseconds>>, "std::chrono::local_time<std::chrono::microseconds>", "",
     "ISO 8601 times without a zone"},
    {is_text, "std::string", "", "UTF-8 text"},
    {[](std::string_view value) { return value == "\xFF" || is_zero<std::int8_t>(value); }, "bool",
     java, "a Java boolean"},
    {has_width<1>, "std::int8_t", java, "1 byte"},
    {has_width<2>, "std::int16_t", java, "2 bytes, as of a Java short"},
    {is_zero<std::int32_t>, "std::int32_t", java, "4 zero bytes: a Java int, or a float"},
    {is_java_real<float, std::int32_t>, "float", java,
     "4 bytes that look like a float, not an int"},
    {has_width<4>, "std::int32_t", java, "4 bytes that look like an int, not a float"},
    {is_zero<std::int64_t>, "std::int64_t", java, "8 zero bytes: a Java long, or a double"},
    {is_java_time, "std::chrono::sys_time<std::chrono::milliseconds>", "as_epoch_millis()",
     "8 bytes that look like milliseconds since 1970; or a plain long"},
    {is_java_real<double, std::int64_t>, "double", java,
     "8 bytes that look like a double, not a long"},
    {has_width<8>, "std::int64_t", java,
     "8 bytes that look like a long; hbdao::Counter if it is incremented"},
    {is_java_decimal, "hbdao::Decimal", java, "a Java BigDecimal"},
    {is_utf8, "std::string", "", "UTF-8 with control characters"},
    {[](std::string_view /*value*/) { return true; }, "hbdao::Blob", "", "bytes of no known form"},
}};

}  // namespace

void TypeGuess::see(std::string_view value) {
  ++cells_;
  saw_empty_ = saw_empty_ || value.empty();
  for (std::size_t i = 0; i < candidates.size() && !value.empty(); ++i) {
    if ((possible_ >> i & 1U) != 0 && !candidates.at(i).fits(value)) {
      possible_ &= ~(1U << i);
    }
  }
}

TypeGuess::Verdict TypeGuess::verdict() const {
  if (possible_ == UINT32_MAX) {
    return {"std::string", "", "only empty cells"};
  }
  const Candidate& best = candidates.at(static_cast<std::size_t>(std::countr_zero(possible_)));
  return {best.type, best.encoding, best.remark};
}

}  // namespace hbdao::command_line
