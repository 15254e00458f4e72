#include <hbdao/engine/store_engine.hpp>
#include <hbdao/open.hpp>

#include <string>
#include <utility>

#include "open_store.hpp"
#include "url.hpp"

namespace hbdao {

Result<Database> open(std::string_view url, Options options) {
  auto parsed = parse_url(url);
  if (!parsed) {
    return parsed.error();
  }
  const auto taken = detail::first_failure(
      {take_option(*parsed, "prefix", options.prefix),
       take_option(*parsed, "namespace", options.namespace_name), engine::check_options(options)});
  if (!taken) {
    return taken.error();
  }
  // Before the store is opened, which may create a folder.
  if (const auto names = engine::TableNames::create(options); !names) {
    return names.error();
  }
  auto store = open_store(*parsed, options);
  if (!store) {
    return store.error();
  }
  return open(std::move(*store), std::move(options));
}

Result<std::shared_ptr<Store>> open_store(std::string_view url, const Options& options) {
  const auto deadline = engine::check_options(options);
  const auto parsed = deadline ? parse_url(url) : deadline.error();
  if (!parsed) {
    return parsed.error();
  }
  if (parsed->parameters.contains("prefix") || parsed->parameters.contains("namespace")) {
    return Error(Errc::invalid_url, "a store has no prefix or namespace")
        .with_hint("give them in the Options of open(store, options)");
  }
  return open_store(*parsed, options);
}

Result<std::shared_ptr<model::Engine>> open_engine(std::shared_ptr<Store> store, Options options) {
  return engine::StoreEngine::create(std::move(store), std::move(options));
}

Result<Database> open(std::shared_ptr<Store> store, Options options) {
  if (!store) {
    return Error(Errc::invalid_argument, "store is null");
  }
  auto engine = open_engine(std::move(store), std::move(options));
  if (!engine) {
    return engine.error();
  }
  return Database(std::move(*engine));
}

}  // namespace hbdao
