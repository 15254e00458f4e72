#pragma once

#include <hbdao/core/bytes.hpp>

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao {

enum class Risk {
  safe,          ///< Loses nothing. `ensure` does its part of it.
  destructive,   ///< Can lose data, or change what it means. `apply` needs consent.
  incompatible,  ///< Cannot be done to this table. The explanation says what to do instead.
};

/// One difference between an entity and its tables or catalog row.
struct SchemaStep {
  Risk risk = Risk::safe;
  std::string table{};
  std::string subject{};  ///< Such as `KEY`, `COLUMN.baseinfo:AGE` or `baseinfo:VERSIONS`.
  std::string stored{};   ///< Empty if there is none.
  std::string wanted{};
  std::string explanation{};

  bool operator==(const SchemaStep&) const = default;

  /// One line.
  [[nodiscard, gnu::cold]] std::string text() const {
    const auto shown = [](const std::string& value) { return value.empty() ? "none" : value; };
    return (risk == Risk::safe          ? "safe: "
            : risk == Risk::destructive ? "destructive: "
                                        : "incompatible: ") +
           table + " " + subject_in_words() + ": " + shown(stored) + " -> " + shown(wanted) + "; " +
           explanation;
  }

 private:
  [[nodiscard, gnu::cold]] std::string subject_in_words() const {
    using Phrase = std::pair<std::string_view, std::string_view>;
    for (const auto& [start, words] :
         std::initializer_list<Phrase>{{"COLUMN.", "column "},
                                       {"TYPE.", "type of "},
                                       {"DEFAULT.", "default of "},
                                       {"PROPERTIES.", "JSON properties of "},
                                       {"HISTORY.", "history of "},
                                       {"RENAMED.", "rename of "},
                                       {"INDEX.", "index "},
                                       {"STATE.", "state of index "}}) {
      if (subject.starts_with(start)) {
        return std::string(words).append(escape(subject.substr(start.size())));
      }
    }
    return escape(subject);
  }
};

struct SchemaPlan {
  std::vector<SchemaStep> steps{};

  [[nodiscard]] bool has(Risk risk) const {
    for (const SchemaStep& step : steps) {
      if (step.risk == risk) {
        return true;
      }
    }
    return false;
  }

  /// A line for each step.
  [[nodiscard, gnu::cold]] std::string text() const {
    std::string lines;
    for (const SchemaStep& step : steps) {
      lines += step.text() + '\n';
    }
    return lines;
  }
};

/// Lets `apply` take the destructive steps of one plan, and no others.
struct Consent {
  SchemaPlan plan;
};

[[nodiscard]] inline Consent consent_to(SchemaPlan plan) { return {std::move(plan)}; }

}  // namespace hbdao
