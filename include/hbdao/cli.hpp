#pragma once

#include <hbdao/mapping/aggregate.hpp>
#include <hbdao/mapping/entity_type.hpp>
#include <hbdao/model/entity.hpp>
#include <hbdao/model/options.hpp>

#include <boost/pfr/core.hpp>

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace hbdao {
namespace command_line {

/// The `==` and `<` of a type that only its codec knows. Either may be null.
struct Comparison {
  const model::ValueType* type;
  bool (*equal)(const void* left, const void* right) = nullptr;
  bool (*less)(const void* left, const void* right) = nullptr;
};

/// What the commands need of an entity type.
struct ErasedEntity {
  const model::EntityType* type;
  void (*copy)(const void* from, void* to);
  std::vector<Comparison> comparisons{};
};

int run(int argc, const char* const* argv, std::span<const ErasedEntity> entities,
        const Options& options);

template <class T>
Comparison comparison_of() {
  Comparison comparison{&detail::value_type<T>};
  // A container claims both operators even if its elements lack them.
  constexpr bool honest =
      !requires { typename T::value_type; } && !requires { std::tuple_size<T>::value; };
  if constexpr (honest && requires(const T& value) { value == value; }) {
    comparison.equal = [](const void* left, const void* right) -> bool {
      return *static_cast<const T*>(left) == *static_cast<const T*>(right);
    };
  }
  if constexpr (honest && requires(const T& value) { value < value; }) {
    comparison.less = [](const void* left, const void* right) -> bool {
      return *static_cast<const T*>(left) < *static_cast<const T*>(right);
    };
  }
  return comparison;
}

template <class T>
void list_comparisons(std::vector<Comparison>& found);

template <class T, std::size_t... I>
void list_members([[maybe_unused]] std::vector<Comparison>& found,
                  std::index_sequence<I...> /*members*/) {
  // Boost.PFR counts each element of a built-in array as a member. A constructor does not.
  if constexpr (std::is_constructible_v<T, detail::AnyMember<I>...>) {
    (list_comparisons<detail::WithoutOptional<boost::pfr::tuple_element_t<I, T>>>(found), ...);
  }
}

template <class T>
void list_comparisons(std::vector<Comparison>& found) {
  if constexpr (Encodable<T>) {
    if constexpr (detail::kind_of<T> == model::Kind::opaque) {
      found.push_back(comparison_of<T>());
    }
  } else if constexpr (std::is_class_v<T> && detail::is_reflectable<T>) {
    list_members<T>(found, std::make_index_sequence<boost::pfr::tuple_size_v<T>>());
  }
}

template <class T>
ErasedEntity erase_entity() {
  ErasedEntity entity{&detail::entity_type<T>, [](const void* from, void* to) {
                        *static_cast<T*>(to) = *static_cast<const T*>(from);
                      }};
  list_comparisons<T>(entity.comparisons);
  return entity;
}

}  // namespace command_line

/// An admin tool for these entities: return this from `main`. Needs libhbdao-cli.
/// `options` are those of `open`; `--timeout` overrides their deadline.
/// It handles SIGINT and SIGTERM while it runs. See docs/cli.md for commands and exit codes.
template <class... Entities>
int cli(int argc, const char* const* argv, const Options& options = {}) {
  const std::vector<command_line::ErasedEntity> entities{command_line::erase_entity<Entities>()...};
  return command_line::run(argc, argv, entities, options);
}

}  // namespace hbdao
