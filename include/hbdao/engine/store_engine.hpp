#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/blocking_table.hpp>
#include <hbdao/engine/schema/names.hpp>
#include <hbdao/engine/schema/schema_builder.hpp>
#include <hbdao/model/engine.hpp>
#include <hbdao/model/options.hpp>
#include <hbdao/store/store.hpp>

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace hbdao::engine {

inline Result<void> check_deadline(const Options& options) {
  constexpr std::chrono::hours longest{24 * 365};
  if (options.deadline.count() <= 0 || options.deadline > longest) {
    return Error(Errc::invalid_argument, "deadline must lie between a millisecond and a year")
        .with("milliseconds", options.deadline.count());
  }
  return {};
}

/// The one engine, on any store.
class StoreEngine final : public model::Engine {
 public:
  static Result<std::shared_ptr<model::Engine>> create(std::shared_ptr<Store> store,
                                                       Options options) {
    const auto deadline = check_deadline(options);
    auto names = deadline ? TableNames::create(options) : deadline.error();
    if (!names) {
      return names.error();
    }
    return std::make_shared<StoreEngine>(std::move(store), std::move(options), std::move(*names));
  }

  StoreEngine(std::shared_ptr<Store> store, Options options, TableNames names)
      : store_(std::move(store)), options_(std::move(options)), names_(std::move(names)) {}

  model::Table& table(const model::EntityType& type) override {
    const std::lock_guard lock(mutex_);
    auto& table = tables_[&type];
    if (!table) {
      table = std::make_unique<BlockingTable>(*store_, options_, tokens_, type,
                                              SchemaBuilder::build(type, names_));
    }
    return *table;
  }

 private:
  std::shared_ptr<Store> store_;
  Options options_;
  TableNames names_;
  Tokens tokens_;
  std::mutex mutex_;
  std::map<const model::EntityType*, std::unique_ptr<BlockingTable>> tables_;
};

}  // namespace hbdao::engine
