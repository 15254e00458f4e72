#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/permit.hpp>
#include <hbdao/engine/marker.hpp>
#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/write/entries.hpp>
#include <hbdao/engine/write/unknown_properties.hpp>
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

/// A unique value that a write takes or gives up.
struct UniqueValue {
  const Index* index;
  std::string_view key;
};

/// Works out what one attempt must send to change one row. Sends nothing itself.
/// Its operations view the schema, `row_key`, the row that was read and this object.
class RowChange {
 public:
  /// `before` is the row as read; for a write that does not read, an empty one.
  RowChange(const Schema& schema, const Permit& permit, std::string_view row_key, const Row& before,
            std::string token)
      : commit{schema.table, row_key, Mutation()},
        schema_(schema),
        permit_(permit),
        before_(before),
        marker_(schema, before),
        token_(std::move(token)),
        old_keys_(stored_entry_keys(schema, before)) {}
  RowChange(const RowChange&) = delete;
  RowChange& operator=(const RowChange&) = delete;

  std::vector<RowOp> new_entries;
  std::vector<UniqueValue> gained;
  RowOp commit;
  std::vector<RowOp> old_entries;
  std::vector<UniqueValue> dropped;

  [[nodiscard]] const std::string& token() const { return token_; }
  [[nodiscard]] Mutation& mutation() { return std::get<Mutation>(commit.request); }

  /// Under a TTL, makes `write` leave the row to expire as if it had been written at that time.
  void backdate(std::int64_t time) { time_ = time; }

  /// The time of a row's last write; `store_time` if another program has changed it since.
  static std::int64_t written_at(const Schema& schema, const Row& row) {
    const Marker marker(schema, row);
    const auto is_later = [&](const Cell& cell) {
      return cell.timestamp > marker.cell()->timestamp && schema.field_of(cell) != nullptr;
    };
    return marker.live() && std::ranges::none_of(row.cells, is_later) ? marker.cell()->timestamp
                                                                      : store_time;
  }

  /// Takes over `cells` as they are, deletes included. For a write that does not read.
  Result<void> overwrite(const void* entity, Mutation cells) {
    mutation() = std::move(cells);
    return finish_for(entity);
  }

  /// Writes `cells`, which come from `encode_cells`, except those that `unchanged` has too.
  /// For its maps and histories it takes `collections`, from `collection_changes`.
  Result<void> write(const void* entity, const Mutation& cells, const Mutation* unchanged,
                     const Mutation& collections = {}, std::string_view version = {}) {
    const bool exists = holds_entity(schema_, before_);
    std::vector<std::string> emptied;
    mutation().reserve(cells.size() + 1, cells.value_bytes() + 64);
    for (std::size_t i = 0; i < schema_.single_cells.size(); ++i) {
      const Field& field = *schema_.single_cells[i];
      const Change cell = cells[i];
      // Under a TTL every cell is written anew, or the row would expire in part.
      const bool same =
          unchanged != nullptr && (*unchanged)[i].value == cell.value && !schema_.expires();
      if (field.type->is_counter()) {
        start_counter(field, exists ? std::nullopt : cell.value);
      } else if (&field == schema_.version) {
        mutation().put(cell.family, cell.qualifier, version.empty() ? *cell.value : version, time_);
      } else if (cell.value &&
                 (!same || field.marks_presence() || must_pin(field) || awaits_migration(field))) {
        // An optional struct may have been engaged only by a cell that is now deleted.
        if (!put(field, entity, *cell.value)) {
          return refused_value(schema_, commit.row, field)
              .with_hint("until migrate has run, its former column must be able to hold it");
        }
      } else if (!cell.value && (!same || awaits_migration(field))) {
        remove(find(field));
        remove(field.former ? find(*field.former) : nullptr);
        if (field.marks_presence()) {
          emptied.push_back(field.name.qualifier + ".");
        }
      }
    }
    for (std::size_t i = 0; i < collections.size(); ++i) {
      const Change change = collections[i];
      const std::string_view qualifier = mutation().keep(std::string(change.qualifier));
      const std::int64_t time = change.timestamp == store_time ? time_ : change.timestamp;
      change.value ? mutation().put(change.family, qualifier, *change.value, time)
                   : mutation().remove(change.family, qualifier, change.timestamp);
    }
    if (marker_.erased() || schema_.expires() || !emptied.empty()) {
      write_unmapped_cells(emptied);
    }
    const auto kept = check_unknown_properties(schema_, permit_, before_, mutation());
    return kept ? finish_for(entity) : kept;
  }

