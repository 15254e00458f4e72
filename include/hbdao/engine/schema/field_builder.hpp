#pragma once

#include <hbdao/engine/schema/declaration.hpp>
#include <hbdao/engine/schema/field.hpp>
#include <hbdao/engine/schema/names.hpp>

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Gives each stored member of an entity its column and codec.
class FieldBuilder {
 public:
  static void build(const model::EntityType& type, const Declaration& declared,
                    const std::string& family, std::deque<Field>& fields) {
    FieldBuilder builder{type, declared, fields};
    const Setting root{{family, ""}, declared.entity.spellings};
    builder.add_members(*type.root, root, std::nullopt, nullptr);
    for (const auto& [path, subject] : declared.fields) {
      const auto within = [&prefix = path](const Field& field) {
        return (field.path + ".").starts_with(prefix + ".");
      };
      require(subject.transient ? std::ranges::count(builder.left_out_, path) > 0
                                : std::ranges::any_of(fields, within),
              "member has no cell of its own", path, "annotate the member that has one");
    }
  }

 private:
  using Subject = Declaration::Subject;

  /// Where a member is stored, or what the members of a struct start from.
  struct Setting {
    ColumnName name;
    std::vector<Spelling> spellings;  ///< The last one that suits a type counts.
    bool spelling_is_own = false;     ///< Then the last one must suit it.
    const model::ValueType* codec = nullptr;

    [[nodiscard]] Setting inside(std::string_view member) const {
      return {{name.family, name.qualifier + upper_case(member)}, spellings};
    }

    [[nodiscard]] Setting with(const Subject& said) const {
      Setting changed = *this;
      changed.name = {said.family.value_or(name.family), said.name.value_or(name.qualifier)};
      changed.spellings.insert(changed.spellings.end(), said.spellings.begin(),
                               said.spellings.end());
      if (!said.spellings.empty() || said.codec != nullptr) {
        changed.spelling_is_own = !said.spellings.empty();
        changed.codec = said.codec;
      }
      return changed;
    }
  };

  static bool encode_presence(const void* /*value*/, model::TextSink sink) {
    return sink("true"), true;
  }

  static constexpr model::ValueType presence{
      .codec = "struct",
      .built_in = true,
      .encode = encode_presence,
      .decode = [](std::string_view text, void* /*value*/) { return text == "true"; },
      .canonical = encode_presence,
  };

  static constexpr model::ValueType map_type{.codec = "map"};

  FieldBuilder(const model::EntityType& type, const Declaration& declared,
               std::deque<Field>& fields)
      : type_(type), declared_(declared), fields_(fields) {}

  static void require(bool holds, std::string_view summary, std::string_view path,
                      std::string_view hint) {
    require_of_schema(holds, summary, "member", path, hint);
  }

  static CellCodec choose_codec(const model::ValueType* own, const Setting& setting,
                                std::string_view path) {
    if (setting.codec != nullptr) {
      return {setting.codec};
    }
    require(own != nullptr, "member has no cell encoding", path,
            "specialize hbdao::Codec for its type, or name one with as<Codec>() or as_json()");
    for (auto spelling = setting.spellings.rbegin(); spelling != setting.spellings.rend();
         ++spelling) {
      const bool is_own = setting.spelling_is_own && spelling == setting.spellings.rbegin();
      const auto codec = CellCodec::spelled(*own, *spelling);
      require(codec || !is_own, "member's type has no such encoding", path,
              "as_java_bytes() suits numbers, booleans, enums, decimals, times and durations, and "
              "as_epoch_millis() the last two");
      // Java programs store an enum by its name, unless they go out of their way.
      if (codec && (is_own || own->kind != Kind::enumeration)) {
        require(!codec->in_millis() || own->step % CellCodec::nanos_per_milli == 0,
                "member's tick is finer than its milliseconds", path,
                "give it a tick of whole milliseconds, or say as_text()");
        return *codec;
      }
    }
    return {own};
  }

