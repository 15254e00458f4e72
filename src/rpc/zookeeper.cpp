#include "rpc/zookeeper.hpp"

#define THREADED
#include <zookeeper/zookeeper.h>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include <array>
#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "wire/hbdao_master.pb.h"
#include "wire/socket.hpp"

namespace hbdao::rpc {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

constexpr int session_timeout_ms = 15'000;
/// How long a member may be silent before the next one is asked as well.
constexpr auto head_start = std::chrono::milliseconds(250);

/// HBase writes 0xFF, an int32 length, that many bytes about the writer, `PBUF` and a message.
bool parse_znode(std::string_view data, Message& message) {
  constexpr std::size_t head_bytes = 5;
  if (data.size() < head_bytes || data.front() != '\xFF') {
    return false;
  }
  const std::size_t start = head_bytes + read_big_endian<std::uint32_t>(data.data() + 1);
  return start <= data.size() && data.substr(start).starts_with("PBUF") &&
         parse_message(data.substr(start + 4), message);
}

/// One reading of the roots from one member. `start` and `close` may block.
class Session {
 public:
  /// `done` is called at most once, on any thread.
  Session(std::string znode, std::function<void(Outcome<Roots>)> done)
      : znode_(std::move(znode)), done_(std::move(done)) {}

  void start(const tcp::endpoint& member) {
    const std::string host = member.address().to_string() + ":" + std::to_string(member.port());
    // A log callback silences this handle alone, and leaves the process-wide log settings be.
    handle_ = zookeeper_init2(
        host.c_str(), [](zhandle_t*, int, int, const char*, void*) {}, session_timeout_ms, nullptr,
        nullptr, ZOO_NO_LOG_CLIENTENV, [](const char*) {});
    if (handle_ == nullptr) {
      done_(failure(ZSYSTEMERROR));
      return;
    }
    ask_next();
  }

  void close() {
    if (handle_ != nullptr) {
      zookeeper_close(handle_);
    }
  }

 private:
  struct Node {
    const char* name;
    int status = ZOK;
    std::string data{};
  };

  /// One at a time: the library leaks all but the first read that is unanswered at closing.
  void ask_next() {
    const std::lock_guard lock(mutex_);
    const int status =
        zoo_aget(handle_, (znode_ + nodes_.at(answers_).name).c_str(), 0, on_data, this);
    if (status != ZOK) {
      done_(failure(status));
    }
  }

  static void on_data(int status, const char* data, int size, const Stat* /*stat*/,
                      const void* context) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast)
    Session& self = *static_cast<Session*>(const_cast<void*>(context));
    std::unique_lock lock(self.mutex_);
    Node& node = self.nodes_.at(self.answers_++);
    node.status = status;
    if (status == ZOK && size > 0) {
      node.data.assign(data, static_cast<std::size_t>(size));
    }
    if (self.answers_ == self.nodes_.size() || (status != ZOK && status != ZNONODE)) {
      self.done_(self.outcome());
      return;
    }
    lock.unlock();
    self.ask_next();
  }

  [[nodiscard]] Outcome<Roots> outcome() const {
    const auto& [id, meta, master] = nodes_;
    for (const Node& node : nodes_) {
      if (node.status != ZOK && (node.status != ZNONODE || &node == &id)) {
        return failure(node.status);
      }
    }
    return parse_roots(meta.data, master.data);
  }

  [[nodiscard]] Failure failure(int status) const {
    if (status == ZNONODE) {
      return {Error(Errc::unavailable, "ZooKeeper has no HBase cluster at this znode")
                  .with("znode", znode_)
                  .with_hint("the URL's path must be the cluster's zookeeper.znode.parent")};
    }
    if (status == ZNOAUTH) {
      return {Error(Errc::denied, "ZooKeeper denied access").with("znode", znode_)};
    }
    return {Error(Errc::unavailable, "cannot reach ZooKeeper")
                .with_cause(status == ZCONNECTIONLOSS ? "connection refused or dropped"
                                                      : zerror(status)),
            Remedy::back_off};
  }

  const std::string znode_;
  const std::function<void(Outcome<Roots>)> done_;
  zhandle_t* handle_ = nullptr;
  std::mutex mutex_;
  std::array<Node, 3> nodes_{{{"/hbaseid"}, {"/meta-region-server"}, {"/master"}}};
  std::size_t answers_ = 0;
};

/// Callers that ask at the same time share a round, which asks member after member until one
/// answers. All state belongs to the I/O thread, and `worker_` makes the calls that may block.
class ZooKeeper final : public Bootstrap {
 public:
  ZooKeeper(std::shared_ptr<asio::io_context> io, Quorum quorum)
      : io_(std::move(io)), quorum_(std::move(quorum)), head_start_timer_(*io_) {}

  ~ZooKeeper() override {
    end_round();
    worker_.join();
  }

  Task<Outcome<Roots>> read(Call& call) override {
    Reader reader(call);
    const auto waiter = enqueue(reader);
    const auto hasten = [&] {
      asio::post(*io_, [waiter] {
        if (const auto waiting = waiter.lock()) {
          waiting->timer.cancel();
        }
      });
    };
    HBDAO_CO_AWAIT(call.watch(reader.done, hasten));
    co_return std::move(reader.outcome);
  }

 private:
  struct Reader : Job {
    using Job::Job;
    Outcome<Roots> outcome;
  };

  struct Waiter {
    Reader* reader;  ///< Null once answered.
    asio::steady_timer timer;
  };

