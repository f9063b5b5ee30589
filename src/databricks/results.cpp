#include "databricks/results.h"

#include "base/text.h"
#include "base/wording.h"

namespace weir::databricks {
namespace {

ValueKind kind_of(const std::string& type) {
  if (type == "BOOLEAN") return ValueKind::boolean;
  if (type == "DECIMAL") return ValueKind::decimal;
  if (type == "ARRAY" || type == "MAP" || type == "STRUCT" || type == "VARIANT")
    return ValueKind::json;
  const bool is_number = type == "BYTE" || type == "SHORT" || type == "INT" || type == "LONG" ||
                         type == "FLOAT" || type == "DOUBLE";
  return is_number ? ValueKind::number : ValueKind::text;
}

class ResultReader {
 public:
  ResultReader(const Workspace& workspace, const JsonReader& answer,
               std::optional<int64_t> row_limit, ResultSink& sink)
      : workspace_(workspace),
        answer_(answer),
        limit_(row_limit.value_or(INT64_MAX)),
        sink_(sink) {}

  Result<bool> read() {
    const JsonReader manifest = answer_["manifest"];
    for (const JsonReader& column : manifest["schema"]["columns"].items())
      columns_.push_back({column["name"].text(), kind_of(column["type_name"].text_or(""))});
    WEIR_TRY(answer_.finish());
    WEIR_TRY(sink_.begin(columns_));
    for (std::optional<JsonReader> chunk = answer_["result"]; chunk && rows_ <= limit_;) {
      WEIR_TRY(hand_over((*chunk)["data_array"]));
      std::optional<int64_t> next = (*chunk)["next_chunk_index"].maybe_integer();
      for (const JsonReader& link : (*chunk)["external_links"].items()) {
        WEIR_TRY(hand_over(WEIR_TRY(JsonReader::parse(WEIR_TRY(fetch(link))))));
        next = link["next_chunk_index"].maybe_integer();
      }
      chunk = next ? std::optional(WEIR_TRY(get_chunk(*next))) : std::nullopt;
    }
    const int64_t promised = manifest["total_row_count"].integer_or(rows_);
    if (rows_ <= limit_ && rows_ < promised) {
      return fail(ErrorKind::unavailable,
                  fmt("Databricks gave {} of the result's {}", with_commas(rows_),
                      count_of(promised, "row")),
                  "Run the query again.");
    }
    return rows_ > limit_ || manifest["truncated"].boolean_or(false);
  }

 private:
  Result<JsonReader> get_chunk(int64_t index) const {
    return workspace_.call("GET", fmt("/api/2.0/sql/statements/{}/result/chunks/{}",
                                      percent_encode(answer_["statement_id"].text()), index));
  }

  /// A link expires within minutes; asking for its chunk again gives a new one.
  Result<std::string> fetch(const JsonReader& link) const {
    const auto download = [&](const JsonReader& from) {
      return workspace_.download(from["external_link"].text(), from["http_headers"].text_map());
    };
    auto body = download(link);
    if (body || body.error().kind != ErrorKind::denied) return body;
    const auto renewed =
        WEIR_TRY(get_chunk(link["chunk_index"].integer_or(0)))["external_links"].items();
    return renewed.empty() ? body : download(renewed.front());
  }

  Status hand_over(const JsonReader& rows) {
    for (const JsonReader& row : rows.items()) {
      if (++rows_ > limit_) break;
      std::vector<std::optional<std::string>> values;
      for (const JsonReader& value : row.items()) values.push_back(value.maybe_text());
      if (values.size() != columns_.size())
        row.refuse("a row of the result does not match its columns");
      WEIR_TRY(rows.finish());
      WEIR_TRY(sink_.add({values.begin(), values.end()}));
    }
    return rows.finish();
  }

  const Workspace& workspace_;
  const JsonReader& answer_;
  int64_t limit_;
  ResultSink& sink_;
  std::vector<ResultColumn> columns_;
  int64_t rows_ = 0;
};

}  // namespace

Result<bool> read_result(const Workspace& workspace, const JsonReader& answer,
                         std::optional<int64_t> row_limit, ResultSink& sink) {
  return ResultReader(workspace, answer, row_limit, sink).read();
}

}  // namespace weir::databricks
