#include <hbdao/engine/schema/names.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "cli/commands.hpp"
#include "cli/guess.hpp"
#include "cli/session.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

/// A family with more qualifiers than this holds data in them.
constexpr std::size_t most_columns = 250;

/// C++'s keywords, and macros in lower case that any program may meet.
constexpr std::string_view reserved =
    " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char16_t "
    "char32_t char8_t class co_await co_return co_yield compl concept const const_cast consteval "
    "constexpr constinit continue decltype default delete do double dynamic_cast else enum errno "
    "explicit export extern false float for friend goto hbdao if inline int linux long mutable "
    "namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires return short signed sizeof static static_assert static_cast std "
    "stderr stdin stdout struct switch template this thread_local throw true try typedef typeid "
    "typename typeof union unix unsigned using virtual void volatile wchar_t while xor xor_eq ";

/// In snake case.
std::string words_of(std::string_view name) {
  std::string words;
  for (std::size_t i = 0; i < std::min<std::size_t>(name.size(), 60); ++i) {
    const char c = name[i];
    const bool hump = i > 0 && c >= 'A' && c <= 'Z' && name[i - 1] >= 'a' && name[i - 1] <= 'z';
    const bool plain = is_letter(c) || is_digit(c);
    words += (hump || !plain) && !words.empty() && !words.ends_with('_') ? "_" : "";
    words += plain ? lower_case({&c, 1}) : "";
  }
  return words.substr(0, words.find_last_not_of('_') + 1);
}

std::string struct_name(std::string_view table) {
  std::string name;
  bool starts_word = true;
  for (const char c : words_of(table.substr(table.starts_with("T_") ? 2 : 0))) {
    name += c == '_' ? "" : starts_word ? engine::upper_case({&c, 1}) : std::string(1, c);
    starts_word = c == '_';
  }
  return name.size() < 2 || is_digit(name[0]) ? "Row" + name : name;
}

struct FamilySample {
  std::map<std::string, TypeGuess, std::less<>> columns;
  TypeGuess values;
  TypeGuess qualifiers;
  bool overflowed = false;

  /// Whether qualifiers are data: very many, not names, or each in few rows.
  [[nodiscard]] bool is_map(std::size_t rows) const {
    const auto is_name = [](const auto& column) {
      const std::string& name = column.first;
      return !name.empty() && !is_digit(name[0]) && printable(name) == name;
    };
    const auto names = static_cast<std::size_t>(std::ranges::count_if(columns, is_name));
    const bool sparse = columns.size() > 20 && 10 * values.cells() < rows * columns.size();
    return overflowed || sparse || 2 * names < columns.size() || columns.contains("");
  }
};

struct Sample {
  std::map<std::string, FamilySample, std::less<>> families;
  TypeGuess keys;
  std::string first_key;
  bool is_whole = true;
  bool has_markers = false;

  void see(const Row& row) {
    first_key = keys.cells() == 0 ? row.key : first_key;
    keys.see(row.key);
    for (const Cell& cell : row.cells) {
      if (cell.qualifier == engine::marker_qualifier) {
        has_markers = true;
        continue;
      }
      FamilySample& family = families[std::string(cell.family)];
      family.values.see(cell.value);
      family.qualifiers.see(cell.qualifier);
      if (family.columns.size() < most_columns || family.columns.contains(cell.qualifier)) {
        family.columns[std::string(cell.qualifier)].see(cell.value);
      } else {
        family.overflowed = true;
      }
    }
  }
};

/// Each region gives its share of the rows, and takes over what earlier ones left unused.
Sample take_sample(Session& session, const std::string& table) {
  std::vector<std::string> starts = session.call(&Store::split_points, table).value();
  starts.insert(starts.begin(), "");
  const std::size_t wanted = session.arguments.rows == 0 ? SIZE_MAX : session.arguments.rows;
  Sample sample;
  Progress progress("Sampling");
  for (std::size_t i = 0; i < starts.size(); ++i) {
    std::size_t share = std::max<std::size_t>(
        1, (wanted - std::min(wanted, sample.keys.cells())) / (starts.size() - i));
    Scan scan{table, {starts[i], i + 1 < starts.size() ? starts[i + 1] : ""}};
    scan.max_rows = std::min(scan.max_rows - 1, share) + 1;
    session.scan(scan, [&](const Row& row) {
      if (share-- == 0) {
        return sample.is_whole = false;
      }
      sample.see(row);
      progress.set_rows(sample.keys.cells());
      return true;
    });
  }
  return sample;
}

/// The members of a struct, and their annotations.
class StructText {
 public:
  std::string add(const std::string& type, std::string_view wish, std::string_view remark) {
    std::string stem = words_of(wish);
    const bool refused = stem.empty() || is_digit(stem[0]) || stem.starts_with("hbdao") ||
                         reserved.find(" " + stem + " ") != std::string_view::npos;
    stem = !refused ? stem : stem.empty() ? "column" : "the_" + stem;
    std::string name = stem;
    for (int number = 2; !names_.insert(name).second; ++number) {
      name = fmt::format("{}_{}", stem, number);
    }
    members += fmt::format("  {} {}{{}};  // {}\n", type, name, remark);
    return name;
  }

