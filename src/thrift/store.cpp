#include <chrono>
#include <utility>

#include "thrift/admin.hpp"
#include "thrift/open.hpp"
#include "thrift/rows.hpp"
#include "thrift/scanner.hpp"
#include "wire/remote_store.hpp"

namespace hbdao::thrift {
namespace {

class ThriftStore final : public RemoteStore {
 public:
  explicit ThriftStore(Settings settings) : pool_(std::move(settings)) {}

  Result<void> check(Instant deadline) { return pool_.gateways().check(deadline); }

  [[nodiscard]] StoreTraits traits() const override {
    return {.remote = true,
            .coarse_timestamps = true,
            .loose_increment_guards = true,
            .single_column_guards = true};
  }

  Task<> execute(Call& call, std::span<RowOp* const> ops) override {
    return execute_rows(pool_, call, ops);
  }

  Task<Result<ScanBatch>> scan(Call& call, const Scan& scan) override {
    return naming_table(scan.table, scanner_.scan(call, scan));
  }

  Task<Result<std::uint64_t>> count(Call& /*call*/, const Scan& scan) override {
    co_return Error(Errc::unsupported, "a gateway counts only by scanning")
        .with("table", scan.table);
  }

  Task<Result<std::vector<std::string>>> split_points(Call& call, std::string_view table) override {
    return naming_table(table, admin::split_points(pool_, call, table));
  }

  Task<Result<std::vector<std::string>>> tables(Call& call) override {
    return admin::tables(pool_, call);
  }

  Task<Result<void>> create_table(Call& call, const TableSpec& table) override {
    return naming_table(table.name, admin::create_table(pool_, call, table));
  }

  Task<Result<void>> drop_table(Call& call, std::string_view table) override {
    return naming_table(table, admin::drop_table(pool_, call, table));
  }

 private:
  Task<Result<TableDescriptor>> read_descriptor(Call& call, std::string_view table) override {
    return admin::read_descriptor(pool_, call, table);
  }

  Task<Result<void>> request_family(Call& call, std::string_view table,
                                    const FamilyDescriptor& family) override {
    return admin::request_family(pool_, call, table, family);
  }

  Task<Result<void>> replace_family(Call& call, std::string_view table,
                                    const FamilyDescriptor& family) override {
    return admin::replace_family(pool_, call, table, family);
  }

  Task<Result<void>> replace_table(Call& call, const TableDescriptor& table) override {
    return admin::replace_table(pool_, call, table);
  }

  Pool pool_;
  Scanner scanner_{pool_};
};

}  // namespace

Result<std::shared_ptr<Store>> open_store(const Url& url, const Options& options) {
  auto settings = read_settings(url, options);
  if (!settings) {
    return settings.error();
  }
  auto store = std::make_shared<ThriftStore>(std::move(*settings));
  if (const auto checked = store->check(std::chrono::steady_clock::now() + options.deadline);
      !checked) {
    return checked.error();
  }
  return store;
}

}  // namespace hbdao::thrift
