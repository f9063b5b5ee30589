#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "pipeline/input/load_input.h"
#include "taps/files/inventory.h"

namespace weir::taps {

/// A file that is on this machine and has been fingerprinted.
struct StagedFile {
  ListedFile listed;
  formats::InputFile file;
  pipeline::LoadInput::Content content;
  std::optional<pipeline::FileStamp> stamp;  // Unless it is Weir's own copy.
};

/// Whether reading one file by itself can fail like this through that file's own fault.
bool may_be_files_fault(const Error& error);

/// `block` must outlive the result.
Result<pipeline::LoadInput> input_of(const pipeline::Context& context, const FilesBlock& block,
                                     std::span<const StagedFile> files);

/// The rows of a batch of files, less those files that cannot be loaded. Where the batch fails, it
/// finds them by reading halves of it, and goes on with the others in the same run.
class BatchSource final : public pipeline::Source {
 public:
  BatchSource(const FilesBlock& block, std::vector<StagedFile> files)
      : block_(block), kept_(std::move(files)) {}

  // Each of the batch's files is in one of these three.
  const std::vector<StagedFile>& kept() const { return kept_; }
  const std::vector<std::pair<StagedFile, Error>>& broken() const { return broken_; }
  /// Files that can be read, but not together with those that were kept.
  const std::vector<StagedFile>& put_off() const { return put_off_; }

  /// The write failed for a value that only the destination refuses, so fewer files may land.
  bool was_refused() const { return was_refused_; }

  Status open(const pipeline::RunScope& scope) override;
  pipeline::SourceIdentity identity() const override { return files_->identity(); }
  Result<bool> plan(pipeline::Destination& destination, const std::optional<Columns>& table,
                    pipeline::Run& run) override;
  pipeline::Definition learned() const override { return files_->learned(); }
  Result<std::vector<std::string>> rehearse(pipeline::Destination& destination,
                                            const pipeline::RunFacts& facts,
                                            pipeline::Run& run) override;
  Result<pipeline::Written> write(pipeline::Destination& destination,
                                  pipeline::Journal& journal) override;
  Status save_cursor(const pipeline::Run& run) override { return files_->save_cursor(run); }
  Result<bool> can_retry(const Error& error) override;
  Error explain(Error error) const override { return files_->explain(std::move(error)); }
  void count_into(pipeline::LoadReport& report) const override;
  void conclude(pipeline::Destination& destination, pipeline::Run& run) override;

 private:
  Status restart();
  /// Returns whether any file was found to be broken.
  Result<bool> remove_broken();
  Status sift(std::span<const StagedFile> files, std::vector<StagedFile>& sound);
  Status read_through(std::span<const StagedFile> files) const;

  const FilesBlock& block_;
  std::vector<StagedFile> kept_;
  std::vector<std::pair<StagedFile, Error>> broken_;
  std::vector<StagedFile> put_off_;
  bool was_refused_ = false;
  std::unique_ptr<pipeline::Source> files_;  // Of `kept_`, or of the last files that it had.
  const pipeline::RunScope* scope_ = nullptr;
  // From the driver's latest calls.
  pipeline::Destination* destination_ = nullptr;
  std::optional<Columns> table_;
  pipeline::Run* run_ = nullptr;
};

}  // namespace weir::taps
