#pragma once

#include <hbdao/model/entity.hpp>

#include <string_view>

/// What the words of `HBDAO_ENTITY` give. Each only views its arguments, which last until
/// `annotate` has told the engine.
namespace hbdao::detail {

enum class Word {
  // Of an entity.
  key,
  index,
  unique,
  field,
  table,
  foreign,
  version,
  // Of a key.
  separator,
  // Of an entity or a field.
  family,
  spelling,
  // Of a field.
  column,
  transient,
  formerly,
  codec,
  entries,
  map_keys,
  // Of tables and families.
  splits,
  ttl,
  family_option,
  table_option,
  attribute,
};

/// `tell` takes the listener. `Detail` is what the compiler must know: a key's fields, or the
/// member that a field provides for.
template <Word W, class Tell, class Detail = void>
struct Group {
  Tell tell;
};

template <Word W, class Detail = void, class Tell>
Group<W, Tell, Detail> group(Tell tell) {
  return {tell};
}

template <Word W, class T>
inline constexpr bool is_word = false;

template <Word W, class Tell, class Detail>
inline constexpr bool is_word<W, Group<W, Tell, Detail>> = true;

template <class T, Word... Words>
inline constexpr bool is_any_word = (is_word<Words, T> || ...);

template <Word W, class... Items>
inline constexpr int uses = (0 + ... + static_cast<int>(is_word<W, Items>));

/// The `tell` of a word whose argument is one text.
template <void (model::Annotations::*Method)(std::string_view)>
struct Text {
  std::string_view text;

  void operator()(model::Annotations& listener) const { (listener.*Method)(text); }
};

template <Word W, void (model::Annotations::*Method)(std::string_view)>
using TextWord = Group<W, Text<Method>>;

/// Ignores what a static_assert has refused.
template <class Item>
void tell_word(model::Annotations& listener, [[maybe_unused]] const Item& item) {
  if constexpr (requires { item.tell(listener); }) {
    item.tell(listener);
  }
}

}  // namespace hbdao::detail
