#pragma once

#include <hbdao/core/result.hpp>

#include <filesystem>
#include <utility>

namespace hbdao::file {

enum class Access { read, write };

/// An open file or folder, and any `flock` on it. Unlike `fcntl` locks, those also keep out the
/// same process, whatever path it uses.
class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  static Result<Descriptor> open(const std::filesystem::path& path, int flags);

  /// `Errc::locked` if `operation` has `LOCK_NB` and the lock is taken.
  static Result<Descriptor> lock(const std::filesystem::path& path, int operation);

  [[nodiscard]] int fd() const { return fd_; }

 private:
  int fd_ = -1;
};

/// A database's folder, known to be ours and in a format that this release reads.
class Folder {
 public:
  /// For writing: creates the folder if need be, and locks it for the life of the result.
  /// For reading: stops the writer from deleting files for the life of the result.
  static Result<Folder> open(const std::filesystem::path& path, Access access);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path rocksdb_path() const { return path_ / rocksdb_name; }

  /// True until `finish_creation` has succeeded, in this process or an earlier one.
  [[nodiscard]] bool is_new() const { return is_new_; }
  Result<void> finish_creation();

  /// Keeps readers from opening the folder while the result lives. Fails if one is doing so.
  static Result<Descriptor> lock_out_readers(const std::filesystem::path& rocksdb_path);

 private:
  static constexpr const char* rocksdb_name = "rocksdb";

  Result<void> open_to_read();
  Result<void> open_to_write();
  /// Sets `is_new_`, or refuses the folder.
  Result<void> inspect();

  std::filesystem::path path_;
  Descriptor lock_;
  bool is_new_ = false;
};

}  // namespace hbdao::file
