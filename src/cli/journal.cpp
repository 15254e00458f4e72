#include "cli/journal.hpp"

#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/mapping/codec.hpp>

#include <algorithm>
#include <chrono>
#include <random>
#include <set>
#include <unordered_set>

#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

constexpr std::string_view family = engine::default_family;
/// An import is found by any of its first rows, wherever a first batch has it, and told from others
/// by more of them.
constexpr std::size_t anchor_rows = 8;
constexpr std::size_t sample_rows = 1'000;
constexpr std::size_t newest_per_anchor = 16;

// Beside a fingerprint and 0, which give the first id that such a row had.
SpillMap::Key next_after(std::uint64_t number) { return {number, 1}; }
SpillMap::Key is_unclaimed(std::uint64_t number) { return {number, 2}; }

std::string packed_fingerprints(std::span<const Numbered> rows) {
  std::string bytes;
  for (const Numbered& row : rows) {
    append_big_endian(bytes, row.fingerprint);
  }
  return bytes;
}

/// Sorts by time.
std::string new_name() {
  using namespace std::chrono;
  const auto now = floor<microseconds>(system_clock::now());
  return fmt::format("{}+{:08x}", std::string_view(Codec<sys_time<microseconds>>::encode(now)),
                     std::random_device()());
}

std::string_view value_of(const Row& row, std::string_view qualifier) {
  const Cell* cell = row.find(family, qualifier);
  return cell != nullptr ? cell->value : "";
}

std::size_t rows_in_both(std::string_view sample, std::span<const Numbered> opening) {
  std::unordered_multiset<std::uint64_t> ours;
  for (const Numbered& row : opening) {
    ours.insert(row.fingerprint);
  }
  for (; sample.size() >= 8; sample.remove_prefix(8)) {
    ours.extract(read_big_endian<std::uint64_t>(sample.data()));
  }
  return opening.size() - ours.size();
}

}  // namespace

Journal::Journal(Session& session, const Entity& entity, std::span<const Numbered> opening)
    : session_(session),
      table_(entity.schema().serial_table),
      prefix_("~import/" + entity.schema().name + "/"),
      import_(new_name()) {
  const std::string opening_row = fmt::format("{}opening/{:016x}", prefix_,
                                              SpillMap::key_of(packed_fingerprints(opening)).high);
  std::vector<std::string> anchors;
  for (const Numbered& row : opening) {
    anchors.push_back(fmt::format("{}row/{:016x}", prefix_, row.fingerprint));
  }
  const std::string same_opening = read(opening_row, "IMPORT");
  const std::string earlier = session.arguments.anew  ? ""
                              : !same_opening.empty() ? same_opening
                                                      : find_earlier(opening, anchors);
  if (!earlier.empty()) {
    import_ = earlier;
    continues_ = import_.substr(0, import_.find('.')) + "Z";
    load();
  } else if (session.arguments.resume) {
    fail(Exit::not_found, "no earlier import had the first rows of this file");
  }
  put(opening_row, "IMPORT", import_, same_opening);
  put(prefix_ + import_, "SAMPLE",
      packed_fingerprints(opening.first(std::min(opening.size(), sample_rows))));
  anchors.resize(std::min(anchors.size(), anchor_rows));
  for (const std::string& anchor : anchors) {
    put(anchor, import_, "");
  }
}

std::string Journal::find_earlier(std::span<const Numbered> opening,
                                  const std::vector<std::string>& anchors) {
  std::set<std::string, std::greater<>> candidates;
  std::vector<RowOp> gets;
  gets.reserve(anchors.size());
  for (const std::string& anchor : anchors) {
    gets.push_back({table_, anchor, Get{}});
  }
  session_.execute(gets);
  for (const RowOp& get : gets) {
    const std::span<const Cell> cells = get.found.cells;
    for (const Cell& cell : cells.last(std::min(cells.size(), newest_per_anchor))) {
      candidates.emplace(cell.qualifier);
    }
  }
  std::string doubt;
  for (const std::string& candidate : candidates) {
    const std::string row = prefix_ + candidate;
    RowOp get{table_, row, Get{}};
    session_.execute({&get, 1});
    const std::string_view sample = value_of(get.found, "SAMPLE");
    const std::size_t size = sample.size() / 8;
    const std::size_t shared = rows_in_both(sample, opening);
    const bool alike = shared > 0 && 2 * shared >= std::min(size, opening.size());
    if ((shared == size && alike && value_of(get.found, "COMPLETE").empty()) ||
        (shared > 0 && session_.arguments.resume)) {
      return candidate;
    }
    if (alike && doubt.empty()) {
      doubt = fmt::format("this file has {} of the first {} of the import of {}Z", grouped(shared),
                          counted(size, "row"), candidate.substr(0, candidate.find('.')));
    }
  }
  if (!doubt.empty()) {
    fail(Exit::usage,
         "{}, and they have no ids\n"
         "hint: --resume takes them for the same rows, and replaces those that differ between "
         "them; --anew stores them again under new ids",
         doubt);
  }
  return "";
}

