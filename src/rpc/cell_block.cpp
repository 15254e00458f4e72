#include "rpc/cell_block.hpp"

#include <hbdao/core/bytes.hpp>

#include <algorithm>
#include <cstdint>

namespace hbdao::rpc {
namespace {

// int32 length of the rest, int32 key length, int32 value length, key, value. The key is:
// int16 row length, row, int8 family length, family, qualifier, int64 timestamp, int8 type.
constexpr std::size_t lengths_bytes = 12;
constexpr std::size_t key_tail_bytes = 9;
constexpr std::size_t fixed_key_bytes = 3 + key_tail_bytes;
constexpr std::size_t smallest_cell = lengths_bytes + fixed_key_bytes;

constexpr char type_put = 4;
constexpr char type_delete_all_versions = 12;

std::size_t key_size(std::string_view row, const Change& change) {
  return fixed_key_bytes + row.size() + change.family.size() + change.qualifier.size();
}

char* write_bytes(char* out, std::string_view bytes) { return std::ranges::copy(bytes, out).out; }

/// The size of the block's first cell, or 0 if it is cut short.
std::size_t first_cell_size(std::string_view block) {
  if (block.size() < smallest_cell) {
    return 0;
  }
  const std::size_t size = std::size_t{4} + read_big_endian<std::uint32_t>(block.data());
  return size >= smallest_cell && size <= block.size() ? size : 0;
}

bool take_cell(std::string_view& block, std::string_view& row, Cell& cell) {
  const std::size_t size = first_cell_size(block);
  if (size == 0) {
    return false;
  }
  const std::size_t key_bytes = read_big_endian<std::uint32_t>(block.data() + 4);
  const std::size_t value_bytes = read_big_endian<std::uint32_t>(block.data() + 8);
  const char* key = block.data() + lengths_bytes;
  const std::size_t row_bytes = read_big_endian<std::uint16_t>(key);
  if (lengths_bytes + key_bytes + value_bytes > size || fixed_key_bytes + row_bytes > key_bytes) {
    return false;
  }
  const std::size_t column_bytes = key_bytes - fixed_key_bytes - row_bytes;
  const std::size_t family_bytes = read_big_endian<std::uint8_t>(key + 2 + row_bytes);
  if (family_bytes > column_bytes || key[key_bytes - 1] != type_put) {
    return false;
  }
  const char* family = key + 3 + row_bytes;
  row = {key + 2, row_bytes};
  cell = {{family, family_bytes},
          {family + family_bytes, column_bytes - family_bytes},
          {key + key_bytes, value_bytes},
          read_big_endian<std::int64_t>(key + key_bytes - key_tail_bytes)};
  block.remove_prefix(size);
  return true;
}

}  // namespace

std::size_t cell_size(std::string_view row, const Change& change) {
  return lengths_bytes + key_size(row, change) + change.value.value_or("").size();
}

char* write_cell(char* out, std::string_view row, const Change& change) {
  const std::string_view value = change.value.value_or("");
  out = write_big_endian(out, static_cast<std::uint32_t>(cell_size(row, change) - 4));
  out = write_big_endian(out, static_cast<std::uint32_t>(key_size(row, change)));
  out = write_big_endian(out, static_cast<std::uint32_t>(value.size()));
  out = write_big_endian(out, static_cast<std::uint16_t>(row.size()));
  out = write_bytes(out, row);
  out = write_big_endian(out, static_cast<std::uint8_t>(change.family.size()));
  out = write_bytes(out, change.family);
  out = write_bytes(out, change.qualifier);
  out = write_big_endian(out, change.timestamp);
  out = write_big_endian(out, change.value ? type_put : type_delete_all_versions);
  return write_bytes(out, value);
}

std::optional<std::string_view> take_cells(std::string_view& block, std::size_t count) {
  const std::string_view whole = block;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t size = first_cell_size(block);
    if (size == 0) {
      return std::nullopt;
    }
    block.remove_prefix(size);
  }
  return whole.substr(0, whole.size() - block.size());
}

bool take_row(std::string_view& block, std::size_t count, Row& row) {
  if (count > block.size() / smallest_cell) {
    return false;
  }
  row.key = {};
  row.cells.resize(count);
  return std::ranges::all_of(row.cells,
                             [&](Cell& cell) { return take_cell(block, row.key, cell); });
}

}  // namespace hbdao::rpc
