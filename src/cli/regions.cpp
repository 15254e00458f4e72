#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/heat_map.hpp"
#include "cli/row_writer.hpp"
#include "cli/session.hpp"
#include "cli/skew.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using Clock = std::chrono::steady_clock;
using Loads = std::vector<RegionLoad>;

constexpr std::size_t most_cells = 250'000;

std::vector<RegionRate> rates_between(const Loads& before, const Loads& after, double seconds) {
  std::vector<RegionRate> rates;
  for (const RegionLoad& load : after) {
    const auto old = std::ranges::lower_bound(before, load.start, {}, &RegionLoad::start);
    // A region counts from zero again when it moves, splits or reopens.
    const bool counts_on = old != before.end() && old->name == load.name &&
                           old->server == load.server && old->reads <= load.reads &&
                           old->writes <= load.writes;
    rates.push_back({load, static_cast<double>(load.reads - (counts_on ? old->reads : 0)) / seconds,
                     static_cast<double>(load.writes - (counts_on ? old->writes : 0)) / seconds});
  }
  return rates;
}

/// Ctrl-C ends the watch early, with what it has seen.
std::vector<Interval> watch(Session& session, const std::string& table, Loads loads) {
  const Arguments& arguments = session.arguments;
  const std::size_t samples = arguments.samples.value_or(arguments.html.empty() ? 1 : 30);
  if (samples * loads.size() > most_cells && samples > 1) {
    fail(Exit::usage, "with {}, --samples may be {} at most", counted(loads.size(), "region"),
         std::max<std::size_t>(1, most_cells / loads.size()));
  }
  Progress progress("Watching");
  std::vector<Interval> intervals;
  for (auto then = Clock::now();
       intervals.size() < samples &&
       sleep_for(std::chrono::duration<double>(arguments.interval), session.stop_token());) {
    Loads later = session.call(&Store::region_loads, table).value();
    const auto now = Clock::now();
    const std::chrono::duration<double> elapsed = now - std::exchange(then, now);
    intervals.push_back({std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()),
                         rates_between(loads, later, elapsed.count())});
    loads = std::move(later);
    progress.set_share(static_cast<double>(intervals.size()) / static_cast<double>(samples));
  }
  if (intervals.empty()) {
    stop_if_interrupted();
  }
  return intervals;
}

/// The last interval's regions, with their rates over all intervals.
std::vector<RegionRate> averages(const std::vector<Interval>& intervals) {
  std::vector<RegionRate> mean;
  for (const RegionRate& region : intervals.back().regions) {
    mean.push_back({region.load});
  }
  for (const Interval& interval : intervals) {
    for (const RegionRate& region : interval.regions) {
      RegionRate& heir = *std::prev(std::ranges::upper_bound(
          mean, region.load.start, {}, [](const RegionRate& one) { return one.load.start; }));
      heir.reads += region.reads / static_cast<double>(intervals.size());
      heir.writes += region.writes / static_cast<double>(intervals.size());
    }
  }
  return mean;
}

using Figure = double (*)(const RegionRate&);
constexpr Figure megabytes = [](const RegionRate& r) {
  return static_cast<double>(r.load.megabytes);
};
constexpr Figure read_rate = [](const RegionRate& r) { return r.reads; };
constexpr Figure write_rate = [](const RegionRate& r) { return r.writes; };
constexpr Figure all_reads = [](const RegionRate& r) { return static_cast<double>(r.load.reads); };
constexpr Figure all_writes = [](const RegionRate& r) {
  return static_cast<double>(r.load.writes);
};

/// Empty if no region stands out, or if the sum is below `enough` to tell.
std::string skew(const std::vector<RegionRate>& regions, Figure figure, std::string_view what,
                 double enough) {
  double total = 0;
  for (const RegionRate& region : regions) {
    total += figure(region);
  }
  const RegionRate& top = *std::ranges::max_element(regions, {}, figure);
  if (total < enough || !is_hot(figure(top) / total, regions.size())) {
    return {};
  }
  return fmt::format("SKEW: the region from {} has {:.0f}% of {}; an even share is {:.0f}%.",
                     top.load.start.empty() ? "the start" : quote(top.load.start),
                     100 * figure(top) / total, what, 100 / static_cast<double>(regions.size()));
}

