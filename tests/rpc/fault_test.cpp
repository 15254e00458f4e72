#include <hbdao/open.hpp>

#include "contract/store_client.hpp"
#include "rpc/mock_cluster.hpp"
#include "support/results.hpp"

#include <deque>
#include <future>

namespace hbdao::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using Answer = std::optional<std::string>;

/// For calls that are meant to run out of time.
constexpr auto brief = 500ms;

Answer stay_silent(const WireRequest& /*request*/) { return ""; }
Answer hang_up(const WireRequest& /*request*/) { return MockServer::hang_up; }

MockServer::Handler throws(const std::string& java_class) {
  return [java_class](const WireRequest& request) {
    return exception_bytes(request.header.call_id(), java_class);
  };
}

/// Gives each request to the next handler, and all later ones to the last.
MockServer::Handler in_turn(std::vector<MockServer::Handler> handlers) {
  return [handlers = std::move(handlers), next = std::size_t{0}](const auto& request) mutable {
    return handlers[std::min(next++, handlers.size() - 1)](request);
  };
}

/// Table `t` has two regions, split at `m`.
class RpcFaults : public testing::Test {
 protected:
  MockServer& serve(MockServer::Handler handler) {
    return servers_.emplace_back(std::move(handler));
  }

  void connect(const rpc::Address& low, const rpc::Address& high) {
    const auto meta = [low, high](const WireRequest& request) {
      if (request.header.method_name() == "Get") {
        return reply_bytes(request.header.call_id(), pb::GetResponse());
      }
      pb::ScanResponse response;
      response.add_cells_per_result(2);
      const std::string start = request.message<pb::ScanRequest>().scan().start_row();
      const bool is_low = start.starts_with("t,") && start <= "t,m,";
      return reply_bytes(request.header.call_id(), response,
                         is_low ? meta_row("", "m", low) : meta_row("m", "", high));
    };
    client_.store = store_with_meta(serve(meta));
  }

  MockServer& connect(MockServer::Handler handler) {
    MockServer& server = serve(std::move(handler));
    connect(server.address(), server.address());
    return server;
  }

  void execute_briefly(std::vector<RowOp*> ops) {
    Mailbox home;
    Call call(home, brief);
    home.run(client_.store->execute(call, ops));
  }

  const Mutation put_ = changing({{"f", "q", "v"}});
  std::deque<MockServer> servers_;
  StoreClient client_{nullptr, "t"};
};

TEST_F(RpcFaults, WriteIsNotResentAfterALostReply) {
  const MockServer& server = connect(in_turn({hang_up, succeed, hang_up}));
  const auto unknown = FailsWith(Errc::outcome_unknown, server.address().text());
  EXPECT_THAT(client_.attempt("a", put_), unknown);
  EXPECT_THAT(client_.attempt("a", guarded({"f", "q", ""}, {{"f", "q", "v"}})), unknown);
  EXPECT_EQ(server.requests().size(), 3U);
}

TEST_F(RpcFaults, IncrementIsResentOnceWithItsNonceAndNeverElsewhere) {
  const auto totals_seven = [](const WireRequest& request) {
    auto response = success_for(request.message<pb::MultiRequest>());
    auto& item = *response.mutable_regionactionresult(0)->mutable_resultorexception(0);
    item.mutable_result()->set_associated_cell_count(1);
    return reply_bytes(request.header.call_id(), response, cell_bytes("a", {"f", "n", counter(7)}));
  };
  const MockServer& server =
      connect(in_turn({hang_up, totals_seven, hang_up, throws("RegionMovedException")}));
  EXPECT_EQ(client_.run("a", Increment{"f", "n", 1}).total, 7);
  EXPECT_THAT(client_.attempt("a", Increment{"f", "n", 1}), FailsWith(Errc::outcome_unknown, ""));
  std::vector<std::pair<std::uint64_t, std::uint64_t>> nonces;
  for (const WireRequest& request : server.requests()) {
    const auto multi = request.message<pb::MultiRequest>();
    nonces.emplace_back(multi.noncegroup(), multi.regionaction(0).action(0).mutation().nonce());
  }
  ASSERT_THAT(nonces, ElementsAre(nonces[0], nonces[0], nonces[2], nonces[2]));
  EXPECT_NE(nonces[0], nonces[2]);
  EXPECT_TRUE(nonces[0].first != 0 && nonces[0].second != 0);
}

