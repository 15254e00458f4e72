#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/schema/declaration.hpp>
#include <hbdao/engine/schema/field_builder.hpp>
#include <hbdao/engine/schema/names.hpp>
#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/engine/schema/shape_builder.hpp>
#include <hbdao/store/row_op.hpp>

#include <algorithm>
#include <chrono>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Checks an entity's annotations, and fills in what they leave to defaults.
class SchemaBuilder {
 public:
  static Result<std::unique_ptr<const Schema>> build(const model::EntityType& type,
                                                     const TableNames& names) {
    try {
      SchemaBuilder builder(type, names);
      builder.name_tables();
      builder.add_fields();
      builder.add_key();
      builder.list_cells();
      builder.shape_table();
      builder.add_indexes();
      builder.add_special_members();
      builder.add_guard();
      return std::unique_ptr<const Schema>(std::move(builder.owned_));
    } catch (const Exception& refusal) {
      return refusal.error().with("entity", type.name);
    }
  }

 private:
  static constexpr std::string_view catalog_name = "HBDAO_CATALOG";
  static constexpr std::string_view serial_name = "HBDAO_SERIAL";

  SchemaBuilder(const model::EntityType& type, const TableNames& names)
      : declared_(type), names_(names) {
    schema_.type = &type;
  }

  static constexpr auto require = require_of_schema;

  [[nodiscard]] std::string full_name(const std::string& name) const {
    require(names_.allows(name), "table name is not allowed", "table", name,
            "use up to 200 letters, digits and _ . - with the prefix; a namespace goes in Options");
    return names_.full(name);
  }

  void name_tables() {
    const std::string_view type_name = schema_.type->name;
    const std::string_view last = type_name.substr(type_name.rfind(':') + 1);
    schema_.named_by_user = declared_.entity.name.has_value();
    schema_.name = declared_.entity.name.value_or("T_" + upper_case(last));
    require(!schema_.name.starts_with("HBDAO_") &&
                schema_.name.find(index_infix) == std::string::npos &&
                schema_.name.find(unique_infix) == std::string::npos,
            "table name is reserved", "table", schema_.name, "choose another with table(...)");
    schema_.table = full_name(schema_.name);
    schema_.catalog_table = full_name(std::string(catalog_name));
    schema_.serial_table = full_name(std::string(serial_name));
    schema_.foreign = declared_.is_foreign;
  }

  void add_fields() {
    schema_.marker = {declared_.entity.family.value_or(std::string(default_family)),
                      std::string(marker_qualifier)};
    FieldBuilder::build(*schema_.type, declared_, schema_.marker.family, schema_.fields);
  }

  [[nodiscard]] Part checked_part(const Declaration::DeclaredPart& declared) const {
    const model::PartOptions& options = declared.options;
    Part part{.form = options.form,
              .size = static_cast<std::size_t>(options.size),
              .descending = options.descending,
              .prefix = declared.prefix,
              .utc_offset = options.utc_offset,
              .codec = options.codec};
    require(!declared.members.empty(), "a hash covers no member", "table", schema_.name,
            "name the members, as in salt(16, c.id)");
    for (const std::string& path : declared.members) {
      const Field* field = schema_.field(path);
      require(field != nullptr && field->storage == Storage::cell, "member has no cell of its own",
              "member", path, "use a member that has one, and is neither a map nor Versioned");
      require(!part.derived() || field->kind() != Kind::real, "a hash covers a float", "member",
              path, "0.0 and -0.0 are equal, but hash apart: hash another member");
      part.fields.push_back(field);
    }
    const std::string& path = part.field().path;
    const int most = largest_size(part);
    require(most == 0 || (options.size >= 1 && options.size <= most),
            "key part's width or bucket count is out of range", "member", path,
            "use 1 to " + std::to_string(most));
    require(std::chrono::abs(part.utc_offset) <= std::chrono::hours(18),
            "serial's UTC offset is out of range", "member", path, "use -18 to +18 hours");
    require(!part.descending || part.ordered(), "desc needs a part that keeps its order", "member",
            path, "use part<Codec>(member) with an ordered codec");
    return part;
  }

  /// 0 for a form that has no size.
  static int largest_size(const Part& part) {
    switch (part.form) {
      case PartForm::serial:
        return 10;
      case PartForm::md5_hex:
        return 32;
      case PartForm::md5_raw:
        return 16;
      case PartForm::salt:
        return 256;
      case PartForm::fixed:
        return part.field().kind() == Kind::text ? 1000 : 20;
      case PartForm::custom:
        return 1000;
      default:
        return 0;
    }
  }

  [[nodiscard]] std::vector<Part> checked_parts(const Declaration::Subject& subject) const {
    std::vector<Part> parts;
    for (const auto& declared : subject.parts) {
      Part part = checked_part(declared);
      require(part.derived() || !holds(parts, part.field()), "member is in two parts", "member",
              part.field().path, "keep one of them");
      parts.push_back(std::move(part));
    }
    return parts;
  }

