#include "cli/session.hpp"

#include <hbdao/engine/schema/schema.hpp>

#include <algorithm>
#include <chrono>
#include <utility>

#include "cli/text.hpp"
#include "open_store.hpp"

namespace hbdao::command_line {

Session::Session(const Arguments& given, std::span<const ErasedEntity> entities, Options options,
                 Access access)
    : arguments(given), erased_(entities), options_(std::move(options)) {
  if (arguments.timeout) {
    options_.deadline = std::chrono::ceil<std::chrono::milliseconds>(
        std::chrono::duration<double>(*arguments.timeout));
  }
  if (!arguments.url.empty()) {
    url_ = parse_url(arguments.url).value();
    take_option(*url_, "prefix", options_.prefix).value();
    take_option(*url_, "namespace", options_.namespace_name).value();
    if (url_->scheme == "file" && access == Access::read) {
      url_->parameters.emplace("mode", "read");
    }
  }
  names_ = engine::TableNames::create(options_).value();
}

const ErasedEntity* Session::find(std::string_view name) const {
  std::vector<const ErasedEntity*> alike;
  for (const ErasedEntity& entity : erased_) {
    const std::string_view full = entity.type->name;
    if (full == name) {
      return &entity;
    }
    if (lower_case(full.substr(full.rfind(':') + 1)) == lower_case(name)) {
      alike.push_back(&entity);
    }
  }
  if (alike.size() > 1) {
    fail(Exit::usage, "{} could be {} or {}", quote(name), alike[0]->type->name,
         alike[1]->type->name);
  }
  return alike.empty() ? nullptr : alike.front();
}

const Entity& Session::entity(std::string_view name) {
  const ErasedEntity* found = find(name);
  if (found == nullptr && erased_.empty()) {
    fail(Exit::usage,
         "this needs an entity, and this program has none\n"
         "hint: hbdao::cli<Entities...>(argc, argv) from <hbdao/cli.hpp> makes one that has yours");
  }
  if (found == nullptr) {
    fail(Exit::usage, "there is no entity {}; this program has {}", quote(name),
         joined(entity_names()));
  }
  return entities_.emplace_back(*found, names_);
}

std::vector<std::string> Session::entity_names() const {
  std::vector<std::string> names;
  for (const ErasedEntity& entity : erased_) {
    names.emplace_back(entity.type->name);
  }
  return names;
}

std::string Session::table_name() {
  const std::string& name = arguments.subject;
  if (has_entity(name)) {
    return entity().schema().table;
  }
  if (name.contains(':')) {
    constexpr std::string_view usual = "default:";
    return name.substr(name.starts_with(usual) ? usual.size() : 0);
  }
  return names_.full(name.substr(name.starts_with(options_.prefix) ? options_.prefix.size() : 0));
}

const Url& Session::url() {
  if (!url_) {
    fail(Exit::usage, "no database is named: give --url or set HBDAO_URL\nhint: {}", url_forms);
  }
  return *url_;
}

Store& Session::store() {
  if (!store_) {
    auto opened = open_store(url(), options_);
    if (!opened && opened.error().code() == Errc::unavailable &&
        opened.error().hint().contains("mode=read")) {
      throw Exception(opened.error().with_hint("`import` or `schema apply` creates one"));
    }
    store_ = std::move(opened).value();
    // Until now there was nothing to stop cleanly, and Ctrl-C ended the wait for a connection.
    interruption_.emplace();
  }
  return *store_;
}

std::stop_token Session::stop_token() {
  store();
  return interruption_->token();
}

std::shared_ptr<model::Table> Session::steady_table(const Entity& entity) {
  store();
  if (!engine_) {
    engine_ = open_engine(store_, options_).value();
  }
  return engine_->table(entity.type());
}

std::shared_ptr<model::Table> Session::table(const Entity& entity) {
  return steady_table(entity)->with({.stop = stop_token()});
}

void Session::execute(std::span<RowOp> ops) {
  std::vector<RowOp*> pointers;
  for (RowOp& op : ops) {
    pointers.push_back(&op);
  }
  call(&Store::execute, std::span<RowOp* const>(pointers));
  for (const RowOp& op : ops) {
    if (op.error) {
      throw Exception(*op.error);
    }
  }
}

void Session::scan(Scan scan, const std::function<bool(const Row&)>& visit) {
  while (!scan.range.empty()) {
    const ScanBatch batch = call(&Store::scan, scan).value();
    if (!std::ranges::all_of(batch.rows, std::cref(visit)) || !batch.rest) {
      return;
    }
    stop_if_interrupted();
    scan.range = *batch.rest;
  }
}

void run(model::Table& table, model::Request& request) {
  table.run(request);
  if (request.error) {
    throw Exception(*request.error);
  }
}

bool run_one(model::Table& table, model::Verb verb, void* entity, const model::Edit& edit) {
  model::Slot slot{entity};
  model::RowsRequest request{{verb}, edit, {&slot, 1}};
  table.run(request);
  if (slot.error) {
    throw Exception(*slot.error);
  }
  return slot.hit;
}

std::function<std::size_t(const std::stop_token&)> row_counter(std::shared_ptr<model::Table> table,
                                                               model::QuerySpec query) {
  query.on_bad_row = {};
  return [table = std::move(table), query = std::move(query)](const std::stop_token& stop) {
    model::QueryRequest request{{model::Verb::count}};
    request.spec = &query;
    table->with({.stop = stop})->run(request);
    return request.error ? 0 : request.count;
  };
}

Failure as_failure(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) {
    return *failure;
  }
  const auto* refusal = dynamic_cast<const Exception*>(&error);
  switch (refusal != nullptr ? refusal->error().code() : Errc::none) {
    case Errc::invalid_argument:
      if (!refusal->error().context("order_by").empty()) {
        return {Exit::usage, refusal->error().with_hint("add --limit, or an index").message()};
      }
      [[fallthrough]];
    case Errc::invalid_url:
      return {Exit::usage, error.what()};
    case Errc::table_missing:
      if (!refusal->error().context("about").empty()) {
        return {Exit::needs_attention, refusal->error().with_hint("run `schema apply`").message()};
      }
      return {Exit::not_found,
              refusal->error()
                  .with_hint("check the name, prefix and namespace with `tables` or `--help`; "
                             "`schema apply` creates an entity's tables")
                  .message()};
    case Errc::not_adopted:
      return {Exit::needs_attention,
              refusal->error().with_hint("`schema apply` adopts it, if you consent").message()};
    case Errc::index_not_ready:
      return {
          Exit::needs_attention,
          refusal->error().with_hint("run `schema apply`, and then `index backfill`").message()};
    case Errc::not_found:
      return {Exit::not_found, error.what()};
    case Errc::bad_cell:
    case Errc::duplicate_value:
      return {Exit::bad_data, error.what()};
    case Errc::unavailable:
    case Errc::deadline_exceeded:
    case Errc::denied:
    case Errc::locked:
      return {Exit::unreachable, error.what()};
    case Errc::cancelled:
      return {Exit::interrupted, refusal->error().as(Errc::cancelled, "interrupted").message()};
    default:
      return {interrupted() ? Exit::interrupted : Exit::failed, error.what()};
  }
}

}  // namespace hbdao::command_line
