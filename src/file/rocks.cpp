#include "file/rocks.hpp"

#include <rocksdb/cache.h>
#include <rocksdb/env.h>
#include <rocksdb/file_system.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include <atomic>
#include <cstdarg>
#include <mutex>
#include <utility>
#include <vector>

namespace hbdao::file {
namespace {

// RocksDB makes its own globals on first use, so at exit they die before an older global of the
// application, which may hold a store. Its threads' owner is made early, so that such a store
// still works. The timer that closing needs is out of our reach, so the store then stays open.
[[gnu::constructor(101)]] void make_threads_owner() { rocksdb::Env::Default(); }
std::atomic<bool> exiting = false;

void watch_for_exit() {
  struct Watcher {
    ~Watcher() { exiting = true; }
  };
  static const Watcher watcher;
}

/// Failures reach the caller as statuses, so RocksDB's diary would only fill the disk.
class NoLog final : public rocksdb::Logger {
 public:
  NoLog() : Logger(rocksdb::HEADER_LEVEL) {}
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
  void Logv(rocksdb::InfoLogLevel /*level*/, const char* /*format*/,
            va_list /*arguments*/) override {}
};

/// Puts off deletions while a reader is opening the folder. RocksDB would take a write-ahead log
/// that vanished under the reader for one that never was, and give it a snapshot with a gap.
class ReaderAwareFiles final : public rocksdb::FileSystemWrapper {
 public:
  explicit ReaderAwareFiles(std::filesystem::path folder)
      : FileSystemWrapper(rocksdb::FileSystem::Default()), folder_(std::move(folder)) {}

  [[nodiscard]] const char* Name() const override { return "hbdao"; }

  rocksdb::IOStatus DeleteFile(const std::string& name, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* context) override {
    const std::lock_guard lock(mutex_);
    doomed_.push_back(name);
    if (const auto no_readers = Folder::lock_out_readers(folder_)) {
      // RocksDB finds whatever is left behind when it next opens the folder.
      for (const std::string& file : std::exchange(doomed_, {})) {
        target()->DeleteFile(file, options, context).PermitUncheckedError();
      }
    }
    return rocksdb::IOStatus::OK();
  }

 private:
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::vector<std::string> doomed_;
};

rocksdb::Options tuned_options() {
  rocksdb::BlockBasedTableOptions table;
  table.format_version = 5;  // Pinned, so that a newer RocksDB does not change the format.
  table.checksum = rocksdb::kXXH3;
  table.block_size = std::size_t{8} << 10U;
  // Within a block, these spare a get its search, and a backward scan most of its steps.
  table.data_block_index_type = rocksdb::BlockBasedTableOptions::kDataBlockBinaryAndHash;
  table.block_restart_interval = 2;
  table.block_cache = rocksdb::NewLRUCache(std::size_t{128} << 20U, 4);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));

  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.write_buffer_size = std::size_t{16} << 20U;  // A larger skip list is slower to search.
  options.compression = rocksdb::kLZ4Compression;
  options.level_compaction_dynamic_level_bytes = true;
  // Every write first looks for its row, which is usually new.
  options.memtable_whole_key_filtering = true;
  options.memtable_prefix_bloom_size_ratio = 0.02;
  // One writer inserts for its whole group sooner than it could wake the others.
  options.allow_concurrent_memtable_write = false;
  // A reader must hold every file open, since the writer may delete any.
  options.max_open_files = -1;
  options.max_file_opening_threads = 1;
  options.max_manifest_file_size = std::size_t{4} << 20U;
  options.allow_fallocate = false;  // Or the smallest database would take 70 MB.
  options.info_log = std::make_shared<NoLog>();
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

}  // namespace

Result<Rocks::Ptr> Rocks::open(const std::filesystem::path& path, Access access, bool recover,
                               std::shared_ptr<rocksdb::CompactionFilterFactory> filters) {
  auto folder = Folder::open(path, access);
  if (!folder) {
    return folder.error();
  }
  Ptr rocks(new Rocks);
  rocks->path_ = folder->path();
  rocksdb::Options options = tuned_options();
  // By default RocksDB would drop, without a word, all that follows a damaged record.
  options.wal_recovery_mode = recover ? rocksdb::WALRecoveryMode::kPointInTimeRecovery
                                      : rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  const std::string name = folder->rocksdb_path();
  rocksdb::DB* db = nullptr;
  rocksdb::Status status;
  if (access == Access::read) {
    status = rocksdb::DB::OpenForReadOnly(options, name, &db);
  } else {
    rocks->env_ = rocksdb::NewCompositeEnv(std::make_shared<ReaderAwareFiles>(name));
    options.env = rocks->env_.get();
    options.compaction_filter_factory = std::move(filters);
    options.periodic_compaction_seconds = 0;  // Until a table with a TTL is known.
    options.create_if_missing = folder->is_new();
    status = rocksdb::DB::Open(options, name, &db);
  }
  rocks->db_.reset(db);
  watch_for_exit();
  if (!status.ok()) {
    const Error error = rocks->read_error(status);
    return status.IsCorruption() && !recover
               ? error.with_hint(
                     "copy the folder; if only its log is damaged, recover=true opens "
                     "it without the writes that followed the damage")
               : error;
  }
  if (access == Access::write) {
    Folder& locked = rocks->locked_folder_.emplace(std::move(*folder));
    if (auto finished = locked.is_new() ? locked.finish_creation() : Result<void>(); !finished) {
      return finished.error();
    }
  }
  return rocks;
}

void Rocks::Closer::operator()(Rocks* rocks) const {
  if (rocks->writable()) {
    // Spares the next opener from replaying the log, which still has everything if this fails.
    rocksdb::FlushOptions at_once;
    at_once.allow_write_stall = true;
    rocks->db_->Flush(at_once).PermitUncheckedError();
  }
  if (exiting) {
    // Stays reachable, or a leak checker would fail the application.
    static std::atomic<Rocks*> left_open = nullptr;
    rocks->also_left_open_ = left_open.exchange(rocks);
  } else {
    delete rocks;
  }
}

Error Rocks::read_error(const rocksdb::Status& status) const {
  // RocksDB calls a missing CURRENT file an invalid argument.
  const bool damaged = status.IsCorruption() || status.IsPathNotFound() ||
                       (status.IsInvalidArgument() && db_ == nullptr);
  const Error error = damaged ? Error(Errc::corrupt, "database is damaged")
                              : Error(Errc::store_failure, "cannot read the database");
  return error.with("folder", path_).with_cause(status.ToString());
}

}  // namespace hbdao::file
