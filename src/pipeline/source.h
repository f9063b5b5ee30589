#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/input_file.h"
#include "pipeline/load.h"

namespace weir::pipeline {

/// What a run's rows come from.
struct SourceIdentity {
  std::vector<formats::InputFile> files;
  std::string fingerprint;  // Equal for the same content.
  std::optional<TapOrigin> tap;
  /// Of a run that loads nothing, and changes rows that are in the table.
  struct Edit {
    std::string mode;
    std::string description;
    std::string undoes;
  };
  std::optional<Edit> edit;

  std::vector<std::string> names() const;
};

struct LoadDefinitions {
  Definition saved;      // Version 0 where the load creates it.
  Definition effective;  // With the request's options.
};

/// What a source is told of its run. All of it lasts until the run has ended.
struct RunScope {
  const Context& context;
  const LoadRequest& request;
  const LoadDefinitions& definitions;
  Scratch& scratch;
};

/// Gives one run its rows. The driver in load.cpp calls these in the order below. After a failed
/// write it may go back to `write`, or to `plan` if another run has landed since.
class Source {
 public:
  virtual ~Source() = default;

  /// Finds out what there is to load, so that the identity is known.
  virtual Status open(const RunScope& scope) = 0;

  /// After `plan`, only what the run reads.
  virtual SourceIdentity identity() const = 0;

  /// Chooses what is new to the table, and the columns to write. `table` is nothing where the run
  /// starts one. Returns whether there is anything to write. A dry run's plan changes nothing.
  virtual Result<bool> plan(Destination& destination, const std::optional<Columns>& table,
                            Run& run) = 0;

  /// The definition to save if the rows land. Requires a plan that has something to write.
  virtual Definition learned() const = 0;

  /// In a dry run, in place of `write`: checks the rows and counts them into the run, and gives the
  /// steps that the write would take.
  virtual Result<std::vector<std::string>> rehearse(Destination& destination, const RunFacts& facts,
                                                    Run& run) = 0;

  /// Hands the destination its rows and deletes.
  virtual Result<Written> write(Destination& destination, Journal& journal) = 0;

  /// Saves under the run's id how far the source will have come. It is called in the transaction
  /// that saves a write's first intent, and what it saves must count only once the run has landed.
  /// So no crash can part the cursor from the commit.
  virtual Status save_cursor(const Run& run) = 0;

  /// Whether a write that failed with `error`, and left nothing behind, is worth another try.
  virtual Result<bool> can_retry(const Error& /*error*/) { return false; }

  /// `error`, or its cause where that lies in the source.
  virtual Error explain(Error error) const { return error; }

  /// Brings the run's counts, and the report's columns and files, up to date.
  virtual void count_into(LoadReport& report) const = 0;

  /// Adds the notes and warnings of a run that did not fail.
  virtual void conclude(Destination& destination, Run& run) = 0;
};

RunFacts facts_of(const Run& run, const SourceIdentity& identity);

/// For a run whose input has no row to write.
std::string no_rows_warning(const Run& run);

}  // namespace weir::pipeline
