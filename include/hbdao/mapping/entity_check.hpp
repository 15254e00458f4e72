#pragma once

#include <hbdao/mapping/entity_type.hpp>

#include <type_traits>

namespace hbdao {
namespace detail {

struct AnnotationName {
  int hbdao_entity;
};

/// Finds the name by its ambiguity, since any other test would compile the annotation.
template <class T>
struct NameClash : T, AnnotationName {};

template <class T>
concept HasAnnotation = requires { sizeof(EntityFor<T>); } ||
                        (!std::is_final_v<T> && !requires { &NameClash<T>::hbdao_entity; });

template <class T>
void report_no_key() {
  static_assert(sizeof(T) == 0, "entity has no key: add one, as in HBDAO_ENTITY(key(c.id))");
}

}  // namespace detail

/// Generated code asserts this after each entity's `Columns`. What is wrong is reported at the
/// end of the source file, as faults.hpp explains.
template <class T>
constexpr bool check_entity() {
  constexpr bool unannotated = !detail::annotation_compiles<T>() && !detail::tally_of<T>().faulty &&
                               !detail::HasAnnotation<T>;
  if constexpr (unannotated || std::is_void_v<detail::KeyFieldsFor<T>>) {
    static_cast<void>(&detail::report_no_key<T>);
  }
  return true;
}

/// Generated code asserts this after each `EnumNames`, to have the compiler look at its switch.
template <class E>
constexpr bool check_enum() {
  constexpr bool none_gone = [] {
    bool all_named = true;
    for (const Enumerator<E>& enumerator : detail::enumerators<E>()) {
      all_named = all_named && !enumerator.name.empty();
    }
    return all_named;
  }();
  if constexpr (none_gone) {
    static_cast<void>(&EnumNames<E>::template match_all<E>);
  }
  return true;
}

}  // namespace hbdao
