#include "wire/descriptor.hpp"

#include <hbdao/store/table_rules.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>

#include "wire/failure.hpp"

namespace hbdao::wire {
namespace {

constexpr auto for_ever = static_cast<std::int32_t>(max_ttl.count() + 1);

/// Removes the value. None if it is not a number.
std::optional<std::int32_t> take_number(Attributes& values, const std::string& name,
                                        std::int32_t by_default) {
  const auto taken = values.extract(name);
  return taken ? parse_decimal<std::int32_t>(taken.mapped()) : by_default;
}

}  // namespace

Attributes values_of(const FamilySpec& family) {
  Attributes values = family.attributes;
  values["TTL"] = std::to_string(family.ttl.count() == 0 ? for_ever : family.ttl.count());
  values["VERSIONS"] = std::to_string(family.versions);
  return values;
}

FamilyDescriptor new_family(const FamilySpec& family) {
  FamilyDescriptor descriptor{family.name, values_of(family)};
  descriptor.values.emplace("BLOOMFILTER", "ROW");
  // Without it, a server finds a row by reading half a block, cell by cell.
  descriptor.values.emplace("DATA_BLOCK_ENCODING", "ROW_INDEX_V1");
  return descriptor;
}

TableDescriptor new_table(const TableSpec& table) {
  TableDescriptor descriptor{table.name, {}, table.attributes};
  std::ranges::transform(table.families, std::back_inserter(descriptor.families), new_family);
  return descriptor;
}

Result<TableSpec> spec_of(TableDescriptor table) {
  TableSpec spec{std::string(canonical_name(table.name)), {}, {}, std::move(table.values)};
  for (FamilyDescriptor& found : table.families) {
    const auto seconds = take_number(found.values, "TTL", for_ever);
    const auto versions = take_number(found.values, "VERSIONS", 1);
    if (!seconds || !versions) {
      return malformed_reply("a family's TTL or VERSIONS is not a number").error;
    }
    FamilySpec& family = spec.families.emplace_back(std::move(found.name));
    family.ttl = std::chrono::seconds(*seconds < 0 || *seconds == for_ever ? 0 : *seconds);
    family.versions = *versions;
    family.attributes = std::move(found.values);
  }
  std::ranges::sort(spec.families, {}, &FamilySpec::name);
  return spec;
}

}  // namespace hbdao::wire
