#include "iceberg/table/rewrite.h"

#include <ranges>
#include <set>

#include <numeric>
#include "base/parallel.h"
#include "base/text.h"
#include "iceberg/table/task_reader.h"

namespace weir::iceberg {
namespace {

std::set<std::string> delete_paths(const ScanTask& task) {
  std::set<std::string> paths;
  for (const auto& file : task.deletes) paths.insert(file->identity());
  return paths;
}

/// What becomes of some of a table's files.
struct Choice {
  std::vector<const ScanTask*> replaced;
  std::vector<const ScanTask*> with_new_vector;
  std::vector<const ScanTask*> only_read;
};

/// What a rewrite knew of the table.
struct SeenFiles {
  std::map<std::string, std::set<std::string>> read;  // Each with the deletes that were applied.
  std::set<std::string> known;
  std::set<std::string> removed;
};

Status check_unchanged(storage::ObjectStore& store, const TableMetadata& current,
                       const SeenFiles& seen, const CheckNewFile& check_new_file) {
  const auto& [read, known, removed] = seen;
  size_t unchanged = 0;
  bool is_delete_needed = false;
  for (const ScanTask& task : WEIR_TRY(plan_scan(store, current, current.current_snapshot()))) {
    if (const auto old = read.find(task.file.path); old != read.end()) {
      unchanged += old->second == delete_paths(task) ? 1 : 0;
      continue;
    }
    for (const auto& file : task.deletes)
      is_delete_needed = is_delete_needed || removed.contains(file->identity());
    if (check_new_file && !known.contains(task.file.path)) WEIR_TRY(check_new_file(current, task));
  }
  if (unchanged == read.size() && !is_delete_needed) return {};
  return fail(ErrorKind::conflict, "another writer changed files that were being rewritten",
              "Try again.");
}

/// The `removes` and `check` for a choice among `tasks`, which are all of `base`'s.
Rewrite replacing(storage::ObjectStore& store, const TableMetadata& base,
                  const std::vector<ScanTask>& tasks, const Choice& choice,
                  CheckNewFile check_new_file = nullptr) {
  std::map<std::string, std::set<std::string>> read;
  std::set<std::string> removed;
  for (const ScanTask* task : choice.replaced) {
    removed.insert(task->file.path);
    removed.insert_range(read[task->file.path] = delete_paths(*task));
  }
  std::set<std::string> known;
  for (const ScanTask& task : tasks) {
    known.insert(task.file.path);
    if (read.contains(task.file.path)) continue;
    for (const auto& file : task.deletes) removed.erase(file->identity());
  }
  for (const ScanTask* task : choice.only_read) read[task->file.path] = delete_paths(*task);
  for (const ScanTask* task : choice.with_new_vector) {
    read[task->file.path] = delete_paths(*task);
    for (const auto& file : task->deletes) {
      if (file->referenced_data_file) removed.insert(file->identity());
    }
  }

  Rewrite rewrite{.files_rewritten = std::ssize(choice.replaced)};
  if (!removed.empty())
    rewrite.removes = [removed](const DataFile& file) { return removed.contains(file.identity()); };
  rewrite.check = [&store, head = base.head(), seen = SeenFiles{read, known, removed},
                   check_new_file =
                       std::move(check_new_file)](const TableMetadata& current) -> Status {
    if (current.head() == head) return {};
    return check_unchanged(store, current, seen, check_new_file);
  };
  return rewrite;
}

int64_t deleted_rows(const ScanTask& task) {
  int64_t rows = 0;
  for (const auto& file : task.deletes) rows += file->record_count;
  return rows;
}

/// Leaves in `group`, which are the small files of one partition, those that are worth a routine
/// compaction.
void thin_out(std::vector<const ScanTask*>& group) {
  constexpr size_t many_files = 16;
  const auto is_holed = [](const ScanTask* task) {
    return deleted_rows(*task) * 20 > task->file.record_count;
  };
  std::vector<int64_t> sizes;
  sizes.reserve(group.size());
  for (const ScanTask* task : group) sizes.push_back(task->file.size);
  std::ranges::sort(sizes);
  int64_t total = std::reduce(sizes.begin(), sizes.end());
  for (; !sizes.empty() && sizes.back() > total - sizes.back(); sizes.pop_back())
    total -= sizes.back();
  const int64_t largest = sizes.size() < many_files ? -1 : sizes.back();
  std::erase_if(group,
                [&](const ScanTask* task) { return task->file.size > largest && !is_holed(task); });
}

}  // namespace

RowRemoval::RowRemoval(WriteTarget& target, const TableMetadata& table,
                       const std::vector<ScanTask>& tasks)
    : target_(target), table_(table), tasks_(tasks), removed_(tasks.size()) {
  target.schema = with_lineage(target.schema, table);
}

void RowRemoval::depend_on(size_t task) {
  if (!removed_[task]) removed_[task].emplace();
}

void RowRemoval::remove(size_t task, int64_t position) {
  depend_on(task);
  removed_[task]->add(position);
}

int64_t RowRemoval::count() const {
  int64_t rows = 0;
  for (const auto& positions : removed_) rows += positions ? positions->size() : 0;
  return rows;
}

Result<Rewrite> RowRemoval::finish(RowSource& added, CheckNewFile check_new_file, bool purge) {
  Choice choice;
  FedRows rows;
  const std::string puffin_path = fmt("{}/{}-deletes.puffin", target_.folder, target_.write_id);
  PuffinWriter puffin(puffin_path);
  for (size_t i = 0; i < tasks_.size(); ++i) {
    const ScanTask& task = tasks_[i];
    if (purge && !task.deletes.empty()) {
      depend_on(i);
    } else if (!removed_[i] || removed_[i]->size() == 0) {
      if (removed_[i]) choice.only_read.push_back(&task);
      continue;
    }
    Positions& deleted = *removed_[i];
    deleted.add_all(WEIR_TRY(deleted_positions(target_.store, table_, task)));
    const bool is_emptied = deleted.size() == task.file.record_count;
    if (table_.format_version >= 3 && !purge && !is_emptied) {
      choice.with_new_vector.push_back(&task);
      puffin.add(task.file, deleted);
      continue;
    }
    choice.replaced.push_back(&task);
    if (is_emptied) continue;
    rows.add([this, &task, &deleted](const BatchSink& sink) {
      return read_task(target_.store, table_, task, target_.schema, sink, &deleted);
    });
  }
  rows.add_parts(added);
  Rewrite rewrite = replacing(target_.store, table_, tasks_, choice, std::move(check_new_file));
  rewrite.added = WEIR_TRY(write_shaped_rows(target_, rows));
  if (choice.with_new_vector.empty()) return rewrite;
  const PuffinWriter::Written vectors = std::move(puffin).finish();
  WEIR_TRY(target_.store.put(puffin_path, vectors.bytes));
  rewrite.added.append_range(vectors.entries);
  return rewrite;
}

Rewrite replacing_all(storage::ObjectStore& store, const TableMetadata& base,
                      const std::vector<ScanTask>& tasks) {
  std::vector<const ScanTask*> all;
  all.reserve(tasks.size());
  for (const ScanTask& task : tasks) all.push_back(&task);
  Rewrite rewrite = replacing(store, base, tasks, {all}, [](const TableMetadata&, const ScanTask&) {
    return Status(fail(ErrorKind::conflict,
                       "another writer added rows while the table was being rewritten",
                       "Try again."));
  });
  rewrite.removes = [](const DataFile&) { return true; };
  return rewrite;
}

Result<std::vector<DataFile>> copy_files(WriteTarget& target, const std::vector<ScanTask>& tasks,
                                         const TaskFeed& feed, const Progress& progress) {
  int64_t total = 0;
  for (const ScanTask& task : tasks) total += task.file.size;
  std::atomic<int64_t> done = 0;
  const auto copy = [&](const ScanTask& task, const BatchSink& sink) -> Status {
    WEIR_TRY(feed(task, [&](const Batch& batch) {
      return target.cancellation.check().and_then([&] { return sink(batch); });
    }));
    if (progress) progress(done += task.file.size, total);
    return {};
  };
  // Only rows that were partitioned in an earlier way have to be grouped anew.
  FedRows regrouped;
  for (const ScanTask& task : tasks) {
    if (task.file.spec_id != target.spec.spec.id)
      regrouped.add([&](const BatchSink& sink) { return copy(task, sink); });
  }
  std::vector<DataFile> files = WEIR_TRY(write_shaped_rows(target, regrouped));
  std::vector<std::vector<DataFile>> copies(tasks.size());
  WEIR_TRY(parallel_for(tasks.size(), [&](size_t i) -> Status {
    if (tasks[i].file.spec_id != target.spec.spec.id) return {};
    PartitionWriter writer(target, tasks[i].file.partition);
    WEIR_TRY(copy(tasks[i], [&](const Batch& batch) { return writer.write(batch); }));
    copies[i] = WEIR_TRY(writer.finish());
    return {};
  }));
  for (auto& some : copies) std::ranges::move(some, std::back_inserter(files));
  return files;
}

Result<Rewrite> restore_files(WriteTarget& target, const TableMetadata& table,
                              std::vector<ScanTask> wanted, const Progress& progress) {
  target.schema = with_lineage(target.schema, table);
  const std::vector<ScanTask> tasks =
      WEIR_TRY(plan_scan(target.store, table, table.current_snapshot()));
  std::map<std::string, std::set<std::string>> missing;
  for (const ScanTask& task : wanted) missing[task.file.path] = delete_paths(task);
  Choice choice;
  for (const ScanTask& task : tasks) {
    const auto same = missing.find(task.file.path);
    if (same != missing.end() && same->second == delete_paths(task)) {
      missing.erase(same);
    } else {
      choice.replaced.push_back(&task);
    }
  }
  std::erase_if(wanted, [&](const ScanTask& task) { return !missing.contains(task.file.path); });
  Rewrite rewrite = replacing(target.store, table, tasks, choice);
  rewrite.check = replacing_all(target.store, table, tasks).check;
  const auto read = [&](const ScanTask& task, const BatchSink& sink) {
    return read_task(target.store, table, task, target.schema, sink);
  };
  rewrite.added = WEIR_TRY(copy_files(target, wanted, read, progress));
  return rewrite;
}

Result<Rewrite> compact_files(WriteTarget& target, const TableMetadata& table, Compaction effort) {
  target.schema = with_lineage(target.schema, table);
  const std::vector<ScanTask> tasks =
      WEIR_TRY(plan_scan(target.store, table, table.current_snapshot()));
  const auto must_go = [&](const ScanTask* task) {
    return !task->deletes.empty() || task->file.spec_id != table.default_spec_id;
  };
  std::map<std::pair<int32_t, std::string>, std::vector<const ScanTask*>> by_partition;
  for (const ScanTask& task : tasks) {
    if (must_go(&task) || task.file.size < target.file_size / 2)
      by_partition[{task.file.spec_id, key_of(task.file.partition)}].push_back(&task);
  }
  FedRows rows;
  std::vector<const ScanTask*> chosen;
  for (auto& group : by_partition | std::views::values) {
    if (effort == Compaction::routine) thin_out(group);
    if (group.empty() || (group.size() < 2 && !must_go(group.front()))) continue;
    chosen.append_range(group);
    rows.add([&](const BatchSink& sink) -> Status {
      for (const ScanTask* task : group)
        WEIR_TRY(read_task(target.store, table, *task, target.schema, sink));
      return {};
    });
  }
  Rewrite rewrite = replacing(target.store, table, tasks, {chosen});
  if (!chosen.empty()) rewrite.added = WEIR_TRY(write_shaped_rows(target, rows));
  return rewrite;
}

}  // namespace weir::iceberg
