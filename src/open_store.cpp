#include "open_store.hpp"

#include <hbdao/embedded/memory_store.hpp>

#ifdef HBDAO_WITH_FILE
#include "file/open.hpp"
#endif
#ifdef HBDAO_WITH_HBASE
#include "rpc/open.hpp"
#endif

namespace hbdao {

Result<std::shared_ptr<Store>> open_store(const Url& url, [[maybe_unused]] const Options& options) {
  if (url.scheme == "memory") {
    if (!url.parameters.empty()) {
      return Error(Errc::invalid_url, "URL has an unknown parameter")
          .with("parameter", url.parameters.begin()->first)
          .with_hint("memory:// takes prefix and namespace");
    }
    if (!url.authority.empty() || url.path.size() > 1) {
      return Error(Errc::invalid_url, "memory:// takes no host or path")
          .with_hint("each open gives a new database: copy the Database to share it");
    }
    return std::shared_ptr<Store>(std::make_shared<MemoryStore>());
  }
#ifdef HBDAO_WITH_FILE
  if (url.scheme == "file") {
    return file::open_store(url);
  }
#endif
#ifdef HBDAO_WITH_HBASE
  if (url.scheme == "hbase") {
    return rpc::open_store(url, options.deadline);
  }
#endif
  if (url.scheme == "file" || url.scheme == "hbase") {
    return Error(Errc::invalid_url, "libhbdao was built without this store")
        .with("scheme", url.scheme)
        .with_hint("build it with -D" + url.scheme + "=enabled");
  }
  return Error(Errc::invalid_url, "URL has an unknown scheme")
      .with("scheme", url.scheme)
      .with_hint("use memory://, file:///folder or hbase://quorum:port/znode");
}

}  // namespace hbdao
