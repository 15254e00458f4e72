#pragma once

#include <hbdao/store/store.hpp>

#include <memory>

#include "url.hpp"

namespace hbdao::rpc {

/// Opens `hbase://quorum/znode`, checking within `timeout` that ZooKeeper knows a cluster there.
Result<std::shared_ptr<Store>> open_store(const Url& url, Duration timeout);

}  // namespace hbdao::rpc
