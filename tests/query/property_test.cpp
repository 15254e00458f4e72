#include "sample.dao.hpp"
#include "table_subject.hpp"

#include <chrono>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

namespace hbdao::test {
namespace {

using namespace std::chrono;

/// Rewrites cells as other programs might have written them.
class Respeller {
 public:
  Respeller(Draw& draw, Cells& cells) : draw_(draw), cells_(cells) {}

  /// A cell that goes missing, or is emptied, sets `value` to `fallback`.
  template <class V>
  void operator()(const std::string& column, V& value, const V& fallback) {
    if (draw_.one_in(4)) {
      value = fallback;
      cells_.erase(column);
      if (!std::is_same_v<detail::WithoutOptional<V>, std::string> && draw_.one_in(2)) {
        cells_[column] = "";
      }
    } else if (cells_.contains(column)) {
      const auto held = *std::optional<detail::WithoutOptional<V>>(value);
      cells_[column] = respelled(held, cells_[column]);
    }
  }

 private:
  template <class V>
  std::string respelled(const V& value, const std::string& text) {
    if constexpr (std::is_enum_v<V>) {
      return std::to_string(static_cast<int>(value));
    } else if constexpr (std::is_floating_point_v<V>) {
      if (!std::isfinite(value) || text.find('e') != std::string::npos || draw_.one_in(2)) {
        std::ostringstream out;
        out << std::uppercase << std::scientific << std::setprecision(17) << value;
        std::string scientific = out.str();
        std::erase(scientific, '+');
        return scientific;
      }
      return padded(text.find('.') == std::string::npos ? text + ".0" : text + "00");
    } else if constexpr (detail::Number<V>) {
      return value == 0 && std::is_signed_v<V> ? "-0" : padded(text);
    } else if constexpr (requires { value + 1s; }) {
      return respelled_time(value, text);
    } else {
      return text;
    }
  }

  std::string padded(std::string text) {
    return text.insert(text[0] == '-' ? 1 : 0, draw_.below(3), '0');
  }

  template <class V>
  std::string respelled_time(const V& value, std::string text) {
    if constexpr (std::is_same_v<V, sys_seconds>) {
      if (text[0] == '2' && draw_.one_in(2)) {
        const bool east = draw_.one_in(2);
        text = Codec<V>::encode(value + (east ? 8h : -330min));
        return text.replace(text.size() - 1, 1, east ? "+08:00" : "-05:30");
      }
    }
    for (const std::string_view needless : {".000Z", "00Z", ":00Z"}) {
      if (text.ends_with(needless) && (needless[0] != '0' || text.find('.') != std::string::npos)) {
        return text.replace(text.size() - needless.size(), needless.size(), "Z");
      }
    }
    return text.ends_with(":00") ? text.substr(0, text.size() - 3) : text;
  }

