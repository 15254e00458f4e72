#pragma once

#include <hbdao/mapping/value_type.hpp>
#include <hbdao/model/entity.hpp>

#include <utility>

/// Erases a map that has a cell for each entry.
namespace hbdao::detail {

/// Such as `std::map` and `std::unordered_map`, but no multimap.
template <class T>
concept MapLike = requires(T map, typename T::key_type key, typename T::mapped_type value) {
  map.insert_or_assign(std::move(key), std::move(value));
};

template <class T>
concept EntryMap = MapLike<T> && !Encodable<T>;

template <class Map>
inline constexpr model::MapAccess map_access{
    .key = value_type_if_encodable<typename Map::key_type>(),
    .value = value_type_if_encodable<typename Map::mapped_type>(),
    .for_each =
        [](const void* map, FunctionRef<bool(const void*, const void*)> visit) {
          for (const auto& [key, value] : *static_cast<const Map*>(map)) {
            if (!visit(&key, &value)) {
              return false;
            }
          }
          return true;
        },
    .insert =
        [](void* erased, FunctionRef<bool(void*, void*)> fill) {
          Map& map = *static_cast<Map*>(erased);
          typename Map::key_type key{};
          typename Map::mapped_type value{};
          const auto size = map.size();
          if (fill(&key, &value)) {
            // Cells come in order, so for text keys this is the right place.
            map.emplace_hint(map.end(), std::move(key), std::move(value));
          }
          return map.size() != size;
        },
    .clear = [](void* map) { static_cast<Map*>(map)->clear(); },
};

template <class T>
constexpr const model::MapAccess* map_access_if_map() {
  if constexpr (EntryMap<T>) {
    if constexpr (std::is_default_constructible_v<typename T::value_type>) {
      return &map_access<T>;
    }
  }
  return nullptr;
}

}  // namespace hbdao::detail
