#include "cli/numbering.hpp"

#include <hbdao/engine/schema/schema.hpp>

#include <utility>

namespace hbdao::command_line {

std::uint64_t fingerprint(const Record& record, const Entity& type, const void* entity) {
  std::uint64_t sum = 0;
  std::string text;
  for (const Datum& datum : record.data) {
    const Attribute* attribute = datum.attribute;
    if (attribute == nullptr || attribute == type.serial() || attribute->is_null(entity)) {
      continue;
    }
    text.clear();
    attribute->write(entity, text);
    // FNV-1a of the name and the value, stirred so that a sum of them stays well spread.
    std::uint64_t hash = 0xCBF29CE484222325U;
    for (const std::string_view piece : {std::string_view(attribute->name), {"="}, {text}}) {
      for (const char c : piece) {
        hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
      }
    }
    hash = (hash ^ hash >> 32U) * 0x9E3779B97F4A7C15U;
    sum += hash ^ hash >> 29U;
  }
  return sum;
}

Numbering::Numbering(Session& session, const Entity& entity,
                     std::function<bool(const Incoming&)> reserve)
    : session_(session), entity_(entity), reserve_(std::move(reserve)) {}

void Numbering::assign(Batch rows) {
  std::erase_if(rows, [](const Incoming* row) { return !row->fingerprint; });
  if (rows.empty()) {
    return;
  }
  std::vector<Numbered> numbers;
  for (const Incoming* row : rows) {
    numbers.push_back({*row->fingerprint});
  }
  if (!journal_) {
    journal_.emplace(session_, entity_, numbers);
    source_.emplace(session_, entity_);
  }
  journal_->recall(numbers);

  Batch known;
  Batch fresh;
  std::vector<Numbered> drawn;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (numbers[i].number != 0) {
      set_id(*rows[i], numbers[i].number);
    }
    if (numbers[i].number == 0 || !reserve_(*rows[i])) {
      fresh.push_back(rows[i]);
      rows[i]->is_new = true;
      drawn.push_back({numbers[i].fingerprint});
    } else if (numbers[i].edited) {
      edited_.emplace_back(rows[i], numbers[i]);
    } else {
      known.push_back(rows[i]);
    }
  }
  // A stored row is left alone, since the application may have changed it since.
  const std::vector<bool> stored = exist(*session_.steady_table(entity_), known);
  for (std::size_t i = 0; i < known.size(); ++i) {
    known[i]->fate = stored[i] ? Incoming::Fate::stored_before : Incoming::Fate::waiting;
  }
  draw(fresh, drawn);
  journal_->record(drawn);
}

void Numbering::note_stored() {
  std::vector<Numbered> stored;
  for (const auto& [row, numbered] : std::exchange(edited_, {})) {
    if (row->fate == Incoming::Fate::stored) {
      stored.push_back(numbered);
      ++replaced_;
    }
  }
  if (journal_) {
    journal_->record(stored);
  }
}

void Numbering::set_id(Incoming& row, std::uint64_t number) const {
  const engine::Part& serial = *entity_.schema().serial;
  serial.field().parse(engine::SerialFormat(serial).id(number), row.entity.get());
}

void Numbering::draw(const Batch& rows, std::vector<Numbered>& numbers) {
  for (;;) {
    Batch waiting;
    std::vector<Numbered*> places;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (numbers[i].number == 0) {
        waiting.push_back(rows[i]);
        places.push_back(&numbers[i]);
      }
    }
    if (waiting.empty()) {
      return;
    }
    const SerialSource::Run run = source_->draw(waiting.size());
    for (std::size_t i = 0; i < waiting.size(); ++i) {
      set_id(*waiting[i], run.first + i);
    }
    const std::vector<bool> taken = run.seen_missing
                                        ? std::vector<bool>(waiting.size())
                                        : exist(*session_.steady_table(entity_), waiting);
    for (std::size_t i = 0; i < waiting.size(); ++i) {
      places[i]->number = !taken[i] && reserve_(*waiting[i]) ? run.first + i : 0;
    }
  }
}

}  // namespace hbdao::command_line
