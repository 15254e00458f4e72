#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/session.hpp"
#include "cli/spill_map.hpp"

namespace hbdao::command_line {

/// A row of a file that has no serial id of its own.
struct Numbered {
  std::uint64_t fingerprint = 0;  ///< Of its values.
  std::uint64_t number = 0;       ///< Of its id; 0 while it has none.
  bool edited = false;            ///< It takes the place of a row that had other values.
};

/// Remembers, in the serial table, which id an import gave to which row. It is written before the
/// rows are, so that however an import ends, the next one of that file gives them the same ids.
/// Each batch takes the next place by a conditional write, so of two runs at once only one goes on.
/// docs/cli.md has its layout.
class Journal {
 public:
  /// Continues the earlier import that `opening`, the first rows, belong to, or begins a new one.
  /// Fails if it cannot tell which is meant.
  Journal(Session& session, const Entity& entity, std::span<const Numbered> opening);

  /// Gives rows the numbers that they had before.
  void recall(std::span<Numbered> rows);
  void record(std::span<const Numbered> rows);
  /// Notes that all of the file is stored.
  void complete();

  /// When the earlier import began; empty for a new one.
  [[nodiscard]] const std::string& continues() const { return continues_; }
  /// How many of its rows have not come again.
  [[nodiscard]] std::size_t unclaimed() const { return unclaimed_; }

 private:
  /// The name of an import that began with like rows, or else empty.
  std::string find_earlier(std::span<const Numbered> opening,
                           const std::vector<std::string>& anchors);
  void load();
  bool claim(std::uint64_t number);
  std::string read(const std::string& row, std::string_view qualifier);
  /// Fails unless the cell is as `expected`, if that is given.
  void put(const std::string& row, std::string_view qualifier, std::string_view value,
           std::optional<std::string> expected = {});

  Session& session_;
  const std::string& table_;
  std::string prefix_;
  std::string import_;
  std::string continues_;
  std::size_t batches_ = 0;

  SpillMap earlier_;
  std::size_t unclaimed_ = 0;
  std::uint64_t last_recalled_ = 0;
};

}  // namespace hbdao::command_line
