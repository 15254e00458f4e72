#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/store/store.hpp>

#include "file/folder.hpp"

#include <filesystem>
#include <memory>

namespace hbdao::file {

struct Settings {
  std::filesystem::path folder;
  Access access = Access::write;
  bool sync = false;  ///< Whether a write waits for the disk.
};

Result<std::shared_ptr<Store>> open_file_store(const Settings& settings);

}  // namespace hbdao::file
