#include "pipeline/changes/edits.h"

#include "base/ids.h"
#include "base/text.h"
#include "base/wording.h"
#include "pipeline/changes/row_editor.h"
#include "pipeline/definition_store.h"
#include "pipeline/repeats/table_history.h"
#include "pipeline/run_store.h"
#include "pipeline/source.h"
#include "pipeline/target.h"
#include "storage/stores.h"

namespace weir::pipeline {
namespace {

class EditSource : public Source {
 public:
  explicit EditSource(SourceIdentity::Edit edit)
      : identity_{.fingerprint = "edit-" + random_uuid(), .edit = std::move(edit)} {}

  Status open(const RunScope& scope) final {
    scope_ = &scope;
    return {};
  }

  SourceIdentity identity() const final { return identity_; }
  Definition learned() const final { return scope_->definitions.saved; }

  Result<std::vector<std::string>> rehearse(Destination&, const RunFacts&, Run&) final {
    return {};
  }

  Status save_cursor(const Run& run) final {
    return LandingStore(context().database, run.pipeline).save(run.id, {place_of(learned())}, {});
  }

  Result<bool> can_retry(const Error& error) final { return error.kind == ErrorKind::conflict; }
  void count_into(LoadReport&) const final {}
  void conclude(Destination&, Run&) final {}

 protected:
  const Context& context() const { return scope_->context; }
  const RunScope& scope() const { return *scope_; }

 private:
  SourceIdentity identity_;
  const RunScope* scope_ = nullptr;
};

class DeleteSource final : public EditSource {
 public:
  explicit DeleteSource(const DeleteRequest& request)
      : EditSource({delete_mode, request.erases ? "erasure" : "where " + request.condition}),
        request_(request) {}

  Result<bool> plan(Destination& destination, const std::optional<Columns>&, Run& run) override {
    const int64_t rows =
        WEIR_TRY(WEIR_TRY(destination.editor())->count(request_.condition, scope().scratch));
    run.written.changes = {.deleted = request_.dry_run ? rows : 0};
    return rows > 0 || request_.erases;
  }

  Result<Written> write(Destination& destination, Journal& journal) override {
    return WEIR_TRY(destination.editor())->remove(request_.condition, request_.erases, journal);
  }

 private:
  const DeleteRequest& request_;
};

class UndoSource final : public EditSource {
 public:
  explicit UndoSource(Run run)
      : EditSource({undo_mode, "run " + run.id, run.id}), undone_(std::move(run)) {}

  Result<bool> plan(Destination& destination, const std::optional<Columns>&, Run& run) override {
    undone_ =
        WEIR_TRY(RunStore(context().database).get(undone_.id));  // It may just have been settled.
    RowEditor* editor = WEIR_TRY(destination.editor());
    WEIR_TRY(check_stands(destination));
    WEIR_TRY(editor->check_undo(undone_));
    if (scope().request.dry_run) run.written.changes = opposite();
    return true;
  }

  Result<Written> write(Destination& destination, Journal& journal) override {
    Written written = WEIR_TRY(WEIR_TRY(destination.editor())->undo(undone_, journal));
    written.changes = opposite();
    return written;
  }

 private:
  std::optional<ChangeCounts> opposite() const {
    return undone_.written.changes.transform([](const ChangeCounts& made) {
      return ChangeCounts{
          .inserted = made.deleted, .updated = made.updated, .deleted = made.inserted};
    });
  }

  Status check_stands(Destination& destination) const {
    const TableRef& table = undone_.written.table;
    if (undone_.mode == undo_mode)
      return cannot_undo(undone_, "it is an undo itself",
                         fmt("To have run {} back, make it again.", undone_.undoes));
    const bool was_ignored =
        undone_.mode == spelling(WriteMode::ignore) && undone_.written.rows == 0;
    if (!undone_.succeeded() || was_ignored || (table.name + table.location).empty())
      return cannot_undo(undone_, "it has changed no row", "See `weir runs`.");
    if (undone_.fingerprint.empty() ||
        WEIR_TRY(was_taken_back(context(), destination, undone_.id, table)))
      return cannot_undo(undone_,
                         "it has been taken back already, by an undo, a rollback or a reset", "");
    return {};
  }

  Run undone_;
};

Result<LoadReport> run_edit(const Context& context, const std::string& pipeline, bool dry_run,
                            Source& source) {
  const Definition definition = WEIR_TRY(DefinitionStore(context.database).get(pipeline));
  return load(context, {.pipeline = definition.name, .dry_run = dry_run, .may_create = false},
              source);
}

}  // namespace

Result<RowEditor*> Destination::editor() {
  return fail(ErrorKind::unsupported,
              fmt("pipeline {} writes plain files, whose rows cannot be deleted or taken back",
                  definition_.name),
              "Load the right rows with --mode overwrite, or use fileFormat: iceberg.");
}

Leftover bucket_versions(const std::string& location) {
  return {
      fmt("earlier versions of the files under {}, if the bucket keeps versions or deleted objects",
          location),
      fmt("List them with `{}`, and delete those that are not current.",
          storage::versions_command(location))};
}

std::unexpected<Error> cannot_undo(const Run& run, const std::string& reason, std::string fix) {
  return fail(ErrorKind::denied, fmt("run {} cannot be undone: {}", run.id, reason),
              std::move(fix));
}

std::unexpected<Error> undo_later_first(const Run& run, const std::string& later) {
  return cannot_undo(run, fmt("that could lose what the later run {} did", later),
                     fmt("Undo that one first, with `weir runs undo {}`, or remove this run's rows "
                         "with `weir table delete {} --where`.",
                         later, shell_word(run.pipeline)));
}

Result<LoadReport> delete_rows(const Context& context, const DeleteRequest& request) {
  DeleteSource source(request);
  return run_edit(context, request.pipeline, request.dry_run, source);
}

Result<LoadReport> undo_run(const Context& context, const Run& run, bool dry_run) {
  UndoSource source(run);
  return run_edit(context, run.pipeline, dry_run, source);
}

}  // namespace weir::pipeline
