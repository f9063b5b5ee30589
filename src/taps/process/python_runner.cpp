#include "taps/process/process_tap.h"

namespace weir::taps {

const std::string_view python_runner = R"python(
import base64, json, math, os, sys, traceback, types


def plain(value):
    """What JSON has no spelling for."""
    if isinstance(value, (bytes, bytearray)):
        return base64.b64encode(value).decode()
    if isinstance(value, (set, frozenset)):
        return list(value)
    if type(value).__name__ in ("NaTType", "NAType"):  # pandas' nulls
        return None
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return finite(value.tolist())
    if type(value).__name__ == "Decimal":
        return format(value, "f") if value.is_finite() else None
    return str(value)


def finite(value):
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=plain).encode


def frame_rows(value):
    """The rows of an Arrow, Polars or pandas batch; None for anything else."""
    if hasattr(value, "to_pylist"):
        return value.to_pylist()
    if hasattr(value, "to_dicts"):
        return value.to_dicts()
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        return value.to_dict("records")
    return None


def records(result, lone_header):
    header = None
    is_one = isinstance(result, dict) or hasattr(result, "columns")
    for item in [result] if is_one else result:
        if isinstance(item, dict):
            yield item
        elif hasattr(item, "_asdict") and header is None:
            yield item._asdict()
        elif not isinstance(item, (list, tuple)):
            rows = frame_rows(item)
            if rows is None:
                raise TypeError(f"fetch() gave a {type(item).__name__}, not a dict, list or frame")
            yield from rows
        elif header is None and all(isinstance(row, dict) for row in item):
            yield from item
        elif header is None and all(hasattr(row, "_asdict") for row in item):
            yield from (row._asdict() for row in item)
        elif header is None:
            if any(isinstance(name, (list, tuple, dict)) for name in item):
                raise TypeError("fetch() gave a list of rows for its header: use yield from")
            header = [str(name) for name in item]
            lone_header.extend(item)
            if len(set(header)) < len(header):
                raise ValueError("the header that fetch() gave has a name twice")
        elif len(item) != len(header):
            raise ValueError(f"a row has {len(item)} values, and the header {len(header)} names")
        else:
            lone_header.clear()
            yield dict(zip(header, item))
    if not all(isinstance(name, str) for name in lone_header):
        raise ValueError("the only list that fetch() gave is no header: give the names first")


def write(result, out, lone_header):
    if isinstance(result, str):
        out.write(result)
        return
    limit = int(os.environ.get("WEIR_TAP_TEST_LIMIT", 0))
    rows = records(() if result is None else result, lone_header)
    for count, record in enumerate(rows, start=1):
        try:
            line = encode(record)
        except ValueError:
            line = encode(finite(record))
        out.write(line + "\n")
        if count == limit:
            break


def main(source, shown, output):
    state_file = os.environ["WEIR_TAP_STATE_FILE"]
    sys.argv = [shown]
    sys.path[0] = os.path.dirname(shown)
    module = sys.modules["weir_tap"] = types.ModuleType("weir_tap")
    module.__file__ = shown
    with open(source, "rb") as file:
        exec(compile(file.read(), shown, "exec"), module.__dict__)
    if not callable(getattr(module, "fetch", None)):
        raise NameError("the script defines no function fetch()")
    lone_header = []
    with open(output + ".part", "w", encoding="utf-8", newline="") as out:
        write(module.fetch(), out, lone_header)
    with open(output + ".header", "w", encoding="utf-8") as file:
        file.write(encode([str(name) for name in lone_header]))
    for name in ("DATRIS_STATE", "WEIR_STATE"):
        if getattr(module, name, None) is not None:
            with open(state_file, "w", encoding="utf-8") as file:
                file.write(encode(getattr(module, name)))
    os.rename(output + ".part", output)  # So that an early exit cannot pass for all the rows.


try:
    main(*sys.argv[1:])
except Exception as error:
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    sys.exit(1)
)python";

}  // namespace weir::taps
