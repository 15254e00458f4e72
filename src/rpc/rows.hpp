#pragma once

#include <span>

#include "rpc/cluster.hpp"

namespace hbdao::rpc {

/// `Store::execute`: routes each operation, and retries those that certainly can be.
Task<> execute_rows(Cluster& cluster, Call& call, std::span<RowOp* const> ops);

}  // namespace hbdao::rpc
