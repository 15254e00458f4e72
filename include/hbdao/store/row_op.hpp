#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/store/mutation.hpp>
#include <hbdao/store/row.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace hbdao {

/// Reads the newest version of each column in `families`, or in all families if there are none.
struct Get {
  std::span<const std::string> families{};
};

/// Adds to an 8-byte big-endian cell. A missing cell counts as 0; another width is `bad_cell`.
struct Increment {
  std::string_view family;
  std::string_view qualifier;
  std::int64_t amount = 0;
};

/// A request on one row, and the place for its outcome.
struct RowOp {
  std::string_view table;  ///< `name`, or `namespace:name`.
  std::string_view row;
  std::variant<Get, Mutation, Increment> request;

  std::optional<Error> error{};
  Row found{};             ///< After a `Get`.
  bool applied = false;    ///< After a `Mutation`: false if its guard did not pass.
  std::int64_t total = 0;  ///< After an `Increment`.
};

/// HBase allows 32,767 bytes, but a region lookup adds the table's name to the key.
inline constexpr std::size_t max_row_key_bytes = 32'000;
/// HBase's default limit on value + row key + family + qualifier + 24.
inline constexpr std::size_t max_cell_bytes = std::size_t{10} << 20U;
/// Half of HBase's default limit on a request.
inline constexpr std::size_t max_mutation_bytes = std::size_t{128} << 20U;

inline Result<void> check_row_key(std::string_view table, std::string_view row) {
  if (row.empty()) {
    return Error(Errc::invalid_argument, "row key is empty").with("table", table);
  }
  if (row.size() > max_row_key_bytes) {
    return Error(Errc::invalid_argument, "row key is too long")
        .with("table", table)
        .with("bytes", row.size())
        .with("limit", max_row_key_bytes);
  }
  return {};
}

/// Refuses what HBase would refuse obscurely, or along with its neighbours in a batch.
/// Every store calls it before it applies or sends an operation.
inline Result<void> check_limits(const RowOp& op) {
  auto key = check_row_key(op.table, op.row);
  const auto* mutation = std::get_if<Mutation>(&op.request);
  if (!key || mutation == nullptr) {
    return key;
  }
  const auto refuse = [&op](std::string_view why) {
    return Error(Errc::invalid_argument, why).with("table", op.table).with("row", op.row);
  };
  if (mutation->empty()) {
    return refuse("mutation changes no column");
  }
  std::size_t total = 0;
  for (std::size_t i = 0; i < mutation->size(); ++i) {
    const Change change = (*mutation)[i];
    const std::size_t bytes = change.value.value_or("").size() + op.row.size() +
                              change.family.size() + change.qualifier.size() + 24;
    if (bytes > max_cell_bytes) {
      return refuse("cell is too large")
          .with("column", std::string(change.family).append(":").append(change.qualifier))
          .with("bytes", bytes)
          .with("limit", max_cell_bytes);
    }
    total += bytes;
  }
  if (total > max_mutation_bytes) {
    return refuse("row is too large").with("bytes", total).with("limit", max_mutation_bytes);
  }
  return {};
}

}  // namespace hbdao
