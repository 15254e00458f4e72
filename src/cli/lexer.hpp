#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "cli/failure.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {

struct Token {
  enum class Type { end, symbol, word, text };
  Type type = Type::end;
  std::string value{};
  std::size_t at = 0;
};

/// Cuts symbols, quoted text, and the bare words that are names, numbers and dates.
class Lexer {
 public:
  Lexer(std::string_view option, std::string_view text) : option_(option), text_(text) {
    advance();
  }

  [[nodiscard]] const Token& peek() const { return next_; }

  Token take() {
    Token token = std::move(next_);
    advance();
    return token;
  }

  /// Takes this symbol or keyword, if it is next.
  bool skip(std::string_view wanted) {
    const bool found = next_.type != Token::Type::text && next_.value.size() == wanted.size() &&
                       lower_case(next_.value) == wanted;
    if (found) {
      advance();
    }
    return found;
  }

  void expect(std::string_view wanted) {
    if (!skip(wanted)) {
      refuse(next_, fmt::format("expected {}", wanted.empty() ? "the end" : wanted));
    }
  }

  [[noreturn]] void refuse(const Token& token, std::string_view why) const {
    const std::string_view rest = text_.substr(token.at);
    fail(Exit::usage, "{}, column {}, at {}: {}", option_, token.at + 1,
         rest.empty() ? "the end" : quote(rest), why);
  }

 private:
  void advance() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    next_ = {.at = at_};
    const std::string_view rest = text_.substr(at_);
    if (rest.empty()) {
      return;
    }
    if (rest[0] == '"' || rest[0] == '\'') {
      return read_text(rest[0]);
    }
    std::size_t size = std::min(rest.find_first_of(" \t\r\n\"'()[]{},=!<>&|"), rest.size());
    next_.type = size == 0 ? Token::Type::symbol : Token::Type::word;
    if (size == 0) {
      constexpr std::array<std::string_view, 6> pairs{"==", "!=", "<=", ">=", "&&", "||"};
      size = std::ranges::find(pairs, rest.substr(0, 2)) == pairs.end() ? 1 : 2;
    }
    next_.value = rest.substr(0, size);
    for (const std::string_view curly : {"“", "”", "„", "‘", "’"}) {
      if (rest.starts_with(curly)) {
        refuse(next_, "use straight quotation marks");
      }
    }
    at_ += size;
  }

  void read_text(char closer) {
    next_.type = Token::Type::text;
    for (++at_; at_ < text_.size() && text_[at_] != closer; ++at_) {
      constexpr std::string_view letters = "nrt\\\"'";
      const std::string_view ahead = text_.substr(at_, 4);
      const bool escapes = ahead.size() > 1 && ahead[0] == '\\';
      if (const std::size_t letter = escapes ? letters.find(ahead[1]) : std::string_view::npos;
          letter != std::string_view::npos) {
        next_.value += "\n\r\t\\\"'"[letter];
        ++at_;
      } else if (escapes && unescape(ahead).size() == 1) {
        next_.value += unescape(ahead);
        at_ += 3;
      } else if (escapes &&
                 (ahead[1] == '0' || (ahead.size() == 4 && is_digits(ahead.substr(1))))) {
        refuse(next_, "write a byte as \\xNN, not in octal");
      } else {
        next_.value += ahead[0];  // So a regular expression's \d needs one backslash.
      }
    }
    if (at_++ == text_.size()) {
      refuse(next_, "the quotation mark is never closed");
    }
  }

  std::string_view option_;
  std::string_view text_;
  std::size_t at_ = 0;
  Token next_;
};

}  // namespace hbdao::command_line