  static bool holds(const std::vector<Part>& parts, const Field& field) {
    return std::ranges::any_of(
        parts, [&](const Part& part) { return !part.derived() && &part.field() == &field; });
  }

  void add_key() {
    const auto& separator = declared_.key.separator;
    require(separator.value_or("").find_first_of("0123456789") != 0,
            "separator starts with a digit", "separator", separator.value_or(""),
            "use one such as _ or #");
    schema_.key = KeyLayout::create(checked_parts(declared_.key), separator).value();
    for (Field& field : schema_.fields) {
      field.in_key = std::ranges::count(schema_.key.fields(), &field) > 0;
      schema_.hashed_only |= field.in_key && !holds(schema_.key.parts(), field);
      for (const Part& part : schema_.key.parts()) {
        field.has_cell &= !part.restores() || &part.field() != &field;
        schema_.serial = part.form == PartForm::serial ? &part : schema_.serial;
      }
    }
  }

  void list_cells() {
    std::set<ColumnName> taken;
    if (!schema_.foreign) {
      taken.insert(schema_.marker);
    }
    std::vector<const Field*> all;
    for (const Field& field : schema_.fields) {
      // The catalog knows a key member by its qualifier, even if it has no cell.
      require((schema_.foreign && !field.has_cell) ||
                  ((field.is_map() || !field.name.qualifier.empty() || schema_.foreign) &&
                   taken.insert(field.name).second),
              "member's qualifier is empty or taken", "member", field.path,
              "give it another with field(c." + field.path + ", column(\"...\"))");
      all.push_back(&field);
    }
    for (const Field& field : schema_.fields) {
      if (field.former) {
        require(taken.insert(field.former->name).second, "member's former column is in use",
                "member", field.path, "move it to a column of a new name, with column(...)");
        schema_.renamed.push_back(&field);
      }
    }
    schema_.cells = cell_list(all);
    schema_.key_cells = cell_list(schema_.key.fields());
    std::set<std::string> families;
    for (const Field* field : schema_.cells) {
      (field->has_one_cell() ? schema_.single_cells
       : field->is_map()     ? schema_.maps
                             : schema_.histories)
          .push_back(field);
      families.insert({field->name.family, field->former.value_or(*field).name.family});
      const auto next = taken.upper_bound(field->name);
      require(
          !field->is_map() || next == taken.end() || !field->owns(next->family, next->qualifier),
          "another column would be read as an entry of this map", "member", field->path,
          "give the map its own qualifier_prefix(...), or a whole_family(...) that no other "
          "member is in and that is not the entity's");
    }
    if (!schema_.foreign || families.empty()) {
      families.insert(schema_.marker.family);
    }
    schema_.families.assign(families.begin(), families.end());
  }

  void shape_table() {
    require(!declared_.contradicted, "an option has two values", "option",
            declared_.contradicted.value_or(""), "state it once for each family or table");
    const auto own_ttl = Declaration::find(declared_.families, schema_.marker.family).ttl;
    require(!own_ttl || schema_.foreign || own_ttl == declared_.entity.ttl,
            "the entity's own family has a ttl of its own", "family", schema_.marker.family,
            "put ttl(...) outside family(...), so that rows expire whole");
    ttl_ = shapes::checked_ttl(declared_.entity.ttl);
    schema_.ttl = ttl_ && !schema_.foreign ? *ttl_ : std::chrono::seconds();
    schema_.states_ttl = ttl_.has_value();
    std::vector<FamilyShape> families;
    for (const std::string& name : schema_.families) {
      FamilyShape& family = families.emplace_back(
          shapes::family(name, Declaration::find(declared_.families, name), declared_.entity));
      family.ttl = family.ttl ? family.ttl : ttl_;
      require(!schema_.expires() || (family.ttl->count() != 0 && family.ttl <= schema_.ttl),
              "a family would outlive its row", "family", name,
              "give it a ttl that is no longer than the entity's");
    }
    schema_.shape =
        shapes::table(schema_.table, std::move(families), declared_.entity, schema_.key);
    for (const Field* field : schema_.histories) {
      require(
          schema_.foreign || family_of(*field).versions > 1,
          "a Versioned member's family keeps one version", "member", field->path,
          "say how many to keep, as in field(c." + field->path + ", family(\"h\", versions(10)))");
    }
  }

  [[nodiscard]] const FamilyShape& family_of(const Place& place) const {
    return *std::ranges::find(schema_.shape.families, place.name.family, &FamilyShape::name);
  }

  void require_lasting(const Field& field) const {
    for (const Place& place : {Place(field), field.former.value_or(field)}) {
      require(schema_.foreign || !field.has_cell ||
                  family_of(place).ttl.value_or(schema_.ttl) == schema_.ttl,
              "member would expire before its row", "member", field.path,
              "keys, indexes, counters and versions need a family without a ttl of its own");
    }
  }

