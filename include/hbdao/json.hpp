#pragma once

// Stores containers and nlohmann::json as JSON, and whatever a field says `as_json()` of.
// Include it before the entity.

#include <hbdao/entity.hpp>
#include <hbdao/mapping/json/reader.hpp>
#include <hbdao/mapping/json/writer.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace hbdao {

template <class T>
struct JsonCodec {
  static constexpr std::string_view name = "json";

  static std::string variety() { return detail::json::shape_of<T>(); }
  static std::string json_properties() { return detail::json::properties_of<T>(" "); }

  static std::optional<std::string> encode(const T& value) {
    detail::json::Writer writer;
    return writer.write(value) ? std::optional(std::move(writer.out)) : std::nullopt;
  }

  static std::optional<T> decode(std::string_view text) {
    const auto tree = detail::json::TreeBuilder::parse(text);
    std::optional<T> value(std::in_place);
    if (!tree || !detail::json::read(*tree, *value)) {
      value.reset();
    }
    return value;
  }
};

namespace detail::json {

/// A map takes a cell for each entry, and a struct one for each member.
template <class T>
concept ByDefault = Document<T> || Tuple<T> || (Container<T> && !MapLike<T> && !Bytes<T>);

}  // namespace detail::json

template <detail::json::ByDefault T>
struct Codec<T> : JsonCodec<T> {};

}  // namespace hbdao
