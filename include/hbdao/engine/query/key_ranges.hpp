#pragma once

#include <hbdao/engine/query/boxes.hpp>
#include <hbdao/engine/query/lane.hpp>
#include <hbdao/engine/query/part_ranges.hpp>
#include <hbdao/engine/query/value_set.hpp>
#include <hbdao/engine/schema/key_layout.hpp>
#include <hbdao/store/scan.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace hbdao::engine {

struct KeyRanges {
  std::vector<Lane> lanes;
  /// How much the condition narrows the table: 2 for each equal part, 1 for an interval.
  int narrowness = std::numeric_limits<int>::max();
  /// Whether every row in the ranges lies in the boxes.
  bool exact = true;
};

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
    } else if (intervals_) {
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
    if (depth_ == parts_.size() || !box_->contains(&parts_[depth_].field()) ||
        !PartRanges::can_bound(parts_[depth_])) {
      return std::nullopt;
    }
    return allowed(parts_[depth_].field());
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
    const auto value_of = [this](const Field* field) -> const Value& { return *chosen_.at(field); };
    if (std::string longer = key; append_part(type_, part, value_of, scratch_.get(), longer)) {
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
    PartRanges found(type_, parts_[depth_], key, *intervals_, scratch_.get());
    result_.exact &= found.exact;
    for (KeyRange& range : found.ranges) {
      emit(std::move(range));
    }
  }

  void emit(KeyRange range) {
    shorten_bound(range.begin);
    shorten_bound(range.end);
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
      lane.ranges = merge_ranges(std::move(ranges));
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
