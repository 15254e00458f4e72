#include "rpc/cluster.hpp"

#include <hbdao/store/table_rules.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "rpc/cell_block.hpp"
#include "rpc/multi.hpp"
#include "wire/hbdao_client.pb.h"
#include "wire/hbdao_master.pb.h"
#include "wire/remote_store.hpp"
#include "wire/retry.hpp"

namespace hbdao::rpc {
namespace {

constexpr std::string_view meta_region = "hbase:meta,,1";

/// A lookup also reads the regions before the one it wants. That gets past lingering split
/// parents, and warms the cache.
constexpr std::uint32_t regions_per_lookup = 32;

/// More lookups than this at once would mostly ask hbase:meta the same.
constexpr int max_lookups = 8;

/// Meta's row keys are region names, `table,start key,id`, compared part by part.
pb::ScanRequest meta_scan(std::string_view table, Position position) {
  std::string start(table);
  if (position.direction == Direction::forward) {
    start.append(",").append(position.key).append(",99999999999999");
  } else if (position.key.empty()) {
    start.append(1, '\0').append(",,");
  } else {
    start.append(",").append(position.key).append(",");
  }
  pb::ScanRequest request;
  set_region(*request.mutable_region(), meta_region);
  request.set_number_of_rows(regions_per_lookup);
  request.set_close_scanner(true);
  pb::Scan& scan = *request.mutable_scan();
  scan.set_start_row(start);
  scan.set_stop_row(std::string(table) + ",,");
  scan.set_include_stop_row(true);
  scan.set_reversed(true);
  scan.set_readtype(pb::Scan::PREAD);
  pb::Column& info = *scan.add_column();
  info.set_family("info");
  info.add_qualifier("regioninfo");
  info.add_qualifier("server");
  return request;
}

std::string_view start_key_in(std::string_view region_name) {
  const std::string_view without_id = region_name.substr(0, region_name.rfind(','));
  return without_id.substr(without_id.find(',') + 1);
}

/// Null unless the row describes a region that a server should be serving.
RegionPtr read_region(const Row& row, std::string_view table, Network& network) {
  const Cell* info_cell = row.find("info", "regioninfo");
  const Cell* server_cell = row.find("info", "server");
  pb::RegionInfo info;
  if (info_cell == nullptr || server_cell == nullptr || !info_cell->value.starts_with("PBUF") ||
      !parse_message(info_cell->value.substr(4), info) || info.split() || info.offline()) {
    return nullptr;
  }
  const auto address = parse_address(server_cell->value);
  KeyRange range{info.start_key(), info.end_key()};
  if (!address || range.empty()) {
    return nullptr;
  }
  return std::make_shared<Region>(Region{std::string(table), std::string(row.key), std::move(range),
                                         &network.channel(*address, Service::client)});
}

bool casts_doubt(const Failure& failure) {
  return failure.remedy == Remedy::relocate || failure.error.code() == Errc::corrupt;
}

}  // namespace

bool is_server_lost(const Failure& failure) {
  return failure.error.code() == Errc::unavailable && failure.error.context("exception").empty();
}

Cluster::Cluster(std::unique_ptr<Network> network, std::unique_ptr<Bootstrap> bootstrap)
    : network_(std::move(network)), bootstrap_(std::move(bootstrap)) {}

Cluster::~Cluster() { network_->stop(); }

Task<Outcome<void>> Cluster::read_roots(Call& call) {
  HBDAO_CO_TRY(roots, bootstrap_->read(call));
  if (roots.meta) {
    meta_ = &network_->channel(*roots.meta, Service::client);
  }
  if (roots.master) {
    master_ = &network_->channel(*roots.master, Service::master);
  }
  co_return {};
}

Task<Outcome<Reply>> Cluster::ask_root(Call& call, std::atomic<Channel*>& root,
                                       std::string_view method, const Message& request,
                                       Message& response) {
  Channel* channel = root;
  if (channel == nullptr) {
    HBDAO_CO_CHECK(read_roots(call));
    channel = root;
  }
  if (channel == nullptr) {
    const std::string_view why =
        &root == &master_ ? "cluster has no active master" : "no server has hbase:meta open";
    co_return Failure{Error(Errc::unavailable, why), Remedy::back_off};
  }
  HBDAO_CO_LET(reply, channel->ask(call, method, request, response));
  if (!reply && casts_doubt(reply.error())) {
    root.compare_exchange_strong(channel, nullptr);
  }
  co_return std::move(reply);
}

Task<Outcome<Reply>> Cluster::ask_master(Call& call, std::string_view method,
                                         const Message& request, Message& response) {
  return ask_root(call, master_, method, request, response);
}

Task<Outcome<Reply>> Cluster::ask_region(Call& call, const Region& region, std::string_view method,
                                         const Message& request, Message& response) {
  HBDAO_CO_LET(reply, region.server->ask(call, method, request, response));
  if (!reply) {
    note_failure(region, reply.error());
  }
  co_return std::move(reply);
}

Task<Outcome<Reply>> Cluster::ask_admin(Call& call, const Region& region, std::string_view method,
                                        const Message& request, Message& response) {
  Channel& admin =
      network_->channel(parse_address(region.server->address()).value(), Service::admin);
  return admin.ask(call, method, request, response);
}

void Cluster::note_failure(const Region& region, const Failure& failure) {
  if (casts_doubt(failure) && cache_.forget(region) && is_server_lost(failure)) {
    cache_.forget_server(region.server);
  }
}

Task<Outcome<TableState>> Cluster::table_state(Call& call, std::string_view table) {
  if (const auto checked = check_table_name(table); !checked) {
    co_return Failure{checked.error()};
  }
  pb::GetRequest request;
  set_region(*request.mutable_region(), meta_region);
  request.mutable_get()->mutable_row()->assign(canonical_name(table));
  request.mutable_get()->add_column()->set_family("table");
  pb::GetResponse response;
  HBDAO_CO_TRY(reply, ask_root(call, meta_, "Get", request, response));

  Row row;
  pb::TableState state;
  const auto count = static_cast<std::size_t>(response.result().associated_cell_count());
  const bool intact = take_row(reply.cells, count, row);
  const Cell* cell = row.find("table", "state");
  if (!intact || (cell != nullptr && !parse_message(cell->value, state))) {
    co_return malformed_reply("bad table state in hbase:meta");
  }
  if (cell == nullptr) {
    co_return TableState::missing;
  }
  if (state.state() == pb::TableState::ENABLED) {
    co_return TableState::enabled;
  }
  co_return state.state() == pb::TableState::ENABLING ? TableState::enabling : TableState::disabled;
}

Task<Outcome<RegionPtr>> Cluster::look_up(Call& call, std::string_view table, Position position) {
  if (const auto checked = check_table_name(table); !checked) {
    co_return Failure{checked.error()};
  }
  const pb::ScanRequest request = meta_scan(canonical_name(table), position);
  pb::ScanResponse response;
  HBDAO_CO_TRY(reply, ask_root(call, meta_, "Scan", request, response));
  if (response.cells_per_result().empty() && !response.more_results_in_region()) {
    cache_.forget_table(table);
    co_return Failure{missing_table(table)};
  }

  RegionPtr found;
  std::optional<std::string_view> nearest_start;
  Row row;
  for (const std::uint32_t count : response.cells_per_result()) {
    if (!take_row(reply.cells, count, row)) {
      co_return malformed_reply("bad cells from hbase:meta");
    }
    nearest_start = nearest_start.value_or(start_key_in(row.key));
    if (RegionPtr region = read_region(row, table, *network_)) {
      found = !found && position.lies_in(region->range) ? region : found;
      cache_.insert(std::move(region));
    }
  }
  if (!found) {
    co_return Failure{Error(Errc::unavailable, "region is not assigned to a server")
                          .with("region_start", nearest_start.value_or("")),
                      Remedy::back_off};
  }
  co_return found;
}

Task<Outcome<RegionPtr>> Cluster::locate(Call& call, std::string_view table, Position position,
                                         int failures) {
  // Another call's lookup will likely bring this region too. It may be stalled in its user's
  // callback, though, so nobody waits long for it.
  for (int waits = 0;; ++waits) {
    if (RegionPtr cached = cache_.find(table, position)) {
      co_return cached;
    }
    if (lookups_ < max_lookups || waits == 8 || call.expired()) {
      break;
    }
    HBDAO_CO_AWAIT(call.back_off(waits, std::chrono::milliseconds(1)));
  }
  ++lookups_;
  HBDAO_CO_LET(found, look_up_enabled(call, table, position, failures));
  --lookups_;
  co_return std::move(found);
}

Task<Outcome<RegionPtr>> Cluster::look_up_enabled(Call& call, std::string_view table,
                                                  Position position, int failures) {
  if (failures != 0) {
    HBDAO_CO_TRY(state, table_state(call, table));
    if (state == TableState::disabled) {
      co_return Failure{disabled_table(table)};
    }
  }
  HBDAO_CO_LET(found, look_up(call, table, position));
  co_return std::move(found);
}

Task<Result<std::vector<std::pair<RegionPtr, KeyRange>>>> Cluster::cover(Call& call,
                                                                         std::string_view table,
                                                                         KeyRange range,
                                                                         int failures) {
  std::vector<std::pair<RegionPtr, KeyRange>> parts;
  Retry retry(call, failures);
  for (;;) {
    const Position end{range.end, Direction::backward};
    HBDAO_CO_LET(found, locate(call, table, end, retry.failures()));
    if (!found) {
      HBDAO_CO_CHECK(retry.after(found.error()));
      continue;
    }
    const std::string begin = std::max(range.begin, (*found)->range.begin);
    parts.emplace_back(std::move(*found), KeyRange{begin, range.end});
    if (begin == range.begin) {
      co_return parts;
    }
    range.end = begin;
  }
}

}  // namespace hbdao::rpc
