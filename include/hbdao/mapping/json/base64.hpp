#pragma once

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include <optional>
#include <string>
#include <string_view>

/// How JSON holds bytes, in Java too.
namespace hbdao::detail::json {

inline std::string to_base64(std::string_view bytes) {
  namespace its = boost::archive::iterators;
  using Letters = its::base64_from_binary<its::transform_width<const char*, 6, 8>>;
  return std::string(Letters(bytes.begin()), Letters(bytes.end()))
      .append((3 - bytes.size() % 3) % 3, '=');
}

inline std::optional<std::string> from_base64(std::string_view text) {
  namespace its = boost::archive::iterators;
  using Octets = its::transform_width<its::binary_from_base64<const char*>, 8, 6>;
  const std::size_t letters = text.find_last_not_of('=') + 1;
  if (text.size() % 4 != 0 || text.size() - letters > 2 ||
      text.substr(0, letters)
              .find_first_not_of(
                  "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") !=
          text.npos) {
    return std::nullopt;
  }
  // Boost reads the padding as zero bits.
  return std::string(Octets(text.begin()), Octets(text.end())).substr(0, letters * 6 / 8);
}

}  // namespace hbdao::detail::json
