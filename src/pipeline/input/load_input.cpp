#include "pipeline/input/load_input.h"

#include <algorithm>

#include "pipeline/input/locations.h"
#include "storage/location.h"

namespace weir::pipeline {

Result<LoadInput> LoadInput::open(const Context& context, const LoadRequest& request) {
  LoadInput input{.scratch = WEIR_TRY(Scratch::create(context.settings.temporary_folder)),
                  .tap = request.tap};
  for (const std::string& location : request.files)
    WEIR_TRY(add_location(context, location, request.options.source_secret, input));
  if (input.files.empty())
    return fail(ErrorKind::usage, "there is no file to load", "Give at least one.");
  NamedFiles named;
  std::vector<std::optional<FileStamp>> stamps(input.files.size());
  for (size_t i = 0; i < input.files.size(); ++i) {
    formats::InputFile& file = input.files[i];
    WEIR_TRY(named.add(file.name));
    const bool is_copy = file.path != file.name;
    const bool is_pipe = is_copy && !storage::bucket_and_key(file.name);
    if (i < request.names.size()) {
      file.name = request.names[i];
    } else if (!is_copy) {
      stamps[i] = WEIR_TRY(FileStamp::of(file.path));
    }
    LoadInput::Content& content = input.contents[i];
    content.is_stream = is_pipe || file.name == formats::standard_input_name;
    if (!content.is_stream && i >= request.names.size())
      content.location = is_copy ? file.name : absolute_path(file.name);
  }
  formats::Fingerprints prints = WEIR_TRY(formats::fingerprints(input.files, context.cancellation));
  for (size_t i = 0; i < input.files.size(); ++i) {
    if (const auto& stamp = stamps[i])
      input.watched.push_back({input.files[i], *stamp, prints.each[i]});
    input.contents[i].fingerprint = std::move(prints.each[i]);
  }
  input.fingerprint = std::move(prints.whole);
  return input;
}

formats::ReadContext read_context_for(const Context& context, const LoadInput& input) {
  formats::ReadContext read_context{
      .scratch = *input.scratch,
      .cancellation = context.cancellation,
      .most_unpacked_bytes = std::min(context.settings.max_unpacked_mb, int64_t{1} << 40) << 20,
      .passed_over = input.passed_over};
  if (input.path_values) read_context.path_values = input.path_values;
  return read_context;
}

}  // namespace weir::pipeline
