#pragma once

#include <hbdao/core/result.hpp>

#include <map>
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
};

Result<Url> parse_url(std::string_view text);

}  // namespace hbdao
