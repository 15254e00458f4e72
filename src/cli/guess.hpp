#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hbdao::command_line {

/// Narrows down the C++ type of a column, from the cells that it is shown.
class TypeGuess {
 public:
  struct Verdict {
    std::string type;
    std::string encoding{};  ///< An annotation such as `as_java_bytes()`, or none.
    std::string remark{};    ///< What else it could be.
  };

  void see(std::string_view value);
  /// The narrowest type that reads every cell so far.
  [[nodiscard]] Verdict verdict() const;

  [[nodiscard]] std::size_t cells() const { return cells_; }
  /// Whether some were empty, which only text and bytes can tell from missing.
  [[nodiscard]] bool saw_empty() const { return saw_empty_; }

 private:
  std::uint32_t possible_ = UINT32_MAX;
  std::size_t cells_ = 0;
  bool saw_empty_ = false;
};

}  // namespace hbdao::command_line
