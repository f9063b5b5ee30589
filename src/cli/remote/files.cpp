#include "cli/remote/files.h"

#include "api/runs/sent_file.h"
#include "base/text.h"
#include "pipeline/input/file_watch.h"
#include "pipeline/input/locations.h"

namespace weir::cli {

Result<FilesToSend> files_to_send(const std::vector<std::string>& paths, Scratch& scratch,
                                  const Cancellation& cancellation) {
  FilesToSend sent;
  std::vector<formats::InputFile> inputs;
  pipeline::WatchedFiles watched;
  pipeline::NamedFiles named;
  for (const std::string& given : paths) {
    if (given.contains("://")) {
      return fail(ErrorKind::usage,
                  fmt("{} is not a file of this machine, so it cannot be uploaded", given),
                  "Download it first, or run the load on the server without WEIR_URL.");
    }
    const pipeline::Listing listing = WEIR_TRY(pipeline::list_files(given));
    sent.passed_over.append_range(listing.passed_over);
    for (const std::string& path : listing.paths) {
      WEIR_TRY(named.add(path));
      const formats::InputFile file = WEIR_TRY(formats::open_input(path, scratch, cancellation));
      const bool is_stream = file.path != path;
      // The server never skips a file of standard input's name as a repeat.
      sent.files.push_back(
          {is_stream ? formats::standard_input_name : api::shown_file_name(path), file.path});
      inputs.push_back(file);
      watched.push_back({file, WEIR_TRY(pipeline::FileStamp::of(file.path))});
    }
  }
  const formats::Fingerprints prints = WEIR_TRY(formats::fingerprints(inputs, cancellation));
  for (size_t i = 0; i < watched.size(); ++i) watched[i].fingerprint = prints.each[i];
  WEIR_TRY(pipeline::check_unchanged(watched, cancellation));
  sent.fingerprint = prints.whole;
  return sent;
}

}  // namespace weir::cli
