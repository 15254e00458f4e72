#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "rpc/address.hpp"
#include "rpc/frame.hpp"

namespace hbdao::rpc {

using Endpoints = std::vector<boost::asio::ip::tcp::endpoint>;

/// Finds a host's IP addresses, and calls `done` on the I/O thread unless that has ended.
/// `done` may outlive `io`, so it must own nothing that needs it.
void resolve(const std::shared_ptr<boost::asio::io_context>& io, const Address& address,
             std::function<void(Result<Endpoints>)> done);

/// One TCP connection, from resolving its host until it closes.
class Socket : public std::enable_shared_from_this<Socket> {
 public:
  /// Is called on the I/O thread.
  class Listener {
   public:
    /// Once connected, and after each short write.
    virtual void on_writable() = 0;
    virtual void on_replies(std::vector<Reply>& replies) = 0;
    /// The last call. Nobody may write after it returns.
    virtual void on_closed(const Failure& failure) = 0;

   protected:
    ~Listener() = default;
  };

  Socket(boost::asio::io_context& io, Listener& listener);

  void open(const std::shared_ptr<boost::asio::io_context>& io, const Address& address);

  /// Writes what fits without blocking, and returns how much that was. Any one thread at a time
  /// may call it, from `on_writable` until a write is short.
  std::size_t write(std::string_view bytes);

 private:
  void connect(const Endpoints& endpoints);
  void start();
  void read();
  void close(const Failure& failure);

  boost::asio::ip::tcp::socket socket_;
  boost::asio::steady_timer connect_timer_;
  Listener* listener_;  ///< Null once closed.
  bool connected_ = false;
  ReplyReader reader_;
  std::vector<Reply> replies_;
};

}  // namespace hbdao::rpc
