// The snippets of docs/indexes.md and docs/writes.md.

#include <hbdao/open.hpp>

#include <gmock/gmock.h>

#include <iostream>

#include "docs_entities.dao.hpp"
#include "support/results.hpp"

namespace {

using hbdao::test::FailsWith;
using testing::HasSubstr;

constexpr auto c = hbdao::columns<Post>;

PostDao three_posts(const hbdao::Database& db) {
  db.ensure<Post, Login>().value();
  PostDao posts{db};
  for (const std::int64_t id : {1, 2, 3}) {
    posts
        .insert({id, "ann", "post-" + std::to_string(id),
                 std::chrono::sys_seconds(std::chrono::seconds(id))})
        .value();
  }
  return posts;
}

TEST(Docs, Indexes) {
  const PostDao posts = three_posts(hbdao::open("memory://").value());
  const auto own = posts.where(c.author == "ann").order_by(desc(c.created));  // by_author
  const auto everyone = posts.query().order_by(desc(c.created));              // timeline
  const auto linked = posts.where(c.slug == "post-2");                        // slug
  EXPECT_THAT(own.explain().value(), HasSubstr("index by_author"));
  EXPECT_THAT(everyone.explain().value(), HasSubstr("index timeline"));
  EXPECT_THAT(linked.explain().value(), HasSubstr("index slug"));
  EXPECT_EQ(everyone.page(1).value().rows.at(0).id, 3);
  EXPECT_EQ(linked.all().value().at(0).id, 2);

  const auto show = [](const hbdao::IndexReport& so_far) {
    std::cerr << so_far.rows << " rows\n";
    return true;  // false stops it
  };
  posts.backfill("by_author", {.parallel = 8, .on_progress = show}).value();

  if (!posts.check().value().clean()) {
    posts.repair().value();
  }
  EXPECT_EQ(posts.check().value().entries, 9);
}

TEST(Docs, VersionsAndCounters) {
  const PostDao posts = three_posts(hbdao::open("memory://").value());
  Post draft = posts.get(1).value().value();  // travels to a form and back, with its version
  draft.text = "Edited";
  const auto saved = posts.put(draft);  // Errc::conflict if anyone wrote in between
  EXPECT_TRUE(saved);
  EXPECT_THAT(posts.put(draft), FailsWith(hbdao::Errc::conflict, ""));

  const std::int64_t likes = posts.increment(1, c.likes).value();
  const auto totals = posts.increment_all({{2, 5}, {3, -1}}, c.likes);  // pairs of key and amount
  EXPECT_EQ(likes, 1);
  EXPECT_EQ(totals[0].value(), 5);
}

}  // namespace
