#pragma once

#include <hbdao/cli.hpp>
#include <hbdao/engine/schema/names.hpp>
#include <hbdao/model/engine.hpp>
#include <hbdao/store/store.hpp>

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/entity.hpp"
#include "cli/failure.hpp"
#include "url.hpp"

namespace hbdao::command_line {

/// A command that only reads leaves a `file://` folder to its writer, and creates none.
enum class Access { read, write };

/// One run of a command: its arguments, its entities, and the database, opened at first use.
class Session {
 public:
  Session(const Arguments& given, std::span<const ErasedEntity> entities, Options options,
          Access access);

  const Arguments& arguments;

  [[nodiscard]] bool has_entity(std::string_view name) const { return find(name) != nullptr; }
  const Entity& entity(std::string_view name);
  /// The one that the command names.
  const Entity& entity() { return entity(arguments.subject); }
  [[nodiscard]] std::vector<std::string> entity_names() const;

  /// The table of the entity that the command names, or else that table, under the URL's prefix.
  std::string table_name();
  /// The namespace and prefix, as they start a table's name.
  [[nodiscard]] std::string table_prefix() const { return names_.full(""); }

  [[nodiscard]] const Options& options() const { return options_; }
  const Url& url();
  Store& store();
  /// Its calls stop on Ctrl-C.
  std::shared_ptr<model::Table> table(const Entity& entity);
  /// Its calls run to their end.
  std::shared_ptr<model::Table> steady_table(const Entity& entity);
  std::stop_token stop_token();

  /// Runs a method of the store, such as `call(&Store::describe, name)`.
  template <class T, class... Parameters, class... Values>
  T call(Task<T> (Store::*method)(Call&, Parameters...), const Values&... values) {
    Store& opened = store();
    Mailbox home;
    Call call(home, options_.deadline);
    return home.run((opened.*method)(call, values...));
  }

  /// Fails with the first operation that does.
  void execute(std::span<RowOp> ops);
  /// Gives `visit` each row, until it returns false.
  void scan(Scan scan, const std::function<bool(const Row&)>& visit);

 private:
  [[nodiscard]] const ErasedEntity* find(std::string_view name) const;

  std::span<const ErasedEntity> erased_;
  Options options_;
  std::optional<Url> url_;
  engine::TableNames names_;
  std::deque<Entity> entities_;
  std::optional<Interruption> interruption_;
  std::shared_ptr<Store> store_;
  std::shared_ptr<model::Engine> engine_;
};

/// Throws the error of the whole call.
void run(model::Table& table, model::Request& request);
/// Runs a call on one entity, and throws its error. Gives `Slot::hit`.
bool run_one(model::Table& table, model::Verb verb, void* entity, const model::Edit& edit = {});
/// For `Progress`: counts what a query will give.
std::function<std::size_t(const std::stop_token&)> row_counter(std::shared_ptr<model::Table> table,
                                                               model::QuerySpec query = {});

/// What a thrown error means for the user.
Failure as_failure(const std::exception& error);

}  // namespace hbdao::command_line
