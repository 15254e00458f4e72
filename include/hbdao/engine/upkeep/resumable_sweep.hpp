#pragma once

#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/upkeep/sweep.hpp>
#include <hbdao/model/upkeep.hpp>

#include <boost/algorithm/hex.hpp>

#include <chrono>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao::engine {

/// A sweep's note in the catalog: its id, then each range still to do as `begin-end` in hex.
struct SweepProgress {
  std::string id;
  std::vector<KeyRange> ranges{};  ///< None if it has not begun.

  [[nodiscard]] std::string text() const {
    std::string out = id;
    for (const KeyRange& range : ranges) {
      out += " " + boost::algorithm::hex(range.begin) + "-" + boost::algorithm::hex(range.end);
    }
    return out;
  }

  /// A damaged note only makes the sweep start over.
  static SweepProgress parse(std::string_view text) {
    std::istringstream words{std::string(text)};
    SweepProgress progress;
    words >> progress.id;
    try {
      for (std::string word; words >> word;) {
        const auto dash = word.find('-');
        if (dash == std::string::npos) {
          return {progress.id, {}};
        }
        progress.ranges.push_back({boost::algorithm::unhex(word.substr(0, dash)),
                                   boost::algorithm::unhex(word.substr(dash + 1))});
      }
    } catch (const boost::algorithm::hex_decode_error&) {
      progress.ranges.clear();
    }
    return progress;
  }
};

inline constexpr std::size_t most_examples = 10;

/// Counts a row's fault, and keeps the first few in words.
inline void note_fault(std::size_t& count, std::vector<std::string>& examples, const Error& fault) {
  ++count;
  if (examples.size() < most_examples) {
    examples.push_back(fault.message());
  }
}

template <class Report>
Result<void> report_progress(const Schema& schema, const SweepOptions<Report>& options,
                             const Report& report) {
  if (options.on_progress && !options.on_progress(report)) {
    return Error(Errc::cancelled, "on_progress asked to stop").with("table", schema.table);
  }
  return {};
}

/// What a sweep that follows a change in the catalog does as it goes.
struct ResumableWork {
  Sweep::Protocol protocol;
  FunctionRef<Result<void>()> report;
  FunctionRef<bool()> is_faultless;
  /// Notes the progress in the catalog row, and with no range left, that the work is done.
  FunctionRef<Result<void>(Facts&, const SweepProgress&)> save;
};

/// One that has not begun first waits for every running program to have heard of that change.
inline Task<Result<void>> sweep_resumably(const Context& context, Call& call, Sweep sweep,
                                          SweepProgress progress, ResumableWork work) {
  sweep.ranges = progress.ranges;
  if (sweep.ranges.empty()) {
    HBDAO_CO_AWAIT(outwait_leases(context, call));
    HBDAO_CO_CHECK(sweep.cover_table());
  }
  const auto save = [&](Facts& facts) { return work.save(facts, progress); };
  for (Instant saved_at = call.now(); !sweep.ranges.empty();) {
    HBDAO_CO_CHECK(sweep.advance(work.protocol));
    const Result<void> wanted = work.report();
    const bool due =
        !wanted || sweep.ranges.empty() || call.now() - saved_at >= std::chrono::seconds(1);
    // Progress stops short of a fault, so that the next run meets it again.
    if (due && work.is_faultless()) {
      progress.ranges = sweep.ranges;
      call.renew();
      HBDAO_CO_CHECK(edit_catalog_row(context, call, save));
      saved_at = call.now();
    }
    if (!wanted && !sweep.ranges.empty()) {
      co_return wanted;
    }
  }
  co_return Result<void>();
}

}  // namespace hbdao::engine
