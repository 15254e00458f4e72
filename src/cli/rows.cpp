// The commands that read and write an entity's rows.
#include <hbdao/engine/schema/schema.hpp>

#include <algorithm>
#include <optional>
#include <utility>

#include "cli/commands.hpp"
#include "cli/row_writer.hpp"
#include "cli/session.hpp"
#include "cli/spelling.hpp"
#include "cli/text.hpp"
#include "cli/where.hpp"

namespace hbdao::command_line {
namespace {

using model::Verb;

/// Those of `all` that `--columns` names, or that lie in a struct that it names.
std::vector<const Attribute*> chosen_columns(const Entity& entity, const Arguments& arguments,
                                             const std::vector<const Attribute*>& all) {
  std::vector<const Attribute*> chosen;
  for (const std::string& name : arguments.columns) {
    std::vector<const Attribute*> named = all;
    std::erase_if(named, [&name](const Attribute* inner) {
      return !(inner->field->path + ".").starts_with(name + ".");
    });
    for (const Attribute* column : named.empty() ? std::vector{&entity.at(name)} : named) {
      if (std::ranges::find(chosen, column) == chosen.end()) {
        chosen.push_back(column);
      }
    }
  }
  return chosen.empty() ? all : chosen;
}

std::vector<const Attribute*> chosen_columns(const Entity& entity, const Arguments& arguments) {
  return chosen_columns(entity, arguments, entity.columns());
}

/// Prints entities, a row for each.
class EntityWriter {
 public:
  EntityWriter(std::vector<const Attribute*> columns, Format format, const Arguments& arguments)
      : columns_(std::move(columns)), writer_(headings(), format, arguments.null) {}

  void write(const void* entity) {
    for (const Attribute* column : columns_) {
      if (column->is_null(entity)) {
        writer_.add_null();
      } else {
        text_.clear();
        column->write(entity, text_);
        writer_.add(text_);
      }
    }
  }

  void finish() { writer_.finish(); }

 private:
  [[nodiscard]] std::vector<Heading> headings() const {
    std::vector<Heading> all;
    all.reserve(columns_.size());
    for (const Attribute* column : columns_) {
      all.push_back({column->name, column->shape});
    }
    return all;
  }

  std::vector<const Attribute*> columns_;
  RowWriter writer_;
  std::string text_;
};

void write_one(std::vector<const Attribute*> columns, const void* row, const Arguments& arguments) {
  EntityWriter writer(std::move(columns), arguments.format, arguments);
  writer.write(row);
  writer.finish();
}

void assign(const Attribute& attribute, std::string_view text, void* entity) {
  try {
    Spelling::typed().read(attribute, text, entity);
  } catch (const Failure& failure) {
    fail(Exit::usage, "for {}, {}", attribute.name, failure.what());
  }
}

OwnedEntity typed_key(const Entity& entity, const std::vector<std::string>& values) {
  if (values.size() != entity.key().size()) {
    fail(Exit::usage, "the key of {} is {}: {}", entity.name(),
         counted(entity.key().size(), "value"), joined(names_of(entity.key())));
  }
  OwnedEntity key = entity.create();
  for (std::size_t i = 0; i < values.size(); ++i) {
    assign(*entity.key()[i], values[i], key.get());
  }
  return key;
}

/// What the key, `--where`, `--order`, `--limit`, `--columns` and `--index` ask for.
model::QuerySpec query_of(const Entity& entity, const Arguments& arguments) {
  model::QuerySpec query;
  if (!arguments.values.empty()) {
    if (arguments.limit || arguments.index || !arguments.order.empty()) {
      fail(Exit::usage, "--limit, --order and --index do not go with a key");
    }
    query.where = same_key(entity, typed_key(entity, arguments.values).get());
  }
  if (arguments.where) {
    query.where =
        model::combine(model::Op::all_of, query.where, parse_where(entity, *arguments.where));
  }
  if (!arguments.order.empty()) {
    query.order = parse_order(entity, arguments.order);
  }
  if (!arguments.columns.empty()) {
    for (const Attribute* column : chosen_columns(entity, arguments)) {
      query.select.push_back(*column->member);
    }
  }
  query.limit = arguments.limit;
  query.index = arguments.index;
  return query;
}

model::QueryRequest ask(model::Table& table, Verb verb, const model::QuerySpec& query,
                        model::Sink sink = {}) {
  model::QueryRequest request{{verb}};
  request.spec = &query;
  request.sink = sink;
  run(table, request);
  return request;
}

Exit explain(Session& session, const Entity& entity, const model::QuerySpec& query) {
  const std::string plan = ask(*session.table(entity), Verb::explain, query).text;
  print(plan.ends_with('\n') ? plan : plan + '\n');
  return Exit::ok;
}

Exit write_rows(Session& session, const Entity& entity,
                const std::vector<const Attribute*>& columns, Format format) {
  model::QuerySpec query = query_of(entity, session.arguments);
  if (session.arguments.explain) {
    return explain(session, entity, query);
  }
  std::size_t skipped = 0;
  if (session.arguments.skip_bad_rows) {
    query.on_bad_row = [&skipped](const Error& error) {
      ++skipped;
      say("skipped: " + error.message());
    };
  }
  const auto table = session.table(entity);
  EntityWriter writer(chosen_columns(entity, session.arguments, columns), format,
                      session.arguments);
  Progress progress("Reading", row_counter(table, query));
  std::size_t rows = 0;
  const auto write = [&](void* row) {
    writer.write(row);
    progress.set_rows(++rows);
  };
  // Batch by batch, so that a slow reader of the output does not use up the deadline.
  for (const auto stream = table->stream(query);;) {
    const Result<bool> more = stream->next(write);
    if (!more && rows > 0) {
      writer.finish();
      const Failure failure = as_failure(Exception(more.error()));
      fail(failure.code, "{}\nThe output is incomplete: it ends after {}.", failure.what(),
           counted(rows, "row"));
    }
    if (!more.value()) {
      break;
    }
  }
  writer.finish();
  return skipped == 0 ? Exit::ok : Exit::bad_data;
}

[[noreturn]] void fail_for_no_row(const Entity& entity, const Arguments& arguments) {
  fail(Exit::not_found, "there is no {} {}{}", entity.name(), quote(joined(arguments.values, " ")),
       arguments.where ? " that meets the condition" : "");
}

/// The `NAME=VALUE` arguments of `put`.
class Assignments {
 public:
  Assignments(const Entity& entity, const Arguments& arguments) {
    const OwnedEntity trial = entity.create();
    for (const std::string& text : arguments.values) {
      const std::size_t sign = text.find('=');
      if (sign == std::string::npos) {
        fail(Exit::usage, "expected NAME=VALUE, but found {}", quote(text));
      }
      const Attribute& attribute = entity.at(text.substr(0, sign));
      if (attribute.is_history) {
        fail(Exit::usage, "put adds one version, with {}=VALUE; import takes a history",
             attribute.field->path);
      }
      if (sets(&attribute)) {
        fail(Exit::usage, "{} is given twice", attribute.name);
      }
      std::optional<std::string> value = text.substr(sign + 1);
      const bool empty_means_null = value->empty() && attribute.shape != Shape::text;
      if (attribute.field->access->optional &&
          (value == arguments.null.value_or("null") || empty_means_null)) {
        value.reset();
      }
      values_.emplace_back(&attribute, value);
    }
    apply(trial.get());
  }

