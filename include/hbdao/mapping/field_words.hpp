#pragma once

#include <hbdao/mapping/column.hpp>
#include <hbdao/mapping/maps.hpp>
#include <hbdao/mapping/table_words.hpp>
#include <hbdao/mapping/words.hpp>

#include <concepts>
#include <optional>
#include <string_view>
#include <type_traits>

/// The words that say where and how one member is stored.
namespace hbdao {

/// Any type as JSON. <hbdao/json.hpp> defines it.
template <class T>
struct JsonCodec;

namespace detail {

/// Stands for `JsonCodec` of whichever type it meets.
struct AnyJson {};

template <class C, class T>
concept CodecFor = requires(const T& value, std::string_view text) {
  C::encode(value);
  { C::decode(text) } -> std::same_as<std::optional<T>>;
};

/// What a clause is about. `AsEntries` says that the field names its entries' qualifiers.
template <class T, bool AsEntries = false>
struct About {
  using Value = T;
  static constexpr bool as_entries = AsEntries;
};

template <class C>
struct CodecChoice {
  template <class T>
  using For = std::conditional_t<std::is_same_v<C, AnyJson>, JsonCodec<T>, C>;

  template <class Subject, class T = typename Subject::Value>
  void operator()(model::Annotations& listener, Subject /*about*/) const {
    if constexpr (!Subject::as_entries && CodecFor<For<T>, T>) {
      listener.codec(value_type<T, For<T>>);
    } else if constexpr (requires {
                           requires MapLike<T> && CodecFor<For<typename T::mapped_type>,
                                                           typename T::mapped_type>;
                         }) {
      using Mapped = typename T::mapped_type;
      listener.map_value_codec(value_type<Mapped, For<Mapped>>);
    } else {
      static_assert(!std::is_same_v<C, AnyJson>, "as_json() needs #include <hbdao/json.hpp>");
      static_assert(std::is_same_v<C, AnyJson>,
                    "as<Codec>() needs a codec of the member's type, or of a map's values");
    }
  }
};

template <class Subject, class Item>
void tell_about(model::Annotations& listener, const Item& item) {
  if constexpr (is_any_word<Item, Word::codec, Word::formerly, Word::map_keys>) {
    item.tell(listener, Subject{});
  } else {
    tell_word(listener, item);
  }
}

struct SpellingChoice {
  model::Spelling spelling;

  void operator()(model::Annotations& listener) const { listener.spelling(spelling); }
};

using SpellingWord = Group<Word::spelling, SpellingChoice>;

}  // namespace detail

namespace annotations {

/// A field's qualifier. Default: the member's name in upper case.
inline detail::TextWord<detail::Word::column, &model::Annotations::qualifier> column(
    std::string_view name) {
  return {{name}};
}

/// The member is never stored, and reads as its default.
inline auto transient() {
  return detail::group<detail::Word::transient>(
      [](model::Annotations& listener) { listener.transient(); });
}

// On an entity or a nested struct, each of these four is for every member that it suits.

/// hbdao's own text, where the default is another.
inline detail::SpellingWord as_text() { return {{model::Spelling::text}}; }

/// As Java's `Bytes.toBytes` writes a number, a boolean or a `BigDecimal`; a time as its `long`.
inline detail::SpellingWord as_java_bytes() { return {{model::Spelling::java_bytes}}; }

/// A time's milliseconds since 1970, or a duration's, in 8 bytes.
inline detail::SpellingWord as_epoch_millis() { return {{model::Spelling::epoch_millis}}; }

/// The same in decimal digits.
inline detail::SpellingWord as_epoch_millis_text() {
  return {{model::Spelling::epoch_millis_text}};
}

/// Through `C`, which is like a `Codec` of the member's type, or of a map's values.
template <class C>
detail::Group<detail::Word::codec, detail::CodecChoice<C>> as() {
  return {};
}

/// As JSON in one cell; for a map with `whole_family` or `qualifier_prefix`, each value.
inline auto as_json() { return as<detail::AnyJson>(); }

/// A map's qualifiers are this and then the key. Default: the member's qualifier and a dot.
inline detail::TextWord<detail::Word::entries, &model::Annotations::qualifier_prefix>
qualifier_prefix(std::string_view prefix) {
  return {{prefix}};
}

/// Each qualifier of this family is a key of the map.
template <class... Items>
auto whole_family(std::string_view name, const Items&... options) {
  return detail::group<detail::Word::entries>([&, name](model::Annotations& listener) {
    detail::tell_family(listener, name, options...);
    listener.qualifier_prefix("");
  });
}

/// How a map's keys are spelled, as in `map_keys(as_java_bytes())`.
template <class Item>
auto map_keys(const Item& item) {
  static_assert(detail::is_any_word<Item, detail::Word::spelling, detail::Word::codec>,
                "map_keys takes a word such as as_java_bytes() or as<Codec>()");
  return detail::group<detail::Word::map_keys>(
      [&item]<class Subject>(model::Annotations& listener, Subject /*about*/) {
        if constexpr (detail::MapLike<typename Subject::Value>) {
          listener.begin_map_keys();
          detail::tell_about<detail::About<typename Subject::Value::key_type>>(listener, item);
          listener.end_clause();
        }
      });
}

/// The qualifier that the member had before, then its family and encoding if they were others.
template <class... Items>
auto formerly(std::string_view qualifier, const Items&... items) {
  using detail::Word;
  static_assert((detail::is_any_word<Items, Word::family, Word::spelling, Word::codec> && ...),
                "formerly takes a qualifier, then family(...) or a word such as as_text()");
  return detail::group<Word::formerly>(
      [&, qualifier]<class Subject>(model::Annotations& listener, Subject /*about*/) {
        listener.begin_former(qualifier);
        (detail::tell_about<Subject>(listener, items), ...);
        listener.end_clause();
      });
}

/// Where and how one member, or all of a nested struct, is stored.
template <class Path, class... Items>
auto field(const Column<Path>& member, const Items&... items) {
  using detail::uses;
  using detail::Word;
  static_assert(
      (detail::is_any_word<Items, Word::column, Word::family, Word::spelling, Word::codec,
                           Word::transient, Word::formerly, Word::entries, Word::map_keys> &&
       ...),
      "field takes a member, then column(...), family(...), formerly(...), transient(), "
      "a word such as as_json(), or one for a map");
  constexpr bool as_entries = uses<Word::entries, Items...> > 0;
  constexpr bool about_map = as_entries || uses<Word::map_keys, Items...> > 0;
  static_assert(!about_map || detail::EntryMap<typename Path::Declared>,
                "whole_family, qualifier_prefix and map_keys need a map that is not optional");
  static_assert(uses<Word::spelling, Items...> + uses<Word::codec, Items...> <= 1 &&
                    uses<Word::formerly, Items...> <= 1,
                "a field has one encoding, and one formerly(...)");
  constexpr bool provides =
      about_map || uses<Word::codec, Items...> > 0 || uses<Word::transient, Items...> > 0;
  return detail::group<Word::field, std::conditional_t<provides, Path, void>>(
      [&](model::Annotations& listener) {
        listener.begin_field(member.hbdao_member);
        (detail::tell_about<detail::About<typename Path::Value, as_entries>>(listener, items), ...);
      });
}

}  // namespace annotations
}  // namespace hbdao
