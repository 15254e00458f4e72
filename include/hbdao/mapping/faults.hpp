#pragma once

#include <hbdao/mapping/aggregate.hpp>
#include <hbdao/mapping/codec.hpp>
#include <hbdao/mapping/member_path.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

/// Finds where `Columns` disagree with their struct, so that one mistake is one error.
///
/// A fault leaves every type well formed. Its `static_assert` stands in a function that is never
/// called, and that compilers instantiate last, when nothing is left to trip over the failure.
namespace hbdao::detail {

enum class Fault { none, gone, no_codec, new_enum };

template <auto Pointer>
  requires std::is_member_object_pointer_v<decltype(Pointer)>
struct DataMember {
  static constexpr auto value = Pointer;
};

/// Stands in for a member that the struct no longer has.
template <class Parent>
struct GonePath {
  using Entity = typename Parent::Entity;
  struct Value {};
  using Declared = Value;
  static constexpr bool may_be_null = false;
  static constexpr bool nullable = false;
  static constexpr bool stored = false;
  static constexpr bool spreads = false;
  static const Value* read(const Entity& /*entity*/) { return nullptr; }
  static Value& write(Entity& /*entity*/) {
    static Value value;
    return value;
  }
};

template <class Parent, template <class> class PointerIn>
struct FindPath {
  using Type = GonePath<Parent>;
};

template <class Parent, template <class> class PointerIn>
  requires requires { typename PointerIn<typename Parent::Value>; }
struct FindPath<Parent, PointerIn> {
  using Type = MemberPath<Parent, PointerIn<typename Parent::Value>::value>;
};

template <class Path>
inline constexpr bool is_gone = false;
template <class Parent>
inline constexpr bool is_gone<GonePath<Parent>> = true;

/// Such an enum would be stored as numbers without a word.
template <class T>
concept EnumWithoutNames =
    std::is_enum_v<T> && !std::is_same_v<T, std::byte> &&
    std::is_base_of_v<BuiltInCodec, Codec<T>> && !requires { sizeof(EnumNames<T>); };

template <class T>
concept MapOfCells =
    EntryMap<T> && Encodable<typename T::key_type> && Encodable<typename T::mapped_type>;

template <class T>
concept MapWithoutNames = EntryMap<T> && (EnumWithoutNames<typename T::key_type> ||
                                          EnumWithoutNames<typename T::mapped_type>);

template <class Path, class Value = typename Path::Value>
inline constexpr Fault cell_fault =
    is_gone<Path>                                                         ? Fault::gone
    : Path::spreads && (!MapOfCells<Value> || Path::may_be_null)          ? Fault::no_codec
    : Path::stored && (EnumWithoutNames<Value> || MapWithoutNames<Value>) ? Fault::new_enum
                                                                          : Fault::none;

template <class Path>
inline constexpr Fault nested_fault = is_gone<Path> ? Fault::gone : Fault::none;

/// Counts one struct's columns as they are constructed, and keeps their first fault.
struct ColumnTally {
  using Report = void (*)();
  std::size_t columns = 0;
  bool faulty = false;  // Under its sanitizers, g++ cannot test `first` for null at compile time.
  Report first = nullptr;

