#include "rpc/multiplexer.hpp"

#include "contract/store_client.hpp"
#include "rpc/wire_bytes.hpp"
#include "support/results.hpp"

#include <deque>
#include <functional>

namespace hbdao::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class RpcMultiplexer : public testing::Test {
 protected:
  struct Caller {
    std::vector<RowOp> ops;
    std::vector<rpc::Ticket> tickets;
    std::optional<rpc::RowsJob> job;

    [[nodiscard]] const std::optional<rpc::Failure>& failure() const { return tickets[0].failure; }
  };

  Caller& submit(std::string_view row, const StoreClient::Request& request, std::size_t count = 1,
                 Duration timeout = 1h) {
    Caller& caller = callers_.emplace_back();
    caller.ops.resize(count, {"t", row, request});
    for (RowOp& op : caller.ops) {
      caller.tickets.push_back(rpc::make_ticket(op).value());
      caller.tickets.back().region = region_;
    }
    Call call(home_, timeout);
    multiplexer_.add(caller.job.emplace(call, caller.tickets));
    return caller;
  }

  std::vector<WireRequest> due() {
    std::vector<WireRequest> requests;
    for (std::string out; multiplexer_.write_next(out, now_); out.clear()) {
      requests.emplace_back(std::string_view(out).substr(4));
    }
    return requests;
  }

  void answer(
      const WireRequest& request,
      const std::function<void(pb::MultiResponse&)>& change = [](auto&) {},
      std::string_view cells = {}) {
    auto response = success_for(request.message<pb::MultiRequest>());
    change(response);
    const std::string message = response.SerializeAsString();
    multiplexer_.receive({.call_id = request.header.call_id(), .message = message, .cells = cells},
                         now_);
  }

  std::vector<rpc::Job*> finished() {
    std::vector<rpc::Job*> jobs;
    multiplexer_.take_finished(jobs);
    return jobs;
  }

  /// The rows of each RegionAction, run together.
  static Keys groups_of(const WireRequest& request) {
    Keys groups;
    const auto multi = request.message<pb::MultiRequest>();
    for (const pb::RegionAction& group : multi.regionaction()) {
      std::string& rows = groups.emplace_back(group.atomic() ? "atomic " : "");
      for (const pb::Action& action : group.action()) {
        rows += action.get().row() + action.mutation().row();
      }
    }
    return groups;
  }

  /// The first guarded write of a connection only asks whether the server knows of guards.
  void pass_probe() {
    submit("a", guarded_);
    answer(due().at(0));
    finished();
  }

  const Mutation put_ = changing({{"f", "q", "v"}});
  const Mutation guarded_ = guarded({"f", "q", ""}, {{"f", "q", "v"}});
  Mailbox home_;
  Instant now_ = home_.now();
  rpc::RegionPtr region_ = std::make_shared<rpc::Region>(rpc::Region{"t", "region", {}});
  std::deque<Caller> callers_;
  rpc::Multiplexer multiplexer_{"server:1"};
};

TEST_F(RpcMultiplexer, IdleLaneSendsAtOnceAndBusyLaneGathers) {
  Caller& first = submit("a", Get{});
  const auto sent = due();
  ASSERT_EQ(sent.size(), 1U);
  for (const auto* row : {"x", "y", "z"}) {
    submit(row, Get{});
    EXPECT_EQ(due().size(), 1U);
  }
  for (const auto* row : {"e", "c", "d"}) {
    submit(row, Get{});
    EXPECT_THAT(due(), IsEmpty());
  }
  answer(sent[0]);
  EXPECT_THAT(finished(), ElementsAre(&*first.job));
  EXPECT_THAT(groups_of(due().at(0)), ElementsAre("cde"));
}

TEST_F(RpcMultiplexer, CallersThatComeTogetherAreParted) {
  for (const auto* row : {"a", "b", "c", "d"}) {
    for (int i = 0; i < 8; ++i) {
      submit(row, Get{});
    }
  }
  const auto sent = due();
  ASSERT_EQ(sent.size(), 4U);
  EXPECT_THAT(groups_of(sent[3]), ElementsAre("dddddddd"));
}

TEST_F(RpcMultiplexer, MutationsOfOneRowNeverShareARegionAction) {
  for (const auto* row : {"b", "a", "b", "a", "c", "b"}) {
    submit(row, row[0] == 'a' ? changing({removal("f", "q")}) : put_);
  }
  EXPECT_THAT(groups_of(due().at(0)), ElementsAre("abc", "ab", "b"));
}

TEST_F(RpcMultiplexer, GuardedAndMixedMutationsAreAtomicEachByItself) {
  pass_probe();
  submit("a", guarded({"f", "q", ""}, {{"f", "q", "v"}}));
  submit("b", changing({removal("f", "x"), {"f", "q", "v"}}));
  submit("c", Increment{"f", "n", 1});
  EXPECT_THAT(groups_of(due().at(0)), ElementsAre("atomic a", "atomic bb", "c"));
}

