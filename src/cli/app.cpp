// The grammar of the command line. No other file includes CLI11, which is slow to compile.
#include <hbdao/cli.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>
#include <utility>

#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using Command = Exit (*)(Session&);
using CLI::App;

bool means_entity(Session& session) {
  const Arguments& given = session.arguments;
  const bool entity = !given.raw && session.has_entity(given.subject);
  const bool has_raw_option = !given.start.empty() || !given.stop.empty() ||
                              !given.key_prefix.empty() || given.reverse || given.versions != 1;
  if (entity && has_raw_option) {
    fail(Exit::usage, "--start, --stop, --starts-with, --reverse and --versions need --raw");
  }
  return entity;
}

/// Runs a command on raw cells. A name that is no table's may be a slip for an entity's.
Exit on_cells(Session& session, Command command) try {
  return command(session);
} catch (const Exception& failure) {
  const std::string& name = session.arguments.subject;
  if (failure.error().code() != Errc::table_missing || session.entity_names().empty() ||
      session.has_entity(name)) {
    throw;
  }
  fail(Exit::not_found, "{}\nNor is there an entity {}; this program has {}.",
       as_failure(failure).what(), quote(name), joined(session.entity_names()));
}

/// Fills `Arguments`, and notes which command is meant.
class Grammar {
 public:
  Grammar(std::string program, std::span<const ErasedEntity> entities)
      : app("Looks at, moves and cares for the data of an hbdao database.", std::move(program)),
        has_entities_(!entities.empty()) {
    std::vector<std::string> names;
    for (const ErasedEntity& entity : entities) {
      names.emplace_back(entity.type->name);
    }
    app.set_version_flag("--version", "hbdao " HBDAO_VERSION);
    app.require_subcommand(0, 1);
    add_common(app);
    add_row_commands();
    add_file_commands();
    add_upkeep_commands();
    add_table_commands();
    app.footer(fmt::format(
        "{}Example:\n  {} --url hbase://zk1,zk2 tables\n\n"
        "Exit codes: 0 done, 1 failed, 2 bad usage, 3 not found, 4 bad data, 5 database out of\n"
        "reach, 6 a finding needs attention, 130 interrupted.",
        names.empty() ? "" : "Entities: " + joined(names) + "\n\n", app.get_name()));
  }

  App app;
  Arguments arguments;
  Command chosen = nullptr;
  Access access = Access::read;

 private:
  enum class Needs { entity, nothing };

  App& add(App& parent, const char* name, const char* summary, const char* example, Needs needs,
           Command command = nullptr, Access wanted = Access::read) {
    App& sub = *parent.add_subcommand(name, summary);
    sub.footer(fmt::format("Example:\n  {} {}", app.get_name(), example));
    // The stock program hides them, but can say why they do not work.
    sub.group(needs == Needs::entity && !has_entities_ ? "" : "Commands");
    if (command == nullptr) {
      sub.require_subcommand(1);
    } else {
      sub.callback([this, command, wanted] {
        chosen = command;
        access = arguments.dry_run || arguments.explain ? Access::read : wanted;
      });
    }
    add_common(sub);
    return sub;
  }

  App& add_for_entity(App& parent, const char* name, const char* summary, const char* example,
                      Command command, Access wanted = Access::read) {
    App& sub = add(parent, name, summary, example, Needs::entity, command, wanted);
    text(sub, "ENTITY", arguments.subject, "The struct's name")->required();
    return sub;
  }

  App& add_for_table(const char* name, const char* summary, const char* example, Command command) {
    App& sub = add(app, name, summary, example, Needs::nothing, command);
    text(sub, "TABLE", arguments.subject, has_entities_ ? "An entity, or a table" : "A table")
        ->required();
    return sub;
  }

  template <class Target>
  static CLI::Option* text(App& to, const char* name, Target& target, const char* help,
                           const char* placeholder = "") {
    const auto keep = [&target](const std::string& value) { target = value; };
    return to.add_option_function<std::string>(name, keep, help)->type_name(placeholder);
  }

  /// CLI11's own lists would cut up a value such as `[1,2]`.
  static CLI::Option* list(App& to, const char* name, std::vector<std::string>& target,
                           const char* help) {
    const auto keep = [&target](const CLI::results_t& values) { return target = values, true; };
    return to.add_option(name, keep, help)->type_name("")->take_all();
  }

