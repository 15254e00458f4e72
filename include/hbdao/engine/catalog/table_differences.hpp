#pragma once

#include <hbdao/engine/catalog/difference.hpp>
#include <hbdao/engine/schema/names.hpp>
#include <hbdao/engine/schema/table_shape.hpp>
#include <hbdao/store/table_rules.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <string>
#include <string_view>
#include <utility>

namespace hbdao::engine {

/// How a live table differs from what an entity states about it. The differences view both.
class TableComparison {
 public:
  struct Rules {
    bool foreign;
    /// The entity's own, or an index's, which the write protocol counts on.
    std::chrono::seconds row_ttl;
    bool ttl_has_been_lengthened;  ///< By a later build.
  };

  static void run(const TableShape& wanted, const TableSpec& live, Rules rules, Differences& out) {
    TableComparison comparison{wanted, live, rules, out};
    for (const FamilyShape& family : wanted.families) {
      comparison.compare_family(family);
    }
    comparison.compare_table();
  }

 private:
  TableComparison(const TableShape& wanted, const TableSpec& live, Rules rules, Differences& out)
      : wanted_(wanted), live_(live), rules_(rules), out_(out) {}

  Difference& add(Risk risk, std::string subject, std::string stored, std::string wanted,
                  std::string explanation, std::function<void(Alteration&)> alter) {
    if (rules_.foreign) {
      risk = Risk::incompatible;
      explanation = "a foreign table is its owner's to alter";
    }
    return out_.emplace_back(
        Difference{.step = {risk, wanted_.name, std::move(subject), std::move(stored),
                            std::move(wanted), std::move(explanation)},
                   .alter = std::move(alter)});
  }

  static FamilySpec& changed(Alteration& alteration, const FamilySpec& live) {
    FamilySpec same = live;
    same.attributes.clear();
    return alteration.families.try_emplace(live.name, FamilyChange{live, same})
        .first->second.wanted;
  }

  void compare_family(const FamilyShape& wanted) {
    const FamilySpec* live = find_family(live_, wanted.name);
    if (live == nullptr) {
      add(Risk::safe, "FAMILY", "", wanted.name, "the family is added",
          [&wanted](Alteration& alteration) { alteration.new_families.push_back(wanted.as_new()); })
          .obstacle = missing_family(wanted_.name, wanted.name)
                          .with_hint("name a family that the table has, with family(...)");
      return;
    }
    compare_ttls(wanted, *live);
    if (const auto versions = wanted.versions.value_or(live->versions);
        versions != live->versions) {
      const bool fewer = versions < live->versions;
      add(fewer ? Risk::destructive : Risk::safe, wanted.name + ":VERSIONS",
          std::to_string(live->versions), std::to_string(versions),
          fewer ? "older versions are lost" : "more versions are kept from now on",
          [=](Alteration& alteration) { changed(alteration, *live).versions = versions; });
    }
    for (const auto& attribute : wanted.attributes) {
      compare_attribute(wanted.name + ":", attribute, live->attributes,
                        [live, &attribute](Alteration& alteration) {
                          changed(alteration, *live).attributes.insert(attribute);
                        });
    }
  }

  void compare_ttls(const FamilyShape& wanted, const FamilySpec& live) {
    const auto ttl = wanted.ttl.value_or(rules_.foreign ? live.ttl : std::chrono::seconds());
    if (ttl == live.ttl) {
      return;
    }
    const bool shorter = is_shorter_ttl(ttl, live.ttl);
    Difference& difference =
        add(!wanted.ttl ? Risk::incompatible
            : shorter   ? Risk::destructive
                        : Risk::safe,
            wanted.name + ":TTL", std::to_string(live.ttl.count()), std::to_string(ttl.count()),
            !wanted.ttl ? std::string(unstated_ttl_remedy)
            : shorter   ? "cells that are older expire at once"
                        : "cells live longer; those that have expired may show again",
            [&live, ttl](Alteration& alteration) { changed(alteration, live).ttl = ttl; });
    // Under another TTL than it expects, hbdao would let rows expire in part, or without entries.
    if (ttl == rules_.row_ttl && !(shorter && rules_.ttl_has_been_lengthened)) {
      difference.obstacle =
          difference.as_error(Errc::schema_mismatch, "family's TTL is not the entity's");
    }
  }

  void compare_table() {
    for (const auto& attribute : wanted_.attributes) {
      compare_attribute("", attribute, live_.attributes, [&attribute](Alteration& alteration) {
        alteration.attributes.insert(attribute);
      });
    }
    for (const std::string& java_class : wanted_.coprocessors) {
      if (!coprocessors::lists(live_.attributes, java_class)) {
        add(Risk::safe, "COPROCESSOR", "", java_class, "the coprocessor is added",
            [&java_class, &live = live_](Alteration& alteration) {
              coprocessors::add(java_class, live.attributes, alteration.attributes);
            });
      }
    }
  }

  void compare_attribute(const std::string& owner, const Attributes::value_type& wanted,
                         const Attributes& live, std::function<void(Alteration&)> alter) {
    static const Attributes defaults{{"BLOCKSIZE", "65536"},
                                     {"BLOOMFILTER", "ROW"},
                                     {"COMPRESSION", "NONE"},
                                     {"DATA_BLOCK_ENCODING", "NONE"},
                                     {"IN_MEMORY", "false"}};
    // These decide which cells are kept, seen, logged or replicated.
    static constexpr auto risky = std::to_array<std::string_view>(
        {"DURABILITY", "ENCRYPTION", "ENCRYPTION_KEY", "IS_MOB", "KEEP_DELETED_CELLS",
         "MIN_VERSIONS", "NEW_VERSION_BEHAVIOR", "REPLICATION_SCOPE",
         "hbase.hstore.defaultengine.compactionpolicy.class", "hbase.store.file-tracker.impl"});
    const auto& [name, value] = wanted;
    const std::string stored(fact_value(live.contains(name) ? live : defaults, name));
    const bool is_option = defaults.contains(name);
    if (is_option ? upper_case(stored) == upper_case(value) : stored == value) {
      return;
    }
    const bool loses = std::ranges::count(risky, name) > 0 ||
                       (name.starts_with(coprocessors::attribute) && !stored.empty());
    add(loses ? Risk::destructive : Risk::safe, owner + name, escape(stored), escape(value),
        loses       ? "this changes which cells HBase keeps"
        : is_option ? "it applies to files as HBase rewrites them"
                    : "the attribute is set",
        std::move(alter));
  }

  const TableShape& wanted_;
  const TableSpec& live_;
  Rules rules_;
  Differences& out_;
};

}  // namespace hbdao::engine
