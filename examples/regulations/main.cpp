// Keeps airlines' fare regulations and their rules, and finds those that apply to a fare.

#include <hbdao/open.hpp>

#include <algorithm>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "regulation.dao.hpp"

namespace {

constexpr auto usage = R"(usage: regulations [URL] [COMMAND]    Without a command, it gives a tour.
  add FILE_NO CARRIER TITLE
  edit FILE_NO status|priority|title VALUE
  rule FILE_NO NUMBER ORIGIN DESTINATION PERCENT    An area may be "any".
  delete FILE_NO
  search [carrier CODE] [text WORDS] [status STATUS]... [urgent PRIORITY] [page NUMBER]
  match CARRIER ORIGIN DESTINATION)";

using Words = std::vector<std::string>;
using Area = std::optional<std::string>;

constexpr auto c = hbdao::columns<Regulation>;
constexpr auto r = hbdao::columns<Rule>;
constexpr std::size_t page_size = 3;

template <class T>
T parse(const std::string& word) {
  return hbdao::from_text<T>(word).value();
}

Area parse_area(const std::string& word) { return word == "any" ? Area() : word; }

void print(const Regulation& file) {
  std::cout << file.id << ' ' << file.file_no << ' ' << file.carrier << ' '
            << hbdao::to_text(file.status) << " (" << file.priority << ") " << file.title << '\n';
}

/// Every field may be left blank.
struct SearchForm {
  std::optional<std::string> carrier;
  std::optional<std::string> text;
  std::vector<Status> statuses;
  std::optional<int> urgent;
  std::size_t page = 1;

  explicit SearchForm(std::span<const std::string> pairs) {
    for (; pairs.size() >= 2; pairs = pairs.subspan(2)) {
      if (pairs[0] == "carrier") {
        carrier = pairs[1];
      } else if (pairs[0] == "text") {
        text = pairs[1];
      } else if (pairs[0] == "status") {
        statuses.push_back(parse<Status>(pairs[1]));
      } else if (pairs[0] == "urgent") {
        urgent = parse<int>(pairs[1]);
      } else if (pairs[0] == "page") {
        page = parse<std::size_t>(pairs[1]);
      } else {
        break;
      }
    }
    if (!pairs.empty()) {
      throw std::invalid_argument(usage);
    }
  }

  [[nodiscard]] hbdao::Condition<Regulation> condition() const {
    hbdao::Condition<Regulation> wanted;
    if (carrier) {
      wanted &= c.carrier == *carrier;
    }
    if (text) {
      wanted &= c.title.icontains(*text) || c.file_no.starts_with(*text);
    }
    if (!statuses.empty()) {
      wanted &= c.status.in(statuses);
    }
    if (urgent) {  // Drafts still need a decision, whatever their priority.
      wanted &=
          c.status == Status::draft || (c.status == Status::approved && c.priority >= *urgent);
    }
    return wanted;
  }
};

struct Office {
  RegulationDao files;
  RuleDao rules;

  [[nodiscard]] std::string id_of(const std::string& file_no) const {
    const auto found = files.where(c.file_no == file_no).first().value();
    if (!found) {
      throw std::runtime_error("there is no file " + file_no);
    }
    return found->id;
  }

  void edit(const std::string& id, const std::string& field, const std::string& value) const {
    const auto change = [&](Regulation& file) {
      if (field == "status") {
        file.status = parse<Status>(value);
      } else if (field == "priority") {
        file.priority = parse<int>(value);
      } else if (field == "title") {
        file.title = value;
      } else {
        throw std::invalid_argument(usage);
      }
    };
    print(files.update(id, change).value());
  }

  /// The file goes first: a crash in between leaves rules that `match` ignores, never half a file.
  std::size_t remove(const std::string& id) const {
    files.erase(id).value();
    return rules.where(r.regulation == id).erase().value();
  }

  void search(const SearchForm& form) const {
    const auto newest = files.where(form.condition()).using_index("newest");
    const auto page = newest.page_number(form.page, page_size, hbdao::Total::count).value();
    std::ranges::for_each(page.rows, print);
    std::cout << "page " << form.page << ", " << *page.total << " found\n";
  }

