package dev.lopper.inbox;

import dev.lopper.change.HistoryOp;
import dev.lopper.schema.Column;
import java.util.List;

/**
 * The stored form of a segment. Numbers are protobuf's unsigned varints.
 *
 * <pre>
 * body    = version, number (the header's length), header as JSON, changes compressed by zstd
 * change  = its op's code, image before, image after, time, sent as
 * time    = 0 if unknown, else 1 and the microseconds since the segment's previous time or 1970,
 *           as a signed varint; version 1 has no time
 * sent as = 0, or its HistoryOp's position + 1; version 1 has none
 * image   = 0 if there is none, else number (its shape's position + 1) and a value a column
 * value   = a tag; then for SCALAR a length and UTF-8, and for ITEMS a count and values
 * </pre>
 */
final class SegmentFormat {
  static final int VERSION = 2;

  static final int UNSENT = 0;
  static final int NULL = 1;
  static final int WITHHELD = 2;
  static final int SCALAR = 3;
  static final int ITEMS = 4;

  static final List<HistoryOp> SENT_AS = List.of(HistoryOp.values());

  /** Rows carry the columns that they were accepted with, so a table can change while they wait. */
  record Header(List<List<Column>> shapes, Segment.Contents contents) {}

  private SegmentFormat() {}
}
