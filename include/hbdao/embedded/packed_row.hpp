#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/embedded/byte_codec.hpp>
#include <hbdao/store/store.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

// All columns of a row as one string. docs/file-store.md gives the bytes, which must stay readable.
namespace hbdao::embedded {

/// As `a.compare(b)`. Names are short and differ early, so a call to `memcmp` would dominate.
inline int compare_names(std::string_view a, std::string_view b) {
  const std::size_t common = a.data() == b.data() ? 0 : std::min(a.size(), b.size());
  for (std::size_t i = 0; i < common; ++i) {
    if (a[i] != b[i]) {
      return static_cast<unsigned char>(a[i]) - static_cast<unsigned char>(b[i]);
    }
  }
  return static_cast<int>(a.size() > b.size()) - static_cast<int>(a.size() < b.size());
}

/// As `compare_names`, by family and then qualifier.
[[gnu::always_inline]] inline int compare_columns(const auto& a, const auto& b) {
  const int by_family = compare_names(a.family, b.family);
  return by_family != 0 ? by_family : compare_names(a.qualifier, b.qualifier);
}

struct Version {
  std::int64_t timestamp = 0;
  std::string_view value{};
};

inline Version read_version(ByteReader& in) {
  const auto timestamp = static_cast<std::int64_t>(in.varint());
  return {timestamp, in.string()};
}

inline void append_version(std::string& out, const Version& version) {
  append_varint(out, static_cast<std::uint64_t>(version.timestamp));
  append_string(out, version.value);
}

inline constexpr std::int64_t no_tombstone = -1;

/// All that a store knows of one column.
struct PackedColumn {
  std::string_view family{};
  std::string_view qualifier{};
  std::optional<std::string_view> value{};
  std::int64_t timestamp = 0;             ///< Of the value.
  std::int64_t tombstone = no_tombstone;  ///< Hides later puts up to this timestamp.
  std::string_view older{};  ///< The versions before `value`, newest first, for `read_version`.

  /// Shows `visit` each version, newest first.
  void for_each_version(const auto& visit) const {
    if (value) {
      visit(Version{timestamp, *value});
    }
    for (ByteReader in(older); in.remaining() != 0;) {
      visit(read_version(in));
    }
  }
};

/// The bits of the byte that starts a column.
inline constexpr unsigned has_family = 1;
inline constexpr unsigned has_value = 2;
inline constexpr unsigned has_tombstone = 4;
inline constexpr unsigned has_older = 8;

inline bool has_ttl(std::span<const FamilySpec> families) {
  return std::ranges::any_of(families, [](const FamilySpec& f) { return f.ttl.count() != 0; });
}

inline bool keeps_history(std::span<const FamilySpec> families) {
  return std::ranges::any_of(families, [](const FamilySpec& f) { return f.versions != 1; });
}

/// Which of a table's cells it still keeps at one moment. By default, all.
struct Retention {
  static constexpr std::int64_t any_timestamp = std::numeric_limits<std::int64_t>::min();

  std::span<const FamilySpec> families{};
  std::int64_t now = 0;

  [[nodiscard]] std::int64_t oldest_alive(std::string_view name) const {
    for (const FamilySpec& family : families) {
      if (family.ttl.count() != 0 && compare_names(family.name, name) == 0) {
        return now - std::chrono::milliseconds(family.ttl).count();
      }
    }
    return any_timestamp;
  }

  [[nodiscard]] std::int32_t versions(std::string_view name) const {
    for (const FamilySpec& family : families) {
      if (compare_names(family.name, name) == 0) {
        return family.versions;
      }
    }
    return all_versions;
  }
};

/// Walks a packed row. No bytes stand for a missing row.
/// It leaves out expired and surplus versions, and expired tombstones, which could hide only
/// expired puts.
class RowReader {
 public:
  explicit RowReader(std::optional<std::string_view> packed, Retention retention = {})
      : in_(packed.value_or("")), retention_(retention) {
    if (packed) {
      stamp_ = in_.fixed<std::int64_t>();
      columns_left_ = in_.fixed<std::uint32_t>();
      if (columns_left_ == 0 || columns_left_ > in_.remaining() || stamp_ < 0 ||
          stamp_ > latest_stamp) {
        in_.fail();
        columns_left_ = 0;
      }
    }
  }

  /// The latest timestamp that was written to the row; 0 for a missing row.
  [[nodiscard]] std::int64_t stamp() const { return stamp_; }
  [[nodiscard]] std::size_t columns_left() const { return columns_left_; }
  [[nodiscard]] bool damaged() const { return in_.failed(); }

