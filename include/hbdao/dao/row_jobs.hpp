#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/model/requests.hpp>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

// The jobs of the calls that name their rows. One that blocks refers to its arguments, and one
// that does not owns them.
namespace hbdao::detail {

struct NoEdit {
  static void bind(model::Edit& /*edit*/) {}
};

template <class R, class Parameter>
std::type_identity<Parameter> parameter_of(R (*)(Parameter));
template <class R, class C, class Parameter>
std::type_identity<Parameter> parameter_of(R (C::*)(Parameter));
template <class R, class C, class Parameter>
std::type_identity<Parameter> parameter_of(R (C::*)(Parameter) const);

template <class F, class T>
concept TakesCopy =
    std::same_as<decltype(parameter_of(std::declval<F>())), std::type_identity<T>> ||
    std::same_as<decltype(parameter_of(&F::operator())), std::type_identity<T>> ||
    std::same_as<decltype(parameter_of(&F::template operator()<T>)), std::type_identity<T>>;

template <class F, class T>
concept ReturnsCopy =
    std::same_as<decltype(parameter_of(&F::operator())), std::type_identity<const T&>> &&
    std::same_as<std::invoke_result_t<F&, T&>, T>;

template <class T, class Function>
struct Changing {
  static_assert(!TakesCopy<std::decay_t<Function>, T> && !ReturnsCopy<std::decay_t<Function>, T>,
                "this function changes only a copy of the entity: take it as T&");

  Function change;
  model::Predicate::Ptr only_if{};

  void operator()(void* entity) const {
    // A job is never const itself, and its function may be a mutable lambda.
    static_cast<void>(const_cast<Changing&>(*this).change(*static_cast<T*>(entity)));
  }
  void bind(model::Edit& edit) { edit = {*this, std::move(only_if)}; }
};

struct Counting {
  model::Member counter;
  void bind(model::Edit& edit) const { edit.member = &counter; }
};

/// The engine writes only to entities that the DAO made or copied, which are not const.
template <class T>
model::Slot slot_for(const T& entity) {
  return {const_cast<T*>(std::addressof(entity))};
}

template <auto Convert>
auto outcome_of(const model::Slot& slot) -> decltype(Convert(slot)) {
  if (slot.error) {
    return *slot.error;
  }
  return Convert(slot);
}

template <auto Convert, class Entity, class Edit = NoEdit>
struct RowJob {
  model::Verb verb;
  Entity entity;
  Edit edit{};
  model::Slot slot{};
  model::RowsRequest request{{verb}};

  model::Request& bind() {
    slot = slot_for(entity);
    request.slots = std::span(&slot, 1);
    edit.bind(request.edit);
    return request;
  }
  auto finish() { return outcome_of<Convert>(slot); }
};

/// A call on one entry of the map at `Path`. The entity has its row's key, and that entry.
template <class Path, model::Verb Action>
struct EntryJob {
  using Map = typename Path::Value;
  using Value = typename Map::mapped_type;

  typename Path::Entity entity;
  model::Member member;
  typename Map::key_type key;
  Value value{};
  mutable bool was_there = false;
  model::Slot slot{};
  model::RowsRequest request{{Action}};

  void operator()(void* read) const {
    auto& found = *static_cast<typename Path::Entity*>(read);
    if constexpr (Action == model::Verb::put_entry) {
      Path::write(found).insert_or_assign(key, value);
    } else {
      was_there = Path::read(found) != nullptr && Path::write(found).erase(key) != 0;
    }
  }

  model::Request& bind() {
    Path::write(entity).insert_or_assign(key, value);
    slot = slot_for(entity);
    request.slots = std::span(&slot, 1);
    request.edit = {*this, nullptr, &member};
    return request;
  }

  auto finish() {
    if constexpr (Action == model::Verb::put_entry) {
      return slot.error ? Result<void>(*slot.error) : Result<void>();
    } else if constexpr (Action == model::Verb::erase_entry) {
      const bool failed = slot.error && slot.error->code() != Errc::not_found;
      return failed ? Result<bool>(*slot.error) : Result<bool>(was_there && !slot.error);
    } else {
      using Outcome = Result<std::optional<Value>>;
      Map& map = Path::write(entity);
      return slot.error                 ? Outcome(*slot.error)
             : !slot.hit || map.empty() ? Outcome(std::nullopt)
                                        : Outcome(std::optional(std::move(map.begin()->second)));
    }
  }
};

template <auto Convert, class Entities, class Edit = NoEdit>
struct BatchJob {
  model::Verb verb;
  Entities entities;
  Edit edit{};
  std::vector<model::Slot> slots{};
  model::RowsRequest request{{verb}};

  model::Request& bind() {
    slots.reserve(entities.size());
    for (const auto& entity : entities) {
      slots.push_back(slot_for(entity));
    }
    request.slots = slots;
    request.is_batch = true;
    edit.bind(request.edit);
    return request;
  }

  auto finish() {
    std::vector<decltype(Convert(slots[0]))> outcomes;
    outcomes.reserve(slots.size());
    for (const model::Slot& slot : slots) {
      outcomes.push_back(outcome_of<Convert>(slot));
    }
    return outcomes;
  }
};

template <class T, class Range>
struct LoadJob {
  Range entities;
  std::optional<decltype(std::ranges::begin(std::declval<Range&>()))> position{};
  model::LoadRequest request{{model::Verb::load}};

  Result<bool> operator()(void* into) const {
    return const_cast<LoadJob&>(*this).next(*static_cast<T*>(into));
  }

  model::Request& bind() {
    request.source = *this;
    return request;
  }
  Result<std::size_t> finish() {
    return request.error ? Result<std::size_t>(*request.error) : request.loaded;
  }

  Result<bool> next(T& entity) {
    if (position) {
      ++*position;
    } else {
      position.emplace(std::ranges::begin(entities));
    }
    if (*position == std::ranges::end(entities)) {
      return false;
    }
    return assign(entity, **position);
  }

  template <class Input>
  static Result<bool> assign(T& entity, Input&& input) {
    if constexpr (std::same_as<std::remove_cvref_t<Input>, Result<T>>) {
      if (!input) {
        return input.error();
      }
      entity = *std::forward<Input>(input);
    } else {
      entity = std::forward<Input>(input);
    }
    return true;
  }
};

/// `Outcome` is `IndexReport`, `MigrationReport`, the vector of `IndexStatus`, or `void`.
template <class Outcome>
struct UpkeepJob {
  model::UpkeepRequest request;

  model::Request& bind() { return request; }
  Result<Outcome> finish() {
    if (request.error) {
      return *request.error;
    }
    if constexpr (std::is_void_v<Outcome>) {
      return {};
    } else if constexpr (std::same_as<Outcome, IndexReport>) {
      return std::move(request.report);
    } else if constexpr (std::same_as<Outcome, MigrationReport>) {
      return std::move(request.migrated);
    } else {
      return std::move(request.indexes);
    }
  }
};

}  // namespace hbdao::detail
