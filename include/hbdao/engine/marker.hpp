#pragma once

#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/store/mutation.hpp>
#include <hbdao/store/row.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace hbdao::engine {

/// A view of the hidden cell. It has three forms:
///
///     token[/previous][ index=token]...   live: the last two writes, and the row's index entries
///     ?token                              blank: reserves the row without making it exist
///     !token[ family:qualifier]...        erased: these counters are left, but are not the row's
class Marker {
 public:
  static constexpr char blank_sign = '?';
  static constexpr char erased_sign = '!';
  /// Live markers sort at or after this, and the others before it.
  static constexpr std::string_view lowest_live = "A";

  explicit Marker(std::string_view text) : text_(text) {}
  Marker(const Schema& schema, const Row& row)
      : cell_(schema.foreign ? nullptr : row.find(schema.marker.family, schema.marker.qualifier)),
        text_(cell_ != nullptr ? cell_->value : "") {}

  [[nodiscard]] const Cell* cell() const { return cell_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] bool absent() const { return text_.empty(); }
  [[nodiscard]] bool blank() const { return text_.starts_with(blank_sign); }
  [[nodiscard]] bool erased() const { return text_.starts_with(erased_sign); }
  [[nodiscard]] bool live() const { return text_ >= lowest_live; }

  [[nodiscard]] std::string_view token() const {
    return text_.substr(0, text_.find_first_of("/ ")).substr(blank() || erased() ? 1 : 0);
  }

  /// The token of the marker that this one replaced, if it says.
  [[nodiscard]] std::string_view previous() const {
    const std::string_view head = text_.substr(0, text_.find(' '));
    const auto slash = head.find('/');
    return slash == std::string_view::npos ? "" : head.substr(slash + 1);
  }

  [[nodiscard]] bool mentions(std::string_view token) const {
    return text_.find(token) != std::string_view::npos;
  }

  /// Calls `visit(name, token)` for each entry listed.
  void for_each_entry(const auto& visit) const {
    for (auto at = live() ? text_.find(' ') : std::string_view::npos;
         at != std::string_view::npos;) {
      const auto end = text_.find(' ', at + 1);
      const std::string_view item = text_.substr(at + 1, end - at - 1);
      if (const auto equals = item.find('='); equals != std::string_view::npos) {
        visit(item.substr(0, equals), item.substr(equals + 1));
      }
      at = end;
    }
  }

  /// Empty if the index is not listed.
  [[nodiscard]] std::string_view entry_token(std::string_view index) const {
    std::string_view found;
    for_each_entry([&](std::string_view name, std::string_view token) {
      found = name == index ? token : found;
    });
    return found;
  }

  [[nodiscard]] bool voids(const Cell& cell) const {
    return erased() && (std::string(text_) + " ").find(listed(cell.family, cell.qualifier) + " ") !=
                           std::string::npos;
  }

  /// The start of the live marker that follows this one.
  [[nodiscard]] std::string successor(std::string_view next_token) const {
    return std::string(next_token).append(absent() ? "" : "/").append(token());
  }

  /// This marker under another token, which makes every commit that has read it fail.
  [[nodiscard]] std::string fenced(std::string_view next_token) const {
    const std::string_view lists = text_.substr(std::min(text_.find(' '), text_.size()));
    return (live() ? successor(next_token) : text_[0] + std::string(next_token)).append(lists);
  }

  /// Passes while the row's marker is this one.
  [[nodiscard]] Guard guard(const Schema& schema) const {
    return {schema.marker.family, schema.marker.qualifier, std::string(text_)};
  }

  static void list_entry(std::string& marker, std::string_view index, std::string_view token) {
    marker.append(" ").append(index).append("=").append(token);
  }

  static std::string listed(std::string_view family, std::string_view qualifier) {
    return std::string(" ").append(family).append(":").append(qualifier);
  }

 private:
  const Cell* cell_ = nullptr;
  std::string_view text_;
};

/// Whether the row holds an entity: a live marker, or any other cell in its families that an
/// erase did not leave behind.
inline bool holds_entity(const Schema& schema, const Row& row) {
  const Marker marker(schema, row);
  return marker.live() || std::ranges::any_of(row.cells, [&](const Cell& cell) {
           return &cell != marker.cell() && !marker.voids(cell) &&
                  std::ranges::find(schema.families, cell.family) != schema.families.end();
         });
}

}  // namespace hbdao::engine
