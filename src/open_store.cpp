#include "open_store.hpp"

#include <hbdao/embedded/memory_store.hpp>

#ifdef HBDAO_WITH_FILE
#include "file/open.hpp"
#endif
#ifdef HBDAO_WITH_HBASE
#include "rpc/open.hpp"
#include "rpc/quorum.hpp"
#include "rpc/registry.hpp"
#include "rpc/site_file.hpp"
#endif
#ifdef HBDAO_WITH_THRIFT
#include "thrift/open.hpp"
#include "thrift/settings.hpp"
#endif
#include "security_options.hpp"

namespace hbdao {

Result<std::shared_ptr<Store>> open_store(Url url, Options options) {
  if (url.scheme == "memory") {
    if (const auto known = refuse_parameters(url, "prefix and namespace"); !known) {
      return known.error();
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
  const bool is_hbase =
      url.scheme == "hbase" || url.scheme == "hbase+rpc" || url.scheme == "hbase+site";
  if (is_hbase || url.scheme == "thrift") {
    if (const auto taken = take_security(url, options); !taken) {
      return taken.error();
    }
  }
#ifdef HBDAO_WITH_HBASE
  if (is_hbase) {
    const auto found =
        url.scheme == "hbase+site" ? rpc::read_site_file(url, options) : Result<void>();
    return found ? rpc::open_store(url, options) : found.error();
  }
#endif
#ifdef HBDAO_WITH_THRIFT
  if (url.scheme == "thrift") {
    return thrift::open_store(url, options);
  }
#endif
  if (is_hbase || url.scheme == "file" || url.scheme == "thrift") {
    return Error(Errc::invalid_url, "libhbdao was built without this store")
        .with("scheme", url.scheme)
        .with_hint("build it with -D" + url.scheme.substr(0, url.scheme.find('+')) + "=enabled");
  }
  return Error(Errc::invalid_url, "URL has an unknown scheme")
      .with("scheme", url.scheme)
      .with_hint(url_forms);
}

Result<std::vector<wire::Address>> hosts_of(Url url, Options options) try {
  if (url.scheme.starts_with("hbase") || url.scheme == "thrift") {
    take_security(url, options).value();
  }
#ifdef HBDAO_WITH_HBASE
  if (url.scheme == "hbase+site") {
    rpc::read_site_file(url, options).value();
  }
  if (url.scheme == "hbase") {
    return rpc::parse_quorum(url).value().members;
  }
  if (url.scheme == "hbase+rpc") {
    return rpc::registry_hosts(url);
  }
#endif
#ifdef HBDAO_WITH_THRIFT
  if (url.scheme == "thrift") {
    return thrift::read_settings(url, options).value().gateways;
  }
#endif
  return std::vector<wire::Address>();
} catch (const Exception& fault) {
  return fault.error();
}

}  // namespace hbdao
