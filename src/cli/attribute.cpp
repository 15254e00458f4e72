#include "cli/attribute.hpp"

#include <hbdao/store/mutation.hpp>

#include <boost/algorithm/hex.hpp>

#include <algorithm>
#include <iterator>
#include <map>

#include "cli/failure.hpp"
#include "cli/json_cell.hpp"
#include "cli/json_object.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using model::Kind;
using model::ValueType;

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
    const auto number = parse_decimal<std::int64_t>(text);
    return number && (type.from_integer(*number, value), true);
  }
  if (type.respelled != nullptr && text.contains('{')) {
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

/// Around the hexadecimal of text that is not UTF-8, which no JSON string can hold.
constexpr std::string_view bytes_start = R"(["0x)";
constexpr std::string_view bytes_end = R"("])";

/// Adds a property to `object`, whose opening brace is written.
bool write_property(std::string_view name, const ValueType& type, const void* value,
                    std::string& object) {
  const Shape shape = shape_of(type);
  std::string text;
  if (!write_value(type, shape, value, text)) {
    return false;
  }
  append_json_string(object.append(object.ends_with('{') ? "" : ","), name);
  object += ':';
  if (is_utf8(text)) {
    append_json_value(object, shape, text);
  } else {
    boost::algorithm::hex_lower(text, std::back_inserter(object.append(bytes_start)));
    object += bytes_end;
  }
  return true;
}

/// Gives `take` each name, and its value as `read_value` wants it, until it is false.
bool read_properties(std::string_view json, Shape shape,
                     FunctionRef<bool(const std::string&, const std::string&)> take) try {
  bool valid = true;
  read_json_object(json, [&](const std::string& name, Datum::Form form, std::string_view text) {
    if (shape != Shape::json && form == Datum::Form::container && text.starts_with(bytes_start)) {
      text = text.substr(0, text.size() - bytes_end.size()).substr(bytes_start.size());
      valid = valid && take(name, boost::algorithm::unhex(std::string(text)));
      return;
    }
    std::string spelled;
    const bool requote = shape == Shape::json && form == Datum::Form::string;
    requote ? append_json_string(spelled, text) : void(spelled = text);
    const bool fits =
        shape == Shape::json || (form != Datum::Form::null && form != Datum::Form::container);
    valid = valid && fits && take(name, spelled);
  });
  return valid;
} catch (const Failure&) {
  return false;
} catch (const boost::algorithm::hex_decode_error&) {
  return false;
}

bool write_map(const engine::Field& field, const void* map, std::string& out) {
  const ValueType& key_type = text_type(field.access->map->key, field.key_codec);
  const ValueType& value_type = text_type(field.access->map->value, field.codec);
  const auto write_entry = [&](const void* key, const void* value) {
    std::string name;
    return write_value(key_type, shape_of(key_type), key, name) &&
           write_property(name, value_type, value, out);
  };
  out += '{';
  return field.access->map->for_each(map, write_entry) && (out += '}', true);
}

bool read_map(const engine::Field& field, std::string_view json, void* map) {
  const ValueType& key_type = text_type(field.access->map->key, field.key_codec);
  const ValueType& value_type = text_type(field.access->map->value, field.codec);
  const Shape shape = shape_of(value_type);
  const auto insert = [&](const std::string& name, const std::string& text) {
    const auto fill = [&](void* key, void* value) {
      return read_value(key_type, shape_of(key_type), name, key) &&
             read_value(value_type, shape, text, value);
    };
    return field.access->map->insert(map, fill);
  };
  field.access->map->clear(map);
  return read_properties(json, shape, insert);
}

/// Times are numbers, since other programs stamp cells with some that are no date.
bool write_history(const engine::Field& field, const void* entity, std::string& out) {
  const auto write_version = [&](std::int64_t time, const void* value) {
    return write_property(std::to_string(time), *field.type, value, out);
  };
  out += '{';
  return field.access->history->for_each(entity, write_version) && (out += '}', true);
}

bool read_history(const engine::Field& field, std::string_view json, void* entity) {
  const Shape shape = shape_of(*field.type);
  std::map<std::int64_t, std::string> versions;
  const auto note = [&versions](const std::string& name, const std::string& text) {
    const std::int64_t time = parse_decimal<std::int64_t>(name).value_or(-1);
    return time >= 0 && time <= max_put_timestamp && versions.emplace(time, text).second;
  };
  const auto append = [&](const auto& version) {
    return read_value(*field.type, shape, version.second,
                      field.access->history->append(entity, version.first));
  };
  field.access->clear(entity);
  return read_properties(json, shape, note) && std::ranges::all_of(versions, append);
}

}  // namespace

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
  const bool written = type != nullptr ? write_value(*type, shape, value, out)
                       : is_history    ? write_history(*field, entity, out)
                                       : write_map(*field, value, out);
  if (!written) {
    fail(Exit::bad_data, "the codec of {} refuses its value", name);
  }
}

std::optional<std::string> Attribute::text(const void* entity) const {
  std::optional<std::string> text;
  if (!is_null(entity)) {
    write(entity, text.emplace());
  }
  return text;
}

bool Attribute::read(std::string_view text, void* entity) const {
  if (is_history) {
    return read_history(*field, text, entity);
  }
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
      if (is_history) {
        return "a JSON object that has each value under its time, in milliseconds since 1970";
      }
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

}  // namespace hbdao::command_line
