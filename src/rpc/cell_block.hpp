#pragma once

#include <hbdao/store/mutation.hpp>
#include <hbdao/store/row.hpp>

#include <cstddef>
#include <optional>
#include <string_view>

// Cells as HBase's KeyValueCodec lays them out, one after another.
namespace hbdao::rpc {

/// A family's length is stored in one signed byte.

std::size_t cell_size(std::string_view row, const Change& change);

/// Writes `cell_size(row, change)` bytes at `out`, and returns their end.
char* write_cell(char* out, std::string_view row, const Change& change);

/// Cuts `count` cells off the front of `block`, unread. None if the block is too short.
std::optional<std::string_view> take_cells(std::string_view& block, std::size_t count);

/// Cuts `count` cells off the front of `block`, and sets the key and cells of `row` to views of
/// them. False if they are malformed.
[[nodiscard]] bool take_row(std::string_view& block, std::size_t count, Row& row);

}  // namespace hbdao::rpc
