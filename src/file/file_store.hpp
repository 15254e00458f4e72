#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/embedded/row_editor.hpp>
#include <hbdao/store/store.hpp>

#include "file/folder.hpp"

#include <chrono>
#include <filesystem>
#include <memory>

namespace hbdao::file {

struct Settings {
  std::filesystem::path folder;
  Access access = Access::write;
  bool sync = true;      ///< Whether a write waits for the disk.
  bool recover = false;  ///< Whether to give up the writes that follow damage in the log.
  embedded::Clock clock = embedded::wall_clock;
  /// Files are rewritten without their expired cells once they are as old as the shortest TTL,
  /// but no sooner than this.
  std::chrono::seconds min_rewrite_age = std::chrono::hours(1);
};

Result<std::shared_ptr<Store>> open_file_store(const Settings& settings);

}  // namespace hbdao::file
