#include "cli/spill_map.hpp"

#include <hbdao/core/bytes.hpp>
#include <hbdao/engine/md5.hpp>

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "cli/input.hpp"

namespace hbdao::command_line {

/// An open-addressed table. A key's place follows its hash's leading bits, so that growing it
/// reads and writes nearly in order.
class SpillMap::Slots {
 public:
  struct Slot {
    Key key{};
    std::uint64_t value_plus_one = 0;
  };

  Slots(unsigned bits, std::size_t memory_bytes) : bits_(bits) {
    if (size() * sizeof(Slot) <= memory_bytes) {
      memory_.resize(size());
      return;
    }
    std::string path = std::filesystem::temp_directory_path() / "hbdao-XXXXXX";
    file_.emplace(mkstemp(path.data()), "create a temporary file");
    unlink(path.c_str());
    check(ftruncate(*file_, offset(size())) == 0);
  }

  [[nodiscard]] unsigned bits() const { return bits_; }
  [[nodiscard]] std::size_t size() const { return std::size_t{1} << bits_; }

  [[nodiscard]] Slot at(std::size_t place) const {
    if (!file_) {
      return memory_[place];
    }
    Slot slot;
    check(pread(*file_, &slot, sizeof slot, offset(place)) == sizeof slot);
    return slot;
  }

  void put(std::size_t place, const Slot& slot) {
    if (file_) {
      check(pwrite(*file_, &slot, sizeof slot, offset(place)) == sizeof slot);
    } else {
      memory_[place] = slot;
    }
  }

  /// The key's slot, or the free one that it would take.
  [[nodiscard]] std::pair<std::size_t, Slot> locate(Key key) const {
    constexpr std::uint64_t golden = 0x9E3779B97F4A7C15U;
    for (std::size_t place = (key.high ^ key.low * golden) * golden >> (64U - bits_);;
         place = (place + 1) % size()) {
      if (const Slot slot = at(place); slot.value_plus_one == 0 || slot.key == key) {
        return {place, slot};
      }
    }
  }

 private:
  static off_t offset(std::size_t place) { return static_cast<off_t>(place * sizeof(Slot)); }

  static void check(bool done) {
    if (!done) {
      throw std::system_error(errno, std::generic_category(),
                              "cannot use a temporary file; TMPDIR names their folder");
    }
  }

  unsigned bits_;
  std::vector<Slot> memory_;
  std::optional<Descriptor> file_;
};

SpillMap::Key SpillMap::key_of(std::string_view text) {
  const std::string digest = engine::md5(text);
  return {read_big_endian<std::uint64_t>(digest.data()),
          read_big_endian<std::uint64_t>(digest.data() + 8)};
}

SpillMap::SpillMap(std::size_t memory_bytes)
    : memory_bytes_(memory_bytes), slots_(std::make_unique<Slots>(8, memory_bytes)) {}

SpillMap::~SpillMap() = default;

std::uint64_t SpillMap::find(Key key) const {
  const std::uint64_t stored = slots_->locate(key).second.value_plus_one;
  return stored == 0 ? 0 : stored - 1;
}

std::uint64_t SpillMap::set(Key key, std::uint64_t value) {
  if (2 * size_ >= slots_->size()) {
    auto larger = std::make_unique<Slots>(slots_->bits() + 1, memory_bytes_);
    for (std::size_t place = 0; place < slots_->size(); ++place) {
      if (const auto slot = slots_->at(place); slot.value_plus_one != 0) {
        larger->put(larger->locate(slot.key).first, slot);
      }
    }
    slots_ = std::move(larger);
  }
  const auto [place, old] = slots_->locate(key);
  slots_->put(place, {key, value + 1});
  size_ += old.value_plus_one == 0 ? 1 : 0;
  return old.value_plus_one == 0 ? 0 : old.value_plus_one - 1;
}

}  // namespace hbdao::command_line
