#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/model/engine.hpp>
#include <hbdao/model/options.hpp>
#include <hbdao/store/store.hpp>

#include <memory>
#include <vector>

#include "url.hpp"
#include "wire/address.hpp"

namespace hbdao {

Result<std::shared_ptr<Store>> open_store(Url url, Options options);

/// The hosts that opening this URL begins with; none for an embedded store.
Result<std::vector<wire::Address>> hosts_of(Url url, Options options);

/// What `open` wraps in a `Database`.
Result<std::shared_ptr<model::Engine>> open_engine(std::shared_ptr<Store> store, Options options);

}  // namespace hbdao
