#pragma once

#include <atomic>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

namespace hbdao::engine {

/// The random numbers of one engine. Safe to call concurrently.
class Tokens {
 public:
  Tokens() : Tokens(fresh_seed()) {}
  explicit Tokens(std::uint64_t seed) : identity_(seed), state_(seed) {}

  /// Tells this engine from every other.
  [[nodiscard]] std::uint64_t identity() const { return identity_; }

  /// SplitMix64: no repeat within one engine, and unrelated between engines.
  std::uint64_t next_number() {
    std::uint64_t bits = state_.fetch_add(0x9E3779B97F4A7C15U, std::memory_order_relaxed);
    bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27U) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31U;
  }

  /// Names one attempt to write: 64 bits as 11 characters, of which the first is a capital.
  std::string next() {
    constexpr std::string_view alphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    std::uint64_t bits = next_number();
    std::string token(11, ' ');
    for (auto c = token.rbegin(); c != token.rend(); ++c, bits >>= 6U) {
      *c = alphabet[bits & 63U];
    }
    return token;
  }

 private:
  static std::uint64_t fresh_seed() {
    std::random_device entropy;
    return std::uniform_int_distribution<std::uint64_t>()(entropy);
  }

  std::uint64_t identity_;
  std::atomic<std::uint64_t> state_;
};

}  // namespace hbdao::engine
