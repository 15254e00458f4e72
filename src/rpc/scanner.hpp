#pragma once

#include <hbdao/store/scan.hpp>

#include "rpc/cluster.hpp"

namespace hbdao::rpc {

/// `Store::scan`. While a server reports progress that no `rest` can express, it renews the call.
Task<Result<ScanBatch>> scan_rows(Cluster& cluster, Call& call, const Scan& scan);

}  // namespace hbdao::rpc
