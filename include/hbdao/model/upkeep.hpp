#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace hbdao {

enum class IndexState {
  missing,   ///< `ensure` has not created it.
  declared,  ///< Builds that know it maintain it, and older builds may still write.
  filling,   ///< Older builds may not write. Backfill is under way, or has stopped.
  ready,     ///< It covers every row, and queries use it.
  dropping,  ///< Nobody maintains it, and its table is about to go.
  dropped,
};

struct IndexStatus {
  std::string name;
  IndexState state;
};

/// What `check` found, or what `repair` and `backfill` have mended so far.
struct IndexReport {
  std::size_t rows = 0;     ///< Rows read.
  std::size_t entries = 0;  ///< Index entries and claims read.

  std::size_t missing = 0;  ///< Entries and claims that a row should have had.
  std::size_t dead = 0;     ///< Entries and claims that no row needs.
  /// Rows whose unique value another row holds. Only you can mend these.
  std::size_t duplicates = 0;
  /// Rows whose key or indexed cells do not decode. Only you can mend these.
  std::size_t unreadable = 0;

  /// Unneeded, but under an hour old, so perhaps a running write's. Not a fault.
  std::size_t pending = 0;
  /// Rows that hold only a marker, or an erased counter. Not a fault.
  std::size_t leftovers = 0;

  /// The first few faults, in words.
  std::vector<std::string> examples{};

  [[nodiscard]] bool clean() const { return missing + dead + duplicates + unreadable == 0; }
};

struct MigrationReport {
  std::size_t rows = 0;     ///< Rows read.
  std::size_t written = 0;  ///< Rows rewritten or copied.
  std::size_t failed = 0;   ///< Rows that do not decode, or that the new table refuses.
  /// The first few failures, in words.
  std::vector<std::string> examples{};
};

/// For a call that works through a whole table.
template <class Report>
struct SweepOptions {
  /// How many key ranges are worked on at once, from 1 to 64.
  std::size_t parallel = 4;
  /// Called after each batch. Return false to stop with `Errc::cancelled`.
  std::function<bool(const Report&)> on_progress{};
  /// The most rows to read in a second. 0 means as many as the store gives.
  std::size_t rows_per_second = 0;
};

using UpkeepOptions = SweepOptions<IndexReport>;
using MigrationOptions = SweepOptions<MigrationReport>;

namespace model {

enum class Upkeep { check, repair, backfill };

}  // namespace model
}  // namespace hbdao
