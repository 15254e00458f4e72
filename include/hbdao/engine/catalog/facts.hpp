#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/model/upkeep.hpp>

#include <algorithm>
#include <array>
#include <exception>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao::engine {

/// A catalog row: qualifiers and their values.
using Facts = std::map<std::string, std::string, std::less<>>;

namespace fact {
inline const std::string format = "FORMAT";
inline const std::string entity = "ENTITY";
inline const std::string default_value = "DEFAULT.";
inline const std::string version = "VERSION";
/// Lists new counters and versions while running programs may not yet know of them.
inline const std::string settling = "SETTLING";
inline const std::string column = "COLUMN.";
inline const std::string index = "INDEX.";
inline const std::string state = "STATE.";
inline const std::string progress = "PROGRESS.";

inline const std::string unique_sign = "unique ";
inline const std::string format_version = "1";
/// Beside `IndexState`.
inline constexpr std::array<std::string_view, 6> states{"",      "declared", "filling",
                                                        "ready", "dropping", "dropped"};
}  // namespace fact

inline std::string_view fact_value(const Facts& facts, std::string_view name) {
  const auto found = facts.find(name);
  return found == facts.end() ? std::string_view() : found->second;
}

inline IndexState state_of(const Facts& facts, const std::string& index) {
  const auto* found = std::ranges::find(fact::states, fact_value(facts, fact::state + index));
  // A state that a later release adds must still be maintained, but cannot be trusted.
  return found != fact::states.end() ? static_cast<IndexState>(found - fact::states.begin())
                                     : IndexState::filling;
}

/// Any progress belongs to the earlier state.
inline void set_state(Facts& facts, const std::string& index, IndexState state) {
  facts[fact::state + index] = fact::states.at(static_cast<std::size_t>(state));
  facts.erase(fact::progress + index);
}

inline std::vector<IndexStatus> recorded_indexes(const Facts& facts) {
  std::vector<IndexStatus> indexes;
  for (const auto& [name, ignored] : facts) {
    if (name.starts_with(fact::state)) {
      const std::string index = name.substr(fact::state.size());
      indexes.push_back({index, state_of(facts, index)});
    }
  }
  return indexes;
}

inline bool is_maintained(IndexState state) {
  return state >= IndexState::declared && state <= IndexState::ready;
}

/// A user's codec need not accept a value that was never set.
inline std::string default_text(const Field& field, const void* defaults) {
  std::string text;
  try {
    return field.append_text(defaults, text) ? text : "";
  } catch (const std::exception&) {
    return "";
  }
}

/// What this build would record, apart from the states of indexes.
inline Facts facts_of(const Schema& schema) {
  Facts facts{{fact::format, fact::format_version},
              {fact::entity, std::string(schema.type->name)},
              {"KEY", schema.key.describe()},
              {"MARKER", schema.marker.family}};
  facts["TTL"] = std::to_string(schema.ttl.count());
  if (schema.version != nullptr) {
    facts[fact::version] = schema.version->column();
  }
  const OwnedEntity defaults = make_entity(*schema.type);
  for (const Field* field : schema.cells) {
    facts[fact::column + field->column()] = field->type->codec;
    if (std::string text = default_text(*field, defaults.get()); !text.empty()) {
      facts[fact::default_value + field->column()] = text;
    }
  }
  std::vector<const Field*> keyed = schema.key.fields();
  for (const Index& index : schema.indexes) {
    facts[fact::index + index.name] =
        (index.unique ? fact::unique_sign : "") + index.layout.describe();
    for (const Field* field : cell_list(index.layout.fields())) {
      if (field->name.family != schema.marker.family) {
        facts[fact::index + index.name] += " from " + field->column();
      }
    }
    keyed.insert(keyed.end(), index.layout.fields().begin(), index.layout.fields().end());
  }
  // Keys hold an enumerator's number, so renumbering would change what they mean.
  for (const Field* field : keyed) {
    for (const auto& [name, value] : field->type->enumerators) {
      facts["ENUMERATOR." + field->column() + "." + std::string(name)] = to_decimal(value);
    }
  }
  return facts;
}

/// Whether a build with `ours` may touch what was stored under `stored`.
inline Result<void> check_agreement(const Schema& schema, const Facts& ours, const Facts& stored) {
  if (!stored.empty() && fact_value(stored, fact::format) != fact::format_version) {
    return Error(Errc::unsupported, "table was written in a format that this hbdao does not know")
        .with("table", schema.table)
        .with("format", fact_value(stored, fact::format))
        .with_hint("upgrade hbdao");
  }
  for (const auto& [name, value] : ours) {
    const auto found = stored.find(name);
    if (found == stored.end() || found->second == value || name.starts_with(fact::default_value) ||
        (name == fact::entity && schema.named_by_user)) {
      continue;
    }
    return Error(Errc::schema_mismatch, "entity disagrees with what its table holds")
        .with("table", schema.table)
        .with("about", name)
        .with("stored", found->second)
        .with("entity", value)
        .with_hint(name == fact::entity
                       ? "another struct has this table: to share it, or after moving the struct, "
                         "say table(\"" +
                             schema.name + "\"); else choose another name"
                       : "declare it as it is stored, or use a new column, index or table name");
  }
  return {};
}

/// Whether every writer must know this fact before anyone relies on it.
inline bool binds_other_builds(const Facts::value_type& entry) {
  const auto& [name, value] = entry;
  return name == fact::version || (name.starts_with(fact::column) && value == model::counter_codec);
}

}  // namespace hbdao::engine
