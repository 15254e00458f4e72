#include <hbdao/engine/schema/schema.hpp>

#include <algorithm>
#include <numeric>
#include <random>

#include "cli/commands.hpp"
#include "cli/entity_reader.hpp"
#include "cli/session.hpp"
#include "cli/skew.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using Keys = std::vector<std::string>;

constexpr std::size_t most_key_bytes = std::size_t{128} << 20U;
/// With fewer rows for each region in a stretch of writes, chance would look like skew.
constexpr std::size_t rows_per_region = 5;
constexpr std::size_t fewest_stretches = 4;

/// The keys of the entity's table, or of one index, in the order of writing.
struct Design {
  std::string title;
  const engine::KeyLayout* layout;
  const Keys* declared_splits;
  const engine::Index* index = nullptr;
  Keys keys{};
};

struct Spread {
  std::vector<std::size_t> rows;
  /// Each region's greatest share of a stretch of consecutive writes.
  std::vector<double> peaks;
  /// The busiest region's share of a stretch, on average.
  double busiest = 0;
};

Spread spread_of(const Keys& keys, const Keys& splits) {
  const std::size_t regions = splits.size() + 1;
  const std::size_t stretches = std::clamp<std::size_t>(keys.size() / (rows_per_region * regions),
                                                        1, std::max<std::size_t>(100, 4 * regions));
  Spread spread{std::vector<std::size_t>(regions), std::vector<double>(regions)};
  for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
    const std::size_t begin = keys.size() * stretch / stretches;
    const std::size_t end = keys.size() * (stretch + 1) / stretches;
    std::vector<double> shares(regions);
    for (std::size_t i = begin; i < end; ++i) {
      const auto region =
          static_cast<std::size_t>(std::ranges::upper_bound(splits, keys[i]) - splits.begin());
      ++spread.rows[region];
      shares[region] += 1 / static_cast<double>(end - begin);
    }
    std::ranges::transform(shares, spread.peaks, spread.peaks.begin(), std::ranges::max);
    spread.busiest += std::ranges::max(shares) / static_cast<double>(stretches);
  }
  return spread;
}

/// Splits that give each region as many of these keys. They never cut a bucket, whose later rows
/// would all fall on one side.
Keys even_splits(const Design& design, std::size_t regions) {
  std::vector<std::string_view> sorted(design.keys.begin(), design.keys.end());
  std::ranges::sort(sorted);
  const engine::Part& first = design.layout->parts().front();
  Keys splits;
  for (std::size_t region = 1; region < regions; ++region) {
    const std::size_t at = sorted.size() * region / regions;
    std::string_view split = sorted[at];
    if (first.derived()) {
      // Half a bucket on, which rounds to the nearest start of one.
      split = sorted[at + (first.buckets() > 0
                               ? sorted.size() / std::max(2 * first.buckets(), 2 * regions)
                               : 0)];
      split = split.substr(0, std::min<std::size_t>(first.width, 4));
    } else {
      const std::string_view before = sorted[at - std::max<std::size_t>(1, at / region / 20)];
      const auto same = std::ranges::mismatch(before, split).in2 - split.begin();
      split = split.substr(0, static_cast<std::size_t>(same) + 1);
    }
    if (split > sorted.front() && (splits.empty() || split > splits.back())) {
      splits.emplace_back(split);
    }
  }
  return splits;
}

std::string splits_annotation(const Keys& splits) {
  Keys literals;
  std::ranges::transform(splits, std::back_inserter(literals), cpp_literal);
  return "splits({" + joined(literals) + "})";
}

void print_regions(const Keys& splits, const Spread& spread, std::size_t total) {
  std::size_t width = 10;
  for (const std::string& split : splits) {
    width = std::max(width, escape(split).size());
  }
  print(fmt::format("  {:<{}}  {:<25}  {}\n", "first key", width, "rows", "writes at its peak"));
  for (std::size_t region = 0; region <= splits.size(); ++region) {
    const double share = static_cast<double>(spread.rows[region]) / static_cast<double>(total);
    print(fmt::format("  {:<{}}  {} {:3.0f}%  {} {:3.0f}%\n",
                      region == 0 ? "(start)" : escape(splits[region - 1]), width, bar(share),
                      100 * share, bar(spread.peaks[region]), 100 * spread.peaks[region]));
  }
}

std::string cause_of_hot_spot(const Design& design) {
  const engine::Part& first = design.layout->parts().front();
  const Keys& keys = design.keys;
  if (first.derived()) {
    return fmt::format(
        "Consecutive rows share their bucket: hash a member that varies more than {}, "
        "or use more buckets.",
        first.field().path);
  }
  const std::size_t step = std::max<std::size_t>(1, keys.size() / 20);
  std::size_t rises = 0;
  std::size_t steps = 0;
  for (std::size_t i = step; i < keys.size(); i += step, ++steps) {
    rises += keys[i] > keys[i - step] ? 1 : 0;
  }
  return fmt::format(
      "{} No split cures that. Start with salt(16, c.{}), or another hash.",
      10 * rises >= 8 * steps   ? "Keys rise as rows come, so new ones meet at the end."
      : 10 * rises <= 2 * steps ? "Keys fall as rows come, so new ones meet at the start."
                                : "Consecutive rows start with the same bytes.",
      design.layout->fields().back()->path);
}

