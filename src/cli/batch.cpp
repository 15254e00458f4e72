#include "cli/batch.hpp"

#include <hbdao/engine/schema/schema.hpp>

#include <algorithm>

namespace hbdao::command_line {
namespace {

using Fate = Incoming::Fate;
using model::Verb;

bool is_rows_fault(const Error& error) {
  const Errc code = error.code();
  return code == Errc::invalid_argument || code == Errc::duplicate_value ||
         code == Errc::already_exists || code == Errc::bad_cell;
}

std::vector<model::Slot> run_all(model::Table& table, Verb verb,
                                 const std::vector<void*>& entities) {
  std::vector<model::Slot> slots;
  slots.reserve(entities.size());
  for (void* entity : entities) {
    slots.push_back({entity});
  }
  model::RowsRequest request{{verb}, {}, slots, true};
  table.run(request);
  return slots;
}

std::vector<void*> entities_of(const Batch& rows) {
  std::vector<void*> entities;
  for (const Incoming* row : rows) {
    entities.push_back(row->entity.get());
  }
  return entities;
}

/// An import replaces a row whatever its version is, as `load` does.
void take_stored_versions(model::Table& table, const Entity& entity, const Batch& rows) {
  const engine::Field& version = *entity.schema().version;
  std::vector<OwnedEntity> copies;
  std::vector<void*> pointers;
  for (const Incoming* row : rows) {
    pointers.push_back(copies.emplace_back(entity.create()).get());
    entity.copy(row->entity.get(), pointers.back());
  }
  const std::vector<model::Slot> slots = run_all(table, Verb::get, pointers);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    version.assign(slots[i].hit ? std::get<model::Integer>(version.scalar(pointers[i])) : 0,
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
    } else if (is_rows_fault(*error)) {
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
  if (request.error && !is_rows_fault(*request.error)) {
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

void store_batch(model::Table& table, const Entity& entity, const Batch& rows) {
  const engine::Schema& schema = entity.schema();
  const bool has_unique = std::ranges::any_of(schema.indexes, &engine::Index::unique);
  Batch loaded;
  Batch put;
  for (Incoming* row : rows) {
    // Others may be writing a row that is not new. With a version, `load` reads it first anyway.
    const bool loads = !has_unique && (row->is_new || schema.version != nullptr);
    if (row->fate == Fate::waiting) {
      (loads ? loaded : put).push_back(row);
    }
  }
  if (!loaded.empty() && !load_all(table, entity, loaded)) {
    put_each(table, entity, loaded);
  }
  if (!put.empty()) {
    put_each(table, entity, put);
  }
}

}  // namespace hbdao::command_line
