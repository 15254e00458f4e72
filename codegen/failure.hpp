#pragma once

#include <stdexcept>
#include <string>

namespace hbdao::codegen {

/// Ends the run. `what()` is the whole report.
class Failure : public std::runtime_error {
 public:
  /// `details` are whole lines, shown first.
  explicit Failure(const std::string& summary, const std::string& details = "")
      : std::runtime_error(details + "hbdao-gen: " + summary) {}
};

}  // namespace hbdao::codegen
