#pragma once

#include <hbdao/core/time_range.hpp>
#include <hbdao/engine/marker.hpp>
#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/schema/schema.hpp>

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Takes rows that were read with all their versions back to the end of a time range.
/// A server's own time range would not do: it shows an overwritten cell as one that was missing.
class Rewinder {
 public:
  /// `table` says how many versions each family keeps. The earlier ones of `moved_in` are lost.
  Rewinder(const Schema& schema, TimeRange range, std::shared_ptr<const TableSpec> table,
           std::vector<const Field*> moved_in)
      : schema_(&schema), range_(range), table_(std::move(table)), moved_in_(std::move(moved_in)) {}

  [[nodiscard]] const TimeRange& range() const { return range_; }

  /// Leaves no cell if the row was not there yet, or has none from within the range.
  Result<void> rewind(Row& row) const {
    const auto in_range = [this](const Cell& cell) { return range_.contains(cell.timestamp); };
    const Cell* marker = Marker(*schema_, row).cell();
    std::vector<Cell> kept;
    const Cell* lost = nullptr;
    bool marked_later = false;
    bool had_member = false;
    for (std::span<const Cell> rest = row.cells; !rest.empty();) {
      const std::span<const Cell> versions = first_column(rest);
      rest = rest.subspan(versions.size());
      const Field* field = schema_->field_of(versions[0]);
      const auto then = std::ranges::find_if(
          versions, [this](const Cell& cell) { return cell.timestamp < range_.end; });
      if (then == versions.end() && !is_full(versions) &&
          std::ranges::count(moved_in_, field) == 0) {
        // Every write changes the marker, so its oldest version is hbdao's first write.
        marked_later |= versions.data() == marker && !Marker(versions.back().value).blank();
      } else if (then == versions.end()) {
        lost = field != nullptr && lost == nullptr ? versions.data() : lost;
      } else if (field != nullptr && field->storage == Storage::history) {
        std::copy_if(then, versions.end(), std::back_inserter(kept), in_range);
      } else {
        kept.push_back(*then);
        had_member = true;
      }
    }
    const bool came_later = (marked_later && !had_member) || range_.begin == range_.end;
    if (lost != nullptr && !came_later) {
      return cell_error(*schema_, row.key, *schema_->field_of(*lost), Errc::history_lost,
                        "cell's value at that time is no longer kept")
          .with("oldest_timestamp", first_column({lost, &row.cells.back() + 1}).back().timestamp)
          .with_hint("keep more with versions(n); a query's on_bad_row passes over such rows");
    }
    const bool is_unchanged = std::ranges::none_of(row.cells, in_range);
    row.cells = came_later || is_unchanged ? std::vector<Cell>() : std::move(kept);
    return {};
  }

 private:
  static std::span<const Cell> first_column(std::span<const Cell> cells) {
    return {cells.begin(), std::ranges::find_if(cells, [&cells](const Cell& cell) {
              return cell.qualifier != cells[0].qualifier || cell.family != cells[0].family;
            })};
  }

  /// Whether older versions may have made room for these.
  [[nodiscard]] bool is_full(std::span<const Cell> versions) const {
    const FamilySpec* family = find_family(*table_, versions[0].family);
    return family == nullptr || std::ssize(versions) >= family->versions;
  }

  const Schema* schema_;
  TimeRange range_;
  std::shared_ptr<const TableSpec> table_;
  std::vector<const Field*> moved_in_;
};

}  // namespace hbdao::engine
