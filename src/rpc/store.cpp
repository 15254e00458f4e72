#include "rpc/store.hpp"

#include <utility>

#include "rpc/admin.hpp"
#include "rpc/counter.hpp"
#include "rpc/open.hpp"
#include "rpc/registry.hpp"
#include "rpc/rows.hpp"
#include "rpc/scanner.hpp"
#include "rpc/zookeeper.hpp"
#include "wire/remote_store.hpp"
#include "wire/retry.hpp"

namespace hbdao::rpc {
namespace {

class RpcStore final : public RemoteStore {
 public:
  explicit RpcStore(std::unique_ptr<Cluster> cluster) : cluster_(std::move(cluster)) {}

  [[nodiscard]] StoreTraits traits() const override {
    return {.remote = true, .coarse_timestamps = true};
  }

  Task<> execute(Call& call, std::span<RowOp* const> ops) override {
    return execute_rows(*cluster_, call, ops);
  }

  Task<Result<ScanBatch>> scan(Call& call, const Scan& scan) override {
    return naming_table(scan.table, scan_rows(*cluster_, call, scan));
  }

  Task<Result<std::uint64_t>> count(Call& call, const Scan& scan) override {
    return naming_table(scan.table, count_rows(*cluster_, call, scan));
  }

  Task<Result<std::vector<std::string>>> split_points(Call& call, std::string_view table) override {
    return naming_table(table, admin::split_points(*cluster_, call, table));
  }

  Task<Result<std::vector<RegionLoad>>> region_loads(Call& call, std::string_view table) override {
    return naming_table(table, admin::region_loads(*cluster_, call, table));
  }

  Task<Result<std::vector<std::string>>> tables(Call& call) override {
    return admin::tables(*cluster_, call);
  }

  Task<Result<void>> create_table(Call& call, const TableSpec& table) override {
    return naming_table(table.name, admin::create_table(*cluster_, call, table));
  }

  Task<Result<void>> drop_table(Call& call, std::string_view table) override {
    return naming_table(table, admin::drop_table(*cluster_, call, table));
  }

 private:
  Task<Result<TableDescriptor>> read_descriptor(Call& call, std::string_view table) override {
    return admin::read_descriptor(*cluster_, call, table);
  }

  Task<Result<void>> request_family(Call& call, std::string_view table,
                                    const FamilyDescriptor& family) override {
    return admin::request_family(*cluster_, call, table, family);
  }

  Task<Result<void>> replace_family(Call& call, std::string_view table,
                                    const FamilyDescriptor& family) override {
    return admin::replace_family(*cluster_, call, table, family);
  }

  Task<Result<void>> replace_table(Call& call, const TableDescriptor& table) override {
    return admin::replace_table(*cluster_, call, table);
  }

  std::unique_ptr<Cluster> cluster_;
};

}  // namespace

std::shared_ptr<Store> make_store(std::unique_ptr<Cluster> cluster) {
  return std::make_shared<RpcStore>(std::move(cluster));
}

Result<std::shared_ptr<Store>> open_store(const Url& url, const Options& options) {
  const auto known = refuse_parameters(url, common_remote_parameters);
  auto security = known ? Security::load(options, Dialect::rpc) : known.error();
  if (!security) {
    return security.error();
  }
  auto network = std::make_unique<Network>(std::move(*security));
  auto bootstrap = url.scheme == "hbase" ? zookeeper_bootstrap(*network, url)
                                         : registry_bootstrap(*network, url);
  if (!bootstrap) {
    return bootstrap.error();
  }
  Mailbox home;
  Call call(home, options.deadline);
  auto cluster = std::make_unique<Cluster>(std::move(network), std::move(*bootstrap));
  if (const auto found = home.run(cluster->read_roots(call)); !found) {
    return found.error().error;
  }
  return make_store(std::move(cluster));
}

}  // namespace hbdao::rpc
