#include "wire/address.hpp"

#include <hbdao/core/bytes.hpp>

#include <algorithm>
#include <cctype>

namespace hbdao::wire {
namespace {

bool consists_of(std::string_view text, std::string_view marks) {
  return !text.empty() && std::ranges::all_of(text, [marks](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.contains(c);
  });
}

bool in_brackets(std::string_view host) { return host.starts_with('[') && host.ends_with(']'); }

std::optional<std::string> parse_host(std::string_view text) {
  const std::string_view host = in_brackets(text) ? text.substr(1, text.size() - 2) : text;
  return consists_of(host, ".-_:%") ? std::optional<std::string>(host) : std::nullopt;
}

/// The port is 0 if the member has none.
std::optional<Address> parse_member(std::string_view text) {
  if (in_brackets(text) || !text.contains(':')) {
    auto host = parse_host(text);
    return host ? std::optional(Address{std::move(*host), 0}) : std::nullopt;
  }
  const bool ambiguous = !text.starts_with('[') && text.find(':') != text.rfind(':');
  return ambiguous ? std::nullopt : parse_address(text);
}

}  // namespace

std::string Address::text() const {
  const bool ipv6 = host.contains(':');
  return (ipv6 ? "[" + host + "]:" : host + ":") + std::to_string(port);
}

std::optional<Address> parse_address(std::string_view text) {
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos) {
    return std::nullopt;
  }
  auto host = parse_host(text.substr(0, colon));
  const auto port = parse_decimal<std::uint16_t>(text.substr(colon + 1)).value_or(0);
  if (!host || port == 0) {
    return std::nullopt;
  }
  return Address{std::move(*host), port};
}

Result<std::vector<Address>> parse_hosts(std::string_view authority, std::uint16_t usual_port,
                                         std::string_view form) {
  if (authority.empty()) {
    return Error(Errc::invalid_url, "URL names no host").with_hint(form);
  }
  std::vector<Address> hosts;
  std::uint16_t last_port = usual_port;
  for (std::size_t begin = 0; begin <= authority.size();) {
    const auto end = std::min(authority.find(',', begin), authority.size());
    const auto text = authority.substr(begin, end - begin);
    auto host = parse_member(text);
    if (!host) {
      // What precedes an @ may be a password, which may hold commas.
      const auto at = authority.rfind('@');
      return Error(Errc::invalid_url, "URL has a bad host or port")
          .with("address", at == std::string_view::npos ? text : authority.substr(at + 1))
          .with_hint(form);
    }
    last_port = host->port != 0 ? host->port : last_port;
    hosts.push_back(std::move(*host));
    begin = end + 1;
  }
  for (Address& host : hosts) {
    host.port = host.port != 0 ? host.port : last_port;
  }
  return hosts;
}

}  // namespace hbdao::wire
