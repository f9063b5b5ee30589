#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/json_reader.h"
#include "net/url.h"

// A tap's `api` block. docs/api-taps.md describes each field.
namespace weir::taps {

struct Paging {
  enum class Kind { none, link, token, url, offset, page };

  Kind kind = Kind::none;
  std::string param;  // That takes the token, the offset or the page's number.
  // Paths in an answer. Each may be empty.
  std::string next;
  std::string more;
  std::string total;
  int64_t start = 0;
  std::optional<int64_t> size;
  std::string size_param;
};

struct CursorRule {
  std::string field;
  std::string param;      // Empty where the API cannot filter.
  Json start;             // Null for none.
  int64_t look_back = 0;  // In seconds for a time.
};

/// One list of records, and how to ask for it.
struct Resource {
  std::string path;  // Of its block, for messages.
  std::string url;   // This, `query` and the texts in `body` may hold placeholders.
  std::string method;
  TextMap query;
  TextMap headers;
  Json body;                        // Null for none.
  bool has_params_in_body = false;  // Those of its paging and its cursor.
  std::string records;
  std::vector<std::string> key;  // The fields that tell records apart.
  Paging paging;
  std::optional<CursorRule> cursor;
  net::Url address;  // No placeholder can change its origin.
};

struct SignIn {
  enum class Kind { by_secret, none, bearer, key, basic, oauth };

  Kind kind = Kind::by_secret;
  std::string header;  // A key goes into one of these two.
  std::string param;
  std::string token_url;
  TextMap token_form;  // Further fields of a token's request, such as its scope.
  bool has_client_in_body = false;
};

struct ApiBlock {
  Resource rows;
  std::optional<Resource> parent;
  SignIn sign_in;
  int64_t gap_ms = 0;  // Between two requests.
};

/// Records what is wrong in `in`.
ApiBlock read_api_block(const JsonReader& in);

/// `text` with what `value_of` gives in place of each `{name}` or `{parent.field}`.
using PlaceholderValue = std::function<Result<std::string>(const std::string& name)>;
Result<std::string> fill_placeholders(std::string_view text, const PlaceholderValue& value_of);

}  // namespace weir::taps