  void annotate(const std::string& member, std::vector<std::string> words) {
    std::erase(words, "");
    if (!words.empty()) {
      annotations.push_back(fmt::format("field(c.{}, {})", member, joined(words)));
    }
  }

  std::string members;
  std::vector<std::string> annotations;

 private:
  std::set<std::string> names_;
};

void add_map(StructText& text, const std::string& name, const FamilySample& family) {
  const TypeGuess::Verdict values = family.values.verdict();
  const bool reads_all = !family.values.saw_empty() || values.type == "hbdao::Blob";
  const std::string member = text.add(
      fmt::format("std::map<std::string, {}>", reads_all ? values.type : "std::string"), name,
      fmt::format("guess: qualifiers are data ({}), and values {}",
                  family.qualifiers.verdict().remark, values.remark));
  text.annotate(member,
                {"whole_family(" + cpp_literal(name) + ")", reads_all ? values.encoding : ""});
}

void add_columns(StructText& text, const std::string& name, const FamilySample& family,
                 bool is_main, std::size_t rows) {
  for (const auto& [qualifier, guess] : family.columns) {
    const TypeGuess::Verdict verdict = guess.verdict();
    const bool everywhere =
        guess.cells() == rows && (!guess.saw_empty() || verdict.type == "std::string");
    const std::string member = text.add(
        everywhere ? verdict.type : "std::optional<" + verdict.type + ">", qualifier,
        "guess: " + verdict.remark +
            (guess.cells() == rows ? "" : fmt::format("; in {}", counted(guess.cells(), "row"))));
    text.annotate(
        member,
        {engine::upper_case(member) == qualifier ? "" : "column(" + cpp_literal(qualifier) + ")",
         is_main ? "" : "family(" + cpp_literal(name) + ")", verdict.encoding});
  }
}

}  // namespace

Exit reflect(Session& session) {
  const std::string table = session.table_name();
  const TableSpec spec = session.call(&Store::describe, table).value();
  const Sample sample = take_sample(session, table);
  const std::size_t rows = sample.keys.cells();
  if (rows == 0) {
    fail(Exit::not_found, "{} has no rows to learn from", table);
  }
  const std::size_t skipped =
      table.starts_with(session.table_prefix()) ? session.table_prefix().size() : 0;
  const std::size_t colon = table.find(':');
  const std::string name = table.substr(std::max(skipped, colon + 1));
  const std::string type =
      session.arguments.name.empty() ? struct_name(name) : session.arguments.name;

  const auto has_columns = [&](const FamilySpec& family) {
    const auto found = sample.families.find(family.name);
    return found != sample.families.end() && !found->second.is_map(rows);
  };
  const auto found = std::ranges::find_if(spec.families, has_columns);
  const std::string& main = (found != spec.families.end() ? *found : spec.families.front()).name;

  StructText text;
  const TypeGuess::Verdict key = sample.keys.verdict();
  const bool is_number = key.type.starts_with("std::int") && !key.encoding.empty();
  const std::string member = text.add(
      is_number ? key.type : "std::string", "row_key",
      is_number ? "guess: " + key.remark.substr(0, key.remark.find(';'))
                : "the whole key, such as " + quote(sample.first_key) + "; key(...) can split it");
  text.annotations = {"foreign()", "table(" + cpp_literal(name) + ")",
                      "family(" + cpp_literal(main) + ")",
                      is_number ? "key(big_endian(c." + member + "))" : "key(c." + member + ")"};
  for (const auto& [family_name, family] : sample.families) {
    family.is_map(rows) ? add_map(text, family_name, family)
                        : add_columns(text, family_name, family, family_name == main, rows);
  }

  print(fmt::format(
      "// From {} of {}. Check each guess before you write through it.\n",
      sample.is_whole ? "all " + counted(rows, "row") : "a sample of " + counted(rows, "row"),
      table));
  if (colon != std::string::npos) {
    print(fmt::format("// Open the database with ?namespace={}\n", table.substr(0, colon)));
  }
  if (sample.has_markers) {
    print("// Rows have hbdao's own cell `_`: write only through the table's real entity.\n");
  }
  const auto uses = [&text](std::string_view word) { return text.members.contains(word); };
  print(
      fmt::format("#pragma once\n\n{}#include <hbdao/entity.hpp>\n{}\nstruct {} {{\n{}\n"
                  "  HBDAO_ENTITY({});\n}};\n",
                  uses("hbdao::Decimal") ? "#include <hbdao/decimal.hpp>\n" : "",
                  uses("std::map") ? "\n#include <map>\n" : "", type, text.members,
                  joined(text.annotations, ",\n               ")));
  if (!sample.is_whole) {
    say("Other rows may not fit these types; --rows 0 reads them all.");
  }
  return Exit::ok;
}

}  // namespace hbdao::command_line
