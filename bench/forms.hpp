#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace bench {

/// What one thread does over and over.
class Caller {
 public:
  virtual ~Caller() = default;

  /// Returns the number of rows moved. Throws if what it read is wrong.
  virtual std::size_t call() = 0;

  /// Reads the last write back, once the clock has stopped.
  virtual void check() const {}
};

/// One way to do a line's work, named `line/way`.
struct Form {
  std::string name;
  std::size_t callers;
  std::function<std::unique_ptr<Caller>()> new_caller;
};

struct Setup {
  std::string url;
  std::string prefix;
  std::size_t rows;                                   ///< In each table that is only read.
  std::function<void(const std::string&)> on_filled;  ///< Told the name of each such table.
};

/// Tables are made, and filled, by the first caller that needs them.
std::vector<Form> hbdao_forms(Setup setup);

}  // namespace bench