  /// Whether the row has the member in the column that it is leaving, or rests on a default that
  /// is to be replaced.
  [[nodiscard]] bool awaits_migration(const Field& field) const {
    if (field.former && !schema_.foreign &&
        find(&target_of(field) == &field ? *field.former : field) != nullptr) {
      return true;
    }
    return field.recorded_default.get() != nullptr && lacks(field);
  }

  /// Changes no member, but writes the row's entry or claim in `index`, if one is given.
  Result<void> mend(const Index* index) {
    // A marker that outlived the other cells would read as an entity of defaults.
    const bool keeps_age = schema_.expires() && marker_.live();
    const std::int64_t time = keeps_age ? marker_.cell()->timestamp : store_time;
    const OwnedEntity entity = make_entity(*schema_.type);
    const bool keyed = schema_.key.decode(commit.row, entity.get());
    EntryKeys keys(old_keys_.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const Index& each = schema_.indexes[i];
      if (keyed && old_keys_[i] && decode_cells(schema_, before_, each.cells, entity.get())) {
        const auto key = encode_entry_key(each, entity.get());
        keys[i] = key ? std::optional(*key) : std::nullopt;
      }
    }
    for (const Field* field : schema_.indexed_cells) {
      const Place& place = target_of(*field);
      if (const auto text =
              must_pin(*field) ? field->cell_text(place, entity.get()) : std::nullopt) {
        mutation().put(place.name.family, place.name.qualifier, *text, time);
      }
    }
    if (schema_.expires() && !keeps_age) {
      for (const Cell& cell : before_.cells) {
        const Field* field = schema_.field_of(cell);
        if (field == nullptr || !must_pin(*field)) {
          renew(cell);
        }
      }
    }
    return finish(std::move(keys), [index](const Index& each) { return &each == index; }, time);
  }

