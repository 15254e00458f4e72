#pragma once

#include <hbdao/mapping/codec.hpp>
#include <hbdao/mapping/counter.hpp>
#include <hbdao/model/value.hpp>

#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

/// Erases a member's C++ type and codec for the engine.
namespace hbdao::detail {

template <class T>
struct OptionalTraits : std::false_type {
  using Inner = T;
};
template <class T>
struct OptionalTraits<std::optional<T>> : std::true_type {
  using Inner = T;
};

template <class T>
inline constexpr bool is_optional = OptionalTraits<T>::value;
template <class T>
using WithoutOptional = typename OptionalTraits<T>::Inner;

/// Keys hold a type with the user's own codec as its text.
template <class T>
concept PlainDuration = Duration<T> && std::is_base_of_v<BuiltInCodec, Codec<T>>;

template <class T>
inline constexpr model::Kind kind_of =
    std::same_as<T, std::string>                   ? model::Kind::text
    : OneOf<T, float, double>                      ? model::Kind::real
    : Number<T> || std::same_as<T, Counter>        ? model::Kind::integer
    : std::same_as<T, bool>                        ? model::Kind::boolean
    : std::same_as<T, char>                        ? model::Kind::character
    : std::is_enum_v<T>                            ? model::Kind::enumeration
    : Time<T>                                      ? model::Kind::time
    : PlainDuration<T>                             ? model::Kind::duration
    : std::same_as<T, std::chrono::year_month_day> ? model::Kind::date
                                                   : model::Kind::opaque;

template <class T>
constexpr model::Integer to_integer(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return underlying(value);
  } else if constexpr (Time<T>) {
    return model::Integer{value.time_since_epoch().count()} * tick_nanos<T>;
  } else if constexpr (Duration<T>) {
    return model::Integer{value.count()} * tick_nanos<T>;
  } else if constexpr (kind_of<T> == model::Kind::date) {
    return static_cast<int>(value.year()) * 10'000 +
           static_cast<int>(unsigned{value.month()} * 100 + unsigned{value.day()});
  } else {
    return value;
  }
}

template <class T>
constexpr T from_integer(model::Integer number) {
  if constexpr (Time<T>) {
    return T{typename T::duration{static_cast<typename T::rep>(number / tick_nanos<T>)}};
  } else if constexpr (Duration<T>) {
    return T{static_cast<typename T::rep>(number / tick_nanos<T>)};
  } else if constexpr (kind_of<T> == model::Kind::date) {
    const auto in_year = static_cast<int>((number % 10'000 + 10'000) % 10'000);
    return std::chrono::year{static_cast<int>((number - in_year) / 10'000)} / (in_year / 100) /
           (in_year % 100);
  } else if constexpr (std::same_as<T, Counter>) {
    return static_cast<std::int64_t>(number);
  } else {
    return static_cast<T>(number);
  }
}

template <class T, class C>
bool encode_erased(const void* value, model::TextSink sink) {
  const auto text = C::encode(*static_cast<const T*>(value));
  if constexpr (is_optional<std::remove_const_t<decltype(text)>>) {
    if (!text) {
      return false;
    }
    sink(*text);
  } else {
    sink(text);
  }
  return true;
}

/// See `ValueType::canonical`.
template <class C>
struct CanonicalOf {
  using Type = C;
};

template <class C>
  requires requires { typename C::Canonical; }
struct CanonicalOf<C> {
  using Type = typename C::Canonical;
};

template <class T, class C>
bool decode_erased(std::string_view text, void* value) {
  if constexpr (std::same_as<C, Codec<std::string>>) {
    static_cast<T*>(value)->assign(text);
    return true;
  } else {
    std::optional<T> decoded = C::decode(text);
    if (decoded) {
      *static_cast<T*>(value) = std::move(*decoded);
    }
    return decoded.has_value();
  }
}

template <class C>
constexpr std::string_view codec_name() {
  if constexpr (requires { C::name; }) {
    return C::name;
  } else {
    return "custom";
  }
}

template <class E>
inline constexpr auto named_values = [] {
  std::array<model::NamedValue, enumerators<E>().size()> values{};
  std::size_t i = 0;
  for (const auto& enumerator : enumerators<E>()) {
    values[i++] = {enumerator.name, to_integer(enumerator.value)};
  }
  return values;
}();

template <class T, class C>
constexpr model::ValueType erase_type();

template <class T, class C = Codec<T>>
inline constexpr model::ValueType value_type = erase_type<T, C>();

template <class T, class C>
constexpr model::ValueType erase_type() {
  model::ValueType type{.kind = kind_of<T>,
                        .codec = codec_name<C>(),
                        .built_in = std::is_base_of_v<BuiltInCodec, C>,
                        .bytes = sizeof(T),
                        .is_signed = std::is_signed_v<T> || std::same_as<T, Counter>,
                        .encode = encode_erased<T, C>,
                        .decode = decode_erased<T, C>,
                        .canonical = encode_erased<T, typename CanonicalOf<C>::Type>};
  if constexpr (requires { std::string(C::variety()); }) {
    type.variety = [] { return std::string(C::variety()); };
  }
  if constexpr (requires { C::json_properties(); }) {
    type.properties = &C::json_properties;
    type.respelled = [](std::string_view text) {
      const std::optional<T> value = C::decode(text);
      return value ? C::encode(*value).value_or("") : "";
    };
  }
  if constexpr (requires { typename C::JavaBytes; }) {
    type.java_bytes = &value_type<T, typename C::JavaBytes>;
  }
  if constexpr (kind_of<T> >= model::Kind::integer && kind_of<T> != model::Kind::opaque) {
    type.to_integer = [](const void* value) { return to_integer(*static_cast<const T*>(value)); };
    type.from_integer = [](model::Integer number, void* value) {
      *static_cast<T*>(value) = from_integer<T>(number);
    };
  }
  if constexpr (std::is_enum_v<T>) {
    type.is_signed = std::is_signed_v<std::underlying_type_t<T>>;
    type.enumerators = named_values<T>;
  } else if constexpr (Time<T> || PlainDuration<T>) {
    type.is_signed = true;
    type.step = tick_nanos<T>;
  } else if constexpr (kind_of<T> == model::Kind::date) {
    type.is_signed = true;
  }
  return type;
}

template <class T>
constexpr const model::ValueType* value_type_if_encodable() {
  if constexpr (Encodable<T>) {
    return &value_type<T>;
  } else {
    return nullptr;
  }
}

}  // namespace hbdao::detail
