#pragma once

#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/store/row.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

namespace hbdao::engine {

/// Names each attempt to write: 64 random bits as 11 characters.
class Tokens {
 public:
  Tokens() {
    std::random_device entropy;
    state_ = identity_ = std::uniform_int_distribution<std::uint64_t>()(entropy);
  }

  /// Tells this engine from every other.
  [[nodiscard]] std::uint64_t identity() const { return identity_; }

  std::string next() {
    // SplitMix64: no repeat within one engine, and unrelated between engines.
    std::uint64_t bits = state_.fetch_add(0x9E3779B97F4A7C15U, std::memory_order_relaxed);
    bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27U) * 0x94D049BB133111EBU;
    bits ^= bits >> 31U;
    constexpr std::string_view alphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    std::string token(11, ' ');
    for (char& c : token) {
      c = alphabet[bits & 63U];
      bits >>= 6U;
    }
    return token;
  }

 private:
  std::uint64_t identity_;
  std::atomic<std::uint64_t> state_;
};

/// A view of the hidden cell: the last write's token, then ` name=token` for each index entry.
/// A blank marker, `?token`, reserves a row without making it exist.
class Marker {
 public:
  static constexpr char blank_sign = '?';

  explicit Marker(std::string_view text) : text_(text) {}
  Marker(const Schema& schema, const Row& row) {
    const Cell* cell = row.find(schema.marker.family, schema.marker.qualifier);
    text_ = cell != nullptr ? cell->value : "";
  }

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] bool absent() const { return text_.empty(); }
  [[nodiscard]] bool blank() const { return text_.starts_with(blank_sign); }
  [[nodiscard]] bool mentions(std::string_view token) const {
    return text_.find(token) != std::string_view::npos;
  }

  /// Calls `visit(name, token)` for each entry listed.
  void for_each_entry(const auto& visit) const {
    for (auto at = text_.find(' '); at != std::string_view::npos;) {
      const auto end = text_.find(' ', at + 1);
      const std::string_view item = text_.substr(at + 1, end - at - 1);
      if (const auto equals = item.find('='); equals != std::string_view::npos) {
        visit(item.substr(0, equals), item.substr(equals + 1));
      }
      at = end;
    }
  }

  /// Empty if the index is not listed.
  [[nodiscard]] std::string_view entry_token(std::string_view index) const {
    std::string_view found;
    for_each_entry([&](std::string_view name, std::string_view token) {
      found = name == index ? token : found;
    });
    return found;
  }

  static void list_entry(std::string& marker, std::string_view index, std::string_view token) {
    marker.append(" ").append(index).append("=").append(token);
  }

 private:
  std::string_view text_;
};

/// Whether the row holds an entity: any cell in its families but a blank marker.
inline bool holds_entity(const Schema& schema, const Row& row) {
  return std::ranges::any_of(row.cells, [&schema](const Cell& cell) {
    const bool blank = cell.qualifier == schema.marker.qualifier &&
                       cell.family == schema.marker.family && Marker(cell.value).blank();
    return !blank && std::ranges::find(schema.families, cell.family) != schema.families.end();
  });
}

}  // namespace hbdao::engine
