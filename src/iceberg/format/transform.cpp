#include "iceberg/format/transform.h"

#include <bit>
#include <cstring>

#include "base/clock.h"
#include "base/text.h"
#include "base/unicode.h"

namespace weir::iceberg {
namespace {

constexpr int64_t micros_per_hour = 3600 * micros_per_second;

/// MurmurHash3, x86 32-bit, with seed 0.
uint32_t murmur3(std::string_view bytes) {
  const auto word_at = [&](size_t at) {
    uint32_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min<size_t>(4, bytes.size() - at));
    return std::rotl(word * 0xCC9E2D51U, 15) * 0x1B873593U;
  };
  uint32_t hash = 0;
  size_t at = 0;
  for (; at + 4 <= bytes.size(); at += 4)
    hash = std::rotl(hash ^ word_at(at), 13) * 5 + 0xE6546B64U;
  if (at < bytes.size()) hash ^= word_at(at);
  hash ^= static_cast<uint32_t>(bytes.size());
  hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
  return hash ^ hash >> 16;
}

int64_t time_ordinal(TransformKind kind, const Type& source, int64_t value) {
  if (kind == TransformKind::hour) return floor_divide(value, micros_per_hour);
  const int64_t days = source.id == TypeId::date ? value : floor_divide(value, micros_per_day);
  if (kind == TransformKind::day) return days;
  const CivilDate date = civil_date(days);
  const int64_t years = date.year - 1970;
  return kind == TransformKind::year ? years : years * 12 + date.month - 1;
}

Literal truncate(int width, const Type& source, const Literal& value) {
  const auto round_down = [width](Int128 number) {
    return number - (number % width + width) % width;
  };
  if (const auto* unscaled = std::get_if<Int128>(&value)) return round_down(*unscaled);
  if (const auto* number = std::get_if<int64_t>(&value)) {
    // Wraps round below the type's smallest value, as Java does.
    const auto result = static_cast<int64_t>(round_down(*number));
    return source.id == TypeId::int32 ? int64_t{static_cast<int32_t>(result)} : result;
  }
  const auto& text = std::get<std::string>(value);
  const auto length = static_cast<size_t>(width);
  return source.id == TypeId::string ? std::string(first_code_points(text, length))
                                     : text.substr(0, length);
}

}  // namespace

Transform parse_transform(std::string_view text) {
  const size_t bracket = text.ends_with(']') ? text.find('[') : std::string_view::npos;
  const int64_t width =
      bracket == std::string_view::npos
          ? 0
          : parse_integer(text.substr(bracket + 1, text.size() - bracket - 2)).value_or(0);
  for (int i = 0; i < static_cast<int>(TransformKind::unknown); ++i) {
    const auto kind = static_cast<TransformKind>(i);
    const bool takes_width = kind == TransformKind::bucket || kind == TransformKind::truncate;
    if (to_string(kind) == text.substr(0, bracket) &&
        takes_width == (width > 0 && width <= INT32_MAX)) {
      return {kind, takes_width ? static_cast<int>(width) : 0};
    }
  }
  return {TransformKind::unknown};
}

std::string transform_name(Transform transform) {
  const std::string_view name = to_string(transform.kind);
  return transform.width > 0 ? fmt("{}[{}]", name, transform.width) : std::string(name);
}

bool is_defined_for(Transform transform, const Type& source) {
  if (transform.kind == TransformKind::unknown || source.id >= TypeId::structure) return false;
  if (const auto type = to_column_type(source)) {
    return check_partition_type({.transform = transform}, *type).has_value();
  }
  return transform.kind == TransformKind::identity ||
         transform.kind == TransformKind::always_null || transform.kind == TransformKind::bucket ||
         (transform.kind == TransformKind::truncate && source.id == TypeId::binary);
}

Type result_type(Transform transform, const Type& source) {
  switch (transform.kind) {
    case TransformKind::day: return {TypeId::date};
    case TransformKind::year:
    case TransformKind::month:
    case TransformKind::hour:
    case TransformKind::bucket: return {TypeId::int32};
    case TransformKind::unknown: return {.id = TypeId::other, .other_name = "unknown"};
    default: return source;
  }
}

int32_t bucket_hash(const Literal& value) {
  if (const auto* text = std::get_if<std::string>(&value))
    return static_cast<int32_t>(murmur3(*text));
  // Every integer type hashes as a long, so that promoting a column keeps its buckets.
  const Type type{std::holds_alternative<Int128>(value) ? TypeId::decimal : TypeId::int64};
  return static_cast<int32_t>(murmur3(to_bytes(value, type)));
}

Literal apply_transform(Transform transform, const Type& source, const Literal& value) {
  if (is_null(value) || transform.kind == TransformKind::always_null) return {};
  switch (transform.kind) {
    case TransformKind::identity: return value;
    case TransformKind::bucket: return int64_t{(bucket_hash(value) & INT32_MAX) % transform.width};
    case TransformKind::truncate: return truncate(transform.width, source, value);
    default: return time_ordinal(transform.kind, source, std::get<int64_t>(value));
  }
}

std::string to_human(Transform transform, const Type& source, const Literal& result) {
  if (is_null(result)) return "null";
  switch (transform.kind) {
    case TransformKind::year: return zero_padded(1970 + std::get<int64_t>(result), 4);
    case TransformKind::month: {
      const int64_t months = std::get<int64_t>(result);
      const int64_t years = floor_divide(months, 12);
      return fmt("{}-{}", zero_padded(1970 + years, 4), zero_padded(months - years * 12 + 1, 2));
    }
    case TransformKind::hour: {
      const int64_t hours = std::get<int64_t>(result);
      const int64_t days = floor_divide(hours, 24);
      return fmt("{}-{}", iso_date(days), zero_padded(hours - days * 24, 2));
    }
    default: return to_human(result, result_type(transform, source));
  }
}

}  // namespace weir::iceberg
