#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/write/adder.hpp>
#include <hbdao/engine/write/batch.hpp>
#include <hbdao/engine/write/row_change.hpp>
#include <hbdao/model/engine.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Streams entities into a table, chunk by chunk, without reads or conditions.
class Loader {
 public:
  /// `adder` is null if the key has no serial.
  Loader(const Context& context, Call& call, Adder* adder, model::Source source)
      : context_(context), schema_(context.schema), call_(call), adder_(adder), source_(source) {}

  Task<Result<std::size_t>> run() {
    HBDAO_CO_CHECK(context_.catalog.permit(call_, Access::write));
    std::optional<Error> failure;
    while (!failure && !input_ended_) {
      const Result<void> read = read_chunk();
      call_.renew();
      HBDAO_CO_LET(stored, store_chunk());
      if (!stored || !read) {
        failure = stored ? read.error() : stored.error();
      }
    }
    if (failure) {
      co_return failure->with("loaded", loaded_);
    }
    co_return loaded_;
  }

 private:
  static constexpr std::size_t rows_per_chunk = 10'000;
  static constexpr std::size_t bytes_per_chunk = std::size_t{16} << 20U;

  struct Input {
    OwnedEntity entity;
    Mutation cells{};
    std::optional<Day> day{};  ///< Set if its id is to be drawn.
    std::string key{};
    bool is_large = false;
  };

  /// On failure, the chunk holds the inputs before the bad one.
  Result<void> read_chunk() {
    // Small strings keep their room from chunk to chunk. Large ones would add up.
    for (Input& input : std::span(chunk_).first(size_)) {
      input = {input.is_large ? make_entity(*schema_.type) : std::move(input.entity)};
    }
    size_ = 0;
    for (std::size_t bytes = 0; size_ < rows_per_chunk && bytes < bytes_per_chunk; ++size_) {
      if (size_ == chunk_.size()) {
        chunk_.push_back({make_entity(*schema_.type)});
      }
      Input& input = chunk_[size_];
      const auto more = source_(input.entity.get());
      if (!more || !*more) {
        input_ended_ = true;
        return more ? Result<void>() : more.error();
      }
      if (auto prepared = prepare(input); !prepared) {
        return prepared;
      }
      bytes += input.cells.value_bytes();
      input.is_large = input.cells.value_bytes() > bytes_per_chunk / rows_per_chunk;
    }
    return {};
  }

  Result<void> prepare(Input& input) {
    if (adder_ != nullptr && id_of(input).empty()) {
      const auto today = adder_->counter().today();
      if (!today) {
        return today.error();
      }
      input.day = *today;
    } else if (auto keyed = find_key(input); !keyed) {
      return keyed;
    }
    auto cells = encode_cells(schema_, input.key, input.entity.get());
    if (!cells) {
      return cells.error();
    }
    input.cells = std::move(*cells);
    return {};
  }

  [[nodiscard]] std::string_view id_of(const Input& input) const {
    return std::get<std::string_view>(schema_.serial->field().scalar(input.entity.get()));
  }

  Result<void> find_key(Input& input) const {
    auto key = encode_new_key(schema_, input.entity.get());
    if (!key) {
      return key.error();
    }
    input.key = std::move(*key);
    if (!input.day && !drawn_.empty()) {
      const auto range = drawn_.lower_bound(std::string(id_of(input)));
      if (range != drawn_.end() && range->second <= id_of(input)) {
        return row_error(schema_, input.key, Errc::already_exists,
                         "this load drew that id for an earlier row")
            .with_hint("load the rows that have ids first");
      }
    }
    return {};
  }

  /// Rows with ids go first, so that draws pass over them.
  Task<Result<void>> store_chunk() {
    HBDAO_CO_TRY(permit, context_.catalog.permit(call_, Access::write));
    permit_ = std::move(permit);
    std::vector<Input*> with_ids;
    std::map<Day, std::vector<Input*>> by_day;
    for (Input& input : std::span(chunk_).first(size_)) {
      (input.day ? by_day[*input.day] : with_ids).push_back(&input);
    }
    HBDAO_CO_CHECK(must_read_to_write(schema_, *permit_) ? put_carefully(with_ids)
                                                         : overwrite(with_ids));
    for (auto& [day, inputs] : by_day) {
      HBDAO_CO_CHECK(draw_and_store(day, inputs));
    }
    loaded_ += size_;
    co_return Result<void>();
  }

