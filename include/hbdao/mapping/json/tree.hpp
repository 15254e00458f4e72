#pragma once

#include <nlohmann/json.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::detail::json {

/// Arrays and objects within each other.
inline constexpr std::size_t max_depth = 200;

/// A parsed value. Unlike the library's own, it keeps a number's digits.
struct Node {
  enum class Kind { null, boolean, number, string, array, object };

  Kind kind = Kind::null;
  std::string text{};
  std::string key{};  ///< Its name in the object around it.
  std::vector<Node> children{};
};

/// Hears from the library's parser.
class TreeBuilder {
 public:
  static std::optional<Node> parse(std::string_view text) {
    TreeBuilder builder;
    // The parser would take a zero byte for the end.
    if (text.find('\0') != std::string_view::npos || !nlohmann::json::sax_parse(text, &builder)) {
      return std::nullopt;
    }
    return std::move(builder.open_[0].children[0]);
  }

  bool null() { return add(Node::Kind::null, "null"); }
  bool boolean(bool value) { return add(Node::Kind::boolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) {
    // Only "-0" comes here as zero.
    return add(Node::Kind::number, value == 0 ? "-0" : std::to_string(value));
  }
  bool number_unsigned(std::uint64_t value) {
    return add(Node::Kind::number, std::to_string(value));
  }
  bool number_float(double /*rounded*/, std::string digits) {
    // The parser has put the locale's decimal point there.
    if (const auto point = digits.find_first_not_of("+-0123456789eE"); point != digits.npos) {
      digits[point] = '.';
    }
    return add(Node::Kind::number, std::move(digits));
  }
  bool string(std::string& value) { return add(Node::Kind::string, std::move(value)); }
  bool start_array(std::size_t /*size*/) { return open(Node::Kind::array); }
  bool start_object(std::size_t /*size*/) { return open(Node::Kind::object); }
  bool end_array() { return close(); }
  bool end_object() { return close(); }

  bool key(std::string& name) {
    key_ = std::move(name);
    return true;
  }

  static bool binary(const auto& /*never in text*/) { return false; }
  static bool parse_error(const auto&... /*details*/) { return false; }

 private:
  bool add(Node::Kind kind, std::string text) {
    open_.back().children.push_back({kind, std::move(text), std::exchange(key_, {})});
    return true;
  }

  bool open(Node::Kind kind) {
    open_.push_back({kind, {}, std::exchange(key_, {})});
    return open_.size() <= max_depth + 1;
  }

  bool close() {
    open_[open_.size() - 2].children.push_back(std::move(open_.back()));
    open_.pop_back();
    return true;
  }

  std::vector<Node> open_ = std::vector<Node>(1);
  std::string key_;
};

/// The library's own form of it.
inline nlohmann::json to_document(const Node& node) {
  if (node.kind == Node::Kind::string) {
    return node.text;
  }
  if (node.kind < Node::Kind::array) {
    return nlohmann::json::parse(node.text);
  }
  const bool is_array = node.kind == Node::Kind::array;
  nlohmann::json document = is_array ? nlohmann::json::array() : nlohmann::json::object();
  for (const Node& child : node.children) {
    (is_array ? document.emplace_back() : document[child.key]) = to_document(child);
  }
  return document;
}

}  // namespace hbdao::detail::json
