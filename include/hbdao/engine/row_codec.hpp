#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/store/mutation.hpp>
#include <hbdao/store/row.hpp>
#include <hbdao/store/row_op.hpp>

#include <algorithm>
#include <string>
#include <string_view>

/// Entities to rows and back.
namespace hbdao::engine {

inline Error row_error(const Schema& schema, std::string_view row, Errc code,
                       std::string_view summary) {
  return Error(code, summary).with("table", schema.table).with("row", row);
}

inline Error cell_error(const Schema& schema, std::string_view row, const Field& field, Errc code,
                        std::string_view summary) {
  return row_error(schema, row, code, summary)
      .with("column", field.column())
      .with("member", std::string(schema.type->name) + "::" + field.path)
      .with("codec", field.type->codec);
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
        .with_hint("let add draw one, or give one such as " +
                   format.id(20'140'111 * format.per_day() + 1));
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

/// An empty cell is missing, unless the member's codec has a value for it.
inline bool reads_as_missing(const Schema& schema, const Field& field, std::string_view text) {
  if (!text.empty() || field.kind() == Kind::text) {
    return false;
  }
  return field.type->built_in || !field.parse(text, make_entity(*schema.type).get());
}

/// Sets `wanted` from the row's cells, and leaves members without a cell alone.
inline Result<void> decode_cells(const Schema& schema, const Row& row, const CellList& wanted,
                                 void* entity) {
  auto cell = row.cells.begin();
  for (const Field* field : wanted) {
    int order = 1;
    for (; cell != row.cells.end(); ++cell) {
      order = cell->family.compare(field->name.family);
      order = order != 0 ? order : cell->qualifier.compare(field->name.qualifier);
      if (order >= 0) {
        break;
      }
    }
    const std::string_view text = order == 0 ? (cell++)->value : std::string_view();
    if (order != 0 || reads_as_missing(schema, *field, text)) {
      if (field->in_key) {
        return cell_error(schema, row.key, *field, Errc::bad_cell, "key member's cell is missing");
      }
    } else if (!field->parse(text, entity)) {
      return cell_error(schema, row.key, *field, Errc::bad_cell, "cell does not parse")
          .with("bytes", text.size())
          .with_hint("mend the cell, or give the member a type or Codec that can hold it");
    }
  }
  return {};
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
    const Cell* cell = row.find(field->name.family, field->name.qualifier);
    std::string text;
    return cell == nullptr || field->kind() == Kind::real ||
           (field->append_text(entity, text) && text == cell->value);
  });
}

/// One change for each of `schema.cells`, in order: a put, or for null a delete.
inline Result<Mutation> encode_cells(const Schema& schema, std::string_view row,
                                     const void* entity) {
  Mutation cells;
  cells.reserve(schema.cells.size() + 1, 16 * schema.cells.size() + 48);
  for (const Field* field : schema.cells) {
    const auto put = [&](std::string_view text) {
      cells.put(field->name.family, field->name.qualifier, text);
    };
    const void* value = field->access->read(entity);
    if (value == nullptr) {
      cells.remove(field->name.family, field->name.qualifier, store_time);
    } else if (!field->type->encode(value, put)) {
      return cell_error(schema, row, *field, Errc::invalid_argument,
                        "member's codec refuses its value");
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
