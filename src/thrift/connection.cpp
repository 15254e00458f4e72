#include "thrift/connection.hpp"

#include <hbdao/core/bytes.hpp>

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TVirtualTransport.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "thrift/THBaseService.h"
#include "thrift/failure.hpp"
#include "wire/retry.hpp"
#include "wire/socket.hpp"

namespace hbdao::thrift {
namespace {

namespace apache_thrift = ::apache::thrift;

constexpr std::size_t length_bytes = 4;
constexpr std::size_t max_reply_bytes = std::size_t{1} << 30U;
/// These bound what one bad length can make the generated code allocate.
constexpr std::int32_t max_string_bytes = std::int32_t{128} << 20U;
constexpr std::int32_t max_list_size = 2'000'000;

/// Carries a failure out through Thrift's code.
struct Interrupted {
  Failure failure;
};

/// Thrift's view of a socket. Unlike Thrift's own, it has one deadline for a whole call, shares
/// the native transport's security, and prints nothing.
class Transport final : public apache_thrift::transport::TVirtualTransport<Transport>,
                        Socket::Listener {
 public:
  Transport(const Settings& settings, const Address& gateway, Mode mode,
            const std::stop_token& stop)
      : max_frame_bytes_(mode.framed ? settings.max_frame_bytes : 0),
        on_stop_(stop, Stop{*io_}),
        socket_(std::make_shared<Socket>(io_, gateway, settings.security,
                                         static_cast<Listener&>(*this))) {
    getConfiguration()->setMaxMessageSize(max_reply_bytes);
    resetConsumedMessageSize();
    socket_->open();
  }

  void begin_call(Instant deadline) {
    deadline_ = deadline;
    output_.assign(framed() ? length_bytes : 0, '\0');
    reply_left_ = framed() ? 0 : max_reply_bytes;
    sent_ = false;
  }

  [[nodiscard]] bool sent() const { return sent_; }

  /// Bytes that nobody asked for would pass for the next reply.
  [[nodiscard]] bool idle_and_open() {
    io_->poll();
    return !closed_ && begin_ == end_ && !io_->stopped();
  }

  void write(const std::uint8_t* bytes, std::uint32_t size) {
    output_.append(reinterpret_cast<const char*>(bytes), size);
  }

  void flush() override {
    if (framed() && output_.size() - length_bytes > max_frame_bytes_) {
      throw Interrupted{{Error(Errc::invalid_argument, "request is larger than a frame")
                             .with("bytes", output_.size())
                             .with("limit", max_frame_bytes_)
                             .with_hint("raise the gateway's limit and ?max_frame_mb=, or use a "
                                        "gateway that is not framed")}};
    }
    if (framed()) {
      write_big_endian(output_.data(), static_cast<std::uint32_t>(output_.size() - length_bytes));
    }
    await([this] { return writable_; });
    sent_ = true;
    writable_ = socket_->write(output_);
    empty_out(output_);
    if (framed()) {
      std::array<std::uint8_t, length_bytes> length{};
      reply_left_ = length.size();
      readAll(length.data(), length.size());
      reply_left_ = std::min<std::size_t>(
          read_big_endian<std::uint32_t>(reinterpret_cast<const char*>(length.data())),
          max_reply_bytes);
    }
  }

  // NOLINTNEXTLINE(readability-identifier-naming): Thrift's name.
  std::uint32_t readAll(std::uint8_t* out, std::uint32_t size) {
    if (size > reply_left_) {
      throw Interrupted{malformed_reply("it runs past its frame, or past 1 GiB")};
    }
    reply_left_ -= size;
    for (std::size_t left = size; left > 0;) {
      if (begin_ == end_) {
        await([this] { return begin_ != end_; });
      }
      const std::size_t piece = std::min(left, end_ - begin_);
      std::memcpy(out + (size - left), input_.data() + begin_, piece);
      begin_ += piece;
      left -= piece;
    }
    return size;
  }

 private:
  struct Stop {
    boost::asio::io_context& io;
    void operator()() const { io.stop(); }
  };

  static constexpr std::size_t read_bytes = std::size_t{64} << 10U;

  [[nodiscard]] bool framed() const { return max_frame_bytes_ != 0; }

  void await(const auto& ready) {
    while (!ready()) {
      if (closed_) {
        throw Interrupted{*closed_};
      }
      if (io_->run_one_until(deadline_) == 0) {
        throw Interrupted{{Error(Errc::deadline_exceeded, "gateway did not answer in time"),
                           Remedy::back_off, true}};
      }
    }
  }

  void on_writable() override { writable_ = true; }

  std::span<char> space() override { return landing_; }

  Outcome<void> on_received(std::size_t size) override {
    input_.erase(input_.begin(), input_.begin() + static_cast<std::ptrdiff_t>(begin_));
    input_.insert(input_.end(), landing_.data(), landing_.data() + size);
    begin_ = 0;
    end_ = input_.size();
    return {};
  }

  void on_reply_dropped() override { closed_ = reply_too_large(); }

  void on_closed(const Failure& failure) override {
    closed_ = failure;
    writable_ = false;
  }

  const std::size_t max_frame_bytes_;  ///< 0 if it is not framed.
  const std::shared_ptr<boost::asio::io_context> io_ = std::make_shared<boost::asio::io_context>(1);
  /// Else the context would stop while the socket waits for a background thread.
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> keep_running_{
      io_->get_executor()};
  std::stop_callback<Stop> on_stop_;
  std::shared_ptr<Socket> socket_;
  bool writable_ = false;
  std::optional<Failure> closed_;

  Instant deadline_;
  std::string output_;
  bool sent_ = false;
  std::vector<char> landing_ = std::vector<char>(read_bytes);
  std::vector<char> input_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t reply_left_ = 0;
};

std::shared_ptr<apache_thrift::protocol::TProtocol> protocol_on(
    const std::shared_ptr<Transport>& transport, Mode mode) {
  using namespace apache_thrift::protocol;  // NOLINT(google-build-using-namespace)
  if (mode.compact) {
    return std::make_shared<TCompactProtocolT<Transport>>(transport, max_string_bytes,
                                                          max_list_size);
  }
  return std::make_shared<TBinaryProtocolT<Transport>>(transport, max_string_bytes, max_list_size,
                                                       true, true);
}

class GatewayConnection final : public Connection {
 public:
  GatewayConnection(const Settings& settings, const Address& gateway, Mode mode,
                    const std::stop_token& stop)
      : settings_(settings),
        address_(gateway.text()),
        transport_(std::make_shared<Transport>(settings, gateway, mode, stop)),
        client_(protocol_on(transport_, mode)) {}

