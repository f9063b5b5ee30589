#include "formats/avro/schema.h"

#include <algorithm>
#include <array>
#include <optional>

namespace weir::formats::avro {
namespace {

/// In the order of `Kind`.
constexpr std::array<std::string_view, 13> kind_names = {
    "null",   "boolean", "int",  "long",   "float", "double", "bytes",
    "string", "fixed",   "enum", "record", "array", "map"};

std::optional<Kind> kind_called(std::string_view name) {
  const auto* found = std::ranges::find(kind_names, name == "error" ? "record" : name);
  if (found == kind_names.end()) return std::nullopt;
  return static_cast<Kind>(found - kind_names.begin());
}

std::string full_name(const std::string& name, const std::string& space) {
  return name.contains('.') || space.empty() ? name : space + "." + name;
}

}  // namespace

Result<const Node*> Schema::parse(std::string_view json) {
  const JsonReader in = WEIR_TRY(within("its Avro schema", JsonReader::parse(json)));
  return within("its Avro schema", in.finish(add(in, "")));
}

const Node* Schema::add(const JsonReader& in, const std::string& space) {
  if (in.is_array()) {
    Node choice{Kind::choice, "union"};
    for (const JsonReader& branch : in.items()) choice.members.push_back({add(branch, space)});
    return &nodes_.emplace_back(std::move(choice));
  }
  if (!in.is_object()) return find(in, space);
  const std::optional<Kind> kind =
      in["type"].is_text() ? kind_called(in["type"].text()) : std::nullopt;
  if (!kind) return add(in["type"], space);
  Node node{*kind, in["type"].text()};
  if (in["logicalType"].is_text()) node.logical_type = in["logicalType"].text();
  if (node.logical_type == "decimal") {
    node.precision = in["precision"].integer_or(0);
    node.scale = in["scale"].integer_or(0);
  }
  if (kind >= Kind::fixed && kind <= Kind::record) return add_named(in, std::move(node), space);
  if (kind >= Kind::array)
    node.members.push_back({add(in[kind == Kind::map ? "values" : "items"], space)});
  return &nodes_.emplace_back(std::move(node));
}

const Node* Schema::add_named(const JsonReader& in, Node node, std::string space) {
  const std::string name = full_name(in["name"].text_or(""), in["namespace"].text_or(space));
  const size_t dot = name.rfind('.');
  space = dot == std::string::npos ? "" : name.substr(0, dot);
  node.name = name.substr(dot + 1);
  names_[name] = nullptr;
  if (node.kind == Kind::fixed) node.size = static_cast<size_t>(in["size"].integer());
  if (node.kind == Kind::enumeration) node.symbols = in["symbols"].texts();
  if (node.kind == Kind::record) {
    for (const JsonReader& field : in["fields"].items()) {
      node.members.push_back({add(field["type"], space), field["name"].text_or(""),
                              static_cast<int32_t>(field["field-id"].integer_or(-1))});
    }
  }
  return names_[name] = &nodes_.emplace_back(std::move(node));
}

const Node* Schema::find(const JsonReader& in, const std::string& space) {
  const std::string name = in.text();
  if (const auto kind = kind_called(name); kind && kind <= Kind::string)
    return &nodes_.emplace_back(Node{*kind, name});
  auto found = names_.find(full_name(name, space));
  if (found == names_.end()) found = names_.find(name);
  if (found == names_.end()) {
    in.refuse("not a known Avro type");
  } else if (found->second == nullptr) {
    in.refuse("the type contains itself, which no column can",
              "Convert the file to JSON Lines, and load that.");
  } else {
    return found->second;
  }
  return &nodes_.emplace_back();
}

}  // namespace weir::formats::avro
