#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace hbdao::command_line {

/// A map of numbers that moves to a temporary file once it outgrows its share of memory.
class SpillMap {
 public:
  struct Key {
    std::uint64_t high = 0;
    std::uint64_t low = 0;
    bool operator==(const Key&) const = default;
  };
  /// No two texts share a key, short of an attack on MD5.
  static Key key_of(std::string_view text);

  explicit SpillMap(std::size_t memory_bytes = std::size_t{48} << 20U);
  SpillMap(const SpillMap&) = delete;
  SpillMap& operator=(const SpillMap&) = delete;
  ~SpillMap();

  /// 0 if the key is absent.
  [[nodiscard]] std::uint64_t find(Key key) const;
  /// Gives the earlier value.
  std::uint64_t set(Key key, std::uint64_t value);

 private:
  class Slots;

  std::size_t memory_bytes_;
  std::unique_ptr<Slots> slots_;
  std::size_t size_ = 0;
};

}  // namespace hbdao::command_line
