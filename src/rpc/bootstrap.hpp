#pragma once

#include <hbdao/core/call.hpp>

#include <optional>

#include "rpc/address.hpp"
#include "rpc/failure.hpp"

namespace hbdao::rpc {

/// The servers from which all others are found. Either is missing while its role changes hands.
struct Roots {
  std::optional<Address> meta;
  std::optional<Address> master;
};

/// A source of a cluster's roots.
class Bootstrap {
 public:
  virtual ~Bootstrap() = default;

  /// Makes one attempt, which ends by the deadline. Safe to call from several threads.
  virtual Task<Outcome<Roots>> read(Call& call) = 0;
};

}  // namespace hbdao::rpc
