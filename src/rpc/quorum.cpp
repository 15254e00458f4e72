#include "rpc/quorum.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace hbdao::rpc {
namespace {

bool is_znode(std::string_view path) {
  const std::string closed = std::string(path) + '/';
  const auto has = [&closed](const char* part) { return closed.contains(part); };
  return !has("//") && !has("/./") && !has("/../") &&
         std::ranges::none_of(path, [](unsigned char c) { return std::iscntrl(c) != 0; });
}

}  // namespace

Result<Quorum> parse_quorum(const Url& url) {
  auto members = wire::parse_hosts(url.authority, 2181,
                                   "write hbase://zk1,zk2:2181/hbase, with IPv6 in brackets");
  if (!members) {
    return members.error();
  }
  Quorum quorum{std::move(*members), url.path.size() > 1 ? url.path : "/hbase"};
  if (quorum.znode.ends_with('/')) {
    quorum.znode.pop_back();
  }
  if (!is_znode(quorum.znode)) {
    return Error(Errc::invalid_url, "URL has a bad znode path").with("znode", url.path);
  }
  return quorum;
}

}  // namespace hbdao::rpc
