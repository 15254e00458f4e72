#pragma once

#include <hbdao/core/bytes.hpp>

#include <concepts>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao {

/// Why a call failed. A failed write was not applied, unless the code is `outcome_unknown`.
enum class Errc {
  none,               ///< What `error()` gives for a result that holds a value.
  invalid_argument,   ///< A key, value, name or size is not allowed.
  invalid_url,        ///< The database URL is malformed, or its store is not built in.
  invalid_schema,     ///< An entity's annotations contradict each other.
  not_found,          ///< A call that changes a row found none.
  already_exists,     ///< `insert` found the key taken.
  conflict,           ///< The version is stale, or others changed the row until the deadline.
  duplicate_value,    ///< Another row holds a unique value.
  serial_exhausted,   ///< The day has no serial number left.
  bad_cell,           ///< A stored cell or row key does not parse as its member's type.
  bad_token,          ///< A page token is damaged, or another query's.
  table_missing,      ///< The table, its namespace, or an index or counter of it is not there.
  table_exists,       ///< A store was asked to create a table that it has.
  family_missing,     ///< The table has no such column family.
  not_adopted,        ///< The table exists, but hbdao neither created nor adopted it.
  schema_mismatch,    ///< The entity disagrees with what the catalog says is stored.
  schema_outdated,    ///< The table has an index, version or migration that this build lacks.
  index_not_ready,    ///< The index does not cover every row.
  unavailable,        ///< A server could not be reached, or a table is disabled.
  deadline_exceeded,  ///< The deadline passed.
  cancelled,          ///< The caller asked to stop, or the database was closed.
  outcome_unknown,    ///< A write was sent and may or may not take effect, even later.
  denied,             ///< The server or file system refused access, or the store is read-only.
  locked,             ///< Another writer has the folder open.
  corrupt,            ///< Stored or received bytes are malformed.
  unsupported,        ///< The data has a newer format, or the server lacks a needed feature.
  store_failure,      ///< Any other failure of the server or the disk.
  needs_consent,      ///< A change of schema can lose data, and nobody has agreed to it.
  migrating,          ///< The table is still being filled from another.
  history_lost,       ///< A read of the past needs a version that its family no longer keeps.
};

/// A stable code, a fixed summary, keyed context and any known remedy. Never holds a cell value.
/// Copies are cheap and independent.
class Error {
 public:
  Error() : Error(Errc::none, "no error") {}

  [[gnu::cold]] Error(Errc code, std::string_view summary)
      : details_(std::make_shared<Details>(Details{code, std::string(summary), {}, {}, {}})) {}

  /// Adds `key=value` to the context. `value` may be binary.
  [[nodiscard, gnu::cold]] Error with(std::string_view key, std::string_view value) const {
    Error copy = clone();
    copy.details_->context.emplace_back(key, value);
    return copy;
  }

  [[nodiscard]] Error with(std::string_view key, std::integral auto value) const {
    return with(key, std::to_string(value));
  }

  [[nodiscard, gnu::cold]] Error with_hint(std::string_view hint) const {
    Error copy = clone();
    copy.details_->hint = hint;
    return copy;
  }

  /// Attaches the words of a server, library or the operating system.
  [[nodiscard, gnu::cold]] Error with_cause(std::string_view cause) const {
    Error copy = clone();
    copy.details_->cause = cause;
    return copy;
  }

  /// Drops `key` from the context, and its value from the cause.
  [[nodiscard, gnu::cold]] Error without(std::string_view key) const {
    Error copy = clone();
    const std::string shown = escape(context(key));
    std::string& text = copy.details_->cause;
    for (auto at = text.find(shown); !shown.empty() && at != std::string::npos;
         at = text.find(shown, at + 1)) {
      text.replace(at, shown.size(), "*");
    }
    std::erase_if(copy.details_->context, [key](const auto& entry) { return entry.first == key; });
    return copy;
  }

  /// The same context, cause and hint under another code.
  [[nodiscard, gnu::cold]] Error as(Errc code, std::string_view summary) const {
    Error copy = clone();
    copy.details_->code = code;
    copy.details_->summary = summary;
    return copy;
  }

  [[nodiscard]] Errc code() const { return details_->code; }
  [[nodiscard]] const std::string& summary() const { return details_->summary; }
  [[nodiscard]] const std::string& hint() const { return details_->hint; }
  [[nodiscard]] const std::string& cause() const { return details_->cause; }

  /// The context value under `key`, unescaped; empty if there is none.
  [[nodiscard]] std::string_view context(std::string_view key) const {
    for (const auto& [name, value] : details_->context) {
      if (name == key) {
        return value;
      }
    }
    return {};
  }

  /// Everything, for people: `summary: key=value ...`, then lines for the cause and the hint.
  [[nodiscard, gnu::cold]] std::string message() const {
    std::string text = summary();
    std::string_view separator = ": ";
    for (const auto& [key, value] : details_->context) {
      const std::string shown = escape(std::string_view(value).substr(0, longest_shown_value));
      const bool bare = !shown.empty() && shown.find_first_of(" \\") == std::string::npos;
      const std::string_view quote = bare ? "" : "\"";
      text.append(separator).append(key).append("=").append(quote).append(shown).append(quote);
      text.append(value.size() > longest_shown_value ? "..." : "");
      separator = " ";
    }
    if (!cause().empty()) {
      text.append("\ncause: ").append(cause());
    }
    if (!hint().empty()) {
      text.append("\nhint: ").append(hint());
    }
    return text;
  }

 private:
  static constexpr std::size_t longest_shown_value = 300;

  struct Details {
    Errc code;
    std::string summary;
    std::vector<std::pair<std::string, std::string>> context;
    std::string cause;
    std::string hint;
  };

  [[nodiscard, gnu::cold]] Error clone() const {
    Error copy = *this;
    copy.details_ = std::make_shared<Details>(*details_);
    return copy;
  }

  std::shared_ptr<Details> details_;
};

/// What `Result::value()` throws when there is no value.
class Exception : public std::runtime_error {
 public:
  explicit Exception(Error error) : std::runtime_error(error.message()), error_(std::move(error)) {}

  [[nodiscard]] const Error& error() const { return error_; }

 private:
  Error error_;
};

}  // namespace hbdao
