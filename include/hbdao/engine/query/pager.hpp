#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/query/cursor.hpp>
#include <hbdao/engine/query/page_token.hpp>
#include <hbdao/model/engine.hpp>
#include <hbdao/model/page_cache.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Reads one page of a query.
class Pager {
 public:
  Pager(const Context& context, std::shared_ptr<const Permit> permit, BoundQuery query,
        std::size_t size)
      : context_(context), permit_(std::move(permit)), query_(std::move(query)), size_(size) {}

  Task<Result<model::PageLinks>> at_token(Call& call, std::string_view token, model::Sink sink) {
    return read(call, std::string(token), 0, sink);
  }

  Task<Result<model::PageLinks>> at_number(Call& call, std::size_t number, PageCache* cache,
                                           model::Sink sink) {
    cache_ = cache;
    // Past any table's end, but short of overflow.
    const std::size_t offset = std::min(number - 1, unlimited / 4 / size_) * size_;
    PageCache::Known known =
        cache != nullptr ? cache->nearest(cache_key(), offset, call.now()) : PageCache::Known();
    began_ = call.now();
    expires_ = known.offset > 0 ? std::optional(known.expires) : std::nullopt;
    return read(call, std::move(known.token), offset - known.offset, sink);
  }

 private:
  /// Two databases may have tables of the same name.
  [[nodiscard]] std::uint64_t cache_key() const {
    return fingerprint_ ^ context_.tokens.identity();
  }

  [[nodiscard]] std::string link(Gap gap, std::size_t offset, bool backward) const {
    return PageToken{fingerprint_, from_.index, offset, {std::move(gap), backward}}.encode();
  }

  Result<void> prepare(std::string_view token) {
    std::optional<std::string> pinned;
    if (!token.empty()) {
      auto decoded = PageToken::decode(token, fingerprint_);
      if (!decoded) {
        return decoded.error();
      }
      from_ = std::move(*decoded);
      pinned = from_.index;
    }
    auto plan = Planner::plan(context_, *permit_, std::move(query_), pinned);
    if (!plan) {
      return plan.error();
    }
    plan_ = std::move(*plan);
    from_.index = plan_->route.index != nullptr ? plan_->route.index->name : "";
    return {};
  }

  Task<Result<model::PageLinks>> read(Call& call, std::string token, std::size_t skip,
                                      model::Sink sink) {
    if (auto prepared = prepare(token); !prepared) {
      co_return prepared.error();
    }
    const bool backward = from_.start.backward;
    const auto& limit = plan_->query.spec.limit;
    const std::size_t allowed = !limit     ? unlimited
                                : backward ? from_.offset
                                           : *limit - std::min(*limit, from_.offset);
    std::vector<OwnedEntity> reversed;
    const auto visit = [&](Match& match) {
      if (!note(match, skip, call)) {
        return;
      }
      if (backward) {
        reversed.push_back(std::move(match.entity));
      } else {
        sink(match.entity.get());
      }
    };
    // One row more shows whether there is another page.
    Cursor cursor(context_, call, *plan_, std::min(skip + size_ + 1, allowed), from_.start);
    HBDAO_CO_CHECK(cursor.drain(visit));
    std::for_each(reversed.rbegin(), reversed.rend(), [&](auto& entity) { sink(entity.get()); });
    co_return links(skip);
  }

  /// Counts the row, and keeps its position if it ends a page. Says whether it is on this one.
  bool note(const Match& match, std::size_t skip, const Call& call) {
    const std::size_t ordinal = ++seen_;
    const bool backward = from_.start.backward;
    if (ordinal == skip + 1) {
      near_ = Gap{position_of(*plan_, match), backward};
    }
    if (ordinal <= skip + size_ && (skip + size_ - ordinal) % size_ == 0) {
      far_ = Gap{position_of(*plan_, match), !backward};
      if (cache_ != nullptr) {
        const std::size_t offset = from_.offset + ordinal;
        const Instant expires = expires_.value_or(cache_->expiry(began_, call.now()));
        cache_->note(cache_key(), {offset, link(*far_, offset, false), expires});
      }
    }
    return ordinal > skip && ordinal <= skip + size_;
  }

  [[nodiscard]] model::PageLinks links(std::size_t skip) const {
    const bool more = seen_ > skip + size_;
    const std::size_t rows = std::min(seen_ - std::min(seen_, skip), size_);
    // An empty page still leads back to where it was asked for.
    const std::optional<Gap>& near = near_ ? near_ : skip == 0 ? from_.start.gap : near_;
    model::PageLinks links;
    if (from_.start.backward) {
      const std::size_t before = more ? from_.offset - std::min(from_.offset, rows) : 0;
      links.previous = more ? link(*far_, before, true) : "";
      links.next = link(*near, before + rows, false);
    } else {
      const std::size_t before = from_.offset + skip;
      links.previous = near && (from_.start.gap || skip > 0) ? link(*near, before, true) : "";
      links.next = more ? link(*far_, before + rows, false) : "";
    }
    return links;
  }

  const Context& context_;
  std::shared_ptr<const Permit> permit_;
  BoundQuery query_;
  std::size_t size_;
  std::uint64_t fingerprint_ = fingerprint(context_.schema, query_);
  PageCache* cache_ = nullptr;
  Instant began_{};
  std::optional<Instant> expires_;  ///< A boundary is as stale as the one that it was counted from.

  PageToken from_;
  std::optional<Plan> plan_;
  std::size_t seen_ = 0;
  std::optional<Gap> near_;  ///< The page's edge at which reading began.
  std::optional<Gap> far_;
};

}  // namespace hbdao::engine
