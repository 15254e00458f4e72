#pragma once

#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/catalog/catalog_row.hpp>
#include <hbdao/engine/catalog/difference.hpp>
#include <hbdao/engine/context.hpp>

#include <algorithm>
#include <chrono>
#include <string>

namespace hbdao::engine {

/// Changes existing tables, beside any number of rivals.
///
/// Setting a table's attributes sends its whole description, and so destroys a family that was
/// added since that was read. Likewise for a family's TTL. So changes take turns, through the
/// catalog.
class Alterer {
 public:
  Alterer(const Context& context, Call& call) : context_(context), call_(call) {}

  /// False if a rival has given a family another TTL or number of versions since the survey.
  Task<Result<bool>> run(const std::string& table, const Alteration& alteration) {
    if (alteration.empty()) {
      co_return true;
    }
    HBDAO_CO_CHECK(await_turn());
    HBDAO_CO_LET(altered, change_description(table, alteration));
    const auto give_up_turn = [this](Facts& facts) {
      if (fact_value(facts, fact::altering) == token_) {
        facts.erase(fact::altering);
      }
      return Result<void>();
    };
    // If this fails, the turn runs out by itself.
    HBDAO_CO_LET(given_up, edit_catalog_row(context_, call_, give_up_turn));
    co_return altered;
  }

 private:
  /// A turn that has lasted two leases is a dead process's, or its request has long been sent.
  Task<Result<void>> await_turn() {
    std::string holder;
    Instant held_since{};
    const auto take_turn = [&](Facts& facts) {
      std::string& turn = facts[fact::altering];
      if (turn != holder) {
        holder = turn;
        held_since = call_.now();
      }
      if (turn.empty() || call_.now() - held_since >= 2 * catalog_lease(context_.traits)) {
        turn = token_;
      }
      return Result<void>();
    };
    for (;;) {
      HBDAO_CO_TRY(facts, edit_catalog_row(context_, call_, take_turn));
      if (fact_value(facts, fact::altering) == token_) {
        co_return Result<void>();
      }
      HBDAO_CO_AWAIT(call_.pause_until(call_.now() + catalog_lease(context_.traits) / 50));
      call_.renew();
    }
  }

  Task<Result<bool>> change_description(const std::string& table, const Alteration& alteration) {
    if (!alteration.attributes.empty()) {
      HBDAO_CO_CHECK(context_.store.alter_table(call_, table, alteration.attributes));
      call_.renew();
    }
    for (const FamilySpec& family : alteration.new_families) {
      HBDAO_CO_CHECK(context_.store.add_family(call_, table, family));
      call_.renew();
    }
    for (const auto& [name, change] : alteration.families) {
      HBDAO_CO_TRY(described, context_.store.describe(call_, table));
      const FamilySpec* live = find_family(described, name);
      const auto keeps_as = [live](const FamilySpec& other) {
        return live != nullptr && live->ttl == other.ttl && live->versions == other.versions;
      };
      if (keeps_as(change.wanted) &&
          std::ranges::includes(live->attributes, change.wanted.attributes)) {
        continue;
      }
      if (!keeps_as(change.surveyed)) {
        co_return false;
      }
      HBDAO_CO_CHECK(context_.store.alter_family(call_, table, change.wanted));
      call_.renew();
    }
    co_return true;
  }

  const Context& context_;
  Call& call_;
  std::string token_ = context_.tokens.next();
};

}  // namespace hbdao::engine
