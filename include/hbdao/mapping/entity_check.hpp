#pragma once

#include <hbdao/mapping/entity_type.hpp>

#include <type_traits>

namespace hbdao {

/// Generated code asserts this after each entity's `Columns`.
template <class T>
consteval bool check_entity() {
  static_assert(!std::is_void_v<detail::KeyFieldsFor<T>>,
                "entity has no key: add one, as in HBDAO_ENTITY(key(c.id))");
  return true;
}

}  // namespace hbdao
