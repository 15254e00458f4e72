// The commands that look at tables and cells, with no entity.
#include <hbdao/engine/schema/part.hpp>
#include <hbdao/mapping/codec.hpp>

#include <algorithm>
#include <chrono>

#include "cli/commands.hpp"
#include "cli/row_writer.hpp"
#include "cli/session.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

/// Prints a line for each cell that `--columns` lets through.
class CellWriter {
 public:
  explicit CellWriter(const Arguments& arguments)
      : writer_({{"row", Shape::text, true},
                 {"column", Shape::text, true},
                 {"timestamp", Shape::time},
                 {"value", Shape::text, true}},
                arguments.format) {
    if (arguments.where || !arguments.order.empty() || arguments.explain || arguments.index) {
      fail(Exit::usage, "--where, --order, --index and --explain need an entity, and {} is none",
           quote(arguments.subject));
    }
    for (const std::string& column : arguments.columns) {
      const std::string& name = wanted_.emplace_back(unescape(column));
      families.push_back(name.substr(0, name.find(':')));
    }
    std::ranges::sort(families);
    families.erase(std::unique(families.begin(), families.end()), families.end());
  }

  /// False if the row has no such cell.
  bool write(const Row& row) {
    using Time = std::chrono::sys_time<std::chrono::milliseconds>;
    bool shown = false;
    for (const Cell& cell : row.cells) {
      const std::string column = std::string(cell.family).append(":").append(cell.qualifier);
      const auto names_it = [&](const std::string& name) {
        return name == column || name == cell.family;
      };
      if (wanted_.empty() || std::ranges::any_of(wanted_, names_it)) {
        writer_.add_row({printable(row.key), printable(column),
                         Codec<Time>::encode(Time(Time::duration(cell.timestamp))),
                         printable(cell.value)});
        shown = true;
      }
    }
    return shown;
  }

  void finish() { writer_.finish(); }

  std::vector<std::string> families;

 private:
  RowWriter writer_;
  std::vector<std::string> wanted_;
};

std::string spelled(const Attributes& attributes) {
  std::string text;
  for (const auto& [name, value] : attributes) {
    text += fmt::format("  {} = {}\n", printable(name), printable(value));
  }
  return text;
}

}  // namespace

Exit list_tables(Session& session) {
  const std::string prefix = session.table_prefix();
  for (const std::string& table : session.call(&Store::tables).value()) {
    if (table.starts_with(prefix)) {
      print(printable(table) + '\n');
    }
  }
  return Exit::ok;
}

Exit describe_table(Session& session) {
  const std::string name = session.table_name();
  const TableSpec table = session.call(&Store::describe, name).value();
  const std::size_t regions = session.call(&Store::split_points, name).value().size() + 1;
  print(fmt::format("table {}, in {}\n{}", name, counted(regions, "region"),
                    spelled(table.attributes)));
  for (const FamilySpec& family : table.families) {
    print(fmt::format("family {}\n  VERSIONS = {}\n  TTL = {}\n{}", printable(family.name),
                      family.versions,
                      family.ttl.count() == 0 ? "FOREVER" : std::to_string(family.ttl.count()),
                      spelled(family.attributes)));
  }
  return Exit::ok;
}

Exit get_cells(Session& session) {
  const Arguments& arguments = session.arguments;
  CellWriter writer(arguments);
  if (arguments.values.size() != 1) {
    fail(Exit::usage, "{} is no entity, so give one row key, with \\xNN for any byte",
         quote(arguments.subject));
  }
  const std::string table = session.table_name();
  const std::string key = unescape(arguments.values[0]);
  RowOp get{table, key, Get{writer.families, arguments.versions}};
  session.execute({&get, 1});
  if (!writer.write(get.found)) {
    fail(Exit::not_found, "{} has no such cells in the row {}", table, quote(key));
  }
  writer.finish();
  return Exit::ok;
}

Exit scan_cells(Session& session) {
  const Arguments& arguments = session.arguments;
  CellWriter writer(arguments);
  const std::string table = session.table_name();
  const std::string prefix = unescape(arguments.key_prefix);
  Scan scan{table,
            {std::max(unescape(arguments.start), prefix), unescape(arguments.stop)},
            arguments.reverse ? Direction::backward : Direction::forward,
            writer.families};
  if (const std::string after = engine::after_prefix(prefix);
      !after.empty() && (scan.range.end.empty() || after < scan.range.end)) {
    scan.range.end = after;
  }
  const std::size_t limit = arguments.limit.value_or(SIZE_MAX);
  scan.max_rows = std::clamp<std::size_t>(limit, 1, scan.max_rows);
  scan.versions = arguments.versions;
  Progress progress("Reading");
  std::size_t rows = 0;
  session.scan(scan, [&](const Row& row) {
    rows += rows < limit && writer.write(row) ? 1 : 0;
    progress.set_rows(rows);
    return rows < limit;
  });
  writer.finish();
  return Exit::ok;
}

}  // namespace hbdao::command_line
