#pragma once

#include <hbdao/core/result.hpp>

#include <cstddef>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace hbdao {

/// `scheme://authority/path?name=value&...`, with percent escapes decoded.
/// Not RFC 3986: the authority may list several hosts.
struct Url {
  std::string scheme;  ///< In lower case.
  std::string authority;
  std::string path;  ///< Empty, or starting with a slash.
  std::map<std::string, std::string, std::less<>> parameters;

  /// Removes a parameter, and gives its value if it was there.
  std::optional<std::string> take(const std::string& name);

  /// The same, for one of a few words in any case: it gives that word's place among them.
  Result<std::optional<std::size_t>> take_choice(const std::string& name,
                                                 std::initializer_list<std::string_view> words);
};

inline constexpr std::string_view url_forms =
    "use memory://, file:///folder, hbase://quorum:port/znode, hbase+rpc://host:port, "
    "hbase+site:///path/hbase-site.xml or thrift://host:port";

inline constexpr std::string_view common_remote_parameters =
    "prefix, namespace, tls, tls_ca, tls_cert, tls_key, tls_verify_host, kerberos, service, keytab "
    "and principal";

Result<Url> parse_url(std::string_view text);

/// Moves a parameter into the option that means the same, which may repeat it but not differ.
Result<void> take_option(Url& url, const std::string& name, std::string& option);

/// Fails if any parameter has not been taken. `known` lists those that the scheme has.
Result<void> refuse_parameters(const Url& url, std::string_view known);

Error bad_parameter(std::string_view name, std::string_view value, std::string_view hint);

}  // namespace hbdao
