#include "chained.hpp"
#include "forms.hpp"
#include "shapes.dao.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace bench {
namespace {

using hbdao::Dao;

void fill(Profile& profile, int number) {
  for (int i = 0; i < 20; ++i) {
    profile.scores["game-" + std::to_string(i)] = number + i;
  }
}

void fill(Cart& cart, int number) {
  for (int i = 0; i < 10; ++i) {
    cart.items.push_back({"product-" + std::to_string(number + i), i, number / 4.0});
  }
}

void fill(Survey& survey, int number) { survey.p0.a = survey.p5.f = survey.p9.l = number; }

/// A tenth of the usual rows, since each is larger.
template <class Entity>
class Data : public Databases {
 public:
  Data(Setup setup, std::string table)
      : Databases(std::move(setup)), samples(rows() / 10 + 1), table_(std::move(table)) {
    for (std::size_t number = 0; number < samples.size(); ++number) {
      samples[number].id = std::to_string(1'000'000'000 + number);
      fill(samples[number], static_cast<int>(number));
    }
  }

  Dao<Entity> to_read() {
    if (!has("READ_" + table_)) {
      table<Entity>("READ_" + table_).load(samples).value();
      report_filled("READ_" + table_ + table_);
    }
    return table<Entity>("READ_" + table_);
  }

  Dao<Entity> to_write() { return table<Entity>("PUT_" + table_); }

  /// One that has not been written yet.
  Entity fresh() {
    const std::size_t number = next_number_++;
    Entity entity = samples[number % samples.size()];
    entity.id = std::to_string(1'000'000'000 + number);
    return entity;
  }

  std::vector<Entity> samples;

 private:
  std::string table_;
  std::atomic<std::size_t> next_number_ = 0;
};

template <class Entity>
class Get : public Caller {
 public:
  explicit Get(Data<Entity>& data) : samples_(data.samples), dao_(data.to_read()) {}

  std::size_t call() override { return accept(dao_.get(next_key())); }
  auto start() { return dao_.get_async(next_key()); }

  std::size_t accept(const hbdao::Result<std::optional<Entity>>& found) {
    require(found.value() == samples_[number_], "a row has the wrong fields");
    return 1;
  }

 private:
  const std::string& next_key() { return samples_[number_ = random_() % samples_.size()].id; }

  const std::vector<Entity>& samples_;
  Dao<Entity> dao_;
  std::minstd_rand random_{std::random_device{}()};
  std::size_t number_ = 0;
};

template <class Entity>
class Scan : public Caller {
 public:
  explicit Scan(Data<Entity>& data) : samples_(data.samples), dao_(data.to_read()) {}

  std::size_t call() override {
    std::size_t count = 0;
    for (const auto& row : dao_.query().rows()) {
      require(row.value() == samples_.at(count++), "a row has the wrong fields");
    }
    require(count == samples_.size(), "the scan missed rows");
    return count;
  }

 private:
  const std::vector<Entity>& samples_;
  Dao<Entity> dao_;
};

template <class Entity, std::size_t Rows>
class Put : public Caller {
 public:
  explicit Put(Data<Entity>& data) : data_(data), dao_(data.to_write()) {}

  std::size_t call() override {
    std::ranges::generate(batch_, [this] { return data_.fresh(); });
    return Rows == 1 ? accept(dao_.put(batch_[0])) : dao_.load(batch_).value();
  }

  auto start() { return dao_.put_async(batch_[0] = data_.fresh()); }

  static std::size_t accept(const hbdao::Result<void>& done) {
    done.value();
    return 1;
  }

  void check() const override {
    require(dao_.get(batch_.back().id).value() == batch_.back(), "a write was lost");
  }

 private:
  Data<Entity>& data_;
  Dao<Entity> dao_;
  std::vector<Entity> batch_ = std::vector<Entity>(Rows);
};

/// Sets and reads back one entry of its own map of 1,000.
class Entry : public Caller {
 public:
  explicit Entry(Data<Profile>& data) : dao_(data.to_write()), profile_(data.fresh()) {
    while (profile_.scores.size() < entries) {
      profile_.scores[std::to_string(profile_.scores.size())];
    }
    dao_.put(profile_).value();
  }

  std::size_t call() override {
    constexpr auto c = hbdao::columns<Profile>;
    const std::string name = std::to_string(++score_ % entries);
    dao_.put_entry(profile_.id, c.scores, name, score_).value();
    require(dao_.get_entry(profile_.id, c.scores, name).value() == score_, "a write was lost");
    return 1;
  }

 private:
  static constexpr int entries = 1'000;

  Dao<Profile> dao_;
  Profile profile_;
  int score_ = 0;
};

template <class Entity>
auto add_forms(const std::string& line, const std::string& table, const Setup& setup,
               std::vector<Form>& forms) {
  auto data = std::make_shared<Data<Entity>>(setup, table);
  forms.push_back(form<Get<Entity>>(line + "-get/blocking", 64, data));
  forms.push_back(form<Chained<Get<Entity>, 64>>(line + "-get/async", 1, data));
  forms.push_back(form<Scan<Entity>>(line + "-scan/blocking", 1, data));
  forms.push_back(form<Put<Entity, 1>>(line + "-put/blocking", 64, data));
  forms.push_back(form<Chained<Put<Entity, 1>, 64>>(line + "-put/async", 1, data));
  forms.push_back(form<Put<Entity, 2'000>>(line + "-put/batched", 1, data));
  return data;
}

}  // namespace

std::vector<Form> shape_forms(const Setup& setup) {
  std::vector<Form> forms;
  const auto profiles = add_forms<Profile>("map", "T_PROFILE", setup, forms);
  forms.push_back(form<Entry>("map-entry/blocking", 16, profiles));
  add_forms<Cart>("json", "T_CART", setup, forms);
  add_forms<Survey>("wide", "T_SURVEY", setup, forms);
  return forms;
}

}  // namespace bench
