#pragma once

#include <hbdao/mapping/annotations.hpp>
#include <hbdao/mapping/columns.hpp>
#include <hbdao/model/entity.hpp>

namespace hbdao::detail {

template <class T>
auto annotations_of(model::Annotations& listener) {
  if constexpr (requires { sizeof(EntityFor<T>); }) {
    return EntityFor<T>::hbdao_entity(columns<T>, listener);
  } else {
    return T::hbdao_entity(columns<T>, listener);
  }
}

/// A `KeyFields`; or void without a key, or `BrokenKey`.
template <class T>
using KeyFieldsFor =
    typename decltype(annotations_of<T>(std::declval<model::Annotations&>()))::Fields;

template <class T>
inline constexpr model::EntityType entity_type{
    .name = Columns<T>::hbdao_name,
    .root = &columns<T>.hbdao_member,
    .annotate = [](model::Annotations& listener) { annotations_of<T>(listener); },
    .create = []() -> void* { return new T{}; },
    .destroy = [](void* entity) { delete static_cast<T*>(entity); },
    .reset = [](void* entity) { *static_cast<T*>(entity) = T{}; },
};

}  // namespace hbdao::detail
