#include "java_sample.dao.hpp"
#include "table_subject.hpp"

#include <chrono>
#include <string>
#include <thread>
#include <vector>

namespace hbdao::test {
namespace {

using namespace std::chrono;

void vary_every_member(TableSubject<JavaSample>& subject, Draw& draw) {
  constexpr auto c = columns<JavaSample>;
  subject.use(c.id);
  subject.vary(c.tiny, 40);
  subject.compare_with<int>(c.tiny);
  subject.vary(c.age, 40);
  const auto number = subject.vary(c.number, 60);
  subject.vary(c.big, 80);
  subject.compare_with<std::uint64_t>(c.big);
  subject.vary(c.flags, 40);
  subject.compare_with<int>(c.flags);
  subject.vary(c.size, 80);
  subject.vary(c.share, 120);
  subject.compare_with<double>(c.share);
  subject.vary(c.ratio, 120);
  subject.vary(c.done, 20);
  subject.vary(c.colour, 30);
  subject.vary(c.seen, 80);
  subject.compare_with<sys_time<microseconds>>(c.seen);
  subject.vary(c.due, 40, [&draw] { return sys_days(days(draw.any<int>())); });
  subject.compare_with<Timestamp>(c.due);
  subject.vary(c.noted, 80);
  subject.compare_with<sys_seconds>(c.noted);
  subject.vary(c.took, 40);
  subject.compare_with<seconds>(c.took);
  const auto timeout = subject.vary(c.timeout, 20);
  subject.compare_with<milliseconds>(c.timeout);
  const auto price = subject.vary(c.price, 40);
  subject.vary(c.tip, 40);
  subject.vary(c.level, 20);
  subject.vary(c.score, 20);
  subject.vary(c.marks, 8);
  subject.vary(c.bytes, 8);
  subject.shapes = {{timeout, number}, {price}};
  subject.summarize(c.age);
  subject.summarize(c.share);
  subject.summarize(c.level);
  subject.summarize(c.score);
}

class RandomCodecQueries : public testing::TestWithParam<Backend> {};

TEST_P(RandomCodecQueries, AgreeWithPlainCpp) {
  SCOPED_TRACE("seed " + std::to_string(property_seed()));
  Draw draw(property_seed() * 4 + static_cast<int>(GetParam()));
  TableSubject<JavaSample> subject(GetParam(), draw, 160);
  for (JavaSample& sample : subject.entities) {
    sample.id = static_cast<int>(sample.tag);
    sample.counts = {{"n", sample.id}};
  }
  vary_every_member(subject, draw);
  subject.create([&subject](Tables& tables) {
    std::vector<JavaSample> stored = subject.entities;
    for (JavaSample& sample : stored) {
      // An older version, which no condition may see; and a cell that a later former one hides.
      if (sample.level.latest()) {
        sample.level.set(sample.id % 7, Timestamp(1s));
      }
      sample.score += sample.id % 2 == 0 ? 0 : sample.score < 0 ? 1 : -1;
    }
    JavaSampleDao{tables.database()}.load(stored).value();
    std::this_thread::sleep_for(2ms);
    for (const JavaSample& sample : subject.entities) {
      if (sample.id % 2 == 1) {
        tables.raw().write("T_JAVASAMPLE", std::to_string(100'000'000'000 + sample.id).substr(1),
                           {{"baseinfo:POINTS", std::to_string(sample.score)}});
      }
    }
  });
  check_random_queries(subject, draw, share_for(GetParam(), 400));
}

INSTANTIATE_TEST_SUITE_P(Stores, RandomCodecQueries, every_backend(), backend_name);

}  // namespace
}  // namespace hbdao::test
