#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/store/store.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

// A master takes most attributes unseen. A value that a region then cannot parse keeps it closed.
namespace hbdao {

inline constexpr std::size_t max_attribute_bytes = std::size_t{64} << 10U;

/// Gives `target` each of `changes`, and keeps its others.
inline void set_attributes(Attributes& target, const Attributes& changes) {
  for (const auto& [name, value] : changes) {
    target[name] = value;
  }
}

namespace detail {

/// What one of HBase's own attributes may hold: one of `words`, or else a number in a range.
struct AttributeRule {
  std::string_view name;
  std::string_view words{};  ///< Separated by spaces. HBase ignores their case.
  std::int64_t least = 0;
  std::int64_t most = std::numeric_limits<std::int32_t>::max();
};

inline constexpr auto family_attribute_rules = std::to_array<AttributeRule>({
    {"BLOCKSIZE", "", 1024, 16 << 20},
    {"BLOOMFILTER", "NONE ROW ROWCOL ROWPREFIX_FIXED_LENGTH"},
    {"COMPRESSION", "NONE GZ SNAPPY LZ4 ZSTD BZIP2 LZO LZMA BROTLI"},
    {"DATA_BLOCK_ENCODING", "NONE PREFIX DIFF FAST_DIFF ROW_INDEX_V1"},
    {"INDEX_BLOCK_ENCODING", "NONE"},
    {"IN_MEMORY", "true false"},
    {"KEEP_DELETED_CELLS", "TRUE FALSE TTL"},
    {"MIN_VERSIONS"},
    {"MOB_COMPACT_PARTITION_POLICY", "DAILY WEEKLY MONTHLY"},
    {"MOB_THRESHOLD"},
});

inline constexpr auto table_attribute_rules = std::to_array<AttributeRule>({
    {"IS_META", "false"},
    {"KeyPrefixRegionSplitPolicy.prefix_length", "", 1},
});

/// ASCII only, whatever the locale: such names are stored.
inline std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) {
    c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  }
  return upper;
}

/// Empty if the value is allowed.
inline std::string advice_on(const AttributeRule& rule, std::string_view value) {
  if (rule.words.empty()) {
    const auto number = parse_decimal<std::int64_t>(value);
    return number && *number >= rule.least && *number <= rule.most
               ? ""
               : "use a number from " + std::to_string(rule.least) + " to " +
                     std::to_string(rule.most);
  }
  const auto spaced = [](std::string_view text) { return ' ' + upper_case(text) + ' '; };
  return value.find(' ') == std::string_view::npos &&
                 spaced(rule.words).find(spaced(value)) != std::string::npos
             ? ""
             : "use one of: " + std::string(rule.words);
}

inline std::string advice_on_family_attribute(std::string_view name, std::string_view value) {
  if (name == "TTL" || name == "VERSIONS") {
    return "state the family's time to live or versions as such, not as an attribute";
  }
  const auto* rule = std::ranges::find(family_attribute_rules, name, &AttributeRule::name);
  return rule == family_attribute_rules.end() ? "" : advice_on(*rule, value);
}

inline std::string advice_on_table_attribute(std::string_view name, std::string_view value) {
  // HBase would ignore a coprocessor that it cannot parse.
  if (upper_case(name).starts_with("COPROCESSOR$")) {
    const std::size_t bar = value.find('|');
    const std::size_t next = value.find('|', bar + 1);
    if (!parse_decimal<std::uint32_t>(name.substr(name.find('$') + 1)) ||
        next == std::string_view::npos || next == bar + 1) {
      return "name it coprocessor$ and a number, and write its value as jar|class|priority|";
    }
  }
  const auto* rule = std::ranges::find(table_attribute_rules, name, &AttributeRule::name);
  return rule == table_attribute_rules.end() ? "" : advice_on(*rule, value);
}

inline Result<void> check_attributes(std::string_view table, const Attributes& attributes,
                                     std::string (*advise)(std::string_view, std::string_view)) {
  constexpr std::size_t shown = 200;
  for (const auto& [name, value] : attributes) {
    // To HBase, an empty value means that the attribute is to be removed.
    const bool fits =
        !name.empty() && !value.empty() && name.size() + value.size() <= max_attribute_bytes;
    const std::string advice =
        fits ? advise(name, value) : "give a name and a value, of at most 64 KiB together";
    if (!advice.empty()) {
      return Error(Errc::invalid_argument, "attribute is not allowed")
          .with("table", table)
          .with("attribute", name.substr(0, shown))
          .with("value", value.substr(0, shown))
          .with_hint(advice);
    }
  }
  return {};
}

}  // namespace detail

inline Result<void> check_family_attributes(std::string_view table, const FamilySpec& family) {
  const auto allowed =
      detail::check_attributes(table, family.attributes, detail::advice_on_family_attribute);
  return allowed ? allowed : allowed.error().with("family", family.name);
}

inline Result<void> check_table_attributes(std::string_view table, const Attributes& attributes) {
  return detail::check_attributes(table, attributes, detail::advice_on_table_attribute);
}

}  // namespace hbdao
