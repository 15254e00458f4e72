#include "file/file_store.hpp"

#include <hbdao/embedded/embedded_store.hpp>
#include <hbdao/embedded/row_editor.hpp>

#include "file/expiry_filter.hpp"
#include "file/layout.hpp"
#include "file/rocks.hpp"
#include "file/row_locks.hpp"

#include <rocksdb/write_batch.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hbdao::file {
namespace {

using embedded::StoredRow;

struct FileRows {
  explicit FileRows(const TableRecord& table)
      : id(table.id), families(table.spec.families), had_history(table.had_history) {}

  TableId id;
  /// Changes only under every row's lock, so that no write trims a row by earlier settings.
  std::vector<FamilySpec> families;
  bool had_history;
  /// Tells calls that found the table just before it was dropped.
  std::atomic<bool> dropped = false;
};

class FileStore final : public embedded::EmbeddedStore<FileRows> {
 public:
  FileStore(Settings settings, std::shared_ptr<ExpiryFilters> filters, Rocks::Ptr rocks)
      : settings_(std::move(settings)), filters_(std::move(filters)), rocks_(std::move(rocks)) {}

  [[nodiscard]] StoreTraits traits() const override { return {}; }

  Result<void> load_tables() {
    const std::string end = make_key(own_id + 1);
    const std::string table_prefix = table_key("");
    return visit(make_key(own_id), end, Scan(),
                 [&](std::string_view key, std::string_view value) -> Result<bool> {
                   if (key == last_id_key()) {
                     last_id_ = embedded::ByteReader(value).fixed<TableId>();
                   } else if (key.starts_with(table_prefix)) {
                     return load_table(key.substr(table_prefix.size()), value);
                   }
                   return true;
                 });
  }

 private:
  /// A larger call is committed in parts, to bound the memory that it takes.
  static constexpr std::size_t max_commit_bytes = std::size_t{16} << 20U;
  static constexpr TableId max_id = std::numeric_limits<TableId>::max() - 1;

  Result<bool> load_table(std::string_view name, std::string_view bytes) {
    auto table = decode_table(name, bytes);
    if (!table) {
      return table.error().with("folder", rocks_->path());
    }
    if (table->id > last_id_ || table->id > max_id) {
      return Error(Errc::corrupt, "table's id was never given out")
          .with("table", name)
          .with("folder", rocks_->path());
    }
    watch_expiry(table->id, table->spec.families);
    publish(table->spec, std::make_shared<FileRows>(*table));
    return true;
  }

  [[nodiscard]] std::int64_t now() const override { return settings_.clock(); }

  /// Has RocksDB free the table's expired cells, also in files that no later write overlaps.
  void watch_expiry(TableId table, const std::vector<FamilySpec>& families) {
    const std::chrono::seconds before = filters_->shortest_ttl();
    filters_->set_families(table, families);
    const std::chrono::seconds ttl = filters_->shortest_ttl();
    if (ttl != before && rocks_->writable()) {
      const auto age = ttl.count() == 0 ? ttl : std::max(ttl, settings_.min_rewrite_age);
      // The option takes effect even if the file that records it cannot be written.
      rocks_->db()
          .SetOptions({{"periodic_compaction_seconds", std::to_string(age.count())}})
          .PermitUncheckedError();
    }
  }

  /// Shows `visitor` the keys from `begin` up to `end`, until it gives false or an error.
  template <class Visitor>
  Result<void> visit(const std::string& begin, const std::string& end, const Scan& scan,
                     const Visitor& visitor) const {
    const rocksdb::Slice lower(begin);
    const rocksdb::Slice upper(end);
    rocksdb::ReadOptions options;
    options.iterate_lower_bound = &lower;
    options.iterate_upper_bound = &upper;
    // A long scan would fill the cache with rows that it never reads again.
    options.fill_cache = scan.max_rows < 1'000;
    const std::unique_ptr<rocksdb::Iterator> at(rocks_->db().NewIterator(options));
    const bool forward = scan.direction == Direction::forward;
    for (forward ? at->SeekToFirst() : at->SeekToLast(); at->Valid();
         forward ? at->Next() : at->Prev()) {
      const Result<bool> go_on = visitor(at->key().ToStringView(), at->value().ToStringView());
      if (!go_on) {
        return go_on.error();
      }
      if (!*go_on) {
        break;
      }
    }
    return at->status().ok() ? Result<void>() : rocks_->read_error(at->status());
  }

  /// The packed row, which lives in `holder`.
  Result<std::optional<std::string_view>> look_up(const FileRows& rows, const RowOp& op,
                                                  const std::string& key,
                                                  rocksdb::PinnableSlice& holder) const {
    rocksdb::DB& db = rocks_->db();
    holder.Reset();
    const rocksdb::Status status = db.Get(read_options_, db.DefaultColumnFamily(), key, &holder);
    if (rows.dropped) {
      return missing_table(op.table);
    }
    if (!status.ok() && !status.IsNotFound()) {
      return rocks_->read_error(status).with("table", op.table).with("row", op.row);
    }
    return status.ok() ? std::optional(holder.ToStringView()) : std::nullopt;
  }

