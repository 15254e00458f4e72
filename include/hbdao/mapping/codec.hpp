#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/mapping/iso8601.hpp>

#include <array>
#include <charconv>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <ratio>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace hbdao {

/// Turns a member into a cell's text and back. Specialize it, before the entity, for other types:
///
///     static std::string encode(const T&);   // or std::optional of it, to refuse a value
///     static std::optional<T> decode(std::string_view);
///     static constexpr std::string_view name = "money";   // optional; the catalog records it
///
/// An empty cell that `decode` refuses counts as missing.
template <class T>
struct Codec;

template <class T>
concept Encodable = requires(const T& value, std::string_view text) {
  Codec<T>::encode(value);
  { Codec<T>::decode(text) } -> std::convertible_to<std::optional<T>>;
};

template <class E>
struct Enumerator {
  E value;
  std::string_view name;
};

/// `static constexpr Enumerator<E> all[]`, from hbdao-gen.
template <class E>
struct EnumNames;

/// Bytes, stored as they are.
using Blob = std::vector<std::byte>;

namespace detail {

/// Marks the codecs whose spelling the query planner knows.
struct BuiltInCodec {};

/// Room for any number or time, without the heap.
class ShortText {
 public:
  explicit ShortText(std::invocable<char*, char*> auto write) {
    size_ = static_cast<std::size_t>(write(bytes_.begin(), bytes_.end()) - bytes_.begin());
  }

  explicit ShortText(std::string_view text) { size_ = text.copy(bytes_.data(), bytes_.size()); }

  operator std::string_view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 48> bytes_{};
  std::size_t size_;
};

template <class T>
ShortText write_number(T value) {
  return ShortText([value](char* out, char* end) { return std::to_chars(out, end, value).ptr; });
}

template <class T, class... Others>
concept OneOf = (std::same_as<T, Others> || ...);

template <class T>
concept Number = std::integral<T> && sizeof(T) <= 8 &&
                 !OneOf<T, bool, char, wchar_t, char8_t, char16_t, char32_t>;

/// A `sys_time` or `local_time` whose tick is whole nanoseconds and divides a day.
template <class T>
concept Time = std::same_as<T, std::chrono::time_point<typename T::clock, typename T::duration>> &&
               OneOf<typename T::clock, std::chrono::system_clock, std::chrono::local_t> &&
               std::signed_integral<typename T::rep> &&
               std::ratio_divide<typename T::period, std::nano>::den == 1 &&
               std::ratio_divide<std::ratio<86'400>, typename T::period>::den == 1;

/// A `duration` whose tick is whole nanoseconds, and at most a year.
template <class T>
concept Duration = std::same_as<T, std::chrono::duration<typename T::rep, typename T::period>> &&
                   std::signed_integral<typename T::rep> && sizeof(typename T::rep) <= 8 &&
                   std::ratio_less_equal_v<typename T::period, std::chrono::years::period> &&
                   std::ratio_divide<typename T::period, std::nano>::den == 1;

template <class T>
concept Bytes = OneOf<T, Blob, std::vector<unsigned char>>;

template <class T>
inline constexpr std::int64_t tick_nanos = std::ratio_divide<typename T::period, std::nano>::num;

template <class E>
constexpr auto underlying(E value) {
  using Underlying = std::underlying_type_t<E>;
  using Wide = std::conditional_t<std::is_signed_v<Underlying>, std::int64_t, std::uint64_t>;
  return static_cast<Wide>(static_cast<Underlying>(value));
}

template <class E>
constexpr std::span<const Enumerator<E>> enumerators() {
  if constexpr (requires { EnumNames<E>::all; }) {
    return EnumNames<E>::all;
  } else {
    return {};
  }
}

}  // namespace detail

template <>
struct Codec<std::string> : detail::BuiltInCodec {
  static constexpr std::string_view name = "text";
  static std::string_view encode(const std::string& value) { return value; }
  static std::optional<std::string> decode(std::string_view text) { return std::string(text); }
};

