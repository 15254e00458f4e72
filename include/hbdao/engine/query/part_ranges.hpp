#pragma once

#include <hbdao/engine/query/value_set.hpp>
#include <hbdao/engine/schema/part_bytes.hpp>
#include <hbdao/store/scan.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao::engine {

/// Appends the part as it is when its members have the values that `value_of` gives.
/// False if they have no encoding.
inline bool append_part(const model::EntityType& type, const Part& part, const auto& value_of,
                        void* scratch, std::string& key) {
  type.reset(scratch);
  return std::ranges::all_of(
             part.fields,
             [&](const Field* field) { return field->assign(value_of(field), scratch); }) &&
         part_bytes::append(part, scratch, key) == nullptr;
}

/// The keys that start with `key` and go on with a part whose member lies in a set.
class PartRanges {
 public:
  /// Whether an interval of values says anything about the part's bytes.
  static bool can_bound(const Part& part) {
    const bool keeps_prefixes = part.field().kind() == Kind::text &&
                                (part.form == PartForm::plain || part.form == PartForm::raw);
    return part.field().kind() != Kind::opaque && (part.ordered() || keeps_prefixes);
  }

  PartRanges(const model::EntityType& type, const Part& part, const std::string& key,
             const ValueSet& values, void* scratch)
      : type_(type), part_(part), key_(key), scratch_(scratch) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto [low, high] = values[i];
      if (!part.ordered()) {
        add_common_prefix(std::get<std::string>(low), high);
      } else if (part.splits_at_zero()) {
        add_signed_interval(ValueSet(low, high));
      } else {
        add_interval(low, high);
      }
    }
  }

  std::vector<KeyRange> ranges;
  bool exact = true;  ///< Whether they hold no other keys.

 private:
  /// An unterminated string has lost its order, but still starts with its prefixes.
  void add_common_prefix(const std::string& low, const Cut& high) {
    const auto covers = [&](std::size_t size) {
      const std::string end = after_prefix(low.substr(0, size));
      return end.empty() || (high && !sorts_before(end, *high));
    };
    std::size_t longest = 0;
    for (std::size_t most = low.size(); longest < most;) {
      const std::size_t middle = most - (most - longest) / 2;
      if (covers(middle)) {
        longest = middle;
      } else {
        most = middle - 1;
      }
    }
    const std::string common = key_ + low.substr(0, longest);
    ranges.push_back({common, after_prefix(common)});
    exact = false;
  }

  /// The bytes run: null, zero and up, then the negatives.
  void add_signed_interval(const ValueSet& interval) {
    const Value zero = Integer{0};
    const Value lowest = lowest_value(part_.field());
    if (interval.contains(Value())) {
      add_interval(Value(), zero);
    }
    if (const ValueSet up = interval & ValueSet(zero, std::nullopt); !up.empty()) {
      add_interval(up[0].low, up[0].high.value_or(lowest));
    }
    if (const ValueSet down = interval & ValueSet(lowest, zero); !down.empty()) {
      add_interval(down[0].low, down[0].high == zero ? std::nullopt : down[0].high);
    }
  }

  /// The first value at or after `cut` that the part can write.
  static Cut first_encodable(const Part& part, const Cut& cut) {
    if (!cut || is_null(*cut) || part.extent != Extent::fixed) {
      return cut;
    }
    const auto* text = std::get_if<std::string>(&*cut);
    if (part.form == PartForm::serial) {
      const SerialFormat format(part);
      std::uint64_t low = 1;
      for (std::uint64_t high = format.bound(); low < high;) {
        const std::uint64_t middle = low + (high - low) / 2;
        if (*text > format.id(middle)) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low < format.bound() ? Cut(format.id(low)) : std::nullopt;
    }
    if (part.form != PartForm::fixed) {
      return cut;
    }
    if (text == nullptr) {
      const Integer number = std::max<Integer>(std::get<Integer>(*cut), 0);
      return number / part.field().type->step < power_of_ten(part.size) ? Cut(number)
                                                                        : std::nullopt;
    }
    if (text->size() <= part.width && !text->ends_with('\0')) {
      return cut;
    }
    std::string padded = *text;
    padded.resize(part.width);
    const std::string next = after_prefix(padded);
    return next.empty() ? std::nullopt : Cut(next);
  }

  /// None for an open side. A user's codec may refuse a bound, which leaves that side open too.
  std::optional<std::string> bound_at(const Cut& cut) {
    if (!cut) {
      return std::nullopt;
    }
    std::string bytes = key_;
    const auto value_of = [&cut](const Field* /*field*/) -> const Value& { return *cut; };
    const bool encoded = append_part(type_, part_, value_of, scratch_, bytes);
    exact &= encoded;
    return encoded ? std::optional(bytes) : std::nullopt;
  }

  void add_interval(const Value& low, const Cut& high) {
    const Cut first = first_encodable(part_, low);
    if (!first) {
      return;
    }
    const auto from = bound_at(first);
    const auto to = bound_at(first_encodable(part_, high));
    if (!part_.descending) {
      ranges.push_back({from.value_or(key_), to.value_or(after_prefix(key_))});
    } else if (!to || !after_prefix(*to).empty()) {
      ranges.push_back({to ? after_prefix(*to) : key_, after_prefix(from.value_or(key_))});
    }
  }

  const model::EntityType& type_;
  const Part& part_;
  const std::string& key_;
  void* scratch_;
};

}  // namespace hbdao::engine
