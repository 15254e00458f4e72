#include <algorithm>

#include "cli/failure.hpp"
#include "cli/json_object.hpp"
#include "cli/records.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using Form = Datum::Form;

class JsonLinesReader final : public RecordReader {
 public:
  JsonLinesReader(Input& input, const Entity& entity, const FileArguments& told)
      : input_(input), entity_(entity), told_(told), columns_(entity.columns()) {}

  bool next(Record& record) override {
    record.clear();
    do {
      record.source = input_.take_line();
    } while (!record.source.empty() && trimmed(record.source).empty());
    record.line = input_.line();
    if (record.source.empty()) {
      return false;
    }
    given_.assign(entity_.attributes().size(), false);
    try {
      read_json_object(
          record.source,
          [&](const std::string& name, Form form, std::string_view text) {
            add(record, name, form, text);
          },
          [&](const std::string& name) { return opens(record, name); });
      check_missing();
    } catch (const Failure& failure) {
      record.fault = failure.what();
    }
    return true;
  }

 private:
  [[nodiscard]] std::size_t place_of(const Attribute* attribute) const {
    return static_cast<std::size_t>(attribute - entity_.attributes().data());
  }

  [[nodiscard]] bool is_struct(const std::string& name) const {
    return std::ranges::any_of(columns_, [wanted = loose_name(name)](const Attribute* attribute) {
      const std::string_view path = attribute->name;
      std::size_t dot = path.find('.');
      while (dot != std::string_view::npos && loose_name(path.substr(0, dot)) != wanted) {
        dot = path.find('.', dot + 1);
      }
      return dot != std::string_view::npos;
    });
  }

  bool opens(Record& record, const std::string& name) {
    const Attribute* attribute = entity_.find(name);
    if (is_ignored(name, told_) || name.size() > 1'000 || !is_struct(name)) {
      return false;
    }
    if (attribute != nullptr && attribute->field->marks_presence()) {
      add(record, name, Form::literal, "true");
    }
    return true;
  }

  void add(Record& record, const std::string& name, Form form, std::string_view text) {
    if (is_ignored(name, told_)) {
      return;
    }
    const Attribute* attribute = entity_.find(name);
    if (attribute == nullptr) {
      fail(Exit::bad_data, "key {} {}", quote(name), entity_.why_unknown(name));
    }
    if (given_[place_of(attribute)]) {
      fail(Exit::bad_data, "key {} is there twice", quote(name));
    }
    given_[place_of(attribute)] = true;
    record.add(attribute, form, text);
  }

  /// JSON leaves out what is null.
  void check_missing() const {
    for (const Attribute* attribute : columns_) {
      if (!given_[place_of(attribute)] && !attribute->nullable() &&
          !is_supplied(entity_, *attribute) && (attribute->field->in_key || !told_.defaults)) {
        fail(Exit::bad_data, "there is no key {}{}", quote(attribute->name),
             attribute->field->in_key
                 ? ""
                 : "; --defaults gives such a member its default, also in a row that exists");
      }
    }
  }

  Input& input_;
  const Entity& entity_;
  const FileArguments& told_;
  std::vector<const Attribute*> columns_;
  std::vector<bool> given_;
};

}  // namespace

std::unique_ptr<RecordReader> read_json_lines(Input& input, const Entity& entity,
                                              const FileArguments& told) {
  return std::make_unique<JsonLinesReader>(input, entity, told);
}

}  // namespace hbdao::command_line
