#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/engine/schema/field.hpp>
#include <hbdao/model/entity.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao::engine {

using model::PartForm;

/// How a reader finds the end of a part.
enum class Extent {
  fixed,       ///< `width` bytes.
  terminated,  ///< Escaped, and ended by a zero byte.
  separated,   ///< Up to the `suffix`.
  rest,        ///< All but the `tail` bytes that later parts take.
};

/// One part of a row key, or of an index entry's.
struct Part {
  PartForm form = PartForm::plain;
  std::vector<const Field*> fields{};
  std::size_t size = 0;  ///< Digits, bytes or buckets, as the form has it.
  bool descending = false;
  std::string prefix{};
  std::chrono::minutes utc_offset{};
  const model::PartCodec* codec = nullptr;

  // These follow from the part's place in its key.
  Extent extent = Extent::fixed;
  std::size_t width = 0;
  std::size_t tail = 0;
  std::string suffix{};

  [[nodiscard]] const Field& field() const { return *fields.front(); }
  [[nodiscard]] bool derived() const { return form >= PartForm::md5_hex; }

  /// A float's part is not enough: it merges the two zeros and all NaNs.
  [[nodiscard]] bool restores() const {
    return !derived() && (form == PartForm::custom || field().kind() != Kind::real);
  }

  /// Two's complement keeps the order on each side of zero, but puts negatives last.
  [[nodiscard]] bool splits_at_zero() const {
    return form == PartForm::big_endian && field().type->is_signed && !descending;
  }

  /// Whether the bytes sort as the values do, or in reverse if `descending`.
  [[nodiscard]] bool ordered() const {
    switch (form) {
      case PartForm::plain:
      case PartForm::raw:
        return field().kind() != Kind::opaque && extent != Extent::separated &&
               (extent != Extent::rest || tail == 0);
      case PartForm::serial:
      case PartForm::fixed:
      case PartForm::big_endian:
        return true;
      case PartForm::custom:
        return codec->ordered;
      default:
        return false;
    }
  }

  /// How many values a derived part takes; 0 if too many to read them all.
  [[nodiscard]] std::size_t buckets() const {
    switch (form) {
      case PartForm::salt:
        return size;
      case PartForm::day_of_month:
        return 32;
      case PartForm::md5_hex:
        return size <= 2 ? std::size_t{1} << (4 * size) : 0;
      case PartForm::md5_raw:
        return size == 1 ? 256 : 0;
      default:
        return 0;
    }
  }
};

inline void append_digits(std::string& out, std::uint64_t number, std::size_t width) {
  out.resize(out.size() + width);
  for (auto digit = out.rbegin(); width-- > 0; ++digit, number /= 10) {
    *digit = static_cast<char>('0' + number % 10);
  }
}

/// The ids of a serial part, each known by its number: the date's digits, then the day's count.
class SerialFormat {
 public:
  explicit SerialFormat(const Part& part) : part_(part) {}

  [[nodiscard]] std::size_t digits() const { return 8 + part_.size; }
  /// One more than the last count of a day.
  [[nodiscard]] std::uint64_t per_day() const {
    return static_cast<std::uint64_t>(power_of_ten(part_.size));
  }
  /// Numbers lie between 0 and this, from which the descending form subtracts them.
  [[nodiscard]] std::uint64_t bound() const { return 40'000'000 * per_day(); }

  [[nodiscard]] std::string id(std::uint64_t number) const {
    std::string text = part_.prefix;
    append_digits(text, number, digits());
    return text;
  }

  [[nodiscard]] std::string example() const { return id(20'140'111 * per_day() + 1); }

  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view id) const {
    if (!id.starts_with(part_.prefix) || id.size() != part_.prefix.size() + digits()) {
      return std::nullopt;
    }
    const auto number = parse_decimal(id.substr(part_.prefix.size()));
    return number && *number > 0 && *number < bound() ? number : std::nullopt;
  }

 private:
  const Part& part_;
};

/// The first key after all that start with `prefix`; empty if there is none.
inline std::string after_prefix(std::string prefix) {
  while (!prefix.empty() && prefix.back() == '\xFF') {
    prefix.pop_back();
  }
  if (!prefix.empty()) {
    prefix.back() = static_cast<char>(static_cast<unsigned char>(prefix.back()) + 1U);
  }
  return prefix;
}

}  // namespace hbdao::engine
