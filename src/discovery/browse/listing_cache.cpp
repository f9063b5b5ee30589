#include "discovery/browse/listing_cache.h"

#include "base/best_effort.h"
#include "base/digest.h"
#include "base/json.h"

namespace weir::discovery {
namespace {

constexpr int64_t listing_life_ms = 300'000;

}  // namespace

state::Migrations browse_migrations() {
  return {"browse", {R"sql(
    CREATE TABLE browse_listings (
      secret TEXT NOT NULL,
      listing TEXT NOT NULL,
      digest TEXT NOT NULL,
      names TEXT NOT NULL,
      truncated BIGINT NOT NULL,
      listed_at BIGINT NOT NULL,
      PRIMARY KEY (secret, listing)
    ))sql"}};
}

Result<ListingCache::Names> ListingCache::get(const std::string& key,
                                              const std::function<Result<Names>()>& list) {
  constexpr const char* select = R"sql(
    SELECT names, truncated FROM browse_listings
    WHERE secret = $1 AND listing = $2 AND digest = $3 AND listed_at > $4 AND listed_at <= $5)sql";
  if (const auto row = WEIR_TRY(database_.query_first(
          select, {secret_, sha256(key), digest_, now_ms_ - listing_life_ms, now_ms_}))) {
    return Names{WEIR_TRY(JsonReader::parse(row->text(0))).texts(), row->integer(1) != 0};
  }
  Names names = WEIR_TRY(list());
  best_effort("remembering a listing", keep(key, names));
  return names;
}

Status ListingCache::keep(const std::string& key, const Names& names) {
  return database_.transaction([&]() -> Status {
    WEIR_TRY(database_.execute(
        "DELETE FROM browse_listings WHERE listed_at <= $1 OR (secret = $2 AND digest <> $3)",
        {now_ms_ - listing_life_ms, secret_, digest_}));
    WEIR_TRY(database_.execute(
        R"sql(
      INSERT INTO browse_listings VALUES ($1, $2, $3, $4, $5, $6)
      ON CONFLICT (secret, listing) DO UPDATE SET digest = $3, names = $4, truncated = $5,
        listed_at = $6)sql",
        {secret_, sha256(key), digest_, to_text(names.items), names.truncated, now_ms_}));
    return {};
  });
}

Status ListingCache::clear() {
  WEIR_TRY(database_.execute("DELETE FROM browse_listings WHERE secret = $1", {secret_}));
  return {};
}

}  // namespace weir::discovery
