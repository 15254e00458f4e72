#pragma once

#include <hbdao/mapping/maps.hpp>
#include <hbdao/mapping/value_type.hpp>

#include <nlohmann/json.hpp>

#include <concepts>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace hbdao {

/// `static bool each(auto& value, auto&& visit)` gives `visit` each member's name and the member,
/// until it gives false. hbdao-gen specializes it for the structs that an entity reaches.
template <class T>
struct JsonMembers;

/// The kinds of C++ type that have a JSON form. The first that fits a type counts.
namespace detail::json {

template <class T>
concept Document = std::same_as<T, nlohmann::json>;

template <class T>
concept Container =
    !std::convertible_to<const T&, std::string_view> && !Document<T> &&
    requires(T items, typename T::value_type item) { items.insert(items.end(), std::move(item)); };

/// `std::array`, `std::pair` and `std::tuple`: an array of that length.
template <class T>
concept Tuple = requires { std::tuple_size<T>::value; };

/// It has the `to_json` and `from_json` of nlohmann::json.
template <class T>
concept SelfConverting = std::is_class_v<T> && requires(nlohmann::json& document, T& value) {
  to_json(document, std::as_const(value));
  from_json(std::as_const(document), value);
} && !requires { typename T::value_type; } && !Tuple<T> && !std::same_as<T, Counter>;

template <class T>
concept Struct = requires { sizeof(JsonMembers<T>); };

/// Its codec's text is a JSON number, unless it is a word such as `NaN`.
template <class T>
concept Numeric = Number<T> || std::floating_point<T> || std::same_as<T, std::byte> ||
                  requires { requires Codec<T>::is_number; };

/// Such as `[{number}]`. It leaves out a struct's members.
template <class T>
std::string shape_of() {
  if constexpr (is_optional<T>) {
    return shape_of<WithoutOptional<T>>();
  } else if constexpr (Document<T> || Tuple<T> || SelfConverting<T>) {
    return "any";
  } else if constexpr (Numeric<T>) {
    return "number";
  } else if constexpr (MapLike<T>) {
    return "{" + shape_of<typename T::mapped_type>() + "}";
  } else if constexpr (Container<T> && !std::same_as<T, Blob>) {
    return "[" + shape_of<typename T::value_type>() + "]";
  } else if constexpr (Encodable<T>) {
    return std::same_as<T, bool> ? "boolean" : "string";
  } else {
    return "object";
  }
}

/// Such as ` name maker maker.city`, for the `prefix` of one space. It does not enter the `Outer`
/// structs again, and cannot see into a type that converts itself.
template <class T, class... Outer>
std::string properties_of(const std::string& prefix) {
  std::string paths;
  if constexpr (Document<T> || SelfConverting<T> || (std::same_as<T, Outer> || ...)) {
    return paths;
  } else if constexpr (MapLike<T>) {
    paths = properties_of<typename T::mapped_type, Outer...>(prefix);
  } else if constexpr (is_optional<T> || Container<T> || (Tuple<T> && std::ranges::range<T>)) {
    paths = properties_of<typename T::value_type, Outer...>(prefix);
  } else if constexpr (Tuple<T>) {
    const auto add = [&]<class... Items>(const Items&... /*items*/) {
      (paths.append(properties_of<Items, Outer...>(prefix)), ...);
    };
    std::apply(add, T{});
  } else if constexpr (Struct<T> && !Encodable<T>) {
    T value{};
    JsonMembers<T>::each(value, [&]<class Member>(std::string_view name, Member& /*member*/) {
      const std::string path = prefix + std::string(name);
      paths += path + properties_of<Member, T, Outer...>(path + ".");
      return true;
    });
  }
  return paths;
}

template <class T>
void refuse_type() {
  static_assert(sizeof(T) == 0,
                "this type has no JSON form: make it a plain struct in a named namespace and run "
                "hbdao-gen again, or give it an hbdao::Codec, or to_json and from_json");
}

}  // namespace detail::json
}  // namespace hbdao
