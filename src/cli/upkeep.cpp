// The commands that care for an entity's tables.
#include <hbdao/engine/schema/schema.hpp>

#include <algorithm>
#include <array>

#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using model::Verb;

/// Those that the command names, or else all.
std::vector<const Entity*> chosen_entities(Session& session) {
  std::vector<const Entity*> entities;
  const std::vector<std::string>& named = session.arguments.values;
  for (const std::string& name : named.empty() ? session.entity_names() : named) {
    entities.push_back(&session.entity(name));
  }
  return entities.empty() ? std::vector{&session.entity()} : entities;
}

SchemaPlan plan_for(Session& session, const std::vector<const Entity*>& entities) {
  model::UpkeepRequest request{{Verb::plan}};
  for (const Entity* entity : entities) {
    run(*session.table(*entity), request);
  }
  return request.plan;
}

SchemaPlan show_plan(Session& session, const std::vector<const Entity*>& entities) {
  SchemaPlan plan = plan_for(session, entities);
  print(plan.text());
  if (plan.steps.empty()) {
    say("The tables are as the entities say.");
  }
  return plan;
}

template <class Report>
SweepOptions<Report> sweep_options(const Arguments& arguments, Progress& progress) {
  const auto show = [&progress](const Report& so_far) {
    progress.set_rows(so_far.rows);
    return true;
  };
  return {arguments.parallel, show, arguments.rate};
}

void print_figures(std::initializer_list<std::pair<std::string_view, std::size_t>> figures,
                   const std::vector<std::string>& examples) {
  for (const auto& [name, figure] : figures) {
    print(fmt::format("{:<12}{}\n", name, figure));
  }
  std::ranges::for_each(examples, say);
}

IndexReport sweep_indexes(Session& session, const Entity& entity, Verb verb, const char* activity,
                          const std::string& index = {}) {
  const auto table = session.table(entity);
  Progress progress(activity, row_counter(table));
  model::UpkeepRequest request{
      {verb}, index, sweep_options<IndexReport>(session.arguments, progress)};
  run(*table, request);
  const IndexReport& report = request.report;
  if (verb != Verb::check) {
    say("Done. It found:");
  }
  print_figures({{"rows", report.rows},
                 {"entries", report.entries},
                 {"missing", report.missing},
                 {"dead", report.dead},
                 {"duplicates", report.duplicates},
                 {"unreadable", report.unreadable},
                 {"pending", report.pending},
                 {"leftovers", report.leftovers}},
                report.examples);
  return report;
}

std::vector<IndexStatus> index_states(Session& session, const Entity& entity) {
  model::UpkeepRequest request{{Verb::indexes}};
  run(*session.table(entity), request);
  return request.indexes;
}

}  // namespace

Exit plan_schema(Session& session) {
  const SchemaPlan plan = show_plan(session, chosen_entities(session));
  return plan.has(Risk::incompatible) || plan.has(Risk::destructive) ? Exit::needs_attention
                                                                     : Exit::ok;
}

Exit apply_schema(Session& session) {
  const std::vector<const Entity*> entities = chosen_entities(session);
  const SchemaPlan plan = show_plan(session, entities);
  if (plan.has(Risk::incompatible)) {
    fail(Exit::needs_attention, "nothing was changed, since a step is incompatible");
  }
  if (plan.has(Risk::destructive) &&
      !confirm("Take the destructive steps too?", session.arguments.yes)) {
    fail(Exit::failed, "nothing was changed");
  }
  const Progress progress("Applying");
  for (const Entity* entity : entities) {
    model::UpkeepRequest request{{Verb::apply}};
    request.plan = plan;
    run(*session.table(*entity), request);
  }
  if (!plan.steps.empty()) {
    const std::string left = plan_for(session, entities).text();
    say(left.empty() ? "Applied."
                     : "Applied. `index backfill` or `migrate` does the rest:\n" + left);
  }
  return Exit::ok;
}

Exit check_indexes(Session& session) {
  const Entity& entity = session.entity();
  constexpr std::array states{"missing", "declared", "filling", "ready", "dropping", "dropped"};
  bool usable = true;
  for (const auto& [name, state] : index_states(session, entity)) {
    print(fmt::format("{:<12}{} is {}\n", "index", printable(name),
                      states.at(static_cast<std::size_t>(state))));
    usable = usable && (state == IndexState::ready || state == IndexState::dropped);
  }
  const bool clean = sweep_indexes(session, entity, Verb::check, "Checking").clean();
  return clean && usable ? Exit::ok : Exit::needs_attention;
}

Exit repair_indexes(Session& session) {
  const IndexReport report = sweep_indexes(session, session.entity(), Verb::repair, "Repairing");
  return report.duplicates + report.unreadable == 0 ? Exit::ok : Exit::needs_attention;
}

Exit backfill_index(Session& session) {
  const Entity& entity = session.entity();
  std::vector<std::string> names = session.arguments.values;
  if (names.empty()) {
    for (const auto& [name, state] : index_states(session, entity)) {
      const auto& ours = entity.schema().indexes;
      if (state < IndexState::ready && std::ranges::count(ours, name, &engine::Index::name) > 0) {
        names.push_back(name);
      }
    }
  }
  for (const std::string& name : names) {
    sweep_indexes(session, entity, Verb::backfill, "Filling", name);
    say(fmt::format("The index {} is ready.", name));
  }
  if (names.empty()) {
    say("No index needs a backfill.");
  }
  return Exit::ok;
}

Exit drop_index(Session& session) {
  const Entity& entity = session.entity();
  const std::string& name = session.arguments.name;
  if (std::ranges::count(index_states(session, entity), name, &IndexStatus::name) == 0) {
    fail(Exit::not_found, "{} has no index {}", entity.name(), quote(name));
  }
  if (!confirm(fmt::format("Destroy the index {} of {}?", name, entity.name()),
               session.arguments.yes)) {
    fail(Exit::failed, "nothing was changed");
  }
  const Progress progress("Dropping");
  model::UpkeepRequest request{{Verb::drop_index}, name};
  run(*session.table(entity), request);
  say(fmt::format("Dropped the index {}.", name));
  return Exit::ok;
}

Exit migrate(Session& session) {
  const Entity& entity = session.entity();
  if (!confirm(fmt::format("Rewrite the rows of {} in place, and delete their former cells?",
                           entity.name()),
               session.arguments.yes)) {
    fail(Exit::failed, "nothing was changed");
  }
  const auto table = session.table(entity);
  Progress progress("Migrating", row_counter(table));
  model::UpkeepRequest request{{Verb::migrate}};
  request.migration = sweep_options<MigrationReport>(session.arguments, progress);
  run(*table, request);
  const MigrationReport& report = request.migrated;
  print_figures({{"rows", report.rows}, {"written", report.written}, {"failed", report.failed}},
                report.examples);
  return report.failed == 0 ? Exit::ok : Exit::needs_attention;
}

}  // namespace hbdao::command_line
