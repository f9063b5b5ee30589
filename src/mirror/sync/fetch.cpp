#include "mirror/sync/fetch.h"

#include <algorithm>
#include <atomic>
#include <set>
#include <span>

#include "base/parallel.h"
#include "base/wording.h"
#include "databricks/metadata/object_info.h"
#include "mirror/sync/observe.h"

namespace weir::mirror {
namespace {

using Groups = std::vector<const FetchGroup*>;

std::vector<std::string> schemas_of(const Groups& groups) {
  std::set<std::string> schemas;
  for (const FetchGroup* group : groups) schemas.insert(group->schema);
  return {schemas.begin(), schemas.end()};
}

/// None where they are too many to name in a statement.
std::vector<std::string> few_names_of(const Groups& groups) {
  constexpr size_t few = 200;
  std::set<std::string> names;
  for (const FetchGroup* group : groups) {
    for (const Wanted& wanted : group->wanted) names.insert(wanted.name);
    if (names.size() > few) return {};
  }
  return {names.begin(), names.end()};
}

class Fetcher {
 public:
  Fetcher(const Upstream& upstream, const Observation& observed, Committer& committer)
      : upstream_(upstream), observed_(observed), committer_(committer) {}

  /// Works in rounds, so that the tags, grants and keys in memory are those of one round.
  Result<std::vector<Undescribed>> fetch(const CatalogPlan& plan) {
    constexpr int64_t round_objects = 20'000;
    Groups round;
    int64_t objects = 0;
    for (const FetchGroup& group : plan.fetch) {
      if (group.kind == ObjectKind::model) {
        WEIR_TRY(deliver_models(group));
        continue;
      }
      round.push_back(&group);
      objects += group.size;
      if (objects < round_objects) continue;
      WEIR_TRY(fetch_round(std::exchange(round, {})));
      objects = 0;
    }
    WEIR_TRY(fetch_round(round));
    if (first_error_) return fail(*first_error_);
    if (columns_seen_ > upstream_.settings.rest_column_tag_limit) {
      upstream_.messages.warn(
          fmt("The catalog {} has {}, and over REST each takes a request for its tags, so not "
              "all were read. {} restColumnTagLimit.",
              observed_.name, count_of(columns_seen_, "column"),
              upstream_.warehouse == nullptr ? "Give the secret a warehouse, or raise" : "Raise"));
    }
    return std::move(undescribed_);
  }

 private:
  using Single = std::pair<const FetchGroup*, const Wanted*>;

  Status deliver_models(const FetchGroup& group) {
    for (const Wanted& wanted : group.wanted) {
      WEIR_TRY(
          committer_.add({.object = observed_.models.at({group.schema, group.kind, wanted.name}),
                          .digest = wanted.digest,
                          .is_verified = true}));
    }
    return {};
  }

  Status fetch_round(const Groups& groups) {
    Groups bulk;
    for (const FetchGroup* group : groups) {
      if (observed_.views && group->is_bulk()) {
        bulk.push_back(group);
      } else {
        for (const Wanted& wanted : group->wanted) singles_.emplace_back(group, &wanted);
      }
    }
    if (observed_.views) WEIR_TRY(read_views(*observed_.views, groups, bulk));

    // The longest first, since its pages come one after the other.
    std::ranges::stable_sort(bulk, std::greater(), &FetchGroup::size);
    WEIR_TRY(each(bulk.size(), [&](size_t i) {
      return within(fmt("the schema {}", bulk[i]->schema), list(*bulk[i]));
    }));
    const std::vector<Single> singles = std::exchange(singles_, {});
    return each(singles.size(), [&](size_t i) {
      const auto& [group, wanted] = singles[i];
      return within(fmt("the {} {}.{}", to_string(group->kind), group->schema, wanted->name),
                    get(*group, *wanted));
    });
  }

  /// Reads what REST does not give: tags and grants, and the keys of the tables that are listed.
  Status read_views(const metadata::InformationSchema& views, const Groups& all, Groups bulk) {
    std::erase_if(bulk, [](const FetchGroup* group) { return group->kind != ObjectKind::table; });
    return side_by_side({[&]() -> Status {
                           details_ =
                               WEIR_TRY(views.tags_and_grants(schemas_of(all), few_names_of(all)));
                           return {};
                         },
                         [&]() -> Status {
                           keys_ = WEIR_TRY(views.keys(schemas_of(bulk), few_names_of(bulk)));
                           return {};
                         }},
                        upstream_.threads());
  }

