#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json_reader.h"
#include "model/result_sink.h"
#include "pipeline/context.h"

namespace weir::api {

enum class ParameterKind {
  text,
  integer,  // Never negative.
  flag,
  texts,
  pairs,     // An object of texts. On the command line, NAME=VALUE.
  secrets,   // The same, where a value may also be @FILE or @-.
  document,  // Any JSON. On the command line, the path of a JSON or YAML file.
};

struct Parameter {
  std::string name;  // Its key in the input.
  ParameterKind kind = ParameterKind::text;
  std::string spelling;  // On the command line: "--limit N", or "FILE" for a positional.
  std::string help;
  bool required = false;
  std::vector<std::string> choices;
};

enum class Effect {
  reads,
  saves,     // Changes only Weir's own state, in one transaction with its audit entry.
  writes,    // Also changes something outside.
  destroys,  // Removes data, so a person is asked first.
};

/// One call of an operation, with input that has been checked against its parameters.
struct Call {
  const pipeline::Context& context;
  JsonReader input;
  /// Takes a query's rows as they come, instead of the reply. May be null.
  ResultSink* rows = nullptr;
};

struct Reply {
  std::shared_ptr<const Json> body;
  /// A failure that still has a body to show, such as a run's.
  std::optional<Error> failure;

  static Reply of(Json body, std::optional<Error> failure = std::nullopt);
};

/// Something that Weir can be asked to do. Every front end is built from these.
struct Operation {
  std::string command;  // Its words on the command line: "pipeline apply".
  std::string summary;
  std::string details;
  std::vector<Parameter> parameters;
  Effect effect = Effect::reads;
  std::string capability;  // "resource:action"
  std::string route;       // "GET /api/v1/pipelines"
  std::string tool;        // Its name in MCP.
  Result<Reply> (*handler)(const Call&) = nullptr;
};

/// The table of operations.
const std::vector<Operation>& operations();

}  // namespace weir::api
