#pragma once

#include <hbdao/engine/catalog/difference.hpp>
#include <hbdao/engine/catalog/facts.hpp>
#include <hbdao/engine/catalog/schema_facts.hpp>
#include <hbdao/engine/schema/schema.hpp>

#include <chrono>
#include <string>
#include <string_view>
#include <utility>

namespace hbdao::engine {

/// Whether every value of the type `from` is one of `to`. Both come from `type_name`.
inline bool is_wider_type(std::string_view from, std::string_view to) {
  if (from.ends_with('?') != to.ends_with('?')) {
    return false;
  }
  from = from.substr(0, from.find('?'));
  to = to.substr(0, to.find('?'));
  if (from.ends_with("ns") && to.ends_with("ns")) {
    const auto tick = [](std::string_view name) {
      return parse_decimal(name.substr(0, name.size() - 2)).value_or(0);
    };
    return tick(from) != 0 && tick(to) != 0 && tick(from) % tick(to) == 0;
  }
  const auto bits = [](std::string_view name) {
    return name.empty() ? 0 : parse_decimal(name.substr(1)).value_or(0);
  };
  // The codec of "any" is the user's, whose name vouches for it.
  return (bits(from) != 0 && bits(from) < bits(to) &&
          (from[0] == to[0] || (from[0] == 'u' && to[0] == 'i'))) ||
         to == "any" || (from == "any" && to != "char");
}

/// Whether a later build has made this member's float type more precise.
inline bool is_widened_float(const Field& field, const Facts& stored) {
  const Place& place = recorded_place(stored, field);
  const std::string_view latest = last_word(fact_value(stored, fact::type + place.column()));
  const std::string ours = type_name(field, place.codec);
  return ours.starts_with('f') &&
         is_wider_type(ours.substr(0, ours.find('?')), latest.substr(0, latest.find('?')));
}

/// Whether this build's TTL is one that a later build has lengthened.
inline bool has_earlier_ttl(const Schema& schema, const Facts& stored) {
  return lists_word(fact_value(stored, fact::earlier_ttls), std::to_string(schema.ttl.count()));
}

/// How a build with the facts `ours` differs from a catalog row that is not empty.
/// The differences view `ours`.
class CatalogComparison {
 public:
  static Differences run(const Schema& schema, const Facts& ours, const Facts& stored) {
    CatalogComparison comparison{schema, ours, stored};
    if (comparison.compare_format()) {
      comparison.compare_renames();
      comparison.compare_own_facts();
      comparison.compare_members();
      comparison.compare_indexes();
      comparison.compare_other_builds();
      comparison.compare_unmapped_columns();
    }
    return std::move(comparison.found_);
  }

 private:
  CatalogComparison(const Schema& schema, const Facts& ours, const Facts& stored)
      : schema_(schema), ours_(ours), stored_(stored) {}

  Difference& add(Risk risk, const std::string& name, std::string explanation) {
    return found_.emplace_back(
        Difference{{risk, schema_.table, name, escape(fact_value(stored_, name)),
                    escape(fact_value(ours_, name)), std::move(explanation)}});
  }

  void refuse(const std::string& name, std::string explanation) {
    Difference& difference = add(Risk::incompatible, name, std::move(explanation));
    difference.step.stored = fact_value(stored_, name);
    difference.step.wanted = fact_value(ours_, name);
    difference.blocking();
  }

  bool compare_format() {
    const std::string_view format = fact_value(stored_, fact::format);
    if (format != fact::format_version) {
      add(Risk::incompatible, fact::format, "upgrade hbdao").obstacle =
          Error(Errc::unsupported, "table was written in a format that this hbdao does not know")
              .with("table", schema_.table)
              .with("format", format)
              .with_hint("upgrade hbdao");
    }
    return found_.empty();
  }

  void compare_renames() {
    for (const auto& [name, text] : stored_) {
      if (!name.starts_with(fact::renamed)) {
        continue;
      }
      const std::string from = name.substr(fact::renamed.size());
      const RecordedRename rename(text);
      if (ours_.contains(name)) {
        continue;
      }
      for (const Field& field : schema_.fields) {
        const bool unaware = field.column() == rename.target ||
                             (field.former && field.former->column() == rename.target);
        const bool is_arriving = field.former && rename_state(stored_, field) != Rename::moved;
        if (field.column() == from && (rename.state != Rename::declared || is_arriving)) {
          refuse(name,
                 "that column has been given up: deploy a build that has the new one, and "
                 "name a new member's column otherwise");
          found_.back().obstacle =
              found_.back().as_error(Errc::schema_outdated, "a column of this build has moved");
        } else if (unaware && rename.state != Rename::moved) {
          refuse(name, "rows still have the former column: keep formerly(...) until migrate ends");
        }
      }
    }
  }

