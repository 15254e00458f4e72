#include "cli/batch.hpp"

#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/schema/schema.hpp>

#include <algorithm>
#include <chrono>

#include "cli/failure.hpp"
#include "cli/spelling.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using Fate = Incoming::Fate;
using model::Verb;

std::vector<model::Slot> run_all(model::Table& table, Verb verb,
                                 const std::vector<void*>& entities) {
  std::vector<model::Slot> slots;
  slots.reserve(entities.size());
  for (void* entity : entities) {
    slots.push_back({entity});
  }
  model::RowsRequest request{{verb}, {}, slots, true};
  if (!slots.empty()) {
    table.run(request);
  }
  return slots;
}

std::vector<void*> entities_of(const Batch& rows) {
  std::vector<void*> entities;
  for (const Incoming* row : rows) {
    entities.push_back(row->entity.get());
  }
  return entities;
}

/// What the table has under the rows' keys: null where it has no row, or a bad one.
std::vector<OwnedEntity> read_stored(model::Table& table, const Entity& entity, const Batch& rows) {
  std::vector<OwnedEntity> stored;
  std::vector<void*> pointers;
  for (const Incoming* row : rows) {
    pointers.push_back(stored.emplace_back(entity.create()).get());
    // A get leaves a member without a cell as it finds it, so it must start from the key alone.
    for (const Attribute* part : entity.key()) {
      Spelling::read_exact(*part, part->text(row->entity.get()).value(), pointers.back());
    }
  }
  const std::vector<model::Slot> slots = run_all(table, Verb::get, pointers);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (slots[i].error && !engine::is_fault_of_row(*slots[i].error)) {
      throw Exception(*slots[i].error);
    }
    if (slots[i].error || !slots[i].hit) {
      stored[i].reset();
    }
  }
  return stored;
}

Batch with_fate(Batch rows, Fate fate) {
  std::erase_if(rows, [fate](const Incoming* row) { return row->fate != fate; });
  return rows;
}

/// An import replaces a row whatever its version is, as `load` does.
void take_stored_versions(model::Table& table, const Entity& entity, const Batch& rows) {
  const engine::Field& version = *entity.schema().version;
  const std::vector<OwnedEntity> stored = read_stored(table, entity, rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    version.assign(stored[i] ? std::get<model::Integer>(version.scalar(stored[i].get())) : 0,
                   rows[i]->entity.get());
  }
}

/// Slower than `load`, but it keeps unique values, and gives each row its own outcome.
void put_each(model::Table& table, const Entity& entity, const Batch& rows) {
  if (entity.schema().version != nullptr) {
    take_stored_versions(table, entity, rows);
  }
  const std::vector<model::Slot> slots = run_all(table, Verb::put, entities_of(rows));
  std::optional<Error> failure;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::optional<Error>& error = slots[i].error;
    if (!error) {
      rows[i]->fate = Fate::stored;
    } else if (engine::is_fault_of_row(*error)) {
      rows[i]->fate = Fate::refused;
      rows[i]->reason = error->message();
    } else {
      rows[i]->fate = Fate::unknown;
      failure = failure.value_or(*error);
    }
  }
  if (failure) {
    throw Exception(*failure);
  }
}

/// The time for a version that must follow all those of `stored`, which may be null.
std::int64_t next_time(const model::HistoryAccess& history, const void* stored) {
  using namespace std::chrono;
  const std::int64_t now = floor<milliseconds>(system_clock::now()).time_since_epoch().count();
  std::int64_t next = store_time;
  const auto outdo = [&](std::int64_t time, const void* /*value*/) {
    next = time >= now ? time + 1 : next;
    return true;
  };
  return stored != nullptr && history.for_each(stored, outdo) ? next : store_time;
}

/// Leaves `given` a new version of each value with which the stored history does not end, and no
/// others. False if there is none.
bool keep_hidden_values(const Entity& entity, const void* stored, void* given) {
  bool found = false;
  for (const Attribute& member : entity.attributes()) {
    if (!member.is_versioned()) {
      continue;
    }
    const model::MemberAccess& access = *member.field->access;
    const std::optional<std::string> value = member.text(given);
    access.clear(given);
    if (value && (stored == nullptr || member.text(stored) != value)) {
      access.history->append(given, next_time(*access.history, stored));
      Spelling::read_exact(member, *value, given);
      found = true;
    }
  }
  return found;
}