/// Backward, so that rows which are alike end up chained in their order.
void Journal::load() {
  const std::string rows = prefix_ + import_ + "/";
  const Scan batches{table_, {rows, engine::after_prefix(rows)}, Direction::backward};
  session_.scan(batches, [this](const Row& row) {
    ++batches_;
    for (std::string_view rest = value_of(row, "ROWS"); rest.size() >= 16; rest.remove_suffix(16)) {
      const auto fingerprint = read_big_endian<std::uint64_t>(rest.end() - 16);
      const auto number = read_big_endian<std::uint64_t>(rest.end() - 8);
      // An edited row is recorded again under its number, and only that later record counts.
      if (earlier_.set(is_unclaimed(number), 1) == 0) {
        ++unclaimed_;
        if (const std::uint64_t later = earlier_.set({fingerprint, 0}, number); later != 0) {
          earlier_.set(next_after(number), later);
        }
      }
    }
    return true;
  });
}

bool Journal::claim(std::uint64_t number) {
  const bool free = earlier_.set(is_unclaimed(number), 0) != 0;
  unclaimed_ -= free ? 1 : 0;
  return free;
}

void Journal::recall(std::span<Numbered> rows) {
  for (Numbered& row : rows) {
    while (unclaimed_ > 0 && row.number == 0) {
      const std::uint64_t number = earlier_.find({row.fingerprint, 0});
      if (number == 0) {
        break;
      }
      earlier_.set({row.fingerprint, 0}, earlier_.find(next_after(number)));
      row.number = claim(number) ? number : 0;
    }
  }
  // Unknown rows that exactly fill a gap between two known ones are those rows, edited.
  std::size_t gap = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].number == 0) {
      ++gap;
      continue;
    }
    const bool fills = last_recalled_ != 0 && rows[i].number == last_recalled_ + gap + 1;
    for (; fills && gap > 0; --gap) {
      if (claim(rows[i].number - gap)) {
        rows[i - gap] = {rows[i - gap].fingerprint, rows[i].number - gap, true};
      }
    }
    gap = 0;
    last_recalled_ = rows[i].number;
  }
  last_recalled_ = gap == 0 ? last_recalled_ : 0;
}

void Journal::record(std::span<const Numbered> rows) {
  std::string bytes;
  for (const Numbered& row : rows) {
    append_big_endian(bytes, row.fingerprint);
    append_big_endian(bytes, row.number);
  }
  if (!rows.empty()) {
    put(fmt::format("{}{}/{:010}", prefix_, import_, batches_++), "ROWS", bytes, "");
  }
}

void Journal::complete() { put(prefix_ + import_, "COMPLETE", "true"); }

std::string Journal::read(const std::string& row, std::string_view qualifier) {
  RowOp op{table_, row, Get{}};
  session_.execute({&op, 1});
  return std::string(value_of(op.found, qualifier));
}

void Journal::put(const std::string& row, std::string_view qualifier, std::string_view value,
                  std::optional<std::string> expected) {
  Mutation mutation;
  if (expected) {
    mutation.guard = Guard{family, qualifier, std::move(*expected)};
  }
  mutation.put(family, qualifier, value);
  RowOp op{table_, row, std::move(mutation)};
  session_.execute({&op, 1});
  if (!op.applied) {
    fail(Exit::unreachable, "another import of this file is running, and has overtaken this one");
  }
}

}  // namespace hbdao::command_line
