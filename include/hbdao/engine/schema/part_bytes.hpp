#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/engine/md5.hpp>
#include <hbdao/engine/schema/part.hpp>

#include <boost/algorithm/hex.hpp>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>

/// The bytes of each form of key part. docs/keys.md specifies them.
namespace hbdao::engine::part_bytes {

inline void invert(std::string& bytes, std::size_t from) {
  for (std::size_t i = from; i < bytes.size(); ++i) {
    bytes[i] = static_cast<char>(~bytes[i]);
  }
}

inline bool has_sign(const model::ValueType& type) {
  return type.is_signed || type.kind == Kind::character;
}

/// The digits of the type's largest magnitude, without the place for a sign.
inline std::size_t digits_of(const model::ValueType& type) {
  if (type.kind == Kind::boolean) {
    return 1;
  }
  return type.bytes == 1   ? 3
         : type.bytes == 2 ? 5
         : type.bytes == 4 ? 10
         : type.is_signed  ? 19
                           : 20;
}

inline bool is_textual(const Field& field) {
  return field.kind() == Kind::text || field.kind() == Kind::opaque;
}

/// A number in fixed-width digits: its own, or a negative one's distance above -10^digits.
/// Descending takes each digit from nine, and swaps the two signs.
struct Digits {
  std::size_t count;
  bool sign;
  bool descending;

  explicit Digits(const Part& part)
      : count(part.form == PartForm::fixed        ? part.size
              : part.field().kind() == Kind::real ? 20
                                                  : digits_of(*part.field().type)),
        sign(part.form != PartForm::fixed && part.field().kind() != Kind::real &&
             has_sign(*part.field().type)),
        descending(part.descending) {}

  [[nodiscard]] std::size_t width() const { return count + (sign ? 1 : 0); }

  bool append(Integer number, std::string& out) const {
    const Integer limit = power_of_ten(count);
    if (number >= limit || (number < 0 && !sign)) {
      return false;
    }
    if (sign) {
      out += (number < 0) != descending ? '-' : '0';
    }
    append_digits(out, static_cast<std::uint64_t>(number < 0 ? number + limit : number), count);
    if (descending) {
      std::for_each(out.end() - static_cast<std::ptrdiff_t>(count), out.end(),
                    [](char& digit) { digit = static_cast<char>('9' - digit + '0'); });
    }
    return true;
  }

