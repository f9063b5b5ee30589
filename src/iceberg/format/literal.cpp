#include "iceberg/format/literal.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/clock.h"
#include "base/digest.h"
#include "base/ids.h"
#include "base/text.h"
#include "base/unicode.h"

namespace weir::iceberg {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t bound_length = 16;

template <class T>
std::string little_endian(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Wide, class Narrow>
Literal from_little_endian(std::string_view bytes) {
  const auto read = [&]<class T>(T value) {
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
    return static_cast<Wide>(value);
  };
  if (bytes.size() == sizeof(Wide)) return read(Wide{});
  if (bytes.size() == sizeof(Narrow)) return read(Narrow{});
  return {};
}

std::string decimal_text(Int128 unscaled, int scale) {
  std::string digits;
  for (UInt128 rest = unscaled < 0 ? -static_cast<UInt128>(unscaled) : unscaled;
       rest != 0 || std::ssize(digits) <= scale; rest /= 10) {
    digits.insert(digits.begin(), static_cast<char>('0' + rest % 10));
  }
  if (scale > 0) digits.insert(digits.end() - scale, '.');
  return unscaled < 0 ? "-" + digits : digits;
}

template <class Real>
std::string real_text(Real value) {
  std::array<char, 32> buffer{};
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr};
}

}  // namespace

bool is_nan(const Literal& value) {
  const double* real = std::get_if<double>(&value);
  return real != nullptr && std::isnan(*real);
}

bool sorts_before(const Literal& a, const Literal& b) {
  const double* left = std::get_if<double>(&a);
  const double* right = std::get_if<double>(&b);
  if (left != nullptr && right != nullptr) return std::strong_order(*left, *right) < 0;
  return a < b;
}

std::string shortest_bytes(Int128 value) {
  std::string bytes;
  do {
    bytes.insert(bytes.begin(), static_cast<char>(value));
    value >>= 8;
  } while (value != ((bytes[0] & 0x80) != 0 ? -1 : 0));
  return bytes;
}

std::string to_bytes(const Literal& value, const Type& type) {
  switch (type.id) {
    case TypeId::boolean: return little_endian(std::get<bool>(value));
    case TypeId::int32:
    case TypeId::date: return little_endian(static_cast<int32_t>(std::get<int64_t>(value)));
    case TypeId::int64:
    case TypeId::time:
    case TypeId::timestamp:
    case TypeId::timestamptz: return little_endian(std::get<int64_t>(value));
    case TypeId::float32: return little_endian(static_cast<float>(std::get<double>(value)));
    case TypeId::float64: return little_endian(std::get<double>(value));
    case TypeId::decimal: return shortest_bytes(std::get<Int128>(value));
    default: return std::get<std::string>(value);
  }
}

Literal from_bytes(std::string_view bytes, const Type& type) {
  switch (type.id) {
    case TypeId::boolean: return bytes.size() == 1 ? Literal(bytes[0] != 0) : Literal();
    case TypeId::int32:
    case TypeId::date:
    case TypeId::int64:
    case TypeId::time:
    case TypeId::timestamp:
    case TypeId::timestamptz: return from_little_endian<int64_t, int32_t>(bytes);
    case TypeId::float32:
    case TypeId::float64: return from_little_endian<double, float>(bytes);
    case TypeId::decimal: {
      if (bytes.empty() || bytes.size() > 16) return {};
      UInt128 bits = (bytes[0] & 0x80) != 0 ? ~UInt128{0} : 0;
      for (const unsigned char byte : bytes) bits = bits << 8 | byte;
      return static_cast<Int128>(bits);
    }
    default: return std::string(bytes);
  }
}

Literal truncated_lower_bound(const Literal& value, const Type& type) {
  if (type.id == TypeId::string)
    return std::string(first_code_points(std::get<std::string>(value), bound_length));
  if (type.id == TypeId::binary) return std::get<std::string>(value).substr(0, bound_length);
  return value;
}

std::optional<Literal> truncated_upper_bound(const Literal& value, const Type& type) {
  if (type.id != TypeId::string && type.id != TypeId::binary) return value;
  std::string start = std::get<std::string>(truncated_lower_bound(value, type));
  if (start == std::get<std::string>(value)) return value;
  if (type.id == TypeId::binary) {
    start = std::string(without_trailing(start, '\xFF'));
    if (start.empty()) return std::nullopt;
    ++start.back();
    return start;
  }
  std::u32string letters = to_code_points(start);
  while (letters.ends_with(U'\U0010FFFF')) letters.pop_back();
  if (letters.empty()) return std::nullopt;
  letters.back() = letters.back() == 0xD7FF ? 0xE000 : letters.back() + 1;  // Skips the surrogates.
  return to_utf8(letters);
}

std::string to_human(const Literal& value, const Type& type) {
  if (is_null(value)) return "null";
  switch (type.id) {
    case TypeId::boolean: return std::get<bool>(value) ? "true" : "false";
    case TypeId::int32:
    case TypeId::int64: return std::to_string(std::get<int64_t>(value));
    case TypeId::float32: return real_text(static_cast<float>(std::get<double>(value)));
    case TypeId::float64: return real_text(std::get<double>(value));
    case TypeId::decimal: return decimal_text(std::get<Int128>(value), type.scale);
    case TypeId::date: return iso_date(std::get<int64_t>(value));
    case TypeId::time: return iso_local_time(std::get<int64_t>(value)).substr(11);
    case TypeId::timestamp: return iso_local_time(std::get<int64_t>(value));
    case TypeId::timestamptz: return iso_local_time(std::get<int64_t>(value)) + "+00:00";
    case TypeId::string: return std::get<std::string>(value);
    case TypeId::uuid: return uuid_text(std::get<std::string>(value));
    default: return to_base64(std::get<std::string>(value));
  }
}

}  // namespace weir::iceberg