  /// Gives up after a few failures, since each has already used up its retries.
  Status each(size_t count, const std::function<Status(size_t)>& work) {
    constexpr int most_failures = 5;
    const auto tolerant = [&](size_t i) -> Status {
      Status done = work(i);
      if (done || done.error().kind == ErrorKind::cancelled) return done;
      const std::scoped_lock lock(mutex_);
      if (!first_error_) first_error_ = done.error();
      return ++failures_ < most_failures ? Status() : fail(*first_error_);
    };
    return parallel_for(count, tolerant, upstream_.threads());
  }

  /// What a listing leaves out, or cannot describe in full, is asked for by name afterwards.
  Status list(const FetchGroup& group) {
    std::map<std::string_view, const Wanted*> left;
    for (const Wanted& wanted : group.wanted) left[wanted.name] = &wanted;
    const auto take = [&](std::vector<CatalogObject> page) -> Status {
      for (CatalogObject& object : page) {
        const auto keys = keys_.find(metadata::ObjectKey::of(object.kind, object.name));
        if (keys != keys_.end() && !keys->second.is_complete) continue;
        const auto wanted = left.extract(object.name.table);
        if (!wanted) continue;
        if (keys != keys_.end()) object.keys = keys->second.keys;
        databricks::tidy_keys(object);
        WEIR_TRY(deliver(std::move(object), *wanted.mapped()));
      }
      return {};
    };
    WEIR_TRY(list_objects(upstream_.workspace, group.kind, {observed_.name, group.schema},
                          metadata::Detail::everything, take));
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, wanted] : left) singles_.emplace_back(&group, wanted);
    return {};
  }

  Status get(const FetchGroup& group, const Wanted& wanted) {
    const TableName name{observed_.name, group.schema, wanted.name};
    if (auto object = WEIR_TRY(metadata::get_object(upstream_.workspace, group.kind, name)))
      return deliver(*std::move(object), wanted);
    const std::scoped_lock lock(mutex_);
    undescribed_.push_back({metadata::ObjectKey::of(group.kind, name), wanted.known});
    return {};
  }

  Status deliver(CatalogObject described, const Wanted& wanted) {
    FetchedObject fetched{std::move(described), wanted.digest, wanted.altered_ms};
    CatalogObject& object = fetched.object;
    if (observed_.views) {
      add_details(object);
    } else {
      if (observed_.has_grants) {
        object.grants =
            WEIR_TRY(metadata::read_grants(upstream_.workspace, object.kind, object.name));
      }
      if (upstream_.settings.include_tags && object.kind != ObjectKind::function)
        WEIR_TRY(add_tags_over_rest(fetched));
    }
    return committer_.add(std::move(fetched));
  }

  void add_details(CatalogObject& object) const {
    if (observed_.has_grants) object.grants.emplace();
    const auto found = details_.find(metadata::ObjectKey::of(object.kind, object.name));
    if (found == details_.end()) return;
    object.tags = found->second.tags;
    if (observed_.has_grants) object.grants = found->second.grants;
    for (const auto& [name, tags] : found->second.column_tags) {
      if (auto* column = databricks::find_column(object, name)) column->tags = tags;
    }
  }

  Status add_tags_over_rest(FetchedObject& fetched) {
    CatalogObject& object = fetched.object;
    std::optional<TextMap> own;
    if (observed_.has_tags) own = WEIR_TRY(read_rest_tags(upstream_, object));
    object.tags = own.value_or(TextMap());
    fetched.has_own_tags = own.has_value();
    fetched.has_column_tags = own && (columns_seen_ += std::ssize(object.columns)) <=
                                         upstream_.settings.rest_column_tag_limit;
    if (!fetched.has_column_tags) return {};
    for (CatalogColumn& column : object.columns) {
      const auto tags = WEIR_TRY(read_rest_tags(upstream_, object, column.name));
      column.tags = tags.value_or(TextMap());
      if (!tags) fetched.has_column_tags = false;
    }
    return {};
  }

  const Upstream& upstream_;
  const Observation& observed_;
  Committer& committer_;
  std::map<metadata::ObjectKey, metadata::TagsAndGrants> details_;
  std::map<metadata::ObjectKey, metadata::TableKeys> keys_;
  std::atomic<int64_t> columns_seen_ = 0;

  std::mutex mutex_;
  std::vector<Single> singles_;
  std::vector<Undescribed> undescribed_;
  std::optional<Error> first_error_;
  int failures_ = 0;
};

}  // namespace

Result<std::vector<Undescribed>> fetch_objects(const Upstream& upstream,
                                               const Observation& observed, const CatalogPlan& plan,
                                               Committer& committer) {
  return Fetcher(upstream, observed, committer).fetch(plan);
}

}  // namespace weir::mirror
