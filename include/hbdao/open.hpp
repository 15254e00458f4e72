#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/dao/database.hpp>
#include <hbdao/model/options.hpp>

#include <memory>
#include <string_view>

namespace hbdao {

class Store;

/// Opens `memory://`, `file:///folder` or `hbase://quorum:port/znode`. Needs libhbdao.
/// Every URL takes `?prefix=` and `?namespace=`, which `options` may repeat but not contradict.
Result<Database> open(std::string_view url, Options options = {});

/// A database on a store of your own, or on a wrapper around one from `open_store`.
Result<Database> open(std::shared_ptr<Store> store, Options options = {});

/// The raw rows and cells behind a URL, which may not have a prefix or namespace.
/// See <hbdao/store/store.hpp>.
Result<std::shared_ptr<Store>> open_store(std::string_view url, const Options& options = {});

}  // namespace hbdao
