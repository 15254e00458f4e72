#pragma once

#include <hbdao/mapping/column.hpp>
#include <hbdao/mapping/value_type.hpp>
#include <hbdao/model/entity.hpp>

#include <array>
#include <chrono>
#include <string_view>

namespace hbdao {

/// One part of a row key or an index, over the members at `Paths`.
template <model::PartForm Form, class... Paths>
struct KeyPart {
  model::PartOptions spec;
  std::array<const model::Member*, sizeof...(Paths)> members;

  void tell(model::Annotations& listener) const { listener.part(spec, members); }
};

/// A member in descending order, in a key, an index or `order_by`.
template <class Path>
struct Descending {
  model::Member member;
};

template <class Path>
constexpr Descending<Path> desc(const Column<Path>& column) {
  return {column.hbdao_member};
}

template <model::PartForm Form, class... Paths>
KeyPart<Form, Paths...> desc(KeyPart<Form, Paths...> part) {
  using enum model::PartForm;
  static_assert(Form == serial || Form == big_endian || Form == fixed || Form == custom,
                "desc needs a part that keeps its order: a member, serial, big_endian, fixed or "
                "part<Codec>");
  part.spec.descending = true;
  return part;
}

namespace detail {

template <model::PartForm Form, class... Paths>
KeyPart<Form, Paths...> make_part(int size, const Column<Paths>&... columns) {
  return {{.form = Form, .size = size}, {&columns.hbdao_member...}};
}

template <class Path, model::Kind... Kinds>
inline constexpr bool has_kind = ((kind_of<typename Path::Value> == Kinds) || ...);

template <class Path, class C>
inline constexpr model::PartCodec part_codec{codec_name<C>(), C::width, C::ordered,
                                             encode_erased<typename Path::Value, C>,
                                             decode_erased<typename Path::Value, C>};

template <class Path>
auto to_part(const Column<Path>& column) {
  return make_part<model::PartForm::plain>(0, column);
}

template <class Path>
auto to_part(const Descending<Path>& descending) {
  return KeyPart<model::PartForm::plain, Path>{{.descending = true}, {&descending.member}};
}

template <model::PartForm Form, class... Paths>
auto to_part(const KeyPart<Form, Paths...>& part) {
  return part;
}

}  // namespace detail

namespace annotations {

using hbdao::desc;

/// `prefix`, the date at `utc_offset` as yyyymmdd, and a number of `width` digits that `add`
/// draws, starting at 1 each day.
template <class Path>
auto serial(const Column<Path>& id, std::string_view prefix, int width,
            std::chrono::minutes utc_offset = {}) {
  static_assert(detail::has_kind<Path, model::Kind::text>, "serial needs a std::string member");
  auto part = detail::make_part<model::PartForm::serial>(width, id);
  part.spec.prefix = prefix;
  part.spec.utc_offset = utc_offset;
  return part;
}

/// The first `digits` lower-case hex digits of the MD5 of the members' text.
template <class... Paths>
auto md5_hex(int digits, const Column<Paths>&... members) {
  return detail::make_part<model::PartForm::md5_hex>(digits, members...);
}

/// The first `bytes` bytes of the MD5 of the members' text.
template <class... Paths>
auto md5_raw(int bytes, const Column<Paths>&... members) {
  return detail::make_part<model::PartForm::md5_raw>(bytes, members...);
}

/// A bucket number below `buckets`, from the MD5 of the members' text.
template <class... Paths>
auto salt(int buckets, const Column<Paths>&... members) {
  return detail::make_part<model::PartForm::salt>(buckets, members...);
}

/// Two digits: the day of the month, in UTC.
template <class Path>
auto day_of_month(const Column<Path>& member) {
  static_assert(detail::has_kind<Path, model::Kind::time, model::Kind::date>,
                "day_of_month needs a time or date member");
  return detail::make_part<model::PartForm::day_of_month>(0, member);
}

/// The bytes of a string, or the padded digits of an integer, last first.
template <class Path>
auto reversed(const Column<Path>& member) {
  static_assert(detail::has_kind<Path, model::Kind::text, model::Kind::integer>,
                "reversed needs a std::string or integer member");
  return detail::make_part<model::PartForm::reversed>(0, member);
}

/// An integer, or a time's ticks, in as few digits as it needs.
template <class Path>
auto unpadded(const Column<Path>& member) {
  using enum model::Kind;
  static_assert(detail::has_kind<Path, integer, enumeration, time, date>,
                "unpadded needs an integer, enum, time or date member");
  return detail::make_part<model::PartForm::unpadded>(0, member);
}

/// An integer, or a time's ticks, as Java's `Bytes.toBytes` writes it.
template <class Path>
auto big_endian(const Column<Path>& member) {
  using enum model::Kind;
  static_assert(detail::has_kind<Path, integer, enumeration, time>,
                "big_endian needs an integer, enum or time member");
  return detail::make_part<model::PartForm::big_endian>(0, member);
}

/// A number padded in front with zeros, or a string padded behind with zero bytes.
template <class Path>
auto fixed(const Column<Path>& member, int width) {
  using enum model::Kind;
  static_assert(detail::has_kind<Path, text, integer, enumeration, time, date>,
                "fixed needs a std::string, integer, enum, time or date member");
  return detail::make_part<model::PartForm::fixed>(width, member);
}

/// A string's bytes with nothing after them. Only parts of fixed width may follow.
template <class Path>
auto raw(const Column<Path>& member) {
  static_assert(detail::has_kind<Path, model::Kind::text>, "raw needs a std::string member");
  return detail::make_part<model::PartForm::raw>(0, member);
}

/// Your own bytes. `C` is like a `Codec`, with `static constexpr std::size_t width`, and
/// `static constexpr bool ordered` to say whether the bytes sort as the values do.
template <class C, class Path>
auto part(const Column<Path>& member) {
  auto custom = detail::make_part<model::PartForm::custom>(static_cast<int>(C::width), member);
  custom.spec.codec = &detail::part_codec<Path, C>;
  return custom;
}

}  // namespace annotations
}  // namespace hbdao
