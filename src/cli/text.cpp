#include "cli/text.hpp"

#include <hbdao/core/bytes.hpp>

#include <fmt/core.h>
#include <boost/locale/utf.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cwchar>

namespace hbdao::command_line {
namespace {

namespace utf = boost::locale::utf;
constexpr std::string_view no_break_space = "\xC2\xA0";

/// Takes one character, or else one byte, which is `illegal`.
utf::code_point take_character(std::string_view& rest) {
  const char* end = rest.data();
  const utf::code_point point = utf::utf_traits<char>::decode(end, rest.data() + rest.size());
  const bool valid = point != utf::illegal && point != utf::incomplete;
  rest.remove_prefix(valid ? static_cast<std::size_t>(end - rest.data()) : 1);
  return valid ? point : utf::illegal;
}

/// Negative for what a terminal would act on, rather than show.
int columns_of(utf::code_point point) {
  if (point < 0x7F) {
    return point < ' ' ? -1 : 1;
  }
  const bool reorders =
      (point >= 0x202A && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  if (point == utf::illegal || reorders) {
    return -1;
  }
  static locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t before = uselocale(unicode);
  const int columns = wcwidth(static_cast<wchar_t>(point));
  uselocale(before);
  return columns;
}

}  // namespace

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    if (static_cast<unsigned char>(bytes.front()) < 0x80) {
      bytes.remove_prefix(1);
    } else if (take_character(bytes) == utf::illegal) {
      return false;
    }
  }
  return true;
}

std::string_view trimmed(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && (blank(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(blank(text.front()) ? 1 : 2);
  }
  while (!text.empty() && (blank(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(blank(text.back()) ? 1 : 2);
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

std::string loose_name(std::string_view name) {
  std::string loose;
  while (!name.empty()) {
    const std::string_view before = name;
    const utf::code_point point = take_character(name);
    const bool spacing = point == 0xA0 || point == 0xFEFF || (point >= 0x2000 && point <= 0x202F);
    if (point < 0x80 ? is_letter(before[0]) || is_digit(before[0]) : !spacing) {
      loose += before.substr(0, before.size() - name.size());
    }
  }
  return lower_case(loose);
}

std::string printable(std::string_view bytes, std::string_view kept) {
  std::string text;
  while (!bytes.empty()) {
    const std::string_view before = bytes;
    const utf::code_point point = take_character(bytes);
    const std::string_view character = before.substr(0, before.size() - bytes.size());
    const bool unsafe = columns_of(point) < 0 || point == '\\';
    text +=
        unsafe && kept.find(character) == kept.npos ? escape(character) : std::string(character);
  }
  return text;
}

std::string quote(std::string_view bytes) {
  constexpr std::size_t longest = 60;
  return '"' + printable(bytes.substr(0, longest)) + (bytes.size() > longest ? "\"..." : "\"");
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    width += static_cast<std::size_t>(std::max(0, columns_of(take_character(text))));
  }
  return width;
}

std::string unescape(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escaped =
        text.size() >= 4 && text.starts_with("\\x") &&
        std::from_chars(text.data() + 2, text.data() + 4, byte, 16).ptr == text.data() + 4;
    bytes += escaped ? static_cast<char>(byte) : text.front();
    text.remove_prefix(escaped ? 4 : 1);
  }
  return bytes;
}

std::string cpp_literal(std::string_view bytes) {
  std::string text = "\"";
  for (const char c : bytes) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    // In octal, since \x would swallow the digits that follow it.
    text += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  text += '"';
  return !bytes.contains('\0') ? text : fmt::format("std::string_view({}, {})", text, bytes.size());
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') {
      out += {'\\', c == '\n' ? 'n' : c};
    } else if ((c >= 0 && c < ' ') || c == '\x7F') {
      out += "\\u00" + escape({&c, 1}).substr(2);
    } else {
      out += c;
    }
  }
  out += '"';
}

std::string joined(std::span<const std::string> items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) {
    text.append(&item == items.data() ? "" : separator).append(item);
  }
  return text;
}

std::string grouped(std::size_t number) {
  std::string text = std::to_string(number);
  for (std::size_t at = text.size(); at > 3;) {
    text.insert(at -= 3, 1, ',');
  }
  return text;
}

std::string counted(std::size_t number, std::string_view noun) {
  return grouped(number).append(" ").append(noun).append(number == 1 ? "" : "s");
}

std::string bar(double share, std::size_t width) {
  constexpr std::array ends{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths = share > 0 ? static_cast<std::size_t>(std::ceil(
                                       std::min(share, 1.0) * static_cast<double>(width) * 8))
                                 : 0;
  std::string text;
  for (std::size_t i = 0; i < eighths / 8; ++i) {
    text += "█";
  }
  return text.append(ends.at(eighths % 8)).append(width - (eighths + 7) / 8, ' ');
}

}  // namespace hbdao::command_line
