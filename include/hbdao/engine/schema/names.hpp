#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/model/options.hpp>
#include <hbdao/store/table_rules.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace hbdao::engine {

inline constexpr std::string_view default_family = "baseinfo";
inline constexpr std::string_view marker_qualifier = "_";

/// A table's folder takes its name, and file systems stop at 255 bytes.
inline constexpr std::size_t max_name_bytes = 200;

using hbdao::detail::upper_case;

/// What a table may be called, but with only `extra` for punctuation.
inline bool is_plain_name(std::string_view name, std::string_view extra) {
  const auto excluded = [extra](char c) {
    return (c == '.' || c == '-' || c == ':') && extra.find(c) == std::string_view::npos;
  };
  return name.size() <= max_name_bytes && check_table_name(name) &&
         std::ranges::none_of(name, excluded);
}

inline bool is_family_name(std::string_view name) {
  return check_family_name("", name) && name != "recovered.edits";
}

/// Gives tables their database's prefix and namespace.
class TableNames {
 public:
  static Result<TableNames> create(const Options& options) {
    if (!options.prefix.empty() && !is_plain_name(options.prefix, ".-")) {
      return Error(Errc::invalid_argument, "table prefix is not allowed")
          .with("prefix", options.prefix)
          .with_hint("use ASCII letters, digits and _, with . and - after the first");
    }
    const std::string& space = options.namespace_name;
    if (!space.empty() && (!is_plain_name(space, "") || space == "hbase")) {
      return Error(Errc::invalid_argument, "namespace is not allowed")
          .with("namespace", space)
          .with_hint("use ASCII letters, digits and _, and not HBase's own namespace");
    }
    TableNames names;
    names.prefix_ = options.prefix;
    names.namespace_ = space.empty() || space == "default" ? "" : space + ":";
    return names;
  }

  [[nodiscard]] bool allows(std::string_view name) const {
    return is_plain_name(name, ".-") && prefix_.size() + name.size() <= max_name_bytes;
  }

  [[nodiscard]] std::string full(std::string_view name) const {
    return (namespace_ + prefix_).append(name);
  }

 private:
  std::string prefix_;
  std::string namespace_;
};

}  // namespace hbdao::engine
