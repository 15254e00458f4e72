#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/embedded/packed_row.hpp>
#include <hbdao/store/store.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

// What HBase refuses, so that a program tested on an embedded store also runs on a cluster.
namespace hbdao::embedded {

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

inline Result<void> check_family_name(std::string_view table, std::string_view family) {
  constexpr std::size_t max_bytes = 127;
  const auto is_banned = [](unsigned char c) {
    return c < ' ' || c == 0x7F || c == ':' || c == '/' || c == '\\';
  };
  if (family.empty() || family.size() > max_bytes || family.front() == '.' ||
      std::any_of(family.begin(), family.end(), is_banned)) {
    return Error(Errc::invalid_argument, "family name is not allowed")
        .with("table", table)
        .with("family", family)
        .with_hint("use 1 to 127 printable characters without : / \\ or a leading dot");
  }
  return {};
}

/// The table as it is kept: under its canonical name, with sorted, distinct families.
inline Result<TableSpec> checked_spec(TableSpec table) {
  if (auto name = check_table_name(table.name); !name) {
    return name.error();
  }
  if (table.families.empty()) {
    return Error(Errc::invalid_argument, "table has no family").with("table", table.name);
  }
  for (const std::string& family : table.families) {
    if (auto name = check_family_name(table.name, family); !name) {
      return name.error();
    }
  }
  const auto& splits = table.splits;
  if ((!splits.empty() && splits.front().empty()) ||
      std::adjacent_find(splits.begin(), splits.end(), std::greater_equal<>()) != splits.end()) {
    return Error(Errc::invalid_argument, "split keys must be sorted, distinct and not empty")
        .with("table", table.name);
  }
  table.name = std::string(canonical_name(table.name));
  auto& families = table.families;
  std::sort(families.begin(), families.end());
  families.erase(std::unique(families.begin(), families.end()), families.end());
  return table;
}

inline Error missing_table(std::string_view table) {
  return Error(Errc::table_missing, "table does not exist").with("table", table);
}

inline Result<void> check_family(const TableSpec& table, std::string_view family) {
  if (std::find(table.families.begin(), table.families.end(), family) == table.families.end()) {
    return Error(Errc::family_missing, "table has no such family")
        .with("table", table.name)
        .with("family", family);
  }
  return {};
}

inline Result<void> check_families(const TableSpec& table, std::span<const std::string> families) {
  for (const std::string& family : families) {
    if (auto known = check_family(table, family); !known) {
      return known;
    }
  }
  return {};
}

inline Result<void> check_families(const TableSpec& table, const RowOp& op) {
  if (const auto* get = std::get_if<Get>(&op.request)) {
    return check_families(table, get->families);
  }
  if (const auto* increment = std::get_if<Increment>(&op.request)) {
    return check_family(table, increment->family);
  }
  const auto& mutation = std::get<Mutation>(op.request);
  for (std::size_t i = 0; i < mutation.size(); ++i) {
    if (i == 0 || compare_names(mutation[i].family, mutation[i - 1].family) != 0) {
      if (auto known = check_family(table, mutation[i].family); !known) {
        return known;
      }
    }
  }
  return mutation.guard ? check_family(table, mutation.guard->family) : Result<void>{};
}

}  // namespace hbdao::embedded
