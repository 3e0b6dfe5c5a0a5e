package dev.lopper.bigquery;

import dev.lopper.bigquery.sql.DigestSql;
import java.math.BigInteger;

/** How many rows there are, and two sums over parts of their hashes. */
public record Digest(long rows, BigInteger high, BigInteger low) {
  /** A row that no target can hold. No hashes add up to it, so its partition differs. */
  public static final Digest OF_REJECTED_ROW = new Digest(1, BigInteger.ZERO, BigInteger.ZERO);

  /** From a row of {@link DigestSql#RESULT}. */
  public static Digest of(ResultCells cells) {
    return new Digest(
        cells.number("total"),
        new BigInteger(cells.text("high")),
        new BigInteger(cells.text("low")));
  }

  public Digest plus(Digest other) {
    return new Digest(rows + other.rows, high.add(other.high), low.add(other.low));
  }
}
