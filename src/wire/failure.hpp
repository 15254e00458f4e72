#pragma once

#include <hbdao/core/result.hpp>

#include <string_view>

namespace hbdao::wire {

/// What may help after a failed attempt.
enum class Remedy {
  none,
  back_off,    ///< Ask the same server again later.
  relocate,    ///< Find the server afresh, and ask again later.
  resend,      ///< Ask again at once: the server skipped it to keep its reply small.
  send_alone,  ///< A neighbour in the batch may be to blame.
};

/// Why one attempt failed.
struct Failure {
  Error error;
  Remedy remedy = Remedy::none;
  bool maybe_applied = false;  ///< Nothing proves that a write took no effect.

  /// The same failure, from the server at `address`.
  [[nodiscard]] Failure at(std::string_view address) const {
    return {error.with("address", address), remedy, maybe_applied};
  }
};

template <class T>
using Outcome = boost::system::result<T, Failure>;

/// What a server's exception stands in place of.
enum class Scope {
  request,  ///< The whole reply, although some of a Multi's actions may have run.
  action,   ///< The result of one action, or of one region's actions.
};

/// Sorts a server's exception by its class. `text` is the message or the stack trace.
/// The error's context has the class's simple name under `exception`.
Failure classify_exception(std::string_view java_class, std::string_view text, Scope scope);

/// Whether the master refused a change to a table because another one came first. The request may
/// then be out of date.
bool lost_to_rival(const Error& error);

Failure malformed_reply(std::string_view what);
Failure lost_connection(std::string_view cause);
/// For a read whose reply Kerberos could not unwrap.
Failure reply_too_large();

/// What a caller is told of a write that may have been applied.
Error outcome_unknown(const Error& cause);

}  // namespace hbdao::wire
