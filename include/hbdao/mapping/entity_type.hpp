#pragma once

#include <hbdao/mapping/annotations.hpp>
#include <hbdao/mapping/columns.hpp>
#include <hbdao/model/entity.hpp>

#include <memory>
#include <new>

namespace hbdao::detail {

/// Annotations may name a member that faulty columns lack, so those are left unread.
/// One that does not compile is reported by this test, and by nothing after it.
template <class T>
constexpr bool annotation_compiles() {
  if constexpr (tally_of<T>().faulty) {
    return false;
  } else {
    return requires(model::Annotations& to) { EntityFor<T>::hbdao_entity(columns<T>, to); } ||
           requires(model::Annotations& to) { T::hbdao_entity(columns<T>, to); };
  }
}

template <class T>
auto annotations_of([[maybe_unused]] model::Annotations& listener) {
  if constexpr (!annotation_compiles<T>()) {
    return Annotated<BrokenKey>{};
  } else if constexpr (requires { sizeof(EntityFor<T>); }) {
    return EntityFor<T>::hbdao_entity(columns<T>, listener);
  } else {
    return T::hbdao_entity(columns<T>, listener);
  }
}

template <class T>
using AnnotationsOf = decltype(annotations_of<T>(std::declval<model::Annotations&>()));

template <class Path>
constexpr bool is_provided_for() {
  using Entity = typename Path::Entity;
  return !annotation_compiles<Entity>() || AnnotationsOf<Entity>::template provides_for<Path>;
}

/// A `KeyFields`; or void without a key, or `BrokenKey`.
template <class T>
using KeyFieldsFor = typename AnnotationsOf<T>::Fields;

template <class T>
void reset(T& entity) {
  // Making it anew is cheaper, but a default that throws must leave something to destroy.
  if constexpr (noexcept(T{})) {
    std::destroy_at(std::addressof(entity));
    ::new (static_cast<void*>(std::addressof(entity))) T{};
  } else {
    entity = T{};
  }
}

template <class T>
inline constexpr model::EntityType entity_type{
    .name = Columns<T>::hbdao_name,
    .root = &columns<T>.hbdao_member,
    .annotate = [](model::Annotations& listener) { annotations_of<T>(listener); },
    .create = []() -> void* { return new T{}; },
    .destroy = [](void* entity) { delete static_cast<T*>(entity); },
    .reset = [](void* entity) { detail::reset(*static_cast<T*>(entity)); },
};

}  // namespace hbdao::detail
