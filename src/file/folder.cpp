#include "file/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <string>
#include <string_view>
#include <system_error>

namespace hbdao::file {
namespace {

namespace fs = std::filesystem;

constexpr unsigned format_version = 1;
constexpr std::string_view format_prefix = "hbdao format ";
constexpr const char* format_name = "HBDAO";
// The format file has this name until the database is complete.
constexpr const char* draft_name = "HBDAO.new";

std::error_code last_error() { return {errno, std::generic_category()}; }

Error os_error(std::string_view summary, const fs::path& path, std::error_code cause) {
  using enum std::errc;
  Errc code = Errc::store_failure;
  if (cause == permission_denied || cause == operation_not_permitted ||
      cause == read_only_file_system) {
    code = Errc::denied;
  } else if (cause == not_a_directory || cause == file_exists || cause == filename_too_long) {
    code = Errc::invalid_argument;
  } else if (cause == operation_would_block) {
    code = Errc::locked;
  }
  return Error(code, summary).with("path", path.native()).with_cause(cause.message());
}

Result<void> sync(const fs::path& path) {
  const auto file = Descriptor::open(path, O_RDONLY);
  if (!file) {
    return file.error();
  }
  if (fsync(file->fd()) != 0) {
    return os_error("cannot sync to disk", path, last_error());
  }
  return {};
}

/// Creates missing parents too, so that they all outlast a power loss.
Result<void> create_folder(const fs::path& path) {
  fs::path made;
  for (const fs::path& part : path) {
    const fs::path parent = std::exchange(made, made / part);
    std::error_code failure;
    if (fs::create_directory(made, failure)) {
      if (auto synced = sync(parent); !synced) {
        return synced;
      }
    } else if (failure) {
      const bool is_file = failure == std::errc::file_exists;
      return os_error(is_file ? "path is not a folder" : "cannot create folder", made, failure);
    }
  }
  return {};
}

Result<void> write_format(const fs::path& path) {
  const auto file = Descriptor::open(path, O_WRONLY | O_CREAT | O_TRUNC);
  if (!file) {
    return file.error();
  }
  const std::string text = std::string(format_prefix) + std::to_string(format_version) + "\n";
  errno = ENOSPC;  // A short write sets none.
  if (write(file->fd(), text.data(), text.size()) != std::ssize(text) || fsync(file->fd()) != 0) {
    return os_error("cannot write file", path, last_error());
  }
  return sync(path.parent_path());
}

Result<void> check_format(const fs::path& path) {
  const auto file = Descriptor::open(path, O_RDONLY | O_NONBLOCK);
  if (!file) {
    return file.error();
  }
  std::array<char, 64> buffer{};
  const auto size = read(file->fd(), buffer.data(), buffer.size());
  if (size < 0) {
    return os_error("cannot read file", path, last_error());
  }
  const std::string_view text(buffer.data(), static_cast<std::size_t>(size));
  unsigned version = 0;
  if (text.starts_with(format_prefix)) {
    const char* end = std::from_chars(text.begin() + format_prefix.size(), text.end(), version).ptr;
    version = std::string_view(end, text.end()).starts_with('\n') ? version : 0;
  }
  if (version == 0) {
    return Error(Errc::corrupt, "format file is damaged").with("path", path.native());
  }
  if (version > format_version) {
    return Error(Errc::unsupported, "folder has a newer format")
        .with("folder", path.parent_path().native())
        .with("format", version)
        .with("supported", format_version)
        .with_hint("use a newer release of hbdao");
  }
  return {};
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) {
    flock(fd_, LOCK_UN);  // Closing is not enough while a forked child shares the descriptor.
    close(fd_);
  }
}

Result<Descriptor> Descriptor::open(const fs::path& path, int flags) {
  Descriptor file;
  file.fd_ = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (file.fd_ < 0) {
    return os_error("cannot open", path, last_error());
  }
  return file;
}

Result<Descriptor> Descriptor::lock(const fs::path& path, int operation) {
  auto file = open(path, O_RDONLY);
  while (file && flock(file->fd(), operation) != 0) {
    if (errno != EINTR) {
      return os_error("cannot lock", path, last_error());
    }
  }
  return file;
}

Result<Folder> Folder::open(const fs::path& path, Access access) {
  Folder folder;
  std::error_code failure;
  folder.path_ = fs::absolute(path, failure);  // The working directory may change later.
  if (failure) {
    return os_error("cannot find the working directory", path, failure);
  }
  const auto opened = access == Access::read ? folder.open_to_read() : folder.open_to_write();
  if (!opened) {
    return opened.error();
  }
  return folder;
}

Result<void> Folder::open_to_read() {
  if (auto ours = inspect(); !ours) {
    return ours;
  }
  if (is_new_) {
    return Error(Errc::unavailable, "folder holds no database")
        .with("folder", path_.native())
        .with_hint("open it once without mode=read to create one");
  }
  auto lock = Descriptor::lock(rocksdb_path(), LOCK_SH);
  if (!lock) {
    return lock.error();
  }
  lock_ = std::move(*lock);
  return {};
}

Result<void> Folder::open_to_write() {
  if (auto created = create_folder(path_); !created) {
    return created;
  }
  auto lock = Descriptor::lock(path_, LOCK_EX | LOCK_NB);
  if (lock.error().code() == Errc::locked) {
    return Error(Errc::locked, "folder is already open for writing, in this or another process")
        .with("folder", path_.native())
        .with_hint("share one Database within a process, or add ?mode=read for a snapshot");
  }
  if (!lock) {
    return lock.error();
  }
  lock_ = std::move(*lock);
  if (auto ours = inspect(); !ours) {
    return ours;
  }
  if (faccessat(lock_.fd(), is_new_ ? "." : rocksdb_name, W_OK, AT_EACCESS) != 0 &&
      errno != ENOENT) {
    return os_error("cannot write to folder", path_, last_error());
  }
  return is_new_ ? write_format(path_ / draft_name) : Result<void>();
}

Result<void> Folder::inspect() {
  bool has_draft = false;
  bool has_rocksdb = false;
  fs::path stranger;
  std::error_code failure;
  for (fs::directory_iterator entry(path_, failure), end; entry != end; entry.increment(failure)) {
    const fs::path name = entry->path().filename();
    if (name == format_name) {
      return check_format(entry->path());
    }
    if (name == draft_name) {
      has_draft = true;
    } else if (name == rocksdb_name) {
      has_rocksdb = true;
    } else {
      stranger = name;
    }
  }
  if (failure && failure != std::errc::no_such_file_or_directory) {
    return os_error("cannot list folder", path_, failure);
  }
  if (!stranger.empty() || (has_rocksdb && !has_draft)) {
    return Error(Errc::invalid_argument, "folder is neither empty nor an hbdao database")
        .with("folder", path_.native())
        .with("found", stranger.empty() ? rocksdb_name : stranger.native())
        .with_hint("name a new or empty folder");
  }
  is_new_ = true;
  return {};
}

Result<void> Folder::finish_creation() {
  std::error_code failure;
  fs::rename(path_ / draft_name, path_ / format_name, failure);
  if (failure) {
    return os_error("cannot rename", path_ / draft_name, failure);
  }
  is_new_ = false;
  return sync(path_);
}

Result<Descriptor> Folder::lock_out_readers(const fs::path& rocksdb_path) {
  return Descriptor::lock(rocksdb_path, LOCK_EX | LOCK_NB);
}

}  // namespace hbdao::file