  void add_members(const model::Member& parent, const Setting& outer,
                   const std::optional<Setting>& outer_former, const Field* container) {
    std::vector<const model::Member*> members;
    for (const auto* member = parent.last_child; member != nullptr; member = member->previous) {
      members.push_back(member);
    }
    std::ranges::reverse(members);
    for (const model::Member* member : members) {
      const std::string path = path_of(*member);
      const Subject& said = Declaration::find(declared_.fields, path);
      if (said.transient) {
        left_out_.push_back(path);
        continue;
      }
      const Setting setting = outer.inside(member->name).with(said);
      std::optional<Setting> former;
      if (outer_former) {
        former = outer_former->inside(member->name).with(said);
      }
      if (declared_.formers.contains(path)) {
        former = former.value_or(setting).with(Declaration::find(declared_.formers, path));
      }
      if (former && !declared_.formers.contains(path) && former->name == setting.name) {
        former.reset();
      }
      add_member(*member, said, setting, former, container);
    }
  }

  void add_member(const model::Member& member, const Subject& said, Setting setting,
                  std::optional<Setting> former, const Field* container) {
    const model::MemberAccess& access = *member.access;
    const bool has_codec = access.type != nullptr || setting.codec != nullptr;
    const bool is_struct = !has_codec && member.last_child != nullptr;
    if (!is_struct || access.optional) {
      Field& field = fields_.emplace_back();
      field.path = path_of(member);
      field.name = setting.name;
      field.access = &access;
      field.container = container;
      if (is_struct) {
        field.storage = Storage::presence;
        field.codec = {field.type = &presence};
      } else if (!has_codec && access.map != nullptr && !access.optional) {
        fill_map(field, said, setting);
      } else {
        field.storage = access.history != nullptr ? Storage::history : Storage::cell;
        field.codec = choose_codec(access.type, setting, field.path);
        field.type = access.type != nullptr ? access.type : field.codec.type;
      }
      require(
          field.is_map() || (!said.qualifier_prefix && !declared_.map_keys.contains(field.path)),
          "map is to be both one cell and a cell for each entry", field.path,
          "put as_json() for its values in one field(...) with whole_family or qualifier_prefix");
      if (former) {
        require(field.has_one_cell() && !field.codec.type->is_counter(),
                "a map, counter or Versioned member cannot move", field.path,
                "keep its stored name with column(...)");
        field.former = {former->name,
                        is_struct ? field.codec : choose_codec(access.type, *former, field.path)};
      }
      require_empty_default(field);
      container = &field;
    }
    if (is_struct) {
      setting.name.qualifier += '.';
      if (former) {
        former->name.qualifier += '.';
      }
      add_members(member, setting, former, container);
    }
  }

  void fill_map(Field& field, const Subject& said, Setting setting) const {
    field.storage = Storage::entries;
    field.type = &map_type;
    field.name.qualifier = said.qualifier_prefix.value_or(setting.name.qualifier + ".");
    setting.codec = said.map_value_codec;
    field.codec = choose_codec(field.access->map->value, setting, field.path);
    const Subject& keys = Declaration::find(declared_.map_keys, field.path);
    field.key_codec = choose_codec(field.access->map->key, Setting().with(keys), field.path);
    const model::ValueType* key = field.access->map->key;
    require(key == nullptr || (key->kind != Kind::real && field.key_codec.type != key->java_bytes),
            "equal keys of the map could have different qualifiers", field.path,
            "use keys that are not floats, and decimals as text");
    require(!field.codec.type->is_counter(), "a map's values are counters", field.path,
            "use std::int64_t with as_java_bytes(), or a row for each counter");
  }

  void require_empty_default(const Field& field) const {
    if (!field.access->optional && !field.is_map()) {
      return;
    }
    const OwnedEntity entity = make_entity(type_);
    if (field.container != nullptr) {
      field.container->access->write(entity.get());
    }
    const void* value = field.access->read(entity.get());
    const auto stop = [](const void* /*key*/, const void* /*value*/) { return false; };
    if (field.is_map()) {
      require(field.access->map->for_each(value, stop),
              "a map has default entries, so an empty one could not be read back", field.path,
              "remove the default");
    } else {
      require(value == nullptr, "an optional member has a default, so null could not be read back",
              field.path, "remove the default, or make the member plain");
    }
  }

  const model::EntityType& type_;
  const Declaration& declared_;
  std::deque<Field>& fields_;
  std::vector<std::string> left_out_;
};

}  // namespace hbdao::engine
