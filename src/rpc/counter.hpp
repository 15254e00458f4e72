#pragma once

#include <hbdao/store/scan.hpp>

#include <cstdint>

#include "rpc/cluster.hpp"

namespace hbdao::rpc {

/// `Store::count`, by the aggregation coprocessor of all regions at once.
Task<Result<std::uint64_t>> count_rows(Cluster& cluster, Call& call, const Scan& scan);

}  // namespace hbdao::rpc
