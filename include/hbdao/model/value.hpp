#pragma once

#include <hbdao/core/function_ref.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace hbdao::model {

/// Wide enough for any 64-bit integer, and for any time in nanoseconds.
__extension__ using Integer = __int128;

/// Takes a value's text, which lasts only for the call.
using TextSink = FunctionRef<void(std::string_view)>;

/// What a C++ type means, whichever codec spells it.
enum class Kind {
  text,         ///< `std::string`.
  real,         ///< `float` or `double`.
  integer,      ///< This and the next six convert to and from `Integer`.
  boolean,      ///< 0 or 1.
  character,    ///< The `char`'s value.
  enumeration,  ///< The underlying value.
  time,         ///< Nanoseconds since 1970.
  duration,     ///< Nanoseconds.
  date,         ///< year * 10000 + month * 100 + day.
  opaque,       ///< Known only through its codec.
};

inline constexpr std::string_view counter_codec = "hbdao::Counter";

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
  std::int64_t step = 1;  ///< Its integers are multiples of this: a time's tick in nanoseconds.
  std::span<const NamedValue> enumerators{};

  /// False if the codec refuses the value.
  bool (*encode)(const void* value, TextSink sink) = nullptr;
  bool (*decode)(std::string_view text, void* value) = nullptr;
  /// Like `encode`, but the same for values that are equal. Keys and indexes hold this.
  bool (*canonical)(const void* value, TextSink sink) = nullptr;
  /// Tells apart types that share a codec, and would misread each other's cells.
  std::string (*variety)() = nullptr;
  /// The properties within its JSON, as paths with a space before each.
  std::string (*properties)() = nullptr;
  /// With `properties`: JSON as this type would write it back, or nothing if it cannot read it.
  std::string (*respelled)(std::string_view text) = nullptr;
  const ValueType* java_bytes = nullptr;  ///< For an opaque type that has such a form.
  Integer (*to_integer)(const void* value) = nullptr;
  /// `number` must be one that the type can hold.
  void (*from_integer)(Integer number, void* value) = nullptr;

  [[nodiscard]] bool is_counter() const { return codec == counter_codec; }

  [[nodiscard]] Integer lowest() const {
    if (kind == Kind::date) {
      return -32'767 * 10'000;
    }
    return is_signed ? -(Integer{1} << (8 * bytes - 1)) * step : 0;
  }
  [[nodiscard]] Integer highest() const {
    if (kind == Kind::date || kind == Kind::boolean) {
      return kind == Kind::date ? 32'767 * 10'000 + 9'999 : 1;
    }
    return lowest() + ((Integer{1} << (8 * bytes)) - 1) * step;
  }
};

/// The ways in which the engine can spell a built-in type's cell.
enum class Spelling { text, java_bytes, epoch_millis, epoch_millis_text };

}  // namespace hbdao::model