  [[nodiscard]] std::optional<Integer> parse(std::string_view bytes) const {
    if (sign && bytes[0] != '-' && bytes[0] != '0') {
      return std::nullopt;
    }
    Integer number = 0;
    for (const char digit : bytes.substr(sign ? 1 : 0)) {
      if (digit < '0' || digit > '9') {
        return std::nullopt;
      }
      number = number * 10 + (descending ? '9' - digit : digit - '0');
    }
    return sign && (bytes[0] == '-') != descending ? number - power_of_ten(count) : number;
  }
};

/// An integer that sorts as the float does, with one zero, and NaN last.
inline std::uint64_t sortable_bits(double real) {
  if (std::isnan(real)) {
    return ~std::uint64_t{0};
  }
  const auto bits = std::bit_cast<std::uint64_t>(real == 0 ? 0.0 : real);
  return real < 0 ? ~bits : bits | std::uint64_t{1} << 63U;
}

/// What `desc(big_endian(...))` flips: for a signed number, that gives Java's `MAX_VALUE - n`.
inline std::uint64_t big_endian_flips(const Part& part) {
  const model::ValueType& type = *part.field().type;
  return part.descending ? ~std::uint64_t{0} >> (64 - 8 * type.bytes + (type.is_signed ? 1 : 0))
                         : 0;
}

inline void append_bucket(const Part& part, std::size_t bucket, std::string& out) {
  if (part.form == PartForm::md5_raw) {
    out += big_endian_bytes(bucket, part.size);
  } else if (part.form == PartForm::md5_hex) {
    out.append(boost::algorithm::hex_lower(big_endian_bytes(bucket, 2)), 4 - part.size);
  } else {
    append_digits(out, bucket, part.width);
  }
}

inline unsigned day_of_month(const Field& field, const void* entity) {
  const Scalar value = field.scalar(entity);
  if (is_null(value)) {
    return 0;
  }
  const Integer number = std::get<Integer>(value);
  if (field.kind() == Kind::date) {
    return static_cast<unsigned>((number % 100 + 100) % 100 % 32);
  }
  // The calendar repeats every 400 years.
  constexpr Integer day = Integer{86'400} * 1'000'000'000;
  constexpr Integer era = day * 146'097;
  const std::chrono::days days{static_cast<int>((number % era + era) % era / day)};
  return unsigned{std::chrono::year_month_day{std::chrono::sys_days{days}}.day()};
}

inline void append_derived(const Part& part, const void* entity, std::string& out) {
  if (part.form == PartForm::day_of_month) {
    return append_bucket(part, day_of_month(part.field(), entity), out);
  }
  std::string text;
  for (const Field* field : part.fields) {
    field->append_text(entity, text);
  }
  const std::string digest = md5(text);
  if (part.form == PartForm::salt) {
    append_bucket(part, read_big_endian<std::uint32_t>(digest.data()) % part.size, out);
  } else {
    out.append(part.form == PartForm::md5_hex ? boost::algorithm::hex_lower(digest) : digest, 0,
               part.size);
  }
}

/// These give why the value cannot be written, or null.
using Refusal = const char*;

inline Refusal append_text(const Part& part, const void* entity, std::string& out) {
  const std::size_t start = out.size();
  if (!part.field().append_text(entity, out)) {
    return "key member's codec refuses its value";
  }
  if (part.form == PartForm::reversed) {
    std::reverse(out.begin() + static_cast<std::ptrdiff_t>(start), out.end());
  }
  if (part.extent == Extent::fixed) {
    if (out.size() - start > part.width || (out.size() > start && out.back() == '\0')) {
      return "key member is longer than its fixed width, or ends with a zero byte";
    }
    out.resize(start + part.width);
  } else if (part.extent == Extent::terminated) {
    const std::string text = out.substr(start);
    out.resize(start);
    for (const char c : text) {
      c == '\0' || c == '\1' ? out += {'\1', static_cast<char>(c + 1)} : out += c;
    }
    out += '\0';
  } else if (part.extent == Extent::separated &&
             (out + part.suffix).find(part.suffix, start) != out.size()) {
    return "key member holds the key's separator";
  }
  if (part.descending) {
    invert(out, start);
  }
  return nullptr;
}

inline Refusal append_number(const Part& part, const Scalar& value, std::string& out) {
  const model::ValueType& type = *part.field().type;
  const std::size_t start = out.size();
  Integer ticks =
      type.kind == Kind::real ? sortable_bits(std::get<double>(value)) : std::get<Integer>(value);
  if (type.step != 1) {
    ticks /= type.step;
  }
  if (part.form == PartForm::unpadded) {
    out += to_decimal(ticks);
  } else if (part.form == PartForm::big_endian) {
    out += big_endian_bytes(static_cast<std::uint64_t>(ticks) ^ big_endian_flips(part), type.bytes);
  } else if (!Digits(part).append(ticks, out)) {
    return "key member is negative, or has more digits than its fixed width";
  } else if (part.form == PartForm::reversed) {
    std::reverse(out.begin() + static_cast<std::ptrdiff_t>(start), out.end());
  }
  return nullptr;
}

inline Refusal append_value(const Part& part, const void* entity, std::string& out) {
  const Field& field = part.field();
  if (part.form == PartForm::custom) {
    const std::size_t start = out.size();
    const auto append = [&out](std::string_view bytes) { out.append(bytes); };
    if (!part.codec->encode(field.access->read(entity), append) ||
        out.size() != start + part.width) {
      return "key part's codec refuses the value, or misses its declared width";
    }
    if (part.descending) {
      invert(out, start);
    }
    return nullptr;
  }
  if (part.form == PartForm::serial && part.extent == Extent::fixed) {
    const SerialFormat format(part);
    const auto number = format.number(std::get<std::string_view>(field.scalar(entity)));
    if (!number) {
      return "id is not a serial";
    }
    out += part.prefix;
    append_digits(out, part.descending ? format.bound() - *number : *number, format.digits());
    return nullptr;
  }
  return is_textual(field) ? append_text(part, entity, out)
                           : append_number(part, field.scalar(entity), out);
}

/// Appends the part and its suffix.
inline Refusal append(const Part& part, const void* entity, std::string& out) {
  Refusal refusal = nullptr;
  if (part.derived()) {
    append_derived(part, entity, out);
  } else {
    const bool null = part.field().access->read(entity) == nullptr;
    if (part.field().nullable()) {
      out += null != part.descending ? '0' : '1';
    }
    refusal = null ? nullptr : append_value(part, entity, out);
  }
  out += part.suffix;
  return refusal;
}

inline std::optional<Integer> parse_ticks(const Part& part, std::string_view bytes) {
  const model::ValueType& type = *part.field().type;
  if (part.form == PartForm::unpadded) {
    const auto number = bytes.starts_with('-')
                            ? std::optional<Integer>(parse_decimal<std::int64_t>(bytes))
                            : std::optional<Integer>(parse_decimal(bytes));
    // Another spelling would be a row that `get` cannot find.
    return number && to_decimal(*number) == bytes ? number : std::nullopt;
  }
  if (part.form == PartForm::big_endian) {
    return integer_of(big_endian_bits(bytes) ^ big_endian_flips(part), type.bytes, type.is_signed);
  }
  return Digits(part).parse(bytes);
}

/// Sets the member from the part's own bytes, without suffix or terminator.
inline bool restore(const Part& part, std::string_view bytes, void* entity) {
  const Field& field = part.field();
  if (part.form == PartForm::serial && part.extent == Extent::fixed) {
    const SerialFormat format(part);
    const auto number = format.number(bytes);
    return number &&
           field.parse(format.id(part.descending ? format.bound() - *number : *number), entity);
  }
  const bool as_bytes = part.form == PartForm::custom || is_textual(field);
  std::string undone;
  if ((as_bytes && part.descending) || part.extent == Extent::terminated ||
      part.form == PartForm::reversed) {
    undone = bytes;
    if (as_bytes && part.descending) {
      invert(undone, 0);
    }
    if (part.extent == Extent::terminated) {
      std::size_t kept = 0;
      for (std::size_t i = 0; i < undone.size(); ++i) {
        const bool escaped = undone[i] == '\1';
        i += escaped ? 1 : 0;
        if (escaped && undone[i] != '\1' && undone[i] != '\2') {
          return false;
        }
        undone[kept++] = static_cast<char>(undone[i] - (escaped ? 1 : 0));
      }
      undone.resize(kept);
    }
    if (part.form == PartForm::reversed) {
      std::reverse(undone.begin(), undone.end());
    }
    bytes = undone;
  }
  if (part.form == PartForm::custom) {
    return decode_safely(part.codec->decode, bytes, field.access->write(entity));
  }
  if (as_bytes) {
    const bool padded = part.form == PartForm::fixed;
    return field.parse(padded ? bytes.substr(0, bytes.find_last_not_of('\0') + 1) : bytes, entity);
  }
  const auto ticks = parse_ticks(part, bytes);
  const Integer number = ticks.value_or(0) * field.type->step;
  return ticks && number >= field.type->lowest() && number <= field.type->highest() &&
         field.assign(number, entity) && !field.is_no_date(entity);
}

/// Takes the part off the front of `key`, and restores its member if it can.
inline bool consume(const Part& part, std::string_view& key, void* entity) {
  std::size_t size = part.width;
  if (part.extent == Extent::terminated) {
    size = key.find(part.descending ? '\xFF' : '\0');
  } else if (part.extent == Extent::separated) {
    size = key.find(part.suffix, part.form == PartForm::unpadded ? 1 : 0);
  } else if (part.extent == Extent::rest) {
    size = key.size() - part.tail;
  }
  if (size > key.size() || (part.restores() && !restore(part, key.substr(0, size), entity))) {
    return false;
  }
  key.remove_prefix(size + (part.extent == Extent::terminated ? 1 : 0));
  const bool suffixed = key.starts_with(part.suffix);
  key.remove_prefix(suffixed ? part.suffix.size() : 0);
  return suffixed;
}

}  // namespace hbdao::engine::part_bytes
