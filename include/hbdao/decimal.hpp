#pragma once

// Exact decimal numbers. Include it before the entity.

#include <hbdao/core/bytes.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/mapping/codec.hpp>

// When it optimizes, g++ 12 sees overruns in Boost's limb copies that cannot happen.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/multiprecision/cpp_int.hpp>
#pragma GCC diagnostic pop

#include <algorithm>
#include <compare>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

namespace hbdao {

/// An integer times 10^-scale, like Java's `BigDecimal`. It keeps its trailing zeros, but compares
/// by value: 1.5 equals 1.50. Sums, differences and products are exact.
class Decimal {
 public:
  using Unscaled = boost::multiprecision::number<boost::multiprecision::cpp_int::backend_type,
                                                 boost::multiprecision::et_off>;

  /// Of the digits, and of the scale either way, in a text or cell.
  static constexpr int limit = 10'000;

  Decimal() = default;
  Decimal(std::integral auto whole) : unscaled_(whole) {}
  /// `Decimal(1999, 2)` is 19.99.
  Decimal(Unscaled unscaled, int scale) : unscaled_(std::move(unscaled)), scale_(scale) {}
  /// Throws `Exception` for what `parse` refuses.
  explicit Decimal(std::string_view text) : Decimal(parse(text).value()) {}

  /// Such as `-19.99` or `1.5E+3`.
  static Result<Decimal> parse(std::string_view text) {
    const auto split = std::min(text.find_first_of("eE"), text.size());
    const auto exponent =
        split == text.size() ? 0 : parse_decimal<int>(without_plus(text.substr(split + 1)));
    const bool negative = text.starts_with('-');
    std::string digits(negative ? text.substr(1, split - 1) : without_plus(text.substr(0, split)));
    const auto point = std::min(digits.find('.'), digits.size());
    digits.erase(point, 1);
    if (!exponent || digits.empty() || digits.find_first_not_of("0123456789") != digits.npos) {
      return Error(Errc::invalid_argument, "text is not a decimal number");
    }
    const std::int64_t scale = static_cast<std::int64_t>(digits.size() - point) - *exponent;
    // A leading zero would make Boost read it as octal.
    digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1));
    if (digits.size() > limit || std::abs(scale) > limit) {
      return Error(Errc::invalid_argument, "decimal has too many digits, or too large a scale")
          .with("limit", limit);
    }
    const Unscaled magnitude(digits);
    return Decimal(negative ? -magnitude : magnitude, static_cast<int>(scale));
  }

  [[nodiscard]] const Unscaled& unscaled() const { return unscaled_; }
  [[nodiscard]] int scale() const { return scale_; }

  /// Plain digits; with an exponent only for a negative scale.
  [[nodiscard]] std::string text() const {
    std::string digits = abs(unscaled_).str();
    if (scale_ < 0) {
      digits += "E+" + std::to_string(-std::int64_t{scale_});
    } else if (const auto places = static_cast<std::size_t>(scale_); places > 0) {
      digits.insert(0, std::max(digits.size(), places + 1) - digits.size(), '0');
      digits.insert(digits.size() - places, 1, '.');
    }
    return unscaled_ < 0 ? '-' + digits : digits;
  }

  /// With exactly this many places. A half goes to the even neighbour.
  [[nodiscard]] Decimal rounded(int places) const {
    if (places >= scale_) {
      return {at_scale(places), places};
    }
    const Unscaled unit = power_of_ten(scale_ - places);
    const Unscaled kept = unscaled_ / unit;
    const Unscaled twice_rest = abs(unscaled_ % unit) * 2;
    const bool away = twice_rest > unit || (twice_rest == unit && kept % 2 != 0);
    return {away ? kept + unscaled_.sign() : kept, places};
  }

  Decimal operator-() const { return {-unscaled_, scale_}; }

  friend Decimal operator+(const Decimal& a, const Decimal& b) {
    const int scale = std::max(a.scale_, b.scale_);
    return {a.at_scale(scale) + b.at_scale(scale), scale};
  }

  friend Decimal operator-(const Decimal& a, const Decimal& b) { return a + -b; }

  friend Decimal operator*(const Decimal& a, const Decimal& b) {
    return {a.unscaled_ * b.unscaled_, a.scale_ + b.scale_};
  }

  Decimal& operator+=(const Decimal& other) { return *this = *this + other; }
  Decimal& operator-=(const Decimal& other) { return *this = *this - other; }
  Decimal& operator*=(const Decimal& other) { return *this = *this * other; }

  friend std::weak_ordering operator<=>(const Decimal& a, const Decimal& b) {
    return (a - b).unscaled_.sign() <=> 0;
  }

  friend bool operator==(const Decimal& a, const Decimal& b) { return std::is_eq(a <=> b); }

  friend std::ostream& operator<<(std::ostream& out, const Decimal& value) {
    return out << value.text();
  }

 private:
  static std::string_view without_plus(std::string_view text) {
    return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
  }

  static Unscaled power_of_ten(int exponent) {
    return pow(Unscaled(10), static_cast<unsigned>(exponent));
  }

  [[nodiscard]] Unscaled at_scale(int larger) const {
    return larger == scale_ ? unscaled_ : unscaled_ * power_of_ten(larger - scale_);
  }

  Unscaled unscaled_;
  int scale_ = 0;
};

