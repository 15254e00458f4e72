#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "cli/session.hpp"

namespace hbdao::command_line {

/// Draws an entity's serial numbers without storing rows, which no call of the DAO does.
class SerialSource {
 public:
  SerialSource(Session& session, const Entity& entity);
  SerialSource(const SerialSource&) = delete;
  SerialSource& operator=(const SerialSource&) = delete;
  ~SerialSource();

  struct Run {
    std::uint64_t first;
    bool seen_missing;  ///< Otherwise rows with these ids may exist.
  };
  /// Consecutive numbers of today. Fails unless the day has them all.
  Run draw(std::size_t amount);

 private:
  struct Engine;

  Session& session_;
  const Entity& entity_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace hbdao::command_line
