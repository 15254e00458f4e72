#include "cli/json_cell.hpp"

#include <hbdao/decimal.hpp>
#include <hbdao/mapping/json/tree.hpp>

#include <algorithm>
#include <set>
#include <string>

#include "cli/failure.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using detail::json::Node;
using detail::json::TreeBuilder;

/// Without regard to their places, since a set puts its elements in its own order.
void add_names(const Node& node, std::set<std::string>& names) {
  for (const Node& child : node.children) {
    if (node.kind == Node::Kind::object && child.kind != Node::Kind::null) {
      names.insert(child.key);
    }
    add_names(child, names);
  }
}

std::set<std::string> names_in(const Node& root) {
  std::set<std::string> names;
  add_names(root, names);
  return names;
}

/// Decimals may be equal with more or fewer zeros.
bool is_same_scalar(const Node& a, const Node& b) {
  const auto number = a.kind == Node::Kind::number ? Codec<Decimal>::decode(a.text) : std::nullopt;
  return a.kind == b.kind &&
         (a.text == b.text || (number && number == Codec<Decimal>::decode(b.text)));
}

}  // namespace

void refuse_dropped_properties(std::string_view given, std::string_view kept) {
  const auto before = TreeBuilder::parse(given);
  const auto after = TreeBuilder::parse(kept);
  if (!before || !after) {
    return;
  }
  const std::set<std::string> known = names_in(*after);
  for (const std::string& name : names_in(*before)) {
    if (!known.contains(name)) {
      fail(Exit::bad_data, "the property {} is unknown, and would be lost", quote(name));
    }
  }
}

bool has_element(std::string_view array, std::string_view wanted) {
  const auto elements = TreeBuilder::parse(array);
  const auto one = TreeBuilder::parse(wanted);
  return elements && one && std::ranges::any_of(elements->children, [&one](const Node& element) {
           return is_same_scalar(element, one->children.at(0));
         });
}

}  // namespace hbdao::command_line
