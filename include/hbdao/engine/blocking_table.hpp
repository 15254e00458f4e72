#pragma once

#include <hbdao/core/call.hpp>
#include <hbdao/core/mailbox.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/engine/table_tasks.hpp>
#include <hbdao/model/engine.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Runs a table's coroutines on the calling thread.
class BlockingTable final : public model::Table {
 public:
  BlockingTable(Store& store, const Options& options, Tokens& tokens, const model::EntityType& type,
                Result<std::unique_ptr<const Schema>> schema)
      : type_(type), timeout_(options.deadline) {
    if (schema) {
      tasks_.emplace(store, options, tokens, std::move(*schema));
    } else {
      schema_error_ = schema.error();
    }
  }

  Result<void> ensure(model::Adoption adoption) override {
    return run(&TableTasks::ensure, adoption);
  }

  void apply(Verb verb, std::span<model::Slot> slots, const model::Edit& edit) override {
    const Result<void> outcome = run(&TableTasks::apply, verb, slots, edit);
    for (model::Slot& slot : slots) {
      if (!outcome) {
        slot.error = outcome.error();
      } else if (slot.error) {
        slot.error = advised(*slot.error);
      }
    }
  }

  Result<std::size_t> load(model::Source source) override { return run(&TableTasks::load, source); }

  Result<std::vector<IndexStatus>> indexes() override { return run(&TableTasks::indexes); }

  Result<IndexReport> upkeep(model::Upkeep job, std::string_view index,
                             const UpkeepOptions& options) override {
    return run(&TableTasks::upkeep, job, index, options);
  }

  Result<void> drop_index(std::string_view index) override {
    return run(&TableTasks::drop_index, index);
  }

  [[nodiscard]] std::shared_ptr<const model::QuerySpec> refine(
      const model::QuerySpec* base, FunctionRef<void(model::QuerySpec&)> change) const override {
    auto spec = base != nullptr ? std::make_shared<model::QuerySpec>(*base)
                                : std::make_shared<model::QuerySpec>();
    if (change) {
      change(*spec);
    }
    return spec;
  }

  std::unique_ptr<model::Stream> stream(const model::QuerySpec& query) override {
    return std::make_unique<Stream>(*this, query);
  }

  Result<void> for_each(const model::QuerySpec& query, model::Sink sink) override {
    return run(&TableTasks::for_each, query, sink);
  }

  Result<model::PageLinks> page(const model::QuerySpec& query, std::size_t size,
                                std::string_view token, model::Sink sink) override {
    return run(&TableTasks::page, query, size, token, sink);
  }

  Result<model::PageLinks> page_number(const model::QuerySpec& query, std::size_t number,
                                       std::size_t size, PageCache* cache,
                                       model::Sink sink) override {
    return run(&TableTasks::page_number, query, number, size, cache, sink);
  }

  Result<std::size_t> count(const model::QuerySpec& query) override {
    return run(&TableTasks::count, query);
  }
  Result<std::size_t> erase(const model::QuerySpec& query) override {
    return run(&TableTasks::erase, query);
  }
  Result<std::string> explain(const model::QuerySpec& query) override {
    return run(&TableTasks::explain, query);
  }

 private:
  /// Has a mailbox of its own, where a batch that was read ahead waits between calls.
  class Stream final : public model::Stream {
   public:
    Stream(BlockingTable& table, model::QuerySpec query)
        : table_(table), query_(std::move(query)) {}
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    ~Stream() override {
      if (cursor_) {
        home_.run(cursor_->close());
      }
    }

    Result<bool> next(model::Sink sink) override {
      if (!table_.tasks_) {
        return *table_.schema_error_;
      }
      call_.renew();
      const auto more = home_.run(advance(sink));
      return more ? more : table_.advised(more.error());
    }

   private:
    Task<Result<bool>> advance(model::Sink sink) {
      if (!cursor_) {
        HBDAO_CO_TRY(planned, table_.tasks_->plan(call_, query_));
        plan_ = std::move(planned);
        cursor_.emplace(table_.tasks_->context(), call_, *plan_, query_.limit.value_or(unlimited));
      }
      const auto visit = [sink](Match& match) { sink(match.entity.get()); };
      HBDAO_CO_LET(more, cursor_->next(visit));
      co_return more;
    }

    BlockingTable& table_;
    model::QuerySpec query_;
    Mailbox home_;
    Call call_{home_, table_.timeout_};
    std::optional<Plan> plan_;
    std::optional<Cursor> cursor_;
  };

  template <class T, class... Parameters, class... Arguments>
  Result<T> run(Task<Result<T>> (TableTasks::*method)(Call&, Parameters...),
                Arguments&... arguments) {
    if (!tasks_) {
      return *schema_error_;
    }
    Mailbox home;
    Call call(home, timeout_);
    Result<T> result = home.run((*tasks_.*method)(call, arguments...));
    if (!result) {
      return advised(result.error());
    }
    return result;
  }

  [[nodiscard]] Error advised(const Error& error) const {
    const bool missing =
        error.code() == Errc::table_missing || error.code() == Errc::family_missing;
    return missing && error.hint().empty()
               ? error.with_hint("check the prefix and namespace, or call db.ensure<" +
                                 std::string(type_.name) + ">() to create it")
               : error;
  }

  const model::EntityType& type_;
  Duration timeout_;
  std::optional<TableTasks> tasks_;
  std::optional<Error> schema_error_;
};

}  // namespace hbdao::engine
