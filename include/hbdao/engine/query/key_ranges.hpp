#pragma once

#include <hbdao/engine/query/boxes.hpp>
#include <hbdao/engine/query/value_set.hpp>
#include <hbdao/engine/schema/key_layout.hpp>
#include <hbdao/store/row_op.hpp>
#include <hbdao/store/scan.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Rows whose keys share a prefix, and after it are in the order that a query wants.
/// Lanes merge by rank, then by the key after the prefix, then by the prefix.
struct Lane {
  std::string prefix{};
  bool rank = false;  ///< Puts big-endian negatives before the rest.
  /// When the prefix ends in a `raw` string, tells its rows from those of a longer string.
  std::optional<std::size_t> key_size{};
  std::vector<KeyRange> ranges{};  ///< Sorted and disjoint.
};

struct KeyRanges {
  std::vector<Lane> lanes;
  /// How much the condition narrows the table: 2 for each equal part, 1 for an interval.
  int narrowness = std::numeric_limits<int>::max();
  /// Whether every row in the ranges lies in the boxes.
  bool exact = true;
};

inline bool is_single_row(const KeyRange& range) {
  return range.end.size() == range.begin.size() + 1 && range.end.back() == '\0' &&
         range.end.starts_with(range.begin) && !range.begin.empty();
}

/// Turns boxes into ranges of one key layout.
class RangeFinder {
 public:
  static constexpr std::size_t max_ranges = model::max_in_values;
  static constexpr std::size_t max_lanes = 4'096;

  /// With `order_from`, each lane is ordered from that part on. None if that takes too many.
  static std::optional<KeyRanges> find(const model::EntityType& type, const KeyLayout& layout,
                                       const Boxes& boxes, std::optional<std::size_t> order_from) {
    RangeFinder finder(type, layout, order_from);
    finder.result_.exact = boxes.exact;
    for (const Box& box : boxes.boxes) {
      if (!finder.add(box, std::max<std::size_t>(max_ranges / boxes.boxes.size(), 256))) {
        return std::nullopt;
      }
    }
    return finder.finish();
  }

  /// No row key is longer than the limit, so a bound need not be either.
  static void shorten(std::string& bound) {
    if (bound.size() > max_row_key_bytes) {
      bound.resize(max_row_key_bytes);
      bound += '\0';
    }
  }

 private:
  RangeFinder(const model::EntityType& type, const KeyLayout& layout,
              std::optional<std::size_t> order_from)
      : type_(type), parts_(layout.parts()), order_from_(order_from) {}

  [[nodiscard]] std::size_t prefix_parts() const { return order_from_.value_or(0); }

  [[nodiscard]] bool constrains_from(std::size_t first) const {
    for (const Part& part : std::span(parts_).subspan(first)) {
      if (std::ranges::any_of(part.fields, [&](const Field* f) { return box_->contains(f); })) {
        return true;
      }
      if (part.buckets() == 0) {
        break;
      }
    }
    return false;
  }

  [[nodiscard]] ValueSet allowed(const Field& field) const {
    const auto found = box_->find(&field);
    return found != box_->end() ? found->second : ValueSet::domain(field);
  }

  /// Lists the values of the part's members, if that multiplies the ranges by at most `most`.
  /// Gives the factor.
  std::optional<std::size_t> list_values(std::size_t index, std::size_t most) {
    const Part& part = parts_[index];
    std::map<const Field*, std::vector<Value>> listed;
    std::size_t factor = 1;
    for (const Field* field : part.fields) {
      if (values_.contains(field)) {
        continue;
      }
      // An interval is better read as one range, unless that would waste a later part.
      const ValueSet set = allowed(*field);
      const bool useful = index < prefix_parts() || !part.ordered() || constrains_from(index + 1);
      const bool free = !box_->contains(field) && field->kind() != Kind::boolean;
      auto values = set.values(*field, std::min(most / factor, set.size() + (useful ? 63 : 0)));
      if (free || !values) {
        return std::nullopt;
      }
      factor *= std::max<std::size_t>(values->size(), 1);
      listed[field] = std::move(*values);
    }
    values_.merge(listed);
    return factor;
  }

