#pragma once

#include <hbdao/mapping/column.hpp>
#include <hbdao/mapping/key_fields.hpp>
#include <hbdao/mapping/key_parts.hpp>
#include <hbdao/model/entity.hpp>

#include <chrono>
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

enum class Word { key, index, unique, field, splits, ttl, version };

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
template <class KeyFieldsType, bool HasUnique = false, bool HasVersion = false>
struct Annotated {
  using Fields = KeyFieldsType;
  static constexpr bool has_unique = HasUnique;
  static constexpr bool has_version = HasVersion;
};

template <bool... Facts>
inline constexpr bool at_most_one = (0 + ... + static_cast<int>(Facts)) <= 1;

template <Word W, class... Items>
inline constexpr int uses = (0 + ... + static_cast<int>(is_word<W, Items>));

template <class T>
inline constexpr bool is_annotation = std::is_same_v<T, TableName> || std::is_same_v<T, FamilyName>;
template <Word W, class Tell, class Fields>
inline constexpr bool is_annotation<Group<W, Tell, Fields>> = true;

template <class... Items>
Annotated<typename FindKey<Items...>::Type, (uses<Word::unique, Items...> > 0),
          (uses<Word::version, Items...> > 0)>
annotate([[maybe_unused]] model::Annotations& listener, const Items&... items) {
  using enum Word;
  static_assert((is_annotation<Items> && ...),
                "HBDAO_ENTITY takes key(...), table(...), family(...), splits(...), index(...), "
                "unique(...), field(...), version(...) and ttl(...)");
  static_assert(at_most_one<std::is_same_v<Items, TableName>...> &&
                    at_most_one<std::is_same_v<Items, FamilyName>...> && uses<key, Items...> <= 1 &&
                    uses<splits, Items...> <= 1 && uses<version, Items...> <= 1 &&
                    uses<ttl, Items...> <= 1,
                "key, table, family, splits, version and ttl may each appear once");
  static_assert(uses<unique, Items...> == 0 || uses<ttl, Items...> == 0,
                "unique cannot go with ttl: a value's claim would outlive its row");
  ((listener.begin_entity(), tell(listener, items)), ...);
  return {};
}

template <class T>
inline constexpr bool has_counter = false;
template <model::PartForm Form, class... Paths>
inline constexpr bool has_counter<KeyPart<Form, Paths...>> =
    (std::is_same_v<typename Paths::Value, Counter> || ...);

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

template <Word W, class... Items>
auto index_group(std::string_view name, const Items&... items) {
  static_assert(((Part<Items> || is_word<Word::splits, Items>)&&...) && (Part<Items> || ...),
                "index takes a name, then members or parts, as in index(\"newest\", desc(c.id)); "
                "so does unique");
  static_assert(!(has_counter<PartType<Items>> || ...),
                "a Counter cannot be indexed: increments would not move its entry");
  return group<W>([&, name](model::Annotations& listener) {
    W == Word::unique ? listener.begin_unique(name) : listener.begin_index(name);
    (tell(listener, items), ...);
  });
}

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
  static_assert(!(detail::has_counter<detail::PartType<Items>> || ...),
                "a key cannot hold a Counter");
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
  return detail::index_group<detail::Word::index>(name, items...);
}

/// No two rows may have the same values in these members, unless one of the values is null.
/// Queries use it like an index.
template <class... Items>
auto unique(std::string_view name, const Items&... items) {
  return detail::index_group<detail::Word::unique>(name, items...);
}

/// A member that every write changes, so that `put` and `erase` can refuse a stale entity.
template <class Path>
auto version(const Column<Path>& member) {
  using Value = typename Path::Value;
  static_assert(detail::Number<Value> && sizeof(Value) == 8 && !Path::nullable,
                "version needs a std::int64_t or std::uint64_t member that is not optional");
  return detail::group<detail::Word::version>(
      [&member](model::Annotations& listener) { listener.version(member.hbdao_member); });
}

/// A row expires, whole and with its index entries, this long after its last write.
inline auto ttl(std::chrono::seconds lifetime) {
  return detail::group<detail::Word::ttl>(
      [lifetime](model::Annotations& listener) { listener.ttl(lifetime); });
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
        ::hbdao::annotations::ttl, ::hbdao::annotations::unique, ::hbdao::annotations::unpadded,  \
        ::hbdao::annotations::version;                                                            \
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
