#include "http/reading.h"

#include <algorithm>

#include "api/input.h"
#include "api/queue/sent_file.h"
#include "api/route.h"
#include "base/text.h"

namespace weir::http {
namespace {

using Fields = std::vector<std::pair<std::string, std::string>>;

constexpr size_t most_form_parts = 1000;

/// Counts a body's bytes against a limit.
class Allowance {
 public:
  Allowance(int64_t megabytes, const char* what, const char* setting)
      : megabytes_(megabytes), what_(what), setting_(setting) {}

  Status take(size_t bytes) {
    taken_ += bytes;
    return check(static_cast<int64_t>(taken_));
  }

  /// Refuses by the declared length, before anything is read.
  Status check_declared(const Request& request, int64_t overhead) const {
    return check(parse_integer(request.header("content-length").value_or("")).value_or(0) -
                 overhead);
  }

 private:
  Status check(int64_t bytes) const {
    if (bytes <= megabytes_ << 20) return {};
    return fail(ErrorKind::too_large,
                fmt("{} is larger than this server's limit of {} MiB", what_, megabytes_),
                fmt("Send less at a time, or have the operator raise {}.", setting_));
  }

  int64_t megabytes_;
  const char* what_;
  const char* setting_;
  size_t taken_ = 0;
};

/// A repeated name makes a list, and NAME=VALUE items make pairs.
Status add_fields(const api::Operation& operation, const Fields& fields, Json& input) {
  for (const auto& [given_name, value] : fields) {
    const std::string name =
        api::with_parameter_names(operation, {{given_name, nullptr}}).begin().key();
    const auto parameter = std::ranges::find(operation.parameters, name, &api::Parameter::name);
    const auto kind =
        parameter == operation.parameters.end() ? api::ParameterKind::text : parameter->kind;
    Json& slot = input[name];
    if (kind == api::ParameterKind::texts && (slot.is_null() || slot.is_array())) {
      slot.push_back(value);
    } else if (kind == api::ParameterKind::pairs && (slot.is_null() || slot.is_object()) &&
               value.contains('=')) {
      slot[value.substr(0, value.rfind('='))] = value.substr(value.rfind('=') + 1);
    } else if (!slot.is_null() && slot != value) {
      return fail(ErrorKind::usage, fmt("{}: is given twice, with different values", name));
    } else if (!value.empty() ||
               (parameter != operation.parameters.end() && parameter->keeps_empty)) {
      slot = value;
    }
  }
  return {};
}

Result<Fields> read_form(const Request& request, const api::ServerSettings& settings,
                         Scratch& scratch, std::vector<api::GivenFile>& files) {
  Allowance for_files(settings.max_upload_mb, "the upload", "WEIR_MAX_UPLOAD_MB");
  Allowance for_fields(settings.max_body_mb, "the form", "WEIR_MAX_BODY_MB");
  WEIR_TRY(for_files.check_declared(request, 1 << 20));
  Fields fields;
  std::optional<File> file;
  WEIR_TRY(request.read_form(
      [&](const std::string& field, const std::string& file_name) -> Result<ByteSink> {
        if (fields.size() + files.size() >= most_form_parts)
          return fail(ErrorKind::too_large, fmt("the form has more than {} parts", most_form_parts),
                      "Put the files in a zip archive.");
        if (field != "file" && field != "files") {
          fields.emplace_back(field, "");
          return [&](std::string_view bytes) {
            return for_fields.take(bytes.size()).transform([&] { fields.back().second += bytes; });
          };
        }
        files.push_back({api::shown_file_name(file_name), scratch.new_path("")});
        file = WEIR_TRY(File::create(files.back().path, 0600));
        return [&](std::string_view bytes) {
          return for_files.take(bytes.size()).and_then([&] { return file->write(bytes); });
        };
      }));
  return fields;
}

Status read_json_body(const Request& request, const api::Operation& operation,
                      const api::ServerSettings& settings, Json& input) {
  const std::string text = WEIR_TRY(read_text_body(request, settings));
  if (trim(text).empty()) return {};
  Json body = WEIR_TRY(within("the body", api::parse_request_json(text)));
  if (!body.is_object()) return fail(ErrorKind::usage, "the body is not a JSON object");
  const api::Parameter* whole = api::body_parameter(operation);
  if (whole == nullptr) {
    input = api::with_parameter_names(operation, body);
  } else {
    input[whole->name] = std::move(body);
  }
  return {};
}

}  // namespace

Result<std::string> read_text_body(const Request& request, const api::ServerSettings& settings) {
  if (request.is_form) return fail(ErrorKind::usage, "this route takes JSON, not a form");
  Allowance allowance(settings.max_body_mb, "the body", "WEIR_MAX_BODY_MB");
  WEIR_TRY(allowance.check_declared(request, 0));
  std::string text;
  WEIR_TRY(request.read_body([&](std::string_view bytes) {
    return allowance.take(bytes.size()).transform([&] { text += bytes; });
  }));
  return text;
}

Result<Received> read_input(const Request& request, const Match& match,
                            const api::ServerSettings& settings, Scratch* scratch) {
  const api::Operation& operation = *match.operation;
  Received received;
  Fields fields = request.query;
  fields.append_range(match.path_values);
  if (const auto key = request.header("idempotency-key");
      key && std::ranges::contains(operation.parameters, "idempotencyKey", &api::Parameter::name))
    fields.emplace_back("idempotencyKey", *key);
  if (api::files_parameter(operation) == nullptr) {
    WEIR_TRY(read_json_body(request, operation, settings, received.input));
  } else if (request.is_form) {
    fields.append_range(WEIR_TRY(read_form(request, settings, *scratch, received.files)));
  } else {
    return fail(ErrorKind::usage, "this route takes multipart/form-data",
                "Send the file as the form field `file`, as with curl -F file=@orders.csv.");
  }
  WEIR_TRY(add_fields(operation, fields, received.input));
  return received;
}

}  // namespace weir::http