  Task<Result<void>> draw_and_store(Day day, std::vector<Input*>& inputs) {
    SerialCounter& counter = adder_->counter();
    HBDAO_CO_TRY(drawn, counter.draw(call_, day, inputs.size(), Check::scan));
    Result<void> numbered;
    std::size_t count = 0;
    for (; count < inputs.size(); ++count) {
      const auto assigned = counter.assign(day, drawn.first + count, inputs[count]->entity.get());
      numbered = assigned ? find_key(*inputs[count]) : assigned.error();
      if (!numbered) {
        break;
      }
    }
    inputs.resize(count);
    // Where no scan can vouch for the ids, each row is read before it is written.
    HBDAO_CO_CHECK(drawn.seen_missing && !must_read_to_write(schema_, *permit_)
                       ? overwrite(inputs)
                       : insert_or_add(day, inputs));
    for (const Input* input : inputs) {
      note_drawn(id_of(*input));
    }
    // If these were the chunk's leading inputs, they count although the chunk failed.
    loaded_ += !numbered && count > 0 && inputs.back() == &chunk_[count - 1] ? count : 0;
    co_return numbered;
  }

  /// Keeps runs of consecutive ids as one range.
  void note_drawn(std::string_view id) {
    const SerialFormat format(*schema_.serial);
    auto run = drawn_.extract(format.id(*format.number(id) - 1));
    if (run) {
      run.key() = id;
      drawn_.insert(drawn_.end(), std::move(run));
    } else {
      drawn_.emplace(id, id);
    }
  }

  Task<Result<void>> overwrite(const std::vector<Input*>& inputs) {
    // One batch has no order, so of two inputs with one key only the later is sent.
    std::unordered_map<std::string_view, const Input*> latest(inputs.size());
    for (const Input* input : inputs) {
      latest[input->key] = input;
    }
    const Row unread;
    std::deque<RowChange> changes;
    std::vector<RowOp*> entries;
    std::vector<RowOp*> commits;
    bool deletes = false;
    for (Input* input : inputs) {
      if (latest[input->key] != input) {
        continue;
      }
      RowChange& change =
          changes.emplace_back(schema_, *permit_, input->key, unread, context_.tokens.next());
      // A row with a drawn id is new, and needs no deletes for its nulls.
      auto described = input->day ? change.write(input->entity.get(), input->cells, nullptr)
                                  : change.overwrite(input->entity.get(), std::move(input->cells));
      if (!described) {
        co_return described;
      }
      deletes = deletes || change.mutation().deletes() > 0;
      for (RowOp& entry : change.new_entries) {
        entries.push_back(&entry);
      }
      commits.push_back(&change.commit);
    }
    const Instant not_after = call_.now() + longest_write;
    HBDAO_CO_AWAIT(context_.store.execute(call_, entries));
    for (const RowChange& change : changes) {
      if (auto prepared = check_prepared(change.new_entries); !prepared) {
        co_return prepared;
      }
    }
    call_.renew();
    HBDAO_CO_TRY(fresh, context_.catalog.permit(call_, Access::write));
    if (call_.now() > not_after || fresh->asks_more_than(*permit_)) {
      co_return call_.now() > not_after ? stalled_write(schema_) : overtaken_write(schema_);
    }
    HBDAO_CO_AWAIT(context_.store.execute(call_, commits));
    if (deletes) {
      HBDAO_CO_AWAIT(call_.home().sleep_until(context_.next_tick(call_.now())));
    }
    co_return first_error(commits);
  }

  /// Runs the inputs through the full protocol, and gives each one's outcome.
  Task<std::vector<model::Slot>> write_each(Action action, const std::vector<Input*>& inputs) {
    std::vector<model::Slot> slots;
    slots.reserve(inputs.size());
    for (const Input* input : inputs) {
      slots.push_back({input->entity.get()});
    }
    const std::vector<model::Slot*> pointers = pointers_to(std::span(slots));
    const WriteOrder order{action};
    HBDAO_CO_AWAIT(write_rows(context_, call_, order, pointers));
    co_return slots;
  }

  Task<Result<void>> put_carefully(const std::vector<Input*>& inputs) {
    HBDAO_CO_LET(slots, write_each(Action::put, inputs));
    co_return first_error(slots);
  }

  Task<Result<void>> insert_or_add(Day day, const std::vector<Input*>& inputs) {
    HBDAO_CO_LET(slots, write_each(Action::insert, inputs));
    std::vector<model::Slot*> taken;
    for (model::Slot& slot : slots) {
      if (slot.error && slot.error->code() == Errc::already_exists) {
        taken.push_back(&slot);
      }
    }
    HBDAO_CO_AWAIT(adder_->add_round(call_, day, taken));
    co_return first_error(slots);
  }

  const Context& context_;
  const Schema& schema_;
  Call& call_;
  Adder* adder_;
  model::Source source_;
  std::shared_ptr<const Permit> permit_;

  std::vector<Input> chunk_;
  std::size_t size_ = 0;
  bool input_ended_ = false;
  std::size_t loaded_ = 0;
  std::map<std::string, std::string> drawn_;  ///< From each run's last id to its first.
};

}  // namespace hbdao::engine