  [[nodiscard]] bool sets(const Attribute* attribute) const {
    return std::ranges::find(values_, attribute, &Assignment::first) != values_.end();
  }

  void apply(void* entity) const {
    for (const auto& [attribute, value] : values_) {
      if (const auto* history = attribute->field->access->history; history != nullptr && value) {
        history->append(entity, store_time);
      }
      value ? assign(*attribute, *value, entity) : attribute->field->access->clear(entity);
    }
  }

 private:
  using Assignment = std::pair<const Attribute*, std::optional<std::string>>;
  std::vector<Assignment> values_;
};

/// False if the call failed with `expected`.
bool attempt(model::Table& table, Verb verb, void* row, const model::Edit& edit, Errc expected) {
  try {
    run_one(table, verb, row, edit);
    return true;
  } catch (const Exception& failure) {
    if (failure.error().code() != expected) {
      throw;
    }
    return false;
  }
}

}  // namespace

Exit get_row(Session& session) {
  const Arguments& arguments = session.arguments;
  const Entity& entity = session.entity();
  const OwnedEntity row = typed_key(entity, arguments.values);
  const model::QuerySpec query = query_of(entity, arguments);
  if (arguments.explain) {
    return explain(session, entity, query);
  }
  bool found = false;
  if (arguments.where || !arguments.columns.empty()) {
    const auto keep = [&](void* match) {
      entity.copy(match, row.get());
      found = true;
    };
    ask(*session.table(entity), Verb::query, query, keep);
  } else {
    found = run_one(*session.table(entity), Verb::get, row.get());
  }
  if (!found) {
    fail_for_no_row(entity, arguments);
  }
  write_one(chosen_columns(entity, arguments), row.get(), arguments);
  return Exit::ok;
}

Exit put_row(Session& session) {
  const Arguments& arguments = session.arguments;
  const Entity& entity = session.entity();
  const Assignments assignments(entity, arguments);
  const auto columns = chosen_columns(entity, arguments);
  const bool adds = entity.serial() != nullptr && !assignments.sets(entity.serial());
  for (const Attribute* part : entity.key()) {
    if (!assignments.sets(part) && part != entity.serial()) {
      fail(Exit::usage, "the key of {} needs {}=VALUE", entity.name(), part->name);
    }
  }
  if (adds && arguments.where) {
    fail(Exit::usage, "--where needs {}=VALUE, to say which row", entity.serial()->name);
  }
  const auto change = [&](void* stored) {
    for (const Attribute& kept : entity.attributes()) {
      if (assignments.sets(&kept) && (kept.is_counter() || kept.field == entity.schema().version)) {
        fail(Exit::usage, "{} of a stored row cannot be set: the database keeps it", kept.name);
      }
    }
    assignments.apply(stored);
  };
  const model::Edit edit{change, arguments.where ? parse_where(entity, *arguments.where) : nullptr};
  const OwnedEntity row = entity.create();
  assignments.apply(row.get());
  const auto table = session.steady_table(entity);
  if (adds) {
    run_one(*table, Verb::add, row.get());
  } else if (arguments.where) {
    if (!run_one(*table, Verb::update, row.get(), edit)) {
      fail(Exit::not_found, "the row does not meet the condition, and is unchanged");
    }
  } else {
    while (!attempt(*table, Verb::update, row.get(), edit, Errc::not_found) &&
           !attempt(*table, Verb::insert, row.get(), {}, Errc::already_exists)) {
      stop_if_interrupted();
    }
  }
  write_one(columns, row.get(), arguments);
  return Exit::ok;
}

Exit erase_rows(Session& session) {
  const Arguments& arguments = session.arguments;
  const Entity& entity = session.entity();
  if (arguments.values.empty() && !arguments.where) {
    fail(Exit::usage, "say what to erase: a key ({}) or --where", joined(names_of(entity.key())));
  }
  const model::QuerySpec query = query_of(entity, arguments);
  if (arguments.explain) {
    return explain(session, entity, query);
  }
  const auto table = session.table(entity);
  if (!arguments.values.empty()) {
    const OwnedEntity key = typed_key(entity, arguments.values);
    if (!run_one(*table, Verb::erase, key.get(), {{}, arguments.where ? query.where : nullptr})) {
      fail_for_no_row(entity, arguments);
    }
    say("Erased 1 row.");
    return Exit::ok;
  }
  if (!arguments.yes) {
    const std::size_t matches = ask(*table, Verb::count, query).count;
    if (matches > 0 &&
        !confirm(fmt::format("Erase {} of {}?", counted(matches, "row"), entity.name()), false)) {
      fail(Exit::failed, "nothing was erased");
    }
    if (matches == 0) {
      say("No row matches.");
      return Exit::ok;
    }
  }
  const Progress progress("Erasing");
  say(fmt::format("Erased {}.", counted(ask(*table, Verb::erase_where, query).count, "row")));
  return Exit::ok;
}

Exit scan_rows(Session& session) {
  const Entity& entity = session.entity();
  return write_rows(session, entity, entity.columns(), session.arguments.format);
}

Exit export_rows(Session& session) {
  const Format format = session.arguments.format;
  const Entity& entity = session.entity();
  return write_rows(session, entity, entity.exported_columns(),
                    format == Format::automatic ? Format::csv : format);
}

Exit count_rows(Session& session) {
  const Entity& entity = session.entity();
  const model::QuerySpec query = query_of(entity, session.arguments);
  if (session.arguments.explain) {
    return explain(session, entity, query);
  }
  const auto table = session.table(entity);
  const Progress progress("Counting");
  print(fmt::format("{}\n", ask(*table, Verb::count, query).count));
  return Exit::ok;
}

Exit show_key(Session& session) {
  const Arguments& arguments = session.arguments;
  const Entity& entity = session.entity();
  const engine::KeyLayout& layout = entity.schema().key;
  if (!arguments.decode) {
    print(escape(layout.encode(typed_key(entity, arguments.values).get()).value()) + '\n');
    return Exit::ok;
  }
  if (arguments.values.size() != 1) {
    fail(Exit::usage, "--decode takes one row key, with \\xNN for any byte");
  }
  const std::string key = unescape(arguments.values[0]);
  const OwnedEntity row = entity.create();
  std::vector<const Attribute*> held = entity.key();
  std::erase_if(held, [&layout](const Attribute* attribute) {
    return std::ranges::none_of(layout.parts(), [attribute](const engine::Part& part) {
      return part.restores() && &part.field() == attribute->field;
    });
  });
  const bool whole = held.size() == entity.key().size();
  if (!layout.decode(key, row.get()) || (whole && layout.encode(row.get()).value() != key)) {
    fail(Exit::bad_data, "{} is no row key of {}, whose layout is {}", quote(key), entity.name(),
         layout.describe());
  }
  if (!whole) {
    say("The key's other members are only hashed or rounded in it.");
  }
  if (!held.empty()) {
    write_one(held, row.get(), arguments);
  }
  return Exit::ok;
}

}  // namespace hbdao::command_line
