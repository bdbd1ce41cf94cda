"""Writes Parquet files with pyarrow into a folder, and prints as JSON what each must be read as."""

import datetime
import itertools
import json
import random
import sys
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

cases = []
draw = random.Random(1)


def write(name, column, sizes=None, error="", field="size", **options):
    path = Path(sys.argv[1], f"{name}.parquet")
    pq.write_table(pa.table({"text": ["a"] * len(column), "size": column}), path, **options)
    sizes = None if error else [float(size) for size in sizes or column.to_pylist()]
    cases.append({"file": path.name, "field": field, "sizes": sizes, "error": error})


def decimals(digits, scale):
    return [Decimal(f"{draw.randrange(10**digits)}e-{scale}") for _ in range(300)]


ROWS = 10_000
numbers = pa.array([draw.randrange(3000) / 8 for _ in range(ROWS)])
lengths = [draw.choice([0, 1, 2, 30]) for _ in range(ROWS - 1)] + [9000]
lists = pa.array([[7] * length for length in lengths])
codecs = ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]
for codec, version, dictionary in itertools.product(codecs, ["1.0", "2.0"], [True, False]):
    layout = {"compression": codec, "data_page_version": version, "use_dictionary": dictionary}
    write(f"numbers-{codec}-{version}-{dictionary}", numbers, write_page_checksum=True, **layout)
    write(f"lists-{codec}-{version}-{dictionary}", lists, lengths, row_group_size=3000, **layout)
write("many-groups", numbers, row_group_size=7)
write("full-dictionary", numbers, dictionary_pagesize_limit=2000, data_page_size=500, write_batch_size=100)
write("constant", pa.array([5] * ROWS))
write("categories", pa.array([5, 9, 5]).dictionary_encode())

columns = {"float32": numbers.cast("float32"), "float64": numbers}
columns["float16"] = pa.array([0, 2**-24, 2**-14, 0.333, 1, 1027, 65504]).cast("float16")
for bits in (8, 16, 32, 64):
    columns[f"int{bits}"] = pa.array([draw.randrange(2 ** (bits - 1)) for _ in range(300)], f"int{bits}")
    columns[f"uint{bits}"] = pa.array([draw.randrange(2**bits) for _ in range(300)], f"uint{bits}")
for digits, scale in [(5, 2), (9, 0), (18, 7), (38, 30), (76, 40)]:
    kind = pa.decimal128 if digits <= 38 else pa.decimal256
    columns[f"decimal{digits}"] = pa.array(decimals(digits, scale), kind(digits, scale))
for name, column in columns.items():
    write(name, column, store_decimal_as_integer=True)
    for encoding in ["PLAIN", "BYTE_STREAM_SPLIT"] + ["DELTA_BINARY_PACKED"] * ("int" in name):
        write(f"{name}-{encoding}", column, use_dictionary=False, column_encoding={"size": encoding})

write("struct", pa.array([{"a": "x", "b": {"c": 3}}]), [3], field="size.b.c")
write("list-in-struct", pa.array([{"a": 1, "b": [1, None]}]), [2], field="size.b")
write("lists-of-lists", pa.array([[[1, 2], [], None], [], [[3]]]), [3, 0, 1])
write("lists-of-structs", pa.array([[{"a": "x", "b": 1}, None], [{"a": None, "b": 2}]]), [2, 1])
write("fixed-lists", pa.array([[1, 2]], pa.list_(pa.int8(), 2)), [2], use_compliant_nested_type=False)

AT = '5001: field "size": '
for version in ["1.0", "2.0"]:
    layout = {"data_page_version": version, "row_group_size": 4500}
    write(f"null-{version}", pa.array([1] * 5000 + [None, 1]), error=AT + "the value is missing", **layout)
    write(
        f"null-list-{version}", pa.array([[1]] * 5000 + [None]), error=AT + "the value is missing", **layout
    )
write(
    "null-struct", pa.array([{"a": 1}, None]), field="size.a", error='2: field "size.a": the value is missing'
)
write("all-null", pa.array([None]), error='1: field "size": the value is missing')
write("negative", pa.array([1] * 5000 + [-3], "int8"), error=AT + "-3 is negative")
write("negative-decimal", pa.array([Decimal("-1.5")]), error="-1.5 is negative")
write("negative-float16", pa.array([-1.5]).cast("float16"), error="-1.5 is negative")
write("nan", pa.array([1] * 5000 + [float("nan")]), error=AT + "NaN is not finite")
write("infinite-float16", pa.array([float("inf")]).cast("float16"), error="+Inf is not finite")
write("empty", pa.array([], "int64"), error="no samples")
write("map", pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())), error="it holds maps")
for value in ["3", b"3", True, datetime.date(2020, 1, 1), datetime.time(1)]:
    write(type(value).__name__, pa.array([value]), error="which is not a number or a list")
write("timestamp", pa.array([1], pa.timestamp("ms")), error="which is not a number or a list")
write("int96", pa.array([1], pa.timestamp("ms")), error="INT96", use_deprecated_int96_timestamps=True)
print(json.dumps(cases))