  Draw& draw_;
  Cells& cells_;
};

void respell(Draw& draw, Sample& sample, Cells& cells) {
  const Sample defaults;
  Respeller respeller(draw, cells);
  const auto member = [&](const char* column, auto pointer) {
    respeller(column, sample.*pointer, defaults.*pointer);
  };
  member("baseinfo:NUMBER", &Sample::number);
  member("d:BIG", &Sample::big);
  member("baseinfo:SIZE", &Sample::size);
  member("baseinfo:TINY", &Sample::tiny);
  member("baseinfo:FLAGS", &Sample::flags);
  member("baseinfo:RATIO", &Sample::ratio);
  member("baseinfo:SHARE", &Sample::share);
  member("baseinfo:DONE", &Sample::done);
  member("baseinfo:GRADE", &Sample::grade);
  member("baseinfo:COLOUR", &Sample::colour);
  member("baseinfo:CREATED", &Sample::created);
  member("baseinfo:SEEN", &Sample::seen);
  member("baseinfo:ALARM", &Sample::alarm);
  member("baseinfo:DUE", &Sample::due);
  member("baseinfo:BORN", &Sample::born);
  member("baseinfo:TEXT", &Sample::text);
  member("d:NOTE", &Sample::note);
  member("baseinfo:PRICE", &Sample::price);
  member("baseinfo:TIP", &Sample::tip);
  if (sample.address) {
    respeller("baseinfo:ADDRESS.FLOOR", sample.address->floor, Address().floor);
    // Any cell of an optional struct engages it.
    if (draw.one_in(2)) {
      cells.erase("baseinfo:ADDRESS");
    } else {
      respeller("baseinfo:ADDRESS.CITY", sample.address->city, Address().city);
    }
  }
  cells.erase("baseinfo:_");
}

void vary_every_member(TableSubject<Sample>& subject) {
  constexpr auto c = columns<Sample>;
  subject.shapes = {{subject.use(c.id)}};
  subject.compare_with<std::uint64_t>(c.id);
  subject.vary(c.number, 80);
  subject.compare_with<std::uint64_t>(c.number);
  subject.mask_with<int>(c.number);
  subject.vary(c.big, 80);
  subject.compare_with<std::uint64_t>(c.big);
  subject.vary(c.size, 80);
  subject.compare_with<int>(c.size);
  subject.vary(c.tiny, 40);
  subject.compare_with<int>(c.tiny);
  subject.vary(c.flags, 40);
  subject.mask_with<int>(c.flags);
  subject.vary(c.ratio, 120);
  subject.compare_with<int>(c.ratio);
  subject.vary(c.share, 120);
  subject.compare_with<double>(c.share);
  subject.vary(c.done, 20);
  subject.vary(c.grade, 20);
  subject.vary(c.colour, 30);
  subject.mask_with<Colour>(c.colour);
  subject.vary(c.created, 80);
  subject.compare_with<sys_time<milliseconds>>(c.created);
  subject.vary(c.seen, 80);
  subject.compare_with<sys_days>(c.seen);
  subject.vary(c.alarm, 40);
  subject.vary(c.due, 40);
  subject.compare_with<sys_time<milliseconds>>(c.due);
  subject.vary(c.born, 40);
  subject.vary(c.text, 150);
  subject.vary(c.note, 150);
  subject.vary(c.address.city, 20);
  subject.vary(c.address.floor, 20);
  subject.vary(c.address.zip, 20);
  subject.members.back().tests.emplace_back([&subject, c](Draw& /*draw*/) {
    return Check{c.address.is_null().tree(),
                 [&subject](std::size_t row) { return !subject.entities[row].address; },
                 "(address is null)"};
  });
  subject.vary(c.price, 20);
  subject.vary(c.tip, 20);

  subject.summarize(c.id);
  subject.summarize(c.big);
  subject.summarize(c.size);
  subject.summarize(c.ratio);
  subject.summarize(c.note);
  subject.summarize(c.address.floor);
  subject.summarize(c.tip);
}

/// The rows of `subject` as hbdao writes them.
std::map<std::string, Cells> own_cells(const TableSubject<Sample>& subject) {
  const Tables scratch(Backend::memory);
  scratch.create<Sample>().load(subject.entities).value();
  return scratch.raw().dump("T_SAMPLE");
}

class RandomQueries : public testing::TestWithParam<Backend> {
 protected:
  void check_samples(bool foreign, int count) {
    TableSubject<Sample> subject(GetParam(), draw_, 160);
    for (Sample& sample : subject.entities) {
      sample.id = static_cast<int>(sample.tag) * 2 - 60;
    }
    vary_every_member(subject);
    for (Sample& sample : subject.entities) {
      sample.address = draw_.one_in(3) ? std::nullopt : sample.address;
    }
    subject.entities[7].note = std::string(5'000, 'a') + "É";

    auto rows = own_cells(subject);
    if (foreign) {
      for (auto& [key, cells] : rows) {
        if (draw_.one_in(2)) {
          respell(draw_, subject.entities[std::stoul(cells.at("baseinfo:TAG"))], cells);
        }
        if (cells.contains("baseinfo:_") && draw_.one_in(10)) {
          cells["baseinfo:_"] = "?over_a_row_";
        }
      }
      for (const char* key : {"-9999999999", "00000000005", "00000000101", "00000009999"}) {
        rows[key] = {{"baseinfo:_", "?by_itself__"}};
      }
    }
    subject.create([&rows](Tables& tables) {
      for (const auto& [key, cells] : rows) {
        tables.raw().write("T_SAMPLE", key, cells);
      }
    });
    check_random_queries(subject, draw_, share_for(GetParam(), count));
  }

  testing::ScopedTrace trace_{__FILE__, __LINE__, "seed " + std::to_string(property_seed())};
  Draw draw_{property_seed() * 4 + static_cast<int>(GetParam())};
};

// Without doubtful rows, counts run on the server.
TEST_P(RandomQueries, AgreeWithPlainCppOnOwnRows) { check_samples(false, 200); }

TEST_P(RandomQueries, AgreeWithPlainCppOnOtherProgramsRows) { check_samples(true, 400); }

TEST_P(RandomQueries, AgreeWithPlainCppThroughIndexes) {
  constexpr auto c = columns<Post>;
  TableSubject<Post> subject(GetParam(), draw_, 120);
  for (Post& post : subject.entities) {
    post.id = static_cast<std::uint16_t>(post.tag * 7 % 120);
  }
  const auto id = subject.use(c.id);
  const auto user = subject.vary(c.user, 8);
  const auto topic = subject.vary(c.topic, 10);
  const auto at = subject.vary(c.at, 60);
  const auto score = subject.vary(c.score, 12);
  const auto title = subject.vary(c.title, 30);
  const auto floor = subject.vary(c.place.floor, 10);
  const auto zip = subject.vary(c.place.zip, 20);
  const auto price = subject.vary(c.price, 6);
  subject.shapes = {{user, id},     {topic, at, user}, {score, title}, {at, topic},
                    {at, user, id}, {floor, zip},      {price, score}};
  subject.summarize(c.at);
  subject.summarize(c.score);

  // Each row first holds a neighbour's values. Their entries come back, as after a crash.
  std::vector<Post> earlier = subject.entities;
  std::ranges::rotate(earlier, earlier.begin() + 1);
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    std::tie(earlier[i].user, earlier[i].id) = PostDao::key_of(subject.entities[i]);
  }
  std::map<std::string, std::map<std::string, Cells>> stale;
  subject.create([&](Tables& tables) {
    const PostDao posts{tables.database()};
    posts.load(std::span(earlier).first(20)).value();
    for (const std::string& table : tables.created) {
      stale[table] = tables.raw().dump(table);
    }
    for (const auto& outcome : posts.put_all(subject.entities)) {
      outcome.value();
    }
  });
  stale.erase("T_POST");
  for (const auto& [table, entries] : stale) {
    for (const auto& [key, cells] : entries) {
      subject.tables.raw().write(table, key, {{cells.begin()->first + "x", cells.begin()->second}});
    }
  }
  check_random_queries(subject, draw_, share_for(GetParam(), 200));
}

TEST_P(RandomQueries, AgreeWithPlainCppOnUniqueValuesAndCounters) {
  constexpr auto c = columns<Account>;
  TableSubject<Account> subject(GetParam(), draw_, 80);
  for (Account& account : subject.entities) {
    account.id = static_cast<int>(account.tag);
  }
  subject.use(c.id);
  subject.shapes = {{subject.vary(c.team, 8), subject.vary(c.seat, 80)}};
  subject.vary(c.visits, 40);
  subject.compare_with<int>(c.visits);
  subject.summarize(c.visits);
  if (GetParam() == Backend::thrift) {
    subject.erases = 0;  // A gateway cannot erase by a counter.
  }
  subject.create([&subject](Tables& tables) {
    for (const Account& account : subject.entities) {
      const auto stored = AccountDao{tables.database()}.insert(account);
      EXPECT_TRUE(stored || stored.error().message().find("seat") != std::string::npos);
    }
  });
  check_random_queries(subject, draw_, 100);
}

INSTANTIATE_TEST_SUITE_P(Stores, RandomQueries, every_backend(), backend_name);

}  // namespace
}  // namespace hbdao::test
