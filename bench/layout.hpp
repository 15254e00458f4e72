#pragma once

#include "setup.hpp"

#include <hbdao/open.hpp>
#include <hbdao/store/store_wrapper.hpp>

#include <cstddef>
#include <utility>

namespace bench {

/// A store that creates every contestant's tables alike: with the regions that were asked for,
/// which never split in the middle of a run.
class LayoutStore : public hbdao::StoreWrapper {
 public:
  explicit LayoutStore(Setup setup)
      : StoreWrapper(hbdao::open_store(setup.url).value()), setup_(std::move(setup)) {}

  hbdao::Task<hbdao::Result<void>> create_table(hbdao::Call& call,
                                                const hbdao::TableSpec& table) override {
    hbdao::TableSpec spec = table;
    spec.attributes["SPLIT_ENABLED"] = "false";
    if (spec.name.ends_with("RECORD")) {
      const bool is_read = spec.name.find("READ_") != std::string::npos;
      for (std::size_t i = 1; i < setup_.regions; ++i) {
        spec.splits.push_back(
            Setup::key(is_read ? setup_.rows * i / setup_.regions : i * Setup::keys_per_region));
      }
    }
    auto created = StoreWrapper::create_table(call, spec);
    co_return co_await created;
  }

 private:
  Setup setup_;
};

}  // namespace bench