  void add_indexes() {
    for (const Declaration::Subject& declared : declared_.indexes) {
      const std::string& name = *declared.name;
      require(
          is_plain_name(name, "-") && std::ranges::count(schema_.indexes, name, &Index::name) == 0,
          "index name is not allowed, or taken", "index", name,
          "use letters, digits, _ and -, and another name for each index");
      KeyLayout layout = index_layout(declared);
      CellList cells = schema_.cells_for(layout.fields());
      std::ranges::copy(layout.fields(), std::back_inserter(schema_.indexed_cells));
      schema_.indexed_cells = cell_list(schema_.indexed_cells);
      const std::string table = full_name(
          schema_.name + std::string(declared.unique ? unique_infix : index_infix) + name);
      FamilyShape family = shapes::family(std::string(default_family), {}, declared);
      // An entry is written before its row, and must not expire before it.
      family.ttl = schema_.expires() ? schema_.ttl + entry_grace : ttl_;
      TableShape shape = shapes::table(table, {std::move(family)}, declared, layout);
      schema_.indexes.push_back(
          {name, table, std::move(shape), std::move(layout), std::move(cells), declared.unique});
    }
  }

  void add_special_members() {
    const OwnedEntity defaults = make_entity(*schema_.type);
    const auto starts_at_zero = [&](const Field& field) {
      return !field.nullable() && std::get<Integer>(field.scalar(defaults.get())) == 0;
    };
    for (const Field* field : schema_.cells) {
      const auto indexed = [field](const Index& index) {
        return std::ranges::count(index.cells, field) > 0;
      };
      if (field->in_key || field->type->is_counter() || field->path == declared_.version_member ||
          std::ranges::any_of(schema_.indexes, indexed)) {
        require_lasting(*field);
      }
      if (field->type->is_counter()) {
        require(field->codec.type->is_counter(), "a counter has another encoding", "member",
                field->path, "HBase increments nothing but its 8 bytes");
        require(starts_at_zero(*field), "a counter is optional, or has a default", "member",
                field->path, "increments start at 0: give a first value when you create the row");
        require(!schema_.expires(), "a counter would outlive its row's ttl", "member", field->path,
                "use an integer member and update");
        require(!schema_.hashed_only, "an increment cannot tell keys with one hash apart", "member",
                field->path, "put the hashed members in the key too");
      }
    }
    if (declared_.version_member) {
      const Field* field = schema_.version = schema_.field(*declared_.version_member);
      const auto indexed = [field](const Index& index) {
        return std::ranges::count(index.cells, field) > 0;
      };
      require(field != nullptr && !field->in_key && starts_at_zero(*field) &&
                  std::ranges::none_of(schema_.indexes, indexed),
              "the version member has a default, or is in a key or index", "member",
              *declared_.version_member, "give the version a member of its own that starts at 0");
      require(!field->former, "the version member cannot move", "member", field->path,
              "keep its stored name with column(...)");
    }
  }

  void add_guard() {
    schema_.guard = schema_.foreign ? schema_.version : nullptr;
    if (const auto& path = declared_.guard_member) {
      const Field* field = schema_.field(*path);
      require(field != nullptr && field->has_cell && !field->is_map() && !field->former,
              "the guard needs one cell that stays in its column", "member", *path,
              "name the member that the other program's checkAndPut tests");
      require(schema_.guard == nullptr || schema_.guard == field, "the guard is not the version",
              "member", *path, "a foreign entity with a version is guarded by that");
      schema_.guard = field;
    }
  }

  /// The indexed parts, then, unless they are unique, whatever members of the key they lack.
  [[nodiscard]] KeyLayout index_layout(const Declaration::Subject& declared) const {
    std::vector<Part> parts = checked_parts(declared);
    const std::size_t indexed = parts.size();
    for (const Part& part : parts) {
      require(part.form != PartForm::serial, "an index declares a serial", "member",
              part.field().path, "declare it in the key, and index the member itself");
      for (const Field* field : part.fields) {
        require(!declared.unique || holds(parts, *field), "a unique member appears only as a hash",
                "member", field->path, "list the member itself too");
      }
    }
    for (const bool derived : {false, true}) {
      for (const Part& key_part : schema_.key.parts()) {
        for (const Field* field : key_part.fields) {
          if (!declared.unique && key_part.derived() == derived && !holds(parts, *field)) {
            const bool descending = key_part.descending && field->kind() != Kind::opaque;
            parts.push_back({.fields = {field}, .descending = descending});
          }
        }
      }
    }
    for (Part& part : parts) {
      if (part.descending && part.form == PartForm::plain && schema_.serial != nullptr &&
          &part.field() == &schema_.serial->field()) {
        part = *schema_.serial;
        part.descending = true;
      }
    }
    return KeyLayout::create(std::move(parts), std::nullopt, indexed).value();
  }

  Declaration declared_;
  const TableNames& names_;
  std::optional<std::chrono::seconds> ttl_;  ///< As stated.
  std::unique_ptr<Schema> owned_ = std::make_unique<Schema>();
  Schema& schema_ = *owned_;
};

}  // namespace hbdao::engine
