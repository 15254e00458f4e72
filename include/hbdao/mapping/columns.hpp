#pragma once

#include <hbdao/mapping/column.hpp>
#include <hbdao/mapping/faults.hpp>
#include <hbdao/mapping/member_path.hpp>
#include <hbdao/model/entity.hpp>

#include <string_view>
#include <type_traits>

namespace hbdao {

template <class T>
struct ColumnsOf {
  using hbdao_path = detail::RootPath<T>;
  model::Member hbdao_member{};
  detail::ColumnTally hbdao_tally{};
};

namespace detail {

template <class T>
void report_no_columns() {
  static_assert(sizeof(T) == 0,
                "this struct has no columns: give it an HBDAO_ENTITY, run hbdao-gen on its header "
                "and include the output");
}

}  // namespace detail

/// An entity's members. hbdao-gen specializes it, deriving from `ColumnsOf<T>`.
template <class T>
struct Columns : ColumnsOf<T> {
  static constexpr std::string_view hbdao_name{};
  constexpr Columns() { this->hbdao_tally.note(&detail::report_no_columns<T>); }
};

/// The members of `T`, for queries: `constexpr auto c = hbdao::columns<T>;`.
template <class T>
inline constexpr Columns<T> columns{};

namespace detail {

template <class Entity>
constexpr ColumnTally tally_of() {
  return close_tally<Columns<Entity>, columns<Entity>.hbdao_tally.columns>(
      columns<Entity>.hbdao_tally);
}

}  // namespace detail
}  // namespace hbdao

// The inside of a column's tag. Only a macro can put the member's name into a message.
#define HBDAO_DETAIL_TAG(name)                                                                 \
  template <class Struct>                                                                      \
  using hbdao_pointer = ::hbdao::detail::DataMember<&Struct::name>;                            \
  using hbdao_column =                                                                         \
      ::hbdao::Column<::hbdao::detail::FindPath<hbdao_path, hbdao_pointer>::Type>;             \
  template <bool Exists, bool HasCodec, bool HasNames>                                         \
  static void hbdao_refuse() {                                                                 \
    static_assert(Exists, "member '" #name "' is gone: run hbdao-gen again");                  \
    static_assert(HasCodec, "member '" #name                                                   \
                            "' has no cell encoding: specialize hbdao::Codec for its type, "   \
                            "include <hbdao/json.hpp> for a container, say as_json() or "      \
                            "transient() in its field(...), or run hbdao-gen again if it has " \
                            "become a plain struct");                                          \
    static_assert(HasNames,                                                                    \
                  "member '" #name "' has an enum type without names: run hbdao-gen again");   \
  }

// The column itself, and an overload by which a failed check learns which members have one.
#define HBDAO_DETAIL_MEMBER(Tag, Type, name, fault)                                            \
  template <class Probe>                                                                       \
  static ::std::enable_if_t<Probe::template is<Tag>> hbdao_find(Probe, Tag* = nullptr);        \
  Tag::Type name {                                                                             \
    ::hbdao::detail::count_column<Tag, ::hbdao::detail::fault<Tag::hbdao_column::hbdao_path>>( \
        hbdao_tally, hbdao_member),                                                            \
        #name                                                                                  \
  }

/// Declares a member that has one cell.
#define HBDAO_COLUMN(name)  \
  struct hbdao_tag_##name { \
    HBDAO_DETAIL_TAG(name)  \
  };                        \
  HBDAO_DETAIL_MEMBER(hbdao_tag_##name, hbdao_column, name, cell_fault)

/// Declares a struct member, and then that struct's members.
#define HBDAO_NESTED(name, ...)                                            \
  struct hbdao_tag_##name {                                                \
    HBDAO_DETAIL_TAG(name)                                                 \
    struct hbdao_nested : hbdao_column {                                   \
      using hbdao_column::hbdao_column;                                    \
      ::hbdao::detail::ColumnTally hbdao_tally{};                          \
      __VA_ARGS__                                                          \
    };                                                                     \
  };                                                                       \
  HBDAO_DETAIL_MEMBER(hbdao_tag_##name, hbdao_nested, name, nested_fault); \
  bool hbdao_checked_##name = ::hbdao::detail::check_nested(name, hbdao_tally)

/// An entry of `EnumNames<E>::all`.
#define HBDAO_ENUMERATOR(name)                                                                \
  ::hbdao::detail::FoundEnumerator(                                                           \
      #name, []<class E>(E) -> decltype(E::name) { return E::name; },                         \
      []<class E>(E) {                                                                        \
        static_assert(sizeof(E) == 0, "enumerator '" #name "' is gone: run hbdao-gen again"); \
      })
