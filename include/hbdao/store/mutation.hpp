#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao {

/// As a timestamp: whatever the store's clock says when it applies the change.
inline constexpr std::int64_t store_time = std::numeric_limits<std::int64_t>::max();

/// The latest timestamp that a put may name. It leaves room for later writes to count on.
inline constexpr std::int64_t max_put_timestamp = std::int64_t{1} << 62U;

/// One change to one column. A delete covers every version up to and including its timestamp.
struct Change {
  std::string_view family;
  std::string_view qualifier;
  std::optional<std::string_view> value;  ///< None for a delete.
  std::int64_t timestamp = store_time;
};

/// A test of one column, made in the same atomic step as a write to its row.
struct Guard {
  enum class Test {
    equal,     ///< The column holds exactly `value`. An empty `value` means missing or empty.
    at_least,  ///< The cell is present and bytewise >= `value`, which must not be empty.
  };

  std::string_view family;
  std::string_view qualifier;
  std::string value;
  Test test = Test::equal;
  /// Further `equal` tests that must all pass, for a guard whose own test is `equal` too. With any,
  /// a missing row fails, and HBase takes a column of a missing family for a missing column.
  /// See `StoreTraits::single_column_guards`.
  std::vector<Guard> also{};

  /// Whether its own column passes with this value. Give an empty one for a missing cell.
  [[nodiscard]] bool accepts(std::string_view cell) const {
    return test == Test::equal ? cell == value : cell >= value;
  }
};

/// Changes to one row, applied together or not at all. One column may take several puts with
/// distinct timestamps, and one delete that is older than them all.
/// It copies values, but only views families and qualifiers: they must outlive it, or be kept.
class Mutation {
 public:
  /// When set, the store applies the changes only if this passes, in the same atomic step.
  std::optional<Guard> guard;
  /// A power loss may undo it, unless a later write that is not auxiliary has been acknowledged.
  bool auxiliary = false;

  void reserve(std::size_t changes, std::size_t value_bytes) {
    entries_.reserve(changes);
    values_.reserve(value_bytes);
  }

  /// A copy of `name` that lives as long as this mutation, or any copy of it.
  std::string_view keep(std::string name) {
    if (!names_) {
      names_ = std::make_shared<std::forward_list<std::string>>();
    }
    return names_->emplace_front(std::move(name));
  }

  /// An explicit timestamp is kept exactly. The put replaces a version of the same time, and is
  /// lost if the family keeps only newer ones. A mutation's `store_time` puts share one timestamp.
  void put(std::string_view family, std::string_view qualifier, std::string_view value,
           std::int64_t timestamp = store_time) {
    // In place: copying an entry that was just written stalls the processor.
    entries_.emplace_back(family, qualifier, values_.size(), value.size(), timestamp);
    values_.append(value);
  }

  void remove(std::string_view family, std::string_view qualifier, std::int64_t up_to) {
    entries_.push_back({family, qualifier, 0, no_value, up_to});
    ++deletes_;
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] std::size_t deletes() const { return deletes_; }
  [[nodiscard]] std::size_t value_bytes() const { return values_.size(); }

  [[nodiscard]] Change operator[](std::size_t i) const {
    const Entry& entry = entries_[i];
    Change change{entry.family, entry.qualifier, std::nullopt, entry.timestamp};
    if (entry.size != no_value) {
      change.value.emplace(values_.data() + entry.offset, entry.size);
    }
    return change;
  }

 private:
  static constexpr std::size_t no_value = std::numeric_limits<std::size_t>::max();

  struct Entry {
    std::string_view family;
    std::string_view qualifier;
    std::size_t offset;
    std::size_t size;
    std::int64_t timestamp;
  };

  std::vector<Entry> entries_;
  std::string values_;
  std::shared_ptr<std::forward_list<std::string>> names_;
  std::size_t deletes_ = 0;
};

}  // namespace hbdao
