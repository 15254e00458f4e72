#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/schema/declaration.hpp>
#include <hbdao/engine/schema/names.hpp>
#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/store/row_op.hpp>

#include <algorithm>
#include <chrono>
#include <memory>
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
      builder.add_indexes();
      builder.add_special_members();
      return std::unique_ptr<const Schema>(std::move(builder.owned_));
    } catch (const Exception& refusal) {
      return refusal.error().with("entity", type.name);
    }
  }

 private:
  static constexpr std::string_view catalog_name = "HBDAO_CATALOG";
  static constexpr std::string_view serial_name = "HBDAO_SERIAL";

  /// The codec of the cell that says an optional struct is there.
  static constexpr model::ValueType presence{
      .codec = "struct",
      .built_in = true,
      .encode = [](const void* /*value*/, model::TextSink sink) { return sink("true"), true; },
      .decode = [](std::string_view text, void* /*value*/) { return text == "true"; },
  };

  SchemaBuilder(const model::EntityType& type, const TableNames& names)
      : declared_(type), names_(names) {
    schema_.type = &type;
  }

  static void require(bool holds, std::string_view summary, std::string_view key,
                      std::string_view value, std::string_view hint) {
    if (!holds) {
      throw Exception(Error(Errc::invalid_schema, summary).with(key, value).with_hint(hint));
    }
  }

  [[nodiscard]] std::string full_name(const std::string& name) const {
    require(names_.allows(name), "table name is not allowed", "table", name,
            "use up to 200 letters, digits and _ . - with the prefix; a namespace goes in Options");
    return names_.full(name);
  }

  static std::vector<std::string> checked_splits(std::vector<std::string> keys) {
    std::ranges::sort(keys);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      require(check_row_key("", keys[i]) && (i == 0 || keys[i] != keys[i - 1]),
              "split key is empty, too long or repeated", "split", keys[i],
              "list each region's first row key once, leaving out the first region");
    }
    return keys;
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
    schema_.splits = checked_splits(declared_.entity.splits);
  }

  void add_fields() {
    schema_.marker = {declared_.entity.family.value_or(std::string(default_family)),
                      std::string(marker_qualifier)};
    add_members(*schema_.type->root, {schema_.marker.family, ""}, nullptr);
    for (const auto& [path, ignored] : declared_.fields) {
      const auto within = [&prefix = path](const Field& field) {
        return (field.path + ".").starts_with(prefix + ".");
      };
      require(std::ranges::any_of(schema_.fields, within), "member has no cell of its own",
              "member", path, "annotate the member that has one");
    }
  }

  void add_members(const model::Member& parent, const ColumnName& base, const Field* container) {
    std::vector<const model::Member*> members;
    for (const auto* member = parent.last_child; member != nullptr; member = member->previous) {
      members.insert(members.begin(), member);
    }
    for (const model::Member* member : members) {
      const std::string path = path_of(*member);
      ColumnName name{base.family, base.qualifier + upper_case(member->name)};
      if (const auto custom = declared_.fields.find(path); custom != declared_.fields.end()) {
        name = {custom->second.family.value_or(name.family),
                custom->second.name.value_or(name.qualifier)};
      }
      const model::MemberAccess& access = *member->access;
      const Field* inner_container = container;
      if (access.type != nullptr || access.optional) {
        inner_container = &schema_.fields.emplace_back(Field{
            path, name, access.type != nullptr ? access.type : &presence, &access, container});
        require_null_default(*inner_container);
      }
      if (access.type == nullptr) {
        add_members(*member, {name.family, name.qualifier + "."}, inner_container);
      }
    }
  }

  void require_null_default(const Field& field) const {
    const OwnedEntity entity = make_entity(*schema_.type);
    if (field.container != nullptr) {
      field.container->access->write(entity.get());
    }
    require(!field.access->optional || field.access->read(entity.get()) == nullptr,
            "an optional member has a default, so null could not be read back", "member",
            field.path, "remove the default, or make the member plain");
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
      require(field != nullptr && !field->marks_presence(), "member has no cell of its own",
              "member", path, "use a member that has one");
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
    std::vector<const Field*> all;
    std::vector<ColumnName> taken{schema_.marker};
    for (const Field& field : schema_.fields) {
      require(!field.name.qualifier.empty() && std::ranges::count(taken, field.name) == 0,
              "member's qualifier is empty or taken", "member", field.path,
              "give it another with field(c." + field.path + ", column(\"...\"))");
      taken.push_back(field.name);
      all.push_back(&field);
    }
    schema_.cells = cell_list(all);
    schema_.key_cells = cell_list(schema_.key.fields());

    schema_.families = {schema_.marker.family};
    for (const Field* field : schema_.cells) {
      if (std::ranges::count(schema_.families, field->name.family) == 0) {
        schema_.families.push_back(field->name.family);
      }
    }
    std::ranges::sort(schema_.families);
    for (const std::string& family : schema_.families) {
      require(is_family_name(family), "family name is not allowed", "family", family,
              "use up to 127 printable bytes, without : / \\ or a leading dot");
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
      schema_.indexes.push_back(
          {name,
           full_name(schema_.name + std::string(declared.unique ? unique_infix : index_infix) +
                     name),
           checked_splits(declared.splits), std::move(layout), std::move(cells), declared.unique});
    }
  }

  void add_special_members() {
    if (declared_.lifetime) {
      schema_.ttl = *declared_.lifetime;
      require(schema_.ttl.count() > 0 && schema_.ttl <= std::chrono::years(60),
              "ttl is out of range", "seconds", std::to_string(schema_.ttl.count()),
              "use a second to sixty years");
    }
    const OwnedEntity defaults = make_entity(*schema_.type);
    const auto starts_at_zero = [&](const Field& field) {
      return !field.nullable() && std::get<Integer>(field.scalar(defaults.get())) == 0;
    };
    for (const Field* field : schema_.cells) {
      if (field->type->is_counter()) {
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
  std::unique_ptr<Schema> owned_ = std::make_unique<Schema>();
  Schema& schema_ = *owned_;
};

}  // namespace hbdao::engine
