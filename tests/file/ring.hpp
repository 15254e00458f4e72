#pragma once

#include "contract/store_client.hpp"
#include "file/open.hpp"

#include <cstdint>
#include <string>

namespace hbdao::test {

inline Result<std::shared_ptr<Store>> open_url(const std::string& url) {
  return file::open_store(parse_url(url).value());
}

/// Numbered writes that go round a fixed set of rows. Write `n` puts `n` in each cell of its row.
namespace ring {

inline constexpr std::int64_t rows = 200;
inline const Keys families{"a", "b"};

inline std::string key(std::int64_t number) { return std::to_string(number % rows); }

}  // namespace ring
}  // namespace hbdao::test
