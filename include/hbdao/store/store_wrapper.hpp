#pragma once

#include <hbdao/store/store.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao {

/// Passes every call on to another store. Override the ones that you want to watch or change.
class StoreWrapper : public Store {
 public:
  explicit StoreWrapper(std::shared_ptr<Store> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] StoreTraits traits() const override { return inner_->traits(); }

  Task<> execute(Call& call, std::span<RowOp* const> ops) override {
    return inner_->execute(call, ops);
  }
  Task<Result<ScanBatch>> scan(Call& call, const Scan& scan) override {
    return inner_->scan(call, scan);
  }
  Task<Result<std::uint64_t>> count(Call& call, const Scan& scan) override {
    return inner_->count(call, scan);
  }
  Task<Result<std::vector<std::string>>> split_points(Call& call, std::string_view table) override {
    return inner_->split_points(call, table);
  }
  Task<Result<std::vector<RegionLoad>>> region_loads(Call& call, std::string_view table) override {
    return inner_->region_loads(call, table);
  }
  Task<Result<std::vector<std::string>>> tables(Call& call) override {
    return inner_->tables(call);
  }
  Task<Result<TableSpec>> describe(Call& call, std::string_view table) override {
    return inner_->describe(call, table);
  }
  Task<Result<void>> create_table(Call& call, const TableSpec& table) override {
    return inner_->create_table(call, table);
  }
  Task<Result<void>> add_family(Call& call, std::string_view table,
                                const FamilySpec& family) override {
    return inner_->add_family(call, table, family);
  }
  Task<Result<void>> alter_family(Call& call, std::string_view table,
                                  const FamilySpec& family) override {
    return inner_->alter_family(call, table, family);
  }
  Task<Result<void>> alter_table(Call& call, std::string_view table,
                                 const Attributes& attributes) override {
    return inner_->alter_table(call, table, attributes);
  }
  Task<Result<void>> drop_table(Call& call, std::string_view table) override {
    return inner_->drop_table(call, table);
  }

 private:
  std::shared_ptr<Store> inner_;
};

}  // namespace hbdao
