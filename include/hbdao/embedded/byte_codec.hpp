#pragma once

#include <hbdao/core/bytes.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hbdao::embedded {

/// Reads numbers and strings off the front of untrusted bytes. After a failure it gives zeros.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] std::size_t remaining() const { return rest_.size(); }

  void fail() {
    failed_ = true;
    rest_ = {};
  }

  template <class T>
  [[gnu::always_inline]] T fixed() {
    const std::string_view bytes = take(sizeof(T));
    return bytes.empty() ? T{} : read_big_endian<T>(bytes.data());
  }

  [[gnu::always_inline]] std::uint64_t varint() {
    std::uint64_t byte = fixed<std::uint8_t>();
    std::uint64_t value = byte & 0x7FU;
    for (unsigned shift = 7; byte >= 0x80U; shift += 7) [[unlikely]] {
      if (shift >= 64) {
        fail();
        return 0;
      }
      byte = fixed<std::uint8_t>();
      value |= (byte & 0x7FU) << shift;
    }
    return value;
  }

  [[gnu::always_inline]] std::string_view string() { return take(varint()); }

 private:
  [[gnu::always_inline]] std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) [[unlikely]] {
      fail();
      return {};
    }
    const std::string_view bytes(rest_.data(), size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::string_view rest_;
  bool failed_ = false;
};

inline constexpr std::size_t max_varint_bytes = 10;

/// These write what `ByteReader` reads, and return the end of it.
inline char* write_varint(char* out, std::uint64_t value) {
  for (; value >= 0x80U; value >>= 7U) {
    *out++ = static_cast<char>(value | 0x80U);
  }
  *out++ = static_cast<char>(value);
  return out;
}

inline char* write_string(char* out, std::string_view text) {
  return std::copy(text.begin(), text.end(), write_varint(out, text.size()));
}

inline void append_varint(std::string& out, std::uint64_t value) {
  std::array<char, max_varint_bytes> digits{};
  out.append(digits.data(), write_varint(digits.data(), value));
}

inline void append_string(std::string& out, std::string_view text) {
  append_varint(out, text.size());
  out += text;
}

}  // namespace hbdao::embedded
