#include "rpc/network.hpp"

#include <pwd.h>
#include <unistd.h>

#include <boost/asio/post.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <vector>

#include "rpc/multiplexer.hpp"
#include "wire/socket.hpp"

namespace hbdao::rpc {
namespace {

namespace asio = boost::asio;

/// Small requests that are due together share a write, up to about this size.
constexpr std::size_t write_bytes = std::size_t{64} << 10U;
constexpr std::size_t most_held_back = 128;
/// Each sweep for passed deadlines visits every job, so sweeps keep this distance.
constexpr auto sweep_spacing = std::chrono::milliseconds(1);

/// The name under which simple authentication runs.
std::string login_name() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
  return found != nullptr ? found->pw_name : std::to_string(geteuid());
}

/// Joins a multiplexer to a socket and a clock. Unless it is held back, a request that is due is
/// written by the thread that submits it, which saves waking the I/O thread.
class SocketChannel final : public Channel, Socket::Listener {
 public:
  SocketChannel(IoLoop& loop, Address address, Security security, std::string greeting)
      : Channel(loop),
        io_(loop.io()),
        address_(std::move(address)),
        text_(address_.text()),
        security_(std::move(security)),
        greeting_(std::move(greeting)),
        multiplexer_(text_),
        sweep_timer_(*io_) {}

  [[nodiscard]] const std::string& address() const override { return text_; }

  void close_scanner(std::uint64_t id) override {
    const std::lock_guard lock(mutex_);
    multiplexer_.add_close(id);
    connect_or_send();
  }

 private:
  void submit(RequestJob& job) override { add(job, false); }
  void submit(RowsJob& job) override { add(job, job.more_may_follow); }

  void withdraw(Job& job) override {
    const std::lock_guard lock(mutex_);
    job.deadline = std::chrono::steady_clock::now();
    sweep_by(job.deadline);
  }

  /// A job that is held back goes when some thread next turns the loop, with all that have joined.
  void add(auto& job, bool hold_back) {
    const std::lock_guard lock(mutex_);
    multiplexer_.add(job);
    sweep_by(job.deadline);
    if (!hold_back || !socket_ || ++held_back_ % most_held_back == 0) {
      connect_or_send();
    } else if (held_back_ == 1) {
      asio::post(*io_, [this] { react([this] { held_back_ = 0; }); });
    }
  }

  void connect_or_send() {
    if (socket_) {
      send();
      return;
    }
    output_ = greeting_;
    socket_ = std::make_shared<Socket>(io_, address_, security_, static_cast<Listener&>(*this));
    socket_->open();
  }

  /// Encodes requests only as the socket takes them. Until then they can be overtaken, and can
  /// fail without doubt about their outcome.
  void send() {
    while (writable_) {
      const Instant now = std::chrono::steady_clock::now();
      while (output_.size() < write_bytes && multiplexer_.write_next(output_, now)) {
      }
      if (output_.empty()) {
        return;
      }
      writable_ = socket_->write(output_);
      empty_out(output_);
    }
  }

  /// Deadlines mostly rise, so the timer is seldom touched.
  void sweep_by(Instant deadline) {
    if (deadline >= next_sweep_) {
      return;
    }
    next_sweep_ = deadline;
    sweep_timer_.expires_at(deadline);
    sweep_timer_.async_wait([this](boost::system::error_code cancelled) {
      if (!cancelled) {
        react([this] {
          const Instant now = std::chrono::steady_clock::now();
          next_sweep_ = Instant::max();
          sweep_by(std::max(multiplexer_.expire(now), now + sweep_spacing));
        });
      }
    });
  }

  /// Handles an event on the I/O thread. Callers wake after the unlock, as they soon want the lock.
  void react(auto handle) {
    {
      const std::lock_guard lock(mutex_);
      handle();
      send();
      multiplexer_.take_finished(finished_);
    }
    for (Job* job : finished_) {
      job->done.fire();
    }
    finished_.clear();
  }

  void on_writable() override {
    react([this] { writable_ = true; });
  }

  std::span<char> space() override { return reader_.space(); }

  Outcome<void> on_received(std::size_t size) override {
    auto intact = reader_.received(size, replies_);
    if (!replies_.empty()) {
      react([this] {
        const Instant now = std::chrono::steady_clock::now();
        for (Reply& reply : replies_) {
          multiplexer_.receive(std::move(reply), now);
        }
      });
      replies_.clear();
    }
    return intact;
  }

  void on_reply_dropped() override {
    react([this] { multiplexer_.lose_reply(); });
  }

  void on_closed(const Failure& failure) override {
    reader_ = {};
    react([&] {
      socket_.reset();
      writable_ = false;
      multiplexer_.fail_all(failure);
    });
  }

  const std::shared_ptr<asio::io_context> io_;
  const Address address_;
  const std::string text_;
  const Security security_;
  const std::string greeting_;

  // The I/O thread's own.
  ReplyReader reader_;
  std::vector<Reply> replies_;
  std::vector<Job*> finished_;

  std::mutex mutex_;  // Guards all below.
  Multiplexer multiplexer_;
  std::shared_ptr<Socket> socket_;
  bool writable_ = false;
  std::size_t held_back_ = 0;
  std::string output_;
  asio::steady_timer sweep_timer_;
  Instant next_sweep_ = Instant::max();
};

}  // namespace

Failure too_late(const Channel& channel) {
  return Failure{Error(Errc::deadline_exceeded, "deadline passed before the request was sent")}.at(
      channel.address());
}

Task<Outcome<Reply>> Channel::ask(Call& call, std::string_view method, const Message& request,
                                  Message& response) {
  if (call.expired()) {
    co_return too_late(*this);
  }
  RequestJob job(call, method, request);
  HBDAO_CO_AWAIT(perform(call, job));
  if (job.outcome && !parse_message(job.outcome->message, response)) {
    co_return malformed_reply("bad message").at(address());
  }
  co_return std::move(job.outcome);
}

Network::Network(Security security)
    : security_(std::move(security)),
      user_(security_.has_kerberos() ? std::nullopt : std::optional(login_name())) {}

Channel& Network::channel(const Address& address, Service service) {
  const std::lock_guard lock(mutex_);
  auto& channel = channels_[{address, service}];
  if (!channel) {
    constexpr std::array names{"ClientService", "MasterService", "ClientMetaService",
                               "AdminService"};
    channel = std::make_unique<SocketChannel>(
        loop_, address, security_, greeting(names.at(static_cast<std::size_t>(service)), user_));
  }
  return *channel;
}

}  // namespace hbdao::rpc
