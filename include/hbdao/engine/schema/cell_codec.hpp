#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/model/value.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <exception>
#include <new>
#include <optional>
#include <string>
#include <string_view>

namespace hbdao::engine {

using model::Integer;
using model::Kind;
using model::Spelling;

/// A user's decoder may refuse by throwing, as `std::stoi` does.
inline bool decode_safely(bool (*decode)(std::string_view, void*), std::string_view text,
                          void* value) {
  try {
    return decode(text, value);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    return false;
  }
}

/// The last `width` bytes of `bits`, highest first.
inline std::string big_endian_bytes(std::uint64_t bits, std::size_t width) {
  std::array<char, 8> all{};
  write_big_endian(all.data(), bits);
  return {all.end() - width, all.end()};
}

/// Up to 8 bytes, highest first.
inline std::uint64_t big_endian_bits(std::string_view bytes) {
  std::array<char, 8> all{};
  bytes.copy(all.end() - bytes.size(), bytes.size());
  return read_big_endian<std::uint64_t>(all.data());
}

/// The integer whose `width` bytes, in two's complement if it is signed, are `bits`.
inline Integer integer_of(std::uint64_t bits, std::size_t width, bool is_signed) {
  const Integer range = Integer{1} << (8 * width);
  return is_signed && bits >= range / 2 ? bits - range : bits;
}

/// How a member's value is spelled in a cell: by a codec, or in one of Java's forms.
struct CellCodec {
  static constexpr std::int64_t nanos_per_milli = 1'000'000;

  const model::ValueType* type = nullptr;
  Spelling spelling = Spelling::text;

  /// None if values of that type have no such form.
  static std::optional<CellCodec> spelled(const model::ValueType& type, Spelling spelling) {
    if (spelling == Spelling::text) {
      return CellCodec{&type};
    }
    if (spelling == Spelling::java_bytes && type.java_bytes != nullptr) {
      return CellCodec{type.java_bytes};
    }
    if (type.built_in && (type.kind == Kind::time || type.kind == Kind::duration)) {
      return CellCodec{&type, spelling == Spelling::java_bytes ? Spelling::epoch_millis : spelling};
    }
    const bool is_number = type.kind == Kind::integer || type.kind == Kind::real ||
                           type.kind == Kind::boolean || type.kind == Kind::enumeration;
    return type.built_in && is_number && spelling == Spelling::java_bytes
               ? std::optional(CellCodec{&type, spelling})
               : std::nullopt;
  }

  [[nodiscard]] bool in_millis() const { return spelling >= Spelling::epoch_millis; }

  /// Of a binary form.
  [[nodiscard]] std::size_t width() const { return in_millis() ? 8 : type->bytes; }

  /// What one step of the stored number is worth.
  [[nodiscard]] Integer unit() const { return in_millis() ? nanos_per_milli : 1; }

  /// For the catalog: any change to what the bytes mean changes this.
  [[nodiscard]] std::string name() const {
    if (spelling == Spelling::text) {
      return std::string(type->codec);
    }
    if (in_millis()) {
      return (type->kind == Kind::time ? "epoch_millis" : "millis") +
             std::string(spelling == Spelling::epoch_millis ? "" : "_text");
    }
    return "bytes/" + (type->kind == Kind::boolean ? "boolean" : number_name(*type));
  }

  /// Such as `i32`, `u8` or `f64`.
  static std::string number_name(const model::ValueType& type) {
    const char* sort = type.kind == Kind::real ? "f" : type.is_signed ? "i" : "u";
    return sort + std::to_string(8 * type.bytes);
  }

  /// False if it refuses the value.
  [[nodiscard]] bool encode(const void* value, model::TextSink sink) const {
    return spelling == Spelling::text ? type->encode(value, sink) : encode_number(value, sink);
  }

  /// For a map's key: the same for values that are equal.
  [[nodiscard]] bool encode_key(const void* value, model::TextSink sink) const {
    return spelling == Spelling::text ? type->canonical(value, sink) : encode_number(value, sink);
  }

  [[nodiscard]] bool decode(std::string_view text, void* value) const {
    return spelling == Spelling::text ? decode_safely(type->decode, text, value)
                                      : decode_number(text, value);
  }

 private:
  [[nodiscard]] bool encode_number(const void* value, model::TextSink sink) const {
    if (type->kind == Kind::real) {
      sink(big_endian_bytes(width() == sizeof(float)
                                ? std::bit_cast<std::uint32_t>(*static_cast<const float*>(value))
                                : std::bit_cast<std::uint64_t>(*static_cast<const double*>(value)),
                            width()));
      return true;
    }
    Integer number = type->to_integer(value);
    if (in_millis()) {
      number /= nanos_per_milli;
      if (number != static_cast<std::int64_t>(number)) {
        return false;
      }
    }
    const auto bits = static_cast<std::uint64_t>(type->kind == Kind::boolean ? -number : number);
    sink(spelling == Spelling::epoch_millis_text ? std::to_string(static_cast<std::int64_t>(bits))
                                                 : big_endian_bytes(bits, width()));
    return true;
  }

  [[nodiscard]] bool decode_number(std::string_view text, void* value) const {
    if (spelling == Spelling::epoch_millis_text) {
      const auto millis = parse_decimal<std::int64_t>(text);
      return millis && assign_millis(*millis, value);
    }
    if (text.size() != width()) {
      return false;
    }
    const std::uint64_t bits = big_endian_bits(text);
    if (in_millis()) {
      return assign_millis(static_cast<std::int64_t>(bits), value);
    }
    if (type->kind != Kind::real) {
      type->from_integer(integer_of(bits, width(), type->is_signed), value);
    } else if (width() == sizeof(float)) {
      *static_cast<float*>(value) = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    } else {
      *static_cast<double*>(value) = std::bit_cast<double>(bits);
    }
    return true;
  }

  /// Refuses a time that is finer than the tick: rounding would hide what is stored.
  [[nodiscard]] bool assign_millis(std::int64_t millis, void* value) const {
    const Integer nanos = Integer{millis} * nanos_per_milli;
    const bool fits =
        nanos % type->step == 0 && nanos >= type->lowest() && nanos <= type->highest();
    if (fits) {
      type->from_integer(nanos, value);
    }
    return fits;
  }
};

}  // namespace hbdao::engine
