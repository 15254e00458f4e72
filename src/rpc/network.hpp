#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "rpc/job.hpp"
#include "wire/address.hpp"
#include "wire/io_loop.hpp"
#include "wire/security.hpp"

namespace hbdao::rpc {

/// The way to one service of one server. It connects when it has work, and never retries.
/// Safe to use from several threads.
class Channel {
 public:
  explicit Channel(EventLoop& loop) : loop_(loop) {}
  virtual ~Channel() = default;

  [[nodiscard]] virtual const std::string& address() const = 0;

  /// Ends by the job's deadline, or soon after `call` is cancelled.
  template <class Kind>
  Task<> perform(Call& call, Kind& job) {
    const Mailbox::Helping helping(call.home(), loop_);
    submit(job);
    const auto hasten = [&] { withdraw(job); };
    HBDAO_CO_AWAIT(call.watch(job.done, hasten));
  }

  /// Does not wait. If the server cannot be reached, the scanner's lease ends it.
  virtual void close_scanner(std::uint64_t id) = 0;

  /// Sends one request, and parses the reply's message into `response`.
  Task<Outcome<Reply>> ask(Call& call, std::string_view method, const Message& request,
                           Message& response);

 private:
  /// Fires the job's signal by its deadline.
  virtual void submit(RequestJob& job) = 0;
  virtual void submit(RowsJob& job) = 0;
  /// Makes that deadline now. The job may have ended.
  virtual void withdraw(Job& job) = 0;

  EventLoop& loop_;
};

/// The failure of an attempt whose deadline had passed before it began.
Failure too_late(const Channel& channel);

enum class Service { client, master, registry, admin };

/// The I/O thread and its channels.
class Network {
 public:
  explicit Network(Security security = {});
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network() { stop(); }

  /// Ends the I/O thread, after which its users can be destroyed. No job may be waiting.
  void stop() { loop_.stop(); }

  /// Lives as long as the network.
  Channel& channel(const Address& address, Service service);

  [[nodiscard]] const std::shared_ptr<boost::asio::io_context>& io() const { return loop_.io(); }

 private:
  IoLoop loop_;
  Security security_;
  std::optional<std::string> user_;  ///< None under Kerberos, where the ticket says who we are.
  std::mutex mutex_;
  std::map<std::pair<Address, Service>, std::unique_ptr<Channel>> channels_;
};

}  // namespace hbdao::rpc
