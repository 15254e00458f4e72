#pragma once

#include <hbdao/engine/catalog/facts.hpp>
#include <hbdao/engine/schema/schema.hpp>

#include <exception>
#include <set>
#include <string>

/// What a build records of its entity in the catalog.
namespace hbdao::engine {

/// A user's codec need not accept a value that was never set.
inline std::string default_text(const Field& field, const Place& place, const void* defaults) {
  try {
    return field.access->optional ? "" : field.cell_text(place, defaults).value_or("");
  } catch (const std::exception&) {
    return "";
  }
}

/// What its codec's name leaves open about the values that a member can hold.
inline std::string type_name(const Field& field, const CellCodec& codec) {
  const model::ValueType& type = *codec.type;
  std::string name = "any";
  if (type.variety != nullptr) {
    name = type.variety();
  } else if (type.built_in && (type.kind == Kind::integer || type.kind == Kind::real)) {
    name = CellCodec::number_name(type);
  } else if (type.built_in && (type.kind == Kind::time || type.kind == Kind::duration)) {
    name = std::to_string(type.step) + "ns";
  } else if (type.built_in && type.kind == Kind::character) {
    name = "char";
  }
  return field.access->optional ? name + "?" : name;
}

inline void add_column_facts(const Schema& schema, const Facts& stored, Facts& facts) {
  const OwnedEntity defaults = make_entity(*schema.type);
  for (const Field* field : schema.cells) {
    if (field->container != nullptr) {
      field->container->access->write(defaults.get());
    }
    facts[fact::column + field->column()] =
        field->is_map() ? "map(" + field->key_codec.name() + "," + field->codec.name() + ")"
                        : field->codec.name();
    const Place& place = recorded_place(stored, *field);
    facts.emplace(fact::column + place.column(), place.codec.name());
    facts[fact::type + place.column()] = type_name(*field, place.codec);
    const auto list_properties = field->codec.type->properties;
    if (const std::string list = list_properties != nullptr ? list_properties() : "";
        !list.empty()) {
      facts[fact::properties + place.column()] = list.substr(1);
    }
    if (field->storage == Storage::history) {
      facts[fact::history + field->column()] = "true";
    } else if (field->storage == Storage::cell) {
      if (std::string text = default_text(*field, place, defaults.get()); !text.empty()) {
        facts[fact::default_value + place.column()] = text;
      }
    }
  }
}

/// What this build would record beside `stored`, apart from the states of indexes.
inline Facts facts_of(const Schema& schema, const Facts& stored) {
  const auto place_of = [&stored](const Field& field) -> const Place& {
    return recorded_place(stored, field);
  };
  Facts facts{{fact::format, fact::format_version},
              {fact::entity, std::string(schema.type->name)},
              {"KEY", schema.key.describe(place_of)},
              {"MARKER", schema.marker.family}};
  facts[fact::ttl] = std::to_string(schema.ttl.count());
  if (schema.version != nullptr) {
    facts[fact::version] = schema.version->column();
  }
  add_column_facts(schema, stored, facts);
  for (const Field* field : schema.renamed) {
    set_rename(facts, *field, rename_state(stored, *field));
  }
  // Keys and binary cells hold an enumerator's number, so renumbering would change what they mean.
  const auto add_enumerators = [&facts](const Place& place, const model::ValueType& type) {
    for (const auto& [name, value] : type.enumerators) {
      facts["ENUMERATOR." + place.column() + "." + std::string(name)] = to_decimal(value);
    }
  };
  for (const Field* field : schema.cells) {
    for (const Place& place :
         {Place(*field), Place{field->name, field->key_codec}, place_of(*field)}) {
      if (place.codec.spelling == Spelling::java_bytes) {
        add_enumerators(place, *place.codec.type);
      }
    }
  }
  for (const Field* field : schema.key.fields()) {
    add_enumerators(place_of(*field), *field->type);
  }
  for (const Index& index : schema.indexes) {
    std::string& layout = facts[fact::index + index.name];
    layout = (index.unique ? fact::unique_sign : "") + index.layout.describe(place_of);
    std::set<ColumnName> elsewhere;
    for (const Field* field : index.layout.fields()) {
      add_enumerators(place_of(*field), *field->type);
      if (field->has_cell && place_of(*field).name.family != schema.marker.family) {
        elsewhere.insert(place_of(*field).name);
      }
    }
    for (const auto& [family, qualifier] : elsewhere) {
      layout += " from " + family + ":" + qualifier;
    }
  }
  return facts;
}

}  // namespace hbdao::engine
