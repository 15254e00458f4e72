#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/store/attribute_rules.hpp>
#include <hbdao/store/store.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <variant>

// Every store refuses what HBase does, so that a program tested on one also runs on a cluster.
namespace hbdao {

/// `default:name` is another spelling of `name`.
inline std::string_view canonical_name(std::string_view table) {
  constexpr std::string_view implied = "default:";
  const bool is_implied = table.starts_with(implied) && table.rfind(':') < implied.size();
  return is_implied ? table.substr(implied.size()) : table;
}

inline Result<void> check_table_name(std::string_view table) {
  const auto is_word = [](std::string_view text, std::string_view punctuation) {
    return !text.empty() && std::all_of(text.begin(), text.end(), [punctuation](char c) {
      return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') ||
             punctuation.find(c) != std::string_view::npos;
    });
  };
  const std::size_t colon = table.find(':');
  const bool has_namespace = colon != std::string_view::npos;
  const std::string_view name = has_namespace ? table.substr(colon + 1) : table;
  if ((has_namespace && !is_word(table.substr(0, colon), "_")) || !is_word(name, "_-.") ||
      !is_word(name.substr(0, 1), "_")) {
    return Error(Errc::invalid_argument, "table name is not allowed")
        .with("table", table)
        .with_hint("use letters, digits and _; a name, but no namespace, may go on with - and .");
  }
  return {};
}

inline constexpr std::size_t max_family_bytes = 127;

inline Result<void> check_family_name(std::string_view table, std::string_view family) {
  const auto is_banned = [](unsigned char c) {
    return c < ' ' || c == 0x7F || c == ':' || c == '/' || c == '\\';
  };
  if (family.empty() || family.size() > max_family_bytes || family.front() == '.' ||
      std::any_of(family.begin(), family.end(), is_banned)) {
    return Error(Errc::invalid_argument, "family name is not allowed")
        .with("table", table)
        .with("family", family)
        .with_hint("use 1 to 127 printable characters without : / \\ or a leading dot");
  }
  return {};
}

/// HBase keeps a TTL in 32 bits, and takes the largest number for "for ever".
inline constexpr std::chrono::seconds max_ttl{std::numeric_limits<std::int32_t>::max() - 1};

inline Result<void> check_family_spec(std::string_view table, const FamilySpec& family) {
  if (family.ttl.count() < 0 || family.ttl > max_ttl) {
    return Error(Errc::invalid_argument, "time to live is out of range")
        .with("table", table)
        .with("family", family.name)
        .with("seconds", family.ttl.count())
        .with("limit", max_ttl.count());
  }
  if (family.versions < 1) {
    return Error(Errc::invalid_argument, "family must keep one version at least")
        .with("table", table)
        .with("family", family.name)
        .with("versions", family.versions);
  }
  if (auto allowed = check_family_attributes(table, family); !allowed) {
    return allowed;
  }
  return check_family_name(table, family.name);
}

/// The table as it is kept: under its canonical name, with sorted, distinct families.
inline Result<TableSpec> checked_spec(TableSpec table) {
  if (auto name = check_table_name(table.name); !name) {
    return name.error();
  }
  if (table.families.empty()) {
    return Error(Errc::invalid_argument, "table has no family").with("table", table.name);
  }
  for (const FamilySpec& family : table.families) {
    if (auto allowed = check_family_spec(table.name, family); !allowed) {
      return allowed.error();
    }
  }
  if (auto allowed = check_table_attributes(table.name, table.attributes); !allowed) {
    return allowed.error();
  }
  const auto& splits = table.splits;
  if ((!splits.empty() && splits.front().empty()) ||
      std::adjacent_find(splits.begin(), splits.end(), std::greater_equal<>()) != splits.end()) {
    return Error(Errc::invalid_argument, "split keys must be sorted, distinct and not empty")
        .with("table", table.name);
  }
  for (const std::string& split : splits) {
    if (auto allowed = check_row_key(table.name, split); !allowed) {
      return allowed.error();
    }
  }
  auto& families = table.families;
  std::ranges::sort(families, {}, &FamilySpec::name);
  families.erase(std::unique(families.begin(), families.end()), families.end());
  const auto twice = std::ranges::adjacent_find(families, {}, &FamilySpec::name);
  if (twice != families.end()) {
    return Error(Errc::invalid_argument, "family is given twice, with different settings")
        .with("table", table.name)
        .with("family", twice->name);
  }
  table.name = std::string(canonical_name(table.name));
  return table;
}

inline Error missing_table(std::string_view table) {
  return Error(Errc::table_missing, "table does not exist").with("table", table);
}

inline Error missing_family(std::string_view table, std::string_view family) {
  return Error(Errc::family_missing, "table has no such family")
      .with("table", table)
      .with("family", family);
}

/// The first error that `check` gives for a family that `op` names.
template <class Check>
Result<void> check_each_family(const RowOp& op, const Check& check) {
  Result<void> result;
  const auto refuses = [&](std::string_view family) { return !(result = check(family)); };
  if (const Guard* guard = guard_of(op);
      guard != nullptr &&
      (refuses(guard->family) || std::ranges::any_of(guard->also, refuses, &Guard::family))) {
    return result;
  }
  if (const auto* get = std::get_if<Get>(&op.request)) {
    const bool refused = get->columns.empty() || !get->families.empty()
                             ? std::ranges::any_of(get->families, refuses)
                             : std::ranges::any_of(get->columns, refuses, &ColumnName::family);
    return refused ? result : Result<void>();
  }
  if (const auto* increment = std::get_if<Increment>(&op.request)) {
    return check(increment->family);
  }
  const auto& mutation = std::get<Mutation>(op.request);
  std::string_view last;
  for (std::size_t i = 0; i < mutation.size(); ++i) {
    const std::string_view family = mutation[i].family;
    const bool repeated = i > 0 && family.data() == last.data() && family.size() == last.size();
    if (!repeated && refuses(family)) {
      break;
    }
    last = family;
  }
  return result;
}

}  // namespace hbdao
