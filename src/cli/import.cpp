#include <hbdao/engine/schema/schema.hpp>

#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <future>
#include <system_error>
#include <utility>

#include "cli/batch.hpp"
#include "cli/commands.hpp"
#include "cli/entity_reader.hpp"
#include "cli/numbering.hpp"
#include "cli/session.hpp"
#include "cli/spill_map.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using Fate = Incoming::Fate;

constexpr std::size_t rows_per_batch = 10'000;
constexpr std::size_t bytes_per_batch = std::size_t{8} << 20U;

/// Rows of a file, and the lines that they span.
struct Lines {
  std::size_t rows = 0;
  std::size_t first = 0;
  std::size_t last = 0;

  void add(std::size_t line) {
    first = rows++ == 0 ? line : first;
    last = line;
  }

  [[nodiscard]] std::string text() const {
    return rows == 1 ? fmt::format("1 row (line {})", first)
                     : fmt::format("{} (lines {} to {})", counted(rows, "row"), first, last);
  }
};

/// Reads one batch of a file while another thread stores the one before.
class Importer {
 public:
  explicit Importer(Session& session)
      : session_(session),
        arguments_(session.arguments),
        entity_(session.entity()),
        reader_(entity_, arguments_),
        numbering_(session, entity_, [this](const Incoming& row) { return reserve(row) == 0; }) {}

  Exit run() {
    if (!arguments_.dry_run) {
      model::UpkeepRequest ensure{{model::Verb::ensure}};
      command_line::run(*session_.table(entity_), ensure);
      table_ = session_.steady_table(entity_);
      was_empty_ = is_empty(*table_);
    }
    open_rejects();
    try {
      transfer();
    } catch (const std::exception& error) {
      const Failure failure = as_failure(error);
      fail(failure.code, "{}\n{}", failure.what(), account_for_failure());
    }
    report();
    return refused_ == 0 ? Exit::ok : Exit::bad_data;
  }

 private:
  void transfer() {
    Progress progress(arguments_.dry_run ? "Checking" : "Importing");
    for (std::size_t turn = 0;; ++turn) {
      Batch batch = read_batch(pools_.at(turn % 2));
      await_storing();
      stop_if_interrupted();
      progress.set_rows(stored_.rows + stored_before_);
      progress.set_share(reader_.input().share_read());
      if (batch.empty()) {
        break;
      }
      if (arguments_.dry_run) {
        std::ranges::for_each(batch, [this](const Incoming* row) { stored_.add(row->line); });
      } else {
        numbering_.assign(batch);
        if (!arguments_.keep_stored) {
          compare_with_stored(batch);
        }
        storing_ = std::move(batch);
        const auto store = [this] { store_batch(*table_, entity_, storing_); };
        storer_ = boost::asio::post(storing_thread_, std::packaged_task<void()>(store));
      }
    }
    if (numbering_.journal() != nullptr && refused_ == 0) {
      numbering_.journal()->complete();
    }
  }

  Batch read_batch(std::deque<Incoming>& pool) {
    // Small rows keep their room from batch to batch. Large ones would add up.
    if (pool.size() < rows_per_batch || had_large_row_) {
      pool.clear();
    }
    Batch batch;
    for (std::size_t bytes = 0;
         batch.size() < rows_per_batch && bytes < bytes_per_batch && reader_.advance();) {
      if (batch.size() == pool.size()) {
        pool.push_back({entity_.create()});
      }
      Incoming& row = pool[batch.size()];
      const Record& record = reader_.record();
      row = {std::move(row.entity), record.line, rejects_.is_open() ? record.source : ""};
      row.is_new = was_empty_;
      had_large_row_ =
          had_large_row_ || record.source.size() > 4 * bytes_per_batch / rows_per_batch;
      if (accept(row)) {
        batch.push_back(&row);
        bytes += record.source.size();
      } else {
        reject_or_stop(row);
      }
    }
    return batch;
  }

  void compare_with_stored(Batch& batch) {
    refuse_what_put_would_keep(*table_, entity_, batch);
    const auto is_refused = [](const Incoming* row) { return row->fate == Fate::refused; };
    for (const Incoming* row : batch) {
      if (is_refused(row)) {
        reject_or_stop(*row);
      }
    }
    std::erase_if(batch, is_refused);
  }

  void reject_or_stop(const Incoming& row) {
    if (!goes_past_faults()) {
      fail(Exit::bad_data, "{}", placed(row));
    }
    reject(row);
  }

  bool accept(Incoming& row) {
    try {
      reader_.read(row.entity.get());
      if (entity_.give_stand_in_id(row.entity.get(), 1)) {
        (void)entity_.row_key(row.entity.get());
        row.fingerprint = fingerprint(reader_.record(), entity_, row.entity.get());
      } else if (const std::size_t earlier = reserve(row); earlier != 0) {
        fail(Exit::bad_data, "the key {} is that of line {} too", key_text(row), earlier);
      }
      return true;
    } catch (const Failure& failure) {
      row.reason = failure.what();
      return false;
    }
  }

  /// The earlier line that has this row's key, or else 0.
  std::size_t reserve(const Incoming& row) {
    const SpillMap::Key key = SpillMap::key_of(entity_.row_key(row.entity.get()));
    const std::size_t earlier = lines_by_key_.set(key, row.line);
    if (earlier != 0) {
      lines_by_key_.set(key, earlier);
    }
    return earlier;
  }

