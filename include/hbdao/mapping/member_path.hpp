#pragma once

#include <hbdao/mapping/value_type.hpp>
#include <hbdao/model/entity.hpp>

#include <type_traits>

/// Types that lead from an entity to one of its members, through structs and optionals.
namespace hbdao::detail {

template <class T>
struct RootPath {
  using Entity = T;
  using Value = T;
  static constexpr bool nullable = false;
  /// Whether this value's members get cells of their own.
  static constexpr bool spreads = true;

  static const T* read(const T& entity) { return &entity; }
  static T& write(T& entity) { return entity; }
};

template <class Pointer>
struct MemberPointerTraits;
template <class Member, class Struct>
struct MemberPointerTraits<Member Struct::*> {
  using Type = Member;
};

template <class Parent, auto Pointer>
struct MemberPath {
  using Entity = typename Parent::Entity;
  using Declared = typename MemberPointerTraits<decltype(Pointer)>::Type;
  using Value = WithoutOptional<Declared>;
  static constexpr bool nullable = Parent::nullable || is_optional<Declared>;
  /// False inside a struct that has a codec of its own.
  static constexpr bool stored = Parent::spreads;
  static constexpr bool spreads = stored && !Encodable<Value>;

  static const Value* read(const Entity& entity) {
    const auto* parent = Parent::read(entity);
    if constexpr (Parent::nullable) {
      if (parent == nullptr) {
        return nullptr;
      }
    }
    if constexpr (is_optional<Declared>) {
      return (parent->*Pointer).has_value() ? &*(parent->*Pointer) : nullptr;
    } else {
      return &(parent->*Pointer);
    }
  }

  static Value& write(Entity& entity) {
    Declared& member = Parent::write(entity).*Pointer;
    if constexpr (is_optional<Declared>) {
      return member.has_value() ? *member : member.emplace(Value{});
    } else {
      return member;
    }
  }
};

template <class Path>
const void* read_erased(const void* entity) {
  return Path::read(*static_cast<const typename Path::Entity*>(entity));
}

template <class Path>
void* write_erased(void* entity) {
  return &Path::write(*static_cast<typename Path::Entity*>(entity));
}

template <class Value>
constexpr const model::ValueType* value_type_if_encodable() {
  if constexpr (Encodable<Value>) {
    return &value_type<Value>;
  } else {
    return nullptr;
  }
}

template <class Path>
inline constexpr model::MemberAccess member_access{value_type_if_encodable<typename Path::Value>(),
                                                   is_optional<typename Path::Declared>,
                                                   read_erased<Path>, write_erased<Path>};

}  // namespace hbdao::detail