template <>
struct Codec<char> : detail::BuiltInCodec {
  static constexpr std::string_view name = "text";
  static std::string_view encode(const char& value) { return {&value, 1}; }
  static std::optional<char> decode(std::string_view text) {
    return text.size() == 1 ? std::optional(text[0]) : std::nullopt;
  }
};

template <>
struct Codec<bool> : detail::BuiltInCodec {
  static constexpr std::string_view name = "boolean";
  static std::string_view encode(bool value) { return value ? "true" : "false"; }
  static std::optional<bool> decode(std::string_view text) {
    return text == "true" || text == "false" ? std::optional(text == "true") : std::nullopt;
  }
};

template <detail::Number T>
struct Codec<T> : detail::BuiltInCodec {
  static constexpr std::string_view name = "integer";
  static detail::ShortText encode(T value) { return detail::write_number(value); }
  static std::optional<T> decode(std::string_view text) { return parse_decimal<T>(text); }
};

template <std::floating_point T>
struct Codec<T> : detail::BuiltInCodec {
  static constexpr std::string_view name = "float";

  static std::optional<detail::ShortText> encode(T value) {
    constexpr T largest = std::numeric_limits<T>::max();
    constexpr T smallest = std::numeric_limits<T>::min();
    // std::from_chars does not read a subnormal long double back.
    if (std::same_as<T, long double> && value != 0 && value > -smallest && value < smallest) {
      return std::nullopt;
    }
    if (value >= -largest && value <= largest) {
      return detail::write_number(value);
    }
    // Java's spellings: its parser refuses "inf" and "nan".
    return detail::ShortText(value > 0 ? "Infinity" : value < 0 ? "-Infinity" : "NaN");
  }

  static std::optional<T> decode(std::string_view text) {
    if constexpr (std::same_as<T, long double>) {
      // For a NaN of this type, libstdc++ 12 reads on past the text until it meets a zero byte.
      return parse_decimal<T>(std::string(text));
    } else {
      return parse_decimal<T>(text);
    }
  }
};

/// An enumerator's name, or the number of a value that has none, such as a set of flags.
template <class E>
  requires std::is_enum_v<E>
struct Codec<E> : detail::BuiltInCodec {
  static constexpr std::string_view name = "enum";

  /// A name of any length, or digits.
  struct Text {
    std::string_view name;
    detail::ShortText digits{std::string_view()};
    operator std::string_view() const { return name.empty() ? std::string_view(digits) : name; }
  };

  static Text encode(E value) {
    for (const auto& enumerator : detail::enumerators<E>()) {
      if (enumerator.value == value) {
        return {enumerator.name};
      }
    }
    return {{}, detail::write_number(detail::underlying(value))};
  }

  static std::optional<E> decode(std::string_view text) {
    for (const auto& enumerator : detail::enumerators<E>()) {
      if (enumerator.name == text) {
        return enumerator.value;
      }
    }
    using Underlying = std::underlying_type_t<E>;
    const auto number = parse_decimal<decltype(detail::underlying(E{}))>(text);
    if (!number || *number < std::numeric_limits<Underlying>::min() ||
        *number > std::numeric_limits<Underlying>::max()) {
      return std::nullopt;
    }
    return static_cast<E>(*number);
  }
};

template <detail::Time T>
struct Codec<T> : detail::BuiltInCodec {
 private:
  static constexpr std::int64_t tick = detail::tick_nanos<T>;
  static constexpr std::int64_t ticks_per_day = iso8601::nanos_per_day / tick;
  static constexpr int decimals = tick % 1'000'000'000 == 0 ? 0
                                  : tick % 1'000'000 == 0   ? 3
                                  : tick % 1'000 == 0       ? 6
                                                            : 9;
  static constexpr auto zone = std::same_as<typename T::clock, std::chrono::local_t>
                                   ? iso8601::Zone::local
                                   : iso8601::Zone::utc;