  bool usable() override { return intact_ && transport_->idle_and_open(); }

  Outcome<void> perform(FunctionRef<void(Service&)> request, std::string_view table,
                        std::size_t rows, Instant deadline) override {
    const Instant start = std::chrono::steady_clock::now();
    transport_->begin_call(deadline);
    intact_ = false;
    std::optional<Failure> failure;
    try {
      request(client_);
      intact_ = true;
      return {};
    } catch (const idl::TIOError& error) {
      intact_ = true;
      const Duration took = std::chrono::steady_clock::now() - start;
      failure = classify(
          {error.message, error.canRetry || !error.__isset.canRetry, table, rows,
           settings_.may_have_repeated(took) || (rows > 1 && took > longest_clean_refusal)});
    } catch (const apache_thrift::TApplicationException& error) {
      failure = from_application(error);
    } catch (const apache_thrift::TException& error) {
      failure = malformed_reply(error.what());
    } catch (const Interrupted& interrupted) {
      failure = interrupted.failure;
    }
    failure->maybe_applied = failure->maybe_applied && transport_->sent();
    return failure->at(address_);
  }

 private:
  static Failure from_application(const apache_thrift::TApplicationException& error) {
    if (error.getType() == apache_thrift::TApplicationException::UNKNOWN_METHOD) {
      return {Error(Errc::unsupported, "port is not a Thrift2 gateway of HBase 2.4 or later")
                  .with_cause(error.what())};
    }
    return {Error(Errc::store_failure, "gateway failed")
                .with_cause(error.what())
                .with_hint("only its log says why"),
            Remedy::send_alone, true};
  }

  const Settings& settings_;
  const std::string address_;
  const std::shared_ptr<Transport> transport_;
  idl::THBaseServiceClient client_;
  bool intact_ = true;
};

}  // namespace

Outcome<std::unique_ptr<Connection>> Connection::open(const Settings& settings,
                                                      const Address& gateway, Mode mode,
                                                      Instant deadline,
                                                      const std::stop_token& stop) {
  auto connection = std::make_unique<GatewayConnection>(settings, gateway, mode, stop);
  auto type = idl::TThriftServerType::ONE;
  const auto ask = [&type](Service& service) { type = service.getThriftServerType(); };
  if (const auto answered = connection->perform(ask, "", 0, deadline); !answered) {
    return answered.error();
  }
  if (type != idl::TThriftServerType::TWO) {
    return Failure{Error(Errc::unsupported, "port is a Thrift1 gateway")
                       .with_hint("hbdao needs the one that `hbase thrift2 start` runs")}
        .at(gateway.text());
  }
  return connection;
}

}  // namespace hbdao::thrift
