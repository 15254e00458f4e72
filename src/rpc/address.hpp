#pragma once

#include <hbdao/core/result.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "url.hpp"

namespace hbdao::rpc {

struct Address {
  std::string host;  ///< A name or an IP address, without brackets.
  std::uint16_t port = 0;

  /// `host:port`, or `[host]:port` for IPv6.
  [[nodiscard]] std::string text() const;
  auto operator<=>(const Address&) const = default;
};

/// Reads `host:port` as hbase:meta spells it, where IPv6 may lack brackets.
std::optional<Address> parse_address(std::string_view text);

/// Where ZooKeeper keeps a cluster's addresses.
struct Quorum {
  std::vector<Address> members;
  std::string znode;  ///< Without a final slash.
};

/// Reads an `hbase://` URL, which must have no parameters left.
Result<Quorum> parse_quorum(const Url& url);

}  // namespace hbdao::rpc
