#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/schema/names.hpp>
#include <hbdao/engine/write/entries.hpp>
#include <hbdao/engine/write/row_steps.hpp>

#include <string>
#include <string_view>
#include <utility>

namespace hbdao::engine {

/// A view of the row that reserves one unique value for one owner.
class Claim {
 public:
  /// Readers take an entry's first cell for the row key, and this sorts before the token.
  static constexpr std::string_view owner_qualifier = "OWNER";
  static constexpr std::string_view token_qualifier = "TOKEN";

  explicit Claim(const Row& row) : row_(row) {}

  [[nodiscard]] bool absent() const { return owner().empty(); }
  [[nodiscard]] std::string_view owner() const { return value(owner_qualifier); }

  /// A mutation that applies only while the claim is as it was read.
  [[nodiscard]] Mutation guarded() const {
    Mutation mutation;
    mutation.guard = Guard{default_family, token_qualifier, std::string(value(token_qualifier))};
    return mutation;
  }

 private:
  [[nodiscard]] std::string_view value(std::string_view qualifier) const {
    const Cell* cell = row_.find(default_family, qualifier);
    return cell != nullptr ? cell->value : "";
  }

  const Row& row_;
};

/// The steps on one unique value's claim.
class ClaimSteps {
 public:
  ClaimSteps(const Context& context, Lockstep& steps, const Index& index, std::string_view value)
      : context_(context), schema_(context.schema), steps_(steps), index_(index), value_(value) {}

  [[nodiscard]] Task<Result<Reading>> read() const {
    return read_row(steps_, index_.table, value_);
  }

  /// Makes the value `row_key`'s; false if the attempt must start again. The caller has read or
  /// blanked its marker, and commits on it afterwards. While `patient`, it leaves a rival who may
  /// be about to commit alone, once.
  Task<Result<bool>> gain(std::string_view row_key, bool& patient) const {
    const Row none;
    HBDAO_CO_TRY(was_free, write(Claim(none), row_key));
    if (was_free) {
      co_return true;
    }
    HBDAO_CO_TRY(reading, read());
    const Claim claim(reading.row);
    if (!claim.absent() && claim.owner() != row_key) {
      HBDAO_CO_TRY(owner, read_row(steps_, schema_.table, claim.owner(), Get{schema_.families}));
      if (yields_key(schema_, index_, owner.row, value_)) {
        co_return Error(Errc::duplicate_value, "another row holds this unique value")
            .with("table", schema_.table)
            .with("constraint", index_.name)
            .with("row", row_key)
            .with("holder", claim.owner());
      }
      if (!Marker(schema_, owner.row).absent() && std::exchange(patient, false)) {
        co_return false;
      }
      HBDAO_CO_TRY(displaced, displace(claim.owner(), owner.row));
      if (!displaced) {
        co_return false;
      }
    }
    // Even a claim that names this row is written anew, which defeats a release under way.
    HBDAO_CO_LET(written, write(claim, row_key));
    co_return written;
  }

  /// Stops any commit that counts on the claim. `owner` was read after the claim, and does not
  /// hold the value. False if it has changed since.
  [[nodiscard]] Task<Result<bool>> displace(std::string_view owner_key, const Row& owner) const {
    // Without a marker it has no commit under way that takes a claim.
    const Marker marker(schema_, owner);
    if (marker.absent()) {
      co_return true;
    }
    HBDAO_CO_LET(fenced, fence(context_, steps_, owner_key, marker));
    co_return fenced;
  }

  /// Deletes the claim as read. Its owner's marker must have changed since.
  [[nodiscard]] Task<Result<bool>> remove(const Reading& reading) const {
    Mutation removal = Claim(reading.row).guarded();
    for (const Cell& cell : reading.row.cells) {
      removal.remove(cell.family, cell.qualifier, cell.timestamp);
    }
    return try_mutation(steps_, index_.table, value_, std::move(removal),
                        context_.next_tick(reading.at));
  }

 private:
  [[nodiscard]] Task<Result<bool>> write(const Claim& read, std::string_view row_key) const {
    Mutation mutation = read.guarded();
    mutation.put(default_family, Claim::owner_qualifier, row_key);
    mutation.put(default_family, Claim::token_qualifier, context_.tokens.next());
    return try_mutation(steps_, index_.table, value_, std::move(mutation));
  }

  const Context& context_;
  const Schema& schema_;
  Lockstep& steps_;
  const Index& index_;
  std::string_view value_;
};

}  // namespace hbdao::engine
