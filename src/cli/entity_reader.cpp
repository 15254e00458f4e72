#include "cli/entity_reader.hpp"

#include <hbdao/engine/schema/schema.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "cli/failure.hpp"
#include "cli/row_writer.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using Form = Datum::Form;

bool is_json(Input& input, Format format) {
  if (format != Format::automatic) {
    return format == Format::jsonl;
  }
  const std::string_view start = trimmed(input.peek(1'024));
  const bool is_array = start.starts_with('[') && trimmed(start.substr(1)).starts_with('{');
  if (is_array || start.starts_with("{\n") || start.starts_with("{\r")) {
    fail(Exit::bad_data,
         "{}:1: this is JSON, but not one object on each line; `jq -c '{}'` makes it so",
         input.name(), is_array ? ".[]" : ".");
  }
  return start.starts_with('{') || input.name().ends_with(".jsonl");
}

bool looks_like_null(std::string_view text) {
  constexpr std::array<std::string_view, 9> words{"na",  "n/a", "#n/a", "null", "none",
                                                  "nil", "nan", "\\n",  "-"};
  return std::ranges::find(words, lower_case(text)) != words.end();
}

}  // namespace

bool is_ignored(std::string_view name, const FileArguments& told) {
  return std::ranges::any_of(told.ignore, [name](const std::string& other) {
    return loose_name(other) == loose_name(name);
  });
}

bool is_supplied(const Entity& entity, const Attribute& attribute) {
  return &attribute == entity.serial() || attribute.field == entity.schema().version ||
         attribute.field->marks_presence();
}

EntityReader::EntityReader(const Entity& entity, const Arguments& arguments)
    : entity_(entity),
      arguments_(arguments),
      spelling_(arguments.file),
      input_(arguments.file.path, arguments.file.encoding),
      records_(is_json(input_, arguments.format) ? read_json_lines(input_, entity, arguments.file)
                                                 : read_csv(input_, entity, arguments.file)) {
  if (dialect().commas_separate || !dialect().is_csv) {
    spelling_.presume_point();
  }
  look_ahead();
}

/// A later value may show how to read an earlier one.
void EntityReader::look_ahead() {
  try {
    for (std::size_t bytes = 0;
         ahead_.size() < 10'000 && bytes < std::size_t{4} << 20U && records_->next(record_);) {
      bytes += record_.source.size();
      for (const Datum& datum : record_.data) {
        const std::string_view text = record_.text(datum);
        if (datum.attribute != nullptr &&
            (datum.form == Form::field || datum.form == Form::string) && !is_digits(text)) {
          spelling_.learn(*datum.attribute, text);
        }
      }
      ahead_.push_back(record_);
    }
  } catch (const Failure&) {
    failure_ahead_ = std::current_exception();
  }
}

bool EntityReader::advance() {
  if (!ahead_.empty()) {
    record_ = std::move(ahead_.front());
    ahead_.pop_front();
    return true;
  }
  if (failure_ahead_) {
    std::rethrow_exception(failure_ahead_);
  }
  return records_->next(record_);
}

void EntityReader::read(void* entity) {
  if (!record_.fault.empty()) {
    throw Failure(Exit::bad_data, record_.fault);
  }
  entity_.type().reset(entity);
  nulls_.clear();
  newest_values_.clear();
  const Datum* current = nullptr;
  try {
    for (const Datum& datum : record_.data) {
      current = &datum;
      if (datum.attribute == nullptr) {
        continue;
      }
      const std::string_view text = record_.text(datum);
      if (means_null(datum, text)) {
        nulls_.push_back(&datum);
      } else if (datum.attribute->is_versioned()) {
        newest_values_.push_back(&datum);
      } else {
        read_value(datum, text, entity);
      }
    }
    for (const Datum* datum : newest_values_) {
      current = datum;
      read_newest(*datum, record_.text(*datum), entity);
    }
    // Only now is it known which optional structs are there.
    for (const Datum* datum : nulls_) {
      current = datum;
      read_null(*datum, record_.text(*datum), entity);
    }
  } catch (const Failure& failure) {
    fail(Exit::bad_data, "{}: {}", place_of(*current), failure.what());
  }
}

bool EntityReader::means_null(const Datum& datum, std::string_view text) const {
  const Attribute& attribute = *datum.attribute;
  const bool may_be_empty = attribute.shape == Shape::text ||
                            (attribute.shape == Shape::other && datum.form != Form::blank &&
                             attribute.field->kind() != model::Kind::duration);
  if (datum.form == Form::null || (!may_be_empty && trimmed(text).empty())) {
    return true;
  }
  if (arguments_.null) {
    // JSON has a null of its own, so its text is what it says.
    return text == *arguments_.null && (dialect().is_csv || attribute.shape != Shape::text);
  }
  if (datum.form == Form::field && text.empty() && dialect().quotes_all &&
      attribute.field->access->optional) {
    fail(Exit::bad_data,
         "this file quotes its header too, so \"\" could be null or empty text; give --null '' for "
         "null, or the file's own word for null, as in --null NA");
  }
  return datum.form == Form::blank;
}

void EntityReader::read_value(const Datum& datum, std::string_view text, void* entity) {
  const Attribute& attribute = *datum.attribute;
  if (datum.form == Form::container && attribute.shape != Shape::json) {
    fail(Exit::bad_data, "expected {}, but found {}", attribute.expectation(), quote(text));
  }
  if (datum.form == Form::string && attribute.shape == Shape::json) {
    std::string json;
    append_json_string(json, text);
    if (attribute.read(json, entity)) {
      return;
    }
  }
  if (datum.form == Form::literal) {
    return Spelling::read_exact(attribute, text, entity);
  }
  if (datum.form == Form::field) {
    if (text.starts_with('\'') && needs_apostrophe(text.substr(1), arguments_.null)) {
      text.remove_prefix(1);
    }
    if (!is_number(attribute.shape) && !is_utf8(text) && arguments_.file.encoding != "binary") {
      fail(Exit::bad_data,
           "{} is not UTF-8; name the file's encoding, as in --encoding WINDOWS-1252, or keep its "
           "bytes with --encoding binary",
           quote(text));
    }
  }
  try {
    spelling_.read(attribute, text, entity);
  } catch (const Failure& failure) {
    if (attribute.nullable() && looks_like_null(text)) {
      fail(Exit::bad_data, "{}; if that means null, give --null '{}'", failure.what(), text);
    }
    throw;
  }
}

/// A value with which its history does not end is a further version.
void EntityReader::read_newest(const Datum& datum, std::string_view text, void* entity) {
  const Attribute& attribute = *datum.attribute;
  const OwnedEntity alone = entity_.create();
  read_value(datum, text, alone.get());
  if (attribute.text(alone.get()) != attribute.text(entity)) {
    attribute.field->access->history->append(entity, store_time);
    read_value(datum, text, entity);
  }
}

void EntityReader::read_null(const Datum& datum, std::string_view text, void* entity) const {
  const Attribute& attribute = *datum.attribute;
  const engine::Field& field = *attribute.field;
  if (attribute.is_versioned() && !attribute.is_null(entity)) {
    fail(Exit::bad_data, "it has no value, but its history has; fill the one, or empty the other");
  }
  if (field.access->optional || attribute.is_null(entity) || is_supplied(entity_, attribute)) {
    return;
  }
  const bool is_text = attribute.shape == Shape::text && datum.form != Form::null;
  if (!(is_text && attribute.read(text, entity)) && (field.in_key || !arguments_.file.defaults)) {
    fail(Exit::bad_data, "it has no value, but the member is not optional{}",
         field.in_key ? "" : "; --defaults gives it its default");
  }
}

std::string EntityReader::place_of(const Datum& datum) const {
  return dialect().is_csv ? fmt::format("column {} ({})", &datum - record_.data.data() + 1,
                                        datum.attribute->name)
                          : "key " + quote(datum.attribute->name);
}

}  // namespace hbdao::command_line