  /// Each query is one short range of the index. The most specific route comes first.
  [[nodiscard]] std::vector<Rule> rules_for(const Area& origin, const Area& destination) const {
    std::vector<hbdao::Future<hbdao::Result<std::vector<Rule>>>> queries;
    for (const Area& from : {origin, Area()}) {
      for (const Area& to : {destination, Area()}) {
        queries.push_back(rules.where(r.origin == from && r.destination == to).all_async());
      }
    }
    std::vector<Rule> found;
    for (const auto& outcome : hbdao::when_all(std::move(queries)).get()) {
      found.insert(found.end(), outcome.value().begin(), outcome.value().end());
    }
    return found;
  }

  void match(const std::string& carrier, const Area& origin, const Area& destination) const {
    const std::vector<Rule> candidates = rules_for(origin, destination);
    Words ids;
    std::ranges::transform(candidates, std::back_inserter(ids), &Rule::regulation);
    const auto in_force = c.carrier == carrier && c.status == Status::approved;
    const auto matching = files.where(c.id.in(ids) && in_force);
    const auto best = matching.order_by(desc(c.priority), desc(c.id)).first().value();
    if (!best) {
      std::cout << "no rule applies\n";
      return;
    }
    const Rule& rule = *std::ranges::find(candidates, best->id, &Rule::regulation);
    std::cout << rule.discount << "% off, by " << best->file_no << " rule " << rule.number << ": "
              << rule.origin.value_or("any") << " to " << rule.destination.value_or("any") << '\n';
  }

  void run(const Words& w) const {
    if (w[0] == "add" && w.size() == 4) {
      print(files.add({.file_no = w[1], .carrier = w[2], .title = w[3]}).value());
    } else if (w[0] == "edit" && w.size() == 4) {
      edit(id_of(w[1]), w[2], w[3]);
    } else if (w[0] == "rule" && w.size() == 6) {
      const Rule rule{.regulation = id_of(w[1]),
                      .number = parse<int>(w[2]),
                      .origin = parse_area(w[3]),
                      .destination = parse_area(w[4]),
                      .discount = parse<int>(w[5])};
      rules.put(rule).value();
    } else if (w[0] == "delete" && w.size() == 2) {
      const std::size_t count = remove(id_of(w[1]));
      std::cout << "deleted, with rules: " << count << '\n';
    } else if (w[0] == "search") {
      search(SearchForm(std::span(w).subspan(1)));
    } else if (w[0] == "match" && w.size() == 4) {
      match(w[1], w[2], w[3]);
    } else {
      throw std::invalid_argument(usage);
    }
  }
};

void tour(const Office& office) {
  for (const Regulation& earlier :
       office.files.where(c.file_no.starts_with("TOUR-")).all().value()) {
    office.remove(earlier.id);
  }
  const std::vector<Words> commands{
      {"add", "TOUR-1", "CA", "Standing discounts"},
      {"add", "TOUR-2", "CA", "Winter sale"},
      {"add", "TOUR-3", "MU", "Summer sale"},
      {"add", "TOUR-4", "CA", "Group fares"},
      {"rule", "TOUR-1", "1", "any", "any", "2"},
      {"rule", "TOUR-1", "2", "PEK", "any", "5"},
      {"rule", "TOUR-1", "3", "PEK", "SHA", "10"},
      {"rule", "TOUR-2", "1", "any", "HRB", "30"},
      {"edit", "TOUR-1", "status", "approved"},
      {"edit", "TOUR-2", "status", "approved"},
      {"edit", "TOUR-2", "priority", "10"},
      {"search"},
      {"search", "page", "2"},
      {"search", "carrier", "CA", "text", "SALE"},
      {"search", "carrier", "CA", "urgent", "9"},
      {"match", "CA", "PEK", "SHA"},
      {"match", "CA", "CAN", "SHA"},
      {"match", "CA", "PEK", "HRB"},
      {"delete", "TOUR-2"},
      {"match", "CA", "PEK", "HRB"},
  };
  for (const Words& command : commands) {
    std::cout << '>';
    for (const std::string& word : command) {
      std::cout << ' ' << (word.find(' ') == std::string::npos ? word : '"' + word + '"');
    }
    std::cout << '\n';
    office.run(command);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const bool has_url = argc > 1 && std::string_view(argv[1]).find("://") != std::string::npos;
  const Words words(argv + (has_url ? 2 : 1), argv + argc);
  if (!words.empty() && words[0] == "--help") {
    std::cout << usage << '\n';
    return 0;
  }
  const auto db = hbdao::open(has_url ? argv[1] : "file://regulations-data").value();
  db.ensure<Regulation, Rule>().value();
  const Office office{RegulationDao{db}, RuleDao{db}};
  words.empty() ? tour(office) : office.run(words);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