  Result<std::optional<StoredRow>> read_row(FileRows& rows, const RowOp& op) override {
    rocksdb::PinnableSlice holder;
    const auto found = look_up(rows, op, make_key(rows.id, op.row), holder);
    if (!found) {
      return found.error();
    }
    const auto& packed = *found;
    return packed ? std::optional(embedded::RowCopier().copy(op.row, *packed)) : std::nullopt;
  }

  Result<void> scan_rows(FileRows& rows, const Scan& scan, embedded::StoredBatch& batch) override {
    const KeyRange& range = scan.range;
    embedded::RowCopier copier;
    auto visited = visit(make_key(rows.id, range.begin),
                         range.end.empty() ? make_key(rows.id + 1) : make_key(rows.id, range.end),
                         scan, [&](std::string_view key, std::string_view packed) {
                           key.remove_prefix(sizeof(TableId));
                           const bool admitted = batch.admits(key.size() + packed.size());
                           if (admitted) {
                             batch.add(copier.copy(key, packed, batch.room() - 1));
                           }
                           return admitted;
                         });
    return rows.dropped ? missing_table(scan.table) : std::move(visited);
  }

  static bool same_row(const Write& a, const Write& b) {
    return a.rows == b.rows && a.op->row == b.op->row;
  }

  static bool is_auxiliary(const Write& write) {
    const auto* mutation = std::get_if<Mutation>(&write.op->request);
    return mutation != nullptr ? mutation->auxiliary
                               : std::get<Increment>(write.op->request).auxiliary;
  }

  static void fail(std::span<const Write> writes, const Error& error) {
    for (const Write& write : writes) {
      write.op->applied = false;
      write.op->error = write.op->error.value_or(error);
    }
  }

  void write_rows(std::span<const Write> unsorted) override {
    if (!rocks_->writable()) {
      fail(unsorted, read_only());
      return;
    }
    // RocksDB takes sorted keys much faster, and writes to one row become neighbours.
    std::vector<Write> writes(unsorted.begin(), unsorted.end());
    const auto in_key_order = [](const Write& a, const Write& b) {
      return a.rows != b.rows ? a.rows->id < b.rows->id : a.op->row < b.op->row;
    };
    if (!std::is_sorted(writes.begin(), writes.end(), in_key_order)) {
      std::stable_sort(writes.begin(), writes.end(), in_key_order);
    }
    std::vector<std::size_t> hashes;
    hashes.reserve(writes.size());
    for (const Write& write : writes) {
      hashes.push_back(std::hash<std::string_view>()(write.op->row) + write.rows->id);
    }

    const Durability durability =
        std::ranges::all_of(writes, is_auxiliary) ? Durability::with_next_write : Durability::now;

    const RowLocks::Hold hold(locks_, std::move(hashes));
    Staging staging;
    staging.now = now();
    auto uncommitted = writes.begin();
    for (auto next = writes.begin(); next != writes.end();) {
      const auto first = next++;
      next = std::find_if_not(next, writes.end(), [&](auto& w) { return same_row(*first, w); });
      if (first == writes.begin() || first->rows != first[-1].rows) {
        const auto other_table = [&](const Write& write) { return write.rows != first->rows; };
        staging.rows_are_new =
            are_surely_new({first, std::find_if(next, writes.end(), other_table)});
      }
      stage_row({first, next}, staging);
      if (next == writes.end() || staging.batch.GetDataSize() >= max_commit_bytes) {
        if (const auto committed = commit(staging.batch, durability); !committed) {
          fail({uncommitted, next}, committed.error());
        }
        staging.batch.Clear();
        uncommitted = next;
      }
    }
  }

  /// A commit in the making, and buffers that its rows share.
  struct Staging {
    rocksdb::WriteBatch batch{1024};
    embedded::RowEditor editor{Stamping::increasing};
    std::int64_t now = 0;
    std::string key;
    rocksdb::PinnableSlice stored;
    bool rows_are_new = false;
  };

  /// Whether one table has no row from the first of these writes to the last. A bulk load usually
  /// fills such a gap, and one seek then saves a look-up for each row.
  [[nodiscard]] bool are_surely_new(std::span<const Write> writes) const {
    constexpr std::size_t worth_a_seek = 32;
    const FileRows& rows = *writes.front().rows;
    if (writes.size() < worth_a_seek || rows.dropped) {
      return false;
    }
    const std::string end = make_key(rows.id, writes.back().op->row) + '\0';
    const rocksdb::Slice upper(end);
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &upper;
    options.max_skippable_internal_keys = writes.size();
    const std::unique_ptr<rocksdb::Iterator> at(rocks_->db().NewIterator(options));
    at->Seek(make_key(rows.id, writes.front().op->row));
    return !at->Valid() && at->status().ok();
  }

