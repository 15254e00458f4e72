#include "oracle.hpp"

#include <algorithm>
#include <map>

namespace hbdao::test::oracle {
namespace {

Letters folded(std::string_view text) {
  static const std::map<std::string_view, std::string_view> others{
      {"É", "é"}, {"Σ", "σ"}, {"ς", "σ"}, {"\u212A", "k"}, {"ſ", "s"},
      {"İ", "i"}, {"ı", "i"}, {"ẞ", "ß"}, {"ǅ", "ǆ"},      {"𐐀", "𐐨"}};
  constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz";
  Letters letters = letters_of(text);
  for (std::string_view& letter : letters) {
    if (letter[0] >= 'A' && letter[0] <= 'Z') {
      letter = alphabet.substr(letter[0] - 'A', 1);
    } else if (const auto other = others.find(letter); other != others.end()) {
      letter = other->second;
    }
  }
  return letters;
}

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_one_line_of(std::string_view text, std::size_t fewest, std::size_t most) {
  const std::size_t count = letters_of(text).size();
  return count >= fewest && count <= most && !has(text, "\n");
}

}  // namespace

Letters letters_of(std::string_view text) {
  Letters letters;
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::size_t size = lead > 0xF4    ? 1
                             : lead >= 0xF0 ? 4
                             : lead >= 0xE0 ? 3
                             : lead >= 0xC2 ? 2
                                            : 1;
    const auto trails = [](unsigned char byte) { return byte >= 0x80 && byte < 0xC0; };
    const bool whole = size <= text.size() && std::ranges::all_of(text.substr(1, size - 1), trails);
    letters.push_back(text.substr(0, whole ? size : 1));
    text.remove_prefix(letters.back().size());
  }
  return letters;
}

bool contains_in_any_case(std::string_view text, std::string_view wanted) {
  const Letters letters = folded(text);
  return wanted.empty() || !std::ranges::search(letters, folded(wanted)).empty();
}

const std::array<Pattern, 9> patterns{{
    {"", [](std::string_view /*text*/) { return true; }},
    {"^a", [](std::string_view text) { return text.starts_with('a'); }},
    {"b$", [](std::string_view text) { return text.ends_with('b'); }},
    {"^.$", [](std::string_view text) { return is_one_line_of(text, 1, 1); }},
    {"^.{2,3}$", [](std::string_view text) { return is_one_line_of(text, 2, 3); }},
    {"[中文]|10",
     [](std::string_view text) { return has(text, "中") || has(text, "文") || has(text, "10"); }},
    {R"(\.\*)", [](std::string_view text) { return has(text, ".*"); }},
    {"(?i)É", [](std::string_view text) { return has(text, "É") || has(text, "é"); }},
    {"^(a|b)*$",
     [](std::string_view text) { return text.find_first_not_of("ab") == std::string_view::npos; }},
}};

}  // namespace hbdao::test::oracle
