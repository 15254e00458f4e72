#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <optional>
#include <utility>
#include <vector>

namespace hbdao {

/// When a cell was written.
using Timestamp = std::chrono::sys_time<std::chrono::milliseconds>;

namespace detail {
struct HistoryEditor;
}

/// A member that keeps its earlier values, as the versions of one cell.
/// Conditions, `order_by` and `select` see the newest, and an empty history as null.
template <class T>
class Versioned {
 public:
  /// The time of a value that the store has yet to stamp.
  static constexpr Timestamp unstamped = Timestamp::max();

  struct Version {
    Timestamp time;
    T value;

    bool operator==(const Version&) const = default;
  };

  Versioned() = default;

  template <class Value = T>
    requires(!std::same_as<std::remove_cvref_t<Value>, Versioned> && std::convertible_to<Value, T>)
  Versioned(Value&& value) {  // NOLINT(bugprone-forwarding-reference-overload)
    set(std::forward<Value>(value));
  }

  /// Adds a version, as `set` does.
  template <class Value = T>
    requires(!std::same_as<std::remove_cvref_t<Value>, Versioned> && std::convertible_to<Value, T>)
  Versioned& operator=(Value&& value) {
    set(std::forward<Value>(value));
    return *this;
  }

  /// Adds a version, in place of any that has the same time.
  void set(T value, Timestamp time = unstamped) {
    const auto place = first_after(time);
    if (place != versions_.begin() && place[-1].time == time) {
      versions_[static_cast<std::size_t>(place - versions_.cbegin() - 1)].value = std::move(value);
    } else {
      versions_.insert(place, Version{time, std::move(value)});
    }
  }

  /// In an `update`, this deletes the stored versions.
  void clear() { versions_.clear(); }

  /// Oldest first.
  [[nodiscard]] const std::vector<Version>& history() const { return versions_; }

  [[nodiscard]] std::optional<T> latest() const { return as_of(unstamped); }

  /// The newest value of the history that is no later than `time`.
  [[nodiscard]] std::optional<T> as_of(Timestamp time) const {
    const auto place = first_after(time);
    return place != versions_.begin() ? std::optional(place[-1].value) : std::nullopt;
  }

  bool operator==(const Versioned&) const = default;

 private:
  friend detail::HistoryEditor;

  [[nodiscard]] typename std::vector<Version>::const_iterator first_after(Timestamp time) const {
    return std::partition_point(versions_.begin(), versions_.end(),
                                [time](const Version& version) { return version.time <= time; });
  }

  std::vector<Version> versions_;
};

namespace detail {

template <class T>
inline constexpr bool is_versioned = false;

template <class T>
inline constexpr bool is_versioned<Versioned<T>> = true;

struct HistoryEditor {
  template <class T>
  static T& append(Versioned<T>& member, Timestamp time) {
    member.versions_.push_back({time, T{}});
    return member.versions_.back().value;
  }

  template <class T>
  static T& newest(Versioned<T>& member) {
    return member.versions_.empty() ? append(member, member.unstamped)
                                    : member.versions_.back().value;
  }
};

}  // namespace detail
}  // namespace hbdao
