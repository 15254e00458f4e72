#include "cli/entity.hpp"

#include <hbdao/engine/schema/schema_builder.hpp>

#include <boost/algorithm/hex.hpp>

#include <algorithm>
#include <chrono>
#include <iterator>

#include "cli/failure.hpp"
#include "cli/json_cell.hpp"
#include "cli/json_object.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using model::Kind;
using model::ValueType;

Shape shape_of(const ValueType& type) {
  if (type.is_counter()) {
    return Shape::integer;
  }
  if (type.kind == Kind::text || type.kind == Kind::character) {
    return Shape::text;
  }
  static const std::map<std::string_view, Shape> by_codec{
      {"integer", Shape::integer}, {"float", Shape::real},     {"decimal", Shape::decimal},
      {"boolean", Shape::boolean}, {"struct", Shape::boolean}, {"enum", Shape::enumeration},
      {"date", Shape::date},       {"time", Shape::time},      {"local_time", Shape::time},
      {"json", Shape::json},       {"blob", Shape::binary},    {"protobuf", Shape::binary},
  };
  const auto found = by_codec.find(type.codec);
  return found == by_codec.end() ? Shape::other : found->second;
}

bool write_value(const ValueType& type, Shape shape, const void* value, std::string& out) {
  if (type.is_counter()) {
    out += engine::to_decimal(type.to_integer(value));
    return true;
  }
  const auto append = [&](std::string_view text) {
    if (shape == Shape::binary) {
      boost::algorithm::hex_lower(text, std::back_inserter(out.append("0x")));
    } else {
      out += text;
    }
  };
  return type.encode(value, append);
}

bool read_value(const ValueType& type, Shape shape, std::string_view text, void* value) try {
  if (type.is_counter()) {
    const auto number = engine::parse_decimal<std::int64_t>(text);
    return number && (type.from_integer(*number, value), true);
  }
  if (type.respelled != nullptr && text.find('{') != std::string_view::npos) {
    refuse_dropped_properties(text, type.respelled(text));
  }
  if (shape == Shape::binary) {
    return text.starts_with("0x") &&
           engine::decode_safely(type.decode, boost::algorithm::unhex(std::string(text.substr(2))),
                                 value);
  }
  return engine::decode_safely(type.decode, text, value);
} catch (const boost::algorithm::hex_decode_error&) {
  return false;
}

/// Its own codec, unless it has only the one that the field names.
const ValueType& text_type(const ValueType* own, const engine::CellCodec& codec) {
  return own != nullptr ? *own : *codec.type;
}

bool write_map(const engine::Field& field, const void* map, std::string& out) {
  const ValueType& key_type = text_type(field.access->map->key, field.key_codec);
  const ValueType& value_type = text_type(field.access->map->value, field.codec);
  const Shape shape = shape_of(value_type);
  const std::size_t start = out.size();
  const auto write_entry = [&](const void* key, const void* value) {
    std::string name;
    std::string text;
    if (!write_value(key_type, shape_of(key_type), key, name) ||
        !write_value(value_type, shape, value, text)) {
      return false;
    }
    append_json_string(out.append(out.size() == start + 1 ? "" : ","), name);
    append_json_value(out.append(":"), shape, text);
    return true;
  };
  out += '{';
  return field.access->map->for_each(map, write_entry) && (out += '}', true);
}

bool read_map(const engine::Field& field, std::string_view json, void* map) try {
  const ValueType& key_type = text_type(field.access->map->key, field.key_codec);
  const ValueType& value_type = text_type(field.access->map->value, field.codec);
  const Shape shape = shape_of(value_type);
  bool valid = true;
  field.access->map->clear(map);
  read_json_object(json, [&](const std::string& name, Datum::Form form, std::string_view text) {
    std::string spelled;
    const bool requote = shape == Shape::json && form == Datum::Form::string;
    requote ? append_json_string(spelled, text) : void(spelled = text);
    const auto fill = [&](void* key, void* value) {
      return read_value(key_type, shape_of(key_type), name, key) &&
             read_value(value_type, shape, spelled, value);
    };
    const bool fits =
        shape == Shape::json || (form != Datum::Form::null && form != Datum::Form::container);
    valid = valid && fits && field.access->map->insert(map, fill);
  });
  return valid;
} catch (const Failure&) {
  return false;
}

}  // namespace