TEST_F(RpcMultiplexer, LongJobFillsSeveralMultisAndLetsOthersThrough) {
  submit("a", put_, 10'000);
  const auto bulk = due();
  ASSERT_GT(bulk.size(), 2U);
  submit("get", Get{});
  EXPECT_THAT(groups_of(due().at(0)), ElementsAre("get"));
  submit("put", put_);
  answer(bulk[0]);
  answer(bulk[1]);
  EXPECT_EQ(groups_of(due().at(1)).at(0), "aput");
}

TEST_F(RpcMultiplexer, GuardsAndNamedColumnsCountTowardsTheSizeOfAMulti) {
  pass_probe();
  const std::string large(600'000, 'v');
  Mutation mutation = guarded_;
  mutation.guard = Guard{.family = "f", .qualifier = "q", .value = "", .also = {{"f", "r", large}}};
  submit("a", mutation, 2);
  EXPECT_THAT(groups_of(due().at(0)), ElementsAre("atomic a"));
  const std::vector<ColumnName> columns{{"f", large}};
  submit("b", Get{.columns = columns}, 2);
  EXPECT_THAT(groups_of(due().at(0)), ElementsAre("b"));
}

TEST_F(RpcMultiplexer, EachCallerOfAMultiHasItsOwnDeadline) {
  Caller& hasty = submit("a", Get{}, 1, 1min);
  Caller& patient = submit("b", Get{});
  const auto sent = due();
  EXPECT_GT(sent.at(0).header.timeout(), 60'000U);
  Caller& queued = submit("c", put_, 1, 1min);

  EXPECT_EQ(multiplexer_.expire(home_.now() + 2min), patient.job->deadline);
  EXPECT_THAT(finished(), testing::UnorderedElementsAre(&*hasty.job, &*queued.job));
  EXPECT_TRUE(hasty.failure().value().maybe_applied);
  EXPECT_FALSE(queued.failure().value().maybe_applied);
  EXPECT_THAT(due(), IsEmpty());

  const std::string own = cell_bytes("b", {"f", "q", "2"});
  const std::string cells = cell_bytes("a", {"f", "q", "1"}) + own;
  const auto one_cell_each = [](pb::MultiResponse& response) {
    for (auto& item : *response.mutable_regionactionresult(0)->mutable_resultorexception()) {
      item.mutable_result()->set_associated_cell_count(1);
    }
  };
  answer(sent[0], one_cell_each, cells);
  EXPECT_EQ(patient.tickets[0].cells, own);
  EXPECT_EQ(hasty.tickets[0].cells, "");
}

TEST_F(RpcMultiplexer, MultisThatTimedOutGiveUpTheirPlaces) {
  submit("a", put_, 10'000, 1min);
  const auto lost = due();
  multiplexer_.expire(home_.now() + 2min);
  EXPECT_EQ(finished().size(), 1U);
  submit("b", put_);
  EXPECT_EQ(due().size(), 1U);
  answer(lost.at(0));
  EXPECT_THAT(finished(), IsEmpty());
}

TEST_F(RpcMultiplexer, LostConnectionPutsOnlySentWritesInDoubt) {
  const Caller& caller = submit("a", put_, 10'000);
  due();
  multiplexer_.fail_all({Error(Errc::unavailable, "lost"), rpc::Remedy::relocate, true});
  EXPECT_EQ(finished().size(), 1U);
  EXPECT_TRUE(caller.tickets.front().failure.value().maybe_applied);
  EXPECT_FALSE(caller.tickets.back().failure.value().maybe_applied);
  EXPECT_EQ(caller.failure()->error.context("address"), "server:1");
}

TEST_F(RpcMultiplexer, ResultsThatDoNotMatchTheRequestAreMalformed) {
  pass_probe();
  using Response = pb::MultiResponse;
  const auto group = [](Response& r) { return r.mutable_regionactionresult(0); };
  const auto item = [&](Response& r) { return group(r)->mutable_resultorexception(1); };
  const std::vector<std::function<void(Response&)>> damages{
      [](Response& r) { r.Clear(); },
      [](Response& r) { r.add_regionactionresult(); },
      [&](Response& r) { group(r)->mutable_resultorexception()->RemoveLast(); },
      [&](Response& r) { item(r)->set_index(0); },
      [&](Response& r) { item(r)->set_index(2); },
      [&](Response& r) { item(r)->clear_result(); },
      [&](Response& r) { item(r)->mutable_result()->add_cell(); },
      [&](Response& r) { item(r)->mutable_result()->set_associated_cell_count(1); },
      [&](Response& r) { item(r)->mutable_result()->set_associated_cell_count(-1); }};
  for (const auto& damage : damages) {
    const Caller& caller = submit("a", Get{}, 2);
    answer(due().at(0), damage);
    ASSERT_TRUE(caller.failure()) << &damage - damages.data();
    EXPECT_EQ(caller.failure()->error.code(), Errc::corrupt);
  }
  const Caller& caller = submit("a", guarded({"f", "q", ""}, {{"f", "q", "v"}}));
  answer(due().at(0), [&](Response& r) { group(r)->clear_processed(); });
  EXPECT_TRUE(caller.failure().value().maybe_applied);
}

TEST_F(RpcMultiplexer, GuardedIncrementTakesItsTotalFromAnInlineCellOfEightBytes) {
  pass_probe();
  for (const std::string& total : {counter(-7), std::string("short")}) {
    const Caller& caller = submit("a", Increment{"f", "n", 1, Guard{"f", "q", "v"}});
    const auto sent = due();
    EXPECT_THAT(groups_of(sent.at(0)), ElementsAre("atomic a"));
    answer(sent[0], [&](pb::MultiResponse& response) {
      auto& item = *response.mutable_regionactionresult(0)->mutable_resultorexception(0);
      item.mutable_result()->add_cell()->set_value(total);
    });
    if (total == "short") {
      EXPECT_TRUE(caller.failure().value().maybe_applied);
    } else {
      EXPECT_EQ(caller.tickets[0].total, -7);
    }
  }
}

TEST_F(RpcMultiplexer, EachNewConnectionIsProbedBeforeItsFirstGuardedWrite) {
  pass_probe();
  multiplexer_.fail_all(rpc::lost_connection("reset"));
  const Caller& lost = submit("a", guarded_);
  EXPECT_THAT(groups_of(due().at(0)), ElementsAre(""));
  multiplexer_.fail_all(rpc::lost_connection("reset"));
  EXPECT_FALSE(lost.failure().value().maybe_applied);
}

TEST_F(RpcMultiplexer, RefusalOfPlainWritesThatTookLongMayBePartial) {
  const auto too_busy = [](pb::MultiResponse& response) {
    response.mutable_regionactionresult(0)->mutable_exception()->set_name("RegionTooBusyException");
  };
  for (const auto took : {1s, 30s}) {
    const Caller& caller = submit("a", put_);
    submit("b", put_);
    const auto sent = due();
    now_ += took;
    answer(sent.at(0), too_busy);
    EXPECT_EQ(caller.failure().value().maybe_applied, took == 30s);
  }
}

TEST_F(RpcMultiplexer, ReplyThatWasDroppedFailsTheReadThatIsLeftUnanswered) {
  const Caller& large = submit("a", Get{});
  due();
  const Caller& small = submit("b", Get{});
  const auto second = due();
  const Caller& write = submit("c", put_);
  due();
  multiplexer_.lose_reply();
  EXPECT_THAT(finished(), IsEmpty());
  answer(second.at(0));
  EXPECT_EQ(large.failure().value().remedy, rpc::Remedy::send_alone);
  EXPECT_FALSE(small.failure() || write.failure());
}

TEST_F(RpcMultiplexer, ScansPastTheLimitWaitForAReply) {
  Call call(home_, 1h);
  const pb::ScanRequest request;
  std::deque<rpc::RequestJob> jobs;
  for (int i = 0; i < 1'000; ++i) {
    multiplexer_.add(jobs.emplace_back(call, "Scan", request));
  }
  const auto sent = due();
  EXPECT_EQ(sent.size(), 64U);
  multiplexer_.receive({.call_id = sent[0].header.call_id()}, now_);
  EXPECT_EQ(due().size(), 1U);
}

TEST(RpcTicket, WhatWouldFailAWholeMultiIsRefusedFirst) {
  const auto ticket = [](StoreClient::Request request) {
    RowOp op{"t", "r", std::move(request)};
    return rpc::make_ticket(op);
  };
  const std::string long_name(max_cell_bytes + 1, 'f');
  const auto no_family = FailsWith(Errc::family_missing, "table=t");
  EXPECT_THAT(ticket(changing({{"", "q", "v"}})), no_family);
  EXPECT_THAT(ticket(Increment{long_name.substr(0, 128), "q", 1}), no_family);
  EXPECT_THAT(ticket(Get{Keys{""}}), no_family);
  EXPECT_THAT(ticket(guarded({"", "q", ""}, {{"f", "q", "v"}})), no_family);
  EXPECT_THAT(ticket(changing({removal("f", "q", -1)})), FailsWith(Errc::invalid_argument, "neg"));
  EXPECT_THAT(ticket(Increment{"f", long_name, 1}), FailsWith(Errc::invalid_argument, "large"));
}

}  // namespace
}  // namespace hbdao::test