  /// Increments may land until the commit, so `counters` are only declared void by it.
  Result<void> erase(std::span<const ColumnName> counters) {
    std::string erased = Marker::erased_sign + token_;
    for (const ColumnName& counter : counters) {
      erased += Marker::listed(counter.family, counter.qualifier);
    }
    for (const Cell& cell : before_.cells) {
      if (counters.empty() || (&cell != marker_.cell() && !Marker(erased).voids(cell))) {
        remove(&cell);
      }
    }
    if (!counters.empty()) {
      mutation().put(schema_.marker.family, schema_.marker.qualifier, erased);
    }
    for (std::size_t i = 0; i < old_keys_.size(); ++i) {
      retire(i);
    }
    return check_limits(commit);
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

 private:
  static constexpr std::string_view zero_counter{"\0\0\0\0\0\0\0\0", 8};

  /// The tombstone carries the timestamp that was read, so that it hides no later put.
  void remove(const Cell* cell) {
    if (cell != nullptr) {
      mutation().remove(cell->family, cell->qualifier, cell->timestamp);
    }
  }

  /// An entry must not rest on a default, which another build, or the next moment, may change.
  [[nodiscard]] bool must_pin(const Field& field) const {
    return !field.in_key && std::ranges::count(schema_.indexed_cells, &field) > 0 && lacks(field);
  }

  [[nodiscard]] bool lacks(const Field& field) const {
    return reads_as_missing(schema_, field, stored_cell(field, before_));
  }

  [[nodiscard]] const Cell* find(const Place& place) const {
    return before_.find(place.name.family, place.name.qualifier);
  }

  [[nodiscard]] const Place& target_of(const Field& field) const {
    return std::ranges::count(permit_.unmoved, &field) > 0 ? *field.former : field;
  }

  /// `text` is for the member's own column. A renamed member is left with one cell, unless the
  /// table's owner may still read the other.
  bool put(const Field& field, const void* entity, std::string_view text) {
    const Place& place = target_of(field);
    const auto former_text = &place != &field ? field.cell_text(place, entity) : std::nullopt;
    mutation().put(place.name.family, place.name.qualifier, former_text ? *former_text : text,
                   time_);
    if (field.former && !schema_.foreign) {
      remove(find(&place == &field ? *field.former : field));
    }
    return &place == &field || former_text;
  }

  /// Other programs' families are left alone, and so are the counters and histories of other
  /// builds.
  void renew(const Cell& cell) {
    const bool ours = std::ranges::count(schema_.families, cell.family) > 0 ||
                      std::ranges::count(permit_.unmapped, cell.family, &ColumnName::family) > 0;
    const auto is_it = [&cell](const ColumnName& name) {
      return name.family == cell.family && name.qualifier == cell.qualifier;
    };
    if (ours && &cell != marker_.cell() && std::ranges::none_of(permit_.counters, is_it) &&
        std::ranges::none_of(permit_.histories, is_it)) {
      mutation().put(cell.family, cell.qualifier, cell.value, time_);
    }
  }

  /// A counter that an erased row left may be stamped in the future: only a later stamp beats it.
  void restart_counter(const Cell& left, std::string_view value) {
    mutation().put(left.family, left.qualifier, value, left.timestamp + 1);
  }

  /// `first` is none if the row exists, since rewriting its counter would lose increments.
  void start_counter(const Field& field, std::optional<std::string_view> first) {
    const Cell* left = before_.find(field.name.family, field.name.qualifier);
    if (first && left != nullptr) {
      restart_counter(*left, *first);
    } else if (first && (first != zero_counter || schema_.foreign)) {
      mutation().put(field.name.family, field.name.qualifier, *first);
    }
  }

  /// Those of other builds of the entity. Any under the qualifiers `emptied` would keep a null
  /// struct engaged for them.
  void write_unmapped_cells(const std::vector<std::string>& emptied) {
    for (const Cell& cell : before_.cells) {
      if (schema_.field_of(cell) != nullptr) {
        continue;
      }
      if (marker_.voids(cell)) {
        restart_counter(cell, zero_counter);
      } else if (std::ranges::any_of(emptied,
                                     [&](auto& q) { return cell.qualifier.starts_with(q); })) {
        remove(&cell);
      } else if (schema_.expires()) {
        renew(cell);
      }
    }
  }

  void retire(std::size_t i) {
    const Index& index = schema_.indexes[i];
    if (!old_keys_[i] || !permit_.index_maintained[i]) {
      return;
    }
    if (index.unique) {
      dropped.push_back({&index, *old_keys_[i]});
    } else if (const std::string_view token = marker_.entry_token(index.name); !token.empty()) {
      old_entries.push_back(entry_delete(index.table, *old_keys_[i], token));
    }
  }

  Result<void> finish_for(const void* entity) {
    EntryKeys keys(schema_.indexes.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (!permit_.index_maintained[i] || !schema_.indexes[i].lists(entity)) {
        continue;
      }
      auto key = encode_entry_key(schema_.indexes[i], entity);
      if (key) {
        keys[i] = std::move(*key);
      } else if (schema_.serial == nullptr || has_serial_id(schema_, entity)) {
        // Only another program's id may go without an entry, so that its row can be updated.
        return key.error();
      }
    }
    const bool renews = schema_.expires() && time_ == store_time;
    return finish(std::move(keys), [renews](const Index&) { return renews; }, time_);
  }

  /// Without a marker, a row is nothing but its cells.
  Result<void> check_foreign_row() {
    if (before_.cells.empty() && mutation().deletes() == mutation().size()) {
      return row_error(schema_, commit.row, Errc::invalid_argument,
                       "entity has no cell, so a foreign table cannot hold it");
    }
    return mutation().empty() ? Result<void>() : check_limits(commit);
  }

  Result<void> finish(EntryKeys keys, const auto& must_rewrite, std::int64_t marker_time) {
    if (schema_.foreign) {
      return check_foreign_row();
    }
    new_keys_ = std::move(keys);
    std::string marker = marker_.successor(token_);
    for (std::size_t i = 0; i < new_keys_.size(); ++i) {
      const Index& index = schema_.indexes[i];
      const auto& key = new_keys_[i];
      const std::string_view old_token = marker_.entry_token(index.name);
      const bool moves = key != old_keys_[i];
      const bool writes = moves || must_rewrite(index) || (!index.unique && old_token.empty());
      if (index.unique ? moves : writes) {
        retire(i);
      }
      if (!key || !permit_.index_maintained[i]) {
        continue;
      }
      if (!index.unique) {
        Marker::list_entry(marker, index.name, writes ? token_ : old_token);
      }
      if (writes && index.unique) {
        gained.push_back({&index, *key});
      } else if (writes) {
        new_entries.push_back(entry_put(index.table, *key, token_, commit.row));
      }
    }
    // A newer build may maintain indexes that this one does not know. Under a TTL their entries
    // have not been renewed, so they must not pass for good ones.
    marker_.for_each_entry([&](std::string_view name, std::string_view token) {
      if (!schema_.expires() && std::ranges::count(schema_.indexes, name, &Index::name) == 0) {
        Marker::list_entry(marker, name, token);
      }
    });
    mutation().put(schema_.marker.family, schema_.marker.qualifier, marker, marker_time);
    return check_limits(commit);
  }

  const Schema& schema_;
  const Permit& permit_;
  const Row& before_;
  Marker marker_;
  std::string token_;
  EntryKeys old_keys_;
  EntryKeys new_keys_;
  std::int64_t time_ = store_time;
};

}  // namespace hbdao::engine
