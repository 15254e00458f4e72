#pragma once

#include <atomic>
#include <memory>
#include <string_view>
#include <vector>

#include "rpc/bootstrap.hpp"
#include "rpc/network.hpp"
#include "rpc/region_cache.hpp"

namespace hbdao::rpc {

enum class TableState { missing, enabling, enabled, disabled };

/// True when the server itself, rather than one region on it, seems to be gone.
bool is_server_lost(const Failure& failure);

/// Finds the server for a request. Safe to use from several threads.
/// A method that gives an `Outcome` makes one attempt; one that gives a `Result` retries.
class Cluster {
 public:
  Cluster(std::unique_ptr<Network> network, std::unique_ptr<Bootstrap> bootstrap);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  RegionCache& cache() { return cache_; }

  /// Learns where the master and hbase:meta are.
  Task<Outcome<void>> read_roots(Call& call);

  Task<Outcome<Reply>> ask_master(Call& call, std::string_view method, const Message& request,
                                  Message& response);

  /// Asks a region's server, and forgets the region if that fails in a way that calls for it.
  Task<Outcome<Reply>> ask_region(Call& call, const Region& region, std::string_view method,
                                  const Message& request, Message& response);

  /// Asks the AdminService of a region's server.
  Task<Outcome<Reply>> ask_admin(Call& call, const Region& region, std::string_view method,
                                 const Message& request, Message& response);

  /// Drops from the cache what `failure` casts doubt on.
  void note_failure(const Region& region, const Failure& failure);

  /// Looks in the cache, then in hbase:meta. That lists a disabled table's regions as if they were
  /// served, so after `failures` the table's state is checked too. An error that holds only from
  /// some key up to `position` has that key in its context, as `region_start`.
  Task<Outcome<RegionPtr>> locate(Call& call, std::string_view table, Position position,
                                  int failures);

  /// Regions that together cover `range`, last first, each with the part that it is to stand for.
  Task<Result<std::vector<std::pair<RegionPtr, KeyRange>>>> cover(Call& call,
                                                                  std::string_view table,
                                                                  KeyRange range, int failures = 0);

  Task<Outcome<TableState>> table_state(Call& call, std::string_view table);

 private:
  Task<Outcome<Reply>> ask_root(Call& call, std::atomic<Channel*>& root, std::string_view method,
                                const Message& request, Message& response);
  Task<Outcome<RegionPtr>> look_up(Call& call, std::string_view table, Position position);
  Task<Outcome<RegionPtr>> look_up_enabled(Call& call, std::string_view table, Position position,
                                           int failures);

  std::unique_ptr<Network> network_;
  std::unique_ptr<Bootstrap> bootstrap_;
  std::atomic<Channel*> meta_ = nullptr;
  std::atomic<Channel*> master_ = nullptr;
  std::atomic<int> lookups_ = 0;
  RegionCache cache_;
};

}  // namespace hbdao::rpc
