#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/store/mutation.hpp>
#include <hbdao/store/row.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace hbdao {

/// Reads the newest versions of each column in `families`, or in all families if there are none.
struct Get {
  std::span<const std::string> families{};
  std::int32_t versions = 1;
  /// If there are any, just these columns are read. They must lie in `families`.
  std::span<const ColumnName> columns{};
};

/// Adds to an 8-byte big-endian cell. A missing cell counts as 0; another width is `bad_cell`.
struct Increment {
  std::string_view family;
  std::string_view qualifier;
  std::int64_t amount = 0;
  std::optional<Guard> guard{};  ///< When set, nothing is stored unless it passes.
  bool auxiliary = false;        ///< As `Mutation::auxiliary`.
};

/// A request on one row, and the place for its outcome.
struct RowOp {
  std::string_view table;  ///< `name`, or `namespace:name`.
  std::string_view row;
  std::variant<Get, Mutation, Increment> request;

  std::optional<Error> error{};
  Row found{};             ///< After a `Get`.
  bool applied = false;    ///< After a write: false if its guard did not pass.
  std::int64_t total = 0;  ///< After an `Increment` that was applied.
  /// After a mutation whose guard did not pass: a gateway may have sent it twice, and the first
  /// copy may have passed. `found` then has the versions of the guard's column that are left,
  /// newest first.
  bool maybe_repeated = false;

  void clear_outcome() {
    error.reset();
    found = {};
    applied = maybe_repeated = false;
  }
};

/// The guard of a mutation or increment; null if there is none.
inline const Guard* guard_of(const RowOp& op) {
  if (const auto* mutation = std::get_if<Mutation>(&op.request)) {
    return mutation->guard ? &*mutation->guard : nullptr;
  }
  const auto* increment = std::get_if<Increment>(&op.request);
  return increment != nullptr && increment->guard ? &*increment->guard : nullptr;
}

/// HBase allows 32,767 bytes, but a region lookup adds the table's name to the key.
inline constexpr std::size_t max_row_key_bytes = 32'000;
/// HBase's default limit on value + row key + family + qualifier + 24.
inline constexpr std::size_t max_cell_bytes = std::size_t{10} << 20U;
/// Half of HBase's default limit on a request.
inline constexpr std::size_t max_mutation_bytes = std::size_t{128} << 20U;
/// A server runs each of a guard's further tests on every cell of the row.
inline constexpr std::size_t max_further_tests = 1'000;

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

namespace detail {

inline Error refusal(const RowOp& op, std::string_view why) {
  return Error(Errc::invalid_argument, why).with("table", op.table).with("row", op.row);
}

Error refusal(const RowOp& op, std::string_view why, const auto& column) {
  return refusal(op, why).with("column",
                               std::string(column.family).append(":").append(column.qualifier));
}

std::size_t cell_bytes(const RowOp& op, const auto& column, std::size_t value_bytes) {
  return value_bytes + op.row.size() + column.family.size() + column.qualifier.size() + 24;
}

Error too_large(const RowOp& op, const auto& column, std::size_t bytes) {
  return refusal(op, "cell is too large", column)
      .with("bytes", bytes)
      .with("limit", max_cell_bytes);
}

inline Result<void> check_guard(const RowOp& op, const Guard& guard) {
  if (guard.test == Guard::Test::at_least && guard.value.empty()) {
    return refusal(op, "an at_least guard needs a value", guard);
  }
  if (guard.also.size() > max_further_tests) {
    return refusal(op, "guard has too many further tests").with("limit", max_further_tests);
  }
  std::size_t bytes = cell_bytes(op, guard, guard.value.size());
  if (bytes > max_cell_bytes) {
    return too_large(op, guard, bytes);
  }
  for (const Guard& further : guard.also) {
    if (guard.test != Guard::Test::equal || further.test != Guard::Test::equal ||
        !further.also.empty()) {
      return refusal(op, "a guard of several columns takes only plain equal tests", further);
    }
    bytes += cell_bytes(op, further, further.value.size());
  }
  if (bytes > max_mutation_bytes / 2) {
    return refusal(op, "guard is too large").with("limit", max_mutation_bytes / 2);
  }
  return {};
}

inline Result<void> check_get(const RowOp& op, const Get& get) {
  if (get.versions < 1) {
    return refusal(op, "get asks for no versions");
  }
  for (const ColumnName& column : get.columns) {
    if (!get.families.empty() && std::ranges::count(get.families, column.family) == 0) {
      return refusal(op, "column is outside the families of its get", column);
    }
    if (const std::size_t bytes = cell_bytes(op, column, 0); bytes > max_cell_bytes) {
      return too_large(op, column, bytes);
    }
  }
  return {};
}

inline Result<void> check_mutation(const RowOp& op, const Mutation& mutation) {
  if (mutation.empty()) {
    return refusal(op, "mutation changes no column");
  }
  std::size_t total = 0;
  for (std::size_t i = 0; i < mutation.size(); ++i) {
    const Change change = mutation[i];
    const std::size_t bytes = cell_bytes(op, change, change.value.value_or("").size());
    if (bytes > max_cell_bytes) {
      return too_large(op, change, bytes);
    }
    if (change.timestamp < 0) {
      return refusal(op, "timestamp is negative", change);
    }
    if (change.value && change.timestamp != store_time && change.timestamp > max_put_timestamp) {
      return refusal(op, "timestamp is too late", change).with("limit", max_put_timestamp);
    }
    total += bytes;
  }
  if (total > max_mutation_bytes) {
    return refusal(op, "row is too large").with("bytes", total).with("limit", max_mutation_bytes);
  }
  return {};
}

}  // namespace detail

/// Refuses what HBase would refuse obscurely, or along with its neighbours in a batch.
/// Every store calls it before it applies or sends an operation.
inline Result<void> check_limits(const RowOp& op) {
  if (auto key = check_row_key(op.table, op.row); !key) {
    return key;
  }
  if (const Guard* guard = guard_of(op)) {
    if (auto allowed = detail::check_guard(op, *guard); !allowed) {
      return allowed;
    }
  }
  if (const auto* increment = std::get_if<Increment>(&op.request)) {
    const std::size_t bytes = detail::cell_bytes(op, *increment, sizeof(increment->amount));
    return bytes > max_cell_bytes ? detail::too_large(op, *increment, bytes) : Result<void>();
  }
  const auto* get = std::get_if<Get>(&op.request);
  return get != nullptr ? detail::check_get(op, *get)
                        : detail::check_mutation(op, std::get<Mutation>(op.request));
}

}  // namespace hbdao
