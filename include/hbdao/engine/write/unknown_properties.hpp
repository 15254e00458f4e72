#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/permit.hpp>
#include <hbdao/engine/row_codec.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace hbdao::engine {

/// How often the JSON that some build wrote has a property of this name, at any depth.
inline std::size_t count_property(std::string_view json, const std::string& name) {
  const std::string quoted = '"' + name + "\":";
  std::size_t count = 0;
  for (auto at = json.find(quoted); at != std::string_view::npos; at = json.find(quoted, at + 1)) {
    ++count;
  }
  return count;
}

/// JSON is written whole, so `changes` must not replace a cell to which a later build has added.
inline Result<void> check_unknown_properties(const Schema& schema, const Permit& permit,
                                             const Row& before, const Mutation& changes) {
  for (const auto& [field, name] : permit.unknown_properties) {
    for (std::size_t i = 0; i < changes.size(); ++i) {
      const Change change = changes[i];
      if (!change.value || !field->owns(change.family, change.qualifier)) {
        continue;
      }
      const Cell* stored = field->is_map() ? before.find(change.family, change.qualifier)
                                           : stored_cell(*field, before).cell;
      const std::size_t count = stored != nullptr ? count_property(stored->value, name) : 0;
      if (count > 0 && stored->value != *change.value &&
          count > count_property(field->codec.type->respelled(stored->value), name)) {
        return cell_error(schema, before.key, *field, Errc::schema_outdated,
                          "cell has a JSON property that this build would drop")
            .with("property", name)
            .with_hint("deploy a build that has it, or apply its removal");
      }
    }
  }
  return {};
}

}  // namespace hbdao::engine
