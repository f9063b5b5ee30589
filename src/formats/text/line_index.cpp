#include "formats/text/line_index.h"
#include "base/best_effort.h"

namespace weir::formats {

int64_t LineIndex::line_at(const InputFile& input, int64_t offset) const {
  constexpr int64_t mark_distance = int64_t{16} << 10;
  const std::scoped_lock lock(mutex_);
  const auto [from, nearest] = *std::prev(marks_.upper_bound(offset));
  Mark mark = nearest;
  best_effort("counting lines",
              for_each_piece(input, from, offset, [&](std::string_view piece) -> Result<size_t> {
                for (const char c : piece) {
                  const bool ends_line = separator_ == '\n'
                                             ? c == '\r' || (c == '\n' && mark.previous != '\r')
                                             : c == separator_;
                  mark = {mark.line + (ends_line ? 1 : 0), c};
                }
                return piece.size();
              }));
  if (offset - from >= mark_distance) marks_[offset] = mark;
  return mark.line;
}

}  // namespace weir::formats
