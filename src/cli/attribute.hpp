#pragma once

#include <hbdao/cli.hpp>
#include <hbdao/engine/schema/field.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace hbdao::command_line {

/// How a member's value is spelled outside the database.
enum class Shape {
  text,
  integer,
  real,
  decimal,
  boolean,
  enumeration,
  date,
  time,
  json,
  binary,
  other
};

Shape shape_of(const model::ValueType& type);

inline bool is_number(Shape shape) {
  return shape == Shape::integer || shape == Shape::real || shape == Shape::decimal;
}

void append_json_value(std::string& out, Shape shape, std::string_view text);

/// A member, as a column of files and of output.
struct Attribute {
  std::string name;  ///< Such as `address.city`.
  const engine::Field* field;
  const model::Member* member;
  const model::ValueType* type;  ///< Its codec for text. Null for a map or a history.
  Shape shape;
  Comparison comparison{};
  bool is_history = false;  ///< All versions of a `Versioned` member, beside its newest value.

  [[nodiscard]] bool nullable() const { return field->nullable(); }
  [[nodiscard]] bool is_counter() const { return type != nullptr && type->is_counter(); }
  /// Whether it is the newest value of a `Versioned` member.
  [[nodiscard]] bool is_versioned() const {
    return field->access->history != nullptr && !is_history;
  }
  [[nodiscard]] bool is_null(const void* entity) const;
  /// Appends the text of a value that is not null.
  void write(const void* entity, std::string& out) const;
  /// None for null.
  [[nodiscard]] std::optional<std::string> text(const void* entity) const;
  /// Takes only what `write` gives. `Spelling` takes more.
  [[nodiscard]] bool read(std::string_view text, void* entity) const;
  /// Such as `a whole number from 0 to 255`.
  [[nodiscard]] std::string expectation() const;
};

}  // namespace hbdao::command_line
