#pragma once

#include "rpc/wire_bytes.hpp"
#include "wire/address.hpp"

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace hbdao::test {

/// A loopback port of the test's own. It refuses connections until told to listen.
class LoopbackPort {
 public:
  LoopbackPort();
  LoopbackPort(const LoopbackPort&) = delete;
  LoopbackPort& operator=(const LoopbackPort&) = delete;
  ~LoopbackPort();

  /// From now on connections succeed, though nothing answers them.
  void listen() const;

  [[nodiscard]] const rpc::Address& address() const { return address_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  rpc::Address address_;
};

/// Takes HBase RPC requests on a loopback port, from one connection at a time.
/// Its clients must be gone before it is destroyed.
class MockServer {
 public:
  /// Gives the bytes to send back, which may be none, or `hang_up`.
  using Handler = std::function<std::optional<std::string>(const WireRequest&)>;
  static constexpr std::nullopt_t hang_up = std::nullopt;

  explicit MockServer(Handler handler);
  MockServer(const MockServer&) = delete;
  MockServer& operator=(const MockServer&) = delete;
  ~MockServer();

  [[nodiscard]] const rpc::Address& address() const { return port_.address(); }
  [[nodiscard]] std::vector<WireRequest> requests() const;
  /// Says how many there were.
  std::size_t forget_requests();

 private:
  void serve(int connection);

  Handler handler_;
  LoopbackPort port_;
  mutable std::mutex mutex_;
  std::vector<WireRequest> requests_;
  std::jthread thread_;
};

}  // namespace hbdao::test
