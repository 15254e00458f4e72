#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/marker.hpp>
#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/schema/names.hpp>
#include <hbdao/store/row_op.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// An index entry is a cell whose qualifier is its writer's token and whose value is a row key.
namespace hbdao::engine {

/// The key of an entity's entry or claim in each index; none where it has none.
using EntryKeys = std::vector<std::optional<std::string>>;

/// For a stored entity, which another program may have written in any way. `scratch` is reset.
inline Result<std::optional<std::string>> stored_entry_key(const Schema& schema, const Index& index,
                                                           const Row& row, void* scratch) {
  if (auto decoded = decode_row(schema, row, index.cells, scratch); !decoded) {
    return decoded.error();
  }
  if (!index.lists(scratch)) {
    return std::nullopt;
  }
  auto key = encode_entry_key(index, scratch);
  if (!key) {
    return key.error().with("row", row.key);
  }
  return std::move(*key);
}

inline EntryKeys stored_entry_keys(const Schema& schema, const Row& row) {
  EntryKeys keys(schema.indexes.size());
  if (!keys.empty() && holds_entity(schema, row)) {
    const OwnedEntity scratch = make_entity(*schema.type);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (auto key = stored_entry_key(schema, schema.indexes[i], row, scratch.get())) {
        keys[i] = std::move(*key);
      }
    }
  }
  return keys;
}

/// Whether `row` holds an entity whose entry or claim in `index` is `key`.
inline bool yields_key(const Schema& schema, const Index& index, const Row& row,
                       std::string_view key) {
  if (!holds_entity(schema, row)) {
    return false;
  }
  const auto own = stored_entry_key(schema, index, row, make_entity(*schema.type).get());
  return own && *own == key;
}

/// An entry matters only once its row's commit has followed, and a stale one does no harm.
inline RowOp entry_write(std::string_view table, std::string_view key, Mutation mutation) {
  mutation.auxiliary = true;
  return {table, key, std::move(mutation)};
}

inline RowOp entry_put(std::string_view table, std::string_view key, std::string_view token,
                       std::string_view row_key) {
  Mutation mutation;
  mutation.put(default_family, token, row_key);
  return entry_write(table, key, std::move(mutation));
}

/// No later entry has this token, so deleting "now" cannot hide one.
inline RowOp entry_delete(std::string_view table, std::string_view key, std::string_view token) {
  Mutation mutation;
  mutation.remove(default_family, token, store_time);
  return entry_write(table, key, std::move(mutation));
}

/// For a step that prepares a write, which is then known not to have been applied.
inline Error as_preparation_failure(const Error& error) {
  if (error.code() != Errc::outcome_unknown) {
    return error;
  }
  return error.as(Errc::unavailable, "no reply came while preparing the write");
}

inline Result<void> check_prepared(std::span<const RowOp> ops) {
  const Result<void> prepared = first_error(ops);
  return prepared ? prepared : as_preparation_failure(prepared.error());
}

}  // namespace hbdao::engine
