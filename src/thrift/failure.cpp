#include "thrift/failure.hpp"

#include <hbdao/store/table_rules.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <vector>

#include "wire/remote_store.hpp"

namespace hbdao::thrift {
namespace {

using namespace wire;  // NOLINT(google-build-using-namespace)

/// These only carry other exceptions.
constexpr auto wrappers = std::to_array<std::string_view>(
    {"RemoteWithExtrasException", "RemoteException", "RetriesExhaustedException",
     "RetriesExhaustedWithDetailsException", "ServiceException"});

/// The gateway's own client throws these before it sends anything.
constexpr auto unsent = std::to_array<std::string_view>(
    {"ConnectException", "AbstractChannel$AnnotatedConnectException", "FailedServerException",
     "ConnectTimeoutException", "NoServerForRegionException", "RegionOfflineException",
     "UnknownHostException"});

/// It says these, without a class, when it cannot find a region's server.
constexpr auto unlocated = std::to_array<std::string_view>(
    {"No server address listed in", "Unable to find region for", "Region offline", " is dead."});

Failure unreachable(const Failure& failure) {
  return {failure.error.as(Errc::unavailable, "gateway cannot reach the region's server"),
          Remedy::back_off};
}

/// The simple names of the classes in `text`, but not those in the frames of a stack trace.
std::vector<std::string_view> classes_in(std::string_view text) {
  constexpr std::string_view suffix = "Exception";
  std::vector<std::string_view> names;
  for (auto at = text.find(suffix); at != std::string_view::npos; at = text.find(suffix, at + 1)) {
    const std::size_t end = at + suffix.size();
    std::size_t begin = at;
    while (begin > 0 && (std::isalnum(static_cast<unsigned char>(text[begin - 1])) != 0 ||
                         text[begin - 1] == '$')) {
      --begin;
    }
    const std::string_view name = text.substr(begin, end - begin);
    const bool is_whole = end == text.size() || text[end] == ':' || text[end] == '\n';
    if (is_whole && std::ranges::count(wrappers, name) == 0) {
      names.push_back(name);
    }
  }
  return names;
}

Failure classify_class(std::string_view name, std::string_view message) {
  Failure failure = classify_exception(name, message, Scope::request);
  // The message does not say which of the two it stood for.
  failure.maybe_applied =
      failure.maybe_applied && classify_exception(name, message, Scope::action).maybe_applied;
  return std::ranges::count(unsent, name) != 0 ? unreachable(failure) : failure;
}

bool names_only_the_table(const GatewayError& error) {
  const std::string_view table = canonical_name(error.table);
  const std::string name(table);
  return !table.empty() && (error.message == table ||
                            error.message.starts_with("Table '" + name + "' was not found") ||
                            error.message.find(": " + name + ": ") != std::string_view::npos);
}

/// A batch's message counts only the rows that failed.
bool tells_of_every_row(const GatewayError& error) {
  return error.rows <= 1 ||
         error.message.starts_with("Failed " + std::to_string(error.rows) + " actions");
}

/// Only one form lists them all. The others give the last. A change to a table has a nonce, so
/// all its attempts end alike.
bool tells_of_every_attempt(const GatewayError& error) {
  return !error.maybe_repeated || error.rows == 0 ||
         error.message.starts_with("Failed after attempts=");
}

std::vector<Failure> failures_in(const GatewayError& error) {
  // Only a first line is shown, and here the attempts follow it.
  std::string text(error.message);
  if (text.starts_with("Failed after attempts=") && text.contains('\n')) {
    text[text.find('\n')] = ' ';
  }
  std::vector<Failure> failures;
  for (const std::string_view name : classes_in(text)) {
    if (!error.table.ends_with(name)) {
      failures.push_back(classify_class(name, text));
    }
  }
  // A batch names no server for rows whose server it could not find.
  const bool never_sent = text.ends_with("servers with issues: null");
  if (!failures.empty()) {
    return never_sent && failures.back().remedy != Remedy::none
               ? std::vector{unreachable(failures.back())}
               : failures;
  }
  const auto says = [&text](std::string_view words) { return text.find(words) != text.npos; };
  if (says(" is disabled")) {
    return {{disabled_table(error.table)}};
  }
  if (names_only_the_table(error)) {
    return {{missing_table(error.table)}};
  }
  Failure failure = classify_exception("", text, Scope::request);
  failure.error = failure.error.without("exception");
  return {never_sent || std::ranges::any_of(unlocated, says) ? unreachable(failure) : failure};
}

}  // namespace

Failure classify(const GatewayError& error) {
  if (error.message.starts_with("Thrift Server is in Read-only mode")) {
    return {Error(Errc::denied, "gateway is read-only")};
  }
  const std::vector<Failure> failures = failures_in(error);
  const auto lasting = std::ranges::find(failures, Remedy::none, &Failure::remedy);
  Failure failure = lasting != failures.end() ? *lasting : failures.back();
  const Errc code = failure.error.code();
  // What one attempt could not find, an earlier one did not write to.
  const bool always_so =
      code == Errc::table_missing || code == Errc::family_missing || code == Errc::bad_cell;
  const bool all_refusals = std::ranges::none_of(failures, &Failure::maybe_applied) &&
                            (tells_of_every_attempt(error) || always_so);
  failure.maybe_applied =
      !all_refusals || !(tells_of_every_row(error) || code == Errc::table_missing);
  if (all_refusals && failure.maybe_applied && error.message.starts_with("Failed ")) {
    const std::string_view count = error.message.substr(std::string_view("Failed ").size());
    failure.error = failure.error.with(refused_rows, count.substr(0, count.find(' ')))
                        .with(sent_rows, error.rows);
  }
  // Of a batch, the gateway always says that it can be retried.
  if (error.can_retry && error.rows <= 1 && code == Errc::store_failure) {
    return {failure.error.as(Errc::unavailable, "gateway could not complete the request"),
            Remedy::back_off, failure.maybe_applied};
  }
  return failure;
}

}  // namespace hbdao::thrift
