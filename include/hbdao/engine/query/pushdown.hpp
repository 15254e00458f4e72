#pragma once

#include <hbdao/engine/query/binary_ranges.hpp>
#include <hbdao/engine/query/spellings.hpp>
#include <hbdao/engine/query/test.hpp>
#include <hbdao/engine/query/value_set.hpp>
#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/store/filter.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace hbdao::engine {

inline bool passes_all(const Filter& filter) {
  return filter.kind == Filter::Kind::all_of && filter.children.empty();
}

/// Leaves out the parts that decide nothing.
inline Filter join_filters(Filter::Kind kind, std::vector<Filter> parts) {
  Filter joined{kind};
  for (Filter& part : parts) {
    if (part.kind == kind) {
      std::ranges::move(part.children, std::back_inserter(joined.children));
    } else if (part.kind != Filter::Kind::column && part.children.empty()) {
      return std::move(part);
    } else {
      joined.children.push_back(std::move(part));
    }
  }
  return joined.children.size() == 1 ? std::move(joined.children[0]) : std::move(joined);
}

/// Mirrors a test that gives `outcome`, with what `for_member(test, outcome)` makes of each leaf.
Filter mirror_as_filter(const Test& test, bool outcome, const auto& for_member) {
  if (test.field != nullptr) {
    return for_member(test, outcome);
  }
  if (test.op == Op::negation) {
    return mirror_as_filter(test.children[0], !outcome, for_member);
  }
  std::vector<Filter> parts;
  parts.reserve(test.children.size());
  for (const Test& child : test.children) {
    parts.push_back(mirror_as_filter(child, outcome, for_member));
  }
  const bool needs_all = (test.op == Op::all_of) == outcome;
  return join_filters(needs_all ? Filter::Kind::all_of : Filter::Kind::any_of, std::move(parts));
}

/// Builds server filters that drop a row only when its cells prove the answer. Cells in a spelling
/// that a filter cannot judge pass on to the client.
class Pushdown {
 public:
  explicit Pushdown(const Schema& schema) : schema_(schema) {}

  /// Passes every row for which `test` gives `outcome`, and perhaps more.
  Filter filter_for(const Test& test, bool outcome = true) {
    return mirror_as_filter(test, outcome, [this](const Test& leaf, bool leaf_outcome) {
      return member_filter(leaf, leaf_outcome);
    });
  }

 private:
  // The server runs each of these on every row, so past them the client is the cheaper place.
  static constexpr std::size_t max_intervals = 200;
  static constexpr std::size_t max_regex_bytes = 4'000;

  /// Makes the filters of one column.
  struct Column {
    const Field& field;
    bool passes_if_missing;

    [[nodiscard]] Filter test(Filter::Op op, std::string operand,
                              Filter::Comparator comparator = Filter::Comparator::bytes) const {
      return {Filter::Kind::column, {}, field.name, op, comparator, std::move(operand),
              passes_if_missing};
    }

    [[nodiscard]] Filter search(bool found, std::string regex) const {
      return regex.size() > max_regex_bytes
                 ? Filter()
                 : test(found ? Filter::Op::equal : Filter::Op::not_equal, std::move(regex),
                        Filter::Comparator::regex);
    }

    /// For types that read an empty cell as missing.
    [[nodiscard]] Filter unless_spelled(const std::string& regex) const {
      return search(false, "^(?:" + regex + (passes_if_missing ? ")\\z" : "|)\\z"));
    }

    [[nodiscard]] Filter within(const ValueSet& texts) const {
      std::vector<Filter> choices;
      for (std::size_t i = 0; i < texts.size(); ++i) {
        const auto [low, high] = texts[i];
        const std::string& from = std::get<std::string>(low);
        if (high == Value(from + '\0')) {
          choices.push_back(test(Filter::Op::equal, from));
          continue;
        }
        std::vector<Filter> bounds;
        if (!from.empty() || !high) {
          bounds.push_back(test(Filter::Op::greater_equal, from));
        }
        if (high) {
          bounds.push_back(test(Filter::Op::less, std::get<std::string>(*high)));
        }
        choices.push_back(join_filters(Filter::Kind::all_of, std::move(bounds)));
      }
      return texts.empty() ? test(Filter::Op::less, "")
                           : join_filters(Filter::Kind::any_of, std::move(choices));
    }
  };

  /// A missing cell reads as the default, which an optional struct has only while it is engaged.
  [[nodiscard]] bool may_hold_when_missing(const Test& test, bool outcome) const {
    const OwnedEntity entity = make_entity(*schema_.type);
    const auto may_hold = [&] {
      const auto held = test.holds(entity.get());
      return !held || *held == outcome;
    };
    if (may_hold() || test.field->in_key || test.field->recorded_default.get() != nullptr) {
      return true;
    }
    if (test.field->container != nullptr) {
      test.field->container->access->write(entity.get());
    }
    return may_hold();
  }

