#include <algorithm>

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"
#include "pipeline/codec/fields.h"
#include "pipeline/definition_json.h"

namespace weir::pipeline {
namespace {

template <class Enum>
void put_choice(Json& object, const char* key, const std::optional<Enum>& value) {
  if (value) object[key] = spelling(*value);
}

std::optional<int64_t> read_count(const JsonReader& in, const std::string& fix) {
  if (in.integer_or(0) < 0) in.refuse("cannot be negative", fix);
  return in.maybe_integer();
}

std::map<std::string, std::string> read_pairs(const JsonReader& in) {
  std::map<std::string, std::string> pairs;
  for (const std::string& key : in.keys()) pairs[key] = in[key].text();
  return pairs;
}

formats::ReadOptions read_csv(const JsonReader& in) {
  check_fields(in, {"delimiter", "header", "headerRows", "encoding", "quotes", "escapes",
                    "skipRows", "skipFooter", "decimalMark", "dateOrder", "dateSerials",
                    "centuryFrom", "truncateNanos", "convertToUtc"});
  formats::ReadOptions csv{.header = in["header"].boolean_or(true),
                           .quotes = in["quotes"].boolean_or(true),
                           .insist_on_quotes = in["quotes"].boolean_or(false)};
  read_shared_options(in, csv);
  if (in["delimiter"].present())
    csv.delimiter = in["delimiter"].accept(formats::parse_delimiter(in["delimiter"].text()));
  return csv;
}

formats::ReadOptions read_file_attributes(const JsonReader& in) {
  for (const char* other : {"xmlAttributes", "unstructuredAttributes"}) {
    if (in[other].present())
      in[other].refuse("Weir does not load this format",
                       "It loads CSV, JSON, workbooks, Parquet, Arrow, ORC and Avro.",
                       ErrorKind::unsupported);
  }
  check_fields(in,
               {"csvAttributes", "jsonAttributes", "xlsAttributes", "format", "onBadRow",
                "maxRejectedRows", "again", "onChangedFile"},
               {"readOptions", "xmlAttributes", "unstructuredAttributes"},
               "csvAttributes holds the options for reading.");
  formats::ReadOptions options = read_csv(in["csvAttributes"]);
  options.format = read_choice<formats::Format>(in["format"]);
  options.on_bad_row = read_choice<formats::OnBadRow>(in["onBadRow"]);

  // A file's content shows whether each line holds an object.
  check_fields(in["jsonAttributes"], {"everyRowContainsObject", "encoding", "records"});
  options.records = in["jsonAttributes"]["records"].maybe_text();
  for (const char* block : {"csvAttributes", "jsonAttributes"}) {
    const JsonReader encoding = in[block]["encoding"];
    if (!encoding.present()) continue;
    options.encoding = encoding.text();
    encoding.accept(Decoder::open(*options.encoding));
  }

  check_fields(in["xlsAttributes"], {"worksheet", "sheet", "tempCsvFileDelimiter"});
  options.sheet = in["xlsAttributes"]["sheet"].maybe_text();
  options.sheet_index = read_count(in["xlsAttributes"]["worksheet"], "The first sheet is 0.");
  return options;
}

Json encode_file_attributes(const SourceSettings& source) {
  const formats::ReadOptions& options = source.reading;
  Json csv = Json::object();
  if (options.delimiter) csv["delimiter"] = std::string(1, *options.delimiter);
  csv["header"] = options.header;
  put_if_set(csv, "headerRows", options.header_rows);
  if (!options.quotes || options.insist_on_quotes) csv["quotes"] = options.quotes;
  put_choice(csv, "escapes", options.escapes);
  put_if_set(csv, "encoding", options.encoding);
  put_if_set(csv, "skipRows", options.skip_rows);
  put_if_set(csv, "skipFooter", options.skip_footer);
  put_choice(csv, "decimalMark", options.notation.decimal_mark);
  put_choice(csv, "dateOrder", options.notation.date_order);
  put_choice(csv, "dateSerials", options.notation.date_serials);
  put_if_set(csv, "centuryFrom", options.notation.century_from);
  if (options.notation.truncates_nanos) csv["truncateNanos"] = true;
  if (options.notation.converts_to_utc) csv["convertToUtc"] = true;

  Json json = {{"csvAttributes", csv}};
  if (options.records) json["jsonAttributes"]["records"] = *options.records;
  if (options.sheet) json["xlsAttributes"]["sheet"] = *options.sheet;
  if (options.sheet_index) json["xlsAttributes"]["worksheet"] = *options.sheet_index;
  put_choice(json, "format", options.format);
  put_choice(json, "onBadRow", options.on_bad_row);
  put_if_set(json, "maxRejectedRows", source.max_rejected_rows);
  if (source.loads_again) json["again"] = true;
  put_choice(json, "onChangedFile", source.on_changed_file);
  return json;
}

}  // namespace

void read_shared_options(const JsonReader& in, formats::ReadOptions& options) {
  const auto read_between = [](const JsonReader& number, int64_t least, int64_t most) {
    if (number.integer_or(least) < least || number.integer_or(least) > most)
      number.refuse("is out of range", fmt("Give a number from {} to {}.", least, most));
    return number.maybe_integer();
  };
  options.header_rows = read_between(in["headerRows"], 1, 20);
  options.escapes = read_choice<formats::Escapes>(in["escapes"]);
  options.skip_rows = read_count(in["skipRows"], "Give the number of lines above the header.");
  options.skip_footer = read_between(in["skipFooter"], 0, 1000);
  options.notation = {.decimal_mark = read_choice<formats::DecimalMark>(in["decimalMark"]),
                      .date_order = read_choice<formats::DateOrder>(in["dateOrder"]),
                      .date_serials = read_choice<formats::DateSystem>(in["dateSerials"]),
                      .century_from = read_between(in["centuryFrom"], 1000, 9900),
                      .truncates_nanos = in["truncateNanos"].boolean_or(false),
                      .converts_to_utc = in["convertToUtc"].boolean_or(false)};
}

SourceSettings read_source(const JsonReader& in) {
  check_fields(in, {"schemaProperties", "fileAttributes"},
               {"databaseAttributes", "streamAttributes"}, "Weir loads files.");
  const JsonReader schema = in["schemaProperties"];
  check_fields(schema, {"fields", "inferredFields", "listedFields", "renamedFields", "currencies",
                        "transformedFields", "allStrings", "dbName", "schemaVersion", "onNewColumn",
                        "onMissingColumn"});
  SourceSettings source{
      .inferred = read_column_names(schema["inferredFields"]),
      .former_names = read_pairs(schema["renamedFields"]),
      .currencies = read_pairs(schema["currencies"]),
      .schema_version = schema["schemaVersion"].integer_or(1),
      .db_name = schema["dbName"].text_or(""),
      .all_strings = schema["allStrings"].boolean_or(false),
      .on_new_column = read_choice<OnNewColumn>(schema["onNewColumn"]).value_or(OnNewColumn::add),
      .on_missing_column = read_choice<OnMissingColumn>(schema["onMissingColumn"]),
      .reading = read_file_attributes(in["fileAttributes"]),
      .max_rejected_rows =
          read_count(in["fileAttributes"]["maxRejectedRows"], "Give a number of rows."),
      .loads_again = in["fileAttributes"]["again"].boolean_or(false),
      .on_changed_file = read_choice<OnChangedFile>(in["fileAttributes"]["onChangedFile"]),
      .transformed = read_fields(schema["transformedFields"], nullptr)};
  source.fields = read_fields(schema["fields"], &source.untyped);
  const Names listed = read_column_names(schema["listedFields"]);
  for (const Column& field : source.fields) {
    if (std::ranges::contains(listed, field.name) ||
        std::ranges::contains(source.untyped, field.name))
      source.listed.push_back(field.name);
  }
  return source;
}

Json encode(const SourceSettings& source) {
  Json schema = {{"fields", fields_to_json(source.fields, source.untyped)}};
  put_unless_empty(schema, "inferredFields", source.inferred);
  for (const std::string& name : source.listed) {
    if (std::ranges::contains(source.inferred, name)) schema["listedFields"].push_back(name);
  }
  for (const auto& [former, name] : source.former_names) schema["renamedFields"][former] = name;
  for (const auto& [name, sign] : source.currencies) schema["currencies"][name] = sign;
  put_unless_empty(schema, "transformedFields", fields_to_json(source.transformed, {}));
  schema["schemaVersion"] = source.schema_version;
  put_unless_empty(schema, "dbName", source.db_name);
  if (source.all_strings) schema["allStrings"] = true;
  if (source.on_new_column != OnNewColumn::add)
    schema["onNewColumn"] = spelling(source.on_new_column);
  put_choice(schema, "onMissingColumn", source.on_missing_column);
  return {{"schemaProperties", schema}, {"fileAttributes", encode_file_attributes(source)}};
}

}  // namespace weir::pipeline