  constexpr void note(Report report) {
    first = faulty ? first : report;
    faulty = true;
  }
};

/// The tally of a whole entity.
template <class Entity>
constexpr ColumnTally tally_of();

template <class Tag, Fault Found>
void report_column() {
  using Entity = typename Tag::hbdao_column::hbdao_path::Entity;
  if constexpr (tally_of<Entity>().first == &report_column<Tag, Found>) {
    Tag::template hbdao_refuse<Found != Fault::gone, true, Found != Fault::new_enum>();
  }
}

/// Whether the annotations give the member a codec, or leave it out, or cannot be read.
template <class Path>
constexpr bool is_provided_for();

template <class Tag>
void report_no_codec() {
  if constexpr (!is_provided_for<typename Tag::hbdao_column::hbdao_path>()) {
    Tag::template hbdao_refuse<true, false, true>();
  }
}

/// Asks each column's `hbdao_find` whether it is the member at `Index` of `Struct`.
template <class Struct, std::size_t Index>
struct MemberProbe {
  template <class Tag>
  static constexpr bool is =
      address_of_member<Struct, Index>.pointer ==
      __builtin_addressof(unbuilt<Struct>.member.*Tag::template hbdao_pointer<Struct>::value);
};

template <class Struct, class Columns, std::size_t Index>
concept HasColumnAt = requires { Columns::hbdao_find(MemberProbe<Struct, Index>{}); };

template <class Struct, class Columns, std::size_t... Index>
constexpr std::size_t first_without_column(std::index_sequence<Index...> /*members*/) {
  std::size_t leading = 0;
  static_cast<void>(((HasColumnAt<Struct, Columns, Index> && ++leading != 0) && ...));
  return leading;
}

template <MemberAddress>
inline constexpr bool has_column = false;

template <MemberAddress Member>
void refuse_new_member() {
  static_assert(has_column<Member>, "this member has no column: run hbdao-gen again");
}

template <class Columns, std::size_t Count>
void report_struct() {
  using Path = typename Columns::hbdao_path;
  using Struct = typename Path::Value;
  if constexpr (tally_of<typename Path::Entity>().first == &report_struct<Columns, Count>) {
    static_assert(is_reflectable<Struct>,
                  "this struct has a member or base that has no column: run hbdao-gen again");
    if constexpr (is_reflectable<Struct>) {
      constexpr std::size_t index =
          first_without_column<Struct, Columns>(std::make_index_sequence<Count + 1>{});
      refuse_new_member<address_of_member<Struct, index>>();
    }
  }
}

/// Counts the column that `Tag` describes, and passes on its parent.
template <class Tag, Fault Found>
constexpr model::Member& count_column(ColumnTally& tally, model::Member& parent) {
  ++tally.columns;
  if constexpr (Found == Fault::no_codec) {
    static_cast<void>(&report_no_codec<Tag>);
  } else if constexpr (Found != Fault::none) {
    tally.note(&report_column<Tag, Found>);
  }
  return parent;
}

/// Adds to the tally of a struct's `Count` columns whether the struct has other members.
template <class Columns, std::size_t Count>
constexpr ColumnTally close_tally(ColumnTally tally) {
  using Path = typename Columns::hbdao_path;
  using Struct = typename Path::Value;
  if constexpr (Path::spreads &&
                (!std::is_aggregate_v<Struct> || has_more_members_than<Struct, Count>)) {
    tally.note(&report_struct<Columns, Count>);
  }
  return tally;
}

template <class Nested>
constexpr std::size_t count_nested_columns() {
  model::Member parent;
  return Nested(parent, "").hbdao_tally.columns;
}

/// Passes a nested struct's first fault to the struct around it.
template <class Nested>
constexpr bool check_nested(const Nested& nested, ColumnTally& outer) {
  const ColumnTally inner = close_tally<Nested, count_nested_columns<Nested>()>(nested.hbdao_tally);
  if (inner.faulty) {
    outer.note(inner.first);
  }
  return true;
}

template <class Refuse, class E>
void report_enumerator() {
  Refuse{}(E{});
}

/// Becomes an `Enumerator`, without a name if the enum no longer has it.
template <class Find, class Refuse>
struct FoundEnumerator {
  constexpr FoundEnumerator(std::string_view text, Find /*find*/, Refuse /*refuse*/) : name(text) {}

  template <class E>
  constexpr operator Enumerator<E>() const {
    if constexpr (std::is_invocable_v<Find, E>) {
      return {Find{}(E{}), name};
    } else {
      static_cast<void>(&report_enumerator<Refuse, E>);
      return {};
    }
  }

  std::string_view name;
};

}  // namespace hbdao::detail
