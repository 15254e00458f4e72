#pragma once

#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace hbdao {

/// Spells bytes as the HBase shell does: printable ASCII as it is, the rest as `\xNN`.
inline std::string escape(std::string_view bytes) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~' && c != '\\' && c != '"') {
      text += c;
    } else {
      text += {'\\', 'x', hex[byte >> 4U], hex[byte & 15U]};
    }
  }
  return text;
}

/// `a == b`, without the call that would take longer than comparing two names does.
[[gnu::always_inline]] inline bool same_name(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  const auto ends_match = [&]<std::size_t Bytes> {
    return std::memcmp(a.data(), b.data(), Bytes) == 0 &&
           std::memcmp(a.data() + size - Bytes, b.data() + size - Bytes, Bytes) == 0;
  };
  if (size != b.size()) {
    return false;
  }
  return size < 2 || size > 16 ? a == b
         : size >= 8           ? ends_match.template operator()<8>()
         : size >= 4           ? ends_match.template operator()<4>()
                               : ends_match.template operator()<2>();
}

/// Writes `value` to the `sizeof(T)` bytes at `out`, and returns their end.
template <std::integral T>
char* write_big_endian(char* out, T value) {
  const auto bits = static_cast<std::uint64_t>(static_cast<std::make_unsigned_t<T>>(value));
#pragma GCC unroll 8
  for (std::size_t i = 0; i < sizeof(T); ++i) {
    out[i] = static_cast<char>(bits >> (8 * (sizeof(T) - 1 - i)));
  }
  return out + sizeof(T);
}

template <std::integral T>
void append_big_endian(std::string& out, T value) {
  out.resize(out.size() + sizeof(T));
  write_big_endian(out.data() + out.size() - sizeof(T), value);
}

/// Reads the `sizeof(T)` bytes at `in`.
template <std::integral T>
T read_big_endian(const char* in) {
  std::uint64_t bits = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < sizeof(T); ++i) {
    bits = (bits << 8U) | static_cast<unsigned char>(in[i]);
  }
  return static_cast<T>(bits);
}

/// Its length in 4 bytes, then `bytes`.
inline void append_sized(std::string& out, std::string_view bytes) {
  append_big_endian(out, static_cast<std::uint32_t>(bytes.size()));
  out += bytes;
}

/// None if `in` ends too soon.
inline std::optional<std::string_view> take_sized(std::string_view& in) {
  if (in.size() < 4 || read_big_endian<std::uint32_t>(in.data()) > in.size() - 4) {
    return std::nullopt;
  }
  const std::string_view bytes = in.substr(4, read_big_endian<std::uint32_t>(in.data()));
  in.remove_prefix(4 + bytes.size());
  return bytes;
}

/// None unless `text` is one number and nothing else.
template <class T = std::uint64_t>
std::optional<T> parse_decimal(std::string_view text) {
  T number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace hbdao
