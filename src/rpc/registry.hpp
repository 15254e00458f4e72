#pragma once

#include <memory>

#include "rpc/bootstrap.hpp"
#include "rpc/network.hpp"
#include "url.hpp"

namespace hbdao::rpc {

Result<std::vector<Address>> registry_hosts(const Url& url);

/// Asks the masters or region servers of an `hbase+rpc://` URL for the roots.
Result<std::unique_ptr<Bootstrap>> registry_bootstrap(Network& network, const Url& url);

}  // namespace hbdao::rpc
