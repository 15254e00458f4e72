#include "cli/where.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "cli/failure.hpp"
#include "cli/json_cell.hpp"
#include "cli/lexer.hpp"
#include "cli/spelling.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using model::Integer;
using model::Kind;
using model::Op;
using Condition = model::Predicate::Ptr;

/// Uses the type's own `==` and `<`. A type without `==` is compared by its text.
class OpaqueComparison final : public model::OpaqueTest {
 public:
  OpaqueComparison(const Attribute& attribute, Op op) : attribute_(attribute), op_(op) {}

  void add(OwnedEntity holder) { holders_.push_back(std::move(holder)); }

  [[nodiscard]] bool holds(const void* value) const override {
    return std::ranges::any_of(holders_, [&](const OwnedEntity& holder) {
      const void* operand = attribute_.field->access->read(holder.get());
      const Comparison& own = attribute_.comparison;
      if (op_ == Op::contains) {
        return has_element(text(value), text(operand));
      }
      if (op_ == Op::equal) {
        return own.equal != nullptr ? own.equal(value, operand) : text(value) == text(operand);
      }
      const bool swapped = op_ == Op::greater || op_ == Op::less_equal;
      const bool less = swapped ? own.less(operand, value) : own.less(value, operand);
      return less == (op_ == Op::less || op_ == Op::greater);
    });
  }

 private:
  [[nodiscard]] std::string text(const void* value) const {
    std::string spelled;
    const auto keep = [&spelled](std::string_view piece) { spelled = piece; };
    attribute_.type->canonical(value, keep);
    return spelled;
  }

  const Attribute& attribute_;
  Op op_;
  std::vector<OwnedEntity> holders_;
};

/// One test of a member, which gathers its operands.
class MemberTest {
 public:
  MemberTest(const Attribute& attribute, Op op)
      : attribute_(attribute), node_(model::make_predicate(op)) {
    node_->member = *attribute.member;
  }

  [[nodiscard]] model::Operands& operands() { return node_->operands; }

  /// Adds the value that the member has in `holder`.
  void add(OwnedEntity holder) {
    if (attribute_.field->kind() == Kind::opaque) {
      std::string text;
      attribute_.field->append_text(holder.get(), text);
      operands().add(text);
      opaque_ =
          opaque_ ? std::move(opaque_) : std::make_unique<OpaqueComparison>(attribute_, node_->op);
      opaque_->add(std::move(holder));
    } else if (const auto value = attribute_.field->scalar(holder.get());
               const auto* text = std::get_if<std::string_view>(&value)) {
      operands().add(*text);
    } else if (const auto* real = std::get_if<double>(&value)) {
      operands().add(*real);
    } else {
      operands().add(std::get<Integer>(value));
    }
  }

  Condition finish() {
    node_->opaque = std::move(opaque_);
    return node_;
  }

 private:
  const Attribute& attribute_;
  std::shared_ptr<model::Predicate> node_;
  std::unique_ptr<OpaqueComparison> opaque_;
};

/// Any 64-bit integer, whatever the member can hold: C++ compares them exactly too.
std::optional<Integer> integer_literal(std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0b") ? 2 : 10;
  text.remove_prefix(base == 10 ? 0 : 2);
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), size, base);
  if (error != std::errc{} || end != text.end() || (negative && size > std::uint64_t{1} << 63U)) {
    return std::nullopt;
  }
  return negative ? -Integer{size} : Integer{size};
}

const Attribute& member_named(const Entity& entity, const Lexer& lexer, const Token& token,
                              std::string_view name) {
  if (token.type != Token::Type::word) {
    lexer.refuse(token, "expected a member's name");
  }
  const Attribute* found = entity.find(name);
  found = found == nullptr && name.starts_with("c.") ? entity.find(name.substr(2)) : found;
  if (found == nullptr) {
    lexer.refuse(token, fmt::format("{} has no member {}; it has {}", entity.name(), quote(name),
                                    entity.member_names()));
  }
  return *found;
}

bool has_order(const Attribute& attribute) {
  return attribute.type != nullptr &&
         (attribute.field->kind() != Kind::opaque || attribute.comparison.less != nullptr);
}

bool is_list_of_scalars(const Attribute& attribute) {
  const bool has_shape = attribute.type != nullptr && attribute.type->variety != nullptr;
  const std::string shape = has_shape ? attribute.type->variety() : "";
  return shape == "[string]" || shape == "[number]" || shape == "[boolean]";
}

class Parser {
 public:
  Parser(const Entity& entity, std::string_view text) : entity_(entity), lexer_("--where", text) {}

  Condition parse() {
    Condition condition = any_of(0);
    if (lexer_.peek().type != Token::Type::end) {
      lexer_.refuse(lexer_.peek(), "expected && or ||; a value with a space needs quotation marks");
    }
    return condition;
  }