template <>
struct Codec<Decimal> {
  static constexpr std::string_view name = "decimal";
  static constexpr bool is_number = true;

  static std::optional<std::string> encode(const Decimal& value) {
    return is_within_limits(value) ? std::optional(value.text()) : std::nullopt;
  }

  static std::optional<Decimal> decode(std::string_view text) {
    auto parsed = Decimal::parse(text);
    return parsed ? std::optional(std::move(*parsed)) : std::nullopt;
  }

  /// Without an exponent, or zeros after the last decimal.
  struct Canonical {
    static std::optional<std::string> encode(const Decimal& value) {
      if (!is_within_limits(value)) {
        return std::nullopt;
      }
      std::string text = value.rounded(std::max(value.scale(), 1)).text();
      text.erase(text.find_last_not_of('0') + 1);
      return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
    }
  };

  /// The scale in 4 bytes, then the unscaled value in as few of two's complement as hold it.
  struct JavaBytes {
    static constexpr std::string_view name = "bytes/decimal";

    static std::optional<std::string> encode(const Decimal& value) {
      if (!is_within_limits(value)) {
        return std::nullopt;
      }
      const bool negative = value.unscaled() < 0;
      std::string body;
      export_bits(negative ? -value.unscaled() - 1 : value.unscaled(), std::back_inserter(body), 8);
      body.insert(0, starts_negative(body) ? 1 : 0, '\0');
      std::string bytes;
      append_big_endian(bytes, std::int32_t{value.scale()});
      return bytes + inverted_if(negative, body);
    }

    static std::optional<Decimal> decode(std::string_view bytes) {
      if (bytes.size() < 5 || bytes.size() > Decimal::limit) {
        return std::nullopt;
      }
      const bool negative = starts_negative(bytes.substr(4));
      const std::string body = inverted_if(negative, bytes.substr(4));
      const auto* first = reinterpret_cast<const unsigned char*>(body.data());
      Decimal::Unscaled bits;
      import_bits(bits, first, first + body.size(), 8);
      Decimal value(negative ? -bits - 1 : bits, read_big_endian<std::int32_t>(bytes.data()));
      return is_within_limits(value) ? std::optional(std::move(value)) : std::nullopt;
    }

   private:
    static bool starts_negative(std::string_view body) {
      return static_cast<unsigned char>(body[0]) >= 0x80;
    }

    static std::string inverted_if(bool negative, std::string_view body) {
      std::string bytes(body);
      for (char& byte : bytes) {
        byte = negative ? static_cast<char>(~byte) : byte;
      }
      return bytes;
    }
  };

 private:
  static bool is_within_limits(const Decimal& value) {
    static const Decimal::Unscaled bound = pow(Decimal::Unscaled(10), Decimal::limit);
    return value.scale() >= -Decimal::limit && value.scale() <= Decimal::limit &&
           abs(value.unscaled()) < bound;
  }
};

}  // namespace hbdao