  Filter member_filter(const Test& test, bool outcome) {
    const Field& field = *test.field;
    if (!field.has_cell || !field.codec.type->built_in || field.kind() == Kind::opaque ||
        field.former || budget_ == 0) {
      return {};
    }
    --budget_;
    const Column column{field, may_hold_when_missing(test, outcome)};
    if (test.op == Op::contains) {
      return column.search(outcome, spellings::literal(test.text()));
    }
    // This finds more than the client does, so it is no use for a negation.
    if (test.op == Op::icontains && outcome) {
      return column.search(true, spellings::in_any_case(test.text()));
    }
    const auto passing = values_where(test, outcome);
    if (!passing || passing->size() > std::min(max_intervals, budget_ + 1)) {
      return {};
    }
    budget_ -= std::max<std::size_t>(passing->size(), 1) - 1;
    const ValueSet not_null(lowest_value(field), std::nullopt);
    return set_filter(column, *passing & not_null, not_null - *passing);
  }

  [[nodiscard]] Filter set_filter(const Column& column, const ValueSet& passing,
                                  const ValueSet& failing) const {
    const Field& field = column.field;
    if (field.codec.spelling == Spelling::epoch_millis_text) {
      const ValueSet stored(Integer{std::numeric_limits<std::int64_t>::min()},
                            Integer{std::numeric_limits<std::int64_t>::max()} + 1);
      return integer_filter(column, binary::in_units(field.codec, passing) & stored,
                            binary::in_units(field.codec, failing) & stored);
    }
    if (field.codec.spelling != Spelling::text) {
      const std::string own_width = ".{" + std::to_string(field.codec.width()) + "}";
      return join_filters(Filter::Kind::any_of,
                          {column.within(binary::cells_of(field.codec, passing)),
                           column.unless_spelled(own_width)});
    }
    switch (field.kind()) {
      case Kind::text:
        return column.within(passing);
      case Kind::integer:
        return integer_filter(column, passing, failing);
      case Kind::real:
        return column.unless_spelled(spellings::decimals(failing));
      case Kind::boolean:
      case Kind::enumeration:
        return column.unless_spelled(spellings::names(field, failing));
      case Kind::time:
      case Kind::date:
        return time_filter(column, passing);
      default:
        return {};
    }
  }

  static Filter integer_filter(const Column& column, const ValueSet& passing,
                               const ValueSet& failing) {
    const std::string direct = spellings::integers(column.field, failing);
    const std::string by_exclusion =
        "(?!" + spellings::integers(column.field, passing) + R"(\z)(?:-0*[1-9]|\d)\d*)";
    return column.unless_spelled(direct.size() < by_exclusion.size() ? direct : by_exclusion);
  }

  /// Times in hbdao's own spelling, from year 0 to 9999, sort as text.
  [[nodiscard]] Filter time_filter(const Column& column, const ValueSet& passing) const {
    ValueSet texts;
    for (std::size_t i = 0; i < passing.size(); ++i) {
      const auto [low, high] = passing[i];
      texts.append(sortable_text(column.field, low),
                   high ? Cut(sortable_text(column.field, *high)) : std::nullopt);
    }
    std::string own_spelling;
    for (const char c : sortable_text(column.field, Integer{0})) {
      own_spelling += c >= '0' && c <= '9' ? "\\d" : spellings::literal({&c, 1});
    }
    return join_filters(Filter::Kind::any_of,
                        {column.within(texts), column.unless_spelled(own_spelling)});
  }

  [[nodiscard]] std::string sortable_text(const Field& field, const Value& cut) const {
    constexpr std::string_view after_all = "~";
    std::string text;
    if (field.kind() == Kind::date) {
      // A cut may fall on a day that no month has, which the codec would refuse.
      const Integer number = std::get<Integer>(cut);
      if (number < 0 || number > 99'999'999) {
        return std::string(number < 0 ? "" : after_all);
      }
      append_digits(text, static_cast<std::uint64_t>(number), 8);
      return text.insert(6, "-").insert(4, "-");
    }
    const OwnedEntity entity = make_entity(*schema_.type);
    field.assign(cut, entity.get());
    field.append_text(entity.get(), text);
    return text[0] == '-' ? "" : text[0] == '+' ? std::string(after_all) : text;
  }

  const Schema& schema_;
  std::size_t budget_ = 400;
};

}  // namespace hbdao::engine
