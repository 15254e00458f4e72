#pragma once

#include <hbdao/store/store.hpp>

#include <string>
#include <vector>

// Tables as a master describes them. It takes back only whole ones, so these leave nothing out.
namespace hbdao::wire {

struct FamilyDescriptor {
  std::string name;
  Attributes values{};  ///< With `TTL` and `VERSIONS`.
  Attributes configuration{};
};

struct TableDescriptor {
  std::string name;
  std::vector<FamilyDescriptor> families{};
  Attributes values{};
};

/// The values that `family` states.
Attributes values_of(const FamilySpec& family);

FamilyDescriptor new_family(const FamilySpec& family);
TableDescriptor new_table(const TableSpec& table);

/// With sorted families.
Result<TableSpec> spec_of(TableDescriptor table);

}  // namespace hbdao::wire
