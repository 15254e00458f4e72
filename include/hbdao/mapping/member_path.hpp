#pragma once

#include <hbdao/mapping/maps.hpp>
#include <hbdao/mapping/value_type.hpp>
#include <hbdao/mapping/versioned.hpp>
#include <hbdao/model/entity.hpp>

#include <cstdint>
#include <memory>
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

template <class Declared>
struct ValueOf {
  using Type = WithoutOptional<Declared>;
};

template <class T>
struct ValueOf<Versioned<T>> {
  using Type = T;
};

template <class ParentPath, auto Pointer>
struct MemberPath {
  using Parent = ParentPath;
  using Entity = typename Parent::Entity;
  using Declared = typename MemberPointerTraits<decltype(Pointer)>::Type;
  using Value = typename ValueOf<Declared>::Type;
  static constexpr bool may_be_null = is_optional<Declared> || is_versioned<Declared>;
  static constexpr bool nullable = Parent::nullable || may_be_null;
  /// False inside a struct that has a codec of its own.
  static constexpr bool stored = Parent::spreads;
  static constexpr bool spreads = stored && !Encodable<Value>;

  static const Declared* read_declared(const Entity& entity) {
    const auto* parent = Parent::read(entity);
    if constexpr (Parent::nullable) {
      if (parent == nullptr) {
        return nullptr;
      }
    }
    return std::addressof(parent->*Pointer);
  }

  static Declared& write_declared(Entity& entity) { return Parent::write(entity).*Pointer; }

  static const Value* read(const Entity& entity) {
    const Declared* member = read_declared(entity);
    if constexpr (is_optional<Declared>) {
      return member != nullptr && member->has_value() ? &**member : nullptr;
    } else if constexpr (is_versioned<Declared>) {
      return member != nullptr && !member->history().empty() ? &member->history().back().value
                                                             : nullptr;
    } else {
      return member;
    }
  }

  static Value& write(Entity& entity) {
    Declared& member = write_declared(entity);
    if constexpr (is_optional<Declared>) {
      return member.has_value() ? *member : member.emplace(Value{});
    } else if constexpr (is_versioned<Declared>) {
      return HistoryEditor::newest(member);
    } else {
      return member;
    }
  }
};

/// Whether `Path` is `Outer`, or leads through it.
template <class Path, class Outer>
inline constexpr bool lies_within = std::is_same_v<Path, Outer>;

template <class Parent, auto Pointer, class Outer>
inline constexpr bool lies_within<MemberPath<Parent, Pointer>, Outer> =
    std::is_same_v<MemberPath<Parent, Pointer>, Outer> || lies_within<Parent, Outer>;

template <class Path>
const void* read_erased(const void* entity) {
  return Path::read(*static_cast<const typename Path::Entity*>(entity));
}

template <class Path>
void* write_erased(void* entity) {
  return &Path::write(*static_cast<typename Path::Entity*>(entity));
}

template <class Path>
void clear_erased([[maybe_unused]] void* entity) {
  if constexpr (Path::may_be_null) {
    if (read_erased<Path>(entity) != nullptr) {
      Path::write_declared(*static_cast<typename Path::Entity*>(entity)) =
          typename Path::Declared();
    }
  }
}

template <class Path>
inline constexpr model::HistoryAccess history_access{
    .for_each =
        [](const void* entity, FunctionRef<bool(std::int64_t, const void*)> visit) {
          if (const auto* member =
                  Path::read_declared(*static_cast<const typename Path::Entity*>(entity))) {
            for (const auto& [time, value] : member->history()) {
              if (!visit(time.time_since_epoch().count(), &value)) {
                return false;
              }
            }
          }
          return true;
        },
    .append = [](void* entity, std::int64_t time) -> void* {
      return &HistoryEditor::append(
          Path::write_declared(*static_cast<typename Path::Entity*>(entity)),
          Timestamp(std::chrono::milliseconds(time)));
    },
};

template <class Path>
constexpr const model::HistoryAccess* history_access_if_versioned() {
  if constexpr (is_versioned<typename Path::Declared>) {
    return &history_access<Path>;
  } else {
    return nullptr;
  }
}

template <class Path>
inline constexpr model::MemberAccess member_access{value_type_if_encodable<typename Path::Value>(),
                                                   Path::may_be_null,
                                                   read_erased<Path>,
                                                   write_erased<Path>,
                                                   clear_erased<Path>,
                                                   map_access_if_map<typename Path::Value>(),
                                                   history_access_if_versioned<Path>()};

}  // namespace hbdao::detail
