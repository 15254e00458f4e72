#pragma once

#include <hbdao/engine/schema/field.hpp>
#include <hbdao/model/entity.hpp>
#include <hbdao/store/store.hpp>

#include <chrono>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// What `HBDAO_ENTITY` says, written down but unchecked.
class Declaration final : public model::Annotations {
 public:
  struct DeclaredPart {
    model::PartOptions options;
    std::string prefix;
    std::vector<std::string> members;
  };

  /// The entity, its key, an index, a field or a clause: each uses what applies to it.
  struct Subject {
    std::optional<std::string> name;
    std::optional<std::string> family;
    std::optional<std::string> separator;
    std::vector<DeclaredPart> parts;
    bool unique = false;

    std::optional<std::string> qualifier_prefix;
    bool transient = false;
    std::vector<Spelling> spellings;
    const model::ValueType* codec = nullptr;
    const model::ValueType* map_value_codec = nullptr;

    std::vector<std::string> splits;
    std::optional<int> regions;
    std::optional<std::chrono::seconds> ttl;
    Attributes family_options;
    Attributes attributes;
    std::vector<std::string> coprocessors;
  };

  using Subjects = std::map<std::string, Subject, std::less<>>;

  explicit Declaration(const model::EntityType& type) { type.annotate(*this); }

  Subject entity;
  Subject key;
  std::vector<Subject> indexes;
  Subjects families;
  // By the member's path.
  Subjects fields;
  Subjects formers;
  Subjects map_keys;
  std::optional<std::string> version_member;
  bool is_foreign = false;
  std::optional<std::string> guard_member;
  std::optional<std::string> contradicted;  ///< An option that was given two values.

  /// An empty one if there is none.
  static const Subject& find(const Subjects& subjects, std::string_view name) {
    static const Subject nothing;
    const auto found = subjects.find(name);
    return found != subjects.end() ? found->second : nothing;
  }

 private:
  Subject& subject() { return *open_.back(); }

  void begin_entity() override { open_ = {&entity}; }
  void begin_key() override { open_ = {&key}; }

  void begin_index(std::string_view name) override {
    open_ = {&indexes.emplace_back()};
    subject().name = name;
  }

  void begin_unique(std::string_view name) override {
    begin_index(name);
    subject().unique = true;
  }

  void begin_field(const model::Member& member) override {
    member_ = path_of(member);
    open_ = {&fields[member_]};
  }

  void begin_family(std::string_view name) override {
    subject().family = name;
    open_.push_back(&families[std::string(name)]);
  }

  void begin_former(std::string_view name) override {
    open_.push_back(&formers[member_]);
    subject().name = name;
  }

  void begin_map_keys() override { open_.push_back(&map_keys[member_]); }
  void end_clause() override { open_.pop_back(); }

  void table(std::string_view name) override { subject().name = name; }
  void qualifier(std::string_view name) override { subject().name = name; }
  void qualifier_prefix(std::string_view prefix) override { subject().qualifier_prefix = prefix; }
  void transient() override { subject().transient = true; }
  void spelling(Spelling chosen) override { subject().spellings.push_back(chosen); }
  void codec(const model::ValueType& type) override { subject().codec = &type; }
  void map_value_codec(const model::ValueType& type) override { subject().map_value_codec = &type; }
  void coprocessor(std::string_view name) override { subject().coprocessors.emplace_back(name); }
  void regions(int count) override { subject().regions = count; }
  void version(const model::Member& member) override { version_member = path_of(member); }
  void split(std::string_view row_key) override { subject().splits.emplace_back(row_key); }
  void separator(std::string_view text) override { subject().separator = text; }

  void foreign(const model::Member* guard) override {
    is_foreign = true;
    guard_member = guard != nullptr ? std::optional(path_of(*guard)) : std::nullopt;
  }

  void ttl(std::chrono::seconds seconds) override {
    if (std::exchange(subject().ttl, seconds).value_or(seconds) != seconds) {
      contradicted = "TTL";
    }
  }

  void family_option(std::string_view name, std::string_view value) override {
    set(subject().family_options, name, value);
  }

  void attribute(std::string_view name, std::string_view value) override {
    set(subject().attributes, name, value);
  }

  void set(Attributes& options, std::string_view name, std::string_view value) {
    if (options.emplace(name, value).first->second != value) {
      contradicted = name;
    }
  }

  void part(const model::PartOptions& options,
            std::span<const model::Member* const> members) override {
    DeclaredPart& declared = subject().parts.emplace_back();
    declared.options = options;
    declared.options.prefix = {};
    declared.prefix = options.prefix;
    for (const model::Member* member : members) {
      declared.members.push_back(path_of(*member));
    }
  }

  std::vector<Subject*> open_;
  std::string member_;
};

/// Ends the building of a schema with `Errc::invalid_schema`, unless something holds.
inline void require_of_schema(bool holds, std::string_view summary, std::string_view key,
                              std::string_view value, std::string_view hint) {
  if (!holds) {
    throw Exception(Error(Errc::invalid_schema, summary).with(key, value).with_hint(hint));
  }
}

}  // namespace hbdao::engine
