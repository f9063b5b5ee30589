#include "taps/tap_json.h"

#include "base/json.h"
#include "base/text.h"
#include "taps/extractor.h"

namespace weir::taps {
namespace {

bool is_marked_as(const TapKind& kind, const JsonReader& in) {
  const JsonReader mark = in[kind.fields.front()];
  return mark.present() && mark.source() != R"("")" && mark.source() != "[]";
}

ExtractorPtr read_extractor(const JsonReader& in) {
  const TapKind* chosen = &tap_kinds().front();
  for (const TapKind& kind : tap_kinds()) {
    if (is_marked_as(kind, in)) chosen = &kind;
  }
  if (in["scriptKind"].present()) chosen = &tap_kinds().at(in["scriptKind"].choice(kind_names()));
  for (const TapKind& kind : tap_kinds()) {
    if (&kind == chosen || !is_marked_as(kind, in)) continue;
    in[kind.fields.front()].refuse(fmt("has no use in this {} tap", chosen->name),
                                   "Remove it, or change scriptKind.");
  }
  return chosen->read(in);
}

void refuse_other_fields(const JsonReader& in) {
  std::vector<std::string> known = split(
      "name version description source catalog tags targetPipeline scriptKind packages scriptSha "
      "restrictedHosts secretName params timeoutSeconds cronExpression timeZone enabled tapType "
      "sourceIdentity nextRunAt createdAt updatedAt createdByKeyLabel",
      ' ');
  for (const TapKind& kind : tap_kinds()) known.append_range(kind.fields);
  for (const std::string& key : in.keys()) {
    if (key.starts_with("lastRun") || key.starts_with("lastTestRun")) known.push_back(key);
  }
  in.allow_only(known);
  if (in["tapType"].present() && in["tapType"].choice({"structured", "document"}) == 1) {
    in["tapType"].refuse("Weir loads tables, and no documents",
                         "Use structured, and yield a record for each document.",
                         ErrorKind::unsupported);
  }
}

}  // namespace

TextMap read_params(const JsonReader& in) {
  TextMap params;
  for (const std::string& key : in.keys()) {
    if (in[key].present()) params[key] = in[key].is_text() ? in[key].text() : in[key].source();
  }
  return params;
}

Result<Tap> read_tap(const JsonReader& in) {
  refuse_other_fields(in);
  return in.finish(Tap{.name = in["name"].text(),
                       .version = in["version"].integer_or(0),
                       .description = in["description"].text_or(""),
                       .source = in["source"].text_or(""),
                       .catalog = in["catalog"].text_or(""),
                       .tags = in["tags"].texts(),
                       .target_pipeline = in["targetPipeline"].text_or(""),
                       .extractor = read_extractor(in),
                       .packages = in["packages"].texts(),
                       .script_sha = in["scriptSha"].text_or(""),
                       .is_restricted = in["restrictedHosts"].boolean_or(false),
                       .secret = in["secretName"].text_or(""),
                       .params = read_params(in["params"]),
                       .timeout_seconds = in["timeoutSeconds"].maybe_integer(),
                       .cron = in["cronExpression"].text_or(""),
                       .time_zone = in["timeZone"].text_or(""),
                       .enabled = in["enabled"].boolean_or(true)});
}

Json to_json(const Tap& tap) {
  Json json = {{"name", tap.name}, {"version", tap.version}};
  put_unless_empty(json, "description", tap.description);
  put_unless_empty(json, "source", tap.source);
  put_unless_empty(json, "catalog", tap.catalog);
  put_unless_empty(json, "tags", tap.tags);
  put_unless_empty(json, "targetPipeline", tap.target_pipeline);
  json["tapType"] = "structured";
  json["scriptKind"] = tap.extractor->kind();
  tap.extractor->write(json);
  put_unless_empty(json, "packages", tap.packages);
  json["scriptSha"] = tap.script_sha;
  if (tap.is_restricted) json["restrictedHosts"] = true;
  put_unless_empty(json, "secretName", tap.secret);
  put_unless_empty(json, "params", tap.params);
  put_if_set(json, "timeoutSeconds", tap.timeout_seconds);
  put_unless_empty(json, "cronExpression", tap.cron);
  put_unless_empty(json, "timeZone", tap.time_zone);
  json["enabled"] = tap.enabled;
  return json;
}

}  // namespace weir::taps
