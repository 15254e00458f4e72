#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/marker.hpp>
#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/schema/names.hpp>
#include <hbdao/store/row_op.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// The row key of an entity's entry in each index; none where it can have no entry.
using EntryKeys = std::vector<std::optional<std::string>>;

/// For a row that is stored, which another program may have written in any way.
inline EntryKeys stored_entry_keys(const Schema& schema, const Row& row) {
  EntryKeys keys(schema.indexes.size());
  if (keys.empty() || !holds_entity(schema, row)) {
    return keys;
  }
  const OwnedEntity entity = make_entity(*schema.type);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Index& index = schema.indexes[i];
    if (decode_row(schema, row, index.cells, entity.get())) {
      if (auto key = encode_entry_key(index, entity.get())) {
        keys[i] = std::move(*key);
      }
    }
  }
  return keys;
}

/// What one attempt sends to change one row: new entries, the commit, and old entries.
/// Its operations view the schema, `row_key`, the row that was read and this object.
class RowChange {
 public:
  /// `before` is the row as read; for a write that does not read, an empty one.
  RowChange(const Schema& schema, std::string_view row_key, const Row& before, std::string token)
      : commit{schema.table, row_key, Mutation()},
        schema_(schema),
        before_(before),
        token_(std::move(token)),
        old_keys_(stored_entry_keys(schema, before)) {}
  RowChange(const RowChange&) = delete;
  RowChange& operator=(const RowChange&) = delete;

  std::vector<RowOp> new_entries;
  RowOp commit;
  std::vector<RowOp> old_entries;

  [[nodiscard]] const std::string& token() const { return token_; }
  [[nodiscard]] Mutation& mutation() { return std::get<Mutation>(commit.request); }

  /// Takes over `cells` as they are, deletes included. For a write that does not read.
  Result<void> overwrite(const void* entity, Mutation cells) {
    mutation() = std::move(cells);
    return finish(entity);
  }

  /// Writes `cells`, which come from `encode_cells`, except those that `unchanged` has too.
  Result<void> write(const void* entity, const Mutation& cells, const Mutation* unchanged) {
    mutation().reserve(cells.size() + 1, cells.value_bytes() + 64);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Change cell = cells[i];
      const bool same = unchanged != nullptr && (*unchanged)[i].value == cell.value;
      // An optional struct may have been engaged only by a cell that is now deleted.
      if (cell.value && (!same || schema_.cells[i]->marks_presence())) {
        mutation().put(cell.family, cell.qualifier, *cell.value);
      } else if (!same) {
        remove(before_.find(cell.family, cell.qualifier));
      }
    }
    return finish(entity);
  }

  Result<void> erase() {
    for (const Cell& cell : before_.cells) {
      remove(&cell);
    }
    for (std::size_t i = 0; i < old_keys_.size(); ++i) {
      retire_entry(i);
    }
    return check_limits(commit);
  }

  /// Makes the commit conditional on the marker that was read.
  void guard() {
    mutation().guard = Guard{schema_.marker.family, schema_.marker.qualifier,
                             std::string(Marker(schema_, before_).text())};
  }

  /// Deletes the new entries, for an attempt that certainly did not commit.
  [[nodiscard]] std::vector<RowOp> undo() const {
    std::vector<RowOp> deletes;
    deletes.reserve(new_entries.size());
    for (const RowOp& entry : new_entries) {
      deletes.push_back(entry_delete(entry.table, entry.row, token_));
    }
    return deletes;
  }

  /// No later entry has this token, so deleting "now" cannot hide one.
  static RowOp entry_delete(std::string_view table, std::string_view key, std::string_view token) {
    Mutation mutation;
    mutation.remove(default_family, token, store_time);
    return {table, key, std::move(mutation)};
  }

 private:
  /// The tombstone carries the timestamp that was read, so that it hides no later put.
  void remove(const Cell* cell) {
    if (cell != nullptr) {
      mutation().remove(cell->family, cell->qualifier, cell->timestamp);
    }
  }

  void retire_entry(std::size_t i) {
    const Index& index = schema_.indexes[i];
    const std::string_view token = Marker(schema_, before_).entry_token(index.name);
    if (old_keys_[i] && !token.empty()) {
      old_entries.push_back(entry_delete(index.table, *old_keys_[i], token));
    }
  }

  Result<void> finish(const void* entity) {
    const Marker old_marker(schema_, before_);
    std::string marker = token_;
    new_keys_.resize(schema_.indexes.size());
    for (std::size_t i = 0; i < schema_.indexes.size(); ++i) {
      const Index& index = schema_.indexes[i];
      auto key = encode_entry_key(index, entity);
      const std::string_view old_token = old_marker.entry_token(index.name);
      if (!key) {
        // Another program's id may have no place in the index. Its row can still be updated.
        if (schema_.serial == nullptr || has_serial_id(schema_, entity)) {
          return key.error();
        }
        retire_entry(i);
      } else if (*key == old_keys_[i] && !old_token.empty()) {
        Marker::list_entry(marker, index.name, old_token);
      } else {
        retire_entry(i);
        new_keys_[i] = std::move(*key);
        Mutation entry;
        entry.put(default_family, token_, commit.row);
        new_entries.push_back({index.table, new_keys_[i], std::move(entry)});
        Marker::list_entry(marker, index.name, token_);
      }
    }
    // A newer build may maintain indexes that this one does not know.
    old_marker.for_each_entry([&](std::string_view name, std::string_view token) {
      if (std::ranges::count(schema_.indexes, name, &Index::name) == 0) {
        Marker::list_entry(marker, name, token);
      }
    });
    mutation().put(schema_.marker.family, schema_.marker.qualifier, marker);
    return check_limits(commit);
  }

  const Schema& schema_;
  const Row& before_;
  std::string token_;
  EntryKeys old_keys_;
  std::vector<std::string> new_keys_;
};

/// The first failure among operations that prepare a write, which is then known not to have run.
inline Result<void> check_prepared(std::span<const RowOp> ops) {
  for (const RowOp& op : ops) {
    if (op.error && op.error->code() == Errc::outcome_unknown) {
      return Error(Errc::unavailable, "no reply came while preparing the write")
          .with("table", op.table)
          .with_cause(op.error->message());
    }
    if (op.error) {
      return *op.error;
    }
  }
  return {};
}

}  // namespace hbdao::engine
