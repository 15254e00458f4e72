#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/engine/query/text_search.hpp>
#include <hbdao/engine/query/value_set.hpp>

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

/// Java regular expressions, over bytes, for the ways that a set of values can be spelled.
/// They repeat single characters only, because a repeated group overflows the server's stack.
namespace hbdao::engine::spellings {

using Choices = std::vector<std::string>;

inline std::string any_of(const Choices& choices) {
  return choices.empty() ? "(?!)" : "(?:" + boost::algorithm::join(choices, "|") + ")";
}

/// Matches these bytes and nothing else, whatever they are.
inline std::string literal(std::string_view bytes) {
  std::string regex;
  for (const char c : bytes) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    regex += plain ? std::string(1, c) : "\\x" + boost::algorithm::hex(std::string(1, c));
  }
  return regex;
}

inline std::string any_digits(std::size_t count) {
  return count == 0 ? "" : count == 1 ? "\\d" : "\\d{" + std::to_string(count) + "}";
}

/// Adds the numbers from `low` to `high`, which are not negative, without leading zeros.
inline void add_magnitudes(Integer low, Integer high, Choices& choices) {
  while (low <= high) {
    // The longest run of numbers that differ only in their last `free` + 1 digits.
    std::size_t free = 0;
    Integer block = 1;
    for (; low != 0 && low % (block * 10) == 0 && low + block * 10 - 1 <= high; block *= 10) {
      ++free;
    }
    const Integer first_digit = low / block % 10;
    const Integer blocks = std::min(10 - first_digit, (high - low + 1) / block);
    std::string choice = to_decimal(low / block);
    if (blocks > 1) {
      choice.pop_back();
      choice += "[" + to_decimal(first_digit) + "-" + to_decimal(first_digit + blocks - 1) + "]";
    }
    choices.push_back(choice + any_digits(free));
    low += blocks * block;
  }
}

inline std::string with_signs(const Choices& positive, const Choices& negative) {
  // Atomic, or a long run of zeros would try every choice at every length.
  const std::string zeros = R"((?>0*(?=\d)))";
  return any_of({zeros + any_of(positive), "-" + zeros + any_of(negative)});
}

/// `set` holds no null.
inline std::string integers(const Field& field, const ValueSet& set) {
  Choices positive;
  Choices negative;
  for (std::size_t i = 0; i < set.size(); ++i) {
    const Integer low = std::get<Integer>(set[i].low);
    const Integer high = set[i].high ? std::get<Integer>(*set[i].high) - 1 : field.type->highest();
    add_magnitudes(std::max<Integer>(low, 0), high, positive);
    add_magnitudes(std::max<Integer>(-high, 1), -low, negative);
  }
  return with_signs(positive, negative);
}

/// Plain decimals whose whole part alone puts them in `set`, which holds no null.
inline std::string decimals(const ValueSet& set) {
  constexpr double largest = 1e15;
  Choices positive;
  Choices negative;
  for (std::size_t i = 0; i < set.size(); ++i) {
    const double low = std::get<double>(set[i].low);
    const double high = set[i].high ? std::get<double>(*set[i].high) : std::nan("");
    if (std::isnan(low)) {
      continue;
    }
    // Text with the whole part n may round to anything from n to n + 1. Stay a float's step clear
    // of `high`, which the set lacks.
    const double last =
        std::isnan(high) ? largest : std::nextafter(static_cast<float>(high), -INFINITY);
    const auto from = static_cast<Integer>(std::clamp(std::ceil(low), -largest, largest));
    const auto to = static_cast<Integer>(std::clamp(std::floor(last), -largest, largest));
    add_magnitudes(std::max<Integer>(from, 0), to - 1, positive);
    add_magnitudes(std::max<Integer>(-to, 0), -from - 1, negative);
  }
  return with_signs(positive, negative) + "(?:\\.\\d*)?";
}

/// The names of the booleans or enumerators in `set`.
inline std::string names(const Field& field, const ValueSet& set) {
  static constexpr std::array<model::NamedValue, 2> booleans{{{"false", 0}, {"true", 1}}};
  Choices choices;
  for (const auto& [name, value] :
       field.kind() == Kind::boolean ? booleans : field.type->enumerators) {
    if (set.contains(value)) {
      choices.push_back(literal(name));
    }
  }
  return any_of(choices);
}

/// Found in every text that contains `text` in some letter case.
inline std::string in_any_case(std::string_view text) {
  // The server tries the pattern at every byte, and each letter deepens its stack.
  constexpr std::size_t most_letters = 16;
  static const auto other_cases = [] {
    constexpr wchar_t past_last_letter = 0x20000;
    std::wstring all(past_last_letter, 0);
    std::iota(all.begin(), all.end(), 0);
    const std::wstring all_folded = fold_case(all);
    std::map<wchar_t, std::wstring> others;
    for (const wchar_t letter : all) {
      if (const wchar_t target = all_folded[static_cast<std::size_t>(letter)]; target != letter) {
        others[target] += letter;
      }
    }
    return others;
  }();
  std::string regex;
  for (const wchar_t letter : fold_case(code_points(text).substr(0, most_letters))) {
    if (letter >= stray_byte_base && letter <= stray_byte_base + 0xFF) {
      regex += literal(std::string(1, static_cast<char>(letter - stray_byte_base)));
      continue;
    }
    const auto others = other_cases.find(letter);
    Choices choices;
    for (const wchar_t form : letter + (others != other_cases.end() ? others->second : L"")) {
      choices.push_back(literal(to_utf8({&form, 1})));
    }
    regex += choices.size() == 1 ? choices[0] : any_of(choices);
  }
  return regex;
}

}  // namespace hbdao::engine::spellings
