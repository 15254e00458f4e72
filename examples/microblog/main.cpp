// Short posts with likes, listed newest first for one user or for everyone.

#include <hbdao/open.hpp>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "post.dao.hpp"

namespace {

using namespace std::chrono;

constexpr auto usage = R"(usage: microblog [URL] [COMMAND]    Without a command, it gives a tour.
  post USER TEXT
  like USER TIME
  list USER [TOKEN]
  timeline [TOKEN])";

constexpr auto c = hbdao::columns<Post>;

void print(const Post& post) {
  std::cout << post.user << ' ' << hbdao::to_text(post.posted) << " [" << post.likes << "] "
            << post.text << '\n';
}

/// Gives the token of the next page.
std::string print_page(const hbdao::Query<Post>& query, const std::string& token = {}) {
  const auto page = query.order_by(desc(c.posted)).page(3, token).value();
  std::ranges::for_each(page.rows, print);
  if (!page.next.empty()) {
    std::cout << "more: " << page.next << '\n';
  }
  return page.next;
}

void publish(const PostDao& posts, const std::string& user, const std::string& text) {
  Post post{.user = user, .posted = floor<milliseconds>(system_clock::now()), .text = text};
  auto inserted = posts.insert(post);
  // The user has another post in this millisecond.
  while (!inserted && inserted.error().code() == hbdao::Errc::already_exists) {
    post.posted += 1ms;
    inserted = posts.insert(post);
  }
  inserted.value();
  print(post);
}

void run(const PostDao& posts, const std::vector<std::string>& w) {
  const auto optional_word = [&w](std::size_t i) { return i < w.size() ? w[i] : ""; };
  if (w[0] == "post" && w.size() == 3) {
    publish(posts, w[1], w[2]);
  } else if (w[0] == "like" && w.size() == 3) {
    const auto posted = hbdao::from_text<hbdao::Timestamp>(w[2]).value();
    std::cout << posts.increment({w[1], posted}, c.likes).value() << '\n';
  } else if (w[0] == "list" && (w.size() == 2 || w.size() == 3)) {
    print_page(posts.where(c.user == w[1]), optional_word(2));
  } else if (w[0] == "timeline" && w.size() <= 2) {
    print_page(posts.query(), optional_word(1));
  } else {
    throw std::invalid_argument(usage);
  }
}

void tour(const PostDao& posts) {
  const hbdao::Timestamp noon = sys_days(2024y / January / 31) + 12h;
  // A put leaves an existing post its likes, so they rise with each tour.
  for (const auto& outcome : posts.put_all({{"ann", noon - days(30), "Happy new year"},
                                            {"bob", noon - 1h, "Anyone for lunch?"},
                                            {"ann", noon, "Soup again"},
                                            {"cho", noon + days(1), "February already"},
                                            {"ann", noon + days(2), "Snow!"}})) {
    outcome.value();
  }
  posts.increment({"ann", noon}, c.likes).value();

  std::cout << "Ann's posts\n";
  print_page(posts.where(c.user == "ann"));
  std::cout << "Everyone's posts\n";
  print_page(posts.query(), print_page(posts.query()));
}

}  // namespace

int main(int argc, char** argv) try {
  const bool has_url = argc > 1 && std::string_view(argv[1]).find("://") != std::string::npos;
  const std::vector<std::string> words(argv + (has_url ? 2 : 1), argv + argc);
  if (!words.empty() && words[0] == "--help") {
    std::cout << usage << '\n';
    return 0;
  }
  const auto db = hbdao::open(has_url ? argv[1] : "file://microblog-data").value();
  db.ensure<Post>().value();
  const PostDao posts{db};
  words.empty() ? tour(posts) : run(posts, words);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
