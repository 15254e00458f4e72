#pragma once

#include <hbdao/model/engine.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/entity.hpp"

namespace hbdao::command_line {

/// A row of a file on its way into the database.
struct Incoming {
  enum class Fate {
    waiting,
    stored,
    stored_before,  ///< By an earlier import.
    refused,
    unknown,  ///< The database failed while it was being stored.
  };

  OwnedEntity entity;
  std::size_t line = 0;
  std::string source{};
  std::optional<std::uint64_t> fingerprint{};  ///< For a row that needs a serial id.
  Fate fate = Fate::waiting;
  std::string reason{};  ///< Why it was refused.
  bool is_new = false;   ///< Its id was just drawn, or the table was empty.
};

using Batch = std::vector<Incoming*>;

/// Whether each row's key is taken.
std::vector<bool> exist(model::Table& table, const Batch& rows);

/// False if that cannot be told.
bool is_empty(model::Table& table);

/// Refuses the waiting rows that ask for what no put does: another count, or null for a history.
void refuse_what_put_would_keep(model::Table& table, const Entity& entity, Batch rows);

/// Stores the waiting rows, and sets their fates. Throws if the database fails, not a row.
void store_batch(model::Table& table, const Entity& entity, const Batch& rows);

}  // namespace hbdao::command_line
