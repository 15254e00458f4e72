#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hbdao::engine {

/// RFC 1321, for spreading keys and checking tokens; not for security. Our own, because the
/// engine must work with nothing to link.
inline std::string md5(std::string_view message) {
  static const auto sines = [] {
    std::array<std::uint32_t, 64> table{};
    for (std::size_t i = 0; i < table.size(); ++i) {
      table[i] =
          static_cast<std::uint32_t>(std::abs(std::sin(static_cast<double>(i + 1))) * 0x1p32);
    }
    return table;
  }();
  static constexpr std::array shifts{7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};

  std::string padded((message.size() + 8) / 64 * 64 + 64, '\0');
  padded[message.copy(padded.data(), message.size())] = '\x80';
  for (std::size_t i = 0; i < 8; ++i) {
    padded[padded.size() - 8 + i] = static_cast<char>(std::uint64_t{message.size()} * 8 >> (8 * i));
  }

  std::array<std::uint32_t, 4> state{0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};
  for (std::size_t block = 0; block < padded.size(); block += 64) {
    std::array<std::uint32_t, 16> words{};
    for (std::size_t i = 0; i < 64; ++i) {
      words[i / 4] |= std::uint32_t{static_cast<unsigned char>(padded[block + i])} << (i % 4 * 8);
    }
    auto [a, b, c, d] = state;
#pragma GCC unroll 64
    for (std::size_t i = 0; i < 64; ++i) {
      const std::array mixes{(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
      const std::array picks{i, 5 * i + 1, 3 * i + 5, 7 * i};
      const std::uint32_t sum = a + mixes[i / 16] + sines[i] + words[picks[i / 16] % 16];
      a = d;
      d = c;
      c = b;
      b += std::rotl(sum, shifts[i / 16 * 4 + i % 4]);
    }
    state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d};
  }

  std::string digest(16, '\0');
  for (std::size_t i = 0; i < digest.size(); ++i) {
    digest[i] = static_cast<char>(state[i / 4] >> (i % 4 * 8));
  }
  return digest;
}

}  // namespace hbdao::engine