/// A put only adds versions. The stored row may have later ones, and after an erase HBase hides
/// those with a stated time. Either way the row must end up with the file's values.
void make_values_newest(model::Table& table, const Entity& entity, const Batch& rows) {
  const std::vector<OwnedEntity> stored = read_stored(table, entity, rows);
  Batch again;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (keep_hidden_values(entity, stored[i].get(), rows[i]->entity.get())) {
      again.push_back(rows[i]);
    }
  }
  put_each(table, entity, again);
}

/// Why a put would leave this member otherwise than `given` has it; or empty.
std::string why_kept(const Attribute& member, const void* stored, const void* given) {
  if (member.is_counter() && member.text(stored) != member.text(given)) {
    return fmt::format("{} would be {}, but the stored row has {}, which only increments change",
                       member.name, member.text(given).value_or("null"),
                       member.text(stored).value_or("null"));
  }
  return member.is_versioned() && member.is_null(given) && !member.is_null(stored)
             ? member.name + " would be null, but the stored row has a history of it"
             : "";
}

/// False if a row was at fault.
bool load_all(model::Table& table, const Entity& entity, const Batch& rows) {
  std::size_t next = 0;
  const auto source = [&](void* target) -> Result<bool> {
    if (next < rows.size()) {
      entity.copy(rows[next]->entity.get(), target);
    }
    return next++ < rows.size();
  };
  model::LoadRequest request{{Verb::load}, source};
  table.run(request);
  for (Incoming* row : rows) {
    row->fate = request.error ? Fate::unknown : Fate::stored;
  }
  if (request.error && !engine::is_fault_of_row(*request.error)) {
    // Its count is of this batch alone.
    const Error& error = *request.error;
    throw Exception(error.with_cause("").without("loaded").with_cause(error.cause()));
  }
  return !request.error;
}

}  // namespace

std::vector<bool> exist(model::Table& table, const Batch& rows) {
  std::vector<bool> found;
  for (const model::Slot& slot : run_all(table, Verb::exists, entities_of(rows))) {
    if (slot.error) {
      throw Exception(*slot.error);
    }
    found.push_back(slot.hit);
  }
  return found;
}

bool is_empty(model::Table& table) {
  model::QuerySpec any_row;
  any_row.limit = 1;
  model::QueryRequest request{{Verb::count}};
  request.spec = &any_row;
  table.run(request);
  return !request.error && request.count == 0;
}

void refuse_what_put_would_keep(model::Table& table, const Entity& entity, Batch rows) {
  const bool may_keep = std::ranges::any_of(entity.attributes(), [](const Attribute& member) {
    return member.is_counter() || member.is_versioned();
  });
  std::erase_if(rows, [may_keep](const Incoming* row) {
    return !may_keep || row->is_new || row->fate != Fate::waiting;
  });
  const std::vector<OwnedEntity> stored = read_stored(table, entity, rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const Attribute& member : entity.attributes()) {
      const std::string why =
          stored[i] ? why_kept(member, stored[i].get(), rows[i]->entity.get()) : "";
      if (!why.empty()) {
        rows[i]->fate = Fate::refused;
        rows[i]->reason = why + "; --keep-stored imports the rest of it, or else erase it first";
      }
    }
  }
}

void store_batch(model::Table& table, const Entity& entity, const Batch& rows) {
  const engine::Schema& schema = entity.schema();
  const bool has_unique = std::ranges::any_of(schema.indexes, &engine::Index::unique);
  Batch loaded;
  Batch put;
  for (Incoming* row : with_fate(rows, Fate::waiting)) {
    // Others may be writing a row that is not new. With a version, `load` reads it first anyway.
    const bool loads = !has_unique && (row->is_new || schema.version != nullptr);
    (loads ? loaded : put).push_back(row);
  }
  if (!loaded.empty() && !load_all(table, entity, loaded)) {
    put_each(table, entity, loaded);
  }
  put_each(table, entity, put);
  if (!schema.histories.empty()) {
    make_values_newest(table, entity, with_fate(rows, Fate::stored));
  }
}

}  // namespace hbdao::command_line
