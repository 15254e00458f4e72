#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/arguments.hpp"
#include "cli/entity.hpp"

namespace hbdao::command_line {

/// Reads values as people and spreadsheets write them. It settles `1.234` and `01/02/2013` only by
/// what it was told, or by other values of the same file, and otherwise refuses them.
class Spelling {
 public:
  explicit Spelling(const FileArguments& told);

  /// For values on the command line: a point is decimal, and times are in UTC.
  static Spelling typed();

  /// Where commas separate fields, a point is decimal unless the file shows otherwise.
  void presume_point() { presumes_point_ = true; }

  /// Takes note of what a value shows about its file.
  void learn(const Attribute& attribute, std::string_view text);

  /// Assigns the member, or fails with `Exit::bad_data` and says why.
  void read(const Attribute& attribute, std::string_view text, void* entity);
  /// The same for a number whose point is decimal by its file's grammar.
  static void read_exact(const Attribute& attribute, std::string_view text, void* entity);

 private:
  enum class DateOrder { unknown, day_first, month_first };
  /// The pieces of ISO 8601.
  struct Moment {
    std::string date;
    std::string time{};
    std::string zone{};
  };

  std::optional<std::string> respell(const Attribute& attribute, std::string_view text);
  std::optional<std::string> number(std::string_view text, Shape shape);
  std::optional<std::string> date_or_time(const Attribute& attribute, std::string_view text);
  std::optional<Moment> moment(std::string_view text);
  char decimal_mark(std::string_view digits, Shape shape);
  bool day_is_first(int first, int second, char separator, std::string_view text);

  bool told_mark_;
  bool told_order_;
  // A file that has contradicted itself settles nothing.
  bool mark_disputed_ = false;
  bool order_disputed_ = false;

  char mark_ = 0;
  bool presumes_point_ = false;
  bool learning_ = false;
  DateOrder order_ = DateOrder::unknown;
  std::string zone_;
};

}  // namespace hbdao::command_line