  void compare_own_facts() {
    for (const auto& [name, value] : ours_) {
      const auto found = stored_.find(name);
      if (name.starts_with(fact::type) || name.starts_with(fact::default_value) ||
          name.starts_with(fact::properties)) {
        continue;
      }
      if (found == stored_.end()) {
        add_fact(name);
      } else if (found->second == value || (name == fact::entity && schema_.named_by_user)) {
        continue;
      } else if (name == fact::ttl) {
        compare_ttls();
      } else {
        refuse(name, remedy_for(name));
      }
    }
  }

  [[nodiscard]] std::string remedy_for(std::string_view name) const {
    if (name == fact::entity) {
      return "another struct has this table: to share it, or after moving the struct, say "
             "table(\"" +
             schema_.name + "\"); else choose another name";
    }
    if (name.starts_with(fact::column)) {
      return "the cells would be misread: declare it as it is stored, or move it to a new "
             "column(...) with formerly(...) naming this one and its encoding";
    }
    if (name.starts_with(fact::index)) {
      return "declare it as it is stored, or give the changed index a new name";
    }
    return "declare it as it is stored, or name a new table(...) and copy the rows with "
           "db.migrate<Old, New>(convert)";
  }

  void add_fact(const std::string& name) {
    const bool is_column = name.starts_with(fact::column);
    Difference& added =
        add(Risk::safe, name,
            is_column ? "rows without it read the member's default" : "the catalog records it");
    // A rename need not wait, unless builds that lack it have been writing its new column.
    const bool settles =
        binds_other_builds(*ours_.find(name)) &&
        (!name.starts_with(fact::renamed) ||
         stored_.contains(fact::column + std::string(RecordedRename(ours_.at(name)).target)));
    added.record = [entry = *ours_.find(name), settles](Facts& facts) {
      if (facts.insert(entry).second && settles) {
        facts[fact::settling] += entry.first + ";";
      }
    };
    const auto reaches = [](std::string_view map, std::string_view type, std::string_view cell) {
      return type.starts_with("map(") && cell.starts_with(map);
    };
    const std::string_view own_codec = fact_value(ours_, name);
    for (const auto& [other, codec] : stored_) {
      if (is_column && (reaches(other, codec, name) || reaches(name, own_codec, other))) {
        refuse(name, "it overlaps " + escape(other) +
                         ", and one of them is a map's entries: "
                         "choose another qualifier");
      }
    }
  }

  /// A column of this codec that the catalog lacks, if there is one.
  [[nodiscard]] std::string new_column(std::string_view codec) const {
    for (const Field* field : schema_.cells) {
      const std::string name = fact::column + recorded_place(stored_, *field).column();
      if (!stored_.contains(name) && fact_value(ours_, name) == codec) {
        return field->column();
      }
    }
    return "";
  }

  /// A member that was renamed without `formerly` would read as its default in every row.
  void compare_unmapped_columns() {
    for (const auto& [name, codec] : stored_) {
      if (!name.starts_with(fact::column) || ours_.contains(name)) {
        continue;
      }
      const std::string left = fact::left + name.substr(fact::column.size());
      if (const std::string added = new_column(codec); !added.empty() && !stored_.contains(left)) {
        add(Risk::destructive, name,
            "this build leaves it unread, and " + escape(added) +
                " starts empty; if that is its new name, say formerly(...) or column(...)")
            .blocking()
            .record = [left](Facts& facts) { facts[left] = "true"; };
        found_.back().spares_running_builds = true;
      }
    }
  }

  void compare_ttls() {
    const std::string_view recorded = fact_value(stored_, fact::ttl);
    const std::chrono::seconds stored(parse_decimal<std::int64_t>(recorded).value_or(0));
    const bool shorter = is_shorter_ttl(schema_.ttl, stored);
    if (!schema_.states_ttl) {
      add(Risk::incompatible, fact::ttl, std::string(unstated_ttl_remedy));
    } else if (shorter) {
      add(Risk::destructive, fact::ttl,
          stored.count() == 0 ? "every row is rewritten, and expires that long afterwards"
                              : "rows that are older expire at once")
          .record = [wanted = ours_.at(fact::ttl)](Facts& facts) {
        facts[fact::ttl] = wanted;
        facts.erase(fact::earlier_ttls);
      };
    } else {
      // No build may count on the longer life before the tables give it.
      Difference& longer = add(Risk::safe, fact::ttl, "ensure lets rows live longer");
      longer.record = [](Facts& facts) {
        append_word(facts[fact::earlier_ttls], facts[fact::ttl]);
      };
      longer.record_once_altered = [from = std::string(recorded),
                                    wanted = ours_.at(fact::ttl)](Facts& facts) {
        facts[fact::ttl] = facts[fact::ttl] == from ? wanted : facts[fact::ttl];
      };
    }
    if (!has_earlier_ttl(schema_, stored_)) {
      found_.back().blocking();
    }
  }