TEST_F(RpcFaults, CancelledCallEndsAndSaysWhetherItsWriteWasSent) {
  std::promise<void> heard;
  const MockServer& server = connect(in_turn({[&heard](const WireRequest&) {
                                                heard.set_value();
                                                return "";
                                              },
                                              stay_silent}));
  Mailbox home;
  Cancellation cancellation;
  Call call(home, 1h, &cancellation);
  const std::jthread canceller([&, wake = Mailbox::Waker(home)] {
    heard.get_future().wait();
    cancellation.asked = true;
    wake();
  });
  RowOp sent{"t", "a", put_};
  RowOp unsent = sent;
  home.run(client_.store->execute(call, std::vector{&sent}));
  home.run(client_.store->execute(call, std::vector{&unsent}));
  EXPECT_THAT(outcome_of(sent), FailsWith(Errc::outcome_unknown, ""));
  EXPECT_THAT(outcome_of(unsent), FailsWith(Errc::deadline_exceeded, "before the request"));
  EXPECT_EQ(server.requests().size(), 1U);
}

TEST_F(RpcFaults, ThousandColdCallsShareAFewLookups) {
  connect(succeed);
  Mailbox home;
  Call call(home, 1min);
  std::vector<RowOp> gets(1'000, {"t", "a", Get{}});
  std::vector<RowOp*> pointers(gets.size());
  std::vector<Task<>> calls;
  for (std::size_t i = 0; i < gets.size(); ++i) {
    pointers[i] = &gets[i];
    calls.push_back(client_.store->execute(call, {&pointers[i], 1}));
    calls.back().start();
  }
  for (Task<>& each : calls) {
    home.run(each);
  }
  EXPECT_TRUE(std::ranges::none_of(gets, [](const RowOp& op) { return op.error.has_value(); }));
  EXPECT_LT(servers_.back().requests().size(), 100U);
}

TEST_F(RpcFaults, ReadIsResentAfterALostReply) {
  const MockServer& server = connect(in_turn({hang_up, hang_up, succeed}));
  client_.run("a", Get{});
  EXPECT_EQ(server.requests().size(), 3U);
}

TEST_F(RpcFaults, WriteIsResentOnlyAfterAKnownRefusal) {
  const MockServer& server =
      connect(in_turn({throws("CallQueueTooBigException"), throws("NotServingRegionException"),
                       succeed, throws("java.io.IOException"), succeed}));
  EXPECT_TRUE(client_.run("a", put_).applied);
  EXPECT_THAT(client_.attempt("a", put_), FailsWith(Errc::outcome_unknown, "IOException"));
  EXPECT_EQ(server.requests().size(), 4U);
}

TEST_F(RpcFaults, RowThatFailsItsWholeBatchFailsAlone) {
  connect([](const WireRequest& request) {
    const auto multi = request.message<pb::MultiRequest>();
    auto response = success_for(multi);
    if (multi.regionaction(0).action(0).mutation().row() == "a") {
      auto& exception = *response.mutable_regionactionresult(0)->mutable_exception();
      exception.set_name("DoNotRetryIOException");
      exception.set_value("Cell[a] with size 99 exceeds limit of 9 bytes");
    }
    return reply_bytes(request.header.call_id(), response);
  });
  std::vector<RowOp> ops{{"t", "a", put_}, {"t", "b", put_}, {"t", "c", put_}};
  client_.execute(ops);
  EXPECT_THAT(outcome_of(ops[0]), FailsWith(Errc::invalid_argument, "exceeds limit"));
  EXPECT_TRUE(ops[1].applied && ops[2].applied);
}

TEST_F(RpcFaults, SilentServerCostsOnlyItsOwnRowsAndTheDeadline) {
  const MockServer& silent = serve(stay_silent);
  const MockServer& shaky = serve(in_turn({throws("RegionMovedException"), succeed}));
  connect(silent.address(), shaky.address());
  RowOp read{"t", "a", Get{}};
  RowOp write{"t", "b", put_};
  RowOp elsewhere{"t", "z", put_};
  execute_briefly({&read, &write, &elsewhere});
  EXPECT_THAT(outcome_of(read), FailsWith(Errc::deadline_exceeded, silent.address().text()));
  EXPECT_THAT(outcome_of(write), FailsWith(Errc::outcome_unknown, silent.address().text()));
  EXPECT_TRUE(elsewhere.applied);
}

TEST_F(RpcFaults, WriteThatASaturatedServerNeverTookIsKnownNotApplied) {
  const LoopbackPort deaf;
  deaf.listen();
  connect(deaf.address(), deaf.address());
  RowOp first{"t", "a", changing({{"f", "q", std::string(std::size_t{9} << 20U, 'v')}})};
  std::vector<RowOp> more(5, first);
  execute_briefly({&first, more.data(), &more[1], &more[2], &more[3], &more[4]});
  EXPECT_THAT(outcome_of(first), FailsWith(Errc::outcome_unknown, ""));
  EXPECT_THAT(outcome_of(more[4]), FailsWith(Errc::deadline_exceeded, "could not take"));
}

TEST_F(RpcFaults, RefusingServerIsNamedWithTheCause) {
  const LoopbackPort closed;
  connect(closed.address(), {"bad..name", 1});
  RowOp refused{"t", "a", put_};
  RowOp unresolved{"t", "z", put_};
  execute_briefly({&refused, &unresolved});
  for (const auto& [op, words] : {std::pair(&refused, Keys{"refused", closed.address().text()}),
                                  std::pair(&unresolved, Keys{"resolve", "bad..name:1"})}) {
    const Error error = op->error.value();
    EXPECT_THAT(error.code(), testing::AnyOf(Errc::unavailable, Errc::deadline_exceeded));
    EXPECT_THAT(error.message(), AllOf(testing::HasSubstr(words[0]), testing::HasSubstr(words[1])));
  }
}

TEST_F(RpcFaults, UnassignedRegionHoldsUpOnlyItsOwnRows) {
  connect(serve(succeed).address(), {});
  RowOp served{"t", "a", put_};
  RowOp unassigned{"t", "z", put_};
  execute_briefly({&unassigned, &served});
  EXPECT_TRUE(served.applied);
  EXPECT_THAT(unassigned.error.value().message(), testing::HasSubstr("not assigned"));
}

TEST_F(RpcFaults, GarbageFailsItsCallAndTheNextConnectionWorks) {
  const auto garbage = [](const WireRequest&) { return "HTTP/1.1 400 Bad Request\r\n"; };
  const auto wrong_row = [](const WireRequest& request) {
    auto response = success_for(request.message<pb::MultiRequest>());
    auto& item = *response.mutable_regionactionresult(0)->mutable_resultorexception(0);
    item.mutable_result()->set_associated_cell_count(1);
    return reply_bytes(request.header.call_id(), response, cell_bytes("b", {"f", "q", "v"}));
  };
  const MockServer& server = connect(in_turn({garbage, garbage, wrong_row, garbage, succeed}));
  EXPECT_THAT(client_.attempt("a", Get{}), FailsWith(Errc::corrupt, server.address().text()));
  EXPECT_THAT(client_.attempt("a", put_), FailsWith(Errc::outcome_unknown, "malformed"));
  EXPECT_THAT(client_.attempt("a", Get{}), FailsWith(Errc::corrupt, "do not match"));
  EXPECT_THAT(client_.call(&Store::scan, Scan{.table = "t"}), FailsWith(Errc::corrupt, "table=t"));
  EXPECT_TRUE(client_.run("a", put_).applied);
}

TEST_F(RpcFaults, RejectedConnectionIsDenied) {
  connect([](const WireRequest&) {
    return exception_bytes(rpc::connection_call_id, "AccessDeniedException");
  });
  EXPECT_THAT(client_.attempt("a", put_), FailsWith(Errc::denied, "AccessDenied"));
}

/// A scan reply that leaves the region unfinished: with a row's cell, or else just a cursor.
MockServer::Handler scans(const std::string& row, const std::string& qualifier = "",
                          bool partial = false) {
  return [=](const WireRequest& request) {
    pb::ScanResponse response;
    response.set_scanner_id(77);
    response.set_more_results(true);
    response.set_more_results_in_region(true);
    if (!qualifier.empty()) {
      response.add_cells_per_result(1);
      response.add_partial_flag_per_result(partial);
    } else if (request.message<pb::ScanRequest>().scan().need_cursor_result()) {
      response.mutable_cursor()->set_row(row);
    }
    return reply_bytes(request.header.call_id(), response,
                       qualifier.empty() ? "" : cell_bytes(row, {"f", qualifier, "v"}));
  };
}

TEST_F(RpcFaults, ScanResumesAtAHeartbeatsCursor) {
  const MockServer& server = connect(in_turn({scans("d"), scans("e", "q")}));
  const Keys family{"f"};
  const auto batch = client_.call(&Store::scan, Scan{.table = "t", .families = family}).value();
  EXPECT_THAT(keys_of(batch.rows), ElementsAre("e"));
  const auto second = server.requests().at(1).message<pb::ScanRequest>();
  EXPECT_EQ(second.scan().start_row(), "d");
  EXPECT_TRUE(second.close_scanner());
}

TEST_F(RpcFaults, ScanRefusesRowsFromOutsideItsRegion) {
  connect(scans("z", "q"));
  EXPECT_THAT(client_.call(&Store::scan, Scan{.table = "t"}), FailsWith(Errc::corrupt, "scan"));
}

TEST_F(RpcFaults, ScanThatGetsNowhereKeepsItsScannerOpenThenClosesIt) {
  const MockServer& server = connect(
      in_turn({scans("z"), scans("b", "lost", true), throws("ScannerResetException"), stay_silent,
               scans("z"), scans("b", "1", true), scans("b", "2"), stay_silent, succeed}));
  const auto batch = client_.call(&Store::scan, Scan{.table = "t"}).value();
  EXPECT_EQ(values_of(batch.rows.at(0)), (Values{{"f:1", "v"}, {"f:2", "v"}}));
  EXPECT_EQ(batch.rest.value().begin, std::string("b") + '\0');

  client_.run("a", Get{});  // Its reply shows that the server has read all before it.
  Keys steps;
  for (const WireRequest& request : server.requests()) {
    if (request.header.method_name() == "Scan") {
      const auto scan = request.message<pb::ScanRequest>();
      const std::string verb = scan.close_scanner() ? "close" : "read";
      steps.push_back(scan.has_scan() ? "open+" + verb : verb + std::to_string(scan.scanner_id()));
    }
  }
  EXPECT_THAT(steps, ElementsAre("open+close", "open+read", "read77", "close77", "open+read",
                                 "read77", "read77", "close77"));
}

TEST_F(RpcFaults, CountWithoutTheCoprocessorIsUnsupported) {
  connect(throws("org.apache.hadoop.hbase.exceptions.UnknownProtocolException"));
  EXPECT_THAT(client_.count(), FailsWith(Errc::unsupported, "coprocessor"));
}

TEST(RpcOpen, UnreachableQuorumIsNamedWithEachCauseAndNothingIsPrinted) {
  const LoopbackPort closed;
  const LoopbackPort silent;
  silent.listen();
  const std::string refusing = closed.address().text();
  testing::internal::CaptureStderr();
  EXPECT_THAT(open_store("hbase://bad..name:1," + refusing),
              AllOf(FailsWith(Errc::unavailable, refusing + ": connection refused"),
                    FailsWith(Errc::unavailable, "bad..name:1: cannot resolve")));
  EXPECT_THAT(open_store("hbase://" + silent.address().text(), {.deadline = brief}),
              FailsWith(Errc::deadline_exceeded, silent.address().text() + ": no answer"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace hbdao::test
