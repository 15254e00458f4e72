#pragma once

#include <hbdao/store/store.hpp>

#include <memory>

#include "rpc/cluster.hpp"

namespace hbdao::rpc {

/// The store over HBase's native RPC.
std::shared_ptr<Store> make_store(std::unique_ptr<Cluster> cluster);

}  // namespace hbdao::rpc
