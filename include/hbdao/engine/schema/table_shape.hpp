#pragma once

#include <hbdao/store/store.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao::engine {

/// What an entity states about one family. The rest is not hbdao's to change.
struct FamilyShape {
  std::string name;
  std::optional<std::chrono::seconds> ttl{};  ///< Zero for none.
  std::optional<std::int32_t> versions{};
  Attributes attributes{};

  [[nodiscard]] FamilySpec as_new() const {
    FamilySpec family(name, ttl.value_or(std::chrono::seconds()));
    family.versions = versions.value_or(1);
    family.attributes = attributes;
    return family;
  }
};

/// HBase lists a table's coprocessors as numbered attributes, each `path|class|priority|arguments`.
namespace coprocessors {

inline constexpr std::string_view attribute = "coprocessor$";

inline bool lists(const Attributes& attributes, std::string_view java_class) {
  return std::ranges::any_of(attributes, [java_class](const auto& entry) {
    const auto& [name, value] = entry;
    const std::string_view rest = std::string_view(value).substr(value.find('|') + 1);
    return name.starts_with(attribute) && rest.substr(0, rest.find('|')) == java_class;
  });
}

/// Adds it to `changes`, under a number that neither they nor `live` have.
inline void add(std::string_view java_class, const Attributes& live, Attributes& changes) {
  std::string name;
  for (int number = 1; name.empty() || live.contains(name) || changes.contains(name); ++number) {
    name = std::string(attribute) + std::to_string(number);
  }
  changes[name] = "|" + std::string(java_class) + "|1073741823|";
}

}  // namespace coprocessors

/// What an entity states about its table, or an index's.
struct TableShape {
  std::string name{};
  std::vector<FamilyShape> families{};
  std::vector<std::string> splits{};
  bool splits_are_stated = false;  ///< Otherwise they only follow from the key.
  Attributes attributes{};
  std::vector<std::string> coprocessors{};

  [[nodiscard]] TableSpec as_new() const {
    TableSpec table{name, {}, splits, attributes};
    for (const FamilyShape& family : families) {
      table.families.push_back(family.as_new());
    }
    for (const std::string& java_class : coprocessors) {
      if (!coprocessors::lists(table.attributes, java_class)) {
        coprocessors::add(java_class, {}, table.attributes);
      }
    }
    return table;
  }
};

/// Null if the table lacks it.
inline const FamilySpec* find_family(const TableSpec& table, std::string_view name) {
  const auto found = std::ranges::find(table.families, name, &FamilySpec::name);
  return found != table.families.end() ? &*found : nullptr;
}

}  // namespace hbdao::engine
