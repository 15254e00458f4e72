#include "cli/heat_map.hpp"

#include <hbdao/mapping/codec.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

constexpr std::string_view style = R"(
body { font: 15px/1.4 system-ui, sans-serif; margin: 2rem; color: #222; background: #fff }
h1 { font-size: 1.4rem; overflow-wrap: anywhere } h2 { font-size: 1.1rem; margin: 2rem 0 .5rem }
.map { overflow-x: auto }
table { border-spacing: 1px; width: 100% }
th { font: 12px ui-monospace, monospace; text-align: left; white-space: nowrap }
th[scope=row] { width: 1%; max-width: 22em; overflow: hidden; text-overflow: ellipsis; padding-right: .6em }
td { height: 22px; padding: 0 1px }
tfoot div, .legend { display: flex; justify-content: space-between; gap: 1em }
.legend { justify-content: flex-start; align-items: center; font-size: 12px; margin-top: .6em }
.legend i { width: 14em; height: .9em }
)";

std::string html(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const bool special = c == '<' || c == '>' || c == '&' || c == '"' || c == '\'';
    safe += special ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return safe;
}

/// From pale yellow to dark red, darker all the way, so that it reads without colour too.
std::string colour(double share) {
  return fmt::format("hsl({:.0f},90%,{:.0f}%)", 55 * (1 - share), 94 - 64 * share);
}

std::string time_text(std::chrono::sys_seconds time) {
  return std::string(Codec<std::chrono::sys_seconds>::encode(time));
}

std::string rows_of(double rate) {
  return counted(static_cast<std::size_t>(std::lround(rate)), "row");
}

std::string section(std::string_view title, double RegionRate::* figure,
                    const std::set<std::string>& starts, std::span<const Interval> intervals) {
  double most = 1;
  for (const Interval& interval : intervals) {
    most = std::max(most, std::ranges::max(interval.regions, {}, figure).*figure);
  }
  std::string page = fmt::format("<h2>{}</h2>\n<div class=map><table>\n", title);
  for (const std::string& start : starts) {
    const std::string label = start.empty() ? "(start)" : html(printable(start));
    page += fmt::format("<tr><th scope=row title=\"{0}\">{0}", label);
    for (const Interval& interval : intervals) {
      const RegionRate& region = *std::prev(std::ranges::upper_bound(
          interval.regions, start, {}, [](const RegionRate& one) { return one.load.start; }));
      page += fmt::format(R"(<td style="background:{}" title="{}/s at {} on {}">)",
                          colour(region.*figure / most), rows_of(region.*figure),
                          time_text(interval.end), html(printable(region.load.server)));
    }
    page += '\n';
  }
  return page + fmt::format(
                    "<tfoot><tr><th><th colspan={}><div><span>{}</span><span>{}</span></div>"
                    "</table></div>\n<div class=legend>0<i style=\"background:linear-gradient("
                    "to right,{},{},{})\"></i>{} per second</div>\n",
                    intervals.size(), time_text(intervals.front().end),
                    time_text(intervals.back().end), colour(0), colour(0.5), colour(1),
                    rows_of(most));
}

}  // namespace

std::string heat_map(std::string_view table, std::span<const Interval> intervals,
                     std::string_view verdict) {
  std::set<std::string> starts;
  for (const Interval& interval : intervals) {
    for (const RegionRate& region : interval.regions) {
      starts.insert(region.load.start);
    }
  }
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
      "<meta name=viewport content=\"width=device-width\">\n<title>Regions of {0}</title>\n"
      "<style>{1}</style>\n<h1>Regions of {0}</h1>\n<p><b>{2}</b>\n"
      "<p>Each line is a region, named by its first key, and time runs to the right. Point at a "
      "cell for its rate and server.\n{3}{4}</html>\n",
      html(table), style, html(verdict), section("Writes", &RegionRate::writes, starts, intervals),
      section("Reads", &RegionRate::reads, starts, intervals));
}

}  // namespace hbdao::command_line