  [[nodiscard]] std::string key_text(const Incoming& row) const {
    std::vector<std::string> parts;
    for (const Attribute* part : entity_.key()) {
      std::string text;
      part->write(row.entity.get(), text);
      parts.push_back(part->name + "=" + quote(text));
    }
    return joined(parts, " ");
  }

  void await_storing() {
    if (!storer_.valid()) {
      return;
    }
    storer_.wait();
    for (const Incoming* row : std::exchange(storing_, {})) {
      stored_before_ += row->fate == Fate::stored_before ? 1 : 0;
      if (row->fate == Fate::stored) {
        stored_.add(row->line);
      } else if (row->fate == Fate::refused) {
        reject(*row);
      } else if (row->fate != Fate::stored_before) {
        unknown_.add(row->line);
      }
    }
    storer_.get();
    numbering_.note_stored();
    if (refused_ > 0 && !goes_past_faults()) {
      fail(Exit::bad_data, "the database refused {}", counted(refused_, "row"));
    }
  }

  [[nodiscard]] bool goes_past_faults() const { return rejects_.is_open() || arguments_.dry_run; }

  [[nodiscard]] std::string placed(const Incoming& row) const {
    return fmt::format("{}:{}: {}", reader_.input().name(), row.line, row.reason);
  }

  void open_rejects() {
    if (arguments_.rejects.empty()) {
      return;
    }
    if (reader_.input().is_file(arguments_.rejects)) {
      fail(Exit::usage, "--rejects names the file that is being read");
    }
    rejects_.open(arguments_.rejects, std::ios::binary);
    // The mark overrides the --encoding with which these rows will be imported again.
    rejects_ << (reader_.input().is_converted() ? "\xEF\xBB\xBF" : "");
    write_reject(reader_.dialect().header);
  }

  void write_reject(std::string_view lines) {
    const bool ended = lines.empty() || lines.ends_with('\n') || lines.ends_with('\r');
    if (!(rejects_ << lines << (ended ? "" : "\n") << std::flush)) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + arguments_.rejects);
    }
  }

  void reject(const Incoming& row) {
    ++refused_;
    say(placed(row));
    if (rejects_.is_open()) {
      write_reject(row.source);
    }
  }

  std::string account_for_failure() {
    std::string account;
    try {
      await_storing();
    } catch (const std::exception& error) {
      account = fmt::format("{}\n", error.what());
    }
    if (stored_before_ > 0) {
      account += fmt::format("Passed over {} that an earlier import had stored. ",
                             counted(stored_before_, "row"));
    }
    if (arguments_.dry_run || (stored_.rows == 0 && unknown_.rows == 0)) {
      return account + (stored_before_ > 0 ? "Nothing more was stored." : "Nothing was stored.");
    }
    if (stored_.rows > 0) {
      account += fmt::format("Stored {}{}. ", stored_.text(),
                             refused_ > 0 ? ", which leaves out the lines named above" : "");
    }
    if (unknown_.rows > 0) {
      account += fmt::format("The database failed on {}, which may or may not be stored. ",
                             unknown_.text());
    }
    return fmt::format("{}No later line is stored. Importing the file again{} duplicates nothing.",
                       account, arguments_.anew ? ", without --anew," : "");
  }

  void report() {
    say(fmt::format(fmt::runtime(arguments_.dry_run ? "{} would be stored." : "Stored {}."),
                    counted(stored_.rows, "row")));
    if (const Journal* journal = numbering_.journal(); journal != nullptr && stored_before_ > 0) {
      say(
          fmt::format("Passed over {} that the import of {} had stored; --anew stores such rows "
                      "again.",
                      counted(stored_before_, "row"), journal->continues()));
    }
    if (const Journal* journal = numbering_.journal();
        journal != nullptr && journal->unclaimed() > 0) {
      say(fmt::format("That import had {} that this file lacks. None was erased.",
                      counted(journal->unclaimed(), "row")));
    }
    if (numbering_.replaced() > 0) {
      say(fmt::format("{} took the place of what that import had between the same neighbours.",
                      counted(numbering_.replaced(), "row")));
    }
    if (refused_ > 0) {
      say(fmt::format("Refused {}{}.", counted(refused_, "row"),
                      rejects_.is_open() ? ", now in " + arguments_.rejects : ""));
    }
  }

  Session& session_;
  const Arguments& arguments_;
  const Entity& entity_;
  EntityReader reader_;
  SpillMap lines_by_key_;
  Numbering numbering_;
  std::shared_ptr<model::Table> table_;
  bool was_empty_ = false;
  std::ofstream rejects_;

  Lines stored_;
  Lines unknown_;
  std::size_t stored_before_ = 0;
  std::size_t refused_ = 0;

  std::array<std::deque<Incoming>, 2> pools_;
  bool had_large_row_ = false;
  Batch storing_;
  std::future<void> storer_;
  /// Last, since destroying it waits for its task. A new thread for each batch would leave freed
  /// memory in one of malloc's arenas after another.
  boost::asio::thread_pool storing_thread_{1};
};

}  // namespace

Exit import_rows(Session& session) { return Importer(session).run(); }

}  // namespace hbdao::command_line
