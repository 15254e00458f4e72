#pragma once

#include <hbdao/mapping/column.hpp>
#include <hbdao/mapping/field_words.hpp>
#include <hbdao/mapping/key_fields.hpp>
#include <hbdao/mapping/key_parts.hpp>
#include <hbdao/mapping/table_words.hpp>
#include <hbdao/mapping/words.hpp>
#include <hbdao/model/entity.hpp>

#include <string_view>
#include <type_traits>
#include <utility>

namespace hbdao {
namespace detail {

template <class T>
concept Part = requires(const T& part) { to_part(part).spec; };

template <class Item>
void tell(model::Annotations& listener, const Item& item) {
  if constexpr (Part<Item>) {
    to_part(item).tell(listener);
  } else {
    tell_word(listener, item);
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

template <class Path, class Item>
inline constexpr bool field_provides_for = false;

template <class Path, class Tell, class Outer>
inline constexpr bool field_provides_for<Path, Group<Word::field, Tell, Outer>> =
    lies_within<Path, Outer>;

/// What `HBDAO_ENTITY` returns. `Fields` is void when there is no key.
template <class KeyFieldsType, class... Items>
struct Annotated {
  using Fields = KeyFieldsType;
  static constexpr bool has_unique = uses<Word::unique, Items...> > 0;
  static constexpr bool has_version = uses<Word::version, Items...> > 0;

  template <class Path>
  static constexpr bool provides_for = (field_provides_for<Path, Items> || ...);
};

template <bool... Facts>
inline constexpr bool at_most_one = (0 + ... + static_cast<int>(Facts)) <= 1;

template <class T>
inline constexpr bool shapes_table =
    is_any_word<T, Word::splits, Word::family_option, Word::table_option, Word::attribute>;

template <class... Items>
Annotated<typename FindKey<Items...>::Type, Items...> annotate(
    [[maybe_unused]] model::Annotations& listener, const Items&... items) {
  using enum Word;
  static_assert(
      ((shapes_table<Items> || is_any_word<Items, key, table, family, index, unique, field, version,
                                           ttl, foreign, spelling>) &&
       ...),
      "HBDAO_ENTITY takes key(...), table(...), family(...), index(...), unique(...), field(...), "
      "version(...), ttl(...), foreign(...), table options and a word such as as_java_bytes()");
  static_assert(uses<table, Items...> <= 1 && uses<family, Items...> <= 1 &&
                    uses<key, Items...> <= 1 && uses<splits, Items...> <= 1 &&
                    uses<version, Items...> <= 1 && uses<ttl, Items...> <= 1 &&
                    uses<foreign, Items...> <= 1,
                "key, table, family, splits, version, ttl and foreign may each appear once");
  static_assert(uses<unique, Items...> == 0 || uses<ttl, Items...> == 0,
                "unique cannot go with ttl: a value's claim would outlive its row");
  static_assert(uses<foreign, Items...> == 0 || uses<index, Items...> + uses<unique, Items...> == 0,
                "a foreign entity cannot have an index: the table's owner would not maintain it");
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
  static_assert(((Part<Items> || shapes_table<Items>) && ...) && (Part<Items> || ...),
                "index takes a name, then members or parts, as in index(\"newest\", desc(c.id)); "
                "so does unique");
  static_assert(!(has_counter<PartType<Items>> || ...),
                "a Counter cannot be indexed: increments would not move its entry");
  return group<W>([&, name](model::Annotations& listener) {
    W == Word::unique ? listener.begin_unique(name) : listener.begin_index(name);
    (tell(listener, items), ...);
  });
}

struct GuardColumn {
  const model::Member* member = nullptr;
};

/// Stands in for a key that has been reported as wrong, to spare the user further errors.
struct BrokenKey {};

}  // namespace detail

/// The words of `HBDAO_ENTITY`.
namespace annotations {

/// Joins a key's text parts, in place of hbdao's own terminators.
inline detail::TextWord<detail::Word::separator, &model::Annotations::separator> separator(
    std::string_view text) {
  return {{text}};
}

/// The row key, from members and parts.
template <class... Items>
auto key(const Items&... items) {
  constexpr bool only_parts =
      ((detail::Part<Items> || detail::is_word<detail::Word::separator, Items>) && ...) &&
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

/// The member that the other program's `checkAndPut` tests.
template <class Path>
detail::GuardColumn guard(const Column<Path>& member) {
  return {&member.hbdao_member};
}

/// Another program owns the table. hbdao adds no marker to its rows, and never alters it.
inline auto foreign(detail::GuardColumn tested = {}) {
  return detail::group<detail::Word::foreign>(
      [tested](model::Annotations& listener) { listener.foreign(tested.member); });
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
    namespace hbdao_words = ::hbdao::annotations;                                                 \
    using hbdao_words::as, hbdao_words::as_epoch_millis, hbdao_words::as_epoch_millis_text,       \
        hbdao_words::as_java_bytes, hbdao_words::as_json, hbdao_words::as_text,                   \
        hbdao_words::attribute, hbdao_words::big_endian, hbdao_words::block_encoding,             \
        hbdao_words::block_size, hbdao_words::bloom, hbdao_words::column,                         \
        hbdao_words::compression, hbdao_words::coprocessor, hbdao_words::day_of_month,            \
        hbdao_words::desc, hbdao_words::family, hbdao_words::field, hbdao_words::fixed,           \
        hbdao_words::foreign, hbdao_words::formerly, hbdao_words::guard, hbdao_words::in_memory,  \
        hbdao_words::index, hbdao_words::key, hbdao_words::map_keys, hbdao_words::md5_hex,        \
        hbdao_words::md5_raw, hbdao_words::part, hbdao_words::qualifier_prefix,                   \
        hbdao_words::raw, hbdao_words::reversed, hbdao_words::salt, hbdao_words::separator,       \
        hbdao_words::serial, hbdao_words::split_on_prefix, hbdao_words::splits,                   \
        hbdao_words::table, hbdao_words::transient, hbdao_words::ttl, hbdao_words::unique,        \
        hbdao_words::unpadded, hbdao_words::version, hbdao_words::versions,                       \
        hbdao_words::whole_family;                                                                \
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