 public:
  static constexpr std::string_view name = ticks_per_day == 1           ? "date"
                                           : zone == iso8601::Zone::utc ? "time"
                                                                        : "local_time";

  static detail::ShortText encode(T value) {
    const std::int64_t ticks = value.time_since_epoch().count();
    const std::int64_t borrow = ticks % ticks_per_day < 0 ? 1 : 0;
    return detail::ShortText([&](char* out, char* /*end*/) {
      out = iso8601::write_date(out, ticks / ticks_per_day - borrow);
      const std::int64_t nanos = (ticks % ticks_per_day + borrow * ticks_per_day) * tick;
      return ticks_per_day == 1 ? out : iso8601::write_time_of_day(out, nanos, decimals, zone);
    });
  }

  /// Refuses a time that is finer than the tick: rounding would hide what is stored.
  static std::optional<T> decode(std::string_view text) {
    iso8601::Reader reader(text);
    const model::Integer days = reader.date();
    const std::int64_t nanos = ticks_per_day == 1 ? 0 : reader.time_of_day(zone);
    const model::Integer ticks = days * ticks_per_day + nanos / tick;
    const auto narrow = static_cast<typename T::rep>(ticks);
    if (!reader.finished() || nanos % tick != 0 || narrow != ticks) {
      return std::nullopt;
    }
    return T{typename T::duration{narrow}};
  }
};

template <detail::Duration T>
struct Codec<T> : detail::BuiltInCodec {
  static constexpr std::string_view name = "duration";

  static std::optional<detail::ShortText> encode(T value) {
    const model::Integer nanos = model::Integer{value.count()} * detail::tick_nanos<T>;
    const model::Integer hours = nanos / iso8601::nanos_per_second / 3'600;
    if (hours != static_cast<std::int64_t>(hours)) {
      return std::nullopt;
    }
    return detail::ShortText(
        [nanos](char* out, char* /*end*/) { return iso8601::write_duration(out, nanos); });
  }

  static std::optional<T> decode(std::string_view text) {
    iso8601::Reader reader(text);
    const model::Integer nanos = reader.duration();
    const auto ticks = static_cast<typename T::rep>(nanos / detail::tick_nanos<T>);
    const bool exact = model::Integer{ticks} * detail::tick_nanos<T> == nanos;
    return reader.finished() && exact ? std::optional(T{ticks}) : std::nullopt;
  }
};

template <detail::Bytes T>
struct Codec<T> {
  static constexpr std::string_view name = "blob";

  static std::string_view encode(const T& bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  static std::optional<T> decode(std::string_view text) {
    const auto* bytes = reinterpret_cast<const typename T::value_type*>(text.data());
    return T(bytes, bytes + text.size());
  }
};

template <>
struct Codec<std::chrono::year_month_day> : detail::BuiltInCodec {
  static constexpr std::string_view name = "date";
  /// A member that was never set is no date, but must be storable.
  static constexpr std::string_view unset = "0000-00-00";

  static std::optional<detail::ShortText> encode(const std::chrono::year_month_day& value) {
    if (value == std::chrono::year_month_day{}) {
      return detail::ShortText(unset);
    }
    return value.ok() ? std::optional(Codec<std::chrono::sys_days>::encode(value)) : std::nullopt;
  }

  static std::optional<std::chrono::year_month_day> decode(std::string_view text) {
    using std::chrono::sys_days;
    using std::chrono::year;
    if (text == unset) {
      return std::chrono::year_month_day{};
    }
    const auto day = Codec<sys_days>::decode(text);
    if (!day || *day < sys_days{year::min() / 1 / 1} || *day > sys_days{year::max() / 12 / 31}) {
      return std::nullopt;
    }
    return std::chrono::year_month_day{*day};
  }
};

}  // namespace hbdao
