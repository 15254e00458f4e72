#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace hbdao::command_line {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_digits(std::string_view text);
bool is_utf8(std::string_view bytes);

/// Without the blanks around it, no-break spaces included.
std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
/// What is left of a name without its case, spacing and punctuation.
std::string loose_name(std::string_view name);

/// Safe for a terminal: whatever is not a visible UTF-8 character becomes `\xNN`, as does `\`.
std::string printable(std::string_view bytes, std::string_view kept = "");
/// The start of a value, for a message.
std::string quote(std::string_view bytes);
/// The terminal columns that `printable` text takes.
std::size_t width_of(std::string_view text);
/// Undoes `hbdao::escape`.
std::string unescape(std::string_view text);
/// A C++ expression for these bytes, where a `std::string_view` is wanted.
std::string cpp_literal(std::string_view bytes);
void append_json_string(std::string& out, std::string_view text);

std::string joined(std::span<const std::string> items, std::string_view separator = ", ");
/// Such as `1,024`.
std::string grouped(std::size_t number);
/// Such as `1 row` or `1,024 rows`.
std::string counted(std::size_t number, std::string_view noun);
/// As long as `share` of `width` columns, and padded to them.
std::string bar(double share, std::size_t width = 20);

}  // namespace hbdao::command_line
