#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/mapping/codec.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace hbdao {

/// A member that `increment` adds to on the server, without a read or a conflict.
/// It is written when its row is created; after that only increments change it.
struct Counter {
  constexpr Counter(std::int64_t initial = 0) : value(initial) {}
  constexpr operator std::int64_t() const { return value; }

  std::int64_t value;
};

/// HBase increments nothing but 8 big-endian bytes.
template <>
struct Codec<Counter> {
  static constexpr std::string_view name = model::counter_codec;

  static detail::ShortText encode(Counter counter) {
    return detail::ShortText(
        [counter](char* out, char* /*end*/) { return write_big_endian(out, counter.value); });
  }

  static std::optional<Counter> decode(std::string_view bytes) {
    return bytes.size() == 8 ? std::optional<Counter>(read_big_endian<std::int64_t>(bytes.data()))
                             : std::nullopt;
  }
};

}  // namespace hbdao