  /// Applies all `writes` to their one row, and adds the result to the batch.
  void stage_row(std::span<const Write> writes, Staging& staging) const {
    const auto& [first_op, rows] = writes.front();
    assign_key(staging.key, rows->id, first_op->row);
    const auto found = staging.rows_are_new
                           ? std::optional<std::string_view>()
                           : look_up(*rows, *first_op, staging.key, staging.stored);
    if (!found) {
      fail(writes, found.error());
      return;
    }
    std::optional<std::string_view> row = *found;
    std::string between_edits;
    bool changed = false;
    for (const Write& write : writes) {
      if (staging.editor.edit(*write.op, row, rows->families, staging.now)) {
        changed = true;
        row = staging.editor.after();
        if (row && writes.size() > 1) {
          row = between_edits.assign(*row);
        }
      }
    }
    // These fail only for keys or values of 4 GiB.
    if (changed && row) {
      staging.batch.Put(staging.key, *row).PermitUncheckedError();
    } else if (changed && found->has_value()) {
      staging.batch.Delete(staging.key).PermitUncheckedError();
    }
  }

  [[nodiscard]] Error read_only() const {
    return Error(Errc::denied, "database is open with mode=read").with("folder", rocks_->path());
  }

  /// There is one log, so a sync covers every earlier write.
  enum class Durability { now, with_next_write };

  Result<void> commit(rocksdb::WriteBatch& batch, Durability durability = Durability::now) {
    if (!rocks_->writable()) {
      return read_only();
    }
    if (batch.Count() == 0) {
      return {};
    }
    // Each opening leaves a file, and RocksDB merges only files whose keys overlap. Without a key
    // that they all share, a program that appends one row per run would pile up thousands.
    if (!anchored_.load(std::memory_order_relaxed) && !anchored_.exchange(true)) {
      batch.Put(anchor_key(), "").PermitUncheckedError();
    }
    rocksdb::WriteOptions options;
    options.sync = settings_.sync && durability == Durability::now;
    const rocksdb::Status status = rocks_->db().Write(options, &batch);
    if (!status.ok()) {
      // The log may hold the write, in which case it appears when the folder is next opened.
      return Error(Errc::outcome_unknown, "cannot write to the database")
          .with("folder", rocks_->path())
          .with_cause(status.ToString());
    }
    return {};
  }

  Result<std::shared_ptr<FileRows>> create_rows(const TableSpec& spec) override {
    if (last_id_ >= max_id) {
      return Error(Errc::store_failure, "no table id is left").with("folder", rocks_->path());
    }
    const TableRecord table{++last_id_, spec, embedded::keeps_history(spec.families)};
    rocksdb::WriteBatch batch;
    batch.Put(last_id_key(), make_key(table.id)).PermitUncheckedError();
    batch.Put(table_key(spec.name), encode_table(table)).PermitUncheckedError();
    if (const auto committed = commit(batch); !committed) {
      return committed.error();
    }
    watch_expiry(table.id, spec.families);
    return std::make_shared<FileRows>(table);
  }

  Result<void> alter_rows(FileRows& rows, const TableSpec& spec) override {
    const TableRecord table{rows.id, spec,
                            rows.had_history || embedded::keeps_history(spec.families)};
    rocksdb::WriteBatch batch;
    batch.Put(table_key(spec.name), encode_table(table)).PermitUncheckedError();
    const RowLocks::Hold every_row(locks_, {});
    auto committed = commit(batch);
    if (committed) {
      rows.families = spec.families;
      rows.had_history = table.had_history;
      watch_expiry(rows.id, spec.families);
    }
    return committed;
  }

  Result<void> drop_rows(FileRows& rows, const TableSpec& spec) override {
    if (!rocks_->writable()) {
      return read_only();
    }
    const std::string begin = make_key(rows.id);
    const std::string end = make_key(rows.id + 1);
    rocksdb::WriteBatch batch;
    batch.Delete(table_key(spec.name)).PermitUncheckedError();
    batch.DeleteRange(begin, end).PermitUncheckedError();
    {
      const RowLocks::Hold every_row(locks_, {});
      rows.dropped = true;
      if (auto committed = commit(batch); !committed) {
        rows.dropped = false;
        return committed;
      }
    }
    watch_expiry(rows.id, {});
    // Frees the space now. If this fails the table is still gone, and later compactions do it.
    rocksdb::CompactRangeOptions options;
    options.exclusive_manual_compaction = false;
    options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
    const rocksdb::Slice lower(begin);
    const rocksdb::Slice upper(end);
    rocks_->db().CompactRange(options, &lower, &upper).PermitUncheckedError();
    return {};
  }

  Settings settings_;
  std::shared_ptr<ExpiryFilters> filters_;
  Rocks::Ptr rocks_;
  rocksdb::ReadOptions read_options_;
  RowLocks locks_;
  TableId last_id_ = own_id;
  std::atomic<bool> anchored_ = false;
};

}  // namespace

Result<std::shared_ptr<Store>> open_file_store(const Settings& settings) {
  auto filters = std::make_shared<ExpiryFilters>(settings.clock);
  auto rocks = Rocks::open(settings.folder, settings.access, settings.recover, filters);
  if (!rocks) {
    return rocks.error();
  }
  auto store = std::make_shared<FileStore>(settings, std::move(filters), std::move(*rocks));
  if (const auto loaded = store->load_tables(); !loaded) {
    return loaded.error();
  }
  return store;
}

}  // namespace hbdao::file
