#pragma once

#include <hbdao/core/error.hpp>
#include <hbdao/engine/catalog/facts.hpp>
#include <hbdao/model/schema_plan.hpp>
#include <hbdao/store/store.hpp>

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao::engine {

struct FamilyChange {
  FamilySpec surveyed;
  FamilySpec wanted;  ///< With just the attributes that change.
};

/// What is to be done to one existing table.
struct Alteration {
  std::vector<FamilySpec> new_families;
  std::map<std::string, FamilyChange> families;
  Attributes attributes;

  [[nodiscard]] bool empty() const {
    return new_families.empty() && families.empty() && attributes.empty();
  }
};

/// A step of a plan, and how to take it. One that others take has none of the last four.
struct Difference {
  SchemaStep step;
  /// Why the entity cannot be used before the step is taken; none if it can.
  std::optional<Error> obstacle{};
  std::function<void(Facts&)> record{};
  std::function<void(Alteration&)> alter{};
  std::function<void(Facts&)> record_once_altered{};
  std::string dropped_index{};
  /// Whether the obstacle is a doubt about earlier rows, which later ones cannot raise.
  bool spares_running_builds = false;

  [[nodiscard]] Error as_error(Errc code, std::string_view summary) const {
    return Error(code, summary)
        .with("table", step.table)
        .with("about", step.subject)
        .with("stored", step.stored)
        .with("entity", step.wanted)
        .with_hint(step.explanation + (step.risk == Risk::destructive
                                           ? "; to accept that, pass consent_to(plan) to apply"
                                           : ""));
  }

  Difference& blocking() {
    obstacle = as_error(Errc::schema_mismatch, "entity disagrees with what its table holds");
    return *this;
  }
};

using Differences = std::vector<Difference>;

inline constexpr std::string_view unstated_ttl_remedy =
    "declare ttl(...) as it is stored, or ttl(hbdao::forever) to take it away";

/// Whether going from one TTL to the other makes cells expire sooner. Zero is for ever.
inline bool is_shorter_ttl(std::chrono::seconds wanted, std::chrono::seconds stored) {
  return wanted.count() != 0 && (stored.count() == 0 || wanted < stored);
}

}  // namespace hbdao::engine
