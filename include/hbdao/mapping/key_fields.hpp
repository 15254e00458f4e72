#pragma once

#include <hbdao/mapping/key_parts.hpp>

#include <tuple>
#include <type_traits>

/// Works out, from a key's parts, what a caller passes to `get`.
namespace hbdao::detail {

template <class... Paths>
struct PathList {
  template <class Path>
  static constexpr bool contains = (std::is_same_v<Path, Paths> || ...);
};

/// Joins two lists, keeping the first of any repeats. Used in `decltype` only.
template <class... Left, class... Right>
auto operator+(PathList<Left...> left, PathList<Right...> /*right*/) {
  if constexpr (sizeof...(Right) == 0) {
    return left;
  } else if constexpr (sizeof...(Right) > 1) {
    return (left + ... + PathList<Right>{});
  } else {
    return std::conditional_t<(PathList<Left...>::template contains<Right> && ...),
                              PathList<Left...>, PathList<Left..., Right...>>{};
  }
}

/// The general case is `separator`.
template <class Part>
struct PartTraits {
  static constexpr bool has_serial = false;
  static constexpr bool nullable = false;
  using Held = PathList<>;
  template <class AllHeld>
  using Fields = PathList<>;
};

template <model::PartForm Form, class... Paths>
struct PartTraits<KeyPart<Form, Paths...>> {
  static constexpr bool derived = Form >= model::PartForm::md5_hex;
  static constexpr bool has_serial = Form == model::PartForm::serial;
  static constexpr bool nullable = (Paths::nullable || ...);
  using Held = std::conditional_t<derived, PathList<>, PathList<Paths...>>;

  /// A hash takes a place among the key's fields only for members that no other part holds.
  template <class AllHeld>
  using Fields = decltype((PathList<>{} + ... +
                           std::conditional_t<derived && AllHeld::template contains<Paths>,
                                              PathList<>, PathList<Paths>>{}));
};

template <class List>
struct KeyOfPaths;

template <class Path>
struct KeyOfPaths<PathList<Path>> {
  using Key = typename Path::Value;
  static void set(typename Path::Entity& entity, const Key& key) { Path::write(entity) = key; }
  static Key get(const typename Path::Entity& entity) { return *Path::read(entity); }
};

template <class... Paths>
struct KeyOfPaths<PathList<Paths...>> {
  using Key = std::tuple<typename Paths::Value...>;
  static void set(auto& entity, const Key& key) { std::tie(Paths::write(entity)...) = key; }
  static Key get(const auto& entity) { return {*Paths::read(entity)...}; }
};

template <class... Parts>
struct KeyFields {
  using AllHeld = decltype((PathList<>{} + ... + typename PartTraits<Parts>::Held{}));
  using Paths =
      decltype((PathList<>{} + ... + typename PartTraits<Parts>::template Fields<AllHeld>{}));
  using Access = KeyOfPaths<Paths>;
  static constexpr bool has_serial = (PartTraits<Parts>::has_serial || ...);
};

}  // namespace hbdao::detail
