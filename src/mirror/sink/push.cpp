#include "mirror/sink/push.h"

#include "base/digest.h"
#include "base/json.h"
#include "base/parallel.h"
#include "base/wording.h"
#include "mirror/export/openmetadata.h"
#include "mirror/sink/publisher.h"
#include "mirror/sink/pushed.h"
#include "mirror/store/diff.h"

namespace weir::mirror {
namespace {

struct Parcel {
  Pushed record;  // As it is once the server has the request.
  Json request;
  Marks ours;  // Also those of earlier requests, any of which the server may hold.
  std::string earlier_name;
  std::optional<Status> outcome;
};

class Pusher {
 public:
  Pusher(const PushTarget& target, PushCounts& counts)
      : target_(target),
        counts_(counts),
        store_(target.mirror),
        publisher_(target.server, target.service) {}

  Status push() {
    WEIR_TRY(
        target_.save([&] { return store_.aim_at(target_.server.url() + " " + target_.service); }));
    WEIR_TRY(push_service());
    for (const ObjectKind kind : {ObjectKind::catalog, ObjectKind::schema}) {
      WEIR_TRY(target_.mirror.each_object(kind, [&](const MirroredObject& each) {
        return tolerate(each.object.name.catalog, push_folder(each.object));
      }));
    }
    WEIR_TRY(push_tables());
    // Now every parent is there, and has the columns that foreign keys name.
    if (std::exchange(has_loose_ends_, false) || !refused_.empty()) WEIR_TRY(push_tables());
    for (const std::string& name : WEIR_TRY(store_.obsolete()))
      WEIR_TRY(tolerate(name, remove(name)));
    for (const auto& tables : WEIR_TRY(store_.unsent_lineage()))
      WEIR_TRY(tolerate("the lineage of " + tables.second, push_lineage(tables)));
    if (refused_.empty()) return {};
    const auto& [name, error] = *refused_.begin();
    return fail(error.within(refused_.size() == 1 ? fmt("it refused {}", name)
                                                  : fmt("it refused {} entities, such as {}",
                                                        with_commas(std::ssize(refused_)), name)));
  }

 private:
  /// Notes a refusal, and passes any other failure on.
  Status tolerate(const std::string& name, const Status& outcome) {
    if (outcome) return {};
    const ErrorKind kind = outcome.error().kind;
    if (kind != ErrorKind::invalid && kind != ErrorKind::not_found && kind != ErrorKind::conflict)
      return outcome;
    refused_.insert_or_assign(name, outcome.error());
    return {};
  }

  /// One that exists is left alone, since it may hold a connection that someone set up.
  Status push_service() {
    constexpr const char* collection = "services/databaseServices";
    if (WEIR_TRY(store_.find(""))) return {};
    const std::string name = openmetadata::qualified_name({target_.service});
    if (WEIR_TRY(target_.server.find(collection, name)).is_null())
      WEIR_TRY(target_.server.put(collection, openmetadata::service_request(target_.service)));
    return target_.save([&] { return store_.save({}); });
  }

  Status push_folder(const CatalogObject& folder) {
    const std::string name = full_name(folder.name);
    Json request = openmetadata::folder_request(target_.service, folder);
    const std::string version = sha256(to_text(request) + folder.owner);
    if (const auto sent = WEIR_TRY(store_.find(name)); sent && sent->version == version) return {};
    WEIR_TRY(publisher_.define_tags(folder.tags));
    WEIR_TRY(publisher_.add_owner(request, folder.owner));
    std::vector<Parcel> parcels;
    parcels.push_back(WEIR_TRY(pack({name, std::nullopt, version}, std::move(request))));
    return send(parcels);
  }

  Status push_tables() {
    for (int64_t after_row = 0;;) {
      const auto outdated = WEIR_TRY(store_.outdated(after_row));
      if (outdated.empty()) return {};
      after_row = outdated.back().row;
      std::vector<Parcel> parcels;
      for (const auto& [row, version] : outdated) {
        for (MirroredObject& each : WEIR_TRY(target_.mirror.objects_at({row}))) {
          const std::string name = each.object.name.qualified();
          auto parcel = pack_table(std::move(each), version);
          if (parcel) {
            parcels.push_back(*std::move(parcel));
          } else {
            WEIR_TRY(tolerate(name, fail(parcel.error())));
          }
        }
      }
      WEIR_TRY(send(parcels));
    }
  }

