#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/dao/database.hpp>
#include <hbdao/embedded/memory_store.hpp>
#include <hbdao/engine/store_engine.hpp>
#include <hbdao/model/options.hpp>

#include <memory>
#include <utility>

namespace hbdao {

/// A new, empty database in memory, with nothing to link.
/// This header holds the whole engine: include it in one source file, and pass `Database` around.
inline Result<Database> open_memory(Options options = {}) {
  auto engine = engine::StoreEngine::create(std::make_shared<MemoryStore>(), std::move(options));
  if (!engine) {
    return engine.error();
  }
  return Database(std::move(*engine));
}

}  // namespace hbdao
