#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "cli/batch.hpp"
#include "cli/entity_reader.hpp"
#include "cli/journal.hpp"
#include "cli/serial_source.hpp"

namespace hbdao::command_line {

/// Tells a row from others by the values that its record gave it, however they were spelled.
std::uint64_t fingerprint(const Record& record, const Entity& type, const void* entity);

/// Gives serial ids to the rows of an import that have none: those of an earlier run, or new ones.
class Numbering {
 public:
  /// `reserve` notes a row's key, and is false if the file has used it.
  Numbering(Session& session, const Entity& entity, std::function<bool(const Incoming&)> reserve);

  /// Rows that are stored already get that fate.
  void assign(Batch rows);
  /// Edited rows are recorded only now, or a run after a failure would take them for stored.
  void note_stored();

  /// Null until a row has needed an id.
  [[nodiscard]] Journal* journal() { return journal_ ? &*journal_ : nullptr; }

  /// How many edited rows have overwritten their former selves.
  [[nodiscard]] std::size_t replaced() const { return replaced_; }

 private:
  void set_id(Incoming& row, std::uint64_t number) const;
  void draw(const Batch& rows, std::vector<Numbered>& numbers);

  Session& session_;
  const Entity& entity_;
  std::function<bool(const Incoming&)> reserve_;
  std::optional<SerialSource> source_;
  std::optional<Journal> journal_;
  std::vector<std::pair<const Incoming*, Numbered>> edited_;
  std::size_t replaced_ = 0;
};

}  // namespace hbdao::command_line