  bool add(const Box& box, std::size_t budget) {
    box_ = &box;
    values_.clear();
    by_bucket_.clear();
    int narrowness = 0;
    std::vector<const Field*> captured;
    for (depth_ = 0; depth_ < parts_.size(); ++depth_) {
      const Part& part = parts_[depth_];
      const bool needed = depth_ < prefix_parts();
      auto factor = needed || constrains_from(depth_) ? list_values(depth_, budget) : std::nullopt;
      const bool by_bucket = !factor && part.buckets() != 0 && part.buckets() <= budget &&
                             (needed || constrains_from(depth_ + 1));
      if (!factor && !by_bucket) {
        break;
      }
      by_bucket_.push_back(by_bucket);
      budget /= factor.value_or(part.buckets());
      narrowness += !by_bucket && box.contains(&part.field()) ? 2 : 0;
      if (!part.derived() && (part.extent != Extent::rest || part.tail == 0)) {
        captured.push_back(&part.field());
      }
    }
    if (depth_ < prefix_parts()) {
      return false;
    }
    intervals_ = usable_intervals();
    if (intervals_ && intervals_->size() > budget) {
      intervals_ = ValueSet((*intervals_)[0].low, (*intervals_)[intervals_->size() - 1].high);
    } else if (intervals_ && parts_[depth_].ordered()) {
      captured.push_back(&parts_[depth_].field());
    }
    narrowness += intervals_ && narrows(parts_[depth_].field()) ? 1 : 0;
    result_.narrowness = std::min(result_.narrowness, narrowness);
    result_.exact &= std::ranges::all_of(
        box, [&](const auto& side) { return std::ranges::count(captured, side.first) > 0; });
    descend(0, "");
    return lanes_.size() <= max_lanes;
  }

  /// False for a set, such as "not 5", that reaches both ends.
  [[nodiscard]] bool narrows(const Field& field) const {
    const ValueSet set = allowed(field);
    return set[set.size() - 1].high || !set.contains(lowest_value(field));
  }

  /// What the first part that is not listed value by value can contribute.
  [[nodiscard]] std::optional<ValueSet> usable_intervals() const {
    if (depth_ == parts_.size() || parts_[depth_].derived()) {
      return std::nullopt;
    }
    const Part& part = parts_[depth_];
    const bool keeps_prefixes = part.field().kind() == Kind::text &&
                                (part.form == PartForm::plain || part.form == PartForm::raw);
    if (!box_->contains(&part.field()) || part.field().kind() == Kind::opaque ||
        (!part.ordered() && !keeps_prefixes)) {
      return std::nullopt;
    }
    return allowed(part.field());
  }

  /// Appends the part for the values chosen so far, and `extra`. False if they have no encoding.
  bool append(const Part& part, std::string& key, const Value* extra = nullptr) {
    type_.reset(scratch_.get());
    for (const Field* field : part.fields) {
      if (!field->assign(extra != nullptr ? *extra : *chosen_.at(field), scratch_.get())) {
        return false;
      }
    }
    return part_bytes::append(part, scratch_.get(), key) == nullptr;
  }

  void descend(std::size_t index, const std::string& key) {
    if (index == prefix_parts()) {
      lane_prefix_ = key;
    }
    if (index == depth_) {
      return add_ranges(key);
    }
    const Part& part = parts_[index];
    if (by_bucket_[index]) {
      for (std::size_t bucket = 0; bucket < part.buckets(); ++bucket) {
        std::string longer = key;
        part_bytes::append_bucket(part, bucket, longer);
        descend(index + 1, longer + part.suffix);
      }
      return;
    }
    for (const Field* field : part.fields) {
      if (!chosen_.contains(field)) {
        for (const Value& value : values_.at(field)) {
          chosen_[field] = &value;
          descend(index, key);
        }
        chosen_.erase(field);
        return;
      }
    }
    if (std::string longer = key; append(part, longer)) {
      descend(index + 1, longer);
    }
  }

  void add_ranges(const std::string& key) {
    if (depth_ == parts_.size()) {
      return emit({key, key + '\0'});
    }
    if (!intervals_) {
      return emit({key, after_prefix(key)});
    }
    const Part& part = parts_[depth_];
    for (std::size_t i = 0; i < intervals_->size(); ++i) {
      const auto [low, high] = (*intervals_)[i];
      if (!part.ordered()) {
        add_common_prefix(key, low, high);
      } else if (part.splits_at_zero()) {
        add_signed_interval(key, ValueSet(low, high));
      } else {
        add_interval(key, low, high);
      }
    }
  }

  /// An unterminated string has lost its order, but still starts with its prefixes.
  void add_common_prefix(const std::string& key, const Value& low, const Cut& high) {
    std::string common = is_null(low) ? "" : std::get<std::string>(low);
    const auto covers = [&] {
      const std::string end = after_prefix(common);
      return end.empty() || (high && !sorts_before(end, *high));
    };
    while (!covers()) {
      common.pop_back();
    }
    emit({key + common, after_prefix(key + common)});
  }