/// True for a hot spot.
bool judge(const Design& design, std::size_t wanted_regions) {
  const std::size_t total = design.keys.size();
  const std::size_t regions =
      std::min(wanted_regions, total / (rows_per_region * fewest_stretches));
  print(fmt::format("\n{}: {}\n", design.title, design.layout->describe()));
  if (regions < 2) {
    print("  The sample has too few of its keys.\n");
    return false;
  }
  const Keys splits = even_splits(design, regions);
  const Spread spread = spread_of(design.keys, splits);
  print_regions(splits, spread, total);
  const bool hot = is_hot(spread.busiest, regions);
  print(
      fmt::format("  {}: the busiest region takes {:.0f}% of the writes at a time; an even share "
                  "of {} is {:.0f}%.\n",
                  hot ? "HOT SPOT" : "Well spread", 100 * spread.busiest, regions,
                  100 / static_cast<double>(regions)));
  if (hot) {
    print("  " + cause_of_hot_spot(design) + "\n");
  }
  if (const Keys& declared = *design.declared_splits; !declared.empty()) {
    const Spread now = spread_of(design.keys, declared);
    print(fmt::format(
        "  Of the {} regions that it is created with, the fullest has {}% of the rows, "
        "and the busiest {:.0f}% of the writes.\n",
        declared.size() + 1, 100 * std::ranges::max(now.rows) / total, 100 * now.busiest));
  }
  if (!splits.empty()) {
    print(fmt::format("  To even out the rows: {}\n", splits_annotation(splits)));
  }
  return hot;
}

/// An export lists a salted table bucket by bucket, which is not how its rows came.
void restore_order(std::vector<Design>& designs, const Keys& ids) {
  const Design& table = designs.front();
  if (ids.empty() && !table.layout->parts().front().derived() &&
      std::ranges::is_sorted(table.keys)) {
    say("The sample is sorted by row key. If it is an export, it has lost the order in which its "
        "rows came, and a hot spot that it shows may be none.");
  }
  if (!table.layout->parts().front().derived() || !std::ranges::is_sorted(table.keys) ||
      std::ranges::is_sorted(ids) == !ids.empty()) {
    return;
  }
  say(ids.empty() ? "The sample is sorted by row key, so it is shuffled first."
                  : "The sample is sorted by row key, so it is put in the order of its ids first.");
  std::vector<std::size_t> order(table.keys.size());
  std::iota(order.begin(), order.end(), 0);
  if (ids.empty()) {
    std::ranges::shuffle(order, std::mt19937(1));
  } else {
    std::ranges::sort(order, {}, [&ids](std::size_t row) { return std::string_view(ids[row]); });
  }
  for (Design& design : designs) {
    Keys ordered;
    for (const std::size_t row : order) {
      ordered.push_back(std::move(design.keys[row]));
    }
    design.keys = std::move(ordered);
  }
}

}  // namespace

Exit advise(Session& session) {
  const Entity& entity = session.entity();
  const engine::Schema& schema = entity.schema();
  std::vector<Design> designs{{"Row key", &schema.key, &schema.shape.splits}};
  for (const engine::Index& index : schema.indexes) {
    designs.push_back({"Index " + index.name, &index.layout, &index.shape.splits, &index});
  }
  EntityReader reader(entity, session.arguments);
  const OwnedEntity row = entity.create();
  Keys ids;
  std::size_t rows = 0;
  bool numbered = false;
  for (std::size_t bytes = 0; bytes < most_key_bytes && reader.advance();) {
    try {
      reader.read(row.get());
      numbered = entity.give_stand_in_id(row.get(), ++rows) || numbered;
      for (Design& design : designs) {
        design.keys.push_back(design.index == nullptr ? entity.row_key(row.get())
                              : design.index->lists(row.get())
                                  ? design.layout->encode(row.get()).value()
                                  : "");
        bytes += sizeof(std::string) + design.keys.back().size();
      }
      if (entity.serial() != nullptr) {
        entity.serial()->write(row.get(), ids.emplace_back());
      }
    } catch (const Failure& failure) {
      fail(failure.code, "{}:{}: {}", reader.input().name(), reader.record().line, failure.what());
    }
  }
  if (constexpr std::size_t fewest = 2 * rows_per_region * fewest_stretches; rows < fewest) {
    fail(Exit::bad_data, "the sample has {}; advice needs {} at least", counted(rows, "row"),
         fewest);
  }
  restore_order(designs, ids);
  print(fmt::format("{} of {}, written in this order{}\n", counted(rows, "row"), entity.name(),
                    numbered ? " under today's ids" : ""));
  bool hot = false;
  for (Design& design : designs) {
    std::erase(design.keys, "");
    hot = judge(design, session.arguments.regions) || hot;
  }
  return hot ? Exit::needs_attention : Exit::ok;
}

}  // namespace hbdao::command_line
