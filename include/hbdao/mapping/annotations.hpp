#pragma once

#include <hbdao/mapping/column.hpp>
#include <hbdao/mapping/key_fields.hpp>
#include <hbdao/mapping/key_parts.hpp>
#include <hbdao/model/entity.hpp>

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace hbdao {
namespace detail {

struct TableName {
  std::string name;
};
struct FamilyName {
  std::string name;
};
struct QualifierName {
  std::string name;
};
struct Separator {
  std::string text;
};
struct Splits {
  std::vector<std::string> keys;
};
template <class Fields>
struct KeyAnnotation {
  model::KeySpec spec;
};

inline Separator to_part(const Separator& separator) { return separator; }

template <class T>
concept Part = requires(const T& part) { to_part(part).spec; };

template <class T>
struct KeyFieldsOf {
  using Type = void;
};
template <class Fields>
struct KeyFieldsOf<KeyAnnotation<Fields>> {
  using Type = Fields;
};

template <class T>
concept IsKey = !std::is_void_v<typename KeyFieldsOf<T>::Type>;

template <class... Items>
struct FindKey {
  using Type = void;
};
template <class First, class... Rest>
struct FindKey<First, Rest...>
    : std::conditional_t<IsKey<First>, KeyFieldsOf<First>, FindKey<Rest...>> {};

/// What `HBDAO_ENTITY` returns. `Fields` is void when there is no key.
template <class KeyFieldsType>
struct Annotated {
  using Fields = KeyFieldsType;
  model::Annotations annotations;
};

template <class Item, class... Items>
inline constexpr int occurrences = (0 + ... + static_cast<int>(std::is_same_v<Item, Items>));

template <class... Items>
Annotated<typename FindKey<Items...>::Type> annotate(Items... items) {
  static_assert(
      ((IsKey<Items> ||
        OneOf<Items, TableName, FamilyName, Splits, model::IndexSpec, model::FieldSpec>)&&...),
      "HBDAO_ENTITY takes key(...), table(...), family(...), splits(...), index(...) and "
      "field(...)");
  static_assert((0 + ... + static_cast<int>(IsKey<Items>)) <= 1 &&
                    occurrences<TableName, Items...> <= 1 &&
                    occurrences<FamilyName, Items...> <= 1 && occurrences<Splits, Items...> <= 1,
                "key, table, family and splits may each appear once");
  model::Annotations all;
  [[maybe_unused]] const auto add = [&all]<class Item>([[maybe_unused]] Item& item) {
    if constexpr (IsKey<Item>) {
      all.key = std::move(item.spec);
    } else if constexpr (std::is_same_v<Item, TableName>) {
      all.table = std::move(item.name);
    } else if constexpr (std::is_same_v<Item, FamilyName>) {
      all.family = std::move(item.name);
    } else if constexpr (std::is_same_v<Item, Splits>) {
      all.splits = std::move(item.keys);
    } else if constexpr (std::is_same_v<Item, model::IndexSpec>) {
      all.indexes.push_back(std::move(item));
    } else if constexpr (std::is_same_v<Item, model::FieldSpec>) {
      all.fields.push_back(std::move(item));
    }
  };
  (add(items), ...);
  return {std::move(all)};
}

template <class T>
using PartType = decltype(to_part(std::declval<const T&>()));

/// Stands in for a key that has been reported as wrong, to spare the user further errors.
struct BrokenKey {};

}  // namespace detail

/// The words of `HBDAO_ENTITY`.
namespace annotations {

/// The table's name, before the database's prefix. Default: `T_` + the struct's, in upper case.
inline detail::TableName table(std::string_view name) { return {std::string(name)}; }

/// The column family of the entity, or of one `field`. Default: `baseinfo`.
inline detail::FamilyName family(std::string_view name) { return {std::string(name)}; }

/// A field's qualifier. Default: the member's name in upper case.
inline detail::QualifierName column(std::string_view name) { return {std::string(name)}; }

/// Joins a key's text parts, in place of hbdao's own terminators.
inline detail::Separator separator(std::string_view text) { return {std::string(text)}; }

/// The row keys at which a new table, or index, is divided into regions.
inline detail::Splits splits(std::vector<std::string> keys) { return {std::move(keys)}; }

/// The row key, from members and parts.
template <class... Items>
auto key(const Items&... items) {
  constexpr bool only_parts =
      ((detail::Part<Items> || std::is_same_v<Items, detail::Separator>)&&...) &&
      (detail::Part<Items> || ...);
  static_assert(only_parts, "key takes members, as in key(c.id), and parts such as serial(...)");
  if constexpr (only_parts) {
    using Fields = detail::KeyFields<detail::PartType<Items>...>;
    static_assert(!(detail::PartTraits<detail::PartType<Items>>::nullable || ...),
                  "a key cannot hold a std::optional member: make it a plain member");
    static_assert(Fields::serials <= 1, "a key can hold one serial only");
    detail::KeyAnnotation<Fields> result;
    const auto add = [&spec = result.spec]<class Item>(const Item& item) {
      if constexpr (detail::Part<Item>) {
        spec.parts.push_back(detail::to_part(item).spec);
      } else {
        spec.separator = item.text;
      }
    };
    (add(items), ...);
    return result;
  } else {
    return detail::KeyAnnotation<detail::BrokenKey>{};
  }
}

/// A table of entries that lists the rows in the order of these members and parts.
template <class... Items>
model::IndexSpec index(std::string_view name, const Items&... items) {
  static_assert(((detail::Part<Items> || std::is_same_v<Items, detail::Splits>)&&...) &&
                    (detail::Part<Items> || ...),
                "index takes a name, then members or parts, as in index(\"newest\", desc(c.id))");
  model::IndexSpec spec{std::string(name), {}, {}};
  [[maybe_unused]] const auto add = [&spec]<class Item>([[maybe_unused]] const Item& item) {
    if constexpr (detail::Part<Item>) {
      spec.parts.push_back(detail::to_part(item).spec);
    } else if constexpr (std::is_same_v<Item, detail::Splits>) {
      spec.splits = item.keys;
    }
  };
  (add(items), ...);
  return spec;
}

/// Where one member, or all of a nested struct, is stored.
template <class Path, class... Items>
model::FieldSpec field(const Column<Path>& member, const Items&... items) {
  static_assert((detail::OneOf<Items, detail::QualifierName, detail::FamilyName> && ...),
                "field takes a member, then column(...) or family(...)");
  model::FieldSpec spec{&member.hbdao_member, {}, {}};
  [[maybe_unused]] const auto add = [&spec]<class Item>([[maybe_unused]] const Item& item) {
    if constexpr (std::is_same_v<Item, detail::QualifierName>) {
      spec.qualifier = item.name;
    } else if constexpr (std::is_same_v<Item, detail::FamilyName>) {
      spec.family = item.name;
    }
  };
  (add(items), ...);
  return spec;
}

}  // namespace annotations

/// Where `HBDAO_ENTITY_FOR` puts a struct's annotations.
template <class T>
struct EntityFor;

}  // namespace hbdao