void append_json_value(std::string& out, Shape shape, std::string_view text) {
  const bool finite = shape == Shape::real && !text.empty() && is_digit(text.back());
  if (finite || shape == Shape::integer || shape == Shape::boolean || shape == Shape::json) {
    out += text == "-0" ? "-0.0" : text;  // JSON's readers take -0 for an integer.
  } else {
    append_json_string(out, text);
  }
}

bool Attribute::is_null(const void* entity) const { return field->access->read(entity) == nullptr; }

void Attribute::write(const void* entity, std::string& out) const {
  const void* value = field->access->read(entity);
  if (!(type != nullptr ? write_value(*type, shape, value, out) : write_map(*field, value, out))) {
    fail(Exit::bad_data, "the codec of {} refuses its value", name);
  }
}

bool Attribute::read(std::string_view text, void* entity) const {
  void* value = field->access->write(entity);
  return type != nullptr ? read_value(*type, shape, text, value) : read_map(*field, text, value);
}

std::string Attribute::expectation() const {
  switch (shape) {
    case Shape::text:
      return type->kind == Kind::character ? "one ASCII character" : "text";
    case Shape::integer:
      return fmt::format("a whole number from {} to {}", engine::to_decimal(type->lowest()),
                         engine::to_decimal(type->highest()));
    case Shape::real:
    case Shape::decimal:
      return "a number such as -1234.5, without a unit";
    case Shape::boolean:
      return field->marks_presence() ? "true or null" : "true or false";
    case Shape::enumeration: {
      std::vector<std::string> names;
      for (const model::NamedValue& named : type->enumerators) {
        names.emplace_back(named.name);
      }
      return "one of " + joined(names);
    }
    case Shape::date:
      return "a date such as 2013-01-31";
    case Shape::time:
      return fmt::format("a time such as 2013-01-31T08:30:00{}{}", type->codec == "time" ? "Z" : "",
                         type->step >= 1'000'000'000 ? ", no finer than its member" : "");
    case Shape::json:
      if (type == nullptr || type->variety == nullptr) {
        return type == nullptr ? "a JSON object that fits the map" : "JSON that fits its type";
      }
      return fmt::format("JSON such as {}, whose values fit their members", type->variety());
    case Shape::binary:
      return "bytes in hexadecimal, such as 0x00ff";
    default:
      return type->kind == Kind::duration ? "a duration such as PT1H30M"
                                          : fmt::format("a value of the codec {}", type->codec);
  }
}

Entity::Entity(const ErasedEntity& erased, const engine::TableNames& names)
    : erased_(erased), schema_(engine::SchemaBuilder::build(*erased.type, names).value()) {
  add_members(*type().root);
  for (const Attribute& attribute : attributes_) {
    by_name_[attribute.name] = &attribute;
    if (const auto [place, added] = by_loose_name_.emplace(loose_name(attribute.name), &attribute);
        !added) {
      place->second = nullptr;
    }
  }
  const std::vector<engine::Part>& parts = schema_->key.parts();
  for (const engine::Part& part : parts) {
    for (const engine::Field* field : part.fields) {
      const auto holds = [field](const engine::Part& other) {
        return !other.derived() && &other.field() == field;
      };
      const Attribute* attribute = by_name_.at(field->path);
      if ((!part.derived() || std::ranges::none_of(parts, holds)) &&
          std::ranges::find(key_, attribute) == key_.end()) {
        key_.push_back(attribute);
      }
    }
  }
  serial_ = schema_->serial != nullptr ? by_name_.at(schema_->serial->field().path) : nullptr;
}

Entity::~Entity() = default;

void Entity::add_members(const model::Member& parent) {
  std::vector<const model::Member*> members;
  for (const auto* member = parent.last_child; member != nullptr; member = member->previous) {
    members.insert(members.begin(), member);
  }
  for (const model::Member* member : members) {
    if (const engine::Field* field = schema_->field(engine::path_of(*member))) {
      const ValueType* text = field->is_map() ? nullptr : field->type;
      const auto own = std::ranges::find(erased_.comparisons, text, &Comparison::type);
      attributes_.push_back({field->path, field, member, text,
                             text != nullptr ? shape_of(*text) : Shape::json,
                             own != erased_.comparisons.end() ? *own : Comparison{}});
    }
    add_members(*member);
  }
}

std::vector<const Attribute*> Entity::columns() const {
  std::vector<const Attribute*> columns;
  for (const Attribute& attribute : attributes_) {
    // An optional struct needs a column only if it can be there with all its members null.
    const auto shows_it = [&attribute](const Attribute& inner) {
      return inner.field->container == attribute.field && !inner.field->access->optional &&
             inner.shape != Shape::other;
    };
    if (!attribute.field->marks_presence() || std::ranges::none_of(attributes_, shows_it)) {
      columns.push_back(&attribute);
    }
  }
  return columns;
}

const Attribute* Entity::find(std::string_view name) const {
  if (const auto exact = by_name_.find(name); exact != by_name_.end()) {
    return exact->second;
  }
  const auto loose = by_loose_name_.find(loose_name(name));
  return loose == by_loose_name_.end() ? nullptr : loose->second;
}

const Attribute& Entity::at(std::string_view name) const {
  const Attribute* found = find(name);
  if (found == nullptr) {
    fail(Exit::usage, "{} has no member {}; it has {}", this->name(), quote(name), member_names());
  }
  return *found;
}

std::string Entity::why_unknown(std::string_view name) const {
  for (const engine::Field* field : schema_->renamed) {
    if (loose_name(field->former->name.qualifier) == loose_name(name)) {
      return fmt::format("is now called {}; rename it", field->path);
    }
  }
  return "is unknown; rename it, or leave it out with --ignore";
}

std::string Entity::member_names() const { return joined(names_of(columns())); }

bool Entity::give_stand_in_id(void* entity, std::size_t count) const {
  if (serial_ == nullptr || !std::get<std::string_view>(serial_->field->scalar(entity)).empty()) {
    return false;
  }
  const engine::SerialFormat format(*schema_->serial);
  const std::size_t usable = format.per_day() - 1;
  static const auto today = std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now());
  const std::chrono::year_month_day date = today + std::chrono::days((count - 1) / usable);
  const auto day = static_cast<std::uint64_t>(detail::to_integer(date));
  return serial_->read(format.id(day * format.per_day() + (count - 1) % usable + 1), entity);
}

std::string Entity::row_key(const void* entity) const {
  if (serial_ != nullptr) {
    const engine::SerialFormat format(*schema_->serial);
    const auto id = std::get<std::string_view>(serial_->field->scalar(entity));
    if (!format.number(id)) {
      fail(Exit::bad_data, "{} must be empty, or a serial such as {}, but is {}", serial_->name,
           format.example(), quote(id));
    }
  }
  auto key = schema_->key.encode(entity);
  const Result<void> allowed = key ? check_row_key(schema_->table, *key) : key.error();
  if (!allowed) {
    fail(Exit::bad_data, "{}", allowed.error().message());
  }
  return std::move(*key);
}

std::vector<std::string> names_of(std::span<const Attribute* const> attributes) {
  std::vector<std::string> names;
  for (const Attribute* attribute : attributes) {
    names.push_back(attribute->name);
  }
  return names;
}

}  // namespace hbdao::command_line
