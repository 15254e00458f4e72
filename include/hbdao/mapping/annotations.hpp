#pragma once

#include <hbdao/mapping/column.hpp>
#include <hbdao/mapping/key_fields.hpp>
#include <hbdao/mapping/key_parts.hpp>
#include <hbdao/model/entity.hpp>

#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>

namespace hbdao {
namespace detail {

// Annotations only view their arguments, which last until `annotate` has told the engine.

template <void (model::Annotations::*Method)(std::string_view)>
struct Text {
  std::string_view text;
  void tell(model::Annotations& listener) const { (listener.*Method)(text); }
};

using TableName = Text<&model::Annotations::table>;
using FamilyName = Text<&model::Annotations::family>;
using QualifierName = Text<&model::Annotations::qualifier>;
using Separator = Text<&model::Annotations::separator>;

enum class Word { key, index, field, splits };

/// An annotation with arguments of its own. `Fields` is for a key.
template <Word W, class Tell, class Fields = void>
struct Group {
  Tell tell;
};

template <Word W, class Fields = void, class Tell>
Group<W, Tell, Fields> group(Tell tell) {
  return {tell};
}

template <Word W, class T>
inline constexpr bool is_word = false;
template <Word W, class Tell, class Fields>
inline constexpr bool is_word<W, Group<W, Tell, Fields>> = true;

template <class T>
concept Part = requires(const T& part) { to_part(part).spec; };

/// Ignores what a static_assert has refused.
template <class Item>
void tell(model::Annotations& listener, [[maybe_unused]] const Item& item) {
  if constexpr (Part<Item>) {
    to_part(item).tell(listener);
  } else if constexpr (requires { item.tell(listener); }) {
    item.tell(listener);
  }
}

template <class T>
struct KeyFieldsOf {
  using Type = void;
};
template <class Tell, class Fields>
struct KeyFieldsOf<Group<Word::key, Tell, Fields>> {
  using Type = Fields;
};

template <class... Items>
struct FindKey {
  using Type = void;
};
template <class First, class... Rest>
struct FindKey<First, Rest...>
    : std::conditional_t<is_word<Word::key, First>, KeyFieldsOf<First>, FindKey<Rest...>> {};

/// What `HBDAO_ENTITY` returns. `Fields` is void when there is no key.
template <class KeyFieldsType>
struct Annotated {
  using Fields = KeyFieldsType;
};

template <bool... Facts>
inline constexpr bool at_most_one = (0 + ... + static_cast<int>(Facts)) <= 1;

template <class... Items>
Annotated<typename FindKey<Items...>::Type> annotate([[maybe_unused]] model::Annotations& listener,
                                                     const Items&... items) {
  using enum Word;
  static_assert(((OneOf<Items, TableName, FamilyName> || is_word<key, Items> ||
                  is_word<index, Items> || is_word<field, Items> || is_word<splits, Items>)&&...),
                "HBDAO_ENTITY takes key(...), table(...), family(...), splits(...), index(...) and "
                "field(...)");
  static_assert(at_most_one<is_word<key, Items>...> && at_most_one<is_word<splits, Items>...> &&
                    at_most_one<OneOf<Items, TableName>...> &&
                    at_most_one<OneOf<Items, FamilyName>...>,
                "key, table, family and splits may each appear once");
  ((listener.begin_entity(), tell(listener, items)), ...);
  return {};
}

template <class T>
struct PartTypeOf {
  using Type = T;
};
template <Part T>
struct PartTypeOf<T> {
  using Type = decltype(to_part(std::declval<const T&>()));
};
template <class T>
using PartType = typename PartTypeOf<T>::Type;

/// Stands in for a key that has been reported as wrong, to spare the user further errors.
struct BrokenKey {};

}  // namespace detail

/// The words of `HBDAO_ENTITY`.
namespace annotations {

/// The table's name, before the database's prefix. Default: `T_` + the struct's, in upper case.
inline detail::TableName table(std::string_view name) { return {name}; }

/// The column family of the entity, or of one `field`. Default: `baseinfo`.
inline detail::FamilyName family(std::string_view name) { return {name}; }

/// A field's qualifier. Default: the member's name in upper case.
inline detail::QualifierName column(std::string_view name) { return {name}; }

/// Joins a key's text parts, in place of hbdao's own terminators.
inline detail::Separator separator(std::string_view text) { return {text}; }

/// The row keys at which a new table, or index, is divided into regions.
template <class Range = std::initializer_list<std::string_view>>
auto splits(const Range& keys) {
  return detail::group<detail::Word::splits>([&keys](model::Annotations& listener) {
    for (const auto& key : keys) {
      listener.split(key);
    }
  });
}

/// The row key, from members and parts.
template <class... Items>
auto key(const Items&... items) {
  constexpr bool only_parts =
      ((detail::Part<Items> || std::is_same_v<Items, detail::Separator>)&&...) &&
      (detail::Part<Items> || ...);
  static_assert(only_parts, "key takes members, as in key(c.id), and parts such as serial(...)");
  static_assert(!(detail::PartTraits<detail::PartType<Items>>::nullable || ...),
                "a key cannot hold a std::optional member: make it a plain member");
  static_assert(detail::at_most_one<detail::PartTraits<detail::PartType<Items>>::has_serial...>,
                "a key can hold one serial only");
  using Fields = std::conditional_t<only_parts, detail::KeyFields<detail::PartType<Items>...>,
                                    detail::BrokenKey>;
  return detail::group<detail::Word::key, Fields>([&](model::Annotations& listener) {
    listener.begin_key();
    (detail::tell(listener, items), ...);
  });
}

/// A table of entries that lists the rows in the order of these members and parts.
template <class... Items>
auto index(std::string_view name, const Items&... items) {
  static_assert(((detail::Part<Items> || detail::is_word<detail::Word::splits, Items>)&&...) &&
                    (detail::Part<Items> || ...),
                "index takes a name, then members or parts, as in index(\"newest\", desc(c.id))");
  return detail::group<detail::Word::index>([&, name](model::Annotations& listener) {
    listener.begin_index(name);
    (detail::tell(listener, items), ...);
  });
}

/// Where one member, or all of a nested struct, is stored.
template <class Path, class... Items>
auto field(const Column<Path>& member, const Items&... items) {
  static_assert((detail::OneOf<Items, detail::QualifierName, detail::FamilyName> && ...),
                "field takes a member, then column(...) or family(...)");
  return detail::group<detail::Word::field>([&](model::Annotations& listener) {
    listener.begin_field(member.hbdao_member);
    (detail::tell(listener, items), ...);
  });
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
  static auto hbdao_entity([[maybe_unused]] const auto& c,                                        \
                           ::hbdao::model::Annotations& hbdao_listener) {                         \
    using ::hbdao::annotations::big_endian, ::hbdao::annotations::column,                         \
        ::hbdao::annotations::day_of_month, ::hbdao::annotations::desc,                           \
        ::hbdao::annotations::family, ::hbdao::annotations::field, ::hbdao::annotations::fixed,   \
        ::hbdao::annotations::index, ::hbdao::annotations::key, ::hbdao::annotations::md5_hex,    \
        ::hbdao::annotations::md5_raw, ::hbdao::annotations::part, ::hbdao::annotations::raw,     \
        ::hbdao::annotations::reversed, ::hbdao::annotations::salt,                               \
        ::hbdao::annotations::separator, ::hbdao::annotations::serial,                            \
        ::hbdao::annotations::splits, ::hbdao::annotations::table,                                \
        ::hbdao::annotations::unpadded;                                                           \
    return ::hbdao::detail::annotate(hbdao_listener __VA_OPT__(, ) __VA_ARGS__);                  \
  }                                                                                               \
  _Pragma("GCC diagnostic pop") static_assert(true)
// clang-format on

/// The same for a struct that you cannot edit. Write it outside every namespace.
#define HBDAO_ENTITY_FOR(Type, ...) \
  template <>                       \
  struct hbdao::EntityFor<Type> {   \
    HBDAO_ENTITY(__VA_ARGS__);      \
  }
