#include "mirror/sync/events.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/parallel.h"
#include "databricks/metadata/listing.h"
#include "mirror/store/lineage.h"

namespace weir::mirror {
namespace {

bool is_ungranted(const Error& error) {
  return error.kind == ErrorKind::denied || error.kind == ErrorKind::not_found;
}

std::string grants_for(const Upstream& upstream, const std::vector<std::string>& tables) {
  return metadata::access_grants(tables, upstream.workspace.principal().value_or("<principal>"));
}

Status copy_lineage(const Upstream& upstream, SyncWriter& writer, const metadata::EventScope& scope,
                    bool of_columns) {
  constexpr size_t batch_size = 1000;
  const auto is_selected = [&](const std::string& table) {
    const auto name = parse_table_name(table);
    return name && upstream.selection.has_table(*name);
  };
  std::vector<CatalogReads> batch;
  const auto flush = [&] {
    return writer.save([&] { return add_reads(writer.mirror(), std::exchange(batch, {})); });
  };
  WEIR_TRY(read_lineage(*upstream.warehouse, scope, of_columns, [&](CatalogReads reads) {
    if (is_selected(reads.edge.source_table) || is_selected(reads.edge.target_table))
      batch.push_back(std::move(reads));
    return batch.size() < batch_size ? Status() : flush();
  }));
  return flush();
}

/// Names and owners are read again once they are a week old.
Status describe_consumers(const Upstream& upstream, SyncWriter& writer) {
  const int64_t now_ms = writer.run().server_ms;
  std::vector<Consumer> consumers =
      WEIR_TRY(consumers_to_describe(writer.mirror(), now_ms - 7 * day_ms));
  if (consumers.empty()) return {};
  const auto describe = [&](size_t i) -> Status {
    consumers[i] = WEIR_TRY(metadata::describe_consumer(upstream.workspace, consumers[i]));
    return {};
  };
  WEIR_TRY(parallel_for(consumers.size(), describe, upstream.threads()));
  return writer.save([&]() -> Status {
    for (const Consumer& each : consumers) WEIR_TRY(save_consumer(writer.mirror(), each, now_ms));
    return {};
  });
}

Status update_lineage(const Upstream& upstream, SyncWriter& writer, metadata::EventScope scope,
                      bool from_the_start) {
  const MirrorSettings& settings = upstream.settings;
  const int64_t oldest_ms = scope.now_ms - settings.lineage_days * day_ms;
  const auto watermark = WEIR_TRY(lineage_watermark(writer.mirror()));
  scope.since_ms = oldest_ms;
  if (watermark && !from_the_start) {
    // From the start of a day, since reads are counted by the day.
    const int64_t since_ms = *watermark - settings.safety_margin_days * day_ms;
    scope.since_ms = std::max(oldest_ms, since_ms - since_ms % day_ms);
  }
  // One kind may be granted without the other.
  std::array<Status, 2> copies;
  const auto copy = [&](size_t i) {
    copies.at(i) = copy_lineage(upstream, writer, scope, i == 1);
    return Status();
  };
  WEIR_TRY(parallel_for(copies.size(), copy, upstream.threads()));
  WEIR_TRY(writer.save([&] { return expire_lineage(writer.mirror(), oldest_ms); }));
  WEIR_TRY(describe_consumers(upstream, writer));
  for (const Status& copied : copies) {
    if (!copied) return copied;
  }
  return writer.save([&] { return save_lineage_watermark(writer.mirror(), scope.now_ms); });
}

}  // namespace

std::optional<metadata::Drops> read_audit_log(const Upstream& upstream,
                                              const metadata::EventScope& scope) {
  auto drops = read_drops(*upstream.warehouse, scope);
  if (drops) return *std::move(drops);
  if (!is_ungranted(drops.error())) {
    upstream.messages.warn(
        "The audit log could not be read, so drops were looked for without it: " +
        drops.error().describe());
    return std::nullopt;
  }
  const char* loss = upstream.settings.reconcile == Reconcile::always
                         ? "Dropped tables are still found, but one that also became invisible "
                           "counts as hidden"
                         : "A dropped table stays until the next reconciliation or full sync";
  upstream.messages.warn(fmt("The audit log cannot be read. {}. Have a metastore admin run: {}",
                             loss, grants_for(upstream, {"audit"})));
  return metadata::Drops();
}

void sync_lineage(const Upstream& upstream, SyncWriter& writer, metadata::EventScope scope,
                  bool from_the_start) {
  const Status updated = update_lineage(upstream, writer, std::move(scope), from_the_start);
  if (updated) return;
  if (is_ungranted(updated.error())) {
    upstream.messages.note(
        fmt("Lineage is not mirrored in full. For that, have a metastore admin run: {}",
            grants_for(upstream, {"table_lineage", "column_lineage"})));
  } else {
    upstream.messages.warn("Lineage is incomplete until a later sync: " +
                           updated.error().describe());
  }
}

void sync_directory(const Upstream& upstream, SyncWriter& writer) {
  const Status saved =
      metadata::read_directory(upstream.workspace).and_then([&](const Directory& directory) {
        return writer.save([&] { return writer.state().save_directory(directory); });
      });
  if (!saved) {
    upstream.messages.warn("Groups stay as they were until a later sync: " +
                           saved.error().describe());
  }
}

}  // namespace weir::mirror
