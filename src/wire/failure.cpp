#include "wire/failure.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "wire/kerberos.hpp"

namespace hbdao::wire {
namespace {

/// Where an exception proves that a write was not applied.
enum class Proof {
  always,      ///< Only checks that precede any write throw it.
  on_request,  ///< The server throws it on taking a request, but a running write might too.
  on_action,   ///< It proves nothing of the actions before the one that threw it.
  never,
};

struct Kind {
  Errc code;
  std::string_view summary;
  Remedy remedy;
  Proof proof;
};

constexpr Kind moved{Errc::unavailable, "region is not being served", Remedy::relocate,
                     Proof::always};
constexpr Kind not_running{Errc::unavailable, "server is starting or stopping", Remedy::relocate,
                           Proof::on_request};
constexpr Kind busy{Errc::unavailable, "server is too busy", Remedy::back_off, Proof::always};
constexpr Kind interrupted{Errc::unavailable, "server gave up on the request", Remedy::back_off,
                           Proof::never};
constexpr Kind skipped{Errc::unavailable, "server's reply was full", Remedy::resend,
                       Proof::on_action};
constexpr Kind refused{Errc::invalid_argument, "server refused the request", Remedy::send_alone,
                       Proof::on_action};
constexpr Kind denied{Errc::denied, "server denied access", Remedy::send_alone, Proof::always};
constexpr Kind changing{Errc::unavailable, "table is being changed", Remedy::back_off,
                        Proof::always};
constexpr Kind unclassified{Errc::store_failure, "server failed", Remedy::send_alone, Proof::never};

constexpr Kind hopeless(Errc code, std::string_view summary) {
  return {code, summary, Remedy::none, Proof::always};
}

struct Rule {
  std::string_view java_class;
  Kind kind;
  std::string_view phrase{};  ///< Tells apart the uses of a catch-all class.
};

constexpr Kind not_a_counter = hopeless(Errc::bad_cell, "cell is not an 8-byte counter");

constexpr Kind needs_kerberos = hopeless(Errc::denied, "server demands Kerberos");

constexpr auto rules = std::to_array<Rule>({
    {"NotServingRegionException", moved},
    {"RegionMovedException", moved},
    {"RegionOpeningException", moved},
    {"WrongRegionException", moved},
    {"ServerNotRunningYetException", not_running},
    {"RegionServerStoppedException", not_running},
    {"RegionServerAbortedException", not_running},
    {"MasterNotRunningException", not_running},
    {"MasterStoppedException", not_running},
    {"PleaseHoldException", not_running},
    {"RegionTooBusyException", busy},
    {"CallQueueTooBigException", busy},
    {"CallDroppedException", busy},
    {"RpcThrottlingException", busy},
    {"MultiActionResultTooLarge", skipped},
    {"UnknownScannerException", interrupted},
    {"OutOfOrderScannerNextException", interrupted},
    {"ScannerResetException", interrupted},
    {"LeaseException", interrupted},
    {"TimeoutIOException", interrupted},
    {"FailedSanityCheckException", refused},
    {"ConstraintException", refused},
    {"DoNotRetryIOException", hopeless(Errc::invalid_argument, "master refused the settings"),
     "hbase.table.sanity.checks"},
    {"DoNotRetryIOException", refused, " exceeds limit of "},
    {"DoNotRetryIOException", not_a_counter, "Field is not a long"},
    {"DoNotRetryIOException", hopeless(Errc::denied, "table is read-only"), "region is read only"},
    {"AccessDeniedException", needs_kerberos, "Authentication is required"},
    {"AccessDeniedException", denied},
    {"SpaceLimitingException", hopeless(Errc::denied, "table is over its space quota")},
    {"RequestTooBigException", hopeless(Errc::invalid_argument, "request is too large")},
    {"NoSuchColumnFamilyException", hopeless(Errc::family_missing, "table has no such family")},
    {"TableNotFoundException", hopeless(Errc::table_missing, "table does not exist")},
    {"NamespaceNotFoundException", hopeless(Errc::table_missing, "namespace does not exist")},
    {"TableExistsException", hopeless(Errc::table_exists, "table already exists")},
    {"NamespaceExistException", hopeless(Errc::already_exists, "namespace already exists")},
    {"InvalidFamilyOperationException", hopeless(Errc::already_exists, "family already exists")},
    {"TableNotEnabledException", hopeless(Errc::unavailable, "table is disabled")},
    {"TableNotDisabledException", hopeless(Errc::unavailable, "table is not disabled")},
    {"ConcurrentTableModificationException", changing},
    {"UnknownProtocolException", hopeless(Errc::unsupported, "server lacks a coprocessor")},
});

std::string_view first_line(std::string_view text) {
  constexpr std::size_t longest = 500;
  return text.substr(0, std::min(text.find('\n'), longest));
}

/// A stack trace's message, and that of its root cause.
std::string gist(std::string_view trace) {
  std::string text(first_line(trace));
  if (const auto root = trace.rfind("\nCaused by: "); root != std::string_view::npos) {
    text.append("; ").append(first_line(trace.substr(root + 1)));
  }
  return text;
}

}  // namespace

Failure classify_exception(std::string_view java_class, std::string_view text, Scope scope) {
  const std::string_view name = java_class.substr(java_class.rfind('.') + 1);
  const auto* rule = std::ranges::find_if(rules, [&](const Rule& candidate) {
    return candidate.java_class == name && text.contains(candidate.phrase);
  });
  const Kind& kind = rule != rules.end() ? rule->kind : unclassified;
  const Proof here = scope == Scope::request ? Proof::on_request : Proof::on_action;
  return {Error(kind.code, kind.summary).with("exception", name).with_cause(gist(text)),
          kind.remedy, kind.proof != Proof::always && kind.proof != here};
}

bool lost_to_rival(const Error& error) {
  return error.context("exception") == "ConcurrentTableModificationException";
}

Failure malformed_reply(std::string_view what) {
  return {Error(Errc::corrupt, "server's reply is malformed").with_cause(what), Remedy::none, true};
}

Failure lost_connection(std::string_view cause) {
  return {Error(Errc::unavailable, "connection was lost").with_cause(cause), Remedy::relocate,
          true};
}

Failure reply_too_large() {
  return {Error(Errc::unsupported, "reply is too large for Kerberos integrity or privacy")
              .with("limit", max_wrapped_bytes)
              .with_hint("use TLS to protect rows of this size"),
          Remedy::send_alone, true};
}

Error outcome_unknown(const Error& cause) {
  return Error(Errc::outcome_unknown, "write was sent, and may or may not take effect")
      .with("address", cause.context("address"))
      .with_cause(cause.message());
}

}  // namespace hbdao::wire