 private:
  struct Operator {
    std::string_view name;
    Op op;
    Op mirrored;
  };
  using Method = std::pair<std::string_view, Op>;
  static constexpr std::array<Operator, 7> comparisons{{
      {"==", Op::equal, Op::equal},
      {"=", Op::equal, Op::equal},
      {"!=", Op::negation, Op::negation},
      {"<", Op::less, Op::greater},
      {"<=", Op::less_equal, Op::greater_equal},
      {">", Op::greater, Op::less},
      {">=", Op::greater_equal, Op::less_equal},
  }};
  static constexpr std::array<Method, 6> methods{{
      {"starts_with", Op::starts_with},
      {"contains", Op::contains},
      {"icontains", Op::icontains},
      {"matches", Op::matches},
      {"any_bits", Op::any_bits},
      {"all_bits", Op::all_bits},
  }};

  Condition join(Op op, const Condition& left, const Condition& right) const {
    Condition both = model::combine(op, left, right);
    if (both->op == Op::too_large) {
      lexer_.refuse(lexer_.peek(),
                    fmt::format("a condition may have {} tests, {} levels deep; use in(...)",
                                grouped(model::max_condition_tests), model::max_condition_depth));
    }
    return both;
  }

  Condition any_of(std::size_t depth) {
    Condition condition = all_of(depth);
    while (lexer_.skip("||") || lexer_.skip("or")) {
      condition = join(Op::any_of, condition, all_of(depth));
    }
    return condition;
  }

  Condition all_of(std::size_t depth) {
    Condition condition = term(depth);
    while (lexer_.skip("&&") || lexer_.skip("and")) {
      condition = join(Op::all_of, condition, term(depth));
    }
    return condition;
  }

  Condition term(std::size_t depth) {
    if (depth > max_where_nesting) {
      lexer_.refuse(lexer_.peek(),
                    fmt::format("parentheses and ! may nest {} deep at most", max_where_nesting));
    }
    if (lexer_.skip("!") || lexer_.skip("not")) {
      return join(Op::negation, term(depth + 1), nullptr);
    }
    if (lexer_.skip("(")) {
      Condition inner = any_of(depth + 1);
      lexer_.expect(")");
      return inner;
    }
    const Token first = lexer_.take();
    if (first.type == Token::Type::word && lexer_.skip("(")) {
      return call(first);
    }
    const auto* found = std::ranges::find_if(
        comparisons, [this](const Operator& sign) { return lexer_.skip(sign.name); });
    if (found == comparisons.end()) {
      member(first, first.value);
      lexer_.refuse(lexer_.peek(),
                    "expected == != < <= > >=, or a test such as .in(1, 2) or .is_null()");
    }
    const Token second = lexer_.take();
    const bool mirrored = !is_member(first) && is_member(second);
    const Token& name = mirrored ? second : first;
    const Op op = mirrored ? found->mirrored : found->op;
    const Condition tested = test(member(name, name.value), op == Op::negation ? Op::equal : op,
                                  {mirrored ? first : second});
    return op == Op::negation ? join(op, tested, nullptr) : tested;
  }

  [[nodiscard]] bool is_member(const Token& token) const {
    return token.type == Token::Type::word && !token.value.starts_with('-') &&
           (token.value.starts_with("c.") || entity_.find(token.value) != nullptr);
  }

  const Attribute& member(const Token& token, std::string_view name) const {
    return member_named(entity_, lexer_, token, name);
  }

  /// `name` is such as `carrier.in`, and its opening parenthesis has been taken.
  Condition call(const Token& name) {
    const std::size_t dot = std::min(name.value.rfind('.'), name.value.size());
    const Attribute& attribute = member(name, name.value.substr(0, dot));
    const std::string method = name.value.substr(std::min(dot + 1, name.value.size()));
    const std::vector<Token> values = arguments();
    const auto require = [&](std::size_t count) {
      if (values.size() != count) {
        lexer_.refuse(name, fmt::format("{} takes {}", method, counted(count, "value")));
      }
    };
    if (method == "in") {
      return test(attribute, Op::equal, values);
    }
    if (method == "is_null") {
      require(0);
      return test(attribute, Op::equal, {{Token::Type::word, "null", name.at}});
    }
    if (method == "between") {
      require(2);
      const Condition low = test(attribute, Op::greater_equal, {values[0]});
      return join(Op::all_of, low, test(attribute, Op::less_equal, {values[1]}));
    }
    const auto* found = std::ranges::find(methods, method, &Method::first);
    if (found == methods.end()) {
      lexer_.refuse(name,
                    "the tests are is_null, in, between, starts_with, contains, icontains, "
                    "matches, any_bits and all_bits");
    }
    require(1);
    return test(attribute, found->second, values);
  }