  /// CLI11's own numbers would take `010` for eight.
  template <class Target>
  static CLI::Option* number(App& to, const char* name, Target& target, const char* help,
                             double least, double most) {
    using Number = detail::WithoutOptional<Target>;
    const auto keep = [=, &target](const std::string& value) {
      const auto parsed = parse_decimal<Number>(value);
      if (!parsed ||
          !(static_cast<double>(*parsed) >= least && static_cast<double>(*parsed) <= most)) {
        throw CLI::ValidationError(name,
                                   fmt::format("expected a number from {} to {}", least, most));
      }
      target = Number{*parsed};
    };
    return to.add_option_function<std::string>(name, keep, help)->type_name("N");
  }

  static void flag(App& to, const char* name, bool& target, const std::string& help) {
    to.add_flag_callback(name, [&target] { target = true; }, help);
  }

  void add_common(App& to) {
    text(to, "--url", arguments.url, "The database; the default is $HBDAO_URL", "URL")
        // An unset shell variable must not mean the default database.
        ->check([](const std::string& url) { return url.empty() ? "it is empty" : ""; });
    number(to, "--timeout", arguments.timeout, "Seconds for one request with its retries", 0.001,
           86'400);
  }

  void add_format(App& to, std::vector<std::string> allowed, const char* help) {
    const auto keep = [this](const std::string& name) {
      arguments.format = name == "csv"     ? Format::csv
                         : name == "jsonl" ? Format::jsonl
                                           : Format::table;
    };
    to.add_option_function<std::string>("--format", keep, help)
        ->type_name("NAME")
        ->check(CLI::IsMember(std::move(allowed)));
  }

  void add_null(App& to) {
    text(to, "--null", arguments.null, "The text that stands for null, such as NA", "TEXT");
  }

  void add_output(App& to) {
    add_format(to, {"table", "csv", "jsonl"}, "The default is table on a terminal, and else csv");
    list(to, "--columns", arguments.columns, "Only these, with commas between")
        ->delimiter(',')
        ->type_name("NAMES");
    if (has_entities_) {
      add_null(to);
    }
  }

  void add_where(App& to) {
    text(to, "--where", arguments.where, "Such as: dep_delay > 60 && carrier.in(\"UA\", \"AA\")",
         "CONDITION")
        ->group(entity_group());
  }

  void add_query(App& to) {
    add_where(to);
    text(to, "--order", arguments.order, "Such as: carrier, desc(dep_delay)", "MEMBERS")
        ->group(entity_group());
    number(to, "--limit", arguments.limit, "At most this many rows", 0, 1e15);
    text(to, "--index", arguments.index, "Read through this index", "NAME")->group(entity_group());
    to.add_flag_callback(
          "--explain", [this] { arguments.explain = true; }, "Print the plan, and run nothing")
        ->group(entity_group());
  }

  [[nodiscard]] std::string entity_group() const { return has_entities_ ? "Options" : ""; }

  void add_raw(App& to) {
    number(to, "--versions", arguments.versions, "Of each raw cell", 1, 1e9);
    if (has_entities_) {
      flag(to, "--raw", arguments.raw, "Show an entity's cells as they are stored");
    }
  }

  CLI::Option* add_values(App& to, const char* name, const char* help) {
    return list(to, name, arguments.values, help)->expected(0, 1 << 20)->allow_extra_args();
  }

  void add_yes(App& to) { flag(to, "-y,--yes", arguments.yes, "Do not ask"); }

  void add_row_commands() {
    App& get = add_for_table(
        "get", "Print one row",
        has_entities_ ? "get Flight F20130101000001 --columns carrier,dest"
                      : "get T_EVENT 'user7\\x00\\x01'",
        [](Session& s) { return means_entity(s) ? get_row(s) : on_cells(s, get_cells); });
    add_values(get, "KEY", "The key's members in order, or a raw key with \\xNN")->required();
    add_query(get);
    add_output(get);
    add_raw(get);

    App& scan = add_for_table(
        "scan", "Print rows",
        has_entities_ ? "scan Flight --where 'dep_delay > 600' --order 'desc(dep_delay)' --limit 5"
                      : "scan T_FLIGHT --starts-with F201307 --limit 5",
        [](Session& s) { return means_entity(s) ? scan_rows(s) : on_cells(s, scan_cells); });
    add_query(scan);
    add_output(scan);
    add_raw(scan);
    text(scan, "--start", arguments.start, "The least raw key", "KEY");
    text(scan, "--stop", arguments.stop, "The raw key before which to stop", "KEY");
    text(scan, "--starts-with", arguments.key_prefix, "Only raw keys that start so", "KEY");
    flag(scan, "--reverse", arguments.reverse, "From the greatest raw key down");

    add_query(add_for_entity(app, "count", "Count rows",
                             "count Flight --where 'dep_time.is_null()'", count_rows));

    App& put = add_for_entity(app, "put", "Create a row, or set members of one",
                              "put Flight id=F20130101000001 dep_delay=5 tailnum=null", put_row,
                              Access::write);
    add_values(put, "NAME=VALUE", "Without its serial id, the row gets a new one")->required();
    add_where(put);
    add_output(put);

    App& erase =
        add_for_entity(app, "erase", "Erase a row, or all that meet a condition",
                       "erase Flight --where 'month == 2' --yes", erase_rows, Access::write);
    add_values(erase, "KEY", "The key's members in order");
    add_query(erase);
    add_yes(erase);

    App& key =
        add_for_entity(app, "key", "Encode or decode a row key",
                       "key Order ann 7\n  ... key Order --decode 'ann\\x00-9999999992'", show_key);
    add_values(key, "VALUE", "The key's members in order, or a raw key")->required();
    flag(key, "-d,--decode", arguments.decode, "From a raw key to its members");
    add_format(key, {"table", "csv", "jsonl"}, "Of the decoded members");
  }

  void add_file(App& to) {
    FileArguments& file = arguments.file;
    text(to, "FILE", file.path, "CSV or JSON Lines; the default, -, is stdin");
    add_format(to, {"csv", "jsonl"}, "The default is what the file starts like");
    add_null(to);
    flag(to, "--defaults", file.defaults, "Give members without a column or value their defaults");
    list(to, "--ignore", file.ignore, "Leave this column out")->type_name("NAME");
    text(to, "--encoding", file.encoding, "Such as WINDOWS-1252; binary keeps any bytes", "NAME");
    text(to, "--separator", file.separator, "If it is none of , ; | and tab", "CHARACTER");
    text(to, "--decimal", file.decimal, "The decimal mark", "MARK")
        ->check(CLI::IsMember({"point", "comma"}));
    text(to, "--dates", file.dates, "Whether the day or the month is first", "ORDER")
        ->check(CLI::IsMember({"dmy", "mdy"}));
    text(to, "--zone", file.zone, "Of times that name none: UTC, or such as +08:00", "OFFSET");
  }

  void add_file_commands() {
    App& in = add_for_entity(app, "import", "Store the rows of a file, creating missing tables",
                             "import Flight flights.csv --null NA --rejects bad.csv", import_rows,
                             Access::write);
    add_file(in);
    flag(in, "--dry-run", arguments.dry_run, "Check every row, with no database");
    text(in, "--rejects", arguments.rejects, "Copy bad rows to this file, and go on", "FILE");
    flag(in, "--resume", arguments.resume,
         "Rows without ids that an import has stored are the same");
    flag(in, "--anew", arguments.anew, "Such rows are new ones");
    in.get_option("--anew")->excludes("--resume");
    flag(in, "--keep-stored", arguments.keep_stored,
         "A row that exists keeps its counters, and histories that the file lacks");

    App& out =
        add_for_entity(app, "export", "Write rows to stdout, in a form that import reads",
                       "export Flight --format jsonl | gzip > flights.jsonl.gz", export_rows);
    add_query(out);
    add_output(out);
    out.get_option("--format")->description("The default is csv");
    flag(out, "--skip-bad-rows", arguments.skip_bad_rows,
         "Report rows that do not decode, and go on");

    App& advice = add_for_entity(app, "advise", "Show how the keys would spread a sample's rows",
                                 "advise Flight flights.csv --null NA --regions 16", advise);
    add_file(advice);
    number(advice, "--regions", arguments.regions, "How many to plan for; the default is 8", 2,
           1'000);
  }

  App& with_pace(App& to) {
    number(to, "--parallel", arguments.parallel, "Key ranges at once; the default is 4", 1, 64);
    number(to, "--rate", arguments.rate, "The most rows to read in a second", 1, 1e9);
    return to;
  }

  void add_upkeep_commands() {
    App& schema = add(app, "schema", "Compare entities with their tables, or bring those in line",
                      "schema plan", Needs::entity);
    add_values(add(schema, "plan", "List the steps that apply would take", "schema plan Flight",
                   Needs::entity, plan_schema),
               "ENTITY", "The default is all");
    App& apply = add(schema, "apply", "Create and alter tables", "schema apply Flight --yes",
                     Needs::entity, apply_schema, Access::write);
    add_values(apply, "ENTITY", "The default is all");
    add_yes(apply);

    App& index =
        add(app, "index", "Care for an entity's indexes", "index check Flight", Needs::entity);
    with_pace(add_for_entity(index, "check", "Compare the indexes with the rows",
                             "index check Flight", check_indexes));
    with_pace(add_for_entity(index, "repair", "Write missing entries, and delete dead ones",
                             "index repair Flight --rate 5000", repair_indexes, Access::write));
    add_values(
        with_pace(add_for_entity(index, "backfill", "Fill new indexes",
                                 "index backfill Flight newest", backfill_index, Access::write)),
        "INDEX", "The default is all that need it");
    App& drop = add_for_entity(index, "drop", "Destroy an index", "index drop Flight newest --yes",
                               drop_index, Access::write);
    text(drop, "INDEX", arguments.name, "Its name")->required();
    add_yes(drop);

    add_yes(
        with_pace(add_for_entity(app, "migrate", "Rewrite rows into their members' present cells",
                                 "migrate Flight --rate 5000 --yes", migrate, Access::write)));
  }

  void add_table_commands() {
    add(app, "tables", "List the tables", "tables --url 'hbase://zk1?prefix=TEST_'", Needs::nothing,
        list_tables);
    add_for_table("describe", "Print a table's families and settings", "describe T_FLIGHT",
                  describe_table);

    App& regions = add_for_table("regions", "Show each region's size and traffic",
                                 "regions T_FLIGHT --html heat.html --samples 60", show_regions);
    number(regions, "--interval", arguments.interval, "Seconds between looks; the default is 2",
           0.1, 3'600);
    number(regions, "--samples", arguments.samples, "Intervals; the default is 1, or 30 for --html",
           1, 10'000);
    text(regions, "--html", arguments.html, "Write a heat map over time", "FILE");
    add_format(regions, {"table", "csv", "jsonl"}, "The default is table");

    App& mirror = add_for_table("reflect", "Print a struct that reads an existing table",
                                "reflect orders --name Order > order.hpp", reflect);
    number(mirror, "--rows", arguments.rows, "To sample, or 0 for all; the default is 100000", 0,
           1e15);
    text(mirror, "--name", arguments.name, "Of the struct", "NAME");

    App& checkup = add(app, "doctor", "Check each step of connecting",
                       "doctor --url hbase://zk1,zk2", Needs::nothing, doctor);
    text(checkup, "TABLE", arguments.subject, "The one to read from; the default is the first");
  }

  bool has_entities_;
};

/// CLI11 would split `[a,b]` into two values, and forgets `--` inside a command. Such words get a
/// zero byte in front, which no argument can have. Last first, as CLI11 takes them.
std::vector<std::string> shielded(int argc, const char* const* argv) {
  std::vector<std::string> words;
  bool options_ended = false;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    if (word != "--" || std::exchange(options_ended, true)) {
      words.push_back(options_ended || word.starts_with('[') ? '\0' + word : word);
    }
  }
  std::ranges::reverse(words);
  return words;
}

void unshield_values(App& app) {
  for (CLI::Option* option : app.get_options()) {
    option->transform(
        [](std::string word) { return word.erase(0, word.starts_with('\0') ? 1 : 0); });
  }
  for (App* command : app.get_subcommands({})) {
    unshield_values(*command);
  }
}

}  // namespace

int run(int argc, const char* const* argv, std::span<const ErasedEntity> entities,
        const Options& options) {
  const std::string program = std::filesystem::path(argc > 0 ? argv[0] : "hbdao").filename();
  try {
    Grammar grammar(program, entities);
    try {
      unshield_values(grammar.app);
      grammar.app.parse(shielded(argc, argv));
    } catch (const CLI::ParseError& error) {
      return static_cast<int>(grammar.app.exit(error) == 0 ? Exit::ok : Exit::usage);
    }
    if (grammar.chosen == nullptr) {
      say(grammar.app.help());
      return static_cast<int>(Exit::usage);
    }
    Arguments& arguments = grammar.arguments;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): hbdao never changes the environment.
    if (const char* url = std::getenv("HBDAO_URL"); url != nullptr && arguments.url.empty()) {
      arguments.url = url;
    }
    if (grammar.chosen == doctor) {
      arguments.timeout = arguments.timeout.value_or(5);
    }
    Session session(arguments, entities, options, grammar.access);
    const Exit code = grammar.chosen(session);
    flush_output();
    return static_cast<int>(code);
  } catch (const std::exception& error) {
    const Failure failure = as_failure(error);
    say(fmt::format("{}: {}", program, failure.what()));
    return static_cast<int>(failure.code);
  }
}

}  // namespace hbdao::command_line
