// chaos_load URL: prints `ready`, runs a mixed load until its input ends, checks what is stored
// against what each call reported, and prints its counts.
#include <hbdao/open.hpp>

#include "entities.dao.hpp"
#include "ledger.hpp"

#include <functional>
#include <limits>
#include <random>
#include <set>
#include <sstream>
#include <stop_token>
#include <thread>
#include <vector>

namespace chaos {
namespace {

using namespace std::chrono_literals;

constexpr auto patient = 30s;
constexpr auto hasty = 200ms;
constexpr int writers = 4;
constexpr int journals = 200;
constexpr int hot_journals = 3;
constexpr int leaves = 2'000;
constexpr std::size_t large_cell = std::size_t{3} << 20U;

Leaf leaf_of(int id) {
  const std::size_t size = id % 1'000 == 500 ? large_cell : 40;
  return {id, id, std::string(size, static_cast<char>('a' + id % 26)), std::string(size, 'b')};
}

class Load {
 public:
  explicit Load(const hbdao::Database& db) : orders_(db), journals_(db), leaves_(db) {
    db.ensure<Order, Journal, Leaf>().value();
    for (int id = 0; id < journals; ++id) {
      journals_.put({id}).value();
    }
    std::vector<Leaf> all;
    all.reserve(leaves);
    for (int id = 0; id < leaves; ++id) {
      all.push_back(leaf_of(id));
    }
    leaves_.load(all).value();
  }

  /// Each kind of work has threads of its own, so that one which is stuck stops no other.
  std::vector<std::jthread> start() {
    std::vector<std::jthread> threads;
    const auto repeat = [&](auto pause, void (Load::*step)(int, int), int worker = 0) {
      threads.emplace_back([=, this](const std::stop_token& stop) {
        for (int round = 1; !stop.stop_requested(); ++round) {
          (this->*step)(worker, round);
          std::this_thread::sleep_for(pause);
        }
      });
    };
    for (int worker = 0; worker < writers; ++worker) {
      for (const auto step : {&Load::add, &Load::update, &Load::increment, &Load::put}) {
        repeat(100ms, step, worker);
      }
    }
    repeat(200ms, &Load::page);
    repeat(3s, &Load::scan_orders);
    repeat(3s, &Load::scan_leaves);
    repeat(50ms, &Load::get_hastily);
    return threads;
  }

  void verify() {
    std::multiset<std::string> stored;
    std::set<std::string> ids;
    for (const Order& order : orders_.query().all().value()) {
      stored.insert(order.tag);
      ids.insert(order.id);
    }
    ledger.require(std::ranges::includes(ids, added_), "an added id is missing");
    std::map<int, std::set<int>> shelves;
    for (const Journal& journal : journals_.query().all().value()) {
      std::istringstream tags(journal.tags);
      for (std::string tag; tags >> tag;) {
        stored.insert(tag);
      }
      shelves[journal.shelf].insert(journal.id);
      const auto& [applied, unknown] = hits_[journal.id];
      ledger.require(journal.hits.value >= applied, "a counter lost increments");
      ledger.count("increments repeated", std::max(journal.hits.value - applied - unknown, 0L));
    }
    for (const auto& [tag, fate] : fates_) {
      const std::size_t times = stored.count(tag);
      ledger.require(times <= (fate == Fate::refused ? 0 : 1), tag + " was applied too often");
      ledger.require(times > 0 || fate != Fate::applied, tag + " was lost");
    }
    for (const auto& [shelf, expected] : shelves) {
      const auto on_shelf = journals_.where(hbdao::columns<Journal>.shelf == shelf);
      ledger.require(on_shelf.count().value() == expected.size(), "an index lacks a row");
    }
    ledger.require(orders_.query().using_index("newest").count().value() == ids.size(),
                   "the reverse index lacks a row");
  }

  Ledger ledger;

 private:
  static int any_below(int end) {
    thread_local std::minstd_rand dice(std::hash<std::thread::id>()(std::this_thread::get_id()));
    return static_cast<int>(dice() % static_cast<unsigned>(end));
  }
  static int any_journal() { return any_below(any_below(3) == 0 ? hot_journals : journals); }

  static std::string tag_of(char kind, int worker, int round) {
    return kind + std::to_string(worker) + "." + std::to_string(round);
  }

  std::set<std::string> added_so_far() {
    const std::lock_guard lock(mutex_);
    return added_;
  }

  void add(int worker, int round) {
    const Order order{.tag = tag_of('a', worker, round)};
    const auto added = ledger.timed("add", patient, [&] {
      return round % 2 == 0 ? orders_.add(order) : orders_.add_async(order).get();
    });
    const std::lock_guard lock(mutex_);
    fates_[order.tag] = Ledger::fate_of(added);
    ledger.require(!added || added_.insert(added->id).second, "an id was given twice");
  }

