#pragma once

#include <hbdao/core/bytes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

// All columns of a row as one string. docs/file-store.md gives the bytes, which must stay readable.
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
  T fixed() {
    const std::string_view bytes = take(sizeof(T));
    return bytes.empty() ? T{} : read_big_endian<T>(bytes.data());
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = fixed<std::uint8_t>();
      value |= (byte & 0x7FU) << shift;
      if (byte < 0x80U) {
        return value;
      }
    }
    fail();
    return 0;
  }

  std::string_view string() { return take(varint()); }

 private:
  std::string_view take(std::uint64_t size) {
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

/// Writes what `ByteReader` reads, into a buffer that it reuses.
class ByteWriter {
 public:
  [[nodiscard]] std::string_view bytes() const { return {buffer_.data(), size_}; }
  void clear() { size_ = 0; }

  template <class T>
  void fixed(T value) {
    write_big_endian(extend(sizeof(T)), value);
  }

  template <class T>
  void overwrite(std::size_t offset, T value) {
    write_big_endian(buffer_.data() + offset, value);
  }

  void varint(std::uint64_t value) {
    for (; value >= 0x80U; value >>= 7U) {
      fixed(static_cast<std::uint8_t>(value | 0x80U));
    }
    fixed(static_cast<std::uint8_t>(value));
  }

  void string(std::string_view text) {
    varint(text.size());
    std::copy(text.begin(), text.end(), extend(text.size()));
  }

 private:
  char* extend(std::size_t bytes) {
    size_ += bytes;
    if (size_ > buffer_.size()) [[unlikely]] {
      buffer_.resize(std::max({size_, 2 * buffer_.size(), std::size_t{512}}));
    }
    return buffer_.data() + size_ - bytes;
  }

  std::string buffer_;
  std::size_t size_ = 0;
};

/// All that a store knows of one column.
struct PackedColumn {
  std::string_view family{};
  std::string_view qualifier{};
  std::optional<std::string_view> value{};
  std::int64_t timestamp = 0;               ///< Of the value.
  std::optional<std::int64_t> tombstone{};  ///< Hides later puts up to this timestamp.
};

/// The bits of the byte that starts a column.
inline constexpr unsigned has_family = 1;
inline constexpr unsigned has_value = 2;
inline constexpr unsigned has_tombstone = 4;

/// Walks a packed row. No bytes stand for a missing row.
class RowReader {
 public:
  explicit RowReader(std::optional<std::string_view> packed) : in_(packed.value_or("")) {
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

  /// The timestamp of the row's last write; 0 for a missing row.
  [[nodiscard]] std::int64_t stamp() const { return stamp_; }
  [[nodiscard]] std::size_t columns_left() const { return columns_left_; }
  [[nodiscard]] bool damaged() const { return in_.failed(); }

  /// The next column, valid until the next call; null at the end, or at damage.
  const PackedColumn* next() {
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
    }
    column_.tombstone.reset();
    if ((tag & has_tombstone) != 0) {
      column_.tombstone = in_.fixed<std::int64_t>();
    }
    const bool known_tag = tag >= has_value && tag <= (has_family | has_value | has_tombstone);
    const bool trailing_bytes = --columns_left_ == 0 && in_.remaining() != 0;
    if (!in_order || !known_tag || trailing_bytes || in_.failed()) [[unlikely]] {
      in_.fail();
      columns_left_ = 0;
      return nullptr;
    }
    return &column_;
  }

 private:
  // Leaves room to count on from any stamp that is accepted.
  static constexpr std::int64_t latest_stamp = std::int64_t{1} << 62U;

  /// False unless the name sorts after the previous column's.
  bool read_name(unsigned tag) {
    if ((tag & has_family) != 0) {
      const std::string_view previous = std::exchange(column_.family, in_.string());
      column_.qualifier = in_.string();
      return previous < column_.family;
    }
    const std::string_view previous = std::exchange(column_.qualifier, in_.string());
    return !column_.family.empty() && previous < column_.qualifier;
  }

  ByteReader in_;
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
    out_.clear();
    out_.fixed(stamp);
    out_.fixed(columns_);
  }

  /// Columns must come in order. Leaves out one that holds nothing.
  void add(const PackedColumn& column) {
    if (!column.value && !column.tombstone) {
      return;
    }
    const bool new_family = column.family != family_;
    out_.fixed(static_cast<std::uint8_t>((new_family ? has_family : 0U) |
                                         (column.value ? has_value : 0U) |
                                         (column.tombstone ? has_tombstone : 0U)));
    if (new_family) {
      family_ = column.family;
      out_.string(family_);
    }
    out_.string(column.qualifier);
    if (column.value) {
      out_.varint(static_cast<std::uint64_t>(stamp_ - column.timestamp));
      out_.string(*column.value);
    }
    if (column.tombstone) {
      out_.fixed(*column.tombstone);
    }
    ++columns_;
  }

  /// The row, valid until the next `start`; none if it has no column.
  std::optional<std::string_view> finish() {
    out_.overwrite(sizeof(stamp_), columns_);
    return columns_ == 0 ? std::nullopt : std::optional(out_.bytes());
  }

 private:
  ByteWriter out_;
  std::int64_t stamp_ = 0;
  std::uint32_t columns_ = 0;
  std::string_view family_;
};

}  // namespace hbdao::embedded