  std::vector<Token> arguments() {
    std::vector<Token> values;
    const std::string_view closer = lexer_.skip("{") ? "}" : ")";
    while (!lexer_.skip(closer)) {
      if (!values.empty() && !lexer_.skip(",")) {
        lexer_.refuse(lexer_.peek(), fmt::format("expected , or {}", closer));
      }
      values.push_back(lexer_.take());
    }
    if (closer != ")") {
      lexer_.expect(")");
    }
    return values;
  }

  static bool suits(const Attribute& attribute, Op op) {
    if (attribute.type == nullptr) {
      return false;
    }
    const Kind kind = attribute.field->kind();
    if (op == Op::any_bits || op == Op::all_bits) {
      return kind == Kind::integer || kind == Kind::enumeration;
    }
    if (op == Op::contains && is_list_of_scalars(attribute)) {
      return true;
    }
    return op >= Op::starts_with ? kind == Kind::text : op == Op::equal || has_order(attribute);
  }

  Condition test(const Attribute& attribute, Op op, const std::vector<Token>& values) const {
    MemberTest tested(attribute, op);
    for (const Token& value : values) {
      const bool bare = value.type == Token::Type::word;
      if (!bare && value.type != Token::Type::text) {
        lexer_.refuse(value, "expected a value");
      }
      const bool null = bare && (lower_case(value.value) == "null" || value.value == "nullopt" ||
                                 value.value == "std::nullopt" || value.value == "nullptr");
      if (null && op == Op::equal && attribute.type != nullptr) {
        tested.operands().add_null();
      } else if (null || !suits(attribute, op) || attribute.field->marks_presence()) {
        lexer_.refuse(value, fmt::format("this test does not suit {}, which {}", attribute.name,
                                         null ? "is compared with null"
                                              : "holds " + attribute.expectation()));
      } else if (bare && attribute.shape != Shape::enumeration && is_letter(value.value[0]) &&
                 is_member(value)) {
        lexer_.refuse(value, "two members cannot be compared; put text in quotation marks");
      } else {
        add_value(tested, attribute, op == Op::contains ? as_member(attribute, value) : value);
      }
    }
    return tested.finish();
  }

  /// An element stands for the list that has only it.
  static Token as_member(const Attribute& attribute, Token value) {
    if (is_list_of_scalars(attribute)) {
      std::string list = "[";
      const bool is_bare = attribute.type->variety() == "[boolean]";
      append_json_value(list, is_bare ? Shape::boolean : Shape::text, value.value);
      value.value = list + "]";
    }
    return value;
  }

  void add_value(MemberTest& tested, const Attribute& attribute, const Token& value) const {
    std::string_view text = value.value;
    if (attribute.shape == Shape::integer || attribute.shape == Shape::enumeration) {
      const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
      if (value.type == Token::Type::word && is_digits(digits) && digits.size() > 1 &&
          digits[0] == '0') {
        lexer_.refuse(value, "C++ would read this as octal; leave out the leading zero");
      }
      if (const auto number = integer_literal(text)) {
        return tested.operands().add(*number);
      }
      text.remove_prefix(attribute.shape == Shape::enumeration ? text.rfind(':') + 1 : 0);
    }
    OwnedEntity holder = entity_.create();
    try {
      Spelling::typed().read(attribute, text, holder.get());
    } catch (const Failure& failure) {
      lexer_.refuse(value, fmt::format("for {}, {}", attribute.name, failure.what()));
    }
    tested.add(std::move(holder));
  }

  const Entity& entity_;
  Lexer lexer_;
};

}  // namespace

Condition parse_where(const Entity& entity, std::string_view text) {
  return Parser(entity, text).parse();
}

std::vector<model::OrderTerm> parse_order(const Entity& entity, std::string_view text) {
  std::vector<model::OrderTerm> order;
  Lexer lexer("--order", text);
  do {
    Token name = lexer.take();
    bool descending = name.value.starts_with('-');
    name.value.erase(0, descending ? 1 : 0);
    if (name.value == "desc" && lexer.skip("(")) {
      name = lexer.take();
      lexer.expect(")");
      descending = true;
    } else if (!lexer.skip("asc")) {
      descending = lexer.skip("desc") || descending;
    }
    const Attribute& attribute = member_named(entity, lexer, name, name.value);
    if (!has_order(attribute)) {
      lexer.refuse(name, fmt::format("{} has no order", attribute.name));
    }
    order.push_back({*attribute.member, descending, attribute.comparison.less});
  } while (lexer.skip(","));
  lexer.expect("");
  return order;
}

Condition same_key(const Entity& entity, const void* key) {
  Condition condition;
  for (const Attribute* attribute : entity.key()) {
    OwnedEntity holder = entity.create();
    entity.copy(key, holder.get());
    MemberTest tested(*attribute, Op::equal);
    tested.add(std::move(holder));
    condition = model::combine(Op::all_of, condition, tested.finish());
  }
  return condition;
}

}  // namespace hbdao::command_line