  void update(int worker, int round) {
    const std::string tag = tag_of('u', worker, round);
    const auto updated = ledger.timed("update", patient, [&] {
      return journals_.update(any_journal(), [&](Journal& journal) {
        journal.tags += tag + " ";
        journal.shelf = round % 7;
      });
    });
    const std::lock_guard lock(mutex_);
    fates_[tag] = Ledger::fate_of(updated);
  }

  void increment(int /*worker*/, int /*round*/) {
    const int id = any_journal();
    const Fate fate = Ledger::fate_of(ledger.timed("increment", patient, [&] {
      return journals_.increment(id, hbdao::columns<Journal>.hits);
    }));
    const std::lock_guard lock(mutex_);
    hits_[id].first += fate == Fate::applied ? 1 : 0;
    hits_[id].second += fate == Fate::unknown ? 1 : 0;
  }

  /// Each put has a row of its own, since one of unknown outcome may land after later ones.
  void put(int worker, int round) {
    const int id = leaves + round * writers + worker;
    const Fate fate =
        Ledger::fate_of(ledger.timed("put", patient, [&] { return leaves_.put({id, round}); }));
    const auto read = ledger.timed("get", patient, [&] { return leaves_.get(id); });
    ledger.require(!read || fate == Fate::unknown || read->has_value() == (fate == Fate::applied),
                   "a put's outcome was misreported");
  }

  void get_hastily(int /*worker*/, int /*round*/) {
    std::ignore = ledger.timed("hasty get", hasty,
                               [&] { return journals_.with(hasty).get(any_below(journals)); });
  }

  /// `ids` must fall strictly, and skip none that was added before they were read.
  void check_newest_first(const std::vector<std::string>& ids, const std::set<std::string>& before,
                          const std::string& lowest) {
    ledger.require(std::ranges::adjacent_find(ids, std::less_equal<>()) == ids.end(),
                   "a scan or page repeated a row");
    ledger.require(
        std::includes(ids.rbegin(), ids.rend(), before.lower_bound(lowest), before.end()),
        "a scan or page missed a row");
  }

  void page(int /*worker*/, int /*round*/) {
    const std::set<std::string> before = added_so_far();
    std::vector<std::string> ids;
    std::string token;
    do {
      const auto page = ledger.timed(
          "page", patient, [&] { return orders_.query().using_index("newest").page(20, token); });
      if (!page) {
        return;
      }
      std::ranges::transform(page->rows, std::back_inserter(ids), &Order::id);
      token = page->next;
    } while (!token.empty() && ids.size() < 60);
    check_newest_first(ids, before, token.empty() ? "" : ids.back());
  }

  void scan_orders(int /*worker*/, int round) {
    const std::set<std::string> before = added_so_far();
    constexpr auto c = hbdao::columns<Order>;
    const auto query = orders_.query().batch_size(500).select<std::string>(c.id);
    auto ids = ledger.timed("scan", patient, [&] {
      return (round % 2 == 0 ? query.order_by(desc(c.id)) : query).all();
    });
    if (ids && round % 2 != 0) {
      std::ranges::reverse(*ids);
    }
    if (ids) {
      check_newest_first(*ids, before, "");
    }
  }

  /// Pauses for longer than the cluster's scanner lease.
  void scan_leaves(int /*worker*/, int /*round*/) {
    int next = 0;
    const auto walk = [&]() -> hbdao::Result<void> {
      const auto query = leaves_.where(hbdao::columns<Leaf>.id < leaves);
      for (const auto& leaf : query.batch_size(100).rows()) {
        if (!leaf) {
          return leaf.error();
        }
        const Leaf expected = leaf_of(next++);
        ledger.require(
            leaf->id == expected.id && leaf->front == expected.front && leaf->back == expected.back,
            "a scan missed, repeated or cut a row");
        if (next == 700) {
          std::this_thread::sleep_for(4500ms);
        }
      }
      return {};
    };
    const auto walked = ledger.timed("paused scan", patient + 4500ms, walk);
    ledger.require(!walked || next == leaves, "a scan ended early");
  }

  template <class T>
  struct Patient : hbdao::Dao<T> {
    explicit Patient(const hbdao::Database& db) : hbdao::Dao<T>(hbdao::Dao<T>(db).with(patient)) {}
  };

  const Patient<Order> orders_;
  const Patient<Journal> journals_;
  const Patient<Leaf> leaves_;

  std::mutex mutex_;
  std::map<std::string, Fate> fates_;
  std::set<std::string> added_;
  std::map<int, std::pair<long, long>> hits_;  ///< Applied, and of unknown outcome.
};

}  // namespace
}  // namespace chaos

int main(int /*argc*/, char** argv) try {
  chaos::Load load(hbdao::open(argv[1], {.deadline = std::chrono::minutes(3)}).value());
  std::cout << "ready" << std::endl;
  {
    auto threads = load.start();
    std::cin.ignore(std::numeric_limits<std::streamsize>::max());
    std::ranges::for_each(threads, &std::jthread::request_stop);
  }
  load.verify();
  load.ledger.print();
} catch (const hbdao::Exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
