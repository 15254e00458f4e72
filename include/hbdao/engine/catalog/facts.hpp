#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/model/upkeep.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <sstream>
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
/// The C++ types that builds may give a column, the latest last.
inline const std::string type = "TYPE.";
/// The properties within a column's JSON.
inline const std::string properties = "PROPERTIES.";
inline const std::string version = "VERSION";
inline const std::string ttl = "TTL";
/// The shorter ones that older builds still declare.
inline const std::string earlier_ttls = "EARLIER_TTLS";
/// The TTLs and numbers of versions that were given up with consent.
inline const std::string lowered = "LOWERED.";
inline const std::string history = "HISTORY.";
/// A column whose missing cells once read as another default.
inline const std::string pinned = "PINNED.";
/// A column that was confirmed not to be a new one under its old name.
inline const std::string left = "LEFT.";
inline const std::string renamed = "RENAMED.";
inline const std::string migration = "MIGRATION";
inline const std::string copied_to = "COPIED_TO";
inline const std::string copied_from = "COPIED_FROM";
inline const std::string copying = "COPYING";
inline const std::string altering = "ALTERING";
/// Lists new counters, versions and properties while running programs may not yet know of them.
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
/// Beside `Rename`.
inline constexpr std::array<std::string_view, 4> renames{"declared", "retiring", "moving", "moved"};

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

/// Whether a fact that is a list has this word.
inline bool lists_word(std::string_view list, std::string_view word) {
  return (" " + std::string(list) + " ").find(" " + std::string(word) + " ") != std::string::npos;
}

inline std::string_view last_word(std::string_view list) {
  return list.substr(list.rfind(' ') + 1);
}

inline void append_word(std::string& list, std::string_view word) {
  if (!lists_word(list, word)) {
    list.append(list.empty() ? "" : " ").append(word);
  }
}

/// The words of `list` that `other` lacks.
inline std::vector<std::string> words_missing_from(std::string_view other, std::string_view list) {
  std::vector<std::string> missing;
  std::istringstream words{std::string(list)};
  for (std::string word; words >> word;) {
    if (!lists_word(other, word)) {
      missing.push_back(word);
    }
  }
  return missing;
}

/// How far a member has come on its way from its former column.
enum class Rename {
  declared,  ///< Every build writes the former column.
  retiring,  ///< The same, but builds that know only that one are refused.
  moving,    ///< Writes go to the new column, and take the former cell away.
  moved,     ///< No row has the former cell.
};

/// A `RENAMED` fact: the state, a space and the new column.
struct RecordedRename {
  Rename state;
  std::string_view target;

  explicit RecordedRename(std::string_view text) : target(text.substr(text.find(' ') + 1)) {
    const auto* found = std::ranges::find(fact::renames, text.substr(0, text.find(' ')));
    state = found != fact::renames.end() ? static_cast<Rename>(found - fact::renames.begin())
                                         : Rename::retiring;
  }
};

inline Rename rename_state(const Facts& facts, const Field& field) {
  const auto found = facts.find(fact::renamed + field.former->column());
  return found != facts.end() ? RecordedRename(found->second).state : Rename::declared;
}

inline void set_rename(Facts& facts, const Field& field, Rename state) {
  facts[fact::renamed + field.former->column()] =
      std::string(fact::renames.at(static_cast<std::size_t>(state))) + " " + field.column();
}

/// The column under which the catalog knows a member: its former one until it has moved.
inline const Place& recorded_place(const Facts& facts, const Field& field) {
  return field.former && rename_state(facts, field) != Rename::moved ? *field.former : field;
}

/// The column of a `COLUMN` fact.
inline ColumnName column_of_fact(std::string_view name) {
  name.remove_prefix(fact::column.size());
  const auto colon = name.find(':');
  return {std::string(name.substr(0, colon)), std::string(name.substr(colon + 1))};
}

/// The default that rows without the member's cell were stored under, if it is not this build's.
inline std::optional<std::string_view> other_default(const Field& field, const Facts& ours,
                                                     const Facts& stored) {
  const std::string column = recorded_place(stored, field).column();
  const std::string_view recorded = fact_value(stored, fact::default_value + column);
  const bool differs = field.storage == Storage::cell && !field.access->optional && !field.in_key &&
                       recorded != fact_value(ours, fact::default_value + column) &&
                       stored.contains(fact::type + column);
  return differs ? std::optional(recorded) : std::nullopt;
}

/// The paths of the JSON properties that the catalog has for a member, and this build lacks.
inline std::vector<std::string> unknown_properties(const Field& field, const Facts& ours,
                                                   const Facts& stored) {
  const std::string name = fact::properties + recorded_place(stored, field).column();
  return ours.contains(name) ? words_missing_from(ours.at(name), fact_value(stored, name))
                             : std::vector<std::string>();
}

/// Makes this build's default the one that the catalog has for `column`.
inline void record_default(const std::string& column, const Facts& ours, Facts& facts) {
  facts.erase(fact::default_value + column);
  if (const auto found = ours.find(fact::default_value + column); found != ours.end()) {
    facts.insert(*found);
  }
}

/// Whether every writer must know this fact before anyone relies on it.
inline bool binds_other_builds(const Facts::value_type& entry) {
  const auto& [name, value] = entry;
  return name == fact::version || name.starts_with(fact::renamed) ||
         (name.starts_with(fact::column) && value == model::counter_codec);
}

/// Whether a build with this fact must not write until `ensure` has told every program of it.
inline bool awaits_other_builds(const Facts::value_type& entry, const Facts& stored) {
  const auto& [name, ours] = entry;
  if (!stored.contains(name)) {
    return binds_other_builds(entry);
  }
  const bool is_settling =
      fact_value(stored, fact::settling).find(name + ";") != std::string_view::npos;
  if (name.starts_with(fact::properties)) {
    const std::string& recorded = stored.at(name);
    // An older build's own properties were settled long ago.
    const bool is_older = !words_missing_from(ours, recorded).empty();
    return !words_missing_from(recorded, ours).empty() || (is_settling && !is_older);
  }
  return is_settling && name.starts_with(fact::renamed);
}

}  // namespace hbdao::engine
