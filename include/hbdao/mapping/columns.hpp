#pragma once

#include <hbdao/mapping/column.hpp>
#include <hbdao/mapping/member_path.hpp>
#include <hbdao/model/entity.hpp>

namespace hbdao {

/// An entity's members. hbdao-gen specializes it, deriving from `ColumnsOf<T>`.
template <class T>
struct Columns;

template <class T>
struct ColumnsOf {
  using hbdao_path = detail::RootPath<T>;
  model::Member hbdao_member{};
};

/// The members of `T`, for queries: `constexpr auto c = hbdao::columns<T>;`.
template <class T>
inline constexpr Columns<T> columns{};

}  // namespace hbdao

#define HBDAO_DETAIL_PATH(name) ::hbdao::detail::MemberPath<hbdao_path, &hbdao_path::Value::name>

/// Declares a member that has one cell.
#define HBDAO_COLUMN(name)                                                                        \
  static_assert(!HBDAO_DETAIL_PATH(name)::spreads,                                                \
                "member '" #name "' has no cell encoding: specialize hbdao::Codec for its type"); \
  ::hbdao::Column<HBDAO_DETAIL_PATH(name)> name { hbdao_member, #name }

/// Declares a struct member, and then that struct's members.
#define HBDAO_NESTED(name, ...)                                       \
  using hbdao_base_##name = ::hbdao::Column<HBDAO_DETAIL_PATH(name)>; \
  struct hbdao_nested_##name : hbdao_base_##name {                    \
    using hbdao_base_##name::hbdao_base_##name;                       \
    __VA_ARGS__                                                       \
  } name {                                                            \
    hbdao_member, #name                                               \
  }
