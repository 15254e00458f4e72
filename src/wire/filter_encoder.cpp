#include "wire/filter_encoder.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace hbdao::wire {
namespace {

constexpr std::string_view java_package = "org.apache.hadoop.hbase.filter.";
constexpr int java_regex_dotall = 32;

pb::Filter named(std::string_view java_class, const google::protobuf::MessageLite& message) {
  pb::Filter filter;
  filter.mutable_name()->append(java_package).append(java_class);
  message.SerializeToString(filter.mutable_serialized_filter());
  return filter;
}

/// Java reads a pattern as UTF-8, and must see each of our bytes as one character.
std::string latin1_to_utf8(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x80U) {
      text += c;
    } else {
      text += {static_cast<char>(0xC0U | (byte >> 6U)), static_cast<char>(byte & 0xBFU)};
    }
  }
  return text;
}

pb::CompareType compare_type(Filter::Op op) {
  static_assert(static_cast<int>(Filter::Op::less) == pb::LESS &&
                static_cast<int>(Filter::Op::less_equal) == pb::LESS_OR_EQUAL &&
                static_cast<int>(Filter::Op::equal) == pb::EQUAL &&
                static_cast<int>(Filter::Op::not_equal) == pb::NOT_EQUAL &&
                static_cast<int>(Filter::Op::greater_equal) == pb::GREATER_OR_EQUAL &&
                static_cast<int>(Filter::Op::greater) == pb::GREATER);
  return static_cast<pb::CompareType>(op);
}

pb::Filter column_test(const Filter& filter) {
  pb::SingleColumnValueFilter test;
  test.set_column_family(filter.column.family);
  test.set_column_qualifier(filter.column.qualifier);
  test.set_compare_op(compare_type(filter.op));
  encode_comparator(filter.comparator, filter.operand, *test.mutable_comparator());
  test.set_filter_if_missing(!filter.passes_if_missing);
  test.set_latest_version_only(true);
  return named("SingleColumnValueFilter", test);
}

/// Keeps a row's first cell, so that the row is seen, and the cells with a wanted qualifier.
pb::Filter projection(const Scan& scan, std::span<const ColumnName> columns) {
  pb::Filter first_cell = named("FirstKeyOnlyFilter", pb::FirstKeyOnlyFilter());
  // Alone it jumps to the next row, which would hide cells from the row's test.
  if (columns.empty() && scan.filter == nullptr) {
    return first_cell;
  }
  pb::FilterList list;
  list.set_operator_(pb::FilterList::MUST_PASS_ONE);
  *list.add_filters() = std::move(first_cell);
  *list.add_filters() = encode_qualifier_filter(columns);
  return named("FilterList", list);
}

}  // namespace

void encode_comparator(Filter::Comparator comparator, std::string_view operand,
                       pb::Comparator& out) {
  std::string& name = out.mutable_name()->assign(java_package);
  if (comparator == Filter::Comparator::regex) {
    pb::RegexStringComparator regex;
    regex.set_pattern(latin1_to_utf8(operand));
    regex.set_pattern_flags(java_regex_dotall);
    regex.set_charset("ISO-8859-1");
    name += "RegexStringComparator";
    regex.SerializeToString(out.mutable_serialized_comparator());
    return;
  }
  pb::BinaryComparator binary;
  binary.mutable_comparable()->mutable_value()->assign(operand);
  name += "BinaryComparator";
  binary.SerializeToString(out.mutable_serialized_comparator());
}

/// One regex costs the server about as much for any number of columns; a filter each adds up.
pb::Filter encode_qualifier_filter(std::span<const ColumnName> columns) {
  std::string pattern = "\\A(?:";
  for (const ColumnName& column : columns) {
    for (const char c : column.qualifier) {
      const bool is_mark = std::string_view(R"(\^$.|?*+()[]{})").find(c) != std::string_view::npos;
      pattern.append(is_mark ? "\\" : "").append(1, c);
    }
    pattern.append(&column == &columns.back() ? "" : "|");
  }
  pattern.append(")\\z");

  pb::QualifierFilter test;
  pb::CompareFilter& compare = *test.mutable_compare_filter();
  compare.set_compare_op(pb::EQUAL);
  encode_comparator(Filter::Comparator::regex, pattern, *compare.mutable_comparator());
  return named("QualifierFilter", test);
}

pb::Filter encode_filter(const Filter& filter) {
  if (filter.kind == Filter::Kind::column) {
    return column_test(filter);
  }
  const bool any = filter.kind == Filter::Kind::any_of;
  if (any && filter.children.empty()) {
    // HBase's empty OR passes everything. Demand instead a column that no row can have.
    return column_test({.kind = Filter::Kind::column});
  }
  pb::FilterList list;
  list.set_operator_(any ? pb::FilterList::MUST_PASS_ONE : pb::FilterList::MUST_PASS_ALL);
  for (const Filter& child : filter.children) {
    *list.add_filters() = encode_filter(child);
  }
  return named("FilterList", list);
}

pb::Filter encode_guard(const Guard& guard) {
  const auto name_of = [](const Guard& test) {
    return ColumnName{std::string(test.family), std::string(test.qualifier)};
  };
  pb::FilterList all;
  all.set_operator_(pb::FilterList::MUST_PASS_ALL);
  const auto add_test = [&](const Guard& test) {
    *all.add_filters() = column_test(
        {.column = name_of(test), .operand = test.value, .passes_if_missing = test.value.empty()});
  };
  add_test(guard);
  std::ranges::for_each(guard.also, add_test);
  // The server stamps puts no earlier than the first cell that passes. Let that be the guard's own.
  if (!guard.value.empty()) {
    const ColumnName own = name_of(guard);
    *all.add_filters() = encode_qualifier_filter({&own, 1});
  }
  return named("FilterList", all);
}

pb::Filter needing_every_family(const pb::Filter& filter) {
  pb::FilterList both;
  both.set_operator_(pb::FilterList::MUST_PASS_ALL);
  *both.add_filters() = filter;
  // An empty list passes every row, and a server must load all families for it.
  *both.add_filters() = encode_filter({.kind = Filter::Kind::all_of});
  return named("FilterList", both);
}

std::optional<pb::Filter> encode_scan_filter(const Scan& scan) {
  if (!scan.columns) {
    return scan.filter != nullptr ? std::optional(encode_filter(*scan.filter)) : std::nullopt;
  }
  if (scan.filter == nullptr) {
    return projection(scan, *scan.columns);
  }
  // The row's test goes first, so that it sees the cells that the projection drops.
  pb::FilterList both;
  both.set_operator_(pb::FilterList::MUST_PASS_ALL);
  *both.add_filters() = encode_filter(*scan.filter);
  *both.add_filters() = projection(scan, *scan.columns);
  return named("FilterList", both);
}

}  // namespace hbdao::wire
