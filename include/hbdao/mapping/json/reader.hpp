#pragma once

#include <hbdao/mapping/json/base64.hpp>
#include <hbdao/mapping/json/shapes.hpp>
#include <hbdao/mapping/json/tree.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <utility>

/// Each function gives false for JSON that the type cannot hold as it is.
namespace hbdao::detail::json {

template <class T>
bool read(const Node& node, T& value);

template <class T>
bool read_text(std::string_view text, T& value) {
  return decode_erased<T, Codec<T>>(text, &value);
}

template <class Map>
bool read_map(const Node& node, Map& map) {
  map.clear();
  return std::ranges::all_of(node.children, [&map](const Node& child) {
    typename Map::key_type key{};
    typename Map::mapped_type value{};
    return read_text(child.key, key) && read(child, value) &&
           map.emplace(std::move(key), std::move(value)).second;
  });
}

template <class Items>
bool read_items(const Node& node, Items& items) {
  items.clear();
  return std::ranges::all_of(node.children, [&items](const Node& child) {
    typename Items::value_type item{};
    return read(child, item) && (items.insert(items.end(), std::move(item)), true);
  });
}

/// Unknown properties are passed over. A missing one leaves its member's default, and so does a
/// null that the member cannot hold.
template <class T>
bool read_members(const Node& node, T& value) {
  return JsonMembers<T>::each(value, [&node]<class Member>(std::string_view name, Member& member) {
    const auto found = std::ranges::find(node.children, name, &Node::key);
    const bool holds_null = is_optional<Member> || Document<Member>;
    return found == node.children.end() || (found->kind == Node::Kind::null && !holds_null) ||
           read(*found, member);
  });
}

template <class T>
bool read(const Node& node, T& value) {
  using enum Node::Kind;
  if constexpr (is_optional<T>) {
    value.reset();
    return node.kind == null || read(node, value.emplace());
  } else if constexpr (Document<T>) {
    value = to_document(node);
    return true;
  } else if constexpr (std::same_as<T, bool> || Numeric<T>) {
    // Java programs often quote their numbers.
    return node.kind < array && read_text(node.text, value);
  } else if constexpr (std::same_as<T, Blob>) {
    const auto bytes = node.kind == string ? from_base64(node.text) : std::nullopt;
    return bytes && read_text(*bytes, value);
  } else if constexpr (MapLike<T>) {
    return node.kind == object && read_map(node, value);
  } else if constexpr (Container<T>) {
    return node.kind == array && read_items(node, value);
  } else if constexpr (Tuple<T>) {
    auto child = node.children.begin();
    return node.kind == array && node.children.size() == std::tuple_size_v<T> &&
           std::apply([&child](auto&... items) { return (read(*child++, items) && ...); }, value);
  } else if constexpr (SelfConverting<T>) {
    to_document(node).get_to(value);
    return true;
  } else if constexpr (Encodable<T>) {
    return (node.kind == string || (node.kind == number && std::is_enum_v<T>)) &&
           read_text(node.text, value);
  } else if constexpr (Struct<T>) {
    return node.kind == object && read_members(node, value);
  } else {
    refuse_type<T>();
    return false;
  }
}

}  // namespace hbdao::detail::json
