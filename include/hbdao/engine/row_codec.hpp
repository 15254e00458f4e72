#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/store/mutation.hpp>
#include <hbdao/store/row.hpp>
#include <hbdao/store/row_op.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

/// Entities to rows and back.
namespace hbdao::engine {

inline Error row_error(const Schema& schema, std::string_view row, Errc code,
                       std::string_view summary) {
  return Error(code, summary).with("table", schema.table).with("row", row);
}

inline Error cell_error(const Schema& schema, std::string_view row, const Field& field,
                        const Place& place, Errc code, std::string_view summary) {
  return row_error(schema, row, code, summary)
      .with("column", place.column())
      .with("member", std::string(schema.type->name) + "::" + field.path)
      .with("codec", place.codec.name());
}

inline Error cell_error(const Schema& schema, std::string_view row, const Field& field, Errc code,
                        std::string_view summary) {
  return cell_error(schema, row, field, field, code, summary);
}

/// Whether a failure is one row's own, so that other rows may go on.
inline bool is_fault_of_row(const Error& error) {
  const Errc code = error.code();
  return code == Errc::invalid_argument || code == Errc::duplicate_value ||
         code == Errc::already_exists || code == Errc::bad_cell;
}

inline Result<std::string> encode_key(const Schema& schema, const void* entity) {
  auto key = schema.key.encode(entity);
  if (!key) {
    return key.error().with("table", schema.table);
  }
  if (auto allowed = check_row_key(schema.table, *key); !allowed) {
    return allowed.error();
  }
  return key;
}

inline bool has_serial_id(const Schema& schema, const void* entity) {
  const Scalar id = schema.serial->field().scalar(entity);
  return SerialFormat(*schema.serial).number(std::get<std::string_view>(id)).has_value();
}

/// The key of a row that may be created.
inline Result<std::string> encode_new_key(const Schema& schema, const void* entity) {
  if (schema.serial != nullptr && !has_serial_id(schema, entity)) {
    const SerialFormat format(*schema.serial);
    return Error(Errc::invalid_argument, "id is not a serial")
        .with("table", schema.table)
        .with("id", std::get<std::string_view>(schema.serial->field().scalar(entity)))
        .with_hint("let add draw one, or give one such as " + format.example());
  }
  return encode_key(schema, entity);
}

inline Result<void> decode_key(const Schema& schema, std::string_view key, void* entity) {
  if (!schema.key.decode(key, entity)) {
    return row_error(schema, key, Errc::bad_cell, "row key does not fit the entity's key")
        .with("layout", schema.key.describe());
  }
  return {};
}

/// A member's cell, and the place that it was found at.
struct StoredCell {
  const Cell* cell;  ///< Null if the row has none.
  const Place* place;
};

/// While a member is being renamed, the later of its two cells counts.
inline StoredCell later_cell(const Field& field, const Cell* own, const Row& row) {
  const Cell* old =
      field.former ? row.find(field.former->name.family, field.former->name.qualifier) : nullptr;
  return old != nullptr && (own == nullptr || old->timestamp > own->timestamp)
             ? StoredCell{old, &*field.former}
             : StoredCell{own, &field};
}

inline StoredCell stored_cell(const Field& field, const Row& row) {
  return later_cell(field, row.find(field.name.family, field.name.qualifier), row);
}

inline bool has_empty_value(const Schema& schema, const Field& field, const CellCodec& codec) {
  return codec.type->built_in
             ? field.kind() == Kind::text
             : codec.decode("", field.access->write(make_entity(*schema.type).get()));
}

/// An empty cell is missing, unless its codec has a value for it.
inline bool reads_as_missing(const Schema& schema, const Field& field, const StoredCell& stored) {
  return stored.cell == nullptr ||
         (stored.cell->value.empty() && !has_empty_value(schema, field, stored.place->codec));
}

inline Error unparsed_cell(const Schema& schema, const Row& row, const Field& field,
                           const StoredCell& stored) {
  const Cell& cell = *stored.cell;
  const Place found{{std::string(cell.family), std::string(cell.qualifier)}, stored.place->codec};
  return cell_error(schema, row.key, field, found, Errc::bad_cell, "cell does not parse")
      .with("bytes", cell.value.size())
      .with_hint("mend the cell, or give the member a type or Codec that can hold it");
}

/// Whether a float that was read from `text` would be written back as another number.
inline bool was_rounded(const CellCodec& codec, std::string_view text, const void* value) {
  std::string ours;
  const auto keep = [&ours](std::string_view written) { ours = written; };
  // The copy ends with a zero byte, which libstdc++ 12 looks for after a NaN.
  const long double stored = parse_decimal<long double>(std::string(text)).value_or(0);
  return codec.name() == "float" && codec.encode(value, keep) && !std::isnan(stored) &&
         parse_decimal<long double>(ours) != stored;
}

/// Refuses digits that a later build would lose when this one writes the value back.
[[gnu::always_inline]] inline bool decode_value(const Field& field, const CellCodec& codec,
                                                std::string_view text, void* value) {
  return codec.decode(text, value) &&
         !(field.widened.load(std::memory_order_relaxed) && was_rounded(codec, text, value));
}

/// `cells` start at the map's first entry, if it has any.
inline Result<void> decode_entries(const Schema& schema, const Row& row, const Field& field,
                                   std::span<const Cell> cells, void* entity) {
  const Cell* newest = nullptr;
  for (const Cell& cell : cells) {
    if (!field.owns(cell.family, cell.qualifier)) {
      break;
    }
    if (newest != nullptr && newest->qualifier == cell.qualifier) {
      continue;
    }
    newest = &cell;
    const std::string_view name = cell.qualifier.substr(field.name.qualifier.size());
    bool is_key = false;
    bool is_missing = false;
    const auto fill = [&](void* key, void* value) {
      // Another spelling would be an entry that no write can reach.
      const auto compare = [&](std::string_view own) { is_key = own == name; };
      if (!field.key_codec.decode(name, key) || !field.key_codec.encode_key(key, compare) ||
          !is_key) {
        return false;
      }
      const bool parsed = decode_value(field, field.codec, cell.value, value);
      is_missing = !parsed && cell.value.empty();
      return parsed;
    };
    if (!field.access->map->insert(field.access->write(entity), fill) && !is_missing) {
      const Error error = unparsed_cell(schema, row, field, {&cell, &field});
      return is_key ? error : error.as(Errc::bad_cell, "qualifier is not a key of the map");
    }
  }
  return {};
}

/// `cells` start at the member's newest version, if it has any. An empty one ends its history.
inline Result<void> decode_history(const Schema& schema, const Row& row, const Field& field,
                                   std::span<const Cell> cells, void* entity) {
  const auto is_version = [&](const Cell& cell) {
    return field.owns(cell.family, cell.qualifier) &&
           !reads_as_missing(schema, field, {&cell, &field});
  };
  for (auto next = std::ranges::find_if_not(cells, is_version); next != cells.begin();) {
    const Cell& cell = *--next;
    if (!decode_value(field, field.codec, cell.value,
                      field.access->history->append(entity, cell.timestamp))) {
      return unparsed_cell(schema, row, field, {&cell, &field}).with("timestamp", cell.timestamp);
    }
  }
  return {};
}

/// For members without a cell. One whose type cannot hold the recorded default keeps its own.
inline void use_recorded_defaults(std::span<const Field* const> fields, void* entity) {
  for (const Field* field : fields) {
    const auto* recorded = field->recorded_default.get();
    if (recorded != nullptr && field->access->read(entity) != nullptr) {
      static_cast<void>(recorded->codec->decode(recorded->text, field->access->write(entity)));
    }
  }
}

/// Sets `wanted` from the row's cells. `entity` must have its defaults in them.
inline Result<void> decode_cells(const Schema& schema, const Row& row, const CellList& wanted,
                                 void* entity) {
  std::vector<const Field*> defaulted;
  auto cell = row.cells.begin();
  for (const Field* field : wanted) {
    const ColumnName& name = field->name;
    bool found = false;
    for (; cell != row.cells.end(); ++cell) {
      found = same_name(cell->qualifier, name.qualifier) && same_name(cell->family, name.family);
      if (found ||
          std::tie(cell->family, cell->qualifier) > std::tie(name.family, name.qualifier)) {
        break;
      }
    }
    if (!field->has_one_cell()) {
      const auto decode = field->is_map() ? decode_entries : decode_history;
      if (auto decoded = decode(schema, row, *field, {cell, row.cells.end()}, entity); !decoded) {
        return decoded;
      }
      continue;
    }
    const StoredCell stored = later_cell(*field, found ? &*cell++ : nullptr, row);
    if (!reads_as_missing(schema, *field, stored)) {
      if (!decode_value(*field, stored.place->codec, stored.cell->value,
                        field->access->write(entity))) {
        return unparsed_cell(schema, row, *field, stored);
      }
    } else if (field->in_key) {
      return cell_error(schema, row.key, *field, Errc::bad_cell, "key member's cell is missing");
    } else if (field->recorded_default.get() != nullptr) {
      defaulted.push_back(field);
    }
  }
  // Last, when it is known which optional structs are there.
  use_recorded_defaults(defaulted, entity);
  return {};
}

/// What to fetch to decode these members, of which none is a map.
inline std::vector<ColumnName> columns_of(const Schema& schema, const CellList& fields) {
  std::vector<ColumnName> columns(schema.foreign ? 0 : 1, schema.marker);
  for (const Field* field : fields) {
    columns.push_back(field->name);
    if (field->former) {
      columns.push_back(field->former->name);
    }
  }
  return columns;
}

/// Resets `entity`, and reads the key and `wanted` into it.
inline Result<void> decode_row(const Schema& schema, const Row& row, const CellList& wanted,
                               void* entity) {
  schema.type->reset(entity);
  auto key = decode_key(schema, row.key, entity);
  return key ? decode_cells(schema, row, wanted, entity) : key;
}

/// False when the row belongs to another key that has the same hash.
inline bool has_same_key(const Schema& schema, const Row& row, const void* entity) {
  return !schema.hashed_only || std::ranges::all_of(schema.key_cells, [&](const Field* field) {
    const auto [cell, place] = stored_cell(*field, row);
    if (cell == nullptr || field->kind() == Kind::real ||
        field->cell_text(*place, entity) == cell->value) {
      return true;
    }
    // Equal values may be spelled apart, as decimals are.
    const OwnedEntity other = make_entity(*schema.type);
    std::string ours;
    std::string theirs;
    return place->codec.decode(cell->value, field->access->write(other.get())) &&
           field->append_text(entity, ours) && field->append_text(other.get(), theirs) &&
           ours == theirs;
  });
}

inline Error refused_value(const Schema& schema, std::string_view row, const Field& field) {
  return cell_error(schema, row, field, Errc::invalid_argument, "member's codec refuses its value");
}

/// The qualifier of a map's entry; none if the key's codec refuses it.
inline std::optional<std::string> entry_qualifier(const Field& map, const void* key) {
  std::string qualifier = map.name.qualifier;
  const auto append = [&qualifier](std::string_view text) { qualifier += text; };
  return map.key_codec.encode_key(key, append) ? std::optional(std::move(qualifier)) : std::nullopt;
}

/// Adds a put for each entry of a map, or each version of a history. False if one is refused.
inline bool encode_collection(const Field& field, const void* entity, Mutation& cells) {
  const auto put = [&](std::string_view qualifier, std::int64_t time, const void* value) {
    const auto add = [&](std::string_view text) {
      cells.put(field.name.family, qualifier, text, time);
    };
    return field.codec.encode(value, add);
  };
  if (!field.is_map()) {
    const auto put_version = [&](std::int64_t time, const void* value) {
      return put(field.name.qualifier, time, value);
    };
    return field.access->history->for_each(entity, put_version);
  }
  const auto put_entry = [&](const void* key, const void* value) {
    auto qualifier = entry_qualifier(field, key);
    return qualifier && put(cells.keep(std::move(*qualifier)), store_time, value);
  };
  const void* map = field.access->read(entity);
  return map == nullptr || field.access->map->for_each(map, put_entry);
}

/// One change for each of `schema.single_cells`, in order: a put, or for null a delete.
/// The puts of maps and histories follow.
inline Result<Mutation> encode_cells(const Schema& schema, std::string_view row,
                                     const void* entity) {
  Mutation cells;
  cells.reserve(schema.cells.size() + 1, 16 * schema.cells.size() + 48);
  for (const Field* field : schema.single_cells) {
    const auto put = [&](std::string_view text) {
      cells.put(field->name.family, field->name.qualifier, text);
    };
    const void* value = field->access->read(entity);
    if (value == nullptr) {
      cells.remove(field->name.family, field->name.qualifier, store_time);
    } else if (!field->codec.encode(value, put)) {
      return refused_value(schema, row, *field);
    }
  }
  for (const CellList* collections : {&schema.maps, &schema.histories}) {
    for (const Field* field : *collections) {
      if (!encode_collection(*field, entity, cells)) {
        return refused_value(schema, row, *field);
      }
    }
  }
  return cells;
}

inline Result<std::string> encode_entry_key(const Index& index, const void* entity) {
  auto key = index.layout.encode(entity);
  if (!key) {
    return key.error().with("index", index.name);
  }
  if (auto allowed = check_row_key(index.table, *key); !allowed) {
    return allowed.error().with("index", index.name);
  }
  return key;
}

}  // namespace hbdao::engine