std::vector<std::string> skews(const std::vector<Interval>& intervals,
                               const std::vector<RegionRate>& mean) {
  const double enough = 10 * static_cast<double>(mean.size());
  const auto now_or_ever = [&](Figure rate, Figure total, const std::string& what) {
    std::string found = skew(mean, rate, "the " + what, enough);
    // A hot spot that wanders, as a rising key's does, is lost in the averages.
    for (auto one = intervals.rbegin(); found.empty() && one != intervals.rend(); ++one) {
      found = skew(one->regions, rate, "the " + what + " at one time", enough);
    }
    return !found.empty() ? found : skew(mean, total, "the " + what + " since they opened", enough);
  };
  std::vector<std::string> found{now_or_ever(write_rate, all_writes, "writes"),
                                 now_or_ever(read_rate, all_reads, "reads"),
                                 skew(mean, megabytes, "the data", enough)};
  std::erase(found, "");
  return found;
}

void print_regions(const std::vector<RegionRate>& regions, Format format) {
  const bool bars = format == Format::table || format == Format::automatic;
  const std::vector<std::pair<std::string, Figure>> figures{{"megabytes", megabytes},
                                                            {"writes/s", write_rate},
                                                            {"reads/s", read_rate},
                                                            {"writes", all_writes},
                                                            {"reads", all_reads}};
  constexpr std::size_t with_bars = 3;
  std::vector<Heading> headings{{"start"}, {"server"}};
  std::vector<double> most;
  for (const auto& [name, figure] : figures) {
    headings.push_back({name, Shape::integer});
    if (bars && most.size() < with_bars) {
      headings.push_back({""});
      most.push_back(figure(std::ranges::max(regions, {}, figure)));
    }
  }
  headings[0].escaped = true;
  RowWriter writer(headings, bars ? Format::table : format);
  for (const RegionRate& region : regions) {
    writer.add_row({bars && region.load.start.empty() ? "(start)" : printable(region.load.start),
                    region.load.server});
    for (std::size_t i = 0; i < figures.size(); ++i) {
      const double figure = figures[i].second(region);
      writer.add(std::to_string(std::llround(figure)));
      if (i < most.size()) {
        writer.add(bar(figure / std::max(most[i], 1.0), 12));
      }
    }
  }
  writer.finish();
}

Exit print_boundaries(Session& session, const std::string& table, const Error& why) {
  const std::vector<std::string> splits = session.call(&Store::split_points, table).value();
  if (!session.arguments.html.empty()) {
    throw Exception(why);
  }
  RowWriter writer({{"start", Shape::text, true}}, session.arguments.format);
  writer.add("");
  for (const std::string& split : splits) {
    writer.add(printable(split));
  }
  writer.finish();
  say(why.message());
  return Exit::ok;
}

}  // namespace

Exit show_regions(Session& session) {
  const std::string table = session.table_name();
  auto loads = session.call(&Store::region_loads, table);
  if (!loads && loads.error().code() == Errc::unsupported) {
    return print_boundaries(session, table, loads.error());
  }
  const Loads& first = loads.value();
  const std::string& path = session.arguments.html;
  std::ofstream page;
  const auto check_page = [&] {
    if (!page) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    }
  };
  if (!path.empty()) {
    page.open(path);  // Before the wait, so that a bad path wastes none of it.
    check_page();
  }
  const std::vector<Interval> intervals = watch(session, table, first);
  const std::vector<RegionRate> mean = averages(intervals);
  print_regions(mean, session.arguments.format);
  const std::vector<std::string> found = skews(intervals, mean);
  const std::string verdict = !found.empty() ? joined(found, "\n")
                              : mean.size() == 1
                                  ? "The table has one region, so one server does all its work."
                                  : "No region stands out.";
  say(verdict);
  if (!path.empty()) {
    page << heat_map(table, intervals, verdict) << std::flush;
    check_page();
  }
  return found.empty() ? Exit::ok : Exit::needs_attention;
}

}  // namespace hbdao::command_line
