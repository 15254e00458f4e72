#pragma once

#include <cstdlib>

namespace hbdao::test {

/// `quick`, except under `./dev test --long`.
inline int quick_or_long(int quick, int thorough) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no test changes this variable.
  return std::getenv("HBDAO_TEST_LONG") != nullptr ? thorough : quick;
}

}  // namespace hbdao::test