  /// The next column, valid until the next call; null at the end, or at damage.
  [[gnu::always_inline]] const PackedColumn* next() {
    if (columns_left_ == 0) {
      return nullptr;
    }
    const unsigned tag = in_.fixed<std::uint8_t>();
    const bool in_order = read_name(tag);
    column_.value.reset();
    if ((tag & has_value) != 0) {
      column_.timestamp =
          static_cast<std::int64_t>(static_cast<std::uint64_t>(stamp_) - in_.varint());
      column_.value = in_.string();
      if (column_.timestamp < oldest_alive_) {
        column_.value.reset();
      }
    }
    column_.tombstone = no_tombstone;
    if ((tag & has_tombstone) != 0) {
      const auto tombstone = in_.fixed<std::int64_t>();
      column_.tombstone = tombstone < oldest_alive_ ? no_tombstone : tombstone;
    }
    column_.older = {};
    if (tag >= has_older) [[unlikely]] {
      read_older(tag);
    }
    const bool trailing_bytes = --columns_left_ == 0 && in_.remaining() != 0;
    if (!in_order || tag < has_value || trailing_bytes || in_.failed()) [[unlikely]] {
      in_.fail();
      columns_left_ = 0;
      return nullptr;
    }
    return &column_;
  }

 private:
  // Leaves room to count on from any stamp that is accepted.
  static constexpr std::int64_t latest_stamp = max_put_timestamp + max_put_timestamp / 2;

  /// False unless the name sorts after the previous column's.
  [[gnu::always_inline]] bool read_name(unsigned tag) {
    if ((tag & has_family) != 0) {
      const std::string_view previous = std::exchange(column_.family, in_.string());
      column_.qualifier = in_.string();
      oldest_alive_ = retention_.oldest_alive(column_.family);
      return compare_names(previous, column_.family) < 0;
    }
    const std::string_view previous = std::exchange(column_.qualifier, in_.string());
    return !column_.family.empty() && compare_names(previous, column_.qualifier) < 0;
  }

  [[gnu::noinline]] void read_older(unsigned tag) {
    const std::string_view bytes = in_.string();
    bool sound = tag < 2 * has_older && (tag & has_value) != 0 && !bytes.empty();
    std::int64_t room = retention_.versions(column_.family) - 1;
    std::int64_t newer = column_.timestamp;
    for (ByteReader older(bytes); sound && older.remaining() != 0; --room) {
      const std::int64_t timestamp = read_version(older).timestamp;
      sound = !older.failed() && timestamp >= 0 && timestamp < std::exchange(newer, timestamp);
      if (room > 0 && timestamp >= oldest_alive_) {
        column_.older = bytes.substr(0, bytes.size() - older.remaining());
      }
    }
    if (!sound) {
      in_.fail();
    }
  }

  ByteReader in_;
  Retention retention_;
  std::int64_t oldest_alive_ = Retention::any_timestamp;
  std::int64_t stamp_ = 0;
  std::uint32_t columns_left_ = 0;
  PackedColumn column_;
};

/// Packs one row after another.
class RowPacker {
 public:
  void start(std::int64_t stamp) {
    stamp_ = stamp;
    columns_ = 0;
    family_ = {};
    size_ = sizeof(stamp_) + sizeof(columns_);
  }

  /// Columns must come in order. Leaves out one that holds nothing.
  [[gnu::always_inline]] void add(const PackedColumn& column) {
    const bool deleted = column.tombstone != no_tombstone;
    if (!column.value && !deleted) {
      return;
    }
    const std::string_view value = column.value.value_or("");
    const std::size_t most = size_ + column.family.size() + column.qualifier.size() + value.size() +
                             column.older.size() + 6 * max_varint_bytes;
    if (most > buffer_.size()) [[unlikely]] {
      buffer_.resize(std::max({most, 2 * buffer_.size(), std::size_t{512}}));
    }
    const bool new_family = compare_names(column.family, family_) != 0;
    family_ = column.family;
    char* out = buffer_.data() + size_;
    *out++ =
        static_cast<char>((new_family ? has_family : 0U) | (column.value ? has_value : 0U) |
                          (deleted ? has_tombstone : 0U) | (column.older.empty() ? 0U : has_older));
    if (new_family) {
      out = write_string(out, column.family);
    }
    out = write_string(out, column.qualifier);
    if (column.value) {
      out = write_varint(
          out, static_cast<std::uint64_t>(stamp_) - static_cast<std::uint64_t>(column.timestamp));
      out = write_string(out, value);
    }
    if (deleted) {
      out = write_big_endian(out, column.tombstone);
    }
    if (!column.older.empty()) {
      out = write_string(out, column.older);
    }
    size_ = static_cast<std::size_t>(out - buffer_.data());
    ++columns_;
  }

  /// Packs what `row` still shows, as `finish` gives it. Check `row` for damage afterwards.
  std::optional<std::string_view> repack(RowReader& row) {
    start(row.stamp());
    while (const PackedColumn* column = row.next()) {
      add(*column);
    }
    return finish();
  }

  /// The row, valid until the next `start`; none if it has no column.
  std::optional<std::string_view> finish() {
    if (columns_ == 0) {
      return std::nullopt;
    }
    write_big_endian(write_big_endian(buffer_.data(), stamp_), columns_);
    return std::string_view(buffer_.data(), size_);
  }

 private:
  std::string buffer_;
  std::size_t size_ = 0;
  std::int64_t stamp_ = 0;
  std::uint32_t columns_ = 0;
  std::string_view family_;
};

}  // namespace hbdao::embedded
