#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/store/store.hpp>

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <ostream>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao {

inline void PrintTo(const FamilySpec& family, std::ostream* out) {
  *out << family.name << " with a TTL of " << family.ttl.count() << " s and " << family.versions
       << " versions";
}

}  // namespace hbdao

namespace hbdao::test {

/// Values by `family:qualifier`.
using Values = std::map<std::string, std::string>;
using Keys = std::vector<std::string>;

inline Values values_of(const Row& row) {
  Values values;
  for (const Cell& cell : row.cells) {
    values.emplace(std::string(cell.family).append(":").append(cell.qualifier), cell.value);
  }
  return values;
}

inline Keys keys_of(const std::vector<Row>& rows) {
  Keys keys;
  for (const Row& row : rows) {
    keys.emplace_back(row.key);
  }
  return keys;
}

inline std::string counter(std::int64_t value) {
  std::string bytes;
  append_big_endian(bytes, value);
  return bytes;
}

inline FamilySpec keeping(FamilySpec family, std::int32_t versions, Attributes attributes = {}) {
  family.versions = versions;
  family.attributes = std::move(attributes);
  return family;
}

inline Mutation changing(std::initializer_list<Change> changes) {
  Mutation mutation;
  for (const Change& change : changes) {
    if (change.value) {
      mutation.put(change.family, change.qualifier, *change.value, change.timestamp);
    } else {
      mutation.remove(change.family, change.qualifier, change.timestamp);
    }
  }
  return mutation;
}

inline Change removal(std::string_view family, std::string_view qualifier,
                      std::int64_t up_to = store_time) {
  return {family, qualifier, std::nullopt, up_to};
}

inline Mutation guarded(Guard guard, std::initializer_list<Change> changes) {
  Mutation mutation = changing(changes);
  mutation.guard = std::move(guard);
  return mutation;
}

inline Result<void> outcome_of(const RowOp& op) {
  return op.error ? Result<void>(*op.error) : Result<void>();
}

/// A `Scan` of whichever table the client has.
struct Selection {
  KeyRange range{};
  Direction direction = Direction::forward;
  std::span<const std::string> families{};
  std::size_t max_rows = 10'000;
  std::optional<std::span<const ColumnName>> columns{};
  const Filter* filter = nullptr;
  std::int32_t versions = 1;
  TimeRange time{};

  [[nodiscard]] Scan of(std::string_view table) const {
    return {table, range, direction, families, max_rows, columns, filter, versions, time};
  }
};

/// Blocking calls on a store and one of its tables. Those that give no `Result` throw on failure.
struct StoreClient {
  using Request = decltype(RowOp::request);

  std::shared_ptr<Store> store;
  std::string table;

  /// Runs any method of the store, such as `call(&Store::drop_table, name)`.
  template <class T, class... Parameters, class... Arguments>
  T call(Task<T> (Store::*method)(Call&, Parameters...), const Arguments&... arguments) const {
    Mailbox home;
    Call call(home, std::chrono::minutes(2));
    return home.run(((*store).*method)(call, arguments...));
  }

  [[nodiscard]] Result<void> create(std::vector<FamilySpec> families, Keys splits = {}) const {
    return call(&Store::create_table, TableSpec{table, std::move(families), std::move(splits)});
  }

  [[nodiscard]] Result<TableSpec> describe() const { return call(&Store::describe, table); }

  [[nodiscard]] Result<void> alter(const FamilySpec& family) const {
    return call(&Store::alter_family, table, family);
  }

  /// Without their attributes, to which HBase adds its defaults.
  [[nodiscard]] std::vector<FamilySpec> families() const {
    std::vector<FamilySpec> found = describe().value().families;
    for (FamilySpec& family : found) {
      family.attributes.clear();
    }
    return found;
  }

  void execute(std::span<RowOp> ops) const {
    std::vector<RowOp*> pointers;
    for (RowOp& op : ops) {
      pointers.push_back(&op);
    }
    call(&Store::execute, pointers);
  }

  void execute_or_throw(std::span<RowOp> ops) const {
    execute(ops);
    for (const RowOp& op : ops) {
      outcome_of(op).value();
    }
  }

  [[nodiscard]] Result<void> attempt(std::string_view row, Request request) const {
    RowOp op{table, row, std::move(request)};
    execute({&op, 1});
    return outcome_of(op);
  }

  RowOp run(std::string_view row, Request request) const {
    RowOp op{table, row, std::move(request)};
    execute_or_throw({&op, 1});
    return op;
  }

  void write(std::string_view row, std::initializer_list<Change> changes) const {
    run(row, changing(changes));
  }

  [[nodiscard]] Row get(std::string_view row, const Keys& families = {}) const {
    return run(row, Get{families}).found;
  }

  [[nodiscard]] Values values(std::string_view row, const Keys& families = {}) const {
    return values_of(get(row, families));
  }

  [[nodiscard]] std::int64_t timestamp(std::string_view row, std::string_view family,
                                       std::string_view qualifier) const {
    const Row found = get(row);
    const Cell* cell = found.find(family, qualifier);
    if (cell == nullptr) {
      throw std::runtime_error("the cell is missing");
    }
    return cell->timestamp;
  }

  /// Follows `rest` to the end, and throws at a batch that breaks a promise of `ScanBatch`.
  [[nodiscard]] std::vector<Row> scan_all(const Selection& selection = {}) const {
    Scan scan = selection.of(table);
    std::vector<Row> rows;
    while (true) {
      ScanBatch batch = call(&Store::scan, scan).value();
      require(batch.rows.size() <= scan.max_rows, "more rows than max_rows");
      for (Row& row : batch.rows) {
        require(!row.cells.empty(), "a row without cells");
        require(contains(scan.range, row.key), "a row outside the range");
        require(!batch.rest || !contains(*batch.rest, row.key), "a row inside the rest");
        rows.push_back(std::move(row));
      }
      if (!batch.rest) {
        return rows;
      }
      require(is_narrower(*batch.rest, scan), "a rest that is not the far part of the range");
      scan.range = std::move(*batch.rest);
    }
  }

  [[nodiscard]] Keys keys(const Selection& selection = {}) const {
    return keys_of(scan_all(selection));
  }

  /// A gateway cannot call a coprocessor.
  [[nodiscard]] bool can_count() const {
    return store->traits().remote && !store->traits().loose_increment_guards;
  }

  [[nodiscard]] Result<std::uint64_t> count(const Selection& selection = {}) const {
    return call(&Store::count, selection.of(table));
  }

  static bool contains(const KeyRange& range, std::string_view key) {
    return key >= range.begin && (range.end.empty() || key < range.end);
  }

 private:
  static void require(bool condition, const std::string& otherwise) {
    if (!condition) {
      throw std::runtime_error("the scan gave " + otherwise);
    }
  }

  static bool is_narrower(const KeyRange& rest, const Scan& scan) {
    const KeyRange& range = scan.range;
    if (scan.direction == Direction::forward) {
      return rest.end == range.end && rest.begin > range.begin;
    }
    return rest.begin == range.begin && !rest.end.empty() &&
           (range.end.empty() || rest.end < range.end);
  }
};

}  // namespace hbdao::test
