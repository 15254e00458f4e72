#pragma once

#include <hbdao/core/result.hpp>

#include <boost/nowide/utf/convert.hpp>
#include <boost/regex.hpp>

#include <cstddef>
#include <locale>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hbdao::engine {

inline constexpr std::size_t max_pattern_bytes = 10'000;
inline constexpr wchar_t replacement_character = 0xFFFD;

/// Unicode's letter cases and classes, whatever the program's own locale.
inline const std::locale& unicode_locale() {
  static const std::locale locale(std::locale::classic(), "C.UTF-8", std::locale::ctype);
  return locale;
}

/// Bytes that are not UTF-8 become the replacement character.
inline std::wstring code_points(std::string_view text) {
  return boost::nowide::utf::convert_string<wchar_t>(text.data(), text.data() + text.size());
}

/// Through upper case, so that the two lower-case sigmas meet.
inline std::wstring fold_case(std::wstring text) {
  static const auto& letters = std::use_facet<std::ctype<wchar_t>>(unicode_locale());
  letters.toupper(text.data(), text.data() + text.size());
  letters.tolower(text.data(), text.data() + text.size());
  return text;
}

/// A user's regular expression. `^`, `$` and `.` treat line ends as Perl's do by default.
class Pattern {
 public:
  static Result<Pattern> compile(std::string_view text) {
    if (text.size() > max_pattern_bytes) {
      return Error(Errc::invalid_argument, "regular expression is too long")
          .with("bytes", text.size())
          .with("limit", max_pattern_bytes);
    }
    try {
      Pattern pattern;
      pattern.regex_.imbue(unicode_locale());
      pattern.regex_.assign(code_points(text),
                            boost::regex::perl | boost::regex::no_mod_m | boost::regex::no_mod_s);
      return pattern;
    } catch (const std::runtime_error& failure) {
      return Error(Errc::invalid_argument, "regular expression does not compile")
          .with("pattern", text)
          .with_cause(failure.what());
    }
  }

  [[nodiscard]] Result<bool> is_found_in(std::string_view text) const {
    try {
      return boost::regex_search(code_points(text), regex_);
    } catch (const std::runtime_error&) {
      return Error(Errc::invalid_argument, "regular expression is too costly to match")
          .with_hint("anchor it, and avoid repeats inside repeats");
    }
  }

 private:
  boost::wregex regex_;
};

}  // namespace hbdao::engine
