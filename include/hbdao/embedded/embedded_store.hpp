#pragma once

#include <hbdao/embedded/stored_row.hpp>
#include <hbdao/store/store.hpp>
#include <hbdao/store/table_rules.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace hbdao::embedded {

/// HBase's data model on ordered maps from keys to packed rows, which a subclass keeps.
/// `Rows` is its state for one table. Every task completes inline.
template <class Rows>
class EmbeddedStore : public Store {
 public:
  Task<> execute(Call& /*call*/, std::span<RowOp* const> ops) final {
    execute_now(ops);
    co_return;
  }

  Task<Result<ScanBatch>> scan(Call& /*call*/, const Scan& scan) final { co_return scan_now(scan); }

  Task<Result<std::uint64_t>> count(Call& /*call*/, const Scan& scan) final {
    co_return Error(Errc::unsupported, "an embedded store counts only by scanning")
        .with("table", scan.table);
  }

  Task<Result<std::vector<std::string>>> split_points(Call& /*call*/,
                                                      std::string_view table) final {
    const TablePtr found = find(table);
    if (!found) {
      co_return not_found(table);
    }
    co_return found->spec.splits;
  }

  Task<Result<std::vector<std::string>>> tables(Call& /*call*/) final {
    const std::lock_guard lock(tables_mutex_);
    std::vector<std::string> names;
    names.reserve(tables_.size());
    for (const auto& [name, table] : tables_) {
      names.push_back(name);
    }
    co_return names;
  }

  Task<Result<TableSpec>> describe(Call& /*call*/, std::string_view table) final {
    co_return describe_now(table);
  }

  Task<Result<void>> create_table(Call& /*call*/, const TableSpec& table) final {
    co_return create_now(table);
  }

  Task<Result<void>> add_family(Call& /*call*/, std::string_view table,
                                const FamilySpec& family) final {
    co_return alter_now(table, family, check_family_spec, add_if_missing);
  }

  Task<Result<void>> alter_family(Call& /*call*/, std::string_view table,
                                  const FamilySpec& family) final {
    co_return alter_now(table, family, check_family_spec, set_family);
  }

  Task<Result<void>> alter_table(Call& /*call*/, std::string_view table,
                                 const Attributes& attributes) final {
    co_return alter_now(table, attributes, check_table_attributes, set_table_attributes);
  }

  Task<Result<void>> drop_table(Call& /*call*/, std::string_view table) final {
    co_return drop_now(table);
  }

 protected:
  /// A mutation or increment that is within the limits and names only known families.
  struct Write {
    RowOp* op;
    Rows* rows;
  };

  /// Makes a table known, or replaces its description.
  void publish(TableSpec spec, std::shared_ptr<Rows> rows) {
    auto table = std::make_shared<const Table>(Table{std::move(spec), std::move(rows)});
    const std::lock_guard lock(tables_mutex_);
    tables_[table->spec.name] = table;
  }

 private:
  /// Milliseconds since 1970.
  [[nodiscard]] virtual std::int64_t now() const = 0;
  virtual Result<std::optional<StoredRow>> read_row(Rows& rows, const RowOp& op) = 0;
  /// Gives each write its outcome, atomically within its row.
  virtual void write_rows(std::span<const Write> writes) = 0;
  /// Adds rows for as long as `batch` admits them. The range is not empty.
  virtual Result<void> scan_rows(Rows& rows, const Scan& scan, StoredBatch& batch) = 0;

  // Only one of these three runs at a time.
  virtual Result<std::shared_ptr<Rows>> create_rows(const TableSpec& spec) = 0;
  virtual Result<void> alter_rows(Rows& rows, const TableSpec& spec) = 0;
  virtual Result<void> drop_rows(Rows& rows, const TableSpec& spec) = 0;

  struct Table {
    TableSpec spec;
    std::shared_ptr<Rows> rows;
  };
  using TablePtr = std::shared_ptr<const Table>;

  /// Bounds how long a scan keeps writers waiting, and keeps a batch in the processor's cache.
  static constexpr std::size_t max_batch_rows = 512;

  TablePtr find(std::string_view name) const {
    const std::lock_guard lock(tables_mutex_);
    const auto found = tables_.find(canonical_name(name));
    return found == tables_.end() ? nullptr : found->second;
  }

  static Error not_found(std::string_view table) {
    const auto legal = check_table_name(table);
    return legal ? missing_table(table) : legal.error();
  }

  void execute_now(std::span<RowOp* const> ops) {
    std::map<std::string_view, TablePtr> used;
    std::vector<Write> writes;
    for (RowOp* op : ops) {
      op->clear_outcome();
      TablePtr& table = used[op->table];
      if (!table) {
        table = find(op->table);
      }
      if (auto allowed = check(table.get(), *op); !allowed) {
        op->error = allowed.error();
      } else if (const auto* get = std::get_if<Get>(&op->request)) {
        read(*table, *get, *op);
      } else {
        writes.push_back({op, table->rows.get()});
      }
    }
    if (!writes.empty()) {
      write_rows(writes);
    }
  }

  static Result<void> check(const Table* table, const RowOp& op) {
    if (auto limits = check_limits(op); !limits) {
      return limits;
    }
    if (table == nullptr) {
      return not_found(op.table);
    }
    return check_each_family(
        op, [table](std::string_view family) { return check_family(*table, family); });
  }

