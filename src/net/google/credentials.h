#pragma once

#include <memory>
#include <string>

#include "net/tokens.h"

// Google's credential files, and its Application Default Credentials.
namespace weir::net {

/// Fails unless `key` is the JSON of a service account's key or of a user's login. Other kinds name
/// files and addresses to read, so they are taken only from this machine's own configuration.
Status check_google_key(const std::string& key);

/// An access token for Google Cloud, by `key`. Without one, by the file that
/// GOOGLE_APPLICATION_CREDENTIALS names, then by gcloud's login, then from the metadata server.
Result<Token> google_access_token(Http& http, const std::string& key,
                                  const Cancellation& cancellation);

/// An ID token for `audience`, of the service account whose `key` this is.
Result<Token> google_id_token(Http& http, const std::string& key, const std::string& audience,
                              const Cancellation& cancellation);

/// A token of the service account with that email address, which `caller` may act as: an ID token
/// for `audience`, or without one an access token.
Result<Token> impersonated_google_token(Http& http, const Token& caller, const std::string& account,
                                        const std::string& audience,
                                        const Cancellation& cancellation);

}  // namespace weir::net
