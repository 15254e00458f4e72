#include "rpc/socket.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/post.hpp>

#include <chrono>
#include <string>
#include <thread>
#include <utility>

namespace hbdao::rpc {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr auto connect_timeout = std::chrono::seconds(10);

Result<Endpoints> resolve_now(const Address& address) {
  asio::io_context own;
  error_code error;
  const auto found = tcp::resolver(own).resolve(address.host, std::to_string(address.port),
                                                tcp::resolver::numeric_service, error);
  if (error) {
    return Error(Errc::unavailable, "cannot resolve the host name").with_cause(error.message());
  }
  return Endpoints(found.begin(), found.end());
}

Failure cannot_connect(const error_code& error) {
  return {Error(Errc::unavailable, "cannot connect to the server").with_cause(error.message()),
          Remedy::relocate};
}

/// Has the kernel drop the connection when the peer's host is silent for 30 s, idle or not.
void watch_peer(tcp::socket& socket) {
  const auto set = [&socket](int level, int option, int value) {
    setsockopt(socket.native_handle(), level, option, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 15);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 5);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, 30'000);
}

}  // namespace

void resolve(const std::shared_ptr<asio::io_context>& io, const Address& address,
             std::function<void(Result<Endpoints>)> done) {
  auto deliver = [weak_io = std::weak_ptr(io), done = std::move(done)](Result<Endpoints> found) {
    if (const auto alive = weak_io.lock()) {
      asio::post(*alive, [done, found = std::move(found)] { done(found); });
    }
  };
  error_code not_numeric;
  const auto ip = asio::ip::make_address(address.host, not_numeric);
  if (!not_numeric) {
    deliver(Endpoints{{ip, address.port}});
    return;
  }
  // Nothing interrupts getaddrinfo. On Asio's one resolver thread, a slow name would hold up other
  // servers' names and the store's destructor.
  std::thread([address, deliver = std::move(deliver)] { deliver(resolve_now(address)); }).detach();
}

Socket::Socket(asio::io_context& io, Listener& listener)
    : socket_(io), connect_timer_(io), listener_(&listener) {}

void Socket::open(const std::shared_ptr<asio::io_context>& io, const Address& address) {
  resolve(io, address, [weak = weak_from_this()](Result<Endpoints> found) {
    const auto self = weak.lock();
    if (self && found) {
      self->connect(*found);
    } else if (self) {
      self->close({found.error().with_hint("HBase gives out its servers' own host names, which "
                                           "must resolve on the client too"),
                   Remedy::relocate});
    }
  });
}

void Socket::connect(const Endpoints& endpoints) {
  connect_timer_.expires_after(connect_timeout);
  connect_timer_.async_wait([self = shared_from_this()](error_code cancelled) {
    if (!cancelled && !self->connected_) {
      self->close(cannot_connect(asio::error::timed_out));
    }
  });
  asio::async_connect(socket_, endpoints,
                      [self = shared_from_this()](error_code error, const tcp::endpoint&) {
                        if (error) {
                          self->close(cannot_connect(error));
                        } else if (self->listener_ != nullptr) {
                          self->start();
                        }
                      });
}

void Socket::start() {
  connected_ = true;
  connect_timer_.cancel();
  error_code ignored;  // The first read reports a connection that is already broken.
  socket_.non_blocking(true, ignored);
  socket_.set_option(tcp::no_delay(true), ignored);
  watch_peer(socket_);
  read();
  listener_->on_writable();
}

void Socket::read() {
  const std::span<char> space = reader_.space();
  socket_.async_read_some(
      asio::buffer(space.data(), space.size()),
      [self = shared_from_this()](error_code error, std::size_t size) {
        if (error || self->listener_ == nullptr) {
          self->close({Error(Errc::unavailable, "connection was lost").with_cause(error.message()),
                       Remedy::relocate, true});
          return;
        }
        const auto intact = self->reader_.received(size, self->replies_);
        if (!self->replies_.empty()) {
          self->listener_->on_replies(self->replies_);
          self->replies_.clear();
        }
        if (intact) {
          self->read();
        } else {
          self->close(intact.error());
        }
      });
}

std::size_t Socket::write(std::string_view bytes) {
  error_code error;
  const std::size_t size = socket_.write_some(asio::buffer(bytes), error);
  if (error && error != asio::error::would_block) {
    // The reader then ends the connection, after it has read whatever the server last said.
    socket_.shutdown(tcp::socket::shutdown_both, error);
  } else if (size < bytes.size()) {
    asio::post(socket_.get_executor(), [self = shared_from_this()] {
      self->socket_.async_wait(tcp::socket::wait_write, [self](error_code /*seen_by_reader*/) {
        if (self->listener_ != nullptr) {
          self->listener_->on_writable();
        }
      });
    });
  }
  return size;
}

void Socket::close(const Failure& failure) {
  if (Listener* listener = std::exchange(listener_, nullptr)) {
    listener->on_closed(failure);
    connect_timer_.cancel();
    error_code ignored;
    socket_.close(ignored);
  }
}

}  // namespace hbdao::rpc