  void compare_members() {
    for (const Field* field : schema_.cells) {
      const std::string column = recorded_place(stored_, *field).column();
      compare_types(column);
      compare_properties(*field, column);
      if (other_default(*field, ours_, stored_)) {
        add(Risk::safe, fact::default_value + column,
            "rows without the cell still read the stored default; migrate writes it into them, "
            "and then records the new one");
      }
    }
    for (const Field* field : schema_.renamed) {
      if (rename_state(stored_, *field) != Rename::moved) {
        SchemaStep& step =
            add(Risk::safe, fact::renamed + field->former->column(),
                "the member reads both columns; once every build has it, call migrate")
                .step;
        step.stored = escape(field->former->column());
        step.wanted = escape(field->column());
      }
    }
  }

  void compare_types(const std::string& column) {
    const std::string name = fact::type + column;
    const std::string_view accepted = fact_value(stored_, name);
    const std::string& wanted = ours_.at(name);
    if (lists_word(accepted, wanted)) {
      return;
    }
    const std::string_view latest = last_word(accepted);
    const bool gains_default =
        accepted.empty() || (latest.ends_with('?') && !wanted.ends_with('?'));
    const auto record = [name, column, gains_default, &ours = ours_](Facts& facts) {
      append_word(facts[name], ours.at(name));
      if (gains_default) {
        record_default(column, ours, facts);
      }
    };
    if (accepted.empty() && !stored_.contains(fact::column + column)) {
      // It belongs to the step that adds the column.
      found_.push_back({.step = {}, .record = record});
    } else if (accepted.empty() || is_wider_type(latest, wanted)) {
      add(Risk::safe, name, "the member can hold every stored value").record = record;
    } else {
      add(Risk::destructive, name,
          latest.ends_with('?') == wanted.ends_with('?')
              ? "stored values may not fit the member, or be rounded or misread"
          : wanted.ends_with('?') ? "rows without the cell would read as null, not as the default"
                                  : "nulls would read as the default")
          .blocking()
          .record = record;
    }
  }

  void compare_properties(const Field& field, const std::string& column) {
    const std::string name = fact::properties + column;
    const auto added = words_missing_from(fact_value(stored_, name), fact_value(ours_, name));
    const auto lost = unknown_properties(field, ours_, stored_);
    const auto record = [name, &ours = ours_](Facts& facts) { facts[name] = ours.at(name); };
    if (!lost.empty() && !added.empty()) {
      add(Risk::destructive, name,
          "this build leaves " + lost[0] + " unread, and " + added[0] +
              " starts at its default; if that is its new name, change it back")
          .blocking()
          .record = record;
    } else if (!lost.empty()) {
      add(Risk::destructive, name, "this build lacks " + lost[0] + ", so its writes drop it")
          .record = record;
    } else if (!added.empty() && stored_.contains(fact::column + column)) {
      // Running programs must hear of it before any cell has it.
      add(Risk::safe, name, "JSON without " + added[0] + " reads its default").record =
          [name, record](Facts& facts) {
            facts[fact::settling] += name + ";";
            record(facts);
          };
    } else if (!added.empty()) {
      found_.push_back({.step = {}, .record = record});  // With the step that adds the column.
    }
  }

  void compare_indexes() {
    for (const Index& index : schema_.indexes) {
      const IndexState state = state_of(stored_, index.name);
      if (state != IndexState::ready && state != IndexState::dropping) {
        add(Risk::safe, fact::state + index.name,
            "queries use the index once ensure has created it, and backfill has run")
            .step.wanted = "ready";
      }
    }
    for (const auto& [name, state] : recorded_indexes(stored_)) {
      if (state != IndexState::dropped && !ours_.contains(fact::index + name)) {
        add(Risk::destructive, fact::index + name,
            "this build lacks the index, so its table is destroyed")
            .dropped_index = name;
      }
    }
  }

  void compare_other_builds() {
    const auto forget = [this](const std::string& name, const char* loss) {
      if (stored_.contains(name) && !ours_.contains(name)) {
        add(Risk::destructive, name, loss).record = [name](Facts& facts) { facts.erase(name); };
      }
    };
    forget(fact::version, "this build lacks the version, so stale entities overwrite rows again");
    forget(fact::copied_to, "the table takes writes again, and its copy will lack them");
    if (stored_.contains(fact::copying)) {
      // Otherwise the next migrate would take the copy for finished.
      add(Risk::destructive, fact::copying,
          "the table opens without the rows that migrate has yet to copy")
          .record = [](Facts& facts) {
        facts.erase(fact::copying);
        facts.erase(fact::copied_from);
      };
    }
  }

  const Schema& schema_;
  const Facts& ours_;
  const Facts& stored_;
  Differences found_;
};

}  // namespace hbdao::engine
