#pragma once

#include <hbdao/core/result.hpp>

#include "file/folder.hpp"

#include <rocksdb/db.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace hbdao::file {

/// An open RocksDB, tuned for one key per row, with what must outlive it.
class Rocks {
 public:
  struct Closer {
    void operator()(Rocks* rocks) const;
  };
  using Ptr = std::unique_ptr<Rocks, Closer>;

  /// With `Access::read`, a snapshot of this moment that later writes do not disturb.
  static Result<Ptr> open(const std::filesystem::path& path, Access access, bool recover,
                          std::shared_ptr<rocksdb::CompactionFilterFactory> filters);

  [[nodiscard]] rocksdb::DB& db() const { return *db_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool writable() const { return locked_folder_.has_value(); }

  [[nodiscard]] Error read_error(const rocksdb::Status& status) const;

 private:
  std::string path_;
  std::optional<Folder> locked_folder_;
  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::DB> db_;
  Rocks* also_left_open_ = nullptr;
};

}  // namespace hbdao::file