  static Result<void> check_family(const Table& table, std::string_view name) {
    const auto is_it = [name](const FamilySpec& known) {
      return compare_names(known.name, name) == 0;
    };
    if (std::ranges::none_of(table.spec.families, is_it)) {
      return missing_family(table.spec.name, name);
    }
    return {};
  }

  [[nodiscard]] Retention retention(const Table& table) const {
    return {table.spec.families, has_ttl(table.spec.families) ? now() : 0};
  }

  void read(const Table& table, const Get& get, RowOp& op) {
    auto stored = read_row(*table.rows, op);
    const Wanted wanted{get.families, get.versions, {}, get.columns};
    if (!stored) {
      op.error = stored.error();
    } else if (auto& row = *stored; row && !unpack(*row, wanted, retention(table), op.found)) {
      op.found = {};
      op.error = damaged_row(op.table, op.row);
    }
  }

  static Result<void> check(const Table* table, const Scan& scan) {
    if (auto limits = check_limits(scan); !limits) {
      return limits;
    }
    if (table == nullptr) {
      return not_found(scan.table);
    }
    for (const std::string& family : scan.families) {
      if (auto known = check_family(*table, family); !known) {
        return known;
      }
    }
    return {};
  }

  Result<ScanBatch> scan_now(const Scan& scan) {
    const TablePtr table = find(scan.table);
    StoredBatch stored(std::min(scan.max_rows, max_batch_rows));
    auto done = check(table.get(), scan);
    if (done && !scan.range.empty()) {
      done = scan_rows(*table->rows, scan, stored);
    }
    if (!done) {
      return done.error();
    }
    ScanBatch batch;
    if (stored.cut_short()) {
      std::string last(stored.rows().back().key);
      batch.rest = scan.direction == Direction::forward
                       ? KeyRange{std::move(last) + '\0', scan.range.end}
                       : KeyRange{scan.range.begin, std::move(last)};
    }
    const Wanted wanted{scan.families, scan.versions, scan.time};
    const Retention kept = retention(*table);
    batch.rows.reserve(stored.rows().size());
    for (StoredRow& row : stored.rows()) {
      if (!unpack(row, wanted, kept, batch.rows.emplace_back())) {
        return damaged_row(scan.table, row.key);
      }
      if (batch.rows.back().cells.empty()) {
        batch.rows.pop_back();
      }
    }
    return batch;
  }

  Result<TableSpec> describe_now(std::string_view name) const {
    const TablePtr table = find(name);
    if (!table) {
      return not_found(name);
    }
    return TableSpec{table->spec.name, table->spec.families, {}, table->spec.attributes};
  }

  Result<void> create_now(const TableSpec& wanted) {
    auto spec = checked_spec(wanted);
    if (!spec) {
      return spec.error();
    }
    const std::lock_guard lock(admin_mutex_);
    if (find(spec->name)) {
      return Error(Errc::table_exists, "table exists already").with("table", wanted.name);
    }
    auto rows = create_rows(*spec);
    if (!rows) {
      return rows.error();
    }
    publish(std::move(*spec), std::move(*rows));
    return {};
  }

  static Result<void> add_if_missing(TableSpec& spec, const FamilySpec& family) {
    if (std::ranges::count(spec.families, family.name, &FamilySpec::name) == 0) {
      spec.families.push_back(family);
    }
    return {};
  }

  static Result<void> set_table_attributes(TableSpec& spec, const Attributes& attributes) {
    set_attributes(spec.attributes, attributes);
    return {};
  }

  static Result<void> set_family(TableSpec& spec, const FamilySpec& wanted) {
    const auto family = std::ranges::find(spec.families, wanted.name, &FamilySpec::name);
    if (family == spec.families.end()) {
      return missing_family(spec.name, wanted.name);
    }
    family->ttl = wanted.ttl;
    family->versions = wanted.versions;
    set_attributes(family->attributes, wanted.attributes);
    return {};
  }

  /// Has `edit` put the settings into the table's description, if `allow` finds no fault in them.
  Result<void> alter_now(std::string_view name, const auto& settings, const auto& allow,
                         const auto& edit) {
    if (auto allowed = allow(name, settings); !allowed) {
      return allowed;
    }
    const std::lock_guard lock(admin_mutex_);
    const TablePtr table = find(name);
    if (!table) {
      return not_found(name);
    }
    TableSpec edited = table->spec;
    if (auto done = edit(edited, settings);
        !done ||
        (edited.families == table->spec.families && edited.attributes == table->spec.attributes)) {
      return done;
    }
    auto spec = checked_spec(std::move(edited));
    if (!spec) {
      return spec.error();
    }
    auto altered = alter_rows(*table->rows, *spec);
    if (altered) {
      publish(std::move(*spec), table->rows);
    }
    return altered;
  }

  Result<void> drop_now(std::string_view name) {
    const std::lock_guard lock(admin_mutex_);
    const TablePtr table = find(name);
    if (!table) {
      return not_found(name);
    }
    auto dropped = drop_rows(*table->rows, table->spec);
    if (dropped) {
      const std::lock_guard tables_lock(tables_mutex_);
      tables_.erase(table->spec.name);
    }
    return dropped;
  }

  std::mutex admin_mutex_;  // Held while the disk works, so reads and writes never take it.
  mutable std::mutex tables_mutex_;
  std::map<std::string, TablePtr, std::less<>> tables_;
};

}  // namespace hbdao::embedded
