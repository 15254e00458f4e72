#pragma once

#include "rpc/mock_server.hpp"
#include "rpc/store.hpp"
#include "wire/hbdao_master.pb.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

// What a store needs to take mock servers for a cluster with one table, `t`.
namespace hbdao::test {

class FixedRoots final : public rpc::Bootstrap {
 public:
  explicit FixedRoots(rpc::Address address) : address_(std::move(address)) {}

  Task<rpc::Outcome<rpc::Roots>> read(Call& /*call*/) override {
    const rpc::Roots roots{address_, std::nullopt};
    co_return roots;
  }

 private:
  rpc::Address address_;
};

inline std::shared_ptr<Store> store_with_meta(const MockServer& meta) {
  return rpc::make_store(std::make_unique<rpc::Cluster>(
      std::make_unique<rpc::Network>(), std::make_unique<FixedRoots>(meta.address())));
}

/// The two cells by which hbase:meta describes a region.
inline std::string meta_row(const std::string& begin, const std::string& end,
                            const rpc::Address& server) {
  pb::RegionInfo info;
  info.set_start_key(begin);
  info.set_end_key(end);
  const std::string name = "t," + begin + ",1";
  return cell_bytes(name, {"info", "regioninfo", "PBUF" + info.SerializeAsString()}) +
         cell_bytes(name, {"info", "server", server.text()});
}

inline std::optional<std::string> succeed(const WireRequest& request) {
  return reply_bytes(request.header.call_id(), success_for(request.message<pb::MultiRequest>()));
}

}  // namespace hbdao::test