  struct Round {
    std::deque<std::pair<Address, tcp::endpoint>> untried;
    std::size_t unfinished = 0;  ///< Names being resolved, and members untried or being asked.
    std::size_t asking = 0;
    std::vector<std::shared_ptr<Session>> sessions;
    std::map<std::string, Error> errors;
  };

  std::weak_ptr<Waiter> enqueue(Reader& reader) {
    const auto waiter =
        std::make_shared<Waiter>(Waiter{&reader, asio::steady_timer(*io_, reader.deadline)});
    asio::post(*io_, [this, waiter] {
      waiters_.push_back(waiter);
      waiter->timer.async_wait([this, waiter](boost::system::error_code /*cancelled*/) {
        if (waiter->reader != nullptr) {
          waiters_.remove(waiter);
          answer(*waiter, summary(Errc::deadline_exceeded, "ZooKeeper did not answer in time"));
        }
      });
      if (!round_) {
        start_round();
      }
    });
    return waiter;
  }

  static void answer(Waiter& waiter, const Outcome<Roots>& outcome) {
    waiter.reader->outcome = outcome;
    std::exchange(waiter.reader, nullptr)->done.fire();
    waiter.timer.cancel();
  }

  /// Wraps a handler so that it does nothing once the current round is over.
  auto in_round(auto handler) {
    return [round = std::weak_ptr(round_), handler = std::move(handler)](const auto& result) {
      if (!round.expired()) {
        handler(result);
      }
    };
  }

  void start_round() {
    round_ = std::make_shared<Round>();
    round_->unfinished = quorum_.members.size();
    for (const Address& member : quorum_.members) {
      resolve(io_, member, in_round([this, member](const Result<Endpoints>& found) {
                if (!found) {
                  give_up_on(member, found.error());
                  return;
                }
                for (const tcp::endpoint& endpoint : *found) {
                  round_->untried.emplace_back(member, endpoint);
                }
                round_->unfinished += found->size() - 1;
                if (round_->asking == 0) {
                  ask_next();
                }
              }));
    }
  }

  void ask_next() {
    if (!round_->untried.empty()) {
      ask(round_->untried.front().first, round_->untried.front().second);
      round_->untried.pop_front();
    }
    head_start_timer_.expires_after(head_start);
    head_start_timer_.async_wait(in_round([this](boost::system::error_code cancelled) {
      if (!cancelled) {
        ask_next();
      }
    }));
  }

  void ask(const Address& member, const tcp::endpoint& endpoint) {
    const auto on_outcome = in_round([this, member](const Outcome<Roots>& outcome) {
      --round_->asking;
      if (outcome) {
        finish(outcome);
      } else if (outcome.error().remedy == Remedy::none) {
        finish(outcome.error().at(member.text()));
      } else {
        ask_next();
        give_up_on(member, outcome.error().error);
      }
    });
    auto session = std::make_shared<Session>(
        quorum_.znode, [&io = *io_, on_outcome](const Outcome<Roots>& outcome) {
          asio::post(io, [on_outcome, outcome] { on_outcome(outcome); });
        });
    ++round_->asking;
    round_->sessions.push_back(session);
    asio::post(worker_, [session, endpoint] { session->start(endpoint); });
  }

  void give_up_on(const Address& member, const Error& error) {
    round_->errors.insert_or_assign(member.text(), error);
    if (--round_->unfinished == 0) {
      finish(summary(Errc::unavailable, "cannot reach ZooKeeper"));
    }
  }

  /// Says what became of each member.
  [[nodiscard]] Failure summary(Errc code, std::string_view what) const {
    std::string addresses;
    std::string causes;
    for (const Address& member : quorum_.members) {
      const auto known = round_->errors.find(member.text());
      addresses.append(addresses.empty() ? "" : ",").append(member.text());
      causes.append(causes.empty() ? "" : "; ").append(member.text()).append(": ");
      if (known == round_->errors.end()) {
        causes.append("no answer");
      } else if (known->second.summary() == what) {
        causes.append(known->second.cause());
      } else {
        causes.append(known->second.summary()).append(": ").append(known->second.cause());
      }
    }
    return {Error(code, what).with("address", addresses).with_cause(causes), Remedy::back_off};
  }

  void finish(const Outcome<Roots>& outcome) {
    end_round();
    for (const auto& waiter : std::exchange(waiters_, {})) {
      answer(*waiter, outcome);
    }
  }

  void end_round() {
    if (const auto round = std::exchange(round_, nullptr)) {
      for (const auto& session : round->sessions) {
        asio::post(worker_, [session] { session->close(); });
      }
    }
  }

  const std::shared_ptr<asio::io_context> io_;
  const Quorum quorum_;
  std::list<std::shared_ptr<Waiter>> waiters_;
  std::shared_ptr<Round> round_;
  asio::steady_timer head_start_timer_;
  asio::thread_pool worker_{1};
};

}  // namespace

Roots parse_roots(std::string_view meta, std::string_view master) {
  Roots roots;
  pb::MetaRegionServer meta_server;
  if (parse_znode(meta, meta_server) && meta_server.state() == pb::RegionState::OPEN) {
    roots.meta = address_of(meta_server.server());
  }
  if (pb::Master master_server; parse_znode(master, master_server)) {
    roots.master = address_of(master_server.master());
  }
  return roots;
}

Result<std::unique_ptr<Bootstrap>> zookeeper_bootstrap(Network& network, const Url& url) {
  auto quorum = parse_quorum(url);
  if (!quorum) {
    return quorum.error();
  }
  return std::make_unique<ZooKeeper>(network.io(), std::move(*quorum));
}

}  // namespace hbdao::rpc