/// Makes the struct around it an entity. In the arguments, `c.name` is the member `name`.
// clang-format off
#define HBDAO_ENTITY(...)                                                                         \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"")                   \
  static auto hbdao_entity([[maybe_unused]] const auto& c) {                                      \
    using ::hbdao::annotations::big_endian, ::hbdao::annotations::column,                         \
        ::hbdao::annotations::day_of_month, ::hbdao::annotations::desc,                           \
        ::hbdao::annotations::family, ::hbdao::annotations::field, ::hbdao::annotations::fixed,   \
        ::hbdao::annotations::index, ::hbdao::annotations::key, ::hbdao::annotations::md5_hex,    \
        ::hbdao::annotations::md5_raw, ::hbdao::annotations::part, ::hbdao::annotations::raw,     \
        ::hbdao::annotations::reversed, ::hbdao::annotations::salt,                               \
        ::hbdao::annotations::separator, ::hbdao::annotations::serial,                            \
        ::hbdao::annotations::splits, ::hbdao::annotations::table,                                \
        ::hbdao::annotations::unpadded;                                                           \
    return ::hbdao::detail::annotate(__VA_ARGS__);                                                \
  }                                                                                               \
  _Pragma("GCC diagnostic pop") static_assert(true)
// clang-format on

/// The same for a struct that you cannot edit. Write it outside every namespace.
#define HBDAO_ENTITY_FOR(Type, ...) \
  template <>                       \
  struct hbdao::EntityFor<Type> {   \
    HBDAO_ENTITY(__VA_ARGS__);      \
  }
