#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace hbdao::model {

/// Wide enough for any 64-bit integer, and for any time in nanoseconds.
__extension__ using Integer = __int128;

/// A member's value as the engine compares it. `std::monostate` is null.
using Scalar = std::variant<std::monostate, Integer, double, std::string_view>;
/// A `Scalar` that owns its text.
using Value = std::variant<std::monostate, Integer, double, std::string>;

/// What a C++ type means, whichever codec spells it.
enum class Kind {
  text,         ///< Its scalar is its bytes.
  real,         ///< Its scalar is a double.
  integer,      ///< This and the next five have an `Integer` scalar.
  boolean,      ///< 0 or 1.
  character,    ///< The `char`'s value.
  enumeration,  ///< The underlying value.
  time,         ///< Nanoseconds since 1970.
  date,         ///< year * 10000 + month * 100 + day.
  opaque,       ///< Has no scalar. In a `Value` it appears as its cell's text.
};

struct NamedValue {
  std::string_view name;
  Integer value;
};

/// One C++ type and its codec, with the type erased.
struct ValueType {
  Kind kind = Kind::opaque;
  std::string_view codec{};  ///< The name that the catalog records.
  bool built_in = false;     ///< Whether the engine may rely on how cells are spelled.

  std::size_t bytes = 0;  ///< Of a number, or of a time's tick count.
  bool is_signed = false;
  std::int64_t step = 1;  ///< Scalars are multiples of this: a time's tick in nanoseconds.
  std::span<const NamedValue> enumerators{};

  /// Appends the cell's text; false if the value has none.
  bool (*encode)(const void* value, std::string& text) = nullptr;
  bool (*decode)(std::string_view text, void* value) = nullptr;
  Scalar (*scalar)(const void* value) = nullptr;
  /// `scalar` must be one that the type can hold.
  void (*assign)(void* value, const Scalar& scalar) = nullptr;

  [[nodiscard]] bool has_integer_scalar() const {
    return kind != Kind::text && kind != Kind::real && kind != Kind::opaque;
  }
  [[nodiscard]] Integer lowest() const {
    return is_signed ? -(Integer{1} << (8 * bytes - 1)) * step : 0;
  }
  [[nodiscard]] Integer highest() const {
    return kind == Kind::boolean ? 1 : lowest() + ((Integer{1} << (8 * bytes)) - 1) * step;
  }
};

}  // namespace hbdao::model
