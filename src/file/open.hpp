#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/store/store.hpp>

#include "url.hpp"

#include <memory>

namespace hbdao::file {

/// Opens the folder that a `file://` URL names, and creates it unless `?mode=read` is given.
/// The folder stays locked against other writers until the store is destroyed.
Result<std::shared_ptr<Store>> open_store(const Url& url);

}  // namespace hbdao::file
