#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/schema/part.hpp>
#include <hbdao/engine/schema/part_bytes.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// The parts of a row key, or of an index entry's, fitted together.
class KeyLayout {
 public:
  KeyLayout() = default;

  /// The first `indexed` parts are an index's own: their strings are terminated even at the end.
  static Result<KeyLayout> create(std::vector<Part> parts,
                                  const std::optional<std::string>& separator,
                                  std::size_t indexed = 0) {
    KeyLayout layout;
    layout.parts_ = std::move(parts);
    std::optional<std::size_t> tail = 0;
    for (std::size_t i = layout.parts_.size(); i-- > 0;) {
      Part& part = layout.parts_[i];
      fit(part, separator, {.last = i + 1 == layout.parts_.size(), .indexed = i < indexed});
      if (part.extent == Extent::rest && !tail) {
        return Error(Errc::invalid_schema, "two keys could collide: nothing ends this part")
            .with("member", part.field().path)
            .with_hint("let only parts of fixed width follow it, or give it fixed(member, width)");
      }
      part.tail = tail.value_or(0);
      if (part.extent != Extent::fixed || part.field().nullable()) {
        tail.reset();
      } else if (tail) {
        *tail += part.width + part.suffix.size();
      }
    }
    for (const Part& part : layout.parts_) {
      for (const Field* field : part.fields) {
        if (std::ranges::find(layout.fields_, field) == layout.fields_.end()) {
          layout.fields_.push_back(field);
        }
      }
    }
    return layout;
  }

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  /// Every member that a part is made from.
  [[nodiscard]] const std::vector<const Field*>& fields() const { return fields_; }

  [[nodiscard]] Result<std::string> encode(const void* entity) const {
    std::string key;
    for (const Part& part : parts_) {
      const auto refusal = part.field().is_no_date(entity) ? "key member is not a valid date"
                                                           : part_bytes::append(part, entity, key);
      if (refusal != nullptr) {
        return Error(Errc::invalid_argument, refusal).with("member", part.field().path);
      }
    }
    return key;
  }

  /// Sets the members that a row key restores; false if it does not have this layout.
  bool decode(std::string_view key, void* entity) const {
    return std::ranges::all_of(
               parts_, [&](const Part& part) { return part_bytes::consume(part, key, entity); }) &&
           key.empty();
  }

  /// For the catalog: any change to what the bytes mean changes this.
  /// `place_of` gives the column by which a member is known there.
  [[nodiscard]] std::string describe(const auto& place_of) const {
    constexpr std::array forms{"plain",      "serial",  "reversed", "unpadded",
                               "big_endian", "fixed",   "raw",      "part",
                               "md5_hex",    "md5_raw", "salt",     "day_of_month"};
    std::string text;
    for (const Part& part : parts_) {
      text.append(text.empty() ? "" : " ").append(part.descending ? "desc:" : "");
      text.append(forms.at(static_cast<std::size_t>(part.form))).append("(");
      for (const Field* field : part.fields) {
        text.append(place_of(*field).name.qualifier)
            .append(":")
            .append(type_name(*field))
            .append(",");
      }
      if (part.form == PartForm::serial || part.codec != nullptr) {
        text += '"' + escape(part.codec != nullptr ? part.codec->name : part.prefix) + "\",";
      }
      if (part.size != 0) {
        text += std::to_string(part.size) + ",";
      }
      text.back() = ')';
      text += part.suffix.empty() ? "" : " \"" + escape(part.suffix) + '"';
    }
    return text;
  }

  [[nodiscard]] std::string describe() const {
    return describe([](const Field& field) -> const Place& { return field; });
  }

 private:
  struct Position {
    bool last;
    bool indexed;
  };

  static std::string type_name(const Field& field) {
    const model::ValueType& type = *field.type;
    std::string name(type.codec);
    if (type.kind >= Kind::integer && type.kind <= Kind::date && type.kind != Kind::boolean) {
      name += (part_bytes::has_sign(type) ? "/i" : "/u") + std::to_string(8 * type.bytes);
    }
    if (type.kind == Kind::time || type.kind == Kind::duration) {
      name += "/" + std::to_string(type.step) + "ns";
    }
    return field.nullable() ? name + "?" : name;
  }

  /// None if it varies.
  static std::optional<std::size_t> fixed_width(const Part& part, Position place) {
    switch (part.form) {
      case PartForm::salt:
        return std::to_string(part.size - 1).size();
      case PartForm::day_of_month:
        return 2;
      case PartForm::big_endian:
        return part.field().type->bytes;
      case PartForm::serial:
        // At the end of a key any id will do, so that other programs' rows stay within reach.
        if (place.last && !place.indexed && !part.descending) {
          return std::nullopt;
        }
        return part.prefix.size() + SerialFormat(part).digits();
      case PartForm::plain:
      case PartForm::reversed:
        if (part_bytes::is_textual(part.field())) {
          return std::nullopt;
        }
        return part_bytes::Digits(part).width();
      case PartForm::raw:
      case PartForm::unpadded:
        return std::nullopt;
      default:
        return part.size;
    }
  }

  static void fit(Part& part, const std::optional<std::string>& separator, Position place) {
    const bool binary = part.form == PartForm::md5_raw || part.form == PartForm::big_endian ||
                        part.form == PartForm::custom || part.form == PartForm::raw;
    const bool string =
        !part.derived() && part.form != PartForm::serial && part_bytes::is_textual(part.field());
    part.suffix = place.last || binary ? "" : separator.value_or(string ? "" : "_");

    const auto width = fixed_width(part, place);
    part.width = width.value_or(0);
    if (width) {
      part.extent = Extent::fixed;
    } else if (string &&
               (part.descending || place.indexed || (!place.last && !binary && !separator))) {
      part.extent = Extent::terminated;
    } else {
      part.extent = part.suffix.empty() ? Extent::rest : Extent::separated;
    }
  }

  std::vector<Part> parts_;
  std::vector<const Field*> fields_;
};

}  // namespace hbdao::engine
