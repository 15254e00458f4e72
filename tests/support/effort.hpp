#pragma once

#include <cstdlib>

namespace hbdao::test {

/// `quick`, except under `./dev test --long`.
inline int quick_or_long(int quick, int thorough) {
  return std::getenv("HBDAO_TEST_LONG") != nullptr ? thorough
                                                   : quick;  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace hbdao::test
