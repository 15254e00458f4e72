#pragma once

#include <hbdao/core/result.hpp>

#include <boost/nowide/utf/utf.hpp>
#include <boost/regex.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <iterator>
#include <locale>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hbdao::engine {

inline constexpr std::size_t max_pattern_bytes = 10'000;

/// A byte that is not UTF-8 stands for itself, as this plus its value: no text has such a code.
inline constexpr wchar_t stray_byte_base = 0xDC00;

using Utf8 = boost::nowide::utf::utf_traits<char>;

/// In linear time, which `find` does not promise.
inline bool contains_bytes(std::string_view text, std::string_view wanted) {
  return memmem(text.data(), text.size(), wanted.data(), wanted.size()) != nullptr;
}

/// Unicode's letter cases and classes, whatever the program's own locale.
inline const std::locale& unicode_locale() {
  static const std::locale locale(std::locale::classic(), "C.UTF-8", std::locale::ctype);
  return locale;
}

inline std::wstring code_points(std::string_view text) {
  std::wstring points;
  points.reserve(text.size());
  for (const char* next = text.begin(); next != text.end();) {
    const char* const start = next;
    auto point = Utf8::decode(next, text.end());
    if (!boost::nowide::utf::is_valid_codepoint(point)) {
      point = stray_byte_base + static_cast<unsigned char>(*start);
      next = start + 1;
    }
    points += static_cast<wchar_t>(point);
  }
  return points;
}

inline std::string to_utf8(std::wstring_view points) {
  std::string text;
  for (const wchar_t point : points) {
    Utf8::encode(static_cast<boost::nowide::utf::code_point>(point), std::back_inserter(text));
  }
  return text;
}

/// Through upper case, so that the two lower-case sigmas meet.
inline std::wstring fold_case(std::wstring text) {
  static const auto& letters = std::use_facet<std::ctype<wchar_t>>(unicode_locale());
  letters.toupper(text.data(), text.data() + text.size());
  letters.tolower(text.data(), text.data() + text.size());
  return text;
}

/// One text contains another, in any letter case, when their caseless bytes do.
inline std::string caseless(std::string_view text) {
  if (std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0x80; })) {
    return to_utf8(fold_case(code_points(text)));
  }
  std::string lower(text);
  for (char& c : lower) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

/// A user's regular expression. `^` and `$` match only at the text's ends, and `.` no line end.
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
