#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/engine/md5.hpp>
#include <hbdao/engine/query/bound_query.hpp>
#include <hbdao/engine/query/cursor.hpp>
#include <hbdao/engine/query/position.hpp>

#include <boost/algorithm/hex.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hbdao::engine {

namespace detail {

inline void append_identity(const Test& test, std::string& out) {
  out += static_cast<char>(test.op);
  append_sized(out, test.field != nullptr ? test.field->path : "");
  append_big_endian(out, static_cast<std::uint32_t>(test.operands.size() + test.children.size()));
  for (const Value& operand : test.operands) {
    out += static_cast<char>(operand.index());
    if (const auto* text = std::get_if<std::string>(&operand)) {
      append_sized(out, *text);
    } else if (const auto* real = std::get_if<double>(&operand)) {
      append_big_endian(out, std::bit_cast<std::uint64_t>(*real));
    } else if (const auto* number = std::get_if<Integer>(&operand)) {
      append_big_endian(out, static_cast<std::uint64_t>(*number >> 64));
      append_big_endian(out, static_cast<std::uint64_t>(*number));
    }
  }
  for (const Test& child : test.children) {
    append_identity(child, out);
  }
}

}  // namespace detail

/// The same, in any process, for queries that give the same rows in the same order.
inline std::uint64_t fingerprint(const Schema& schema, const BoundQuery& query) {
  std::string identity;
  append_sized(identity, schema.table);
  append_sized(identity, query.spec.index.value_or(""));
  append_big_endian<std::uint64_t>(identity, query.spec.limit.value_or(unlimited));
  const model::Partition partition = query.spec.partition.value_or(model::Partition{0, 1});
  append_big_endian<std::uint64_t>(identity, partition.index);
  append_big_endian<std::uint64_t>(identity, partition.count);
  detail::append_identity(query.where, identity);
  if (query.past) {
    append_big_endian(identity, query.past->range().begin);
    append_big_endian(identity, query.past->range().end);
  }
  for (const Order& term : query.order) {
    append_sized(identity, (term.descending ? "-" : "+") + term.field->path);
  }
  return read_big_endian<std::uint64_t>(md5(identity).data());
}

/// Where a page begins. It is checked against damage, but neither secret nor signed.
struct PageToken {
  std::uint64_t query = 0;
  std::string index{};     ///< Later pages take the same route, or ties could change places.
  std::size_t offset = 0;  ///< Rows before the gap; used only to honour a limit.
  Start start{};

  [[nodiscard]] std::string encode() const {
    std::string bytes(1, static_cast<char>(version | (start.backward ? backward : 0) |
                                           (start.gap->after ? after : 0)));
    append_big_endian(bytes, query);
    append_big_endian<std::uint64_t>(bytes, offset);
    append_sized(bytes, index);
    bytes += start.gap->position;
    return boost::algorithm::hex_lower(bytes + checksum(bytes));
  }

  static Result<PageToken> decode(std::string_view text, std::uint64_t query) {
    if (text.size() % 2 != 0 || text.size() < 2 * (header_size + checksum_size) ||
        text.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
      return damaged_token();
    }
    const std::string bytes = boost::algorithm::unhex(std::string(text));
    const std::string_view body = std::string_view(bytes).substr(0, bytes.size() - checksum_size);
    std::string_view rest = body.substr(header_size);
    const auto index = take_sized(rest);
    if (!bytes.ends_with(checksum(body)) || !index || (bytes[0] & ~(backward | after)) != version) {
      return damaged_token();
    }
    if (read_big_endian<std::uint64_t>(&bytes[1]) != query) {
      return Error(Errc::bad_token, "page token belongs to another query")
          .with_hint("keep the table, condition and its values, order, index, limit and partition");
    }
    return PageToken{query,
                     std::string(*index),
                     read_big_endian<std::uint64_t>(&bytes[9]),
                     {Gap{std::string(rest), (bytes[0] & after) != 0}, (bytes[0] & backward) != 0}};
  }

 private:
  static constexpr int version = 0x10;
  static constexpr int backward = 1;
  static constexpr int after = 2;
  static constexpr std::size_t header_size = 17;
  static constexpr std::size_t checksum_size = 4;

  static std::string checksum(std::string_view body) { return md5(body).substr(0, checksum_size); }
};

}  // namespace hbdao::engine