  /// The server refuses a foreign key to a table that it lacks, so such a key is left out.
  Result<Parcel> pack_table(MirroredObject mirrored, std::string version) {
    CatalogObject& table = mirrored.object;
    for (CatalogKey& key : std::exchange(table.keys, {})) {
      const auto sent = key.is_foreign() ? WEIR_TRY(store_.find(key.parent_table)) : std::nullopt;
      if (!key.is_foreign() || (sent && !sent->version.empty())) {
        table.keys.push_back(std::move(key));
      } else if (const auto name = parse_table_name(key.parent_table)) {
        const auto parent = WEIR_TRY(target_.mirror.table(*name));
        if (!parent || !parent->visible) continue;
        version = "without some keys";
        has_loose_ends_ = true;
      }
    }
    WEIR_TRY(publisher_.define_tags(without_run_stamps(table.tags)));
    for (const CatalogColumn& column : table.columns) WEIR_TRY(publisher_.define_tags(column.tags));
    Json request = openmetadata::table_request(target_.service, table);
    WEIR_TRY(publisher_.add_owner(request, table.owner));
    return pack({table.name.qualified(), mirrored.row, version}, std::move(request));
  }

  Result<Parcel> pack(Pushed record, Json request) const {
    record.marks = marks_of(request);
    Parcel parcel{record, std::move(request), record.marks};
    if (const auto sent = WEIR_TRY(store_.find(record.name))) parcel.ours.insert_range(sent->marks);
    if (!record.table_row) return parcel;
    if (const auto moved = WEIR_TRY(store_.find_moved(*record.table_row, record.name))) {
      parcel.ours.insert_range(moved->marks);
      parcel.earlier_name = moved->name;
    }
    return parcel;
  }

  /// The intent comes first, or after a crash Weir would take its own text for someone's edit.
  Status send(std::vector<Parcel>& parcels) {
    constexpr size_t threads = 4;
    WEIR_TRY(target_.save([&]() -> Status {
      for (const Parcel& parcel : parcels)
        WEIR_TRY(store_.save({parcel.record.name, parcel.record.table_row, "", parcel.ours}));
      return {};
    }));
    std::mutex mutex;
    const auto publish = [&](size_t i) {
      Parcel& parcel = parcels[i];
      const std::string& name = parcel.record.name;
      parcel.outcome = publisher_.publish(name, parcel.request, parcel.ours, parcel.earlier_name);
      const std::scoped_lock lock(mutex);
      refused_.erase(name);
      return tolerate(name, *parcel.outcome);
    };
    const Status sent = parallel_for(parcels.size(), publish, threads);
    WEIR_TRY(target_.save([&]() -> Status {
      for (const Parcel& parcel : parcels) {
        if (!parcel.outcome || !*parcel.outcome) continue;
        WEIR_TRY(store_.save(parcel.record));
        if (parcel.record.table_row && parse_integer(parcel.record.version)) ++counts_.pushed;
      }
      return {};
    }));
    return sent;
  }

  Status remove(const std::string& name) {
    WEIR_TRY(target_.server.soft_delete("tables", publisher_.name_of(name)));
    ++counts_.deleted;
    return target_.save([&] { return store_.mark_deleted(name); });
  }

  Status push_lineage(const PushedStore::TablePair& tables) {
    const Mirror& mirror = target_.mirror;
    const auto ends = WEIR_TRY(mirror.tables(
        {WEIR_TRY(parse_table_name(tables.first)), WEIR_TRY(parse_table_name(tables.second))}));
    if (ends.size() < 2) return {};
    auto columns = WEIR_TRY(mirror.column_edges(tables.second, Direction::upstream));
    std::erase_if(columns,
                  [&](const CatalogEdge& edge) { return edge.source_table != tables.first; });
    WEIR_TRY(publisher_.publish_lineage(ends[0].object, ends[1].object, columns));
    return target_.save([&] { return store_.mark_lineage_sent(tables); });
  }

  const PushTarget& target_;
  PushCounts& counts_;
  PushedStore store_;
  Publisher publisher_;
  std::map<std::string, Error> refused_;
  bool has_loose_ends_ = false;
};

}  // namespace

Status push_changes(const PushTarget& target, PushCounts& counts) {
  try {
    return Pusher(target, counts).push();
  } catch (const Json::exception& error) {
    return fail(invalid_json(error).error().within("its answer has an unexpected shape"));
  }
}

}  // namespace weir::mirror
