#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/entity.hpp"
#include "cli/input.hpp"

namespace hbdao::command_line {

/// One value of a record.
struct Datum {
  enum class Form {
    field,    ///< Of CSV.
    blank,    ///< A CSV field without even quotation marks.
    string,   ///< This and the rest are JSON's.
    literal,  ///< A number, `true` or `false`.
    container,
    null,
  };

  const Attribute* attribute;  ///< Null if its column is ignored.
  Form form;
  std::size_t offset;
  std::size_t size;
};

/// A row of a file, not yet typed.
struct Record {
  std::size_t line = 0;
  std::vector<Datum> data;
  std::string texts;
  std::string source;  ///< Its lines, as they were read.
  std::string fault;   ///< Why it cannot be a row, after its place: `column 3: ...`.

  void clear() {
    data.clear();
    texts.clear();
    source.clear();
    fault.clear();
  }

  void add(const Attribute* attribute, Datum::Form form, std::string_view text) {
    data.push_back({attribute, form, texts.size(), text.size()});
    texts += text;
  }

  [[nodiscard]] std::string_view text(const Datum& datum) const {
    return {texts.data() + datum.offset, datum.size};
  }
};

/// What a reader has found out about its file.
struct Dialect {
  bool is_csv = false;
  std::string header{};  ///< As it was read.
  bool commas_separate = false;
  /// Its writer quotes everything, so that quotation marks do not tell empty from null.
  bool quotes_all = false;
};

class RecordReader {
 public:
  virtual ~RecordReader() = default;
  /// False at the end. Passes over blank rows, and throws if it can read no further.
  virtual bool next(Record& record) = 0;

  Dialect dialect;
};

/// Finds the header and the separator, and checks the columns.
std::unique_ptr<RecordReader> read_csv(Input& input, const Entity& entity,
                                       const FileArguments& told);
std::unique_ptr<RecordReader> read_json_lines(Input& input, const Entity& entity,
                                              const FileArguments& told);

/// Whether `--ignore` names it.
bool is_ignored(std::string_view name, const FileArguments& told);
/// Whether a file may leave the member out without `--defaults`: the database gives it a value.
bool is_supplied(const Entity& entity, const Attribute& attribute);

}  // namespace hbdao::command_line
