#include "rpc/registry.hpp"

#include <atomic>
#include <string>
#include <utility>
#include <vector>

#include "wire/hbdao_master.pb.h"

namespace hbdao::rpc {
namespace {

class Registry final : public Bootstrap {
 public:
  explicit Registry(std::vector<Channel*> servers) : servers_(std::move(servers)) {}

  /// Starts with the server that answered last.
  Task<Outcome<Roots>> read(Call& call) override {
    const std::size_t first = preferred_;
    std::optional<Roots> incomplete;
    std::optional<Failure> last;
    std::string causes;
    for (std::size_t left = servers_.size(); left > 0; --left) {
      const std::size_t index = (first + servers_.size() - left) % servers_.size();
      const Duration share = (call.deadline() - call.now()) / static_cast<Duration::rep>(left);
      Call brief = call.shortened(left > 1 ? std::min(share, patience) : share);
      HBDAO_CO_LET(roots, ask(*servers_[index], brief));
      if (roots && roots->meta) {
        preferred_ = index;
        co_return roots;
      }
      if (roots) {
        incomplete = *roots;
      } else if (roots.error().error.code() == Errc::denied) {
        co_return roots;
      } else {
        last = roots.error();
        causes.append(causes.empty() ? "" : "; ").append(last->error.message());
      }
    }
    if (incomplete) {
      co_return *incomplete;
    }
    co_return Failure{Error(last->error.code() == Errc::deadline_exceeded ? Errc::deadline_exceeded
                                                                          : Errc::unavailable,
                            "none of the URL's servers says where hbase:meta is")
                          .with_cause(causes)
                          .with_hint("list masters or, from HBase 2.5, region servers"),
                      Remedy::back_off};
  }

 private:
  /// How long a server may be silent before the next one is asked.
  static constexpr Duration patience = std::chrono::seconds(3);

  static Task<Outcome<Roots>> ask(Channel& server, Call& call) {
    const pb::GetMetaRegionLocationsRequest for_meta;
    const pb::GetActiveMasterRequest for_master;
    pb::GetMetaRegionLocationsResponse meta;
    pb::GetActiveMasterResponse master;
    HBDAO_CO_CHECK(server.ask(call, "GetMetaRegionLocations", for_meta, meta));
    HBDAO_CO_CHECK(server.ask(call, "GetActiveMaster", for_master, master));
    Roots roots{std::nullopt, address_of(master.server_name())};
    for (const pb::RegionLocation& location : meta.meta_locations()) {
      if (location.region_info().replica_id() == 0) {
        roots.meta = address_of(location.server_name());
      }
    }
    co_return roots;
  }

  const std::vector<Channel*> servers_;
  std::atomic<std::size_t> preferred_ = 0;
};

}  // namespace

Result<std::vector<Address>> registry_hosts(const Url& url) {
  constexpr std::string_view form = "write hbase+rpc://master1,master2:16000";
  if (url.path.size() > 1) {
    return Error(Errc::invalid_url, "hbase+rpc:// takes no path").with_hint(form);
  }
  return parse_hosts(url.authority, 16000, form);
}

Result<std::unique_ptr<Bootstrap>> registry_bootstrap(Network& network, const Url& url) {
  const auto hosts = registry_hosts(url);
  if (!hosts) {
    return hosts.error();
  }
  std::vector<Channel*> servers;
  for (const Address& host : *hosts) {
    servers.push_back(&network.channel(host, Service::registry));
  }
  return std::make_unique<Registry>(std::move(servers));
}

}  // namespace hbdao::rpc
