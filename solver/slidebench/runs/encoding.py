"""A shard's rows as the bytes of a Parquet file."""

import pyarrow as pa
import pyarrow.parquet as pq

from slidebench.runs.ownership import stamped

_SELDOM_REPEATED = "name", "tiles", "moves"


def shard_content(table: pa.Table, run_id: str, boards: range) -> bytes:
    """Whole numbers are split into their bytes, of which all but the lowest compress to nothing.

    That is smaller than a dictionary of them, and quicker to write and to read.
    """
    filled = [field for field in table.schema if table[field.name].null_count < len(table)]
    split = [field.name for field in filled if pa.types.is_integer(field.type)]
    listed = [field.name for field in filled if field.name not in (*split, *_SELDOM_REPEATED)]
    pq.write_table(
        stamped(table, run_id, boards.start, boards.stop),
        sink := pa.BufferOutputStream(),
        compression={field.name: "zstd" for field in filled},
        use_dictionary=listed,
        use_byte_stream_split=split,
        write_statistics=["board"],
    )
    return bytes(sink.getvalue())
