#pragma once

#include <hbdao/engine/schema/declaration.hpp>
#include <hbdao/engine/schema/key_layout.hpp>
#include <hbdao/engine/schema/names.hpp>
#include <hbdao/engine/schema/table_shape.hpp>
#include <hbdao/store/table_rules.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

/// Checks the table options that an entity declares.
namespace hbdao::engine::shapes {

inline constexpr int max_regions = 10'000;
/// Enough to spread a new table's writes. HBase splits them further as they grow.
inline constexpr std::size_t default_regions = 8;

/// Zero for `forever`.
inline std::optional<std::chrono::seconds> checked_ttl(std::optional<std::chrono::seconds> ttl) {
  if (ttl == std::chrono::seconds::max()) {
    return std::chrono::seconds();
  }
  require_of_schema(!ttl || (ttl->count() > 0 && *ttl <= std::chrono::years(60)),
                    "ttl is out of range", "seconds", std::to_string(ttl ? ttl->count() : 0),
                    "use a second to sixty years, or hbdao::forever");
  return ttl;
}

/// The keys that divide the values of `part` evenly. None unless they are spread evenly.
inline std::optional<std::vector<std::string>> even_splits(Part part, std::size_t regions) {
  std::size_t first = 0;
  std::size_t values = part.buckets();
  if (part.form == PartForm::day_of_month) {
    first = 1;
    values = 31;
  } else if (part.form == PartForm::md5_hex || part.form == PartForm::md5_raw) {
    part.size = std::min<std::size_t>(part.size, part.form == PartForm::md5_hex ? 4 : 2);
    values = std::size_t{1} << (part.size * (part.form == PartForm::md5_hex ? 4 : 8));
  } else if (part.form == PartForm::reversed) {
    // Reversed numbers start with their last digits.
    part.width = regions <= 10 ? 1 : regions <= 100 ? 2 : 4;
    values = static_cast<std::size_t>(power_of_ten(part.width));
  } else if (part.form != PartForm::salt) {
    return std::nullopt;
  }
  regions = std::min(regions, values);
  std::vector<std::string> keys;
  for (std::size_t i = 1; i < regions; ++i) {
    part_bytes::append_bucket(part, first + i * values / regions, keys.emplace_back());
  }
  return keys;
}

inline std::vector<std::string> checked_splits(const Declaration::Subject& declared,
                                               const KeyLayout& layout) {
  const Part& leading = layout.parts().front();
  if (const auto regions = declared.regions) {
    const std::string count = std::to_string(*regions);
    require_of_schema(*regions >= 1 && *regions <= max_regions, "number of regions is out of range",
                      "regions", count, "use 1 to " + std::to_string(max_regions));
    const auto keys = *regions == 1 ? std::vector<std::string>()
                                    : even_splits(leading, static_cast<std::size_t>(*regions));
    require_of_schema(keys && keys->size() + 1 == static_cast<std::size_t>(*regions),
                      "the key's first part does not divide into that many regions", "regions",
                      count,
                      "start it with a hash, a salt of as many buckets or a reversed number, or "
                      "list the keys as in splits({\"g\", \"p\"})");
    return *keys;
  }
  if (declared.splits.empty() && leading.derived()) {
    return *even_splits(leading, default_regions);
  }
  std::vector<std::string> keys = declared.splits;
  require_of_schema(keys.size() < max_regions, "number of regions is out of range", "regions",
                    std::to_string(keys.size() + 1), "use 1 to " + std::to_string(max_regions));
  std::ranges::sort(keys);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    require_of_schema(check_row_key("", keys[i]) && (i == 0 || keys[i] != keys[i - 1]),
                      "split key is empty, too long or repeated", "split", keys[i],
                      "list each region's first row key once, leaving out the first region");
  }
  return keys;
}

/// `own` is what `family(name, ...)` says, and `table` what stands outside it.
inline FamilyShape family(const std::string& name, const Declaration::Subject& own,
                          const Declaration::Subject& table) {
  require_of_schema(is_family_name(name), "family name is not allowed", "family", name,
                    "use up to 127 printable bytes, without : / \\ or a leading dot");
  FamilyShape family{name, checked_ttl(own.ttl), std::nullopt, own.family_options};
  family.attributes.insert(own.attributes.begin(), own.attributes.end());
  family.attributes.insert(table.family_options.begin(), table.family_options.end());
  if (const auto versions = family.attributes.extract("VERSIONS")) {
    family.versions = parse_decimal<std::int32_t>(versions.mapped());
    require_of_schema(family.versions > 0, "number of versions is out of range", "family", name,
                      "use 1 to 2,147,483,647");
  }
  for (const char* option : {"COMPRESSION", "DATA_BLOCK_ENCODING"}) {
    if (const auto found = family.attributes.find(option); found != family.attributes.end()) {
      found->second = upper_case(found->second);
    }
  }
  return family;
}

inline TableShape table(std::string name, std::vector<FamilyShape> families,
                        const Declaration::Subject& declared, const KeyLayout& layout) {
  TableShape shape{std::move(name),
                   std::move(families),
                   checked_splits(declared, layout),
                   declared.regions || !declared.splits.empty(),
                   declared.attributes,
                   declared.coprocessors};
  for (const std::string& java_class : shape.coprocessors) {
    require_of_schema(!java_class.empty() && java_class.find_first_of("| ") == std::string::npos,
                      "coprocessor is not a class name", "coprocessor", java_class,
                      "for a jar's path or arguments, use attribute(\"coprocessor$1\", ...)");
  }
  if (const auto allowed = checked_spec(shape.as_new()); !allowed) {
    throw Exception(allowed.error().as(Errc::invalid_schema, allowed.error().summary()));
  }
  return shape;
}

}  // namespace hbdao::engine::shapes
