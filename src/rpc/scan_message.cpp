#include "rpc/scan_message.hpp"

#include <string>
#include <utility>

#include "wire/filter_encoder.hpp"

namespace hbdao::rpc {

void set_selection(pb::Scan& out, const Scan& scan) {
  for (const std::string& family : scan.families) {
    out.add_column()->set_family(family);
  }
  if (scan.versions != 1) {
    out.set_max_versions(static_cast<std::uint32_t>(scan.versions));
  }
  if (!scan.time.is_all()) {
    out.mutable_time_range()->set_from(static_cast<std::uint64_t>(scan.time.begin));
    out.mutable_time_range()->set_to(static_cast<std::uint64_t>(scan.time.end));
  }
  if (auto filter = wire::encode_scan_filter(scan)) {
    *out.mutable_filter() = std::move(*filter);
  }
  // On by default on the server, where it does not work with reversed scans.
  out.set_load_column_families_on_demand(false);
}

void set_bounds(pb::Scan& out, const KeyRange& range, Direction direction) {
  const bool forward = direction == Direction::forward;
  out.set_reversed(!forward);
  out.set_start_row(forward ? range.begin : range.end);
  out.set_stop_row(forward ? range.end : range.begin);
  out.set_include_start_row(forward || range.end.empty());
  out.set_include_stop_row(!forward && !range.begin.empty());
}

}  // namespace hbdao::rpc