  /// The bytes run: null, zero and up, then the negatives.
  void add_signed_interval(const std::string& key, const ValueSet& interval) {
    const Field& field = parts_[depth_].field();
    const Value zero = Integer{0};
    const Value lowest = lowest_value(field);
    if (interval.contains(Value())) {
      add_interval(key, Value(), zero);
    }
    if (const ValueSet up = interval & ValueSet(zero, std::nullopt); !up.empty()) {
      add_interval(key, up[0].low, up[0].high.value_or(lowest));
    }
    if (const ValueSet down = interval & ValueSet(lowest, zero); !down.empty()) {
      add_interval(key, down[0].low, down[0].high == zero ? std::nullopt : down[0].high);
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
        format.id(middle) < * text ? low = middle + 1 : high = middle;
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

  void add_interval(const std::string& key, const Value& low, const Cut& high) {
    const Part& part = parts_[depth_];
    const Cut first = first_encodable(part, low);
    if (!first) {
      return;
    }
    // A user's codec may refuse a bound. Then that side stays open.
    const auto bound = [&](const Cut& cut) -> std::optional<std::string> {
      std::string bytes = key;
      if (!cut) {
        return std::nullopt;
      }
      const bool encoded = append(part, bytes, &*cut);
      result_.exact &= encoded;
      return encoded ? std::optional(bytes) : std::nullopt;
    };
    const auto from = bound(first);
    const auto to = bound(first_encodable(part, high));
    if (!part.descending) {
      return emit({from.value_or(key), to.value_or(after_prefix(key))});
    }
    if (!to || !after_prefix(*to).empty()) {
      emit({to ? after_prefix(*to) : key, after_prefix(from.value_or(key))});
    }
  }

  void emit(KeyRange range) {
    shorten(range.begin);
    shorten(range.end);
    if (!order_from_ || !parts_[*order_from_].splits_at_zero()) {
      return add_to_lane(false, std::move(range));
    }
    const std::string negatives = lane_prefix_ + '\x80';
    add_to_lane(false, {std::max(range.begin, negatives), range.end});
    add_to_lane(true,
                {range.begin, range.end.empty() ? negatives : std::min(range.end, negatives)});
  }

  void add_to_lane(bool rank, KeyRange range) {
    if (!range.empty() && range.end != std::string(1, '\0')) {
      lanes_[{lane_prefix_, rank}].push_back(std::move(range));
    }
  }

  KeyRanges finish() {
    std::optional<std::size_t> size_after_prefix;
    for (std::size_t i = 0; i < prefix_parts(); ++i) {
      if (size_after_prefix) {
        *size_after_prefix -= parts_[i].width + parts_[i].suffix.size();
      } else if (parts_[i].extent == Extent::rest) {
        size_after_prefix = parts_[i].tail;
      }
    }
    for (auto& [id, ranges] : lanes_) {
      Lane& lane = result_.lanes.emplace_back(Lane{id.first, id.second});
      if (size_after_prefix) {
        lane.key_size = lane.prefix.size() + *size_after_prefix;
      }
      std::ranges::sort(ranges, {}, &KeyRange::begin);
      for (KeyRange& range : ranges) {
        if (lane.ranges.empty() ||
            (!lane.ranges.back().end.empty() && lane.ranges.back().end < range.begin)) {
          lane.ranges.push_back(std::move(range));
        } else if (std::string& end = lane.ranges.back().end; !end.empty()) {
          end = range.end.empty() ? "" : std::max(end, range.end);
        }
      }
    }
    return std::move(result_);
  }

  const model::EntityType& type_;
  const std::vector<Part>& parts_;
  std::optional<std::size_t> order_from_;
  OwnedEntity scratch_ = make_entity(type_);
  KeyRanges result_;
  std::map<std::pair<std::string, bool>, std::vector<KeyRange>> lanes_;

  // For the box at hand: its first `depth_` parts are listed, by value or by bucket.
  const Box* box_ = nullptr;
  std::size_t depth_ = 0;
  std::vector<bool> by_bucket_;
  std::map<const Field*, std::vector<Value>> values_;
  std::optional<ValueSet> intervals_;
  std::map<const Field*, const Value*> chosen_;
  std::string lane_prefix_;
};

}  // namespace hbdao::engine
