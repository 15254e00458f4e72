#pragma once

#include <boost/pfr/core.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

/// What C++20 can learn of a struct's members without generated code.
namespace hbdao::detail {

/// `const&&` keeps the conversion from tying with a constructor that takes anything.
template <std::size_t>
struct AnyMember {
  template <class T>
  operator T() const&&;
};

template <class Struct>
struct AnyBaseOf {
  template <class Base>
    requires std::is_base_of_v<Base, Struct>
  operator Base() const&&;
};

template <class Struct, class Indexes>
inline constexpr bool takes_initializers = false;
template <class Struct, std::size_t... I>
inline constexpr bool takes_initializers<Struct, std::index_sequence<I...>> =
    requires { Struct{AnyMember<I>{}...}; };

/// One trial, where `boost::pfr::tuple_size` needs many.
template <class Struct, std::size_t Count>
inline constexpr bool has_more_members_than =
    takes_initializers<Struct, std::make_index_sequence<Count + 1>>;

/// Whether Boost.PFR can reach the members.
template <class Struct>
inline constexpr bool is_reflectable =
    std::is_aggregate_v<Struct> && !has_more_members_than<Struct, 100> &&
    !requires { Struct{AnyBaseOf<Struct>{}}; };

/// A `Struct` that is never constructed: only the addresses of its members are taken.
template <class Struct>
union Unbuilt {
  constexpr Unbuilt() {}  // NOLINT(modernize-use-equals-default): that would be deleted.
  ~Unbuilt() {}           // NOLINT(modernize-use-equals-default)
  Struct member;
};

template <class Struct>
inline Unbuilt<Struct> unbuilt;

/// As a template argument, this makes a compiler print the name of the member that it points to.
struct MemberAddress {
  const void* pointer;
};

template <class Struct, std::size_t Index>
inline constexpr MemberAddress address_of_member{
    __builtin_addressof(boost::pfr::get<Index>(unbuilt<Struct>.member))};

}  // namespace hbdao::detail
